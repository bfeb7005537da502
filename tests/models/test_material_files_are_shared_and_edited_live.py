import errno
import json
import math
import os

import pytest

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.engine import absolute
from greenroom.storage.material_writing import material_bytes
from support.models import Gltf, png, problems

HEAD = {"format": "greenroom-material", "version": 1}
BRICK = """{
  "format": "greenroom-material",
  "version": 1,
  "base_color": [0.5, 0.03, 1.0, 0.75],
  "base_color_texture": "벽 돌/brick.png",
  "roughness": 0.25,
  "normal_texture": {"image": "gone.png", "rotation": 30.0, "scale": [2.0, 4.0], "wrap_u": "clamp"},
  "alpha_mode": "mask"
}
"""


@pytest.fixture
def brick(tmp_path):
    (tmp_path / "벽 돌").mkdir()
    (tmp_path / "벽 돌/brick.png").write_bytes(png([[(200, 50, 0)]]))
    (tmp_path / "brick.material.json").write_bytes(BRICK.encode())
    return tmp_path / "brick.material.json"


def fields(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize(
    "retyped",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("돌/", "돌\\\\").replace(".0,", ","),
    ],
)
def test_a_file_is_read_and_written_back_with_its_missing_texture(brick, retyped):
    brick.write_bytes(retyped(BRICK).encode())
    material = Assets().material(absolute(brick))
    assert material.base_color == pytest.approx((0.214041, 0.03 / 12.92, 1, 0.75), abs=1e-6)
    assert material.base_color_texture.image.pixels.tolist() == [[[200, 50, 0, 255]]]
    assert material.normal_texture.rotation == pytest.approx(math.pi / 6)
    assert material.normal_texture.image.pixels.tolist() == [[[128, 128, 255, 255]]]
    assert material_bytes(material, absolute(brick)).decode() == BRICK


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (HEAD | {"roughnes": 1}, "Did you mean 'roughness'"),
        (HEAD | {"metallic": 2}, "metallic must be at most 1"),
        (HEAD | {"base_color_texture": {"scale": [1, 1]}}, '"image"'),
        (HEAD | {"base_color_texture": "https://example.com/a.png"}, "not a local path"),
        (HEAD | {"base_color_texture": "gone.png"}, "gone.png does not exist"),
        (HEAD | {"version": 2}, "version 2"),
        ([], "not a material file"),
    ],
)
def test_a_fault_in_a_file_is_a_problem_of_the_scene(brick, content, said):
    brick.write_text(json.dumps(content))
    scene = gr.Scene()
    scene.create("Wall", gr.MeshRenderer(material=brick))
    (problem,) = problems(scene)
    assert said in problem and "brick.material.json" in problem


@pytest.fixture
def walls(ui, tmp_path):
    (path := tmp_path / "paint.material.json").write_text(json.dumps(HEAD | {"unlit": True, "base_color": "#ff0000"}))
    scene = gr.Scene()
    scene.create("Eye", gr.Camera(projection="orthographic", size=1), position=(0, 0, 5))
    for name, x in (("Left", -0.5), ("Right", 0.5)):
        scene.create(name, gr.MeshRenderer(material=path), position=(x, 0, 0))
    ui.io.display_size = ui.size = (1400, 1600)
    ui.select(ui.load(scene)["Left"])
    return path


def shown(ui, path):
    return ui.scene._assets.material(absolute(path))


def test_an_edit_shows_on_every_user_and_is_one_undo_step(ui, walls):
    ui.enter("material.base_color", "#00ff00", "Inspector")
    assert fields(walls)["base_color"] == [0, 1, 0, 1]
    red, green, _ = gr.render(ui.scene, size=(16, 8)).color[4, 12, :3].tolist()
    assert green > 200 and red < 100
    assert not ui.document.unsaved
    ui.press("Ctrl+Z")
    assert fields(walls)["base_color"] == [1, 0, 0, 1] and not ui.document.history.done
    ui.press("Ctrl+Shift+Z")
    assert shown(ui, walls).base_color == (0, 1, 0, 1)


def test_the_file_is_offered_only_while_all_selected_objects_use_it(ui, walls):
    ui.select(ui.scene["Left"], ui.scene["Right"])
    assert ui.find_all("material.base_color", "Inspector")
    ui.select(ui.scene.create("Plain", gr.MeshRenderer()), ui.scene["Right"])
    assert not ui.find_all("material.base_color", "Inspector")


def test_a_drag_is_seen_at_once_and_written_at_its_end(ui, walls):
    x, y = ui.find("material.roughness drag", "Inspector").at()
    ui.drag((x, y), (x - 40, y), release=False)
    assert shown(ui, walls).roughness < 0.6 and "roughness" not in fields(walls)
    ui.button(False)
    ui.settle()
    assert fields(walls)["roughness"] == shown(ui, walls).roughness < 0.6
    assert [step.label for step in ui.document.history.done] == ["Edit paint.material.json"]


def test_escape_takes_a_typed_value_back(ui, walls):
    content = walls.read_bytes()
    ui.click("material.metallic drag", "Inspector")
    ui.type("0.5")
    assert shown(ui, walls).metallic == 0.5
    ui.press("Escape")
    assert shown(ui, walls).metallic == 0 and walls.read_bytes() == content and not ui.document.history.done


def test_undo_keeps_what_another_program_changed_in_the_file(ui, walls):
    ui.click("material.double_sided", "Inspector")
    walls.write_text(json.dumps(fields(walls) | {"metallic": 1}))
    ui.press("Ctrl+Z")
    assert fields(walls)["metallic"] == 1 and "double_sided" not in fields(walls)


def test_a_change_made_in_a_text_editor_shows(ui, walls):
    assert shown(ui, walls).metallic == 0
    ui.editor.tell_services("poll")
    walls.write_text(json.dumps(HEAD | {"metallic": 1}))
    ui.until(lambda: ui.field_text("material.metallic", "Inspector") == "1", seconds=10)
    assert shown(ui, walls).metallic == 1


def test_a_failed_write_is_reported_and_the_file_is_shown_as_it_is(ui, walls, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        ui.click("material.double_sided", "Inspector")
    assert any("No space left" in error for error in ui.take_errors())
    assert not shown(ui, walls).double_sided and not ui.document.history.done


def test_a_texture_is_chosen_and_tiled(ui, walls, tmp_path):
    (tmp_path / "tile.png").write_bytes(png([[(1, 2, 3)]]))
    ui.click("material.base_color_texture", "Inspector")
    ui.type("tile")
    ui.press("Enter")
    ui.click("Tiling and filtering", "Inspector")
    ui.enter("material.base_color_texture.scale.x", "4", "Inspector")
    assert fields(walls)["base_color_texture"] == {"image": "tile.png", "scale": [4, 1]}


def test_a_models_material_is_saved_as_a_file_with_its_embedded_texture(ui, tmp_path):
    gltf, image = Gltf(tmp_path / "crate.gltf"), png([[(9, 8, 7)]])
    pbr = {"baseColorTexture": gltf.texture(image), "metallicFactor": 0}
    (tmp_path / "Wood_Oak.base_color.png").write_bytes(b"someone else's")
    scene = gr.Scene()
    painted = scene.instantiate(gltf.painted(name="Wood/Oak", pbrMetallicRoughness=pbr).write())["Painted"]
    ui.io.display_size = ui.size = (1400, 1600)
    ui.load(scene)
    ui.select(painted)

    ui.click("Save material as a file…", "Inspector")
    ui.press("Enter")

    saved = tmp_path / "Wood_Oak.material.json"
    assert painted.get(gr.MeshRenderer).material == absolute(saved)
    assert fields(saved) == HEAD | {"base_color_texture": "Wood_Oak.base_color 2.png", "roughness": 1}
    assert (tmp_path / "Wood_Oak.base_color 2.png").read_bytes() == image
    ui.press("Ctrl+Z")
    assert painted.get(gr.MeshRenderer).material == ""
