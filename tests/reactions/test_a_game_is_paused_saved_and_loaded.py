import json
import random
import shutil

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.cli.commands import play
from greenroom.engine import engine_of
from greenroom.player.devices import Devices
from greenroom.player.runs import Run
from support.navigation import yard
from support.projects import write_scene, write_scripts


def key(button, **settings):
    return {"type": "key", "button": button, **settings}


def count(name):
    return {"type": "count", "name": name}


def run(game, steps=1, tap=None):
    if tap:
        getattr(game, "scene", game).input.tap(tap)
    for _ in range(steps):
        game.step()


@pytest.fixture
def game(tmp_path):
    """A title scene, and a level in a subfolder."""
    (top := tmp_path / "Gäme one").mkdir()
    (top / "greenroom.toml").write_text('name = "Quest"')
    write_scripts(top, hero="class Hero(gr.Script):\n    health: int = 3\n")
    write_scene(top / "hero.scene.json", Body={"hero.py:Hero": {}})
    level = gr.Scene()
    level.instantiate(top / "hero.scene.json", "Hero")
    coin, door, menu = level.create("Coin"), level.create("Door"), level.create("Menu", tags={"no_save"})
    level.create("Lift", gr.Timeline())
    for time in (0, 2):
        level["Lift"].require(gr.Timeline).set_key("rise", level["Lift"], "position.y", time=time, value=time)
    rows = level.root.add(gr.Reactions())
    rows.add("start", count("starts"), {"type": "activate", "target": menu, "mode": "deactivate"})
    rows.add(
        key("e"),
        count("coins"),
        {"type": "destroy", "target": coin},
        {"type": "spawn", "prefab": top / "hero.scene.json"},
        {"type": "tween", "target": door, "field": "position.y", "value": 3, "seconds": 1},
        {"type": "play", "target": level["Lift"]},
        once=True,
    )
    rows.add(key("e"), count("late"), delay=0.5, once=True)
    rows.add({"type": "timer", "seconds": 0.1, "repeat": False}, count("early"))
    rows.add({"type": "timer", "seconds": 0.4}, count("ticks"))
    rows.add({"type": "value", "name": "coins"}, count("rich"))
    rows.add("loaded", count("loads"))
    rows.add(key("s"), "save")
    rows.add(key("q"), "save", {"type": "level", "level": top / "main.scene.json"})
    level.save(top / "levels/one.scene.json")
    title = gr.Scene()
    rows = title.root.add(gr.Reactions())
    rows.add(key("n"), "reset", {"type": "level", "level": top / "levels/one.scene.json"})
    rows.add(key("c"), "load", condition={"name": "has_save"})
    title.save(top / "main.scene.json")
    return top


def start(top, **options):
    return Run(gr.Scene.load(top / "main.scene.json"), saves=str(top.parent / "data"), **options)


def progress(top):
    run(first := start(top), tap="n")
    run(first, 15, tap="e")
    first.scene["Hero"]["Body"].components[0].health = 1
    first.scene["Hero"].quaternion = glm.angleAxis(1.0, glm.dvec3(0, 1, 0))
    first.scene["Menu"].active = True
    first.scene.state["bag"] = {"keys": {"red"}, 3: (glm.dvec3(1, 2, 3), [first.scene["Door"]])}
    run(first, tap="s")
    return first


def picture(scene):
    return {obj.id: (obj.name, *obj.world_position, *obj.world_quaternion) for obj in scene.walk()}


def test_a_save_goes_on_from_the_title_of_another_run_as_the_first_run_does(game):
    first = progress(game)
    run(second := start(game), tap="c")
    scene = second.scene
    assert scene.path.name == "one.scene.json" and scene.state.pop("bag")[3] == (glm.dvec3(1, 2, 3), [scene["Door"]])
    del first.scene.state["bag"]
    for each in (first, second):
        run(each, 30, tap="e")
    assert scene.state == first.scene.state | {"loads": 1}
    assert [scene.state[name] for name in ("starts", "coins", "late", "early", "ticks", "rich")] == [1] * 6
    assert picture(scene) == picture(first.scene) and 0 < scene["Door"].position.y < 3 and "Coin" not in scene
    assert scene["Hero"]["Body"].components[0].health == 1 and not scene["Menu"].active


def test_a_save_outlasts_a_game_that_was_edited_and_moved(game):
    progress(game)
    moved = game.with_name("Build 2")
    shutil.move(game, moved)
    level = gr.Scene.load(moved / "levels/one.scene.json")
    level.create("Tree")
    level["Door"].scale = (2, 2, 2)
    level["Lift"].destroy()
    level.save()
    run(second := start(moved), 70, tap="c")
    scene = second.scene
    assert "Tree" in scene and "Coin" not in scene and "Lift" not in scene
    assert scene["Door"].scale.x == 2 and scene["Door"].position.y == 3


@pytest.mark.parametrize(
    "moves",
    [
        [("levels/one.scene.json", "cave.scene.json")],
        [("levels", "world/é 1"), ("hero.py", "code/hero.py"), ("hero.scene.json", "code/elf.scene.json")],
        [("levels/one.scene.json", "two.scene.json"), ("two.scene.json", "levels/one.scene.json")],
    ],
)
def test_a_save_follows_its_level_prefabs_and_scripts_when_they_move(game, cli, moves):
    problems = (first := progress(game)).scene.problems
    for old, new in moves:
        assert cli("mv", game / old, game / new).code == 0
    run(second := start(game), 2, tap="c")
    assert "save_error" not in second.scene.state and second.scene.problems == problems
    assert picture(second.scene).keys() == picture(first.scene).keys()
    assert second.scene["Hero"]["Body"].components[0].health == 1


def test_a_save_knows_a_level_from_the_one_that_later_took_its_name(game, cli):
    progress(game)
    assert cli("mv", game / "levels/one.scene.json", game / "levels/two.scene.json").code == 0
    gr.Scene().save(game / "levels/one.scene.json")
    run(second := start(game), tap="c")
    assert second.scene.path.name == "two.scene.json"
    second.scene.switch_level(game / "levels/one.scene.json")
    second.scene.save_game()
    run(third := start(game), tap="c")
    assert third.scene.path.name == "one.scene.json"
    assert {each.name for each in (game.parent / "data").iterdir()} == {"save1.json", "save1.previous.json"}


def test_saving_before_a_switch_saves_the_level_that_is_left(game):
    run(first := start(game), tap="n")
    run(first, tap="q")
    assert first.scene.path.name == "main.scene.json"
    run(first, tap="c")
    assert first.scene.path.name == "one.scene.json"


def test_a_tween_of_one_channel_of_a_colour_goes_on_after_a_load(tmp_path):
    level = gr.Scene()
    level.create("Ghost", gr.MeshRenderer())
    level.save(tmp_path / "level.scene.json")
    level.tween(level["Ghost"], "MeshRenderer.color.a", 0, seconds=1)
    run(level, 30)
    level.save_game()
    level.load_game()
    run(level, 60)
    assert level["Ghost"].require(gr.MeshRenderer).color[3] == 0


def test_a_replay_holds_the_save_that_it_loaded(game):
    progress(game)
    run(second := start(game, record=str(game / "run")), 20, tap="c")
    run(second, tap="s")
    second.end()
    shutil.rmtree(game.parent / "data")
    assert picture(gr.replay(second.record, exact=True)) == picture(second.scene)
    assert not (game.parent / "data").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "save1.json, line 1"),
        (lambda text: "", "is empty"),
        (lambda text: text.replace('"version":1', '"version":2', 1), "newer version"),
        (lambda text: text.replace("levels/one", "levels/old"), "levels/old.scene.json, which this version"),
        (lambda text: text.replace("../hero.py", "../../other.py"), "other.py, which is outside the project"),
    ],
)
def test_a_bad_save_says_why_changes_nothing_and_is_never_destroyed(game, damage, cause):
    progress(game)
    (game.parent / "other.py").write_text("raise SystemExit")
    file = game.parent / "data/save1.json"
    file.write_text(damaged := damage(file.read_text()))
    run(second := start(game), tap="c")
    assert second.scene.path.name == "main.scene.json" and cause in second.scene.state["save_error"]
    for tap in "nsss":
        run(second, tap=tap)
    assert file.with_name("save1.unreadable1.json").read_text() == damaged and "save_error" not in second.scene.state
    assert json.loads(file.read_text())["level"] == "levels/one.scene.json"


def test_a_save_with_any_value_replaced_loads_or_is_refused(game):
    scene, rng = progress(game).scene, random.Random(1)
    files = engine_of(scene).simulation.saves.files
    sound, outcomes = files[1], set()
    for _ in range(60):
        parts = [data := json.loads(sound)]
        places = []
        for part in parts:
            names = list(part) if isinstance(part, dict) else range(len(part))
            places += [(part, name) for name in names]
            parts += [part[name] for name in names if isinstance(part[name], (dict, list))]
        part, name = rng.choice(places)
        part[name] = rng.choice([None, -1, 1e300, "x", [], {}, [[]], {"object": "1"}, True])
        files[1] = json.dumps(data).encode()
        try:
            scene.load_game()
            outcomes.add("loaded")
        except gr.GreenroomError:
            outcomes.add("refused")
        scene.step()
    assert outcomes == {"loaded", "refused"}


def test_a_value_that_no_save_can_hold_is_named(game):
    scene = gr.Scene.load(game / "main.scene.json")
    scene.state["log"] = [object()]
    with pytest.raises(gr.GreenroomError, match=r"scene.state\['log'\] cannot be saved"):
        scene.save_game()


def test_settings_outlast_the_program_and_no_load_changes_them(game):
    first = progress(game)
    first.scene.state |= {"music_volume": 0.25, "setting_name": "Zoë"}
    first.end()
    assert start(game).scene.state == {"music_volume": 0.25, "setting_name": "Zoë", "has_save": True}
    run(second := start(game), tap="c")
    assert second.scene.state["music_volume"] == 0.25
    second.scene.delete_save()
    assert "has_save" not in second.scene.state and "has_save" not in start(game).scene.state


def test_a_headless_run_and_a_copy_never_touch_the_players_saves(game, monkeypatch):
    monkeypatch.setenv("GREENROOM_HOME", str(home := game.parent / "home"))
    start(game).scene.copy().save_game()
    scene = gr.Scene.load(game / "main.scene.json")
    scene.root.require(gr.Reactions).add("start", "save")
    scene.save()
    play.command(str(game), headless=True, frames=2)
    assert not home.exists() and not (game.parent / "data").exists()


def test_a_pause_stops_the_game_but_not_its_menu_and_frees_the_mouse():
    scene = gr.Scene()
    devices, rows = Devices(engine_of(scene).simulation), scene.root.add(gr.Reactions())
    rows.add(key("pause"), "pause")
    rows.add("paused", count("pauses"))
    rows.add("paused", count("blinks"), delay=0.1)
    rows.add({"type": "timer", "seconds": 0.1}, count("ticks"))
    rows.add(key("e"), count("doors"))
    rows.add(key("f", while_paused=True), "fullscreen")
    scene.input.mouse_captured = True
    assert devices.captured
    run(scene, tap="pad_start")
    run(scene, 10, tap="e")
    run(scene, tap="f")
    assert scene.paused and not devices.captured
    assert scene.state == {"pauses": 1, "blinks": 1, "setting_fullscreen": True}
    devices.button("escape", True)
    run(scene, 6)
    assert not scene.paused and devices.captured and scene.state["ticks"] == 1


def test_a_guard_sees_catches_and_loses_its_target_once_each():
    scene = yard(12)
    thief = scene.create("Thief", position=(3, 0, 0), tags={"player"})
    guard = scene.create("Guard", gr.NavAgent(target_tag="player", give_up_after=0.3), gr.Reactions())
    for action in ("sees", "catches", "loses"):
        guard.require(gr.Reactions).add({"type": "chase", "action": action}, count(action))
    run(scene, 10)
    assert scene.state == {"sees": 1}
    run(scene, 80)
    assert scene.state == {"sees": 1, "catches": 1}
    thief.position.x = 100
    run(scene, 50)
    assert scene.state == {"sees": 1, "catches": 1, "loses": 1}


def test_a_misspelt_tag_and_a_rigid_body_with_no_collider_are_problems():
    scene = gr.Scene()
    scene.create("Hero", tags={"player", "team1"})
    rows = scene.create("Zone", gr.Collider3D(solid=False), gr.Reactions()).require(gr.Reactions)
    for tag in ("palyer", "player", "team2", "bullet"):
        rows.add({"type": "enter", "tag": tag}, "quit")
    scene.create("Guard", gr.NavAgent(target_tag="Player"))
    scene.create("Crate", gr.RigidBody())
    assert list(map(str, scene.problems)) == [
        "Zone: Reaction 1: No object has the tag 'palyer'. Did you mean 'player'?",
        "Guard: NavAgent.target_tag: no object has the tag 'Player'. Did you mean 'player'?",
        "Crate: RigidBody: there is no collider on or below the object, so it falls through everything. Add one.",
    ]
