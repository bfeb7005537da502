import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui import theme

pytestmark = pytest.mark.no_views


@pytest.fixture
def lamps(ui, tmp_path):
    prefab = gr.Scene()
    prefab.create("Bulb", gr.Light3D(intensity=5), position=(0, 2, 0))
    prefab.create("Pole")
    prefab.save(tmp_path / "lamp.scene.json")
    scene = gr.Scene()
    lamps = [scene.instantiate(tmp_path / "lamp.scene.json", name, position=(1, 0, 0)) for name in ("One", "Two")]
    scene.save(tmp_path / "level.scene.json")
    ui.load(scene)
    ui.select(lamps[0]["Bulb"])
    return lamps


def light(lamp):
    return lamp["Bulb"].get(gr.Light3D)


def is_marked(ui, label, window, color=theme.LINKED):
    item = ui.find(label, window)
    edge = imgui.internal.find_window_by_name(item.window).pos.x
    pixel = ui.picture()[int(item.at()[1]), int(edge) + 2]
    return list(pixel) == [round(part * 255) for part in (color.x, color.y, color.z)]


def test_an_override_is_marked_in_both_panels_until_it_is_reverted(ui, lamps):
    assert not is_marked(ui, "Bulb", "Hierarchy")
    ui.enter("intensity", "9")
    assert is_marked(ui, "Intensity", "Inspector")
    assert not is_marked(ui, "Color", "Inspector")
    assert is_marked(ui, "Bulb", "Hierarchy")
    assert not is_marked(ui, "Two", "Hierarchy")
    ui.click("Revert intensity")
    assert light(lamps[0]).intensity == 5
    assert not is_marked(ui, "Intensity", "Inspector")
    ui.press("Ctrl+Z")
    assert light(lamps[0]).intensity == 9


def test_typing_that_is_taken_back_leaves_no_override(ui, lamps):
    ui.click("intensity")
    ui.type("9")
    ui.press("Escape")
    assert not ui.find_all("Revert intensity")
    assert not ui.document.unsaved


def test_one_field_is_applied_to_the_source(ui, lamps):
    ui.enter("intensity", "9")
    ui.enter("position.y", "3")
    ui.click("Intensity", button=1)
    ui.click("Apply to lamp.scene.json")
    assert (light(lamps[1]).intensity, lamps[1]["Bulb"].position.y, lamps[0]["Bulb"].position.y) == (9, 2, 3)
    ui.click("Transform options")
    ui.click("Apply to lamp.scene.json")
    assert lamps[1]["Bulb"].position.y == 3
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert (light(lamps[1]).intensity, lamps[1]["Bulb"].position.y) == (5, 2)


def test_a_component_is_reverted_and_a_removed_one_restored(ui, lamps):
    ui.enter("intensity", "9")
    ui.click("shadows")
    ui.click("Light3D options")
    ui.click("Revert")
    assert (light(lamps[0]).intensity, light(lamps[0]).shadows) == (5, True)
    ui.click("Light3D options")
    ui.click("Remove")
    assert ui.shows("Light3D was removed from this instance.")
    ui.click("Restore")
    assert light(lamps[0]).intensity == 5


def test_the_instances_menu_lists_reverts_and_applies_its_overrides(ui, lamps):
    one, two = lamps
    light(one).intensity = 9
    one["Pole"].destroy()
    ui.select(one.create("Moth"))
    assert is_marked(ui, "Moth", "Hierarchy", theme.ACCENT)
    ui.click("Overrides")
    assert all(map(ui.shows, ("Bulb: intensity", "Moth: added")))
    ui.click("Pole: deleted")
    ui.click("Revert")
    assert "Pole" in one
    ui.select(one)
    ui.click("Overrides")
    ui.click("Apply all")
    assert ([obj.name for obj in two.children], light(two).intensity) == (["Bulb", "Pole", "Moth"], 9)
    light(one).intensity = 1
    ui.click("Overrides")
    ui.click("Revert all")
    assert (light(one).intensity, one.position.x) == (9, 1)


def test_reverting_many_objects_rebuilds_each_instance_once(ui, lamps):
    parts = [part for lamp in lamps for part in lamp.children]
    for part in parts:
        part.position.x, part.scale.y = 7, 3
    ui.select(*parts)
    ui.click(ui.find_all("Position", "Inspector")[0].at(), button=1)
    ui.click("Revert")
    assert [(part.position.x, part.scale.y) for part in parts] == [(0, 3)] * 4
    assert [change.id for change in ui.document.history.done[-1].changes] == [lamp.id for lamp in lamps]
    ui.press("Ctrl+Z")
    assert [part.position.x for part in parts] == [7] * 4
