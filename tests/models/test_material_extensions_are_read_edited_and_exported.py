import json

import pytest

import greenroom as gr
from greenroom.engine import absolute
from greenroom.storage.material_writing import material_bytes, with_image_files
from support.exports import export
from support.models import Gltf, png
from support.validator import needs_validator, validation_errors

FACTORS = {
    "transmission": {"transmissionFactor": 0.75},
    "volume": {"thicknessFactor": 2, "attenuationColor": [1, 0.5, 0.25], "attenuationDistance": 3},
    "ior": {"ior": 1.25},
    "specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0.5]},
    "clearcoat": {"clearcoatFactor": 0.25, "clearcoatRoughnessFactor": 0.125},
    "sheen": {"sheenColorFactor": [0, 0.5, 1], "sheenRoughnessFactor": 0.375},
}
FIELDS = {
    "transmission": 0.75,
    "thickness": 2,
    "attenuation_color": (1, 0.5, 0.25),
    "attenuation_distance": 3,
    "ior": 1.25,
    "specular": 0.5,
    "specular_color": (1, 0.5, 0.25),
    "specular_color_strength": 2,
    "clearcoat": 0.25,
    "clearcoat_roughness": 0.125,
    "clearcoat_normal_scale": 0.5,
    "sheen_color": (0, 0.5, 1),
    "sheen_roughness": 0.375,
}
MAPS = [
    ("transmission", "transmissionTexture", "transmission_texture"),
    ("volume", "thicknessTexture", "thickness_texture"),
    ("specular", "specularTexture", "specular_texture"),
    ("specular", "specularColorTexture", "specular_color_texture"),
    ("clearcoat", "clearcoatTexture", "clearcoat_texture"),
    ("clearcoat", "clearcoatRoughnessTexture", "clearcoat_roughness_texture"),
    ("clearcoat", "clearcoatNormalTexture", "clearcoat_normal_texture"),
    ("sheen", "sheenColorTexture", "sheen_color_texture"),
    ("sheen", "sheenRoughnessTexture", "sheen_roughness_texture"),
]


@pytest.fixture
def layered(tmp_path):
    gltf, extensions = (
        Gltf(tmp_path / "model.gltf"),
        {f"KHR_materials_{name}": dict(each) for name, each in FACTORS.items()},
    )
    for number, (extension, key, _) in enumerate(MAPS):
        extensions[f"KHR_materials_{extension}"][key] = gltf.texture(png([[(number, 0, 0)]]))
    extensions["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["scale"] = 0.5
    gltf["extensionsUsed"] = gltf["extensionsRequired"] = list(extensions)
    return gltf.painted(extensions=extensions).load()


def material_of(scene):
    return scene._assets.mesh(scene["Painted"].get(gr.MeshRenderer).mesh).primitives[0].material


def assert_whole(material):
    for name, value in FIELDS.items():
        assert getattr(material, name) == pytest.approx(value), name
    assert [material.textures[name].image.pixels[0, 0, 0] for *_, name in MAPS] == list(range(9))


def test_every_factor_and_map_is_read_and_survives_export_and_a_material_file(layered, tmp_path):
    assert not layered.problems
    assert_whole(material_of(layered))
    export(layered, tmp_path / "out.glb")
    assert_whole(material_of(gr.Scene.load(tmp_path / "out.glb")))
    path = absolute(file := tmp_path / "all.material.json")
    file.write_bytes(material_bytes(with_image_files(material_of(layered), path), path))
    assert_whole(layered._assets.material(path))
    assert gr.Material.load(file).sheen_roughness_texture.pixels[0, 0, 0] == 8


@needs_validator
def test_khronoss_validator_accepts_them_alone_and_together(layered, tmp_path):
    for fields in ({"thickness": 1}, {"ior": 1e9}, {"unlit": True, "transmission": 1}, {"attenuation_color": "red"}):
        layered.create(None, gr.MeshRenderer(material=gr.Material(**fields)))
    export(layered, tmp_path / "out.glb")
    assert validation_errors([tmp_path / "out.glb"]) == {}


def test_a_plain_material_is_exported_with_no_extension(tmp_path):
    scene = gr.Scene()
    scene.create("Box", gr.MeshRenderer(material=gr.Material(roughness=0.2)))
    export(scene, tmp_path / "out.glb")
    assert b"KHR_materials" not in (tmp_path / "out.glb").read_bytes()


def test_the_inspector_folds_unused_groups_and_an_edit_is_one_undo_step(ui, tmp_path):
    head = {"format": "greenroom-material", "version": 1, "clearcoat": 1}
    (path := tmp_path / "paint.material.json").write_text(json.dumps(head))
    scene = gr.Scene()
    scene.create("Box", gr.MeshRenderer(material=path))
    ui.io.display_size = ui.size = (1400, 2400)
    ui.select(ui.load(scene)["Box"])
    assert ui.find_all("material.clearcoat drag", "Inspector")
    assert not ui.find_all("material.transmission drag", "Inspector")
    ui.click("Glass", "Inspector")
    ui.enter("material.transmission drag", "0.5", "Inspector")
    assert json.loads(path.read_text()) == head | {"transmission": 0.5}
    ui.press("Ctrl+Z")
    assert json.loads(path.read_text()) == head
