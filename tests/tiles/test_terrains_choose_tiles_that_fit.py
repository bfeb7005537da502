import json
import pickle
from itertools import product

import numpy as np
import PIL.Image
import pytest
from typer.testing import CliRunner

import greenroom as gr
from greenroom.editor.cli.main import app
from support.tiled import TILESET, layer, layers, photograph, tmx

AROUND = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
BOX = [[7, 8, 9], [4, 5, 6], [1, 2, 3]]
CORNERS = [(0, a, 0, b, 0, c, 0, d) for a, b, c, d in product((1, 2), repeat=4)]
EDGES = [(a, 0, b, 0, c, 0, d, 0) for a, b, c, d in product((1, 2), repeat=4)]
BLOB = [m for m in product((1, 2), repeat=8) if all(m[i] == 1 or m[i - 1] == m[(i + 1) % 8] == 2 for i in (1, 3, 5, 7))]


def box(x, y, width, height):
    return list(product(range(x, x + width), range(y, y + height)))


def picture(tiles, width=6, height=4):
    return ["".join(str(each or ".") for each in row) for row in tiles.get_tiles(0, 0, width, height)[::-1].tolist()]


@pytest.fixture
def plain(tmp_path):
    PIL.Image.new("RGB", (48, 48), "green").save(tmp_path / "nine.png")
    scene = gr.Scene()
    tiles = scene.create("Ground").add(gr.TileMap(tileset=tmp_path / "nine.png"))
    tiles.add_terrain("Earth", BOX)
    return tiles


@pytest.fixture
def wang(tmp_path):
    """A layer with a Tiled tileset, whose tile n + 1 has `marks[n]`."""
    PIL.Image.new("RGB", (64, 16)).save(tmp_path / "wang.png")

    def make(marks, form="tsx", extra="", colors=("Sand", "Rock", "Moss")):
        path = tmp_path / f"wang.{form}"
        if form == "tsj":
            listed = [{"tileid": at, "wangid": each} for at, each in enumerate(marks)]
            sets = [{"name": "Set", "colors": [{"name": each} for each in colors], "wangtiles": listed}]
            path.write_text(json.dumps({"tilewidth": 4, "tileheight": 4, "image": "wang.png", "wangsets": sets}))
        else:
            inside = "".join(f'<wangcolor name="{each}"/>' for each in colors)
            inside += "".join(f'<wangtile tileid="{at}" wangid="{str(each)[1:-1]}"/>' for at, each in enumerate(marks))
            sets = f'<wangsets><wangset name="Set">{inside}</wangset></wangsets>'
            path.write_text(f'<tileset tilewidth="4" tileheight="4"><image source="wang.png"/>{extra}{sets}</tileset>')
        make.scene = gr.Scene()
        return make.scene.create("Ground").add(gr.TileMap(tileset=path))

    return make


def test_a_box_of_nine_tiles_borders_what_is_painted_and_erased(plain):
    plain.paint_terrain("Earth", box(0, 0, 3, 3))
    plain.paint_terrain("Earth", box(3, 0, 2, 3))
    assert picture(plain) == ["......", "12223.", "45556.", "78889."]
    plain.paint_terrain("Earth", box(2, 0, 1, 3), erase=True)
    assert picture(plain) == ["......", "13.13.", "46.46.", "79.79."]
    plain.clear()
    for cell in box(0, 0, 4, 1):
        plain.paint_terrain("Earth", [cell])
    assert picture(plain)[3] == "1223.."


def test_terrains_with_no_tile_in_common_each_keep_their_border(plain):
    plain.terrains = {}
    plain.add_terrain("Ledge", [[1, 2, 3]])
    plain.add_terrain("Plank", [[4, 5, 6]])
    plain.set_tile(9, 0, 9)
    plain.paint_terrain("Ledge", box(0, 0, 9, 1))
    plain.paint_terrain("Plank", box(3, 0, 3, 1))
    assert picture(plain, 10, 1) == ["1234561239"]


@pytest.mark.parametrize("form", ["tsx", "tsj"])
@pytest.mark.parametrize("marks", [CORNERS, EDGES, BLOB], ids=["corner", "edge", "mixed"])
def test_wang_sets_give_each_cell_the_one_tile_that_its_neighbours_call_for(wang, marks, form):
    tiles, rock = wang(marks, form), set(map(tuple, np.random.default_rng(2).integers(-5, 5, (70, 2)).tolist()))
    tiles.paint_terrain("Sand", box(-8, -8, 16, 16))
    tiles.paint_terrain("Rock", rock)
    for x, y in box(-8, -8, 16, 16):
        sharing = [[(x + i, y + j) in rock for i in (0, dx) for j in (0, dy)] for dx, dy in AROUND]
        wanted = [
            used and 1 + (any if marks is CORNERS else all)(each) for used, each in zip(marks[0], sharing, strict=True)
        ]
        assert list(marks[tiles.get_tile(x, y) - 1]) == wanted


def test_a_terrain_makes_room_for_the_transition_that_the_set_has(wang):
    marks = CORNERS + [tuple(3 if each == 2 else each for each in tile) for tile in CORNERS[1:]]
    tiles = wang(marks)
    tiles.paint_terrain("Moss", box(0, 0, 9, 9))
    tiles.paint_terrain("Rock", [(4, 4)])
    assert [marks[each - 1][1] for each in tiles.get_tiles(0, 4, 9, 1)[0]] == [3, 3, 1, 2, 2, 1, 3, 3, 3]


def test_variants_follow_their_probability_and_turned_tiles_fill_the_gaps(wang):
    extra = '<transformations rotate="1"/><tile id="1" probability="0.25"/><tile id="2" probability="0"/>'
    tiles = wang([CORNERS[0]] * 3 + [(0, 2, 0, 1, 0, 1, 0, 1), (0, 2, 0, 1, 0, 1, 0, 2), CORNERS[-1]], extra=extra)
    tiles.paint_terrain("Sand", box(0, 0, 60, 60))
    assert np.bincount(tiles.get_tiles(0, 0, 60, 60).ravel()) / 3600 == pytest.approx([0, 0.8, 0.2], abs=0.03)
    tiles.paint_terrain("Rock", [(1, 1)])
    clockwise, half = tiles.FLIP_X | tiles.FLIP_DIAGONAL, tiles.FLIP_X | tiles.FLIP_Y
    assert tiles.get_tiles(0, 0, 2, 3, flips=True).tolist() == [[4, 5], [5 | clockwise, 6], [4 | clockwise, 5 | half]]


def test_the_terrain_types_of_older_tilesets_are_read_and_a_broken_set_is_a_note(sheet, tmp_path):
    old = '<terraintypes><terrain name="Sea"/></terraintypes>'
    old += '<tile id="0" terrain="0,0,0,0"/><tile id="1" terrain=",,0,0"/>'
    scene = gr.Scene.load(tmx(tmp_path, layer("0,0,0,0,0,0"), TILESET.format(old)))
    layers(scene)[0].paint_terrain("Sea", [(0, 0)])
    assert layers(scene)[0].get_tiles(0, 0, 1, 2).tolist() == [[1], [2]]
    bad = '<wangsets><wangset name="Bad"><wangtile tileid="0" wangid="9,9"/></wangset></wangsets>'
    scene = gr.Scene.load(tmx(tmp_path, layer("1,1,1,1,1,1"), TILESET.format(bad)))
    assert layers(scene)[0].terrain_names == [] and "lists 2 terrains" in str(scene.problems)


def test_terrains_pass_through_nested_prefabs_snapshots_and_pictures(plain, tmp_path, renderer):
    plain.scene.save(tmp_path / "inner.scene.json")
    for inside, name in (("inner", "middle"), ("middle", "outer")):
        scene = gr.Scene()
        scene.instantiate(tmp_path / f"{inside}.scene.json")
        scene.save(tmp_path / f"{name}.scene.json")
    snapshot = pickle.loads(pickle.dumps(scene.snapshot()))
    layers(scene)[0].add_terrain("Ledge", [[1, 3]])
    layers(scene)[0].paint_terrain("Earth", box(0, 0, 2, 2))
    scene.save(tmp_path / "outer.scene.json")
    loaded = gr.Scene.load(tmp_path / "outer.scene.json")
    assert picture(layers(loaded)[0], 2, 2) == ["13", "79"] and layers(loaded)[0].terrain_names == ["Earth", "Ledge"]
    assert (photograph(renderer, loaded, 0, 2, (4, 4), 2).color[..., :3] == (0, 128, 0)).all()
    scene.restore(snapshot)
    assert layers(scene)[0].terrain_names == ["Earth"] and not len(layers(scene)[0].cells)


def test_two_branches_that_add_terrains_and_paint_apart_merge(plain, tmp_path):
    paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    plain.scene.save(paths[0])
    for path, x in zip(paths[1:], (0, 4), strict=True):
        scene = gr.Scene.load(paths[0])
        layers(scene)[0].paint_terrain("Earth", box(x, 0, 2, 2))
        layers(scene)[0].add_terrain(f"At {x}", [[1]])
        scene.save(path)
    assert CliRunner().invoke(app, ["merge", *map(str, paths)]).exit_code == 0
    merged = layers(scene := gr.Scene.load(paths[1]))[0]
    assert picture(merged, 6, 2) == ["13..13", "79..79"] and set(merged.terrains) == {"Earth", "At 0", "At 4"}


def test_lines_and_random_fills(plain):
    plain.draw_line((0, 0), (5, 2), 3)
    assert picture(plain) == ["......", "....33", "..33..", "33...."]
    plain.fill_random(0, 0, 50, 50, [1, 2, 3], weights=[3, 0, 1], seed=4)
    whole = plain.get_tiles(0, 0, 50, 50)
    assert np.bincount(whole.ravel()) / 2500 == pytest.approx([0, 0.75, 0, 0.25], abs=0.03)
    plain.fill_random(7, 9, 20, 20, [1, 2, 3], weights=[3, 0, 1], seed=4)
    assert np.array_equal(plain.get_tiles(0, 0, 50, 50), whole)
    plain.fill_random(7, 9, 20, 20, [1, 2, 3], weights=[3, 0, 1], seed=5)
    assert not np.array_equal(plain.get_tiles(0, 0, 50, 50), whole)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tiles: tiles.paint_terrain("Eart", [(0, 0)]), "Earth"),
        (lambda tiles: tiles.paint_terrain("Earth", [(0.5, 0)]), "whole numbers"),
        (lambda tiles: tiles.paint_terrain("Earth", (0, 0)), "pairs"),
        (lambda tiles: tiles.paint_terrain("Earth", [(0, 0), (900_000, 900_000)]), "at most"),
        (lambda tiles: tiles.draw_line((0, 0), (1 << 40, 0), 1), "run from"),
        (lambda tiles: tiles.fill_random(0, 0, 2, 2, []), "at least one"),
        (lambda tiles: setattr(tiles, "terrains", {"A": {1: "up"}}), "sides and corners"),
        (lambda tiles: setattr(tiles, "terrains", {"A": {"x": "n"}}), "tile numbers"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(plain, call, message):
    with pytest.raises(gr.GreenroomError, match=message):
        call(plain)
    assert not len(plain.cells) and plain.terrain_names == ["Earth"]
