import gc
import sys
import sysconfig

import pytest
from imgui_bundle import imgui

from greenroom.editor.model.scripts import Trust
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.plugins.host import Host
from support.plugins import labels, make_project, open_scene, run_plugin, save, source, steps
from support.viewport import ViewportDriver

no_views = pytest.mark.no_views
EVERYTHING = """
plugin.settings["loads"] = plugin.settings.get("loads", 0) + 1
plugin.command("Make VERSION", shortcut="Ctrl+Alt+J")(lambda: plugin.scene.create("VERSION"))
plugin.panel("Kit")(lambda: imgui.text(f"Panel VERSION, load {plugin.settings['loads']}"))
plugin.tool("Brush", shortcut="Alt+K")(Tool)
plugin.overlay("Marks")(lambda view: None)
plugin.section(gr.Light3D)(lambda lights: imgui.text("Section VERSION"))
plugin.importer(".kit")(lambda path, root: root.create("Imported VERSION"))
plugin.on_unload(lambda: print("Unloaded VERSION"))
"""


def version(name):
    return source(EVERYTHING.replace("VERSION", name))


def marking(file):
    return f"open({str(file)!r}, 'w').close()\n" + source('plugin.command("Hello")(print)')


@no_views
def test_nothing_runs_before_the_project_is_trusted(ui, tmp_path, cli):
    scene = make_project(tmp_path / "game", {"kit é.py": marking(ran := tmp_path / "ran")})
    open_scene(ui, scene)
    ui.editor.tell_services("poll")
    ui.menu("Tools", "Reload plug-ins")
    ui.click("Plug-ins are not loaded")
    ui.click("Cancel")
    assert (ran.exists(), len(ui.messages("warning"))) == (False, 1)
    ui.menu("Tools", "Load plug-ins…")
    ui.click("Trust and run")
    assert (ran.exists(), labels(ui)) == (True, ["Hello"])
    ran.unlink()
    assert (cli("check", scene).code, ran.exists()) == (0, False)


@no_views
def test_a_project_that_is_not_trusted_cannot_run_the_files_of_one_that_is(ui, tmp_path):
    make_project(tmp_path / "mine", {"clean.py": marking(ran := tmp_path / "ran")})
    Trust(ui.editor.settings).grant([str(tmp_path / "mine")])
    scene = make_project(tmp_path / "theirs", {})
    (tmp_path / "theirs/greenroom.toml").write_text('plugins = ["../mine/clean.py"]')
    open_scene(ui, scene)
    assert (ran.exists(), len(ui.messages("warning"))) == (False, 1)


@no_views
def test_the_switch_keeps_every_plugin_off(ui, tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_NO_PLUGINS", "1")
    run_plugin(ui, tmp_path / "game", marking(tmp_path / "ran"))
    assert not (tmp_path / "ran").exists()


@no_views
def test_a_save_replaces_every_part_and_leaves_nothing_behind(ui, tmp_path):
    file = run_plugin(ui, tmp_path / "game", version("A"))
    find, count = imgui.internal.find_window_by_name, len(ui.editor.commands())
    imgui.internal.dock_builder_dock_window("###Kit", find("###Hierarchy").dock_id)
    ui.select(ui.scene["Lamp"])
    ui.press("Alt+K")
    for name in ("BB", "CCC"):
        save(ui, file, version(name))
    ui.press("Ctrl+Alt+J")
    assert [item.label for item in ui.items if item.label.startswith("Section")] == ["Section CCC"]
    (tmp_path / "a.kit").touch()
    ui.drop(tmp_path / "a.kit")
    assert [obj.name for obj in ui.scene.walk()][-3:] == ["CCC", "a", "Imported CCC"]
    assert (len(ui.editor.commands()), ui.editor.service(Bar).tool.name) == (count, "Brush")
    assert (ui.messages("print"), ui.messages("warning")) == (["Unloaded A", "Unloaded BB"], [])
    assert find("###Kit").dock_id == find("###Hierarchy").dock_id
    gc.collect()
    assert sum(type(each) is Host and each.editor is ui.editor for each in gc.get_objects()) == 1

    ui.press("Ctrl+S")
    ui.restart()
    open_scene(ui, tmp_path / "game/levels/one.scene.json")
    assert find("###Kit").dock_id == find("###Hierarchy").dock_id
    ui.menu("Window", "Kit")
    ui.menu("Window", "Kit")
    assert ui.shows("Panel CCC, load 4")


@no_views
def test_a_projects_plugins_go_with_it_and_come_back(ui, tmp_path):
    run_plugin(ui, tmp_path / "game", version("A"))
    ui.press("Alt+K")
    ui.editor.layout.show(ui.editor.service(AssetBrowser))
    open_scene(ui, make_project(tmp_path / "other", {}))
    ui.press("Ctrl+Alt+J")
    assert (labels(ui), steps(ui), ui.editor.service(Bar).tool.name) == ([], [], "Move")
    assert "Kit" not in labels(ui, "Window")
    ui.click("Cube", "Hierarchy")
    assert not [name for name, each in sys.modules.items() if str(tmp_path) in str(vars(each).get("__file__"))]
    open_scene(ui, tmp_path / "game/levels/one.scene.json")
    ui.frames(3)
    assert (labels(ui), ui.shows("Panel A")) == (["Make A"], False)
    save(ui, tmp_path / "game/greenroom.toml", "plugins = 'tools/kit.py'")
    assert ("must be a list" in ui.take_errors()[0], labels(ui)) == (True, ["Make A"])
    save(ui, tmp_path / "game/greenroom.toml", "plugins = ['gone.py']")
    assert ("gone.py" in ui.take_errors()[0], labels(ui)) == (True, [])


@no_views
def test_a_broken_save_keeps_the_last_good_version(ui, tmp_path):
    file = run_plugin(ui, tmp_path / "game", version("A"))
    for text, told in [
        (source("def ("), f"({file.as_posix()}, line 5)"),
        (version("B") + "    1 / 0\n", f"({file.as_posix()}, line 13)"),
        ("", "no function `register(plugin)`"),
        (source("raise SystemExit"), "SystemExit"),
        (source('plugin.scene.create("Half")\nplugin.panel("Inspector")'), "has 'Inspector' already"),
        (source("@plugin.command\ndef go(): pass"), "takes a name"),
        (source('plugin.command("Go", shortcut="Ctrl+Banana")'), "is not a shortcut"),
        (source('plugin.command("Go", shortcut="Ctrl")'), "is not a shortcut"),
        (source('plugin.command("Go", menu="Mine")'), "must begin with"),
        (source('plugin.tool("Go", icon="seedlin")'), "Did you mean 'seedling'"),
        (source('plugin.importer(".GLB")'), "an importer already"),
    ]:
        save(ui, file, text)
        ui.editor.tell_services("poll")
        ui.frames()
        (error,) = [each for each in ui.editor.messages.all if each.level == "error"]
        assert (told in error.text, error.count, labels(ui)) == (True, 1, ["Make A"]), error.text
        ui.take_errors()
    ui.press("Ctrl+Alt+J")
    assert [obj.name for obj in ui.scene.root.children] == ["Cube", "Lamp", "A"]


@no_views
def test_a_file_that_it_imports_is_followed_however_it_is_saved(ui, tmp_path):
    (tmp_path / "game").mkdir()
    (names := tmp_path / "game/names.py").write_text("LABEL = 'One'")
    file = run_plugin(ui, tmp_path / "game", "import names\n" + source("plugin.command(names.LABEL)(print)"))
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    save(ui, names, "LABEL = ")
    assert (f"({names.as_posix()}, line 1)" in ui.take_errors()[0], labels(ui)) == (True, ["One"])
    save(ui, names, "LABEL = 'Três'")
    assert labels(ui) == ["Três"]


@no_views
def test_a_command_that_raises_halfway_changes_nothing(ui, tmp_path):
    body = """
    @plugin.command("Wreck")
    def wreck():
        plugin.scene["Cube"].destroy()
        plugin.selection = [plugin.scene.create("New")]
        plugin.scene["Lamp"].position = "up"
    """
    file = run_plugin(ui, tmp_path / "game", source(body))
    ui.select(ui.scene["Cube"])
    ui.menu("Tools", "Wreck")
    (error,) = ui.take_errors()
    assert error.startswith("kit.py, Wreck: ") and f"({file.as_posix()}, line 9)" in error
    assert ([obj.name for obj in ui.scene.root.children], ui.selected) == (["Cube", "Lamp"], ["Cube"])
    assert (steps(ui), ui.document.unsaved) == ([], False)


def test_a_stroke_that_raises_is_taken_back(ui, tmp_path):
    body = """
    @plugin.tool("Brush", shortcut="Alt+K")
    class Brush(Tool):
        def drag(self, view):
            plugin.scene.create()
            assert view.surface().point.x < 1
    """
    file, view = run_plugin(ui, tmp_path / "game", source(body)), ViewportDriver(ui)
    view.look()
    ui.press("Alt+K")
    ui.drag(view.at(0, 0, 0), view.at(4, 0, 0), steps=2)
    (error,) = ui.take_errors()
    assert (f"({file.as_posix()}, line 9)" in error, len(ui.scene.root.children), steps(ui)) == (True, 2, [])


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("imgui.begin_child('a'); imgui.begin_table('t', 2); imgui.begin_disabled(); [][imgui.get_frame_count()]", 6),
        ("imgui.push_style_var(imgui.StyleVar_.alpha, 0.1); imgui.begin('Mine'); imgui.push_id('a')", 5),
        ("imgui.end()", 5),
        ("imgui.pop_id()", None),
    ],
)
def test_what_fails_in_every_frame_gives_one_message_and_leaves_the_editor_whole(ui, tmp_path, capfd, fault, line):
    body = f"""
    def fail(*_):
        {fault}
    plugin.panel("Kit")(fail)
    plugin.overlay("Marks")(fail)
    plugin.section(gr.Light3D)(fail)
    plugin.tool("Brush", shortcut="Alt+K")(type("Brush", (Tool,), dict(draw=fail, options=fail)))
    """
    file = run_plugin(ui, tmp_path / "game", source(body))
    ui.editor.layout.show(next(each for each in ui.editor.services if getattr(each, "title", "") == "Kit"))
    ui.select(ui.scene["Lamp"])
    ui.press("Alt+K")
    ui.frames(5)
    errors = [each for each in ui.editor.messages.all if each.level == "error"]
    assert [each.count for each in errors] == [1] * len(errors), [each.text for each in errors]
    assert all(each.text.startswith("kit.py, ") for each in errors)
    if line:
        assert [f"({file.as_posix()}, line {line})" in each.text for each in errors] == [True] * 5
        assert ui.shows(f"line {line}", "Kit")
    ui.enter("name", "Sun", "Inspector")
    assert (imgui.get_style().alpha, ui.selected) == (1, ["Sun"])
    assert "imgui-error" not in "".join(capfd.readouterr())
    ui.take_errors()


@no_views
def test_a_shortcut_that_is_in_use_stays_with_its_owner(ui, tmp_path):
    body = """
    plugin.command("Mine", shortcut="ctrl+z")(lambda: plugin.scene.create("Mine"))
    plugin.command("First", shortcut="Ctrl+Alt+J")(lambda: plugin.scene.create("First"))
    plugin.command("Second", shortcut="Alt+Ctrl+J")(lambda: plugin.scene.create("Second"))
    """
    run_plugin(ui, tmp_path / "game", source(body))
    assert ui.messages("warning") == [
        "kit.py: Ctrl+Z belongs to 'Undo', so 'Mine' has no shortcut.",
        "kit.py: Ctrl+Alt+J belongs to 'First', so 'Second' has no shortcut.",
    ]
    ui.press("Ctrl+Alt+J")
    assert steps(ui) == ["First"]
    ui.press("Ctrl+Z")
    assert steps(ui) == []


@no_views
def test_settings_that_are_not_json_are_reported_and_spoil_no_others(ui, tmp_path):
    run_plugin(ui, tmp_path / "game", source('plugin.settings["scene"] = plugin.scene'))
    for _ in range(2):
        ui.editor.tell_services("poll")
    assert [each.count for each in ui.editor.messages.all if "settings are not saved" in each.text] == [1]
    ui.editor.settings.set("zoom", 1.25)
    ui.restart()
    assert ui.editor.settings.get("zoom", 1.0) == 1.25


@no_views
def test_an_installed_package_is_found_by_its_entry_point_and_reloads(ui, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (info := site / "rock_tools-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: rock-tools\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[greenroom.plugins]\nrocks = rock_tools\nbroken = no_such_module:go\n")
    (file := site / "rock_tools.py").write_text(source('plugin.command("One")(lambda: 1 / 0)'))
    monkeypatch.syspath_prepend(site)
    get_path = sysconfig.get_path
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(site) if name == "purelib" else get_path(name))
    ui.restart()
    assert ("no_such_module" in ui.take_errors()[0], labels(ui)) == (True, ["One"])
    open_scene(ui, make_project(tmp_path / "game", {}))
    ui.menu("Tools", "One")
    assert f"rocks, One: ZeroDivisionError: division by zero ({file.as_posix()}, line 5)" in ui.take_errors()[0]
    save(ui, file, source("def ("))
    assert (f"({file.as_posix()}, line 5)" in ui.take_errors()[0], labels(ui)) == (True, ["One"])
    for label in ("Two", "Six"):
        save(ui, file, source(f'plugin.command("{label}")(print)'))
        assert labels(ui) == [label]
    del sys.modules["rock_tools"]


@no_views
def test_a_good_reload_withdraws_the_error(ui, tmp_path):
    file = run_plugin(ui, tmp_path / "game", source("1 / 0"))
    assert any(each.level == "error" for each in ui.editor.messages.all)
    save(ui, file, source('plugin.command("Hello")(print)'))
    assert labels(ui) == ["Hello"] and not any(each.level == "error" for each in ui.editor.messages.all)
