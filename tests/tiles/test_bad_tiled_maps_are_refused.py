import base64
import json
import random
import re
import socket
import tracemalloc
import zlib
from contextlib import suppress

import pytest

import greenroom as gr
from greenroom.features.tilemap import tiled
from support.tiled import JSON_OBJECTS, TILESET, XML_OBJECTS, layer, layers, tmx

pytestmark = pytest.mark.usefixtures("sheet")
ZLIB = 'encoding="base64" compression="zlib"'
BOMB = base64.b64encode(zlib.compress(bytes(16 << 20), 1)).decode()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (layer(BOMB, form=ZLIB), "calls for 6 tiles, but it holds more"),
        (layer(BOMB, 5000, 5000, ZLIB), "limit is 16,777,216 tiles"),
        (layer(BOMB, 1, 1 << 22, ZLIB), "limit is 16,777,216 tiles"),
        (layer("1,2,3"), "layer 'Ground', cannot be read: its size calls for 6 tiles, but it holds fewer"),
        (layer("1,2,x,4,5,6"), "layer 'Ground'"),
        (layer("-1", 1, 1), "32 bits"),
        (layer("AAAA", form='encoding="base64" compression="zstd"'), "set Tile Layer Format to"),
        ("<group>" * 2000 + "</group>" * 2000, "cannot be read"),
        ("<layer>", "line 1"),
        ('<group name="Sky" opacity="0,5"/>', "layer 'Sky', cannot be read: its opacity is '0,5', which is not a num"),
        ('<group tintcolor="red"/>', "its tintcolor is 'red', which is not a colour like #RRGGBB"),
        ('<objectgroup><object><polygon points="0,0 4"/></object></objectgroup>', "it lacks 'y'"),
    ],
    ids=["bomb", "large", "thin", "short", "word", "negative", "zstd", "deep", "unclosed", "comma", "colour", "point"],
)
def test_it_is_refused_by_cause_before_memory_is_taken(tmp_path, body, cause):
    path = tmx(tmp_path, body)
    tracemalloc.start()
    try:
        with pytest.raises(gr.GreenroomError, match=cause):
            gr.Scene.load(path)
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("limit", "value", "body"),
    [
        ("MAX_CELLS", 4 * 64 * 64, layer("1", 1, 1) * 5),
        ("MAX_OBJECTS", 5, '<objectgroup><object><polyline points="0,0 1,1 2,2 3,3"/></object></objectgroup>'),
        ("MAX_BYTES", 5000, "<objectgroup>" + '<object template="big.tx"/>' * 5 + "</objectgroup>"),
        ("MAX_TILESETS", 1, TILESET.format("") + layer("1", 1, 1)),
    ],
    ids=["small layers", "corners", "templates", "tilesets"],
)
def test_small_things_add_up_to_a_limit(tmp_path, monkeypatch, limit, value, body):
    (tmp_path / "big.tx").write_text(f'<template><object name="{"x" * 1000}"/></template>')
    path = tmx(tmp_path, body)
    assert gr.Scene.load(path).root.children
    monkeypatch.setattr(tiled, limit, value)
    with pytest.raises(gr.GreenroomError, match=f"the limit is {value:,}"):
        gr.Scene.load(path)


@pytest.fixture
def address():
    """Of a listener of the test's own, which fails it if anything connects."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_dtd_is_not_fetched_and_entities_are_refused(tmp_path, address):
    path = tmx(tmp_path, layer("5", 1, 1), before=f'<!DOCTYPE map SYSTEM "http://{address}/map.dtd">')
    assert layers(gr.Scene.load(path))[0].get_tile(0, -1) == 5
    for entity in (f'SYSTEM "http://{address}/tiles"', '"5"'):
        path = tmx(tmp_path, layer("&e;", 1, 1), before=f"<!DOCTYPE map [<!ENTITY e {entity}>]>")
        for encoding in ("utf-8", "utf-16"):
            (other := tmp_path / "other.tmx").write_text(path.read_text(), encoding)
            with pytest.raises(gr.GreenroomError, match="declares XML entities"):
                gr.Scene.load(other)


@pytest.mark.parametrize("start", ["http://", "//", "\\\\"])
@pytest.mark.parametrize(
    "body",
    [
        '<tileset firstgid="9" source="{}"/>',
        '<tileset firstgid="9" tilewidth="4" tileheight="4"><image source="{}"/></tileset>',
        '<tileset firstgid="9" tilewidth="4" tileheight="4"><tile id="0"><image source="{}"/></tile></tileset>',
        '<imagelayer><image source="{}"/></imagelayer>',
        '<objectgroup><object template="{}"/></objectgroup>',
    ],
    ids=["tileset", "sheet", "tile", "image layer", "template"],
)
def test_no_path_leads_to_the_network(tmp_path, address, start, body):
    try:
        said = gr.Scene.load(tmx(tmp_path, body.format(f"{start}{address}/file.png"))).problems
    except gr.GreenroomError as error:
        said = error
    assert "is not a local path" in str(said)


ROUNDS = 60
ODD = ["", "-1", "0", "1e400", "nan", "99999999999999999999", "0.5", "x", "#", "1e30", "sheet.png", "map.tmx", "."]
ODD_JSON = [None, True, -1, 0, 1e308, 10**30, 0.5, "", "x", [], [[]], {}, {"x": {}}, "\ud800", "\0"]


def damaged_xml(text, chance):
    for _ in range(2):
        found = chance.choice(list(re.finditer(r'(?<==")[^"]*|(?<=>)[^<]+| \w+="[^"]*"|<\w+/>', text)))
        text = text[: found.start()] + chance.choice(ODD) + text[found.end() :]
    return text


def damaged_json(text, chance):
    holders = [root := json.loads(text)]
    for each in holders:
        holders += [v for v in (each.values() if type(each) is dict else each) if v and type(v) in (dict, list)]
    holder = chance.choice(holders)
    holder[chance.choice(list(holder) if type(holder) is dict else range(len(holder)))] = chance.choice(ODD_JSON)
    return json.dumps(root)


def test_any_damage_loads_or_is_a_greenroom_error(tmp_path):
    tileset = TILESET.format('<tileoffset x="1" y="1"/><tile id="0" type="a"/>').replace("name", 'margin="0" name')
    group = f'<group opacity="1" offsetx="1" offsety="1" tintcolor="#ffffff">{layer("1,2", 2, 1)}</group>'
    xml = tmx(tmp_path, group + XML_OBJECTS, tileset, backgroundcolor="#102030").read_text()
    size = {"tilewidth": 4, "tileheight": 4}
    tiles = {"type": "tilelayer", "name": "A", "id": 1, "width": 2, "height": 1, "data": [1, 2], "opacity": 1}
    fields = size | {"orientation": "hexagonal", "hexsidelength": 2, "backgroundcolor": "#102030"}
    fields["tilesets"] = [size | {"firstgid": 1, "name": "S", "image": "sheet.png", "tiles": [{"id": 0, "type": "a"}]}]
    fields["layers"] = [tiles, {"type": "objectgroup", "objects": JSON_OBJECTS}]
    chance, loaded = random.Random(6), 0
    for _ in range(ROUNDS):
        for name, text in (
            ("map.tmx", damaged_xml(xml, chance)),
            ("map.tmj", damaged_json(json.dumps(fields), chance)),
        ):
            (tmp_path / name).write_text(text)
            with suppress(gr.GreenroomError):
                assert isinstance(gr.Scene.load(tmp_path / name).problems, list)
                loaded += 1
    assert ROUNDS / 4 < loaded < ROUNDS * 1.75
