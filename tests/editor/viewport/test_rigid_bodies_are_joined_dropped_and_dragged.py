import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.features.rigid.fall_command import FallIntoPlace
from greenroom.editor.features.rigid.motion import ASLEEP, CONTACT, VELOCITY
from greenroom.editor.model.playing import playing_copy
from greenroom.editor.ui.panels.viewport.panel import Viewport
from greenroom.editor.ui.services.play import Play
from greenroom.render.pipeline import Pipeline
from support.viewport import cubes

FRONT = {"yaw": 0.0, "pitch": 0.0, "orthographic": True}


class Loud(gr.Script):
    def start(self):
        raise AssertionError("a script ran")


def fall(ui, *objects):
    ui.select(*objects)
    ui.press("Alt+G")
    for _ in range(200):
        if not ui.editor.service(FallIntoPlace).fall:
            return
        ui.frames(dt=0.1)
    raise AssertionError("it never landed")


def yard():
    scene = gr.Scene()
    scene.create("Floor", gr.MeshRenderer(), gr.Collider3D(), position=(0, -0.5, 0), scale=(20, 1, 20))
    scene.create("Crate", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), position=(0, 0.5, 0))
    return scene


def play(ui):
    ui.press("F5")
    ui.frames(2)
    ui.editor.layout.show(ui.editor.service(Viewport))
    ui.frames(3)


@pytest.mark.parametrize(
    ("mesh", "shape", "height"),
    [("cube", "box", 0.5), ("sphere", "sphere", 0.5), ("torus", "convex", 0.125), ("plane", "box", 0.01)],
)
def test_a_bare_model_given_a_rigid_body_lands(ui, view, mesh, shape, height):
    scene = view.load(yard())
    thing = scene.create("Thing", gr.MeshRenderer(mesh=f"builtin:{mesh}"), position=(4, 1, 0))
    ui.select(thing)
    ui.click("Add component", "Inspector")
    ui.type("RigidBody")
    ui.press("Enter")
    ui.frames(2)
    assert thing.get(gr.Collider3D).shape == shape
    played = playing_copy(ui.document).scene
    for _ in range(50):
        played.step()
    assert played["Thing"].position.y == pytest.approx(height, abs=0.01)


def test_the_selection_falls_onto_what_is_visible_as_one_step(ui, view, tmp_path):
    prefab = gr.Scene()
    prefab.create("Lid", gr.MeshRenderer(), position=(0, 0.5, 0))
    prefab.save(tmp_path / "box.scene.json")
    scene = cubes(Bare=(0, 2, 0), Far=(50, 2, 0))
    scene.create("Ground", gr.MeshRenderer(mesh="builtin:plane"), scale=20)
    shelf = scene.create("Shelf", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), position=(3, 1, 0))
    box = scene.instantiate(tmp_path / "box.scene.json", position=(3, 2, 0), rotation=(0, 30, 0))
    (bare := scene["Bare"]).add(Loud())
    bare.rotation = (0, 0, 20)
    view.load(scene)
    fall(ui, bare, box, scene["Far"])
    assert (bare.position.y, bare.rotation.z, box.position.y) == pytest.approx((0.5, 0, 1.5), abs=0.02)
    assert (box.rotation, shelf.position, scene["Far"].position) == ((0, 30, 0), (3, 1, 0), (50, 2, 0))
    assert any("'Far' found nothing" in each for each in ui.messages("warning"))
    assert (view.steps, bare.get(gr.Collider3D), bare.get(gr.RigidBody)) == (["Fall into place"], None, None)
    ui.press("Ctrl+Z")
    assert (bare.position, bare.rotation, box.position) == ((0, 2, 0), (0, 0, 20), (3, 2, 0))


def test_a_sprite_falls_past_its_backdrop_onto_another(ui, view):
    scene = gr.Scene()
    scene.create("Sky", gr.Sprite(), scale=30)
    ground = scene.create("Ground", gr.Sprite(), position=(0, -2, 0), scale=(9, 1, 1))
    thing = scene.create("Thing", gr.Sprite(), position=(0, 1, 0.5))
    view.load(scene)
    fall(ui, thing)
    assert (thing.bounds[0].y, thing.position.z) == pytest.approx((ground.bounds[1].y, 0.5), abs=0.01)


@pytest.mark.parametrize("key", ["Escape", "Space"])
def test_a_fall_is_watched_and_can_be_cut_short(ui, view, key):
    scene = yard()
    (crate := scene["Crate"]).position.y = 3
    crate.get(gr.MeshRenderer).color = "#ff0000"
    view.load(scene, **FRONT)
    ui.select(crate)
    ui.press("Alt+G")
    ui.frames(5, dt=0.1)
    red, _, blue = view.picture()(-0.3, 1.5, 0)[0]
    assert red > blue + 30
    assert (crate.position.y, ui.document.unsaved) == (3, False)
    ui.press(key)
    assert (crate.position.y < 2, len(view.steps)) == ((True, 1) if key == "Space" else (False, 0))
    assert not ui.editor.service(FallIntoPlace).fall


def test_a_hinge_is_made_and_placed_with_handles(ui, view):
    scene = view.load(cubes(Post=(-3, 0, 0), Door=(0, 0, 0)), **FRONT)
    ui.select(scene["Post"], scene["Door"])
    ui.menu("Create", "Physics", "Hinge joint")
    joint = scene["Door"].get(gr.Joint)
    assert (joint.other, joint.anchor, view.steps) == (scene["Post"], (-0.5, 0, 0), ["Create hinge joint"])
    assert scene["Door"].get(gr.RigidBody)
    view.pull("Anchor", (0, 0, 0), (-1.5, 1, 0), keys="Ctrl")
    ui.press("Ctrl+Z")
    view.pull("Anchor", (0, 0, 0), (-1.5, 0, 0))
    assert tuple(joint.anchor) == pytest.approx((-2, 0, 0), abs=0.03)
    ui.drag(view.handles["Axis"], view.handles["Anchor"])
    assert joint.axis == (0, 0, 1)
    joint.limits = (-20, 30)
    ui.frames(2)
    ui.drag(view.handles["Upper limit"], view.handles["Anchor"] - (0, 60), keys="Ctrl")
    assert joint.limits == (-20, 90)
    joint.kind, joint.axis, joint.limits = "slider", (0, 1, 0), (-2, 2)
    ui.frames(2)
    view.pull("Lower limit", (0, 0, 0), (0, -1, 0), keys="Ctrl")
    assert joint.limits == (-3, 2)


@pytest.mark.parametrize(("kind", "limits"), [("hinge", (-90, 90)), ("slider", (-1, 1))])
def test_ticking_the_limits_leaves_a_joint_room_to_move(ui, kind, limits):
    scene = gr.Scene()
    joint = scene.create("Door", gr.Joint(kind=kind)).get(gr.Joint)
    ui.load(scene)
    ui.select(joint.object)
    ui.click("limits is set", "Inspector")
    assert joint.limits == limits


def test_a_body_is_dragged_in_play_but_not_while_recording(ui, view, monkeypatch):
    ui.load(yard())
    view.look(**FRONT)
    play(ui)
    crate = ui.scene["Crate"]
    with monkeypatch.context() as patch:
        patch.setattr(ui.editor.service(Play).run, "record", "run.replay.json")
        ui.drag(view.at(0, 0.5, 0), view.at(2, 2.5, 0), release=False)
        ui.frames(3, dt=0.1)
        assert (crate.position.x, "recording" in view.stage.readout) == (pytest.approx(0, abs=1e-3), True)
        ui.button(False)
    ui.drag(view.at(0, 0.5, 0), view.at(2, 2.5, 0), release=False)
    ui.frames(8, dt=0.1)
    assert (crate.position.x, crate.position.y) == pytest.approx((2, 2.5), abs=0.5)
    ui.button(False)
    ui.frames(12, dt=0.1)
    assert (crate.position.y < 0.9, view.steps) == (True, [])
    tape, landed = ui.editor.service(Play).tape, crate.world_matrix
    tape.seek(0)
    tape.keyframes.drop_after(0)
    tape.seek(tape.end)
    assert ui.scene["Crate"].world_matrix == landed


def test_showing_selecting_and_casting_change_no_run(ui, view):
    scene = yard()
    scene.create("Apart", gr.Collider3D(), gr.RigidBody(), position=(-3, 0.5, 0)).create("Look", gr.MeshRenderer())
    for at in range(1, 5):
        scene.create(f"Box{at}", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), position=(at * 0.3, at * 1.3, 0))
    scene["Box4"].add(gr.Joint(kind="ball", other=scene["Box3"], max_swing=40))
    view.load(scene, **FRONT)
    plain, colors = playing_copy(ui.document).scene, set()
    for name in ("Colliders", "Contacts", "Velocities", "Sleeping bodies"):
        ui.menu("View", "Show", name)
    play(ui)
    for turn in range(24):
        ui.document.selection.set([ui.scene[f"Box{turn % 4 + 1}"]])
        ui.scene.raycast((0.3, 9, 0), (0, -1, 0))
        ui.frames(dt=0.1)
        if turn in (3, 23):
            colors |= set(map(tuple, ui.picture()[::1, :, :3].reshape(-1, 3)[::3].tolist()))
    ui.click(view.at(-3, 0.5, 0))
    assert ui.selected == ["Look"]
    for _ in range(ui.document.simulation.steps):
        plain.step(1 / 60)
    assert [each.world_matrix for each in ui.scene.root.walk()] == [each.world_matrix for each in plain.root.walk()]
    for color in (CONTACT, VELOCITY, ASLEEP):
        assert np.abs(np.array([*colors]) - np.array(color[:3]) * 255).max(axis=1).min() < 25


def test_the_game_panel_draws_between_steps(ui, monkeypatch):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(), gr.Collider3D(), gr.RigidBody(gravity_scale=0, velocity=(14.4, 0, 0)))
    ui.load(scene)
    ui.press("F5")
    ui.frames(4)
    places = []
    monkeypatch.setattr(Pipeline, "draw", lambda _, view, *more: places.append(view.position.x))
    monkeypatch.setattr(
        ui.editor.painter,
        "ref",
        lambda texture, fill=None, ref=ui.editor.painter.ref: (fill and fill()) or ref(texture),
    )
    ui.frames(12, dt=1 / 144)
    assert np.diff(places) == pytest.approx([0.1] * 11, abs=1e-4)


def test_spring_swing_and_flat_handles_are_dragged(ui, view):
    scene = view.load(cubes(Bob=(0, 0, 0)), **FRONT)
    bob = scene["Bob"]
    bob.add(gr.RigidBody())
    joint = bob.add(gr.Joint(kind="spring", other_anchor=(0, 2, 0)))
    ui.select(bob)
    view.pull("Other anchor", (0, 0, 0), (1, 0, 0), keys="Ctrl")
    assert joint.other_anchor == (1, 2, 0)
    ui.press("Ctrl+Z")
    assert joint.other_anchor == (0, 2, 0)
    joint.kind, joint.anchor, joint.max_swing = "ball", (-2, 0, 0), 30
    ui.frames(2)
    ui.drag(view.handles["Swing"], view.handles["Anchor"] + (60, 0), keys="Ctrl")
    assert joint.max_swing == 90
    bob.add(gr.Collider2D())
    joint.kind, joint.limits, joint.start_angle = "hinge", (-20, 60), 30
    ui.frames(2)
    ui.drag(view.handles["Upper limit"], view.handles["Anchor"] - (0, 60), keys="Ctrl")
    assert joint.limits == (-20, 120)


def test_a_mirrored_axis_follows_the_mouse(ui, view):
    scene = view.load(cubes(Door=(0, 0, 0)), **FRONT)
    scene["Door"].scale.x = -1
    scene["Door"].add(gr.Joint(anchor=(2, 0, 0)))
    ui.select(scene["Door"])
    ui.drag(view.handles["Axis"], view.handles["Anchor"] - (80, 0))
    ui.frames(2)
    assert (view.handles["Axis"] - view.handles["Anchor"])[0] < -20


@pytest.mark.parametrize("keys", [["Ctrl+D"], ["Ctrl+C", "Ctrl+V"]])
def test_copied_joints_hold_the_copies_and_undo_brings_a_link_back(ui, view, keys):
    scene = gr.Scene()
    top = scene.create("Top", gr.Collider3D(), gr.RigidBody(mass=3), gr.Joint(kind="fixed"))
    low = scene.create("Low", gr.Collider3D(), gr.RigidBody(), gr.Joint(other=top, limits=(-5, 9)), position=(0, -2, 0))
    view.load(scene)
    ui.select(top, low)
    for key in keys:
        ui.press(key)
    upper, lower = sorted(ui.document.selection.objects, key=lambda each: -each.position.y)
    assert upper is not top and upper.get(gr.RigidBody).mass == 3
    assert (lower.get(gr.Joint).other, lower.get(gr.Joint).limits) == (upper, (-5, 9))
    ui.select(top)
    ui.press("Delete")
    assert low.get(gr.Joint).other is None
    ui.press("Ctrl+Z")
    assert low.get(gr.Joint).other is scene["Top"]


def test_a_lid_that_falls_into_place_keeps_its_range(ui, view):
    scene = view.load(yard())
    joint = gr.Joint(anchor=(-0.5, 0, 0), axis=(0, 0, 1), limits=(-30, 0))
    fall(ui, scene.create("Lid", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), joint, position=(4, 3, 0)))
    assert (joint.object.rotation.z, joint.start_angle) == pytest.approx((-30, -30), abs=0.5)
    ui.press("Ctrl+Z")
    assert (joint.object.rotation.z, joint.start_angle) == (0, 0)
