from math import atan2, hypot

import pytest

import greenroom as gr
from greenroom.editor.model.projects import TEMPLATES, create_project
from greenroom.engine import engine_of
from greenroom.player.devices import Devices
from greenroom.player.gamepads import read_gamepads
from greenroom.player.runs import Run
from greenroom.simulation.controls import PAD_BUTTONS
from support.gamepads import FakeGlfw


class Hands(FakeGlfw):
    def __init__(self, scene, step=None):
        super().__init__()
        self.devices, self._step = Devices(engine_of(scene).simulation), step or scene.step

    def step(self, count=1):
        for _ in range(count):
            self.devices.gamepads(read_gamepads(self))
            self._step()


def project(folder, toml):
    (folder / "greenroom.toml").write_text(toml)
    scene = gr.Scene()
    scene.save(folder / "main.scene.json", overwrite=True)
    return scene


def test_the_buttons_are_in_the_order_of_the_real_library():
    from greenroom.player.window import share_glfw_with_editor

    share_glfw_with_editor()
    import glfw

    spelt = {"left_stick": "left_thumb", "right_stick": "right_thumb"}
    spelt |= {way: f"dpad_{way}" for way in ("up", "right", "down", "left")}
    assert [getattr(glfw, f"GAMEPAD_BUTTON_{spelt.get(each, each).upper()}") for each in PAD_BUTTONS] == [*range(15)]


def test_the_dead_zone_is_round_and_keeps_the_direction():
    hands = Hands(scene := gr.Scene())
    found = []
    for x, y in [(0.13, -0.13), (0.1, -0.5), (1, -1)]:
        hands.hold(left_x=x, left_y=y)
        hands.step()
        found.append(scene.input.vector("move"))
    assert tuple(found[0]) == (0, 0)
    assert atan2(*found[1]) == pytest.approx(atan2(0.1, 0.5), abs=0.01)
    assert hypot(*found[1]) == pytest.approx((hypot(0.1, 0.5) - 0.2) / 0.75, abs=0.002)
    assert tuple(found[2]) == pytest.approx((0.707, 0.707), abs=0.001)


def test_a_trigger_is_an_axis_and_a_button_that_does_not_flutter():
    hands, presses = Hands(scene := gr.Scene()), 0
    for pull in (-1, 0.05, -0.05, 0.05, 1):
        hands.hold(right_trigger=pull)
        hands.step()
        presses += scene.input.pressed("fire")
    assert presses == 1 and scene.input.axis("pad_right_trigger") == 1 and scene.input.axis("pad_left_trigger") == 0


def test_pads_keep_their_numbers_and_let_go_when_unplugged_or_out_of_focus():
    hands = Hands(scene := gr.Scene())
    given = scene.input
    hands.hold("a", joystick=3, left_x=1)
    hands.hold("b", joystick=7, left_y=1)
    hands.step()
    assert given.pads == (1, 2) and given.held("pad1_a") and given.held("pad2_b") and not given.held("pad2_a")
    del hands.pads[3]
    hands.step()
    assert given.pads == (2,) and given.released("jump") and tuple(given.vector("move")) == (0, -1)
    hands.hold("x", joystick=9)
    hands.step()
    assert given.pressed("pad1_x") and given.held("pad2_b")
    hands.devices.lose_focus()
    scene.step()
    assert given.pads == (1, 2) and not given.held("pad_b") and tuple(given.vector("move")) == (0, 0)


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_plays_with_a_pad(tmp_path, template):
    create_project(str(tmp_path), template)
    hands = Hands(scene := gr.Scene.load(tmp_path / "main.scene.json"))
    (player,), (camera,) = scene.find_all(component=gr.PlayerController), scene.find_all(component=gr.Camera)
    hands.step(20)
    start = player.world_position
    hands.hold("a", left_x=1, right_x=1)
    hands.step(12)
    assert player.world_position.x > start.x + 0.2 and player.world_position.y > start.y + 0.5
    assert template == "2d" or camera.forward.x > 0.4


def test_the_project_names_buttons_axes_and_vectors(tmp_path):
    scene = project(
        tmp_path,
        """[input]
        jump = "J"
        steer = { negative = ["q", "pad_left_trigger"], positive = "pad_right_trigger" }
        aim = { up = ["i"], right = ["l"] }""",
    )
    for name in ("space", "i", "l"):
        scene.input.press(name)
    scene.input.set_axis("pad_left_trigger", 0.25)
    scene.step()
    assert not scene.input.held("jump") and scene.input.axis("steer") == -0.25 and scene.problems == []
    assert tuple(scene.input.vector("aim")) == pytest.approx((0.5**0.5, 0.5**0.5))
    scene.input.press("j")
    scene.step()
    assert scene.input.pressed("jump")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('jump = ["spcae", "j"]', "input.jump: there is no key or button 'spcae'. Did you mean 'space'"),
        ("jump = [1]", "Write its name in quotes."),
        ('w = ["up"]', "'w' is the name of a key"),
        ('turn = { negtive = "q" }', "Did you mean 'negative'?"),
        ('turn = { negative = "pad_left_x" }', "such as 'pad_left_stick_right'"),
        ('turn = { negative = "q", up = "e" }', "or left, right, down and up"),
        ('move = ["w"]', "it takes left, right, down and up"),
        ('jump = ["j"', "is not TOML that can be read"),
    ],
)
def test_a_mistyped_binding_is_a_problem_and_the_game_still_runs(tmp_path, line, cause):
    scene = project(tmp_path, f"[input]\n{line}")
    (problem,) = scene.problems
    assert problem.message.startswith("greenroom.toml: ") and cause in problem.message
    scene.input.press("w")
    scene.step()
    assert scene.input.axis("vertical") == 1


def test_a_replay_of_pads_outlasts_a_change_of_bindings(tmp_path):
    scene = project(tmp_path, '[input]\ndash = ["pad_y"]')
    move = {"type": "set", "field": "position.x", "value": 5}
    scene.create("Mover", gr.Reactions()).require(gr.Reactions).add({"type": "key", "button": "dash"}, move)
    scene.save()
    run = Run(scene, record=str(tmp_path / "run"))
    hands = Hands(scene, run.step)
    hands.hold("y", left_x=0.6)
    hands.devices.text("é")
    hands.step()
    run.end()
    (tmp_path / "greenroom.toml").write_text('[input]\ndash = ["k"]')
    again = gr.replay(run.record, exact=True)
    assert again["Mover"].position.x == 5 and again.input.typed == "é" and again.input.pads == (1,)
    assert again.input.axis("horizontal") == scene.input.axis("horizontal") == 0.533
