import json
import struct

import DracoPy
import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.assets.hdr import read_hdr

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.new("RGB", (2, 2), (200, 10, 10)).save("red.png")
    PIL.Image.new("RGB", (2, 2), (128, 128, 255)).save("normals.png")
    PIL.Image.fromarray(np.uint8([[0, 255], [255, 255]])).save("mask.png")


def first_primitive(path):
    return next(iter(Assets().model(str(path)).meshes.values())).primitives[0]


def with_material(folder, lines):
    (folder / "a.mtl").write_text(lines.replace("; ", "\n"))
    (folder / "a.obj").write_text(f"mtllib a.mtl\n{TRIANGLE}usemtl m\nf 1/1 2/2 3/3\n")
    return folder / "a.obj"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            "# Blender 4.1 MTL File; newmtl m; Ns 360; Kd 0.5 0.5 0.5",
            {"roughness": 0.4, "base_color": (0.5, 0.5, 0.5, 1)},
        ),
        ("newmtl m; illum 4; Kd 0 0 0; map_Kd red.png", {"base_color": (1, 1, 1, 1)}),
        ("newmtl m; illum 4; Tf 0.25 0.25 0.25", {"base_color": (1, 1, 1, 0.25)}),
        ("newmtl m; Tr 1", {"alpha_mode": "opaque"}),
        ("newmtl m; d 0.000000", {"alpha_mode": "opaque"}),
        ("newmtl m; d 0; newmtl seen; d 1", {"base_color": (1, 1, 1, 0)}),
        ("newmtl m; map_Kd red.png; map_d mask.png", {"alpha_mode": "mask"}),
        ("newmtl m; map_Bump -bm 0.5 normals.png", {"normal_scale": 0.5}),
    ],
)
def test_mtl_dialects(tmp_path, lines, expected):
    material = first_primitive(with_material(tmp_path, lines)).material
    for name, value in expected.items():
        assert getattr(material, name) == approx(value)
    assert not gr.Scene.load("a.obj").problems


@pytest.mark.parametrize(
    ("line", "said"), [("map_Ks red.png", "map_ks"), ("bump mask.png", "height map"), ("Pc 1", "coat")]
)
def test_what_would_change_the_look_and_is_not_read_is_a_problem(tmp_path, line, said):
    assert said in gr.Scene.load(with_material(tmp_path, f"newmtl m; {line}")).problems[0].message


def test_one_bad_face_leaves_the_rest_and_names_in_other_encodings_stay_apart(tmp_path):
    text = TRIANGLE + "o 山\nf 1 2 3\nf 1 2 99\no 川\nf 3 2 1\n"
    (tmp_path / "a.obj").write_bytes(text.encode("shift_jis"))
    scene = gr.Scene.load("a.obj")
    assert (len(list(scene.walk())), scene.stats().triangles, len(scene.problems)) == (2, 2, 1)


def test_a_ply_of_strips_in_survey_coordinates_keeps_its_millimetres(tmp_path):
    corners = np.array([(0, 0, 0), (0.013, 0, 0), (0, 0.027, 0), (0.013, 0.027, 0.005)]) + np.array((7e5, 6.2e6, 40))
    header = "ply; format binary_little_endian 1.0; element vertex 4; property double x; property double y; "
    header += "property double z; element tristrips 1; property list int int vertex_indices; end_header; "
    strip = struct.pack("<6i", 5, 0, 1, 2, 3, -1)
    (tmp_path / "a.ply").write_bytes(header.replace("; ", "\n").encode() + corners.tobytes() + strip)
    stats = gr.Scene.load("a.ply").stats()
    assert stats.triangles == 2 and np.allclose(stats.bounds, corners[[0, 3]], rtol=0, atol=1e-5)


@pytest.mark.parametrize(("dtype", "component_type"), [("u1", 5121), ("u2", 5123)])
def test_a_draco_attribute_is_normalised_as_its_accessor_says(tmp_path, dtype, component_type):
    colors = np.tile([np.iinfo(dtype).max, np.iinfo(dtype).max // 5, 0], (3, 1)).astype(dtype)
    packed = DracoPy.encode(np.eye(3, dtype="f4"), np.array([[0, 1, 2]]), generic_attributes={3: colors})
    (tmp_path / "a.bin").write_bytes(packed)
    position = next(each["unique_id"] for each in DracoPy.decode(packed).attributes if each["unique_id"] != 3)
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": position, "COLOR_0": 3}}}
    vectors = {"count": 3, "type": "VEC3"}
    model = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "extensions": draco}]}],
        "accessors": [
            vectors | {"componentType": 5126},
            vectors | {"componentType": component_type, "normalized": True},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(packed)}],
        "buffers": [{"uri": "a.bin", "byteLength": len(packed)}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(model))
    assert first_primitive(tmp_path / "a.gltf").colors[0, :3] == approx((1, 0.2, 0))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "LAB", "I;16", "I;16B", "F"])
def test_white_is_white_in_every_mode(tmp_path, mode):
    whites = {"I;16": 65535, "I;16B": 65535, "F": 1.0, "LAB": (255, 128, 128)}
    image = (
        PIL.Image.new(mode, (2, 2), whites[mode])
        if mode in whites
        else PIL.Image.new("RGB", (2, 2), "white").convert(mode)
    )
    image.save("a.tif")
    assert Assets().image(str(tmp_path / "a.tif")).pixels.min() >= 252


def test_a_photo_stands_as_its_exif_says(tmp_path):
    exif = PIL.Image.Exif()
    exif[PIL.Image.ExifTags.Base.Orientation] = 8
    PIL.Image.fromarray(np.uint8([[10, 20, 30]])).save("a.png", exif=exif)
    assert Assets().image(str(tmp_path / "a.png")).pixels[..., 0].tolist() == [[30], [20], [10]]


@pytest.mark.parametrize("name", ["a.fbx", "a.blend", "a.dae", "a.usdc", "a.3ds"])
def test_an_unread_format_is_refused_with_the_way_to_gltf(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff\0" * 40)
    with pytest.raises(gr.GreenroomError, match="glTF"):
        gr.Scene.load(name)


def test_a_model_by_itself_is_exposed_for_its_own_sun(tmp_path, cli, renderer):
    scene = gr.Scene()
    scene.create("Box", gr.MeshRenderer(color=(0.1, 0.2, 0.6)))
    scene.create("Sun", gr.Light3D(intensity=5000), rotation=(-40, 30, 0))
    scene.save("a.scene.json")
    assert cli("convert", "a.scene.json", "a.glb").code == 0
    red, _, blue, _ = renderer.render(gr.Scene.load("a.glb"), size=(16, 16)).color[8, 8].tolist()
    assert blue > red + 60


def test_a_flat_scene_is_framed_straight_on(renderer):
    scene = gr.Scene()
    scene.create("Card", gr.Sprite(image="red.png"))
    rows, columns = np.nonzero(renderer.render(scene, size=(48, 48)).ids)
    assert len(rows) == (np.ptp(rows) + 1) * (np.ptp(columns) + 1) > 100


def test_old_hdr_runs_repeat_the_pixel_before(tmp_path):
    pixels = bytes([64, 32, 16, 130, 1, 1, 1, 2, 128, 0, 0, 129])
    (tmp_path / "a.hdr").write_bytes(b"#?RADIANCE\n\n-Y 1 +X 4\n" + pixels)
    light = read_hdr(str(tmp_path / "a.hdr"))
    assert np.allclose(light[0], [(1, 0.5, 0.25)] * 3 + [(1, 0, 0)], atol=0.01)


@pytest.mark.parametrize("library", ["", "# Nothing", "newmtl other"])
def test_a_material_that_no_library_defines_is_a_problem(tmp_path, library):
    (problem,) = gr.Scene.load(with_material(tmp_path, library)).problems
    assert "'m'" in problem.message


@pytest.mark.parametrize(("first_line", "said"), [("", "mtllib"), ("mtllib gone.mtl", "gone.mtl")])
def test_materials_without_a_library_are_one_problem(tmp_path, first_line, said):
    (tmp_path / "a.obj").write_text(f"{first_line}\n{TRIANGLE}usemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\n")
    (problem,) = gr.Scene.load("a.obj").problems
    assert said in problem.message


def ply_with(folder, element, row):
    header = "ply; format ascii 1.0; element vertex 3; property float x; property float y; property float z"
    (folder / "a.ply").write_text(f"{header}; {element}; end_header; 0 0 0; 1 0 0; 0 1 0; {row}; ".replace("; ", "\n"))
    return gr.Scene.load(folder / "a.ply")


@pytest.mark.parametrize("name", ["indices", "Vertex_Indices", "vertex_index"])
def test_ply_faces_are_read_under_their_usual_names(tmp_path, name):
    scene = ply_with(tmp_path, f"element face 1; property list uchar int {name}", "3 0 1 2")
    assert (scene.stats().triangles, scene.problems) == (1, [])


@pytest.mark.parametrize(
    ("element", "row", "said"),
    [
        ("element face 1; property list uchar int corners", "3 0 1 2", "corners"),
        ("element face 1; property int a; property int b; property int c", "0 1 2", "a b c"),
        ("element tristrips 1; property list int int path", "3 0 1 2", "path"),
        ("element polygon 1; property list uchar int vertex_indices", "3 0 1 2", "polygon"),
        ("element edge 1; property int from; property int to", "0 1", "from to"),
        (
            "element face 1; property list uchar int vertex_indices; property list uchar float texcoord",
            "3 0 1 2 2 0 0",
            "texcoord",
        ),
    ],
)
def test_ply_geometry_that_is_not_understood_is_a_problem(tmp_path, element, row, said):
    (problem,) = ply_with(tmp_path, element, row).problems
    assert said in problem.message


def test_a_point_cloud_with_an_empty_face_element_has_no_problem(tmp_path):
    assert not ply_with(tmp_path, "element face 0; property list uchar int corners", "").problems
