import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.model.projects import create_project
from support.clips import run

pytestmark = pytest.mark.no_views


@pytest.fixture
def island(tmp_path):
    create_project(str(tmp_path / "game"), "third-person")
    return gr.Scene.load(tmp_path / "game/main.scene.json")


def test_a_keyed_door_waits_for_the_player_at_a_new_trigger(ui):
    scene = gr.Scene()
    door = scene.create("Door", gr.Solid(), position=(9, 0, 0))
    scene.create("Hero", gr.Collider3D(), position=(0, 1, 20), tags={"player"})
    ui.load(scene)
    ui.select(door)
    ui.press("I")
    assert door.require(gr.Solid).mapping == "object"
    with ui.document.history.step("Key"):
        door.require(gr.Timeline).set_key("Clip", door, "position", 0.1, (9, 3, 0))
    ui.menu("Create", "Trigger")
    ui.click("Collider3D")
    ui.pick("do1", "play a clip")
    ui.pick("do1.target", "Door")
    assert any("Autoplay of Door" in str(each) for each in ui.messages("info"))
    game = ui.scene.copy()
    game.create("Crate", gr.Collider3D(), position=game["Trigger"].position)
    run(game, 0.3)
    assert game["Door"].position.y == 0
    game["Hero"].position = game["Trigger"].position
    run(game, 0.3)
    assert game["Door"].position.y == 3
    ui.press("Ctrl+Z")
    assert door.require(gr.Timeline).autoplay == "Clip"


def test_a_coin_gets_a_fitted_trigger_in_the_undo_step_of_its_row(ui):
    scene = gr.Scene()
    coin = scene.create("Coin", gr.Reactions())
    coin.create("Look", gr.MeshRenderer(), scale=0.5)
    ui.load(scene)
    ui.select(coin)
    ui.pick("Add reaction", "something enters")
    collider = coin.require(gr.Collider3D)
    assert not collider.solid and tuple(collider.size) == approx((0.5,) * 3) and scene.problems == []
    ui.press("Ctrl+Z")
    assert coin.get(gr.Collider3D) is None and not coin.require(gr.Reactions).rows


def test_added_movers_suit_their_objects(ui, island, tmp_path):
    guard = island.instantiate(tmp_path / "game/art/hero.glb", "Guard")
    ui.load(island)
    ui.add_component(island["Gate"], "PathFollower")
    assert ui.document.history.done[-1].label == "Add PathFollower to Gate"
    assert [island[name].require(gr.Solid).mapping for name in ("Gate", "Lawn")] == ["object", "world"]
    ui.add_component(guard, "NavAgent")
    assert guard.require(gr.NavAgent).front == "+z"


def test_a_guard_plays_the_clip_of_its_pace(island, tmp_path):
    guard = island.instantiate(tmp_path / "game/art/hero.glb", "Guard", position=(-4, 0, 7))
    agent, animator = guard.add(gr.NavAgent(chase_speed=5, sight_range=0)), guard.require(gr.Animator3D)
    run(island, 0.2)
    assert animator.current == "idle"
    agent.go_to((-8, 0, 6))
    run(island, 0.6)
    assert animator.current == "walk"
    agent.target = island["Player"]
    agent.chase()
    run(island, 0.9)
    assert animator.current == "run"
    animator.play("fall", loop=True)
    run(island, 0.2)
    assert animator.current == "fall"


def test_rows_start_a_platform_and_a_chase_and_it_all_repeats_from_a_snapshot(island, tmp_path):
    guard = island.instantiate(tmp_path / "game/art/hero.glb", "Guard", position=(4, 0, 8))
    guard.add(gr.NavAgent(target_tag="player", sight_range=0))
    ferry = island["Ferry"]
    ferry.require(gr.PathFollower).playing = False
    island["Gate"].add(gr.Reactions()).add(
        {"type": "timer", "seconds": 0.2},
        {"type": "call", "target": guard, "method": "NavAgent.chase"},
        {"type": "call", "target": ferry, "method": "PathFollower.play"},
        delay=0.2,
    )
    island["Crate 3"].position.y = 4
    run(island, 0.3)
    assert guard.position.x == approx(4) and ferry.position.z == 0
    snapshot = island.snapshot()
    ends = []
    for _ in range(2):
        island.restore(snapshot)
        run(island, 1.6)
        ends.append([(tuple(each.world_position), tuple(each.rotation)) for each in island.walk()])
    assert island["Guard"].position.x < 1.5 and island["Ferry"].position.z < 0
    assert ends[0] == ends[1]


class ShoulderCamera(gr.FollowCamera):
    pass


@pytest.mark.parametrize("following", [gr.FollowCamera, ShoulderCamera])
def test_the_player_goes_on_when_a_timeline_cuts_to_a_camera_that_follows_it(island, following):
    camera = island.create("Shoulder", gr.Camera(priority=-1), following())
    island.create("Director").add(gr.Timeline(autoplay="in")).set_keys("in", None, "camera", [(0, camera), (2, None)])
    island.step()
    island.input.press("w")
    run(island, 0.5)
    assert island["Player"].position.z < 7


@pytest.mark.parametrize("cuts_back", [True, False])
def test_the_player_waits_for_a_fly_through_to_end(island, cuts_back):
    camera = island.create("Fly-through", gr.Camera(priority=-1), rotation=(0, 90, 0))
    timeline = camera.add(gr.Timeline(autoplay="in"))
    timeline.set_keys("in", None, "camera", [(0, camera), (0.5, None if cuts_back else camera)])
    island.step()
    island.input.press("w")
    run(island, 0.4)
    assert tuple(island["Player"].position) == approx((0, 0, 8), abs=0.02)
    run(island, 0.5)
    x, _, z = island["Player"].position
    assert (z < 7 and x == approx(0, abs=0.02)) if cuts_back else (x < -1 and z == approx(8, abs=0.02))
