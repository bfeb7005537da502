import json
import subprocess

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.timelines import edited, key, keys_of, write_door, write_house
from support.validator import needs_validator, validation_errors


@pytest.fixture
def door(tmp_path):
    return write_door(tmp_path)


@pytest.fixture
def house(door):
    return write_house(door)


def test_each_clone_and_instance_animates_its_own_renamed_objects(house):
    scene = gr.Scene()
    first = scene.instantiate(house)
    key(first["Front"], 1, 60)
    doors = [first["Front"], first["Back"], first.clone()["Front"], first["Front"].clone()]
    for index, each in enumerate(doors):
        each["Leaf"].name = "Wing"
        each.get(gr.Timeline).sample("open", (index + 1) / 4)
    assert [each["Wing"].rotation.y for each in doors] == [15, 45, 45, 60]
    assert scene.problems == []


def test_nested_instances_override_only_the_keys_that_they_edit(door, house, tmp_path):
    edited(house, lambda scene: (key(scene["Front"], 1, 80), key(scene["Front"], 2)))
    street = gr.Scene()
    key(street.instantiate(house, "House")["Front"], 3, 10)
    street.save(tmp_path / "street.scene.json")
    assert '"keys":[[1.0,80.0,"linear"],[2.0]]' in house.read_text()
    assert '"keys":[[3.0,10.0,"linear"]]' in street.path.read_text()
    edited(door, lambda scene: [key(scene.root, time, 7) for time in (0, 1, 2, 4)])
    street = gr.Scene.load(street.path)
    assert keys_of(street["House"]["Front"]) == [(0, 7), (1, 80), (3, 10), (4, 7)]
    assert keys_of(street["House"]["Back"]) == [(0, 7), (1, 7), (2, 7), (4, 7)]
    key(street["House"]["Front"], 3)
    street["House"]["Back"].get(gr.Timeline).sample("open", 1)
    street.save()
    assert "overrides" not in street.path.read_text()


@pytest.mark.parametrize("in_instance", [False, True])
def test_git_merges_key_by_key(cli, door, house, tmp_path, monkeypatch, in_instance):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    path, actor = (house, lambda scene: scene["Front"]) if in_instance else (door, lambda scene: scene.root)

    def git(*arguments):
        who = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        return subprocess.run(["git", *who, *arguments], capture_output=True, encoding="utf-8")

    def commit(branch, *edits):
        git("checkout", "-B", branch, *(["base"] if edits else []))
        edited(path, lambda scene: [key(actor(scene), *each) for each in edits])
        git("add", "-A")
        git("commit", "-m", branch)

    git("init")
    assert cli("setup-git").code == 0
    commit("base")
    commit("theirs", (1, 100), (3, 5))
    commit("ours", (2,), (0.5, 10))
    assert git("merge", "theirs", "-m", "Merge").returncode == 0
    assert keys_of(actor(gr.Scene.load(path))) == [(0, 0), (0.5, 10), (1, 100), (3, 5)]
    commit("rival", (1, 70))
    done = git("merge", "theirs")
    assert done.returncode == 1
    assert f'rotation.y of "{"Front/" * in_instance}Leaf" in "open" at 1 s). Ours: 70. Theirs: 100.' in done.stdout
    assert keys_of(actor(gr.Scene.load(path))) == [(0, 0), (1, 70), (2, 45), (3, 5)]


def test_a_diff_names_each_changed_key(cli, door, house, tmp_path):
    def edit(scene):
        key(scene.root, 0, 0, ease="step")
        key(scene.root, 1, 120)
        scene.root.get(gr.Timeline).move_key("open", scene["Leaf"], "rotation.y", 2, 2.5)

    assert cli("diff", door, edited(door, edit, tmp_path / "new.scene.json")).out.endswith(
        'Timeline.tracks: rotation.y of "Leaf" in "open": ease at 0 s changed from "linear" to "step", '
        "key at 1 s changed from 90 to 120, key at 2 s moved to 2.5 s\n"
    )
    new = edited(house, lambda scene: (key(scene["Back"], 1, 5), key(scene["Back"], 2)), tmp_path / "b.scene.json")
    assert 'of "Back/Leaf" in "open": key at 1 s set to 5, key at 2 s removed' in cli("diff", house, new).out


@pytest.mark.parametrize("damage", [5, [{"clip": "open"}], {"$keys": 3}, {"$keys": [{"clip": [], "keys": [[1]]}]}])
def test_damaged_tracks_are_a_problem_and_are_kept(door, damage):
    data = json.loads(door.read_text())
    data["objects"][0]["components"]["Timeline"]["tracks"] = damage
    door.write_text(json.dumps(data))
    scene = gr.Scene.load(door)
    scene.step()
    scene.save()
    assert "The value is kept" in scene.problems[0].message
    assert json.loads(door.read_text())["objects"][0]["components"]["Timeline"]["tracks"] == damage


@pytest.fixture
def exported(tmp_path):
    scene = gr.Scene()
    box = scene.create("Box", gr.MeshRenderer(), position=(1, 2, 3), rotation=(20, 0, 0), shear=(0.3, 0, 0))
    lamp, timeline = box.create("Lamp", gr.Light3D(), gr.Camera()), scene.root.add(gr.Timeline())
    timeline.set_keys("show", box, "rotation.y", [(0, 0), (2, 720)])
    timeline.set_keys("show", box, "position.x", [(0.5, 0, "ease_in_out"), (1, 2, "step"), (1.5, -1), (2, 0)])
    timeline.set_keys("show", lamp, "scale", [(0, 1, "step"), (1, 2)])
    timeline.set_keys("show", lamp, "Light3D.intensity", [(0, 1), (1, 2)])
    timeline.set_key("show", None, "camera", 0, lamp)
    timeline.set_length("show", 3)
    return scene, tmp_path / "out.glb", scene.export(tmp_path / "out.glb")


def test_an_export_moves_alike_and_names_what_it_lost(exported):
    scene, path, losses = exported
    assert sorted(losses) == ["Camera cuts (Scene)", "Timeline tracks of Light3D.intensity (Lamp)"]
    model = gr.Scene.load(path)
    assert model.root.get(gr.Animator3D).duration("show") == 3
    for time in np.linspace(0, 3, 47):
        scene.root.get(gr.Timeline).sample("show", time)
        model.root.get(gr.Animator3D).sample("show", time)
        assert np.allclose(np.array(model["Lamp"].world_matrix), np.array(scene["Lamp"].world_matrix), atol=2e-3)


@needs_validator
def test_an_export_is_valid(exported):
    assert validation_errors([exported[1]]) == {}


def test_render_films_keys_and_cuts_and_runs_no_script(cli, tmp_path):
    scene = gr.Scene()
    timeline = scene.root.add(gr.Timeline(autoplay="intro"))
    for x, color in ((0, "red"), (50, "lime"), (100, "blue")):
        scene.create(color, gr.MeshRenderer(color="black", emissive=color), position=(x, 0, -2))
    scene.create("Game", gr.Camera(priority=5))
    crane = scene.create("Crane", gr.Camera())
    timeline.set_keys("intro", crane, "position.x", [(1, 50), (2, 100)])
    timeline.set_keys("intro", None, "camera", [(1, crane), (3, None)])
    scene.save(path := tmp_path / "a.scene.json")
    (tmp_path / "bomb.py").write_text("raise SystemExit('ran')\nclass Bomb: ...")
    path.write_text(path.read_text().replace('"Camera":{}', '"Camera":{},"bomb.py:Bomb":{}'))
    done = cli("render", path, "-o", tmp_path / "film.gif", "--frames", 4, "--fps", 1, "--size", "32x32")
    assert done.code == 0, done.err
    with PIL.Image.open(tmp_path / "film.gif") as film:
        seen = [film.seek(index) or int(np.argmax(film.convert("RGB").getpixel((16, 16)))) for index in range(4)]
    assert seen == [0, 1, 2, 0]
