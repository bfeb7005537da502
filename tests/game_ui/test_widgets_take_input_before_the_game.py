import pickle
import random

import pytest

import greenroom as gr
from greenroom.editor.features.ui import presets
from greenroom.engine import engine_of
from greenroom.player.devices import Devices
from greenroom.player.runs import Run
from greenroom.testing import click
from support.widgets import count, focus, menu, tap, view


@pytest.fixture
def scene():
    return gr.Scene()


def test_a_click_on_a_widget_is_hidden_from_the_game_and_one_beside_it_is_not(scene):
    count(scene.create("Go", gr.Button()), "click", "went")
    scene.create("Frame", gr.Panel(color=(0, 0, 0, 0), width_mode="fill", height_mode="fill"))
    count(scene.root, {"type": "key", "button": "mouse_left"}, "shots")
    click(scene, "Go")
    assert scene.state == {"went": 1} and not scene.input.held("mouse_left")
    tap(scene, "space")
    assert scene.input.pressed("space")
    scene.input.press("mouse_left")
    scene.input.move_mouse(5, 5)
    scene.input.release("mouse_left")
    scene.step()
    tap(scene, "mouse_left")
    assert scene.state == {"went": 1, "shots": 1}


def test_an_open_menu_keeps_clicks_from_the_controls_that_are_drawn_over_it(scene):
    top = menu(scene, A=gr.Button())
    count(scene.create("Map", gr.Button(anchor="top_left")), "click", "maps")
    slider = scene.create("Zoom").add(gr.Slider(anchor="bottom_left", value=1))
    scene.step()
    for left, above, *_ in (scene["Map"].get(gr.Button).box, slider.box):
        scene.input.move_mouse(left + 5, above + 5)
        tap(scene, "mouse_left")
    assert (scene.state, slider.value) == ({}, 1)
    with pytest.raises(AssertionError, match="the menu 'Menu' is open"):
        click(scene, "Map")
    top.active = False
    click(scene, "Map")
    assert scene.state == {"maps": 1}


def test_click_says_why_it_cannot(scene):
    top = menu(scene, A=gr.Button(), B=gr.Button(disabled=True), C=gr.Button(), Far=gr.Button(offset=(900, 0)))
    scene["C"].active = False
    scene.create("Under", gr.Button(anchor="top_left"))
    scene.root.add_child(top)
    scene["A"].parent.create("Lid", gr.Picture(size=(50, 50), offset=(0, -180)))
    reasons = {
        "A": "covered by 'Menu/Lid'",
        "B": "disabled",
        "C": "hidden, since 'C' is inactive",
        "Far": "outside the view",
        "Under": "covered by the menu 'Menu'",
        "Undre": "Did you mean 'Under'",
    }
    for name, reason in reasons.items():
        with pytest.raises(AssertionError, match=reason):
            click(scene, name)


@pytest.mark.parametrize(("down", "up", "confirm"), [("down", "up", "enter"), ("pad_down", "pad2_up", "pad_a")])
def test_the_focus_moves_past_what_is_disabled_and_wraps(scene, down, up, confirm):
    menu(scene, A=gr.Button(), B=gr.Button(disabled=True), C=gr.Toggle(state_name="on"), D=gr.Button())
    scene.step()
    seen = [focus(scene)]
    for key in (down, down, down, up, "shift+tab"):
        tap(scene, key)
        seen.append(focus(scene))
        assert not scene.input.axis("vertical")
    assert seen == list("ACDADC") and scene.state == {"on": False}
    tap(scene, confirm)
    assert scene.state == {"on": True} and not scene.input.pressed(confirm)


def test_a_held_stick_repeats_on_a_slider_and_does_not_move_the_player(scene):
    menu(scene, S=gr.Slider(value=0, maximum=10, step=1, state_name="n"))
    scene.input.set_axis("pad_left_x", 0.9)
    for _ in range(20):
        scene.step()
    assert scene.state == {"n": 1} and scene.input.axis("horizontal") == 0
    for _ in range(60):
        scene.step()
    assert scene.state == {"n": 10}


def test_a_slider_sets_a_field_and_follows_it(scene):
    light = scene.create("Lamp").add(gr.Light3D(intensity=2))
    slider = gr.Slider(maximum=8, target=light.object, target_field="Light3D.intensity")
    count(top := menu(scene, S=slider), "changed", "changes")
    count(top, "submitted", "drops")
    assert slider.shown == 2
    click(scene, "S", at=0.75)
    assert light.intensity == 6 and scene.state == {"changes": 1, "drops": 1}
    light.intensity = 1
    scene.step()
    assert slider.value == 1 and scene.state["changes"] == 1


def test_a_stored_setting_reaches_its_field_while_the_menu_is_closed(scene):
    light = scene.create("Lamp").add(gr.Light3D())
    menu(scene, S=gr.Slider(state_name="glow", target=light.object, target_field="Light3D.intensity")).active = False
    scene.state["glow"] = 0.25
    scene.step()
    assert light.intensity == 0.25


def test_a_text_box_edits_and_keeps_its_keys(scene):
    box = scene.create("Name").add(gr.TextBox(state_name="name", max_length=12))
    count(box.object, "submitted", "sent")
    click(scene, "Name")

    def typed(text, *keys):
        scene.input.type_text(text)
        tap(scene, *keys or ["w"])
        assert not (scene.input.typed or scene.input.held("w"))
        return scene.state["name"]

    assert typed("Zoe\u0308", "backspace") == "Zo"
    assert typed(" 世界\tx\r\n", "ctrl+left", "shift+left", "shift+left", "delete") == "Zo 世x"
    assert typed("-" * 50) == "Zo 世-------x"
    assert typed("", "ctrl+a", "ctrl+x") == ""
    assert Devices(engine_of(scene).simulation).take_copied() == "Zo 世-------x"
    assert typed("one two", "enter") == "one two" and scene.state["sent"] == 1
    tap(scene, "w")
    assert scene.input.held("w")
    click(scene, "Name", at=0.1)
    tap(scene, "mouse_left")
    assert typed("1") == "1 two"


def test_the_clipboard_is_read_only_for_a_text_box(scene):
    scene.create("Name", gr.TextBox())
    devices = Devices(engine_of(scene).simulation)
    devices.button("left_ctrl", True)
    devices.paste(lambda: pytest.fail("It would be in the replay."))
    click(scene, "Name")
    devices.paste(lambda: "né")
    scene.step()
    assert scene["Name"].get(gr.TextBox).value == "né"


@pytest.mark.parametrize("key", ["escape", "pad_start"])
def test_the_pause_menu_stops_the_game_frees_the_mouse_and_gives_both_back(scene, key):
    presets.pause_menu(top := scene.create_actor("Pause"))
    scene.input.mouse_captured, devices = True, Devices(engine_of(scene).simulation)

    def press(name):
        for is_down in (True, False):
            devices.button(name.replace("pad", "pad1"), is_down)
            scene.step()
        return scene.paused, devices.captured

    assert not scene.problems and devices.captured
    assert press(key) == (True, False)
    devices.cursor(320, 320)
    scene.step()
    assert focus(scene) == "Resume"
    devices.cursor(320, 321)
    scene.step()
    assert focus(scene) == "Quit"
    click(scene, "Options")
    click(scene, "Music", at=0.25)
    assert scene.state["music_volume"] == 0.25 and not any(scene.input.mouse_motion)
    assert press(key) == (True, False) and top["Options"].get(gr.Button).focused
    assert press(key) == (False, True)


def test_a_game_saved_from_the_pause_menu_continues_from_the_title_with_no_menu_open(scene, tmp_path):
    presets.title_menu(scene.create_actor("Title"))
    presets.pause_menu(scene.create_actor("Pause"))
    presets.hud(scene.create_actor("HUD"))
    scene.save(tmp_path / "main.scene.json")
    assert not scene.problems
    scene.step()
    assert scene.state["health"] == 100
    assert scene.paused and scene["Title"]["Continue"].get(gr.Button).disabled
    click(scene, "Play")
    scene.state["coins"] = 3
    tap(scene, "escape")
    click(scene, "Save")
    scene.state["coins"] = 0
    scene.switch_level(scene.path)
    scene.step()
    click(scene, "Continue")
    scene.step()
    scene.step()
    assert (scene.state["coins"], scene.paused, focus(scene)) == (3, False, None)


def test_widgets_animate_while_the_rest_is_paused(scene):
    top, crate = menu(scene, panel={"pauses": True}, B=gr.Button()), scene.create("Crate")
    for owner, name in ((scene["B"], "Button.offset.x"), (crate, "position.x")):
        timeline = owner.add(gr.Timeline())
        for time in (0, 1):
            timeline.set_key("go", owner, name, time=time, value=time * 60, ease="linear")
        timeline.play("go")
    scene.tween(top, "Panel.opacity", 0, seconds=1)
    scene.tween(crate, "position.y", 1, seconds=1)
    for _ in range(30):
        scene.step()
    assert (top.get(gr.Panel).opacity, scene["B"].get(gr.Button).offset.x) == pytest.approx((0.5, 30))
    assert tuple(crate.position) == (0, 0, 0)


def test_a_script_hears_the_widgets_below_it(scene):
    heard = []

    class Listener(gr.Script):
        def on_widget(self, what, widget):
            heard.append((what, widget.name))

    menu(scene, panel={"pauses": True}, T=gr.Toggle()).add(Listener())
    tap(scene, "space", "escape")
    assert heard == [("changed", "T"), ("clicked", "T"), ("cancelled", "T")] and not scene.input.pressed("escape")


def test_nested_prefabs_keep_overrides_and_are_told_apart_by_path(scene, tmp_path):
    button = gr.Scene()
    count(button.create("Go", gr.Button()), "click", "went")
    button.save(tmp_path / "button.scene.json")
    row = gr.Scene()
    row.root.add(gr.Panel(layout="row", size=(600, 60)))
    for name in ("Left", "Right"):
        row.instantiate(tmp_path / "button.scene.json", name)
    row.save(tmp_path / "row.scene.json")
    scene.instantiate(tmp_path / "row.scene.json", "Row")["Left"]["Go"].get(gr.Button).disabled = True
    scene.save(tmp_path / "main.scene.json")
    scene = gr.Scene.load(scene.path)
    for name, reason in {"Go": "'Row/Left/Go', 'Row/Right/Go'", "Left/Go": "disabled"}.items():
        with pytest.raises(AssertionError, match=reason):
            click(scene, name)
    click(scene, "Right/Go")
    assert scene.state == {"went": 1}


def stir(scene, step, first, last):
    keys = ["up", "down", "left", "right", "tab", "enter", "escape", "backspace", "left_shift", "left_ctrl", "a"]
    keys += ["pad1_a", "mouse_left", "mouse_left"]
    for number in range(first, last):
        chance = random.Random(number)
        chance.choice([scene.input.press, scene.input.release, scene.input.tap])(chance.choice(keys))
        if number % 3 == 0:
            scene.input.move_mouse(chance.uniform(300, 700), chance.uniform(100, 400))
        if number % 5 == 0:
            scene.input.type_text(chance.choice("a é世\u0308"))
        step()
    return dict(scene.state), focus(scene)


def test_random_input_gives_the_same_run_after_a_snapshot_a_pickle_and_a_replay(scene, tmp_path):
    parts = {"B": gr.Button(), "S": gr.Slider(state_name="s"), "T": gr.Toggle(state_name="t")}
    top = menu(scene, panel={"reference_size": 400}, **parts, N=gr.TextBox(state_name="n"))
    for when in ("click", "changed", "submitted", "cancelled"):
        count(top, when, when)
    scene.save(tmp_path / "main.scene.json")
    run = Run(scene := gr.Scene.load(scene.path), record=str(tmp_path / "run.replay.json"))
    engine_of(scene).simulation.input_feed.events.append(("view", 1000.0, 500.0))
    stir(scene, run.step, 0, 200)
    saved, copy = scene.snapshot(), pickle.loads(pickle.dumps(scene))
    end = stir(scene, run.step, 200, 400)
    run.end()
    assert len(end[0]) == 7 and end[0]["n"]
    scene.restore(saved)
    assert stir(scene, scene.step, 200, 400) == stir(copy, copy.step, 200, 400) == end
    assert gr.replay(tmp_path / "run.replay.json", exact=True).state == end[0]


def test_extreme_values_break_nothing(scene):
    wide = gr.Slider(minimum=-1e308, maximum=1e308, step=1e-300)
    menu(scene, A=wide, B=gr.Slider(maximum=0, size=(0, 0)), C=gr.TextBox(size=(0, 0)), D=gr.Slider(step=1e308))
    for size in ((640, 480), (0, 0)):
        view(scene, *size)
        tap(scene, *["right", "left", "tab"] * 4)
    assert abs(wide.value) <= 1e308
