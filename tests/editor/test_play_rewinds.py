import subprocess
import sys

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.ui.services.play import Play
from support.projects import write_scene, write_scripts

WALK = """
    class Walk(gr.Script):
        speed: float = 6.0
        def update(self, dt):
            keys = self.scene.input
            self.object.position.x += self.speed * dt * keys.held("d")
            self.scene.state["presses"] = self.scene.state.get("presses", 0) + keys.pressed("d")
            if round(self.scene.time * 60) == 20:
                print("twenty")
                self.scene.create("Latecomer")
"""


def played(ui, folder):
    """Paused after a run in which D was held from an early step to the last."""
    write_scripts(folder, walk=WALK)
    scene = gr.Scene.load(write_scene(folder / "main.scene.json", Hero={"walk.py:Walk": {}}, Eye={"Camera": {}}))
    scene["Eye"].position = (3, 0, 10)
    scene.save()
    ui.select(ui.load(scene)["Hero"])
    ui.press("F5")
    ui.click("Trust and run")
    ui.hold("D")
    ui.frames(5, dt=0.1)
    ui.press("F7")
    ui.hold("D", False)
    return ui.editor.service(Play)


def drag_to(ui, step):
    bar = ui.find("Time bar")
    left, right = bar.at(0)[0] + 7.5, bar.at(1)[0] - 7.5
    ui.drag(bar.at(0.9), (left + (right - left) * step / 600, bar.at()[1]), steps=2)


def run_again(ui, play):
    ui.click("Run again")
    for _ in range(20):
        if not play.paused:
            ui.frames(dt=0.1)
    assert play.paused and play.tape.now == play.tape.end


def test_the_panels_show_the_moment_that_the_bar_is_dragged_to(ui, tmp_path):
    play = played(ui, tmp_path)
    end, x = play.tape.end, ui.scene["Hero"].position.x
    assert ui.shows("Latecomer", "Hierarchy")
    drag_to(ui, 20)
    assert play.tape.now == 20 and ui.shows("Latecomer", "Hierarchy")
    assert ui.scene["Hero"].position.x == pytest.approx(x - (end - 20) / 10)
    ui.press("F9")
    assert play.tape.now == 19 and not ui.shows("Latecomer", "Hierarchy")
    drag_to(ui, 500)
    assert (play.tape.now, ui.scene["Hero"].position.x) == (end, x) and ui.messages("print") == ["twenty"]


@pytest.mark.parametrize("is_held", [False, True])
def test_a_resume_goes_on_with_the_keys_that_are_held_now(ui, tmp_path, is_held):
    play = played(ui, tmp_path)
    drag_to(ui, 25)
    x = ui.scene["Hero"].position.x
    ui.hold("D", is_held)
    ui.click("Resume")
    assert play.tape.end == play.tape.now > 25 and ui.scene.state["presses"] == 1
    assert ui.scene["Hero"].position.x == pytest.approx(x + is_held * (play.tape.now - 25) / 10)


def orbiting(ui):
    """Paused while a FollowCamera held the mouse."""
    scene = gr.Scene()
    scene.create("Eye", gr.Camera(), gr.FollowCamera(target=scene.create("Hero")), position=(0, 0, 5))
    ui.load(scene)
    ui.press("F5")
    ui.move("game view")
    ui.frames(5, dt=0.1)
    assert ui.scene.input.mouse_captured
    ui.press("F7")


def test_the_way_of_the_mouse_to_resume_does_not_turn_the_camera(ui):
    orbiting(ui)
    drag_to(ui, 20)
    before = tuple(ui.scene["Eye"].rotation)
    ui.click("Resume")
    ui.frames(5)
    assert tuple(ui.scene["Eye"].rotation) == pytest.approx(before)


def test_the_game_has_the_keys_again_after_a_pause(ui):
    orbiting(ui)
    ui.click("Resume")
    ui.hold("D")
    ui.frames(3)
    assert ui.scene.input.held("d")


def test_a_field_and_a_script_are_tuned_on_the_same_input_and_the_edit_is_kept(ui, tmp_path):
    def ghost_pixels():
        red, green, blue = np.asarray(ui.picture())[60:600, 300:1050, :3].astype(int).transpose(2, 0, 1)
        return np.count_nonzero((blue > green + 25) & (red > green + 8))

    play = played(ui, tmp_path)
    end = play.tape.end
    drag_to(ui, 25)
    x = ui.scene["Hero"].position.x
    assert ghost_pixels() == 0
    ui.enter("speed", "3", "Inspector")
    run_again(ui, play)
    assert ui.scene["Hero"].position.x == pytest.approx(x + (end - 25) / 20) and ghost_pixels() > 100
    write_scripts(tmp_path, walk=WALK.replace("* dt", "* dt * 4"))
    ui.until(lambda: "Reloaded walk.py" in ui.messages("info"))
    run_again(ui, play)
    assert ui.scene["Hero"].position.x == pytest.approx(x + (end - 25) / 5)
    drag_to(ui, 10)
    assert ui.scene["Hero"].components[0].speed == 6 and not ui.editor.shown.history.done
    ui.click("Resume")
    ui.click("Stop")
    ui.click("Keep")
    assert ui.scene["Hero"].components[0].speed == 3


def test_save_as_a_test_writes_a_file_that_pytest_passes(ui, tmp_path):
    play = played(ui, tmp_path)
    drag_to(ui, 25)
    ui.enter("speed", "3", "Inspector")
    ui.press("F10", "F10")
    ui.click("Save as a test…")
    ui.press("Enter")
    ui.until(lambda: any(each.startswith("Wrote") for each in ui.messages("info")))
    file = tmp_path / "test_step_27.py"
    assert f"({round(ui.scene['Hero'].position.x, 4)}, 0.0, 0.0)" in file.read_text() and play.tape.now == 27
    result = subprocess.run([sys.executable, "-m", "pytest", "-q", file.name], capture_output=True, text=True)
    assert "1 passed" in result.stdout
