import base64
import gzip
import json
import re
import zlib

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from support.corpus import CORPUS, needs_corpus
from support.tiled import JSON_OBJECTS, TILESET, XML_OBJECTS, flipped, layer, layers, photograph, tmx

pytestmark = pytest.mark.usefixtures("sheet")
MAPS = CORPUS / "tiled"
ROWS = [[1, 0, 3], [4 | 1 << 31, 5 | 3 << 29, 6]]
PACKED = np.array(ROWS, "<u4").tobytes()


def rows_of(tiles, width, height):
    """Top row first, as Tiled has them."""
    return tiles.get_tiles(0, -height, width, height, flips=True)[::-1].tolist()


def csv_of(path):
    text = re.search(r'"csv">(.*?)<', path.read_text(), re.DOTALL)[1]
    return [[int(each) for each in line.strip(",").split(",")] for line in text.split()]


@needs_corpus
@pytest.mark.parametrize("name", ["sample_fantasy.tmx", "sample_platformer.tmx"])
def test_a_map_with_flipped_tiles_is_drawn_pixel_for_pixel(renderer, name):
    path = MAPS / "kenney-1bit/Tilemap" / name
    image = np.asarray(PIL.Image.open(path.with_name("tileset_legacy.png")).convert("RGB"))

    def picture(tile):
        row, column = divmod((tile & 0xFFFF) - 1, 32)
        return flipped(image[row * 17 : row * 17 + 16, column * 17 : column * 17 + 16], tile)

    expected = np.vstack([np.hstack([picture(tile) for tile in row[8:28]]) for row in csv_of(path)[6:18]])
    scene = gr.Scene.load(path)
    assert rows_of(layers(scene)[0], 48, 24) == csv_of(path) and not scene.problems
    drawn = photograph(renderer, scene, 8, -6, (320, 192), 16).color[..., :3]
    assert np.abs(drawn.astype(int) - expected).max() <= 1


@needs_corpus
@pytest.mark.parametrize("name", ["map.tmx", "map.json"])
def test_the_hexagonal_map_is_drawn_as_tiled_lays_it_out(renderer, name):
    folder = MAPS / "hexagonal/map_tests/hexagonal"
    image, expected = (
        PIL.Image.open(MAPS / "hexagonal/images/hexmini.png").convert("RGBA"),
        PIL.Image.new("RGBA", (160, 110)),
    )
    for y, row in enumerate(csv_of(folder / "map.tmx")):
        for x, tile in enumerate(row):
            top, left = np.multiply(divmod(tile - 1, 5), 18)
            # Rows are 9 apart. A picture of 18 stands on the foot of its cell of 12, and is offset by 1.
            place = x * 14 + y % 2 * 7, 10 + y * 9 + 12 - 18 + 1
            expected.alpha_composite(image.crop((left, top, left + 18, top + 18)), place)
    expected, scene = np.asarray(expected), gr.Scene.load(folder / name)
    frame = photograph(renderer, scene, 0, 10 / 14, (160, 110), 14)
    assert np.array_equal(frame.ids != 0, expected[..., 3] > 0) and not scene.problems
    assert np.abs(frame.color.astype(int) - expected)[expected[..., 3] == 255].max() <= 1


@needs_corpus
def test_the_json_maps_hold_their_tiles_and_backdrop(renderer):
    path = MAPS / "arcade/tiled_maps/map.json"
    scene = gr.Scene.load(path)
    for each in json.loads(path.read_bytes())["layers"]:
        assert np.ravel(rows_of(scene[each["name"]].get(gr.TileMap), 50, 7)).tolist() == each["data"]
    frame = photograph(renderer, scene, 0, 0, (80, 56), 8)
    assert frame.object_at(44, 12).name == "Coins" and not scene.problems
    assert frame.color[0, 0, :3].tolist() == pytest.approx([0x18, 0x7B, 0xD8], abs=1)

    path = path.with_name("test_map_7.json")
    packed = zlib.decompress(base64.b64decode(json.loads(path.read_bytes())["layers"][0]["data"]))
    assert np.array(rows_of(layers(gr.Scene.load(path))[0], 40, 15), "<u4").tobytes() == packed


@pytest.mark.parametrize(
    ("form", "data"),
    [
        ('encoding="csv"', "\r\n" + ",\r\n".join(", ".join(map(str, row)) for row in ROWS) + "\r\n"),
        ("", "".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for row in ROWS for tile in row)),
        ('encoding="base64"', f"\n  {base64.b64encode(PACKED).decode()}\n "),
        ('encoding="base64" compression="zlib"', base64.b64encode(zlib.compress(PACKED)).decode()),
        ('encoding="base64" compression="gzip"', base64.b64encode(gzip.compress(PACKED, mtime=0)).decode()),
    ],
    ids=["csv", "xml", "base64", "zlib", "gzip"],
)
def test_every_layer_format_gives_the_same_tiles(tmp_path, form, data):
    assert rows_of(layers(gr.Scene.load(tmx(tmp_path, layer(data, form=form))))[0], 3, 2) == ROWS


def test_an_infinite_map_keeps_its_chunks_where_they_are(tmp_path):
    chunks = (
        '<chunk x="-16" y="-16" width="2" height="1">1,2</chunk><chunk x="0" y="96" width="1" height="2">3,4</chunk>'
    )
    (tiles,) = layers(gr.Scene.load(tmx(tmp_path, layer(chunks), infinite=1)))
    assert [tiles.get_tile(*cell) for cell in [(-16, 15), (-15, 15), (0, -97), (0, -98)]] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("header", "middles"),
    [
        ({"orientation": "isometric"}, [(0, 2), (4, 4), (-4, 4), (0, 6)]),
        ({"orientation": "staggered", "staggeraxis": "y", "staggerindex": "even"}, [(8, 2), (16, 2), (4, 4), (12, 4)]),
        (
            {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "odd", "hexsidelength": 4},
            [(4, 2), (10, 4), (4, 6), (10, 8)],
        ),
    ],
)
def test_each_orientation_has_its_cells_at_tileds_pixels(tmp_path, header, middles):
    (tiles,) = layers(gr.Scene.load(tmx(tmp_path, layer("1,2,3,4", 2, 2), tilewidth=8, **header)))
    for number, (x, y) in enumerate(middles, 1):
        cell = tiles.cell_at((x / 8, -y / 8))
        assert tiles.get_tile(*cell) == number
        assert tuple(tiles.cell_center(*cell)) == pytest.approx((x / 8, -y / 8, 0))


def test_groups_hand_down_their_offset_opacity_and_solidity(tmp_path):
    solid = '<properties><property name="Collides" type="bool" value="true"/></properties>'
    group = f'<group id="7" name="Near" offsetx="8" offsety="4" opacity="0.5">{solid}{layer("1", 1, 1)}</group>'
    sky = '<imagelayer id="8" name="Sky" visible="0"><image source="sheet.png"/></imagelayer>'
    scene = gr.Scene.load(tmx(tmp_path, sky + group))
    tiles = scene["Ground"].get(gr.TileMap)
    assert tiles.tint[3] == 0.5 and tiles.order > scene["Sky"].get(gr.Sprite).order and not scene["Sky"].active
    assert scene.overlap_sphere((2.5, -1.5), 0.1) == [scene["Ground"]]


def test_tiles_collide_if_their_tileset_says_so(tmp_path):
    marks = """<tile id="1"><objectgroup><object id="1" x="0" y="0" width="4" height="4"/></objectgroup></tile>
        <tile id="2"><properties><property name="solid" type="bool" value="true"/></properties></tile>"""
    scene = gr.Scene.load(tmx(tmp_path, layer("1,2,3,4", 4, 1), TILESET.format(marks)))
    assert [bool(scene.overlap_sphere((x + 0.5, -0.5), 0.1)) for x in range(4)] == [False, True, True, False]


@pytest.mark.parametrize("dialect", ["xml", "json"])
def test_an_object_layer_becomes_objects(tmp_path, renderer, sheet, dialect):
    path = tmx(tmp_path, XML_OBJECTS, TILESET.format('<tile id="1" type="pickup"/>'))
    if dialect == "json":
        size = {"tilewidth": 4, "tileheight": 4}
        tileset = size | {"firstgid": 1, "image": "sheet.png", "tiles": [{"id": 1, "type": "pickup"}]}
        things = {"type": "objectgroup", "name": "Things", "objects": JSON_OBJECTS}
        (path := tmp_path / "map.tmj").write_text(json.dumps(size | {"tilesets": [tileset], "layers": [things]}))
    scene = gr.Scene.load(path)
    assert tuple(scene["Start"].position) == (1.5, -2.5, 0) and set(scene["Start"].tags) == {"spawn", "lives=3"}
    assert scene.overlap_sphere((1.1, -2.9), 0.01) == [scene["Door"]] and not scene["Door"].get(gr.Collider2D).solid
    assert scene.raycast((6, 5), (0, -1)).distance == pytest.approx(5)
    assert scene.raycast((11, 5), (0, -1), solid_only=True).distance == pytest.approx(6)
    assert scene["Sign"].get(gr.Text).text == "Way & out" and set(scene["Coin"].tags) == {"pickup"}
    drawn = photograph(renderer, scene, 0, 0, (8, 8), 4).color[::2, ::2, :3]
    assert np.abs(drawn.astype(int) - sheet[2][:, ::-1]).max() <= 1


@pytest.mark.parametrize(("order", "front"), [("topdown", "Low"), ("index", "High")])
def test_tile_objects_overlap_in_their_layers_draw_order(tmp_path, renderer, order, front):
    objects = '<object id="1" name="Low" gid="1" y="6"/><object id="2" name="High" gid="2" y="4"/>'
    scene = gr.Scene.load(tmx(tmp_path, f'<objectgroup draworder="{order}">{objects}</objectgroup>'))
    assert photograph(renderer, scene, 0, 0, (8, 8), 4).object_at(1, 3).name == front


def test_an_object_takes_what_it_lacks_from_its_template(tmp_path):
    (tmp_path / "set.tsx").write_text(TILESET.format(""))
    (tmp_path / "bat.tx").write_text("""<template><tileset firstgid="1" source="set.tsx"/><object name="Bat" gid="6">
        <properties><property name="hp" value="1"/><property name="flies" value="yes"/></properties>
        </object></template>""")
    own = '<object id="1" template="bat.tx" x="4"><properties><property name="hp" value="9"/></properties></object>'
    bat = gr.Scene.load(tmx(tmp_path, f"<objectgroup>{own}</objectgroup>", ""))["Bat"]
    assert set(bat.tags) == {"hp=9", "flies=yes"} and bat.get(gr.Sprite).region == (8, 4, 4, 4) and bat.position.x == 1


def test_a_second_tileset_keeps_its_numbers_when_the_first_has_grown(tmp_path, renderer, sheet):
    both = TILESET.format("") + TILESET.format("").replace('firstgid="1"', 'firstgid="4"')
    scene = gr.Scene.load(tmx(tmp_path, layer("3,4,9", 3, 1), both))
    drawn = photograph(renderer, scene, 0, 0, (12, 4), 4).color[..., :3]
    assert np.abs(drawn.astype(int) - np.hstack([sheet[3], sheet[1], sheet[6]])).max() <= 1


def test_a_missing_tileset_is_reported_and_the_tiles_are_kept(tmp_path):
    scene = gr.Scene.load(tmx(tmp_path, layer("7", 1, 1), '<tileset firstgid="1" source="gone.tsx"/>'))
    assert layers(scene)[0].get_tile(0, -1) == 7 and "gone.tsx does not exist" in str(scene.problems)


def test_a_linked_map_follows_its_file_and_keeps_overrides(tmp_path):
    scene = gr.Scene()
    scene.instantiate(tmx(tmp_path, layer("1,2", 2, 1)), name="Level")["Ground"].get(gr.TileMap).collision = "all"
    scene.save(path := tmp_path / "game.scene.json")
    tmx(tmp_path, layer("3,4", 2, 1, name="Floor"))
    tiles = gr.Scene.load(path)["Level"]["Floor"].get(gr.TileMap)
    assert rows_of(tiles, 2, 1) == [[3, 4]] and tiles.collision == "all"


@pytest.mark.parametrize("spelt", [float, str])
def test_json_numbers_may_be_spelt_with_a_point_or_as_text(tmp_path, spelt):
    size = {"tilewidth": spelt(4), "tileheight": spelt(4)}
    coin = {"name": "Coin", "id": spelt(1), "gid": spelt(2), "x": spelt(6), "rotation": spelt(90)}
    fields = {"tilesets": [size | {"firstgid": spelt(1), "image": "sheet.png"}]}
    fields["layers"] = [{"type": "objectgroup", "objects": [coin]}]
    (path := tmp_path / "map.json").write_text(json.dumps(size | fields))
    coin = gr.Scene.load(path)["Coin"]
    assert (coin.position.x, coin.rotation.z, coin.get(gr.Sprite).region) == (1.5, -90, (4, 0, 4, 4))
