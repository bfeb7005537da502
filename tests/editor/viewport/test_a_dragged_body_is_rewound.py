import pytest

import greenroom as gr
from greenroom.editor.ui.panels.viewport.panel import Viewport
from greenroom.editor.ui.services.play import Play

FRONT = {"yaw": 0.0, "pitch": 0.0, "orthographic": True}


def test_a_drag_is_repeated_by_a_seek_and_ended_by_a_resume(ui, view):
    scene = gr.Scene()
    scene.create("Ground", gr.Collider3D(), position=(0, -0.5, 0), scale=(20, 1, 20))
    scene.create("Crate", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), position=(0, 0.5, 0))
    view.load(scene, **FRONT)
    ui.press("F5")
    ui.editor.layout.show(ui.editor.service(Viewport))
    ui.frames(3)
    tape, crate = ui.editor.service(Play).tape, ui.scene["Crate"]
    ui.drag(view.at(0, 0.5, 0), view.at(2, 2.5, 0), release=False)
    ui.frames(5, dt=0.1)
    held, place = tape.now, tuple(crate.position)
    assert place == pytest.approx((2, 2.5, 0), abs=0.5)
    ui.button(False)
    ui.frames(2)
    tape.seek(0)
    tape.again()
    tape.seek(held)
    assert tuple(crate.position) == place
    tape.seek(held - 1)
    tape.resume()
    for _ in range(70):
        tape.step()
    assert crate.position.y < 0.9
