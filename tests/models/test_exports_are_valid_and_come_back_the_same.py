import json

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.engine import absolute
from greenroom.scene.component_state import class_info
from support.corpus import CORPUS, EXPECTED, needs_corpus
from support.exports import export
from support.models import TRIANGLE, Gltf, bounds, full_model, png, primitives, read_model
from support.validator import needs_validator, validation_errors

FILES = [*EXPECTED["gltf"], *EXPECTED["meshes"]]


def again(scene, tmp_path):
    export(scene, tmp_path / "out.glb")
    return gr.Scene.load(tmp_path / "out.glb")


def matrices(scene):
    return {obj.name: np.array(obj.world_matrix) for obj in scene.walk()}


def assert_same_matrices(scene, copy, tolerance=1e-9):
    found = matrices(copy)
    for name, matrix in matrices(scene).items():
        np.testing.assert_allclose(found[name], matrix, rtol=tolerance, atol=tolerance, err_msg=name)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder, scenes = tmp_path_factory.mktemp("exports"), {}
    for name in FILES:
        scenes[name] = gr.Scene.load(CORPUS / name), folder / f"{name.replace('/', ' ')}.glb"
        export(*scenes[name])
    return scenes


@needs_corpus
@pytest.mark.parametrize("name", FILES)
def test_a_corpus_file_comes_back_with_its_matrices_bounds_and_poses(exported, name):
    scene, copy = exported[name][0], gr.Scene.load(exported[name][1])
    assert_same_matrices(scene, copy)
    assert copy.stats().triangles == scene.stats().triangles
    if scene.stats().bounds:
        np.testing.assert_allclose(bounds(copy), bounds(scene), rtol=1e-5, atol=1e-5)
    before, after = (
        {
            (clip.name, model.nodes[model.targets[track.node]].name, track.path, track.interpolation): track
            for clip in model.clips
            for track in clip.tracks
        }
        for model in (scene._assets.model(absolute(CORPUS / name)), copy._assets.model(absolute(exported[name][1])))
    )
    assert before.keys() == after.keys()
    for key, track in before.items():
        np.testing.assert_allclose(after[key].times, track.times, atol=1e-6)
        np.testing.assert_allclose(after[key].values, track.values, atol=5e-3 if "rotation" in key else 0)


@needs_corpus
@needs_validator
def test_the_validator_finds_no_error_in_the_export_of_any_corpus_file(exported):
    assert validation_errors([path for _, path in exported.values()]) == {}


@needs_validator
def test_the_validator_finds_no_error_in_the_export_of_awkward_scenes(tmp_path):
    sloppy = Gltf(tmp_path / "sloppy.gltf")
    attributes = {
        "NORMAL": sloppy.accessor([(0, 0, 0), (0, 0, 5), (0, 0, 1)]),
        "TANGENT": sloppy.accessor([(0, 0, 0, 0)] * 3),
        "COLOR_0": sloppy.accessor([(2, -1, 0)] * 3),
        "TEXCOORD_1": sloppy.accessor([(0, 0)] * 3),
        "JOINTS_0": sloppy.accessor([(1, 1, 0, 9)] * 3, "uint8"),
        "WEIGHTS_0": sloppy.accessor([(0.3, 0.3, 0.3, 0), (0, 0, 0, 0), (1, 2, 3, 0)]),
    }
    mesh = sloppy.mesh(attributes=attributes, targets=[{}])
    sloppy["meshes"][mesh]["primitives"].append({"attributes": {"POSITION": sloppy.accessor(TRIANGLE)}})
    sloppy.node("Skin", mesh=mesh, skin=sloppy.add("skins", joints=[sloppy.node("A"), 0]))
    samplers = [
        {"input": sloppy.accessor([-1, 0, 1, 1]), "output": sloppy.accessor([(0, 0, 0, 2)] * 4)},
        {"input": sloppy.accessor([1]), "output": sloppy.accessor([(1, 1, 1)] * 3), "interpolation": "CUBICSPLINE"},
    ]
    channels = [{"sampler": i, "target": {"node": 0, "path": path}} for i, path in enumerate(("rotation", "scale"))]
    sloppy.add("animations", samplers=samplers, channels=channels)
    (tmp_path / "broken.png").write_bytes(b"\x89PNG but no more")

    scene = gr.Scene()
    scene.root.position = (1, 2, 3)
    scene.instantiate(sloppy.write())
    maimed = scene.instantiate(full_model(tmp_path / "full.gltf").write())
    maimed["Hand"].destroy()
    maimed["Arm"].shear = (0.5, 0, 0)
    maimed["Body"].get(gr.MeshRenderer).morph_weights = [1, 2, 3]
    scene.instantiate(tmp_path / "full.gltf")["Body"].get(gr.MeshRenderer).mesh = "builtin:cone"
    scene.create("Flat", gr.MeshRenderer(texture=tmp_path / "broken.png", emissive=(1, 1, 1), emissive_strength=9))
    scene.create("Gone", gr.MeshRenderer(mesh=tmp_path / "gone.glb"), scale=(0, -1, 1), shear=(1, 2, 3))
    scene.create("Eyes", gr.Camera(near=5, far=1), gr.Light3D(kind="spot", inner_angle=90, outer_angle=90))
    for name, each in {"awkward": scene, "empty": gr.Scene(), "sloppy": sloppy.load()}.items():
        export(each, tmp_path / f"{name}.glb")

    assert validation_errors(list(tmp_path.glob("*.glb"))) == {}
    assert validation_errors([sloppy.path]), "the validator must be able to fail"


def test_shear_comes_out_exact_under_mirrors_and_zero_scales(tmp_path):
    random, scene = np.random.default_rng(1), gr.Scene()
    objects = [scene.root]
    for index in range(40):
        position, rotation, scale, shear = random.uniform(-2, 2, (4, 3)) * [[1], [90], [1], [1]]
        parent = objects[random.integers(len(objects))]
        objects.append(parent.create(f"N{index}", position=position, rotation=rotation, scale=scale, shear=shear))
    objects[-1].scale = (0, 1, 1)
    assert_same_matrices(scene, again(scene, tmp_path), 1e-12)


def test_a_sheared_bone_moves_the_same_after_export(tmp_path):
    scene = full_model(tmp_path / "full.gltf").load()
    scene["Arm"].shear, scene["Arm"].scale = (0.5, 0.25, -1), (1, 2, 3)
    copy = again(scene, tmp_path)
    for each in (scene, copy):
        each.root.get(gr.Animator3D).sample("Wave", 1.5)
    assert abs(scene["Hand"].world_position.x - 10) > 1
    assert_same_matrices(scene, copy, 1e-6)
    np.testing.assert_allclose(bounds(copy), bounds(scene), atol=1e-5)


def test_cameras_lights_and_materials_keep_their_values(tmp_path):
    scene = full_model(tmp_path / "full.gltf").load()
    scene.create("Plan", gr.Camera(projection="orthographic", size=7, near=1, far=9))
    copy = again(scene, tmp_path)
    for name, cls in (("Eye", gr.Camera), ("Plan", gr.Camera), ("Lamp", gr.Light3D)):
        for field in class_info(cls).fields:
            assert getattr(copy[name].get(cls), field) == pytest.approx(getattr(scene[name].get(cls), field))
    before, after = (read_model(tmp_path / name).materials["Paint"] for name in ("full.gltf", "out.glb"))
    assert vars(after) | {"base_color_texture": 0} == vars(before) | {"base_color_texture": 0}
    assert vars(after.base_color_texture) | {"image": 0} == vars(before.base_color_texture) | {"image": 0}
    assert after.base_color_texture.image.read() == before.base_color_texture.image.read()


def test_a_renderers_own_look_becomes_a_material_and_the_vertices_are_stored_once(tmp_path):
    (tmp_path / "skin.png").write_bytes(png([[(1, 2, 3)]]))
    scene = gr.Scene()
    look = {"color": (0.5, 1, 0, 0.25), "metallic": 1, "emissive": (1, 0, 0), "emissive_strength": 4}
    scene.create("Glass", gr.MeshRenderer(texture=tmp_path / "skin.png", **look))
    scene.create("Plain", gr.MeshRenderer())
    assert export(scene, tmp_path / "out.glb") == []

    glass, plain = primitives(tmp_path / "out.glb")
    assert glass.positions is plain.positions
    assert glass.material.base_color == pytest.approx((0.214041, 1, 0, 0.25), abs=1e-6)
    assert (glass.material.alpha_mode, glass.material.metallic, glass.material.roughness) == ("blend", 1, 0.6)
    assert (glass.material.emissive, glass.material.emissive_strength) == ((1, 0, 0), 4)
    assert glass.material.base_color_texture.image.pixels.tolist() == [[[1, 2, 3, 255]]]
    assert (plain.material.base_color, plain.material.metallic) == ((1, 1, 1, 1), 0)


def test_tinted_objects_look_the_same_after_export(tmp_path):
    gltf = Gltf(tmp_path / "leaf.gltf")
    pbr = {"baseColorFactor": [0.2, 0.8, 0.4, 0.6], "metallicFactor": 0}
    leaf = gltf.painted(pbrMetallicRoughness=pbr, emissiveFactor=[0.1, 0, 0.2]).write()
    scene = gr.Scene()
    scene.create("Eye", gr.Camera(projection="orthographic", size=1), position=(1.5, 0.5, 5))
    looks = [{"color": (1, 0.5, 0.5)}, {"color": (1, 1, 1, 0.5)}, {"emissive": (0.5, 0.2, 0), "metallic": 1}]
    for x, look in enumerate(looks):
        scene.create(None, gr.MeshRenderer(mesh=leaf, **look), position=(x, 0, 0))
    with gr.Renderer() as renderer:
        before, after = (renderer.render(each, size=(24, 8)).color[6, 1::8] for each in (scene, again(scene, tmp_path)))
    assert len(np.unique(before, axis=0)) == 3
    np.testing.assert_allclose(after, before, atol=1)


@pytest.mark.parametrize(
    ("material", "look"),
    [
        ("plain", {"emissive_strength": 3}),
        ("plain", {"emissive_strength": 0}),
        ("plain", {"emissive": (0.2, 0.2, 0), "emissive_strength": 3}),
        ("textured", {"emissive_strength": 3}),
    ],
)
def test_glowing_objects_look_the_same_after_export(tmp_path, material, look):
    gltf = Gltf(tmp_path / "lamp.gltf")
    more = {"emissiveTexture": gltf.texture(png([[(255, 200, 100)]]))} if material == "textured" else {}
    gltf.painted(pbrMetallicRoughness={"baseColorFactor": [0.1, 0.1, 0.1, 1]}, emissiveFactor=[0.1, 0.2, 0.1], **more)
    scene = gr.Scene()
    scene.create("Eye", gr.Camera(projection="orthographic", size=0.1), position=(0.25, 0.25, 5))
    scene.create("Lamp", gr.MeshRenderer(mesh=gltf.write(), **look))
    assert export(scene, tmp_path / "out.glb") == []
    with gr.Renderer() as renderer:
        before, after = (renderer.render(each, size=(2, 2)).color for each in (scene, again(scene, tmp_path)))
    np.testing.assert_allclose(after, before, atol=1)


@pytest.mark.parametrize(
    ("material", "look", "lost"),
    [
        ({}, {"color": (1, 1, 1, 0.5)}, "alpha"),
        ({"alphaMode": "MASK"}, {"color": (1, 1, 1, 0.5)}, "alpha"),
        ({"alphaMode": "BLEND"}, {"color": (1, 1, 1, 0.5)}, ""),
        ({"extensions": {"KHR_materials_unlit": {}}}, {"emissive": (1, 0, 0)}, "emissive colour"),
    ],
)
def test_a_look_that_no_material_has_is_listed(tmp_path, material, look, lost):
    gltf = Gltf(tmp_path / "leaf.gltf")
    gltf.painted(pbrMetallicRoughness={"baseColorTexture": gltf.texture(png([[(1, 2, 3, 200)]]))}, **material)
    scene = gr.Scene()
    scene.create("Leaf", gr.MeshRenderer(mesh=gltf.write(), **look))
    assert [lost in line for line in export(scene, tmp_path / "out.glb")] == [True] * bool(lost)


def test_each_instance_has_clips_of_its_own(tmp_path):
    scene, model = gr.Scene(), full_model(tmp_path / "full.gltf").write()
    scene.instantiate(model, "Ann")
    scene.instantiate(model, "Bob")
    copy = again(scene, tmp_path)
    animator = copy.root.get(gr.Animator3D)
    assert list(animator.clips) == ["Ann: Wave", "Bob: Wave"]
    animator.sample("Bob: Wave", 2)
    assert glm.distance(copy["Hand 2"].world_position, glm.dvec3(7, 0, 0)) < 1e-6
    assert tuple(copy["Hand"].world_position) == (10, 3, 0)


def test_convert_lists_what_gltf_cannot_carry(tmp_path, cli):
    scene = gr.Scene()
    for index in range(5):
        scene.create(f"Wall {index}", gr.MeshRenderer(), gr.Collider3D())
    scene.create("Ghost", gr.MeshRenderer(cast_shadows=False), gr.Light3D(enabled=False), tags=["spooky"])
    scene.create("Hidden", active=False).create("Below", gr.MeshRenderer())
    scene.save(tmp_path / "level.scene.json")

    done = cli("convert", tmp_path / "level.scene.json", tmp_path / "LEVEL.GLB")

    assert done.code == 0
    assert [line.strip() for line in done.out.splitlines()[1:]] == [
        "The component Collider3D (Wall 0, Wall 1, Wall 2 and 2 more)",
        "Tags (Ghost)",
        "A Light3D that is switched off (Ghost)",
        "MeshRenderer.cast_shadows (Ghost)",
        "What is on and below an inactive object; the bare nodes are there (Hidden)",
    ]
    facts = json.loads(cli("info", tmp_path / "LEVEL.GLB", "--json").out)
    assert (facts["objects"], facts["triangles"], facts["problems"]) == (8, 72, [])


def test_convert_refuses_other_formats_and_never_replaces_its_source(tmp_path, cli):
    export(full_model(tmp_path / "full.gltf").load(), model := tmp_path / "full.glb")
    content = model.read_bytes()
    assert cli("convert", model, tmp_path / "out.fbx").code == 2
    assert cli("convert", model, tmp_path / "linked.scene.json").code == 0
    for source in (model, tmp_path / "linked.scene.json"):
        done = cli("convert", source, model)
        assert done.code == 1 and "Choose another name" in done.err
    assert model.read_bytes() == content


def test_info_names_a_models_parts(tmp_path, cli):
    path = full_model(tmp_path / "full.gltf").write()
    model = json.loads(cli("info", path, "--json").out)["model"]
    assert model == {"meshes": ["Body", "Blade"], "materials": ["Paint"], "clips": {"Wave": 2}}
    assert "Wave (2 s)" in cli("info", path).out
