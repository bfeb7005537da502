import numpy as np
import PIL.Image
import pytest

import greenroom as gr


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
