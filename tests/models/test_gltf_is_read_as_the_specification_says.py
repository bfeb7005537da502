import io
import json
import math
import struct

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.assets.gltf import schema
from greenroom.assets.gltf.packing import Glb
from greenroom.assets.image import PLACEHOLDER, Image, portable
from support.models import TRIANGLE, Gltf, bounds, full_model, png, primitives, problems, read_model


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path / "model.gltf")


def only(gltf):
    (primitive,) = primitives(gltf.write())
    return primitive


@pytest.mark.parametrize(
    ("mode", "kind", "indices"),
    [
        (0, "points", [0, 1, 2, 3, 4]),
        (1, "lines", [0, 1, 2, 3]),
        (2, "lines", [0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (3, "lines", [0, 1, 1, 2, 2, 3, 3, 4]),
        (4, "triangles", [0, 1, 2]),
        (5, "triangles", [0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (6, "triangles", [1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ],
)
def test_every_primitive_mode_becomes_a_plain_list(gltf, mode, kind, indices):
    gltf.mesh(np.eye(5, 3), mode=mode)
    assert (only(gltf).mode, only(gltf).indices.tolist()) == (kind, indices)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions_are_scaled_only_if_normalized(gltf, dtype, normalized):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    gltf.mesh(gltf.accessor([(low, 0, high)] * 3, dtype, normalized=normalized))
    assert only(gltf).positions[2].tolist() == ([-(low < 0), 0, 1] if normalized else [low, 0, high])


def test_an_interleaved_view_may_end_before_its_last_stride_does(gltf):
    view = gltf.view(np.arange(14, dtype="<f4").tobytes(), byteStride=20)
    gltf.mesh(gltf.add("accessors", bufferView=view, byteOffset=4, componentType=5126, count=3, type="VEC3"))
    assert only(gltf).positions.tolist() == [[1, 2, 3], [6, 7, 8], [11, 12, 13]]


def test_a_sparse_accessor_with_no_view_starts_from_zeros(gltf):
    indices = {"bufferView": gltf.view(bytes([2])), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": gltf.view(struct.pack("<3f", 7, 8, 9))}}
    gltf.mesh(gltf.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse))
    assert only(gltf).positions.tolist() == [[0, 0, 0], [0, 0, 0], [7, 8, 9]]


def test_vertex_colours_are_clamped(gltf):
    gltf.mesh(attributes={"COLOR_0": gltf.accessor([(2, -1, 0.5)] * 3)})
    assert only(gltf).colors.tolist() == [[1, 0, 0.5, 1]] * 3


def test_a_data_uri_may_be_in_capitals(gltf):
    texture = gltf.texture(png([[(1, 2, 3)]]))
    gltf["images"][0]["uri"] = gltf["images"][0]["uri"].replace("data:", "DATA:").replace(";base64", ";BASE64")
    assert only(gltf.painted(normalTexture=texture)).material.normal_texture.image.pixels.tolist() == [[[1, 2, 3, 255]]]


def test_of_eight_influences_the_four_strongest_stay(gltf):
    attributes = {
        "JOINTS_0": gltf.accessor([(0, 1, 2, 3)] * 3, "uint8"),
        "WEIGHTS_0": gltf.accessor([(0.05, 0.2, 0.05, 0.1)] * 3),
        "JOINTS_1": gltf.accessor([(4, 5, 6, 7)] * 3, "uint16"),
        "WEIGHTS_1": gltf.accessor([(0.35, 0.05, 0.15, 0.05)] * 3),
    }
    skin = gltf.add("skins", joints=[gltf.node() for _ in range(8)])
    gltf.node(mesh=gltf.mesh(attributes=attributes), skin=skin)
    assert only(gltf).joints[0].tolist() == [4, 1, 6, 3]
    assert only(gltf).weights[0] == pytest.approx(np.array([0.35, 0.2, 0.15, 0.1]) / 0.8)


def test_bounds_follow_the_skin_and_the_morph_weights_and_not_the_skinned_node(tmp_path):
    scene = full_model(tmp_path / "full.gltf").load()
    scene["Grass"].active = False
    assert bounds(scene).tolist() == [[10, 0, 0], [11, 3, 2]]
    scene["Hand"].position.y = 5
    scene["Body"].get(gr.MeshRenderer).morph_weights = [-1]
    assert bounds(scene).tolist() == [[10, 0, -4], [11, 5, 0]]


def test_a_skins_joints_are_brought_in_from_outside_the_scene(tmp_path):
    gltf = full_model(tmp_path / "full.gltf")
    gltf["scenes"] = [{"nodes": [2]}]
    assert bounds(gltf.load()).tolist() == [[10, 0, 0], [11, 3, 2]]


def test_cameras_and_lights_become_components(tmp_path):
    gltf = full_model(tmp_path / "full.gltf")
    box = {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 5}
    gltf.node("Plan", camera=gltf.add("cameras", type="orthographic", orthographic=box))
    scene = gltf.load()
    eye, plan, lamp = scene["Eye"].get(gr.Camera), scene["Plan"].get(gr.Camera), scene["Lamp"].get(gr.Light3D)
    assert (eye.fov, eye.near, eye.far) == pytest.approx((math.degrees(0.5), 0.25, 50))
    assert (plan.projection, plan.size, plan.far) == ("orthographic", 4, 5)
    assert (lamp.kind, lamp.intensity, lamp.range, lamp.inner_angle) == ("spot", 7, 9, 0)
    assert (*lamp.color, lamp.outer_angle) == pytest.approx((1, 0.735357, 0, math.degrees(0.5)))
    assert problems(scene) == []


def test_a_texture_keeps_its_sampler_and_transform(tmp_path):
    texture = read_model(full_model(tmp_path / "full.gltf").write()).materials["Paint"].base_color_texture
    assert (texture.offset, texture.rotation, texture.scale) == ((0.5, 0), 0.3, (2, 3))
    assert (texture.wrap_u, texture.wrap_v) == ("clamp", "mirror")
    assert (texture.smooth_magnify, texture.smooth_minify, texture.mipmaps) == (False, True, "nearest")


def test_unlit_and_emissive_strength_are_read(gltf):
    more = {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 5}}
    material = only(gltf.painted(emissiveFactor=[1, 0.5, 0], extensions=more)).material
    assert (material.unlit, material.emissive, material.emissive_strength) == (True, (1, 0.5, 0), 5)


@pytest.mark.parametrize("specular", [(0, 0, 0), (0.04,) * 3, (1, 0.75, 0.25)])
def test_specular_glossiness_keeps_its_diffuse_colour_and_its_reflectance(gltf, specular):
    old = {"diffuseFactor": [0.5, 0.2, 0.1, 0.5], "specularFactor": specular, "glossinessFactor": 0.75}
    material = only(gltf.painted(extensions={"KHR_materials_pbrSpecularGlossiness": old})).material
    assert (*material.base_color, material.metallic, material.roughness) == (0.5, 0.2, 0.1, 0.5, 0, 0.25)
    head_on = ((material.ior - 1) / (material.ior + 1)) ** 2
    assert [head_on * part for part in material.specular_color] == pytest.approx(specular, abs=1e-5)


def test_specular_glossiness_textures_are_kept_and_glossiness_becomes_roughness(gltf):
    old = {
        "diffuseTexture": gltf.texture(png([[(200, 100, 50, 128)]])),
        "specularGlossinessTexture": gltf.texture(png([[(56, 56, 56, 55), (255, 220, 140, 255)]])),
        "glossinessFactor": 0.8,
    }
    material = only(gltf.painted(extensions={"KHR_materials_pbrSpecularGlossiness": old})).material
    assert material.base_color_texture.image.pixels.tolist() == [[[200, 100, 50, 128]]]
    assert material.specular_color_texture.image.pixels[0, :, :3].tolist() == [[56, 56, 56], [255, 220, 140]]
    assert (material.metallic_roughness_texture.image.pixels[0, :, 1] * material.roughness).tolist() == [211, 51]


def test_a_16_bit_png_is_scaled_and_not_clipped(gltf):
    material = only(gltf.painted(occlusionTexture=gltf.texture(png([[0, 0x8080, 0xFFFF]], np.uint16)))).material
    assert material.occlusion_texture.image.pixels[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("uri", ["my%20maps/%ED%92%80.png", "my maps/풀.png", "my maps\\풀.png", "./100%25.png"])
def test_a_texture_is_found_however_its_address_is_spelt(gltf, tmp_path, uri):
    (tmp_path / "my maps").mkdir()
    for name in ("my maps/풀.png", "100%.png"):
        (tmp_path / name).write_bytes(png([[(1, 2, 3)]]))
    material = only(gltf.painted(emissiveTexture=gltf.texture(uri))).material
    assert material.emissive_texture.image.pixels.tolist() == [[[1, 2, 3, 255]]]


def test_a_missing_texture_is_one_warning_and_a_placeholder_until_it_comes(gltf, tmp_path):
    texture = gltf.texture("bark.png")
    scene = gltf.painted(pbrMetallicRoughness={"baseColorTexture": texture}, normalTexture=texture).load()
    (problem,) = problems(scene)
    assert "bark.png does not exist" in problem
    material = only(gltf).material
    assert material.base_color_texture.image is PLACEHOLDER and material.normal_texture is None

    (file,) = [each for each in scene._assets.files() if each.endswith("bark.png")]
    (tmp_path / "bark.png").write_bytes(png([[(1, 2, 3)]]))
    scene._assets.forget(file)
    assert scene._assets.mesh(scene["Painted"].get(gr.MeshRenderer).mesh).primitives[0].material.normal_texture


def test_a_broken_texture_is_a_problem_and_the_model_still_loads(gltf):
    (problem,) = problems(gltf.painted(normalTexture=gltf.texture(png([[(1, 2, 3)]])[:45])).load())
    assert "model.gltf#Image 0 is not an image" in problem


def test_an_optional_extension_is_a_warning(gltf):
    gltf["extensionsUsed"] = ["KHR_materials_iridescence", "KHR_materials_unlit"]
    (problem,) = problems(gltf.load())
    assert "KHR_materials_iridescence" in problem


def test_a_scene_that_lists_a_child_as_a_root_loads_it_once(gltf):
    gltf.node("Parent", children=[gltf.node("Child", translation=[1, 0, 0])], translation=[0, 2, 0])
    gltf["scenes"] = [{"nodes": [0, 1, 1]}]
    assert [(obj.name, tuple(obj.world_position)) for obj in gltf.load().walk()] == [
        ("Parent", (0, 2, 0)),
        ("Child", (1, 2, 0)),
    ]


def test_a_matrix_with_shear_and_a_mirror_is_kept(gltf):
    matrix = np.array([[-2, 1, 0, 5], [0, 3, 0.5, 6], [0, 0, 4, 7], [0, 0, 0, 1]])
    gltf.node("Node", matrix=matrix.T.ravel().tolist())
    np.testing.assert_allclose(np.array(gltf.load()["Node"].world_matrix), matrix, atol=1e-12)


def test_a_chain_deeper_than_the_stack_loads(gltf):
    for index in range(3000):
        gltf.node(translation=[1, 0, 0], children=[index - 1] * bool(index))
    assert list(gltf.load().walk())[-1].world_position.x == 3000


def test_a_whole_model_as_one_mesh_has_mirrored_parts_right_side_out(gltf):
    mesh = gltf.mesh(attributes={"NORMAL": gltf.accessor([(0.6, 0, 0.8)] * 3)})
    gltf.node(mesh=mesh)
    gltf.node(mesh=mesh, scale=[1, 1, -3], translation=[5, 0, 0])
    scene = gr.Scene()
    renderer = scene.create("Whole", gr.MeshRenderer(mesh=gltf.write())).get(gr.MeshRenderer)
    (primitive,) = scene._assets.mesh(renderer.mesh).primitives
    a, b, c = primitive.positions[primitive.indices.reshape(2, 3).T]
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1], [0, 0, -1]]
    assert primitive.positions[3:].tolist() == np.add(TRIANGLE, (5, 0, 0)).tolist()
    assert primitive.normals[3] == pytest.approx(np.array([0.6, 0, -0.8 / 3]) / math.hypot(0.6, 0.8 / 3))


def test_whole_numbers_may_have_a_point_and_a_later_versions_accessors_are_passed_over(tmp_path):
    gltf = Gltf(tmp_path / "model.gltf")
    gltf.node(mesh=gltf.mesh(indices=gltf.accessor([2, 1, 0], "uint8")))
    gltf.add("accessors", componentType=5131, count=1, type="SCALAR")
    gltf.path.write_text(json.dumps(json.loads(json.dumps(gltf.json()), parse_int=float)))
    assert primitives(gltf.path)[0].indices.tolist() == [2, 1, 0]


def test_blanks_round_a_uri_are_trimmed(tmp_path):
    gltf = Gltf(tmp_path / "model.gltf")
    (tmp_path / "a b.png").write_bytes(png([[(1, 2, 3)]]))
    assert not gltf.painted(normalTexture=gltf.texture(" a%20b.png\r\n")).load().problems


def test_elements_that_overlap_are_refused(tmp_path):
    gltf = Gltf(tmp_path / "model.gltf")
    gltf.mesh()
    gltf["bufferViews"][0]["byteStride"] = 4
    with pytest.raises(gr.GreenroomError, match="12 bytes, only 4 apart"):
        gltf.load()


def test_only_the_first_buffer_is_the_binary_chunk(tmp_path):
    glb = Glb()
    positions = glb.accessor(np.eye(3, dtype=np.float32))
    glb.gltf.meshes = [schema.Mesh(primitives=[schema.Primitive(attributes={"POSITION": positions})])]
    glb.gltf.buffer_views[0].buffer = 1
    buffers = b'"buffers":[{"byteLength":36}]'
    two = b'"buffers":[{"byteLength":36},{"byteLength":36}]  '
    data = glb.to_bytes().replace(buffers, two)
    sizes = struct.pack("<II", len(data), int.from_bytes(data[12:16], "little") + len(two) - len(buffers))
    (tmp_path / "model.glb").write_bytes(data[:8] + sizes + data[16:])
    with pytest.raises(gr.GreenroomError, match="Buffer 1 has no data"):
        gr.Scene.load(tmp_path / "model.glb")


@pytest.mark.parametrize(("mode", "orientation", "kind"), [("RGB", 1, "jpeg"), ("RGB", 6, "png"), ("CMYK", 1, "png")])
def test_a_jpeg_that_gltf_does_not_allow_is_exported_as_png(mode, orientation, kind):
    file, exif = io.BytesIO(), PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.new(mode, (4, 2)).save(file, "JPEG", exif=exif)
    data, written = portable(Image("a.jpg", file.getvalue))
    assert written == kind and PIL.Image.open(io.BytesIO(data)).size == (4, 2)
