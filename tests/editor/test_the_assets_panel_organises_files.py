import os
import subprocess
import sys

import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.services.files import Files

MATERIAL = '{"format": "greenroom-material", "version": 1, "base_color_texture": "../art/wood.png"}'


@pytest.fixture
def game(ui, tmp_path, monkeypatch):
    monkeypatch.setattr("greenroom.editor.ui.panels.assets.thumbnails._PICTURED", ())
    game = tmp_path / "game"
    for folder in ("art", "levels/extra", "props"):
        (game / folder).mkdir(parents=True)
    (game / "greenroom.toml").write_text('name = "Quest"')
    for name in ("brick", "moss", "stone", "wood"):
        PIL.Image.new("RGB", (2, 2)).save(game / f"art/{name}.png")
    (game / "props/oak.material.json").write_text(MATERIAL)
    for name in ("barrel", "crate"):
        prop = gr.Scene()
        prop.create("Body", gr.MeshRenderer(texture=game / "art/wood.png"))
        prop.save(game / f"props/{name}.scene.json")
    level = gr.Scene()
    level.create("Wall", gr.MeshRenderer(texture=game / "art/brick.png"))
    level.save(game / "levels/one.scene.json")
    ui.editor.service(Files).open(f"{game}/levels/one.scene.json")
    ui.settle()
    return game


def tiles(ui):
    return [item.label[2:] for item in ui.items if item.kind == "selectable" and "Tiles" in item.window]


def tile(ui, name):
    return ui.find(name, "Tiles")


def chosen(ui):
    return list(map(os.path.basename, ui.editor.service(AssetBrowser).selection.paths))


def choose(ui, name, command):
    ui.click(tile(ui, name), button=1)
    ui.click(command)


def texture_in(scene):
    return gr.Scene.load(scene)["Body"].get(gr.MeshRenderer).texture


def test_the_tree_shows_the_project_and_a_search_covers_it_and_follows_the_disk(ui, game):
    assert ui.shows("Quest", "Folders") and tiles(ui) == ["art", "levels", "props"]
    assert not ui.shows("extra", "Folders")
    ui.click("levels", "Folders", count=2)
    assert ui.shows("extra", "Folders") and tiles(ui) == ["extra", "one.scene.json"]
    ui.enter("Search files", "wood", "Assets")
    assert tiles(ui) == ["art/wood.png"]
    os.rename(game / "art/wood.png", game / "props/wooden.png")
    ui.until(lambda: tiles(ui) == ["props/wooden.png"], 10)


def test_a_picker_offers_files_from_the_whole_project(ui, game):
    ui.select(wall := ui.scene["Wall"])
    ui.click("texture", "Inspector")
    ui.type("moss")
    ui.press("Enter")
    assert wall.get(gr.MeshRenderer).texture == (game / "art/moss.png").as_posix()


def test_files_are_selected_by_mouse_and_keys(ui, game):
    ui.click("art", "Folders")
    ui.click(tile(ui, "moss.png"))
    ui.click(tile(ui, "wood.png"), keys="Shift")
    ui.click(tile(ui, "stone.png"), keys="Ctrl")
    assert chosen(ui) == ["moss.png", "wood.png"]
    ui.press("Left arrow", "Shift+Left arrow")
    assert chosen(ui) == ["brick.png", "moss.png"]
    ui.press("Ctrl+A")
    assert len(chosen(ui)) == 4 and ui.selected == []
    ui.press("Backspace", "End", "Enter")
    assert "crate.scene.json" in tiles(ui)


def test_a_rename_refuses_a_taken_name_and_scenes_follow_it(ui, game):
    ui.click("art", "Folders")
    ui.click(tile(ui, "brick.png"))
    ui.press("F2")
    for name, complaint in (("moss", "moss.png exists."), ("../up", "cannot hold '/'")):
        ui.type(name)
        ui.press("Enter")
        assert ui.shows(complaint)
    ui.type("red brick")
    ui.press("Enter")
    assert chosen(ui) == ["red brick.png"] and not (game / "art/brick.png").exists()
    assert ui.scene["Wall"].get(gr.MeshRenderer).texture == (game / "art/red brick.png").as_posix()
    ui.press("Ctrl+Z")
    assert "brick.png" in tiles(ui)


def test_several_files_are_dragged_to_the_viewport_and_to_a_folder(ui, game):
    ui.click("props", "Folders")
    ui.click(tile(ui, "barrel.scene.json"))
    ui.click(tile(ui, "crate.scene.json"), keys="Ctrl")
    ui.drag(tile(ui, "crate.scene.json"), (ui.size[0] / 2, ui.size[1] * 0.4))
    assert ui.selected == ["barrel", "crate"]
    ui.drag(tile(ui, "crate.scene.json"), ui.find("Quest", "Folders"))
    assert tiles(ui) == ["oak.material.json"]
    assert texture_in(game / "barrel.scene.json") == (game / "art/wood.png").as_posix()
    assert not ui.scene.problems


def test_copies_keep_working_paths(ui, game):
    ui.click("props", "Folders")
    ui.click(tile(ui, "crate.scene.json"))
    ui.press("Ctrl+D", "Ctrl+D")
    assert chosen(ui) == ["crate 3.scene.json"]
    ui.click(tile(ui, "oak.material.json"), keys="Ctrl")
    ui.press("Ctrl+C")
    ui.click("levels", "Folders")
    ui.click(tile(ui, "extra"), count=2)
    ui.press("Ctrl+V")
    assert tiles(ui) == ["crate 3.scene.json", "oak.material.json"]
    assert texture_in(game / "levels/extra/crate 3.scene.json") == (game / "art/wood.png").as_posix()
    assert '"../../art/wood.png"' in (game / "levels/extra/oak.material.json").read_text()
    ui.click("Quest", "Folders")
    ui.drag(tile(ui, "props"), ui.find("art", "Folders"), keys="Ctrl")
    assert texture_in(game / "art/props/crate.scene.json") == texture_in(game / "props/crate.scene.json")


def test_a_use_opens_its_scene_and_selects_the_object(ui, game):
    ui.click("art", "Folders")
    choose(ui, "wood.png", "Find uses")
    assert ui.shows("props/barrel.scene.json") and ui.shows("props/oak.material.json") and not ui.shows("levels/one")
    ui.click("props/crate.scene.json")
    assert (ui.document.name, ui.selected) == ("crate.scene.json", ["Body"])


def test_a_script_that_imports_another_is_a_use(ui, game):
    (game / "props/tuning.py").write_text("SPEED = 1")
    (game / "levels/door.py").write_text("from props.tuning import SPEED")
    ui.enter("Search files", ".py", "Assets")
    ui.until(lambda: len(tiles(ui)) == 2, 10)
    choose(ui, "props/tuning.py", "Find uses")
    ui.click("levels/door.py", "Uses")
    assert chosen(ui) == ["door.py"] and "one.scene.json" in tiles(ui)


def test_deleting_says_who_uses_a_file_and_goes_to_the_trash(ui, game, trash):
    ui.scene.create("Unsaved", gr.MeshRenderer(texture=game / "art/moss.png"))
    ui.click("art", "Folders")
    ui.click(tile(ui, "moss.png"))
    ui.press("Delete")
    assert ui.shows("levels/one.scene.json")
    ui.press("Enter")
    assert (game / "art/moss.png").exists()
    ui.click(tile(ui, "stone.png"))
    ui.press("Delete", "Enter")
    choose(ui, "wood.png", "Delete")
    ui.click("Delete anyway")
    assert tiles(ui) == ["brick.png", "moss.png"]
    assert sorted(each.name for each in trash.glob("*/*")) == ["stone.png", "wood.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the system's trash be put elsewhere")
def test_the_trash_is_the_desktops_own(tmp_path):
    (file := tmp_path / "old crate.png").write_bytes(b"pixels")
    program = "import sys; from greenroom.editor.model.file_operations import trash; trash(sys.argv[1])"
    places = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}
    subprocess.run([sys.executable, "-c", program, file], env=os.environ | places, check=True)
    assert not file.exists() and (tmp_path / "data/Trash/files/old crate.png").read_bytes() == b"pixels"
