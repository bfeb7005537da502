import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.panels.viewport.bar import Bar
from support.plugins import make_project, open_scene, run_plugin, save, source, steps

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```$", PAGE, re.S | re.M)


def example(decorator):
    """The manual's later examples share the imports of its first."""
    return EXAMPLES[0].partition("def register")[0] + next(each for each in EXAMPLES[1:] if decorator in each)


def test_the_manuals_plugin_has_30_lines_and_does_what_the_page_says(ui, view, tmp_path):
    assert len(EXAMPLES[0].splitlines()) <= 30
    scene = make_project(tmp_path / "game", {"tools/rocks.py": EXAMPLES[0]})
    (tmp_path / "game/greenroom.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    open_scene(ui, scene)
    ui.menu("Tools", "Load plug-ins…")
    ui.click("Trust and run")
    view.look()
    ui.press("Alt+K")
    ui.drag(view.at(-2, 0, 1), view.at(2, 0, 1), steps=2)
    rocks = [obj for obj in ui.scene.walk() if "rock" in obj.tags]
    assert len(rocks) == 3
    assert np.allclose([rocks[0].position, rocks[-1].position], [(-2, 0, 1), (2, 0, 1)], atol=0.05)
    assert steps(ui) == ["Scatter rocks"]
    ui.menu("Window", "Rocks")
    ui.menu("Window", "Rocks")
    ui.click("Select all 3")
    assert ui.selected == [rock.name for rock in rocks]
    ui.press("Ctrl+Z")
    assert [obj.name for obj in ui.scene.root.children] == ["Cube", "Lamp"]
    save(ui, tmp_path / "game/tools/rocks.py", EXAMPLES[0].replace("#8d8a85", "#ff0000"))
    assert ui.editor.service(Bar).tool.name == "Scatter rocks"
    ui.click(view.at(1, 0, 0))
    assert tuple(ui.scene.root.children[-1].get(gr.MeshRenderer).color)[:3] == (1, 0, 0)


@pytest.mark.no_views
def test_a_command_is_one_step_with_a_shortcut_and_can_be_disabled(ui, tmp_path):
    run_plugin(ui, tmp_path / "game", example("@plugin.command"))
    ui.press("Ctrl+Alt+G")
    assert steps(ui) == []
    ui.scene.create("Table", gr.MeshRenderer(), scale=(9, 2, 9))
    second = ui.scene.create("Big", gr.MeshRenderer(), position=(3, 7, 0), scale=(2, 2, 2))
    ui.select(ui.scene["Cube"], second)
    ui.press("Ctrl+Alt+G")
    assert (ui.scene["Cube"].position.y, second.position.y, steps(ui)[1:]) == (1.5, 2, ["Lower onto the ground"])
    ui.press("Ctrl+Z")
    assert (ui.scene["Cube"].position.y, second.position.y) == (3, 7)


def test_an_overlay_draws_until_it_is_switched_off(ui, view, tmp_path):
    run_plugin(ui, tmp_path / "game", example("@plugin.overlay"))
    view.look()
    ui.select(ui.scene["Cube"])
    ui.press("Q")

    def is_green():
        return bool((np.abs(view.picture()(0, 0.7, 0, reach=2) - (0x4C, 0xC3, 0x8A)).max(axis=1) < 25).any())

    assert is_green()
    ui.menu("View", "Show", "Heights")
    assert not is_green()


def test_every_shape_is_drawn_where_it_is_asked_for(ui, view, tmp_path):
    body = """
    @plugin.overlay("Shapes")
    def shapes(view):
        view.box((1, 1, 1), (2, 2, 2), "#ff0000", 4)
        view.circle((-2, 1, 0), 1, (0, 0, 1), (0, 0, 1), 4)
        view.lines([[(0, 1, 3), (1, 1, 3)]], "#ff00ff", 4)
        view.lines([])
    """
    run_plugin(ui, tmp_path / "game", source(body))
    view.look()
    around = view.picture()
    for point, color in [((1.5, 2, 2), (255, 0, 0)), ((-3, 1, 0), (0, 0, 255)), ((0.5, 1, 3), (255, 0, 255))]:
        assert np.abs(around(*point, reach=1) - color).max(axis=1).min() < 20


def test_a_tool_hears_the_whole_stroke_and_escape_takes_it_back(ui, view, tmp_path):
    body = """
    @plugin.tool("Tag", shortcut="shift + k")
    class Tag(Tool):
        name = "Pin"
        def options(self):
            if imgui.button("Flags"):
                self.name = "Flag"
        def press(self, view):
            hit, (origin, direction) = view.surface(), view.ray
            assert plugin.raycast(origin, direction).object is hit.object
            assert plugin.raycast(origin, direction, ignore=[hit.object]) is None
            plugin.scene.create(self.name, position=hit.point + hit.normal, tags=[hit.object.name])
        def release(self, view):
            plugin.undo_label(f"Plant a {self.name}")
        def cancel(self):
            plugin.message(f"Cancelled, leaving {len(plugin.scene.root.children)}")
    """
    run_plugin(ui, tmp_path / "game", source(body))
    view.look(target=(0, 3, 0))
    ui.press("Shift+K")
    ui.click(view.at(0, 3.5, 0))
    assert np.allclose(ui.scene["Pin"].position, (0, 4.5, 0), atol=0.05)
    assert (list(ui.scene["Pin"].tags), steps(ui)) == (["Cube"], ["Plant a Pin"])
    ui.click("Flags")
    ui.drag(view.at(0, 3.5, 0), view.at(1, 3.5, 0), steps=1, release=False)
    assert "Flag" in ui.scene
    ui.press("Escape")
    ui.button(False)
    assert (steps(ui), ui.messages("info")[-1]) == (["Plant a Pin"], "Cancelled, leaving 3")


@pytest.mark.no_views
def test_a_section_edits_every_selected_component_in_one_named_step(ui, tmp_path):
    run_plugin(ui, tmp_path / "game", example("@plugin.section"))
    lamps = [ui.scene["Lamp"], ui.scene.create("Other", gr.Light3D())]
    ui.select(*lamps)
    ui.click("Candle")
    assert ([lamp.get(gr.Light3D).intensity for lamp in lamps], steps(ui)[1:]) == ([4, 4], ["Make a candle"])


@pytest.mark.no_views
def test_a_section_can_be_for_a_script_and_can_destroy_its_object(ui, tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/door.py").write_text("import greenroom as gr\nclass Door(gr.Script):\n    width: float = 2\n")
    body = """
    from door import Door
    @plugin.command("Make a door")
    def make():
        plugin.selection = [plugin.scene.create("Door", Door(width=3), gr.Camera())]
    @plugin.section(Door)
    def section(doors):
        if imgui.button(f"Remove {doors[0].width:g} m"):
            doors[0].object.destroy()
    """
    run_plugin(ui, tmp_path / "game", source(body))
    ui.menu("Tools", "Make a door")
    ui.press("Ctrl+S")
    assert '"../door.py:Door":{"width":3.0}' in (tmp_path / "game/levels/one.scene.json").read_text()
    ui.click("Remove 3 m")
    assert "Door" not in ui.scene
    ui.press("Ctrl+Z")
    assert ui.find("Remove 3 m")


@pytest.mark.no_views
def test_a_drag_in_a_panel_is_one_step_and_the_panel_is_docked(ui, tmp_path):
    body = """
    @plugin.panel("50% ## up", dock="right")
    def panel():
        cube = plugin.scene["Cube"]
        changed, y = imgui.slider_float("##Height", cube.position.y, 0, 10)
        if changed:
            cube.position.y = y
            plugin.undo_label("Lift")
    """
    run_plugin(ui, tmp_path / "game", source(body))
    ui.menu("Window", "50% ## up")
    ui.menu("Window", "50% ## up")
    slider = ui.find("Height")
    ui.drag(slider.at(0.4), slider.at(0.99))
    assert (ui.scene["Cube"].position.y, steps(ui)) == (10, ["Lift"])
    find = imgui.internal.find_window_by_name
    assert find(slider.window).dock_id == find("###Inspector").dock_id != 0


def test_an_import_leaves_ordinary_objects_that_need_no_plugin(ui, view, tmp_path):
    run_plugin(ui, tmp_path / "game", example("@plugin.importer"))
    view.look()
    (route := tmp_path / "game/levels/Über route.CSV").write_bytes("\ufeffStart,0,0,0\r\nEnd,4,0,1\r\n".encode())
    ui.move(view.at(2, 0, 2))
    ui.drop(route)
    assert (ui.selected, steps(ui)) == (["Über route"], ["Import Über route.CSV"])
    assert np.allclose(ui.scene["Über route"]["Start"].world_position, (2, 0, 2), atol=0.05)
    ui.menu("File", "Import…")
    ui.click("Über route.CSV", count=2)
    assert len(ui.scene.root.children) == 4
    route.write_text("Start,0,0,0\nEnd,four,0,1\n")
    ui.drop(route)
    (error,) = ui.take_errors()
    assert ("'four'" in error, "kit.py, line" in error, len(ui.scene.root.children)) == (True, True, 4)
    ui.press("Ctrl+S")
    route.unlink()
    (tmp_path / "game/tools/kit.py").unlink()
    loaded = gr.Scene.load(tmp_path / "game/levels/one.scene.json")
    assert (loaded.problems, loaded["Über route"]["End"].position) == ([], (4, 0, 1))


def test_the_assets_panel_lists_and_imports_a_plugins_format(ui, view, tmp_path):
    (tmp_path / "game/levels").mkdir(parents=True)
    (tmp_path / "game/levels/route.csv").write_text("Start,0,0,0")
    run_plugin(ui, tmp_path / "game", example("@plugin.importer"))
    view.look()
    ui.editor.service(AssetBrowser).search("route")
    ui.editor.layout.show(ui.editor.service(AssetBrowser))
    ui.until(lambda: ui.find_all("levels/route.csv", "Tiles"))
    ui.drag("levels/route.csv", view.at(3, 0, 1), "Assets", steps=2)
    assert np.allclose(ui.scene["route"]["Start"].world_position, (3, 0, 1), atol=0.05)
    ui.click("levels/route.csv", "Assets", count=2)
    assert steps(ui) == ["Import route.csv"] * 2


@pytest.mark.no_views
def test_a_thread_hands_its_edits_over_and_play_edits_only_the_copy(ui, tmp_path):
    body = """
    import threading
    def add():
        plugin.scene.create(f"{plugin.project.name} {plugin.playing}")
    @plugin.command("Fetch")
    def fetch():
        threading.Thread(target=plugin.later, args=("Fetched", add), name="fetch").start()
    """
    run_plugin(ui, tmp_path / "game", source(body))
    for name in ("game False", "game True"):
        ui.menu("Tools", "Fetch")
        ui.until(lambda name=name: name in ui.scene and "fetch" not in [each.name for each in threading.enumerate()])
        assert steps(ui) == ["Fetched"]
        ui.press("F5")
    assert "game True" not in ui.editor.document.scene


def test_importing_the_package_and_the_command_line_load_no_imgui():
    program = "import sys, greenroom.editor, greenroom.editor.cli.main; assert 'imgui_bundle' not in sys.modules"
    subprocess.run([sys.executable, "-I", "-c", program], check=True)
