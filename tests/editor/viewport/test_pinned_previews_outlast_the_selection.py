import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.features.particles.preview import ParticlePreview
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.picture import Picture
from greenroom.editor.ui.panels.viewport.pins import Pinning
from greenroom.editor.ui.services.tabs import Tabs
from greenroom.engine import engine_of
from support.clips import write_robot
from support.corpus import CORPUS, needs_corpus


def pins(ui):
    return [pin for part in ui.editor.parts(Pinning) for pin in part.pins()]


def saved(ui):
    return engine_of(ui.scene).to_bytes("a.scene.json")


def pin(ui, obj, clip, time):
    ui.select(obj)
    obj.get(gr.Animator3D).sample(clip, time)
    ui.frames(2)
    ui.click("Pin the preview")


@pytest.fixture
def robot(ui, view, tmp_path):
    """Its Arm rests at (0, 0, 7), and is pinned at (0, 2, 0)."""
    scene = gr.Scene()
    robot = scene.instantiate(write_robot(tmp_path), "Robot")
    scene.create("Sword", gr.MeshRenderer(), position=(1, 2, 0))
    view.load(scene)
    pin(ui, robot, "lift", 0.5)
    return robot


def test_a_pin_holds_the_pose_and_nothing_of_it_is_stored(ui, view, robot):
    before, arm = saved(ui), robot["Arm"]
    ui.select(arm)
    assert (tuple(arm.world_position), tuple(arm.position)) == ((0, 2, 0), (0, 0, 7))
    assert ui.shows("Robot: lift") and "Move X" not in view.handles
    ui.select(robot)
    ui.press("Ctrl+D")
    assert tuple(ui.document.selection.active["Arm"].world_position) == (0, 0, 7)
    ui.press("Ctrl+Z")
    ui.select(robot)
    view.slide("Move X", (2, 0, 0), keys="Ctrl")
    assert tuple(arm.world_position) == (2, 2, 0)
    ui.press("Ctrl+Z")
    ui.select()
    ui.click("Unpin")
    assert (tuple(arm.world_position), pins(ui), saved(ui), view.steps) == ((0, 0, 7), [], before, [])


def test_a_pin_plays_on_and_waits_for_a_drag_and_for_play(ui, view, robot):
    ui.select(ui.scene["Sword"])
    ui.click("Play the pinned preview")
    time = pins(ui)[0].time
    ui.frames(6)
    assert robot["Arm"].world_position.y == approx((time + 0.1) % 1 * 4, abs=1e-4)
    ui.drag(view.handles["Move X"], view.handles["Move X"] + 30, release=False)
    time = pins(ui)[0].time
    ui.frames(6)
    assert pins(ui)[0].time == time
    ui.button(False)
    ui.click("Pause the pinned preview")
    posed = tuple(robot["Arm"].world_position)
    ui.press("F5")
    assert tuple(ui.scene["Robot"]["Arm"].world_position) == (0, 0, 7)
    ui.press("F8")
    assert tuple(robot["Arm"].world_position) == posed


@pytest.mark.parametrize(
    "remove", [lambda robot: robot.destroy(), lambda robot: robot.remove(robot.get(gr.Animator3D))]
)
def test_a_pin_goes_with_its_animator(ui, view, robot, remove):
    arm = robot["Arm"]
    remove(robot)
    ui.frames(2)
    ui.picture()
    assert not pins(ui) and (not arm.alive or tuple(arm.world_position) == (0, 0, 7))


@needs_corpus
def test_a_sword_fitted_to_a_posed_hand_is_there_in_play(ui, view, tmp_path):
    prefab = gr.Scene()
    prefab.instantiate(CORPUS / "kit/mini-arena/character-soldier.glb", "Soldier")
    prefab.save(tmp_path / "guard.scene.json")
    scene = gr.Scene()
    soldier = scene.instantiate(tmp_path / "guard.scene.json", "Guard", rotation=(0, 20, 0))["Soldier"]
    sword = scene.create("Sword", gr.MeshRenderer(), position=(-0.6, 0.5, 0.3), scale=(0.1, 0.1, 0.1))
    view.load(scene, distance=2.5, target=(0, 0.4, 0))
    hand, fitted = soldier["arm-right"], np.array(sword.world_matrix)
    resting = np.array(hand.world_matrix)
    pin(ui, soldier, "holding-right", 0.1)
    assert not np.allclose(hand.world_matrix, resting, atol=0.1)
    operations.reparent(ui.document, [sword], hand)
    ui.select(sword)
    assert np.allclose(sword.world_matrix, fitted, atol=1e-6)
    assert view.handles["Move centre"] == approx(view.at(-0.6, 0.5, 0.3), abs=0.01)
    view.slide("Move Y", (0, 0.2, 0), through=(-0.6, 0.5, 0.3))
    fitted[1, 3] += 0.2
    assert np.allclose(sword.world_matrix, fitted, atol=0.01)
    ui.select()
    ui.move(view.at(-0.6, 0.7, 0.3))
    assert ui.editor.service(Picture).pick() is sword
    ui.document.save(str(tmp_path / "level.scene.json"))
    again = gr.Scene.load(tmp_path / "level.scene.json")["Guard"]["Soldier"]
    assert np.allclose(again["arm-right"].world_matrix, resting)
    again.get(gr.Animator3D).sample("holding-right", 0.1)
    assert np.allclose(again["Sword"].world_matrix, sword.world_matrix, atol=1e-6)
    sword_fitted = np.array(sword.world_matrix)
    soldier.get(gr.Animator3D).autoplay = "holding-right"
    ui.press("F5")
    ui.frames(3)
    assert ui.editor.playing
    assert np.allclose(ui.scene["Guard"]["Soldier"]["Sword"].world_matrix, sword_fitted, atol=1e-4)


def test_a_pin_stays_with_its_scene(ui, view, robot, tmp_path):
    ui.document.save(str(tmp_path / "level.scene.json"))
    tabs = ui.editor.service(Tabs)
    first = tabs.chosen
    tabs.show(Document.new())
    ui.frames(2)
    assert (pins(ui), view.stage.posed, tuple(robot["Arm"].world_position)) == ([], set(), (0, 0, 7))
    tabs.select(first)
    ui.settle()
    assert tuple(robot["Arm"].world_position) == (0, 2, 0)


def test_pinned_particles_keep_their_own_time(ui, view):
    scene = gr.Scene()
    fire, smoke = (scene.create(name, gr.ParticleSystem(rate=10, lifetime=9)) for name in ("Fire", "Smoke"))
    view.load(scene)
    preview, before = ui.editor.service(ParticlePreview), saved(ui)
    ui.select(fire)
    ui.click("Pause the preview")
    preview.seek(2.05)
    ui.click("Pin the particles")
    ui.select(smoke)
    ui.frames(3, dt=0.2)

    def counts():
        pool = engine_of(scene).system(gr.ParticleSystem).preview.settled()
        return [pool.count(slot) for slot in range(2)]

    assert counts() == [20, 6] and [(pin.label, pin.time) for pin in pins(ui)] == [("Fire", 2.05)]
    ui.select()
    assert counts() == [20, 0]
    ui.click("Play the pinned preview")
    assert counts()[0] > 20
    ui.menu("View", "Unpin all previews")
    assert (counts(), pins(ui), saved(ui), view.steps) == ([0, 0], [], before, [])
