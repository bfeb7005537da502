import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.animation.poses import Poses
from greenroom.editor.model import prefabs
from support.clips import write_grid, write_robot

HERO = """
import pathlib, greenroom as gr
pathlib.Path(__file__).with_name("ran").touch()

class Idle(gr.Action):
    pass

class Jump(Idle):
    pass
"""


@pytest.fixture
def robot(ui, tmp_path):
    """Unpacked, so that the file holds the very values that a clip moves."""
    scene = ui.load(gr.Scene())
    prefabs.unpack(ui.document, scene.instantiate(write_robot(tmp_path), "Robot"))
    scene["Robot"]["Hand"].rotation = (0, 370, 0)
    ui.document.save(str(tmp_path / "a.scene.json"))
    ui.select(scene["Robot"])
    return scene["Robot"]


def pictured(ui, obj):
    with ui.editor.service(Poses).previewing():
        return tuple(obj.position)


def pick(ui, field, name):
    ui.click(field, "Inspector")
    ui.click(name, "Options")


def test_scrubbing_shows_in_the_picture_and_changes_nothing(ui, robot):
    saved, steps = ui.scene.path.read_bytes(), len(ui.document.history.done)
    ui.click("Clip time")
    assert pictured(ui, robot["Arm"]) == approx((1, 0, 0), abs=0.05)
    pick(ui, "Shown clip", "wave")
    ui.frames(5)
    assert pictured(ui, robot["Arm"]) == (0, 0, 7)
    assert (ui.document.unsaved, len(ui.document.history.done)) == (False, steps)
    ui.press("Ctrl+S")
    assert ui.scene.path.read_bytes() == saved
    ui.press("Ctrl+D")
    assert tuple(ui.document.selection.active["Hand"].rotation) == (0, 370, 0)


def test_a_preview_plays_pauses_and_ends(ui, robot):
    ui.click("Play the clip")
    before = pictured(ui, robot["Arm"])[0]
    ui.frames(30)
    assert pictured(ui, robot["Arm"])[0] == approx(before + 0.5, abs=1e-4)
    ui.click("Pause the clip")
    held = pictured(ui, robot["Arm"])
    ui.frames(5)
    assert pictured(ui, robot["Arm"]) == held != (0, 0, 7)
    ui.click("Stop the clip")
    assert pictured(ui, robot["Arm"]) == (0, 0, 7)
    ui.click("Play the clip")
    ui.select(robot["Arm"])
    assert pictured(ui, robot["Arm"]) == (0, 0, 7)


def test_a_sample_from_the_prompt_becomes_a_preview(ui, robot):
    saved = ui.scene.path.read_bytes()
    ui.press("Ctrl+J")
    ui.type("scene['Robot'].get(gr.Animator3D).sample('lift', 0.5)")
    ui.press("Enter")
    assert pictured(ui, robot["Arm"]) == (0, 2, 0)
    ui.menu("File", "Save")
    assert ui.scene.path.read_bytes() == saved


def test_autoplay_is_chosen_from_the_clips_and_play_scrubs_the_running_one(ui, robot):
    pick(ui, "autoplay", "lift")
    assert robot.get(gr.Animator3D).autoplay == "lift"
    ui.press("F5")
    ui.click("Clip time")
    ui.frames(5)
    assert tuple(ui.scene["Robot"]["Arm"].position) == approx((0, 2, 0), abs=0.1)
    ui.press("F8", "Ctrl+Z")
    assert (tuple(robot["Arm"].position), robot.get(gr.Animator3D).autoplay) == ((0, 0, 7), "")


def test_the_sprite_picture_follows_the_scrubbed_frame(ui, tmp_path):
    scene, sprite = ui.load(gr.Scene()), gr.Sprite(image=write_grid(tmp_path / "a.png"), crisp=True)
    ui.select(scene.create("Hero", sprite, gr.Animator2D(columns=4, rows=2)))
    ui.click(ui.find("Clip time").at(across=0.7))
    x, y = np.array(ui.find("Sprite picture").at(down=0.3), int)
    assert ui.picture()[y, x].tolist() == [50, 128, 255]


def test_a_region_is_typed_and_undone(ui, tmp_path):
    scene, sprite = ui.load(gr.Scene()), gr.Sprite(image=write_grid(tmp_path / "a.png"))
    ui.select(scene.create("Hero", sprite))
    ui.enter("region.width", "99")
    assert (sprite.region, ui.shows("reaches outside")) == ((0, 0, 99, 0), True)
    ui.press("Ctrl+Z")
    assert sprite.region == (0, 0, 0, 0)


def test_actions_are_chosen_without_running_them_and_play_shows_the_current_one(ui, tmp_path):
    (tmp_path / "hero.py").write_text(HERO)
    scene = gr.Scene()
    scene.save(tmp_path / "a.scene.json")
    ui.select(ui.load(scene).create("Hero", gr.Actions("hero.py:Idle")))
    ui.click("Add to classes")
    pick(ui, "classes.1", "Jump")
    pick(ui, "initial", "Jump")
    assert not (tmp_path / "ran").exists()
    ui.press("F5")
    ui.click("Trust and run")
    ui.until(lambda: (tmp_path / "ran").exists())
    assert ui.find("Current action").names[0] == "Jump"
    pick(ui, "Current action", "Idle")
    assert (ui.find("Current action").names[0], type(ui.scene["Hero"].get(gr.Actions).action).__name__) == ("Idle",) * 2
    (tmp_path / "hero.py").write_text(HERO.replace("pass", "def update(self, dt): self.object.position.x = 5", 1))
    ui.until(lambda: ui.scene["Hero"].position.x == 5, seconds=10)
