import runpy
from pathlib import Path

import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.controllers.setting_up import KINDS, build_player, equip
from greenroom.editor.model.projects import TEMPLATES, create_project
from greenroom.engine import engine_of
from greenroom.simulation.system import warm_up
from greenroom.spatial.view import scene_camera
from greenroom.storage.comparing.merge import merge_files
from support.clips import run, write_grid
from support.corpus import CORPUS

pytestmark = pytest.mark.no_views


def walked(scene, name):
    """Play a copy on a floor with D held. The player must walk, and the scene's camera go along."""
    scene = scene.copy()
    scene.create("Floor", gr.Collider3D(size=(50, 1, 50)), gr.Collider2D(size=(50, 1)), position=(0, -1.5, 0))
    assert scene.problems == []
    scene.step()
    camera = scene_camera(engine_of(scene).graph)
    starts = scene[name].position, camera.world_position
    scene.input.press("d")
    run(scene, 1)
    assert scene[name].require(gr.Body).on_floor
    assert abs(scene[name].position.x - starts[0].x) > 3 and abs(camera.world_position.x - starts[1].x) > 2
    return scene


def test_each_ready_player_walks_and_is_one_undo_step(ui):
    for kind in KINDS:
        ui.menu("Create", "Player", kind)
        walked(ui.scene, "Player")
        ui.press("Ctrl+Z")
        assert [each.name for each in ui.scene.walk()] == ["Camera", "Sun"]


def test_a_bare_model_becomes_a_character_in_one_undo_step(ui, tmp_path):
    create_project(str(tmp_path / "game"), "third-person")
    with ui.document.history.step("Place"):
        hero = ui.scene.instantiate(tmp_path / "game/art/hero.glb", "Hero", scale=0.5)
    ui.add_component(hero, "PlayerController")
    capsule = hero.require(gr.Collider3D)
    assert capsule.shape == "capsule" and capsule.height == approx(1.68, abs=0.02) and capsule.radius < 0.36
    ui.scene.save(tmp_path / "saved.scene.json", copy=True)
    assert walked(gr.Scene.load(tmp_path / "saved.scene.json"), "Hero")["Hero"].require(gr.Animator3D).current == "walk"
    ui.press("Ctrl+Z")
    assert [type(each) for each in hero.components] == [gr.Animator3D] and not hero.find_all(component=gr.Camera)


def test_a_sprite_and_a_solid_become_characters(ui, tmp_path):
    for make in (lambda: gr.Sprite(image=write_grid(tmp_path / "hero.png"), pixels_per_unit=16), gr.Solid):
        with ui.document.history.step("Place"):
            hero = ui.scene.create("Hero", make())
        ui.add_component(hero, "PlayerController")
        walked(ui.scene, "Hero")
        ui.press("Ctrl+Z", "Ctrl+Z")


def test_a_new_follower_gets_a_path_from_where_it_stands(ui):
    ui.add_component(ui.scene["Sun"], "PathFollower")
    run(playing := ui.scene.copy(), 0.5)
    assert tuple(playing["Sun"].position) == approx((1, 4, 0))


def test_the_start_screen_makes_and_opens_a_project(ui, tmp_path):
    ui.menu("Help", "Start screen")
    ui.click("2d")
    ui.frames(2)
    ui.press("Enter")
    ui.until(lambda: ui.document.path)
    assert Path(ui.document.path) == tmp_path.resolve() / "2d-game/main.scene.json" and ui.scene.problems == []


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_has_no_script_and_its_own_tests_play_it_through(template, cli, tmp_path):
    warm_up(wait=True)
    cli("new", folder := tmp_path / "my gäme", "--template", template)
    assert [each.name for each in folder.rglob("*.py")] == ["test_main.py"]
    tests = [test for name, test in runpy.run_path(str(folder / "test_main.py")).items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test(gr.Scene.load(folder / "main.scene.json"))


def test_a_wrong_template_or_a_taken_name_writes_nothing(tmp_path):
    with pytest.raises(gr.GreenroomError, match="third-person"):
        create_project(str(tmp_path), "thirdperson")
    (tmp_path / "art").write_text("mine")
    with pytest.raises(gr.GreenroomError, match="already has art"):
        create_project(str(tmp_path), "2d")
    assert [each.name for each in tmp_path.iterdir()] == ["art"]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="needs the model corpus")
def test_a_skinned_model_that_was_just_placed_gets_its_true_size():
    fox = gr.Scene().instantiate(CORPUS / "gltf/khronos/Fox/Fox.glb", position=(3, 0, 0), scale=0.01)
    equip(fox.add(gr.PlayerController()))
    low, high = fox.bounds
    assert fox.require(gr.Collider3D).height * 0.01 == approx(high.y - low.y) == approx(0.79, abs=0.01)


def test_two_branches_tune_one_player_inside_a_prefab(tmp_path):
    build_player((prefab := gr.Scene()).create_actor("Player"), "Third person")
    prefab.save(tmp_path / "player.scene.json")
    (level := gr.Scene()).instantiate(tmp_path / "player.scene.json", "Hero")
    level.save(path := tmp_path / "level.scene.json")
    sides = []
    for name in ("speed", "jump_height"):
        setattr((side := gr.Scene.load(path)).root.get_in_children(gr.PlayerController), name, 6)
        sides.append(engine_of(side).to_bytes(str(path)))
    path.write_bytes(merge_files(path.read_bytes(), *sides, str(path)).content)
    player = gr.Scene.load(path).root.get_in_children(gr.PlayerController)
    assert (player.speed, player.jump_height) == (6, 6)
