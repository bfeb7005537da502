import numpy as np

import greenroom as gr
from greenroom.editor.features.navigation import overlay
from support.navigation import wall_with_door, yard


def has_color(view, point, color):
    return (np.abs(view.picture()(*point, reach=4) - np.multiply(color[:3], 255)).max(axis=1) < 45).any()


def test_the_mesh_and_a_patrol_follow_an_edit_and_its_undo(ui, view):
    scene = yard(8)
    door, stops = wall_with_door(scene, 2), [scene.create(None, position=(0, 0, z)) for z in (1, 3, -3)]
    guard = scene.create("Guard", gr.NavAgent(patrol=stops, patrol_mode="once"), position=(-3, 0, 3))
    view.load(scene, distance=12)
    rim, leg = (3.7, 0.04, 2), (0, 0.04, 2)
    assert not has_color(view, rim, overlay.BLUE)
    ui.select(guard)
    ground, routes = ui.editor.service(overlay.NavMeshes), ui.editor.service(overlay.NavAgents)

    def arrives(*expected):
        ui.until(lambda: not ground.pending and tuple(each[2] for each in routes.legs.values()) == expected)

    arrives(True, False)
    assert has_color(view, rim, overlay.BLUE)
    with ui.document.history.step("Open"):
        door.active = False
    arrives(True, True)
    assert has_color(view, leg, overlay.GREEN)
    ui.press("Ctrl+Z")
    arrives(True, False)


def test_a_large_level_is_built_over_many_frames(ui, view, monkeypatch):
    scene, clock = yard(30), iter(range(10**6))
    mesh = scene.create("Navigation", gr.NavMesh())
    view.load(scene)
    monkeypatch.setattr(overlay, "perf_counter", lambda: next(clock) * 0.004)
    ui.select(mesh)
    ground = ui.editor.service(overlay.NavMeshes)
    assert len(ground.pending) > 10
    ui.until(lambda: not ground.pending)
    assert np.isclose(np.linalg.norm(ground.rim[:, 1] - ground.rim[:, 0], axis=1).sum(), 4 * 29.4)
