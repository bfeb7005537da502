import pytest
from imgui_bundle import imgui

from greenroom.editor.ui.layout import Layout
from greenroom.editor.ui.service import Panel


def node(title):
    return imgui.internal.find_window_by_name(f"###{title}").dock_id


@pytest.mark.parametrize("new", ["Table", "Tiles"])
def test_a_new_panel_joins_its_dock_and_the_rest_stay(ui, monkeypatch, new):
    listing = Layout.list_panels

    def without_it(layout):
        listing(layout)
        layout._panels = [each for each in layout._panels if each.title != new]

    def panel(title):
        return next(each for each in ui.editor.parts(Panel) if each.title == title)

    with monkeypatch.context() as patch:
        patch.setattr(Layout, "list_panels", without_it)
        ui.editor.settings.set("panels", {})
        patch.setattr(Layout, "remember", lambda layout: None)
        ui.restart()
        imgui.internal.dock_builder_dock_window("###Profiler", node("Inspector"))
        ui.editor.layout.hide(panel("Problems"))
        ui.frames(3)
    ui.editor.layout.remember()
    assert new not in ui.editor.settings.get("layout", "")
    front = imgui.internal.dock_builder_get_node(node("Console")).selected_tab_id
    ui.restart()
    assert node("Profiler") == node("Inspector")
    assert not ui.editor.layout.is_open(panel("Problems"))
    assert imgui.internal.dock_builder_get_node(node("Console")).selected_tab_id == front
    ui.editor.layout.show(panel(new))
    ui.frames(3)
    if new == "Table":
        assert node(new) == node("Console")
    else:
        tiles, above = (imgui.internal.find_window_by_name(f"###{each}") for each in (new, "Hierarchy"))
        assert (tiles.pos.x, tiles.pos.y > above.pos.y) == (above.pos.x, True)
