import random

import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.player.devices import Devices
from greenroom.player.pacing import MOST_STEPS, Pacer
from support.projects import write_scene, write_scripts

GAME = """
    class Game(gr.Script):
        def update(self, dt):
            given = self.scene.input
            self.object.position.x += given.axis("horizontal") * self.scene.random.random()
            if given.pressed("mouse_left"):
                self.object.position.y = given.mouse_position.y
                self.object.get(gr.MeshRenderer).color = (1, 0, 0)
            if given.released("q"):
                print("ended at", *self.object.position)
                raise SystemExit
"""


@pytest.mark.parametrize("rate", [20, 30, 59.94, 60, 75, 144, 1000])
def test_any_frame_rate_gives_sixty_steps_a_second(rate):
    pacer = Pacer()
    assert sum(pacer.steps_for(1 / rate) for _ in range(round(rate * 10))) == pytest.approx(600, abs=1)


@pytest.mark.parametrize("rate", [55, 58, 62, 65])
def test_a_frame_rate_near_sixty_is_soon_told_from_jitter(rate):
    pacer = Pacer()
    steps = [pacer.steps_for(1 / rate) for _ in range(rate * 12)]
    assert sum(steps[rate * 2 :]) == pytest.approx(600, abs=1)


def test_a_jittery_sixty_hertz_screen_gets_one_step_each_frame():
    pacer, dice = Pacer(), random.Random(1)
    assert {pacer.steps_for(1 / 60 + dice.uniform(-0.0015, 0.0015)) for _ in range(1000)} == {1}


def test_the_time_of_a_stall_is_dropped():
    pacer = Pacer()
    assert [pacer.steps_for(seconds) for seconds in (300, 1 / 60)] == [MOST_STEPS, 1]


def test_losing_the_focus_lets_go_of_keys_and_cursor_until_a_click():
    scene = gr.Scene()
    devices = Devices(engine_of(scene).simulation)
    scene.input.mouse_captured = True
    devices.button("w", True)
    scene.step()
    devices.lose_focus()
    scene.step()
    assert scene.input.released("w") and not devices.captured
    devices.button("mouse_left", True)
    assert devices.captured


def test_only_the_hand_moves_the_mouse():
    scene, motions = gr.Scene(), []
    devices = Devices(engine_of(scene).simulation)
    for captured, x in ((False, 300), (False, 305), (True, 900), (True, 907), (False, 40), (False, 42)):
        scene.input.mouse_captured = captured
        devices.cursor(x, 200)
        scene.step()
        motions.append(tuple(scene.input.mouse_motion))
    assert motions == [(0, 0), (5, 0), (0, 0), (7, 0), (0, 0), (2, 0)]
    assert tuple(scene.input.mouse_position) == (42, 200)


def test_headless_play_runs_the_given_number_of_steps(cli, tmp_path):
    write_scripts(tmp_path, a="class A(gr.Script):\n  def update(self, dt): print(round(self.scene.time * 60))")
    outcome = cli("play", write_scene(tmp_path / "a.scene.json", A={"a.py:A": {}}), "--headless", "--frames", 3)
    assert (outcome.code, outcome.out) == (0, "1\n2\n3\n")


def test_a_failing_script_is_one_message_and_its_run_is_still_recorded(cli, tmp_path):
    write_scripts(tmp_path, a="class A(gr.Script):\n  def update(self, dt): assert self.scene.time < 0.5")
    scene = write_scene(tmp_path / "a.scene.json", Hero={"a.py:A": {}})
    outcome = cli("play", scene, "--headless", "--frames", 99, "--record", tmp_path / "bug")
    assert outcome.code == 1 and "Recorded 30 steps" in outcome.out
    assert outcome.err == f"greenroom: A.update on 'Hero': AssertionError ({tmp_path.as_posix()}/a.py, line 3)\n"
    with pytest.raises(gr.ScriptError, match="Hero"):
        gr.replay(tmp_path / "bug.replay.json")


@pytest.mark.parametrize("words", ["--headless", "--frames -1", "--size 0x5", "--record a --replay b"])
def test_wrong_usage_exits_with_two(cli, words):
    assert cli("play", "sample:orrery", *words.split()).code == 2


def test_with_no_display_the_message_names_the_way_out(cli, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    outcome = cli("play", "sample:orrery")
    assert outcome.code == 1 and "--headless" in outcome.err


def test_a_run_in_the_real_window_is_seen_and_replays_bit_for_bit(xvfb, cli, tmp_path, monkeypatch):
    # On a fresh install the player would first compile every kernel, which other tests cover.
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    write_scripts(tmp_path, game=GAME)
    scene = write_scene(tmp_path / "game.scene.json", Box={"game.py:Game": {}, "MeshRenderer": {}})
    recording = tmp_path / "run.replay.json"
    process = xvfb.launch("play", scene, "--record", recording, "--size", "320x480", title="^game$")
    corner = xvfb.picture()[-60:, -150:]
    xvfb.press("F3")
    xvfb.until(lambda: (xvfb.picture()[-60:, -150:] != corner).any(axis=2).sum() > 300)
    xvfb.xdotool("keydown", "d", "sleep", 0.3, "keyup", "d")
    xvfb.click(100, 75)
    xvfb.until(lambda: (middle := xvfb.picture()[240, 160])[0] > 3 * int(middle[1]))
    xvfb.press("q")
    printed = process.communicate(timeout=30)[0]
    assert process.returncode == 0, printed
    _, _, x, y, _ = printed.splitlines()[0].split()
    assert float(x) > 0 and float(y) == 75
    assert cli("play", scene, "--headless", "--replay", recording).out.startswith(printed.splitlines()[0])
    assert gr.replay(recording, exact=True)["Box"].position == (float(x), 75, 0)


def test_leaving_full_screen_gives_back_the_size_that_the_window_had(xvfb, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    source = """
        class Game(gr.Script):
            def update(self, dt):
                if self.scene.input.released("q"):
                    print(*self.scene.input.view_size)
                    raise SystemExit
    """
    write_scripts(tmp_path, game=source)
    scene = write_scene(tmp_path / "game.scene.json", Game={"game.py:Game": {}})
    process = xvfb.launch("play", scene, "--size", "320x240", title="^game$")
    xvfb.xdotool("windowsize", "--sync", xvfb.window, 400, 300)
    xvfb.press("F11")
    xvfb.until(lambda: xvfb.picture().shape[1] > 400)
    xvfb.press("F11")
    xvfb.until(lambda: xvfb.picture().shape[1] <= 400)
    xvfb.press("q")
    assert process.communicate(timeout=30)[0].split() == ["400.0", "300.0"]
