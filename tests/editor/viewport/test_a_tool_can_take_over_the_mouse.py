import numpy as np
import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.registry import editor_registry
from greenroom.scene.component_state import ComponentState, class_info
from support.viewport import cubes


@pytest.fixture
def extended(ui, monkeypatch):

    class Planter(Tool):
        name, icon, keys, needs, palette_width = "Plant", "P", ("Alt+B",), gr.Environment, 8.0
        kind = "Bush"

        def draw_palette(self):
            if imgui.button("Tree"):
                self.kind = "Tree"

        def press(self):
            bed = self.subject(gr.Environment).object

            def plant():
                x, _, z = self.stage.surface().point.round()
                if f"{self.kind} {x:g}" not in bed.scene:
                    bed.create(f"{self.kind} {x:g}", position=(x, 0, z))

            return Drag("Plant", plant)

    class Bed(ComponentState):
        def bounds(self, assets):
            return np.array([[10.0, 0, 0], [12, 2, 2]])

    monkeypatch.setattr(class_info(gr.Environment), "state_type", Bed)
    monkeypatch.setattr(editor_registry(), "services", [*editor_registry().services, Planter])
    ui.restart()


def test_a_tool_is_offered_for_its_component_and_a_stroke_is_one_step(ui, view, extended):
    scene = cubes(Cube=(0, 3, 0))
    scene.create("Bed", gr.Environment())
    view.load(scene)
    assert not ui.find_all("Plant")
    ui.select(scene["Bed"])
    ui.press("Alt+B")
    ui.click("Tree")
    ui.drag(view.at(1, 0, 0), view.at(3, 0, 0), steps=2)
    assert [obj.name for obj in scene["Bed"].children] == ["Tree 1", "Tree 2", "Tree 3"]
    assert (view.steps, ui.selected) == (["Plant"], ["Bed"])
    ui.drag(view.at(-1, 0, 0), view.at(-3, 0, 0), release=False)
    ui.press("Escape")
    ui.button(False)
    assert len(scene["Bed"].children) == 3
    ui.select(scene["Cube"])
    assert "Move X" in view.handles


def test_an_overlay_gives_its_component_a_shape_to_frame(ui, view, extended):
    scene = gr.Scene()
    scene.create("Bed", gr.Environment(), position=(0, 5, 0))
    assert view.stage.camera.pose.target == (0, 0, 0)
    ui.load(scene)
    assert view.pose.target == (11, 6, 1)
