import json

import pytest

import greenroom as gr
from support.models import png

SECRET = b"HARMLESS-TEST-TEXT-outside-of-the-project-012345"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl A\nf 1/1 2/1 3/1"


def model(path, uri):
    points = {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}
    content = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}],
        "accessors": [points],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"uri": uri, "byteLength": 48}],
    }
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def as_buffer(scene, folder):
    scene.instantiate(model(folder / "m.gltf", "../private/secret.bin"))


def through_a_link(scene, folder):
    (folder / "m.bin").symlink_to(folder.parent / "private/secret.bin")
    scene.instantiate(model(folder / "m.gltf", "m.bin"))


def as_texture(scene, folder):
    scene.create("A", gr.MeshRenderer(texture=folder.parent / "private/secret.png"))


def in_a_prefab(scene, folder):
    as_texture(prefab := gr.Scene(), folder)
    prefab.save(folder / "part.scene.json")
    scene.instantiate(prefab.path)


def in_a_material(scene, folder):
    material = {"format": "greenroom-material", "version": 1, "normal_texture": "../private/secret.png"}
    (folder / "a.material.json").write_text(json.dumps(material))
    scene.create("A", gr.MeshRenderer(material=folder / "a.material.json"))


def as_a_mask(scene, folder):
    (folder / "a.obj").write_text(f"mtllib a.mtl\n{TRIANGLE}")
    (folder / "a.mtl").write_text("newmtl A\nmap_d ../private/secret.png")
    scene.instantiate(folder / "a.obj")


@pytest.fixture
def folder(tmp_path):
    for name in ("private", "game"):
        (tmp_path / name).mkdir()
    (tmp_path / "private/secret.bin").write_bytes(SECRET)
    (tmp_path / "private/secret.png").write_bytes(png([[(1, 2, 3)]]))
    return tmp_path / "game"


def level(folder, fill):
    fill(scene := gr.Scene(), folder)
    scene.save(folder / "level.scene.json")
    return scene


@pytest.mark.parametrize("fill", [as_buffer, through_a_link, as_texture, in_a_prefab, in_a_material, as_a_mask])
def test_a_file_from_outside_stops_the_export_until_it_is_allowed(folder, cli, fill):
    path, out = level(folder, fill).path, folder / "out.glb"
    done = cli("convert", path, out)
    assert done.code == 1 and "private/secret." in done.err and "--allow-outside" in done.err and not out.exists()
    assert cli("convert", path, out, "--allow-outside").code == 0 and out.exists()


def test_a_kit_outside_may_use_its_own_folder_and_a_project_file_widens_the_project(folder, cli):
    def from_a_kit(scene, _):
        scene.instantiate(model(folder.parent / "private/m.gltf", "secret.bin"))

    assert cli("convert", level(folder, from_a_kit).path, folder / "out.glb").code == 0
    (folder.parent / "greenroom.toml").touch()
    assert cli("convert", level(folder, as_buffer).path, folder / "out.glb").code == 0


@pytest.mark.no_views
def test_the_editor_asks_and_enter_does_not_say_yes(ui, folder):
    ui.load(level(folder, as_buffer))
    for answer in (lambda: ui.press("Enter"), lambda: ui.click("Pack them")):
        assert not (folder / "level.glb").exists()
        ui.press("Ctrl+Shift+E")
        ui.click("Save")
        assert ui.shows("secret.bin")
        answer()
    assert SECRET in (folder / "level.glb").read_bytes()


@pytest.mark.no_views
@pytest.mark.parametrize("answer", ["Cancel", "Pack them"])
def test_the_question_names_the_project_file_and_leaves_no_warning_behind(ui, folder, answer):
    ui.load(level(folder, as_buffer))
    ui.press("Ctrl+Shift+E")
    ui.click("Save")
    assert ui.shows("greenroom.toml")
    ui.click(answer)
    assert not ui.shows("outside", "Notices")
    assert [each.level for each in ui.editor.messages.all if "outside" in each.text] == ["print"]
