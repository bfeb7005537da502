import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.tiled import tmx


@pytest.fixture
def start(ui, view, tmp_path):
    def with_sheet(columns, rows):
        PIL.Image.new("RGB", (columns * 16, rows * 16), "green").save(tmp_path / "sheet.png")
        scene = gr.Scene()
        ground = scene.create("Ground", gr.TileMap(tileset=tmp_path / "sheet.png"))
        view.load(scene, distance=14, is_2d=True)
        ui.select(ground)
        ui.press("T")
        return ground.get(gr.TileMap)

    return with_sheet


@pytest.fixture
def stroke(ui, view):
    def drag(start, end=None, **options):
        ui.drag(*(view.at(x + 0.5, y + 0.5, 0) for x, y in (start, end or start)), steps=2, **options)

    return drag


def picture(tiles):
    return ["".join(str(each or ".") for each in row) for row in tiles.get_tiles(0, 0, 5, 3)[::-1].tolist()]


def test_a_terrain_is_defined_named_marked_and_painted(ui, view, start, stroke):
    tiles = start(3, 3)
    ui.drag(ui.find("Tiles", "Sheet").at(0.1, 0.1), ui.find("Tiles", "Sheet").at(0.9, 0.9), steps=1)
    ui.click("Make a terrain of the chosen tiles")
    ui.enter("Terrain name", "Earth ##1")
    assert tiles.terrains["Earth ##1"]["1"] == "e se s"
    ui.click(ui.find("Tiles", "Sheet").at(1.5 / 9, 0.5 / 9))
    assert tiles.terrains["Earth ##1"]["1"] == "n e se s"
    ui.press("Ctrl+Z", "U")
    stroke((0, 0), (4, 2))
    assert picture(tiles) == ["12223", "45556", "78889"]
    ui.press("L")
    stroke((2, 0), (2, 2), keys="Shift")
    assert picture(tiles) == ["13.13", "46.46", "79.79"]
    assert view.steps == ["Add a terrain", "Rename a terrain", "Paint tiles", "Erase tiles"]


def test_a_line_follows_the_mouse_and_the_random_brush_uses_the_chosen_tiles(ui, view, start, stroke):
    tiles = start(3, 3)
    ui.press("L")
    stroke((0, 0), (0, 2), release=False)
    stroke((0, 2), (4, 0))
    assert picture(tiles) == [".....", ".....", "11111"]
    ui.drag(ui.find("Tiles", "Sheet").at(0.1, 0.5), ui.find("Tiles", "Sheet").at(0.5, 0.5), steps=1)
    ui.press("N", "U")
    stroke((-4, -4), (3, 3))
    painted = tiles.get_tiles(-4, -4, 8, 8)
    assert set(painted.ravel()) == {4, 5} and len(np.unique(painted, axis=0)) > 2 and len(view.steps) == 2


def test_the_sheet_scrolls_to_a_picked_tile_and_zooms_about_the_mouse(ui, view, start, stroke):
    tiles = start(60, 60)
    tiles.set_tile(0, 0, 50 * 60 + 41)
    stroke((0, 0), keys="Ctrl")
    place = ui.find("Tiles", "Sheet").at(40.5 / 60, 50.5 / 60)
    assert not view.stage.covers(np.array(place))
    before = np.ptp(ui.find("Tiles", "Sheet").box[::2])
    ui.move(place)
    ui.hold("Ctrl")
    ui.scroll(3)
    ui.hold("Ctrl", False)
    assert np.ptp(ui.find("Tiles", "Sheet").box[::2]) / before == pytest.approx(1.25**3, rel=0.05)
    ui.click(ui.find("Tiles", "Sheet").at(41.5 / 60, 50.5 / 60))
    stroke((1, 0))
    ui.click(place)
    stroke((2, 0))
    assert tiles.get_tiles(1, 0, 2, 1).tolist() == [[50 * 60 + 42, 50 * 60 + 41]]


def test_tiles_are_cut_and_pasted_into_another_tab_that_numbers_them_differently(ui, view, start, stroke, tmp_path):
    tiles = start(3, 3)
    tiles.set_tiles(0, 0, [[1, 2 | tiles.FLIP_X]])
    ui.press("M")
    stroke((0, 0), (1, 0))
    ui.press("Ctrl+X", "Ctrl+V")
    stroke((2, 2))
    ui.press("Ctrl+N")
    assert picture(tiles) == ["..12.", ".....", "....."] and "Ground" not in ui.scene
    ui.press("Ctrl+V")
    assert "Select a TileMap" in str(ui.messages("warning"))
    later = '<tileset firstgid="21" tilewidth="16" tileheight="16"><image source="sheet.png"/></tileset>'
    other = ui.scene.create("Other").add(gr.TileMap(tileset=tmx(tmp_path, "", later)))
    view.look(distance=14, is_2d=True)
    ui.select(other.object)
    ui.press("Ctrl+V")
    stroke((0, 1))
    assert other.get_tiles(0, 1, 2, 1, flips=True).tolist() == [[21, 22 | tiles.FLIP_X]]
