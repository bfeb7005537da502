import inspect
import json
import pickle
import re

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.reactions.parts import Do
from greenroom.features.reactions.runner import ReactionRunner
from greenroom.features.reactions.whens import OnObject
from greenroom.player.runs import Run
from greenroom.scene.registry import registry
from support.projects import write_scene, write_scripts
from support.runs import drive


def count(name="n", **settings):
    return {"type": "count", "name": name, **settings}


def key(button):
    return {"type": "key", "button": button}


def event(name):
    return {"type": "event", "event": name}


def send(name, **settings):
    return {"type": "send", "event": name, **settings}


def run(scene, steps=1, tap=None):
    if tap:
        scene.input.tap(tap)
    for _ in range(steps):
        scene.step()


@pytest.fixture
def scene():
    return gr.Scene()


@pytest.fixture
def rows(scene):
    return scene.create("Logic").add(gr.Reactions())


def test_a_start_waits_until_its_object_is_active_and_comes_once(scene, rows):
    rows.add("start", count())
    rows.object.active = False
    run(scene, 2)
    assert scene.state == {}
    for active in (True, False, True):
        rows.object.active = active
        run(scene)
    assert scene.state == {"n": 1}


def test_keys_timers_delays_and_once_keep_exact_steps(scene, rows):
    rows.add({"type": "timer", "seconds": 0.1}, count("ticks"))
    rows.add({"type": "timer", "seconds": 0.5, "repeat": False}, count("single"))
    rows.add(key("e"), count("late"), delay=0.5)
    rows.add(key("e"), count("once"), once=True)
    rows.add(key("e") | {"action": "released"}, count("up", amount=2.5, operation="subtract"))
    run(scene, 29, "e")
    assert scene.state == {"ticks": 4, "once": 1, "up": -2.5}
    run(scene, 1, "e")
    assert scene.state == {"ticks": 5, "single": 1, "once": 1, "up": -5}
    run(scene)
    assert scene.state["late"] == 1
    run(scene, 569)
    assert scene.state == {"ticks": 100, "single": 1, "once": 1, "up": -5, "late": 2}


def test_two_rows_with_opposite_conditions_make_a_switch(scene, rows):
    for value in (0, 1):
        condition = {"name": "lit", "test": "==", "value": value}
        rows.add(key("e"), count("lit", operation="set", amount=1 - value), condition=condition)
    for expected in (1, 0, 1):
        run(scene, 2, "e")
        assert scene.state["lit"] == expected


def test_a_row_that_is_switched_off_does_nothing_and_an_edit_keeps_what_has_fired(scene, rows):
    rows.add(key("e"), count(), once=True)
    rows.rows = [*rows.rows, {"when": key("e"), "do": count("off"), "enabled": False}]
    run(scene, 2, "e")
    rows.add(key("e"), count("new"))
    run(scene, 2, "e")
    assert scene.state == {"n": 1, "new": 1}


def test_a_value_sets_off_each_time_that_it_comes_to_pass_the_test(scene, rows):
    rows.add({"type": "value", "name": "lives", "test": "<=", "value": 0}, count("deaths"))
    run(scene, 2)
    assert scene.state == {}
    for lives, deaths in ((1, 0), (0, 1), (-1, 1), ("many", 1), (0, 2)):
        scene.state["lives"] = lives
        run(scene)
        assert scene.state.get("deaths", 0) == deaths


@pytest.mark.parametrize("collider", [gr.Collider3D, gr.Collider2D])
def test_an_object_with_two_colliders_enters_and_leaves_once(scene, rows, collider):
    zone = scene.create("Zone", collider(solid=False))
    scene.create("Floor", collider(), position=(0, -0.9, 0))
    hero = scene.create("Hero", position=(9, 0, 0), tags={"player"})
    for x in (0, 0.6):
        hero.create(None, collider(), position=(x, 0.3, 0))
    rock = scene.create("Rock", collider(group="rocks"), position=(-9, 0, 0))
    rows.add({"type": "enter", "object": zone, "tag": "player"}, count("in"))
    rows.add(
        {"type": "leave", "object": zone, "tag": "player"},
        count("out"),
        {"type": "activate", "target": "other", "mode": "toggle"},
    )
    rows.add({"type": "enter", "object": zone, "group": "rocks"}, {"type": "destroy", "target": "other"})
    rows.add({"type": "enter", "object": zone}, count("any"))
    run(scene, 2)
    assert scene.state == {}
    for x, entered, left in ((0.8, 1, 0), (0, 1, 0), (-1.2, 1, 0), (-5, 1, 1)):
        hero.position.x = x
        run(scene)
        assert (scene.state["in"], scene.state.get("out", 0)) == (entered, left)
    rock.position.x = 0
    run(scene)
    assert not rock.alive and not hero.active and scene.state["any"] == 3


def test_clips_play_both_ways_and_their_ends_are_heard(scene, rows):
    door = scene.create("Door")
    timeline = door.add(gr.Timeline())
    for time in (0, 1):
        timeline.set_key("open", door, "position.y", time=time, value=3 * time, ease="linear")
    rows.add(key("o"), {"type": "play", "target": door, "clip": "open"})
    rows.add(key("c"), {"type": "play", "target": door, "clip": "open", "reverse": True})
    rows.add(key("p"), {"type": "call", "target": door, "method": "Timeline.pause"})
    rows.add({"type": "clip_end", "object": door, "clip": "open"}, count())
    timeline.rename_clip("open", "lift")
    run(scene, 30, "o")
    assert door.position.y == pytest.approx(1.5)
    run(scene, 10, "c")
    run(scene, 10, "p")
    assert door.position.y == pytest.approx(1.0) and scene.state == {}
    run(scene, 60, "o")
    assert door.position.y == 3 and scene.state == {"n": 1}
    run(scene, 70, "c")
    assert door.position.y == 0 and scene.problems == []


def test_fields_are_set_and_tweened(scene, rows):
    lamp = scene.create("Lamp", gr.Light3D(intensity=1), position=(1, 2, 3))
    rows.add(
        "start",
        {"type": "set", "target": lamp, "field": "position.y", "value": 7},
        {"type": "set", "target": lamp, "field": "Light3D.color", "value": "red"},
        {"type": "tween", "target": lamp, "field": "Light3D.intensity", "value": 5, "ease": "linear"},
    )
    run(scene, 30)
    light = lamp.get(gr.Light3D)
    assert tuple(lamp.position) == (1, 7, 3) and light.color[:3] == (1, 0, 0)
    assert light.intensity == pytest.approx(3, abs=0.07)
    run(scene, 31)
    assert light.intensity == 5


def test_a_delay_outlasts_its_object_but_not_its_level(scene, rows, tmp_path):
    write_scene(tmp_path / "coin.scene.json", Face={})
    last = {"Reactions": {"rows": [{"when": "start", "delay": 1, "do": "quit"}]}}
    write_scene(tmp_path / "two.scene.json", End=last)
    scene.save(tmp_path / "one.scene.json")
    rows.object.position, rows.object.rotation = (5, 0, 0), (0, 90, 0)
    rows.add("start", "destroy", count())
    rows.add("start", {"type": "spawn", "prefab": "coin.scene.json", "offset": (0, 0, -2)}, delay=0.1)
    rows.add("start", {"type": "level", "level": "two.scene.json"}, delay=0.2)
    rows.add("start", count("never"), delay=0.3)
    run(scene, 8)
    (coin,) = scene.root.children
    assert tuple(coin.position) == pytest.approx((3, 0, 0)) and coin.rotation.y == pytest.approx(90)
    run(scene, 60)
    assert "End" in scene and scene.state == {"n": 1}
    with pytest.raises(SystemExit):
        run(scene, 10)


class Ear(gr.Script):
    def start(self):
        self.heard = []

    def on_event(self, name, sender):
        self.heard.append((name, sender and sender.name))
        if name == "echo":
            self.scene.send_event("ping", self.object)


def test_scripts_and_reactions_hear_each_other(scene, rows):
    near, far = rows.object.create("Near").add(Ear()), scene.create("Far").add(Ear())
    rows.add(
        event("go"),
        send("all"),
        send("mine", to="target"),
        {"type": "set", "target": "other", "field": "name", "value": "Sent"},
    )
    scene.send_event("go", far.object)
    assert near.heard == [("all", "Logic"), ("mine", "Logic"), ("go", "Sent")]
    assert far.heard == [("all", "Logic"), ("go", "Sent")]


def test_an_endless_chain_is_stopped_and_named_and_the_run_goes_on(scene, rows):
    scene.create("Parrot", Ear())
    rows.add(key("e"), send("ping"))
    rows.add(event("ping"), send("echo"), send("echo"))
    rows.add(key("q"), count())
    with pytest.raises(
        gr.ScriptError, match="the event 'ping' -> reaction 2 of 'Logic' -> the event 'echo' -> the event 'ping'"
    ):
        run(scene, 1, "e")
    run(scene, 1, "q")
    assert scene.state == {"n": 1}


def test_chains_of_values_and_of_spawns_are_stopped(scene, rows, tmp_path):
    rows.add("start", count())
    rows.add({"type": "value", "name": "n"}, count(operation="set", amount=0), count())
    with pytest.raises(gr.ScriptError, match=r"endless chain.*reaction 2 of 'Logic' -> reaction 2"):
        run(scene)
    spawn = {"type": "spawn", "prefab": "cell.scene.json"}
    cell = write_scene(
        tmp_path / "cell.scene.json", Core={"Reactions": {"rows": [{"when": "start", "do": [spawn, spawn]}]}}
    )
    scene.instantiate(cell)
    with pytest.raises(gr.ScriptError, match=r"cell.scene.json -> cell.scene.json"):
        run(scene, 3)
    run(scene, 5)
    assert len(scene.find_all("Core")) == 3


BELL = """
    import pathlib

    class Bell(gr.Script):
        volume: float = 1.0

        def start(self):
            self.rung = []

        def ring(self, times=1):
            self.rung.append(times * self.volume)

        def _secret(self):
            self.rung.append("secret")

        def update(self, dt):
            pass

    pathlib.Path(__file__ + ".ran").touch()
"""


def bell_scene(folder, *dos):
    write_scripts(folder, bell=BELL)
    rows = [{"when": "start", "do": list(dos)}]
    parts = {"bell.py:Bell": {}, "Actions": {}, "Text": {}, "Reactions": {"rows": rows}}
    return gr.Scene.load(write_scene(folder / "main.scene.json", Tower=parts))


def test_a_scripts_method_is_called_and_its_field_is_set(tmp_path):
    ring = {"type": "call", "method": "Bell.ring"}
    scene = bell_scene(tmp_path, ring, {"type": "set", "field": "Bell.volume", "value": 2}, ring | {"argument": 3})
    assert scene.problems == [] and not (tmp_path / "bell.py.ran").exists()
    run(scene)
    assert scene["Tower"].components[-1].rung == [1, 6]


@pytest.mark.parametrize(
    "do",
    [
        *(
            {"type": "call", "method": name}
            for name in (
                "Bell._secret",
                "Bell.__init__",
                "Bell.update",
                "Bell.after",
                "Bell.scene.save",
                "Text.object",
                "destroy",
                "Reactions.add",
            )
        ),
        *(
            {"type": "set", "field": name, "value": ["bell.py:Bell"]}
            for name in ("Actions.actions", "Bell.rung", "Bell.__class__", "parent", "Reactions.rows")
        ),
    ],
    ids=lambda do: do.get("method") or do["field"],
)
def test_nothing_else_can_be_called_or_set(tmp_path, do):
    scene = bell_scene(tmp_path, do)
    assert [each.message[:11] for each in scene.problems] == ["Reaction 1:"]
    with pytest.raises(gr.ScriptError, match="Reaction 1 on 'Tower': NotFoundError"):
        run(scene)
    assert scene["Tower"].components[-1].rung == []


def test_a_call_runs_no_script_that_is_not_trusted(tmp_path):
    scene = bell_scene(tmp_path, {"type": "call", "method": "Bell.ring"})
    engine_of(scene).simulation.scripts.loader.objection = lambda file: "Not allowed."
    with pytest.raises(gr.ScriptError, match="Not allowed"):
        run(scene)
    assert not (tmp_path / "bell.py.ran").exists()


def test_each_broken_row_is_a_problem_with_its_number(scene, rows):
    gone, lamp = scene.create("Gone"), scene.create("Lamp", gr.Light3D())
    rows.add("start", {"type": "destroy", "target": gone})
    rows.add("start", {"type": "destroy", "target": "other"})
    rows.add("enter", "count")
    rows.add(key("spase"), {"type": "play", "target": lamp})
    rows.add("start", {"type": "tween", "target": lamp, "field": "Light3D.intensty", "value": 1})
    rows.add(
        "start", {"type": "set", "field": "position", "value": 1}, {"type": "tween", "field": "active", "value": True}
    )
    gone.destroy()
    expected = ["1: .*gone", "2: .*no other", "3: .*no collider", "3: Choose the name", "4: .*'space'", "4: .*no clips"]
    expected += ["5: .*'intensity'", "6: .*three numbers", "6: .*cannot be tweened"]
    assert len(scene.problems) == len(expected)
    for problem, pattern in zip(scene.problems, expected, strict=True):
        assert re.match(f"Reaction {pattern}", problem.message), problem


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"when": "entre"}, "Did you mean 'enter'"),
        ({"when": {"type": "timer", "secs": 1}}, "has no 'secs'"),
        ({"when": "start", "delay": -1}, "delay must be at least 0"),
        ({"when": "start", "do": {"type": "destroy", "target": "Door"}}, "takes a GameObject"),
        ({"do": "quit"}, "when takes a name"),
    ],
)
def test_a_bad_row_is_refused_and_one_in_a_file_is_kept(rows, tmp_path, row, message):
    with pytest.raises(gr.GreenroomError, match=message):
        rows.rows = [row]
    scene = gr.Scene.load(path := write_scene(tmp_path / "a.scene.json", A={"Reactions": {"rows": [row]}}))
    scene.save()
    assert message in scene.problems[0].message
    assert json.loads(path.read_text())["objects"][1]["components"]["Reactions"]["rows"] == [row]


def clickable(scene, obj):
    obj.add(gr.Reactions()).add("click", count(obj.name))
    return obj


def click(scene, x, y):
    scene.input.move_mouse(x, y)
    run(scene, 2, "mouse_left")


def test_a_click_finds_meshes_sprites_and_colliders_and_not_what_is_hidden(scene, tmp_path):
    scene.create("Camera", gr.Camera(), position=(0, 0, 10))
    clickable(scene, scene.create("Chest")).create("Lid", gr.MeshRenderer())
    wall = scene.create("Wall", gr.MeshRenderer(), position=(0, 0, 3))
    click(scene, 320, 240)
    wall.destroy()
    click(scene, 5, 5)
    assert scene.state == {}
    click(scene, 320, 240)
    scene["Chest"].destroy()
    PIL.Image.new("RGB", (100, 100)).save(image := tmp_path / "a.png")
    for name, order in (("Under", 0), ("Over", 2), ("Between", 1)):
        clickable(scene, scene.create(name, gr.Sprite(image=image, order=order)))
    click(scene, 320, 240)
    for each in scene.find_all(component=gr.Sprite):
        each.destroy()
    for name, collider in (("Flat", gr.Collider2D()), ("Solid", gr.Collider3D(solid=False))):
        clickable(scene, scene.create(name, collider))
        click(scene, 320, 240)
    assert scene.state == {"Chest": 1, "Over": 1, "Flat": 1, "Solid": 1}


@pytest.fixture
def busy(scene, rows, tmp_path):
    scene.create("Camera", gr.Camera(), position=(0, 0, 10))
    box = scene.create("Box", gr.MeshRenderer(), gr.Collider3D(), gr.Timeline(), tags={"box"})
    box.get(gr.Timeline).set_key("spin", box, "rotation.z", time=0.2, value=90)
    coin = gr.Scene()
    pickup = coin.create("Coin", gr.Collider3D(solid=False)).add(gr.Reactions())
    pickup.add({"type": "enter", "tag": "box"}, count("coins"), {"type": "destroy", "target": coin.root}, delay=0.05)
    coin.save(tmp_path / "coin.scene.json")
    scene.save(tmp_path / "main.scene.json")
    rows.add({"type": "timer", "seconds": 0.13}, {"type": "spawn", "prefab": "coin.scene.json", "at": box})
    rows.add(
        key("d"), {"type": "tween", "target": box, "field": "position.x", "value": 0.3}, {"type": "play", "target": box}
    )
    rows.add({"type": "clip_end", "object": box}, send("done"), delay=0.1)
    rows.add(event("done"), {"type": "play", "target": box, "restart": True}, count("spins"))
    rows.add(
        {"type": "click", "object": box}, {"type": "set", "target": "other", "field": "scale.y", "value": 2}, once=True
    )
    rows.add({"type": "value", "name": "coins", "value": 5}, {"type": "set", "field": "position.z", "value": 1})
    scene.save()
    return gr.Scene.load(scene.path)


def test_a_snapshot_and_a_pickle_go_on_bit_for_bit(busy):
    drive(busy, 0, 26)
    saved, twin = busy.snapshot(), pickle.loads(pickle.dumps(busy))
    expected = drive(busy, 26, 90), dict(busy.state)
    assert busy.state["coins"] >= 5 and busy.state["spins"] >= 2 and busy["Logic"].position.z == 1
    busy.restore(saved)
    for each in (busy, twin):
        assert (drive(each, 26, 90), each.state) == expected


def test_a_replay_clicks_again(busy, tmp_path):
    recording = Run(busy, record=str(tmp_path / "run"))
    busy.input.move_mouse(320, 240)
    for step in range(40):
        if step in (5, 9):
            busy.input.tap("d" if step == 5 else "mouse_left")
        recording.step()
    recording.end()
    again = gr.replay(recording.record, exact=True)
    assert again["Box"].scale.y == 2 and again.state == busy.state


def test_a_text_shows_values_only_if_asked_and_reads_no_attribute(scene):
    words = "{coins} {time:.1f} {lap:02} {big:,} {none} {{coins}} {coins.__class__} {coins!r} {coins:>999}"
    label = scene.create("Label").add(gr.Text(text=words))
    scene.state = {"coins": 3.0, "time": 0.1 + 0.2, "lap": 7, "big": 12345}
    assert label.shown == words
    label.show_values = True
    assert label.shown == "3 0.3 07 12,345 0 {coins} 0 0 {coins:>999}" and label.text == words


@pytest.mark.parametrize("space", ["screen", "world"])
def test_the_picture_follows_the_value(scene, space):
    scene.create("Camera", gr.Camera(), position=(0, 0, 3))
    label = scene.create("Label").add(gr.Text(text="Coins: {coins}", show_values=True, space=space))
    with gr.Renderer() as renderer:

        def picture():
            return np.array(renderer.render(scene, size=(160, 90)).image)

        before = picture()
        scene.state["coins"] = 48
        after = picture()
        label.text, label.show_values = "Coins: 48", False
        assert (after == picture()).all() and (after != before).any()


class Pressed(OnObject):
    title = "A button is pressed"

    def phrase(self, words):
        return "a button is pressed"


class Beep(Do):
    title = "Beep"
    pitch: float = gr.field(440.0, min=1)

    def run(self, run):
        run.simulation.state["pitch"] = self.pitch


def test_another_feature_adds_a_when_and_a_do(scene, rows, monkeypatch):
    monkeypatch.setattr(registry(), "whens", dict(registry().whens))
    monkeypatch.setattr(registry(), "dos", dict(registry().dos))
    registry().add_when("pressed", f"{__name__}:Pressed")
    registry().add_do("beep", f"{__name__}:Beep")
    rows.add("pressed", {"type": "beep", "pitch": 220})
    engine_of(scene).simulation.system(ReactionRunner).notify("pressed", rows.object.id)
    assert scene.state == {"pitch": 220}


def test_each_listed_method_exists_and_needs_no_argument():
    assert {"Timeline", "ParticleSystem", "PathFollower", "NavAgent"} <= set(registry().methods)
    for component, names in registry().methods.items():
        for name in names:
            inspect.signature(getattr(getattr(gr, component), name)).bind(None)
