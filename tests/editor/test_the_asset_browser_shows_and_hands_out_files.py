import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.files import Files


@pytest.fixture
def project(ui, tmp_path):
    (tmp_path / "props" / "small").mkdir(parents=True)
    PIL.Image.new("RGB", (4, 4), (0, 0, 255)).save(tmp_path / "blue ## 100%.png")
    (tmp_path / "broken.glb").write_bytes(b"nonsense")
    (tmp_path / "notes.docx").write_bytes(b"")
    save_crate(tmp_path / "crate.scene.json", "#ff0000")
    save_crate(tmp_path / "props" / "small" / "Tiny Crate.scene.json", "#ff0000")
    ui.click("The scene's folder", "Assets")
    return tmp_path


def save_crate(path, color):
    crate = gr.Scene()
    crate.create("Crate", gr.MeshRenderer(color=color))
    crate.save(path)


def tiles(ui):
    return [item.label[2:] for item in ui.items if item.kind == "selectable" and "Tiles" in item.window]


def tile(ui, name):
    return next(item for item in ui.items if item.label == f"##{name}")


def strongest_channel(ui, name):
    """Of the middle of a thumbnail, or None while that is grey."""
    x, y = tile(ui, name).at(0.5, 0.4)
    pixel = ui.picture()[round(y), round(x)].astype(int)
    return "rgb"[np.argmax(pixel)] if np.ptp(pixel) > 80 else None


def test_thumbnails_are_pictures_of_the_files_and_follow_them(ui, project):
    assert tiles(ui) == ["props", "blue ## 100%.png", "broken.glb", "crate.scene.json"]
    ui.until(lambda: strongest_channel(ui, "crate.scene.json") == "r")
    ui.until(lambda: strongest_channel(ui, "blue ## 100%.png") == "b")
    save_crate(project / "crate.scene.json", "#00ff00")
    ui.until(lambda: strongest_channel(ui, "crate.scene.json") == "g")


def test_a_thumbnail_follows_a_prefab_inside_its_file(ui, project):
    outer = gr.Scene()
    outer.instantiate(project / "crate.scene.json")
    outer.save(project / "outer.scene.json")
    ui.until(lambda: "outer.scene.json" in tiles(ui) and strongest_channel(ui, "outer.scene.json") == "r")
    save_crate(project / "crate.scene.json", "#00ff00")
    ui.until(lambda: strongest_channel(ui, "outer.scene.json") == "g")


def test_a_level_is_seen_through_its_camera_and_a_prefab_from_outside(ui, project):
    scene = gr.Scene()
    scene.create("Sea", gr.MeshRenderer(color="#0000ff"), position=(0, -2, 0), scale=(500, 1, 500))
    scene.create("House", gr.MeshRenderer(color="#ff0000"))
    scene.create("Camera", gr.Camera(), position=(0, 0, 2))
    scene.save(project / "prefab.scene.json")
    scene.create("Sky", gr.Environment())
    scene.save(project / "level.scene.json")
    ui.until(lambda: "level.scene.json" in tiles(ui) and strongest_channel(ui, "level.scene.json") == "r")
    ui.until(lambda: strongest_channel(ui, "prefab.scene.json") == "b")


def test_the_thumbnail_of_glass_shows_its_tint(ui, project):
    glass = '{"format": "greenroom-material", "version": 1, "transmission": 1, "base_color": "#00ff00"}'
    (project / "bottle.material.json").write_text(glass)
    ui.until(lambda: "bottle.material.json" in tiles(ui) and strongest_channel(ui, "bottle.material.json") == "g")


def test_an_empty_scene_keeps_its_icon(ui, project):
    gr.Scene().save(project / "bare.scene.json")
    ui.until(lambda: "bare.scene.json" in tiles(ui) and strongest_channel(ui, "crate.scene.json") == "r")
    for _ in range(3):
        picture = ui.picture()
        ui.frames()
    (left, top), (right, bottom) = (map(round, tile(ui, "bare.scene.json").at(*at)) for at in ((0.2, 0.1), (0.8, 0.6)))
    assert np.ptp(picture[top:bottom, left:right, 0]) > 40


def test_a_search_looks_in_every_folder_below(ui, project):
    ui.enter("Search files", "crate SMALL", "Assets")
    assert tiles(ui) == ["props/small/Tiny Crate.scene.json"]


def test_folders_are_entered_and_left(ui, project):
    ui.click(tile(ui, "props"), count=2)
    assert tiles(ui) == ["small"]
    ui.click("Folder above", "Assets")
    assert "props" in tiles(ui)


def test_a_prefab_is_dragged_into_the_viewport_and_a_texture_onto_it(ui, project):
    middle = ui.size[0] / 2, ui.size[1] * 0.4
    ui.drag(tile(ui, "crate.scene.json"), middle)
    assert ui.selected == ["crate"]
    ui.click(tile(ui, "blue ## 100%.png"), count=2)
    assert ui.scene["crate"]["Crate"].get(gr.MeshRenderer).texture.endswith("blue ## 100%.png")
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert "crate" not in ui.scene


def test_the_path_is_a_row_of_buttons_that_can_be_typed_over(ui, project):
    ui.click("Type a path")
    ui.type("props/small")
    ui.press("Enter")
    assert tiles(ui) == ["Tiny Crate.scene.json"]
    assert not ui.shows(project.parent.name, "Assets")
    ui.click("props", "Assets")
    assert tiles(ui) == ["small"]
    ui.restart()
    assert tiles(ui) == ["small"]


def test_names_are_ordered_as_people_count(ui, project):
    names = ["wall.png", "wall-2.png", "wall-10.png", "Wall-corner.png"]
    for name in names:
        (project / "props" / name).write_bytes(b"")
    ui.click(tile(ui, "props"), count=2)
    assert tiles(ui) == ["small", *names]


def test_a_dragged_prefab_shows_the_room_that_it_will_take(ui, project):
    ui.until(lambda: strongest_channel(ui, "crate.scene.json") == "r")
    ui.drag(tile(ui, "crate.scene.json"), (ui.size[0] / 2, ui.size[1] * 0.45), release=False)
    (box,) = next(each for each in ui.editor.service(Stage).debug_draw.wires if len(each.segments) == 12).matrices
    ui.button(False)
    ui.settle()
    assert box == pytest.approx(np.column_stack([np.eye(3) / 2, ui.scene["crate"].position]), abs=1e-3)


def test_objects_dropped_here_become_a_prefab_that_a_double_click_enters(ui, project):
    ui.click(tile(ui, "props"), count=2)
    ui.drag(ui.find("Sun", "Hierarchy"), tile(ui, "small").at(3))
    ui.press("Enter")
    assert gr.Scene.load(project / "props" / "Sun.scene.json").root.get(gr.Light3D)
    level = ui.document
    ui.until(lambda: "Sun.scene.json" in tiles(ui))
    ui.click(tile(ui, "Sun.scene.json"), count=2)
    assert (ui.editor.home, ui.document.name) == (level, "Sun.scene.json")
    ui.click("The scene's folder", "Assets")
    assert "props" in tiles(ui)


def test_the_folders_menu_makes_folders_materials_and_scripts(ui, project):
    ui.click(tile(ui, "props"), count=2)
    for kind in ("folder", "material", "script"):
        ui.click(tile(ui, "small").at(6), button=1)
        ui.click(f"New {kind}…")
        ui.type(f"my_{kind}")
        ui.press("Enter")
    ui.until(lambda: tiles(ui) == ["my_folder", "small", "my_material.material.json", "my_script.py"], 10)


def test_a_press_soon_after_a_drag_is_no_double_click(ui, project):
    folder = tile(ui, "props")
    ui.drag(folder, folder.at(0.5, -3), steps=1, release=False)
    ui.button(False)
    ui.click(folder)
    assert "props" in tiles(ui)


def test_files_whose_names_end_alike_after_three_hashes_are_told_apart(ui, project):
    for name in ("a###1", "b###1"):
        save_crate(project / f"{name}.scene.json", "#ff0000")
    ui.click("The scene's folder", "Assets")
    ui.drag(tile(ui, "a###1.scene.json"), (ui.size[0] / 2, ui.size[1] * 0.4))
    assert ui.selected == ["a###1"]


def test_keys_in_the_panel_leave_the_selected_object_alone(ui, project):
    ui.select(crate := ui.scene.create("Crate"))
    ui.click(tile(ui, "broken.glb"))
    ui.press("F2")
    ui.type("Other")
    ui.press("Enter", "Delete", "Ctrl+X")
    assert crate.alive and crate.name == "Crate"


def test_a_scene_of_another_folder_takes_the_panel_out_of_a_subfolder(ui, project):
    (project / "other").mkdir()
    save_crate(project / "other" / "yard.scene.json", "#00ff00")
    ui.editor.service(Files).show(Document.open("crate.scene.json"))
    ui.frames(3)
    ui.click(tile(ui, "props").at(), count=2)
    assert tiles(ui) == ["small"]
    ui.editor.service(Files).show(Document.open("other/yard.scene.json"))
    ui.frames(3)
    assert tiles(ui) == ["yard.scene.json"]


def test_shortcuts_act_on_the_instance_after_a_drop_has_made_a_prefab(ui, project):
    ui.click(tile(ui, "props"), count=2)
    ui.drag(ui.find("Sun", "Hierarchy"), tile(ui, "small").at(3))
    ui.press("Enter")
    ui.press("Ctrl+D")
    assert ui.selected == ["Sun 2"] and ui.scene["Sun 2"].prefab
