"""Small Tiled maps for tests, and pictures of tile maps to compare with."""

import numpy as np

import greenroom as gr

TILESET = '<tileset firstgid="1" name="Sheet" tilewidth="4" tileheight="4"><image source="sheet.png"/>{}</tileset>'
XML_OBJECTS = """<objectgroup id="2" name="Things">
    <object id="1" name="Start" type="spawn" x="6" y="10"><point/>
        <properties><property name="lives" type="int" value="3"/></properties></object>
    <object id="2" name="Door" x="8" y="4" width="8" height="4" rotation="90"/>
    <object id="3" name="Pond" x="20" y="0" width="8" height="8"><ellipse/></object>
    <object id="4" name="Ramp" x="40" y="8"><polygon points="0,0 8,-8 8,0"/>
        <properties><property name="solid" type="bool" value="true"/></properties></object>
    <object id="5" name="Coin" gid="2147483650" x="0" y="8" width="8" height="8"/>
    <object id="6" name="Sign" x="60" y="0" width="8" height="4"><text>Way &amp; out</text></object>
</objectgroup>"""
JSON_OBJECTS = [
    {"name": "Start", "type": "spawn", "x": 6, "y": 10, "point": True, "properties": [{"name": "lives", "value": 3}]},
    {"name": "Door", "x": 8, "y": 4, "width": 8, "height": 4, "rotation": 90},
    {"name": "Pond", "x": 20, "y": 0, "width": 8, "height": 8, "ellipse": True},
    {"name": "Ramp", "x": 40, "y": 8, "polygon": [{"x": 0, "y": 0}, {"x": 8, "y": -8}, {"x": 8, "y": 0}]}
    | {"properties": [{"name": "solid", "type": "bool", "value": True}]},
    {"name": "Coin", "gid": 2147483650, "x": 0, "y": 8, "width": 8, "height": 8},
    {"name": "Sign", "x": 60, "y": 0, "width": 8, "height": 4, "text": {"text": "Way & out"}},
]


def tmx(folder, body, tileset=None, before="", **header):
    header = {"orientation": "orthogonal", "tilewidth": 4, "tileheight": 4} | header
    attributes = " ".join(f'{name}="{value}"' for name, value in header.items())
    tileset = TILESET.format("") if tileset is None else tileset
    (path := folder / "map.tmx").write_text(f"{before}<map {attributes}>{tileset}{body}</map>", "utf-8")
    return path


def layer(data, width=3, height=2, form='encoding="csv"', inside="", name="Ground"):
    return f'<layer id="1" name="{name}" width="{width}" height="{height}">{inside}<data {form}>{data}</data></layer>'


def layers(scene):
    return [tiles for obj in scene.walk() if (tiles := obj.get(gr.TileMap))]


def photograph(renderer, scene, left, top, size, pixels_per_metre):
    """A square-on picture of `size` pixels, from a top left corner in the XY plane."""
    width, height = np.divide(size, pixels_per_metre).tolist()
    lens = gr.Camera(projection="orthographic", size=height)
    camera = scene.create(None, lens, position=(left + width / 2, top - height / 2, 10))
    frame = renderer.render(scene, size=size, camera=camera)
    camera.destroy()
    return frame


def flipped(pixels, tile):
    """As Tiled's manual has it: the axes are swapped first, then come the two flips."""
    pixels = pixels.transpose(1, 0, 2) if tile >> 29 & 1 else pixels
    return pixels[:: -1 if tile >> 30 & 1 else 1, :: -1 if tile >> 31 else 1]
