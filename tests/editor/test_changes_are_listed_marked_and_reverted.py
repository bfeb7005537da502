import subprocess

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.placing.pivots import move_pivots
from greenroom.editor.ui.panels.changes.marks import ADDED, row_marks
from greenroom.editor.ui.panels.changes.panel import Changes
from greenroom.editor.ui.panels.changes.tracking import Tracking
from greenroom.editor.ui.panels.hierarchy.panel import Hierarchy
from greenroom.editor.ui.services.files import Files
from support.viewport import ViewportDriver, cubes


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def open_changes(ui, scene, name="level.scene.json", **pose):
    scene.save(name)
    ui.editor.service(Files).show(Document.open(name))
    view = ViewportDriver(ui)
    view.look(**pose)
    view.stage.preferences.grid = False
    ui.menu("Window", "Changes")
    return view


def rows(ui):
    """The words of each row, without its icon."""
    ui.frames(3)
    found = []
    for item in (each for each in ui.items if "Changes/" in each.window):
        if item.kind == "selectable":
            found.append([])
        if found and item.names[0] not in ("", ADDED.icon):
            found[-1].append(item.names[0])
    return [" | ".join(row) for row in found]


def marks(ui, obj, is_open=False):
    return [mark.meaning for mark in row_marks(ui.editor.service(Tracking).tracked, obj, is_open)]


def test_each_kind_of_change_is_a_row_and_each_revert_is_an_undo_step(ui):
    open_changes(ui, cubes(Barrel=(2, 0, 0), Crate=(0, 0, 0), Door=(4, 0, 0)))
    assert ui.shows("Nothing differs from the saved file.")
    scene = ui.scene
    scene["Barrel"].get(gr.MeshRenderer).color = "#ff0000"
    scene["Crate"].position = (1, 0, 2.5)
    scene["Door"].destroy()
    scene.create("Eye ##1 %s").create("Lid")
    listed = [
        "Barrel | MeshRenderer.color | #FFFFFF | #FF0000",
        "Crate | Moved | (0, 0, 0) | (1, 0, 2.5)",
        'Door | Removed from "Scene"',
        'Eye ##1 %s | Added to "Scene", with 1 below it',
    ]
    assert rows(ui) == listed
    for left in range(1, 5):
        ui.click(ui.find_all("Revert", "Changes")[0])
        assert rows(ui) == listed[left:]
    assert ui.document.engine.to_bytes(ui.document.path) == ui.document.on_disk
    assert ViewportDriver(ui).steps[1:] == ["Revert Barrel", "Revert Crate", "Revert Door", "Revert Eye ##1 %s"]
    ui.press("Ctrl+Z")
    assert rows(ui) == listed[3:]
    ui.press("Ctrl+S")
    assert rows(ui) == []


def test_overrides_tiles_and_ground_are_listed_and_revert_all_is_one_step(ui):
    cubes(Bulb=(0, 1, 0)).save("lamp.scene.json")
    scene = gr.Scene()
    scene.instantiate("lamp.scene.json")
    scene.create("Ground", gr.Landscape(resolution=33))
    scene.create("Tiles", gr.TileMap())
    open_changes(ui, scene)
    ui.scene["lamp"]["Bulb"].position = (0, 2, 0)
    ui.scene["Ground"].get(gr.Landscape).sculpt("raise", (0, 0), 1.2, hardness=1)
    ui.scene["Tiles"].get(gr.TileMap).set_tile(3, 4, 1)
    listed = [
        "Bulb | Moved (override) | (0, 1, 0) | (0, 2, 0)",
        "Ground | Landscape.heights: 5 heights changed",
        "Tiles | TileMap.cells: 1 tile changed",
    ]
    assert rows(ui) == listed
    ui.click("Revert all")
    assert ui.document.engine.to_bytes(ui.document.path) == ui.document.on_disk
    ui.press("Ctrl+Z")
    assert rows(ui) == listed


def test_a_scripts_fields_are_compared_and_reverted(ui, tmp_path):
    (tmp_path / "spin.py").write_text("import greenroom as gr\nclass Spin(gr.Script):\n    speed: float = 1.0\n")
    (tmp_path / "level.scene.json").write_text(
        '{"format":"greenroom-scene","version":1,"objects":[{"id":"0000000000000001","name":"Scene"},'
        '{"id":"0000000000000002","parent":"0000000000000001","name":"Top","components":{"spin.py:Spin":{"speed":3}}}]}'
    )
    document = Document.open("level.scene.json")
    script = document.simulation.scripts.load(document.scene["Top"].components[0])
    ui.editor.service(Files).show(document)
    ui.menu("Window", "Changes")
    script.speed = 5
    assert rows(ui) == ["Top | Spin.speed | 3 | 5"]
    ui.click("Revert", "Changes")
    assert (script.speed, rows(ui)) == (3, [])


def test_a_changed_prefab_is_no_change_of_the_scene(ui):
    (lamp := cubes(Bulb=(0, 1, 0), Shade=(0, 2, 0))).save("lamp.scene.json")
    scene = gr.Scene()
    scene.instantiate("lamp.scene.json")
    open_changes(ui, scene)
    lamp["Bulb"].position = (5, 5, 5)
    lamp["Shade"].destroy()
    lamp.create("Switch")
    lamp.save()
    ui.until(lambda: "Switch" in ui.scene["lamp"])
    assert rows(ui) == []


def test_the_hierarchy_marks_changes_and_a_folded_parent_shows_those_below(ui):
    scene = cubes(House=(0, 0, 0), Shed=(3, 0, 0), Tree=(6, 0, 0))
    scene["House"].create("Room").create("Chair")
    scene["Shed"].create("Rake")
    open_changes(ui, scene)

    def amber_pixels(name):
        left, top, right, bottom = map(int, ui.find(name, "Hierarchy").box)
        return int((np.abs(ui.picture()[top:bottom, left:right] - np.array([0xF0, 0xB8, 0x49])).max(axis=2) < 40).sum())

    ui.editor.service(Hierarchy).view.outline.set_open(ui.scene["House"], False)
    ui.frames(2)
    assert amber_pixels("House") == 0
    ui.scene["Chair"].name = "Stool"
    ui.scene["Rake"].destroy()
    ui.frames(3)
    assert (amber_pixels("House") > 0, amber_pixels("Tree")) == (True, 0)
    assert marks(ui, ui.scene["House"]) == ["Something below it changed"]
    assert marks(ui, ui.scene["House"], is_open=True) == []
    assert marks(ui, ui.scene["Stool"]) == ["Changed"]
    assert marks(ui, ui.scene["Shed"]) == ["A child was removed"]
    ui.menu("Window", "Changes")
    assert amber_pixels("House") == 0


def test_ghosts_have_the_real_shape_at_the_old_pose(ui):
    scene = cubes(Ball=(-2, 0, 0), Crate=(2, 0, 0), Still=(0, 0, 0))
    scene["Ball"].get(gr.MeshRenderer).mesh = "builtin:sphere"
    view = open_changes(ui, scene, yaw=0.0, pitch=0.0, orthographic=True)
    ui.scene["Ball"].position.y = 50
    ui.scene["Crate"].destroy()
    ui.frames(3)
    shown = view.picture()
    ui.click("Ghosts")
    plain = view.picture()

    def tint(*point):
        return (shown(*point) - plain(*point))[0]

    assert tint(-2.25, -0.25, 0)[2] > tint(-2.25, -0.25, 0)[0] + 30
    assert not tint(-2.44, -0.44, 0).any(), "the corner of the ball's box is outside the ball"
    assert tint(2.4, -0.4, 0)[0] > tint(2.4, -0.4, 0)[2] + 30
    assert not tint(0.2, 0.2, 0).any()


def test_what_a_pivot_move_left_in_place_has_no_ghost(ui):
    scene = cubes(Crate=(-2, 0, 0))
    scene.create("Group", position=(2, 0, 0)).create("Shelf").create("Box", gr.MeshRenderer())
    view = open_changes(ui, scene, yaw=0.0, pitch=0.0, orthographic=True)
    with ui.editor.document.history.step("Move the pivots"):
        move_pivots(ui.editor.document, [ui.scene["Crate"], ui.scene["Group"]], np.array([0, 1.5, 0]))
    ui.frames(3)
    shown = view.picture()
    ui.click("Ghosts")
    plain = view.picture()
    assert not any((shown(x, -0.3, 0) - plain(x, -0.3, 0)).any() for x in (-2.3, 2.3))


def test_a_tilesets_noted_size_is_put_in_words(ui):
    scene = gr.Scene()
    scene.create("Tiles", gr.TileMap())
    open_changes(ui, scene)
    ui.scene["Tiles"].get(gr.TileMap).sheet_sizes = [(64, 32)]
    ui.frames(3)
    assert ["Size of the tileset" in row and "64 \u00d7 32 px" in row for row in rows(ui)] == [True]


def test_sprites_and_tiles_have_ghosts_too(ui):
    scene = gr.Scene()
    scene.create("Hero", gr.Sprite(), position=(-2, 0, 0))
    scene.create("Tiles", gr.TileMap()).get(gr.TileMap).set_tile(1, 0, 1)
    view = open_changes(ui, scene, yaw=0.0, pitch=0.0, orthographic=True)
    ui.scene["Hero"].destroy()
    ui.scene["Tiles"].destroy()
    ui.frames(3)
    around = view.picture()
    reds = [around(*point)[0] @ (1, 0, -1) > 30 for point in ((-2.3, 0.3, 0), (1.5, 0.5, 0), (2.5, 0.5, 0))]
    assert reds == [True, True, False]


def test_a_drag_shows_at_once_and_escape_takes_it_off_the_list(ui):
    view = open_changes(ui, cubes(Crate=(0, 0, 0)))
    ui.select(ui.scene["Crate"])
    view.slide("Move X", (2, 0, 0), release=False)
    assert [row[:25] for row in rows(ui)] == ["Crate | Moved | (0, 0, 0)"]
    ui.press("Escape")
    ui.button(False)
    assert rows(ui) == []


def test_a_click_selects_and_frames_even_what_was_removed(ui):
    view = open_changes(ui, cubes(Crate=(40, 0, 0), Door=(0, 0, -70)))
    ui.scene["Crate"].position.x = 44
    ui.scene["Door"].destroy()
    ui.frames(3)
    ui.click("Crate", "Changes")
    assert (ui.selected, view.stage.camera.goal.target) == (["Crate"], pytest.approx((42, 0, 0)))
    ui.click("Door", "Changes")
    assert (ui.selected, view.stage.camera.goal.target) == ([], pytest.approx((0, 0, -70)))


def test_head_is_followed_and_each_obstacle_is_a_sentence(ui):
    ui.menu("Window", "Changes")
    assert ui.shows("This scene has not been saved yet")
    ui.menu("Window", "Changes")
    open_changes(ui, cubes(Crate=(0, 0, 0)), "lével 1.scene.json")
    ui.click("Git HEAD")
    assert ui.shows("lével 1.scene.json is not in a git repository.")
    git("init")
    ui.until(lambda: ui.shows("This repository has no commit yet."))
    git("commit", "--allow-empty", "-m", "Start")
    ui.until(lambda: ui.shows("lével 1.scene.json has not been committed yet."))
    git("add", "lével 1.scene.json")
    git("commit", "-m", "Add")
    ui.until(lambda: ui.shows("Nothing differs from HEAD."))
    ui.scene["Crate"].name = "Box"
    ui.press("Ctrl+S")
    assert rows(ui) == ['Box | Renamed | "Crate" | "Box"']
    git("commit", "-am", "Rename")
    ui.until(lambda: ui.shows("Nothing differs from HEAD."))


def test_a_committed_file_with_a_bom_and_crlf_is_no_change_and_a_broken_one_is_explained(ui, tmp_path):
    cubes(Crate=(0, 0, 0)).save(path := tmp_path / "level.scene.json")
    clean = path.read_bytes()
    git("init")
    for content in (clean[:40], b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n")):
        path.write_bytes(content)
        git("-c", "core.autocrlf=false", "add", path.name)
        git("commit", "-m", "Edit")
    path.write_bytes(clean)
    ui.editor.service(Files).show(Document.open(str(path)))
    ui.menu("Window", "Changes")
    ui.click("Git HEAD")
    assert ui.shows("Nothing differs from HEAD.")
    git("reset", "--soft", "HEAD~")
    ui.until(lambda: ui.shows("The committed version cannot be read."))


def test_a_closed_panel_keeps_nothing_and_hears_nothing(ui):
    open_changes(ui, cubes(Crate=(0, 0, 0)))
    listeners = len(ui.document.history.on_played)
    ui.editor.layout.hide(ui.editor.service(Changes))
    ui.frames(2)
    assert len(ui.document.history.on_played) == listeners - 1
    assert ui.editor.service(Tracking).tracked.comparison is None


def test_a_mark_is_explained_only_under_the_mouse(ui):
    open_changes(ui, cubes(Crate=(0, 0, 0)))
    ui.scene["Crate"].position.x = 1
    row, explained = ui.find("Crate", "Hierarchy"), []
    for step in range(4, 20):
        ui.move(row.at(step / 20))
        ui.frames(3, dt=0.5)
        explained.append(ui.shows("Changed", "Tooltip"))
    assert not explained[0] and any(explained)
