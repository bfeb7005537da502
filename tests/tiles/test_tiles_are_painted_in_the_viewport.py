import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.tiled import layer, tmx


@pytest.fixture
def tiles(ui, view, sheet, tmp_path):
    """A selected layer, with the tool chosen through the inspector."""
    scene = gr.Scene()
    ground = scene.create("Ground", gr.TileMap(tileset=tmp_path / "sheet.png", tile_size=(4, 4)))
    view.load(scene, distance=14)
    ui.select(ground)
    ui.click("Paint in the viewport")
    assert view.pose.is_2d
    return ground.get(gr.TileMap)


@pytest.fixture
def stroke(ui, view):
    def drag(start, end=None, **options):
        ui.drag(*(view.at(x + 0.5, y + 0.5, 0) for x, y in (start, end or start)), steps=1, **options)

    return drag


def picture(tiles):
    """Cells (0, 0) to (5, 2), the top row first."""
    return ["".join(str(each or ".") for each in row) for row in tiles.get_tiles(0, 0, 6, 3)[::-1].tolist()]


def test_brush_rectangle_fill_erase_and_pick_are_one_undo_step_each(ui, view, tiles, stroke):
    palette = ui.find("Tiles", "Sheet")
    ui.click(palette.at(0.5, 0.75))
    stroke((0, 0), (5, 0))
    assert picture(tiles) == ["......", "......", "555555"]
    ui.drag(palette.at(0.1, 0.25), palette.at(0.5, 0.25), steps=1)
    ui.press("U")
    stroke((4, 2), (0, 1))
    assert picture(tiles) == ["12121.", "12121.", "555555"]
    ui.press("D")
    stroke((3, 0), (3, 1))
    ui.press("I")
    stroke((1, 1))
    ui.press("Shift+X", "G")
    stroke((0, 0))
    assert picture(tiles) == ["12121.", "121.1.", "222.55"]
    assert tiles.get_tile(2, 0, flips=True) == 2 | tiles.FLIP_X
    assert view.steps == ["Paint tiles", "Paint tiles", "Erase tiles", "Paint tiles"]
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert picture(tiles) == ["12121.", "12121.", "555555"]


def test_marked_tiles_move_onto_themselves_with_undo_and_redo(ui, view, tiles, stroke):
    tiles.set_tiles(0, 0, [[1, 2, 3, 6, 6], [4, 5, 6, 0, 0]])
    before, after = picture(tiles), [".456..", ".123..", "...66."]
    ui.press("M")
    stroke((0, 0), (2, 1))
    stroke((1, 0), (3, 0), release=False)
    stroke((3, 0), (2, 1))
    assert picture(tiles) == after and view.steps[-1] == "Move tiles"
    ui.press("Delete")
    assert picture(tiles) == ["......", "......", "...66."] and tiles.object.alive
    for keys, expected in (("Ctrl+Z", after), ("Ctrl+Z", before), ("Ctrl+Y", after)):
        ui.press(keys)
        assert picture(tiles) == expected


def test_an_interrupted_stroke_is_one_whole_step_or_none(ui, view, tiles, stroke):
    stroke((0, 0), (2, 0), release=False)
    ui.lose_focus()
    ui.move(view.at(5.5, 2.5, 0))
    assert picture(tiles) == ["......", "......", "111..."] and view.steps == ["Paint tiles"]
    stroke((0, 1), (2, 1), release=False)
    assert picture(tiles)[1] == "111..."
    ui.press("Escape")
    ui.button(False)
    assert picture(tiles)[1] == "......" and view.steps == ["Paint tiles"]
    ui.press("Ctrl+Z")
    assert tiles.bounds == (0, 0, 0, 0)


def test_the_palette_marks_solid_tiles_and_adds_layers(ui, tiles, stroke):
    ui.click("Collides", "Tiles")
    assert (tiles.collision, list(tiles.solid_tiles)) == ("listed", [2, 3, 4, 5, 6])
    ui.click("Add a layer")
    stroke((1, 1))
    new = ui.scene["Layer"].get(gr.TileMap)
    assert new.get_tile(1, 1) == 1 and new.order > tiles.order and new.tileset == tiles.tileset and not len(tiles.cells)


def test_a_dropped_map_is_linked_and_a_dropped_image_is_a_sprite(ui, view, sheet, tmp_path):
    scene = view.load(gr.Scene(), is_2d=True)
    ui.move(view.at(1, 1, 0))
    ui.drop(tmx(tmp_path, layer("1,2,3,4,5,6")))
    ground = scene["map"]["Ground"].get(gr.TileMap)
    ui.select()
    ui.click(view.at(*ground.cell_center(1, -1)))
    assert ui.selected in (["map"], ["Ground"])
    ui.drop(tmp_path / "sheet.png")
    sprite = scene["sheet"].get(gr.Sprite)
    assert tuple(sprite.object.position) == pytest.approx(tuple(ground.cell_center(1, -1)), abs=0.05)
    assert (sprite.pixels_per_unit, sprite.crisp) == (4, True) and view.steps == ["Place map.tmx", "Place sheet.png"]
    ui.move(view.at(-4, -3, 0))
    ui.drop(tmp_path / "sheet.png")
    assert tuple(scene["sheet 2"].position) == pytest.approx((-4, -3, 0), abs=0.05)


def test_a_flat_scene_opens_in_2d_with_no_grid_over_its_tiles(ui, view):
    scene = gr.Scene()
    scene.create("Wall", gr.TileMap()).get(gr.TileMap).fill(-4, -4, 8, 8, 5)
    ui.load(scene)
    assert view.pose.is_2d
    assert np.abs(view.picture()(0, 0, 0, reach=6) - (0x3F, 0x8F, 0xD6)).max() <= 1


def test_g_fills_while_painting_and_drops_to_the_floor_otherwise(ui, view, tiles, stroke):
    stroke((0, 0))
    tiles.object.position.y = 2
    ui.press("G")
    assert tiles.object.position.y == 2
    ui.press("W", "G")
    assert tiles.object.position.y == 0
    assert "Move X" in view.handles


def test_u_is_the_rectangle_while_painting_a_map_that_lies_on_a_landscape(ui, view, tiles, stroke):
    tiles.object.add(gr.Landscape())
    ui.press("U")
    stroke((0, 0), (1, 1))
    assert picture(tiles) == ["......", "11....", "11...."]
    ui.press("W", "U")
    assert ui.shows("Hardness")


def test_the_delete_chord_of_a_laptop_erases_the_marked_tiles_and_not_the_layer(ui, view, tiles, stroke):
    tiles.set_tiles(0, 0, [[1, 2, 3]])
    ui.press("M")
    stroke((0, 0), (1, 0))
    ui.press("Ctrl+Backspace")
    assert "Ground" in ui.scene
    assert picture(tiles)[2] == "..3..."


def test_cut_takes_the_marked_tiles_and_leaves_the_map(ui, tiles, stroke):
    tiles.set_tiles(0, 0, [[1, 2, 3]])
    ui.press("M")
    stroke((0, 0), (1, 0))
    ui.press("Ctrl+X")
    assert tiles.object.alive and picture(tiles)[2] == "..3..."


def test_a_drop_on_the_palette_does_not_reach_the_scene(ui, tiles, tmp_path):
    ui.move(ui.find("Tiles", "Sheet"))
    ui.drop(tmp_path / "sheet.png")
    assert [each.name for each in ui.scene.walk()] == ["Ground"]


def test_tiles_keep_their_pictures_when_the_sheet_is_widened(ui, tiles, stroke, sheet, tmp_path, renderer):
    ui.click(ui.find("Tiles", "Sheet").at(0.5, 0.75))
    stroke((0, 0))
    ui.scene.save(tmp_path / "a.scene.json")
    before = renderer.render(gr.Scene.load(tmp_path / "a.scene.json"), size=(16, 16)).color
    PIL.Image.open(tmp_path / "sheet.png").crop((0, 0, 20, 8)).save(tmp_path / "sheet.png")
    after = renderer.render(gr.Scene.load(tmp_path / "a.scene.json"), size=(16, 16)).color
    assert np.array_equal(before, after) and len(np.unique(before)) > 20
