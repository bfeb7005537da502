"""The files in version_2/ stand for what users have stored. Never change them: a new component needs a new project.

`game` is a project, `player` the data folder of someone who plays it, and `editor` that of its maker.
"""

import json
import shutil

import pytest

import greenroom as gr
from greenroom.editor.model.journal import journal_folder
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of
from greenroom.player.runs import Run
from greenroom.scene.registry import BUILT_IN
from greenroom.storage.project import read_project, solid_models
from support.frozen import VERSION_2, copy_of_version_2, defaults, described, move_journal
from support.viewport import ViewportDriver

EXPECTED = json.loads((VERSION_2 / "expected.json").read_text("utf-8"))


@pytest.fixture
def level(tmp_path):
    return gr.Scene.load(copy_of_version_2(tmp_path))


def test_it_holds_every_registered_component(level):
    assert BUILT_IN.keys() <= {type(each).__name__ for obj in (level.root, *level.walk()) for each in obj.components}


def test_every_object_keeps_its_place_its_id_and_its_values(level):
    assert level.problems == []
    for obj, expected in zip((level.root, *level.walk()), EXPECTED["objects"], strict=True):
        assert described(obj) == expected | {"world": pytest.approx(expected["world"], abs=1e-5)}


def test_what_files_leave_out_keeps_its_meaning():
    now = defaults()
    for owner, expected in EXPECTED["defaults"].items():
        assert {name: now[owner][name] for name in expected} == expected, owner


def test_each_scene_is_saved_byte_for_byte(level, tmp_path):
    paths = list(tmp_path.rglob("*.scene.json"))
    assert len(paths) == 5
    for path in paths:
        assert engine_of(gr.Scene.load(path)).to_bytes(path.as_posix()) == path.read_bytes(), path.name


def test_overrides_and_bulk_data_are_whole(level):
    left, right = level["Gate"]["Left"], level["Gate"]["Right"]
    assert left["Lamp"].get(gr.Light3D).intensity == 7 and left["Moth"].parent is left["Leaf"]
    assert "Knocker" not in right and not right["Lamp"].active
    pines = level["Wood"].get(gr.Scatter).get_copies(only="pine").positions
    assert sorted(pines[:, ::2].round(2).tolist()) == [[-3, -14], [2, -12]]
    assert level["Pond"].get(gr.TileMap).get_tiles(0, 0, 4, 1).tolist() == [[2, 3, 3, 4]]
    assert level["Hill"].get(gr.Landscape).height_at(0, -13) == pytest.approx(1, abs=0.01)


def test_materials_keep_their_extensions_and_uniforms(level, tmp_path):
    glass = gr.Material.load(tmp_path / "art/glass.material.json")
    assert (glass.transmission, glass.ior, glass.clearcoat, glass.sheen_roughness) == (0.9, 1.4, 0.5, 0.75)
    assert gr.Material.load(tmp_path / "art/wave.material.json").uniforms["height"] == 0.2


def test_the_project_file_gives_its_settings_and_bindings(level, tmp_path):
    project = read_project(top := tmp_path.as_posix())
    assert (project.name, project.first_scene) == ("Keep", f"{top}/title.scene.json")
    assert solid_models(project) == {f"{top}/art/rock.obj"}
    for name in ("pad_y", "pad_right_bumper", "q", "l"):
        level.input.press(name)
    level.step()
    keys = level.input
    assert (keys.held("jump"), keys.held("duck"), keys.axis("lean"), tuple(keys.vector("aim"))) == (1, 1, -1, (1, 0))


def test_a_save_from_before_its_level_moved_goes_on_with_the_players_settings(level, tmp_path):
    saves = shutil.copytree(VERSION_2 / "player", tmp_path / "player")
    run = Run(scene := gr.Scene.load(tmp_path / "title.scene.json"), saves=saves.as_posix())
    scene.load_game()
    assert tuple(scene["Hero"].position) == pytest.approx((0, 1, -0.886), abs=0.001)
    assert "Stain" not in scene and "Disc" in scene["coin"] and scene.state["bag"]["friend"] is scene["Guard"]
    assert [scene.state[name] for name in ("coins", "music_volume", "setting_hints")] == [2, 0.25, True]
    scene.input.tap("v")
    for _ in range(20):
        run.step()
    assert (scene.state["coins"], scene.state["ticks"], scene["Gate"]["Left"]["Leaf"].position.y) == (2, 1, 4)


def test_a_recording_with_a_save_clicks_text_and_a_gamepad_plays_to_its_end(level, tmp_path):
    scene = gr.replay(tmp_path / "visit.replay.json")
    assert [scene.state[name] for name in ("name", "coins", "loads", "ticks")] == ["Zoë 가", 2, 1, 2]
    ends = {"Hero": (1.48, 1, -0.99), "Cart": (-7.44, 0, 4.13), "Guard": (6, 0, -0.8), "Crate": (-3, 0.5, -3)}
    for name, end in ends.items():
        assert tuple(scene[name].position) == pytest.approx(end, abs=0.02), name
    warden = scene["Guard"].components[-1]
    assert (warden.stock, warden.rounds, warden.alarms) == ({"arrows": 3}, [[1, 2], [3]], 1)


def test_every_gesture_of_the_journal_comes_back(level, tmp_path):
    journal_folder().mkdir()
    move_journal(shutil.copy(VERSION_2 / "editor/keep.journal", journal_folder()), tmp_path, "/levels")
    (leftover,) = leftovers()
    (document := recover(leftover)).save()
    for scene in (document.scene, gr.Scene.load(document.path)):
        assert scene.problems == [] and "Sign" in scene and scene["Map"].parent is scene["HUD"] and "Ball" in scene
        assert (scene["Wood"].get(gr.Scatter).count, len(scene["Road"].get(gr.Spline).points)) == (4, 4)
        assert scene["Crate"].get(gr.Reactions).rows[0]["do"][0]["type"] == "quit"
        assert scene["Cart"].get(gr.Uniforms).height == 0.5
        assert [key.time for key in scene["Gate"]["Right"].get(gr.Timeline).tracks[0].keys] == [0, 0.5, 1]
    assert gr.Scene.load(tmp_path / "parts/gate.scene.json")["Left"]["Lamp"].get(gr.Light3D).intensity == 7


def test_the_editor_starts_with_its_settings(ui, level, private_home, tmp_path):
    text = (VERSION_2 / "editor/settings.json").read_text("utf-8").replace("/game", tmp_path.as_posix())
    (private_home / "settings.json").write_text(text, "utf-8")
    ui.restart()
    (path,) = ui.editor.settings.recent_files
    ui.editor.service(Files).open(path)
    ui.until(lambda: ui.document.path)
    ui.frames(2)
    stage = ViewportDriver(ui).stage
    assert (
        stage.preferences.snap
        and stage.preferences.colliders
        and stage.camera.pose.distance == pytest.approx(17.81, abs=0.01)
    )
