import json

import pytest

import greenroom as gr
from support.models import problems
from support.tiled import TILESET, layer, layers, photograph, tmx

pytestmark = pytest.mark.usefixtures("sheet")
SIZE = {"tilewidth": 4, "tileheight": 4}
TILES = {"type": "tilelayer", "name": "Ground", "width": 3, "height": 1, "data": [1, 2, 3]}


def tmj(folder, *map_layers, **tileset):
    tilesets = [SIZE | {"firstgid": 1, "image": "sheet.png"} | tileset]
    (path := folder / "map.tmj").write_text(json.dumps(SIZE | {"tilesets": tilesets, "layers": map_layers}))
    return path


def things(*objects):
    return {"type": "objectgroup", "objects": objects}


@pytest.mark.parametrize(("axis", "place"), [("x", (2, 0, 0)), ("y", (0, -2, 0))])
def test_an_offset_may_have_one_axis(tmp_path, axis, place):
    shapes = f'<tile id="0"><objectgroup offset{axis}="1"><object width="1"/></objectgroup></tile>'
    body = f'<objectgroup name="Things" offset{axis}="8"><object name="Coin" gid="1"/></objectgroup>'
    coins = things({"name": "Coin", "gid": 1}) | {"name": "Things", f"offset{axis}": 8}
    for path in (
        tmx(tmp_path, body, TILESET.format(f'<tileoffset {axis}="2"/>{shapes}')),
        tmj(tmp_path, coins, tileoffset={axis: 2}),
    ):
        scene = gr.Scene.load(path)
        assert tuple(scene["Things"].position) == place and not scene.problems
        assert tuple(scene["Coin"].get(gr.Sprite).pivot) == ((-0.5, 0) if axis == "x" else (0, 0.5))


def test_json_from_before_tiled_1_2_has_its_properties_and_tiles_by_name(tmp_path):
    bat = things({"name": "Bat", "gid": 3, "properties": {"hp": 12, "flies": True}})
    path = tmj(tmp_path, TILES, bat, tiles={"2": {"type": "enemy"}}, tileproperties={"1": {"solid": True}})
    scene = gr.Scene.load(path)
    assert set(scene["Bat"].tags) == {"enemy", "hp=12", "flies=true"} and not scene.problems
    assert list(layers(scene)[0].solid_tiles) == [2]


def test_a_property_that_is_a_class_or_a_list_is_one_tag_in_either_dialect(tmp_path):
    xml = """<properties>
        <property name="stats" type="class" propertytype="Stats">
            <properties><property name="hp" type="int" value="3"/><property name="calm" type="bool" value="false"/>
            </properties></property>
        <property name="usual" type="class" propertytype="Stats"/>
        <property name="path" type="list"><item type="int" value="4"/><item value="far"/></property>
        <property name="says">two\nlines</property></properties>"""
    properties = [
        {"name": "stats", "type": "class", "value": {"hp": 3, "calm": False}},
        {"name": "usual", "type": "class", "value": {}},
        {"name": "path", "type": "list", "value": [{"type": "int", "value": 4}, {"type": "string", "value": "far"}]},
        {"name": "says", "type": "string", "value": "two\nlines"},
    ]
    objects = f'<objectgroup><object name="Own">{xml}</object><object name="Inherited" gid="1"/></objectgroup>'
    both = things({"name": "Own", "properties": properties}, {"name": "Inherited", "gid": 1})
    for path in (
        tmx(tmp_path, objects, TILESET.format(f'<tile id="0">{xml}</tile>')),
        tmj(tmp_path, both, tiles=[{"id": 0, "properties": properties}]),
    ):
        own, inherited = (set(gr.Scene.load(path)[name].tags) for name in ("Own", "Inherited"))
        assert own == inherited == {"stats={calm=false, hp=3}", "usual={}", "path=[4, far]", "says=two\nlines"}


@pytest.mark.parametrize("template", ["wall.tx", "wall.tj"])
def test_a_template_may_be_in_the_other_dialect(tmp_path, template):
    (tmp_path / "wall.tx").write_text("""<template><object name="Wall" class="stone" visible="0">
        <properties><property name="hp" value="1"/></properties><polyline points="0,0  8,4"/></object></template>""")
    wall = {"name": "Wall", "class": "stone", "visible": False, "polyline": [{"x": 0, "y": 0}, {"x": 8, "y": 4}]}
    (tmp_path / "wall.tj").write_text(json.dumps({"object": wall | {"properties": [{"name": "hp", "value": 1}]}}))
    for path in (
        tmx(tmp_path, f'<objectgroup><object template="{template}" x="4" type="brick"/></objectgroup>'),
        tmj(tmp_path, things({"template": template, "x": 4, "type": "brick"})),
    ):
        scene = gr.Scene.load(path)
        assert set(scene["Wall"].tags) == {"brick", "hp=1"} and not scene["Wall"].active
        assert tuple(scene["Wall corner 2"].world_position) == (3, -1, 0)


def test_an_image_layer_from_before_tiled_0_15_is_placed_by_x_and_y(tmp_path):
    sky = {"type": "imagelayer", "name": "Sky", "x": 8, "y": 4, "image": "sheet.png"}
    xml = '<imagelayer name="Sky" x="8" y="4"><image source="sheet.png"/></imagelayer>'
    for path in (tmx(tmp_path, xml), tmj(tmp_path, sky)):
        assert tuple(gr.Scene.load(path)["Sky"].position) == (2, -1, 0)


def test_an_image_layer_of_an_isometric_map_starts_above_its_leftmost_corner(tmp_path):
    body = '<imagelayer name="Sky"><image source="sheet.png"/></imagelayer>' + layer("1,1,1,1,1,1", 2, 3)
    scene = gr.Scene.load(tmx(tmp_path, body, orientation="isometric", tilewidth=8, width=2, height=3))
    leftmost = layers(scene)[0].cell_center(0, -3).x - 0.5
    assert tuple(scene["Sky"].world_position) == (leftmost, 0, 0) == (-1.5, 0, 0)


@pytest.mark.parametrize(
    ("header", "middle"),
    [
        ({"orientation": "staggered", "staggeraxis": "y"}, (8 * 9 + 4 + 4, 2 * 9 + 2)),
        ({"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 3}, (6 * 9 + 4.5, 4 * 9 + 2 + 2)),
    ],
)
def test_staggered_cells_of_an_odd_size_keep_in_step_with_objects(tmp_path, header, middle):
    mark = '<objectgroup><object name="Mark" x="{}" y="{}"><point/></object></objectgroup>'.format(*middle)
    scene = gr.Scene.load(tmx(tmp_path, layer("1", 1, 1) + mark, tilewidth=9, tileheight=5, **header))
    assert tuple(layers(scene)[0].cell_center(9, -10)) == pytest.approx(tuple(scene["Mark"].world_position))


@pytest.mark.parametrize(("written", "alpha"), [("#ff3300", 1), ("ff3300", 1), ("#66FF3300", 0.4)])
def test_a_colour_has_its_alpha_first(tmp_path, written, alpha):
    xml = f'<group tintcolor="{written}">{layer("1", 1, 1)}</group>'
    for path in (tmx(tmp_path, xml), tmj(tmp_path, TILES | {"tintcolor": written})):
        assert tuple(layers(gr.Scene.load(path))[0].tint) == pytest.approx((1, 0.2, 0, alpha))


@pytest.mark.parametrize(("written", "active"), [("0", False), ("false", False), ("1", True), ("true", True)])
def test_a_flag_may_be_a_digit_or_a_word(tmp_path, written, active):
    assert gr.Scene.load(tmx(tmp_path, f'<group name="Fog" visible="{written}"/>'))["Fog"].active == active


def test_a_tileset_may_be_called_xml(tmp_path, renderer, sheet):
    (tmp_path / "set.xml").write_text(TILESET.format(""))
    scene = gr.Scene.load(tmx(tmp_path, layer("2", 1, 1), '<tileset firstgid="1" source="set.xml"/>'))
    assert problems(scene) == []
    assert photograph(renderer, scene, 0, 0, (4, 4), 4).color[..., :3] == pytest.approx(sheet[2], abs=1)


def test_a_loose_picture_that_has_grown_is_shown_whole(tmp_path):
    loose = '<tileset firstgid="1" tilewidth="4" tileheight="4"><tile id="0">{}</tile></tileset>'
    image = '<image source="sheet.png" width="4" height="4"/>'
    tile = {"id": 0, "image": "sheet.png", "imagewidth": 4, "imageheight": 4}
    for path in (
        tmx(tmp_path, '<objectgroup><object name="Rock" gid="1"/></objectgroup>', loose.format(image)),
        tmj(tmp_path, things({"name": "Rock", "gid": 1}), image="", tiles=[tile]),
    ):
        assert gr.Scene.load(path)["Rock"].get(gr.Sprite).region == (0, 0, 12, 8)


@pytest.mark.parametrize(
    ("xml", "fields", "align", "wrap"),
    [
        ("", {}, "left", 0),
        ('halign="right" wrap="1"', {"halign": "right", "wrap": True}, "right", 5),
        ('halign="justify" wrap="0"', {"halign": "justify", "wrap": False}, "left", 0),
    ],
)
def test_text_wraps_at_its_box_and_keeps_its_alignment(tmp_path, xml, fields, align, wrap):
    sign = {"name": "Sign", "width": 40, "text": {"text": "Way out", "pixelsize": 8} | fields}
    body = (
        f'<objectgroup><object name="Sign" width="40"><text pixelsize="8" {xml}>Way out</text></object></objectgroup>'
    )
    for path in (tmx(tmp_path, body), tmj(tmp_path, things(sign))):
        text = gr.Scene.load(path)["Sign"].get(gr.Text)
        assert (text.text, text.height, text.align, text.wrap) == ("Way out", 2, align, wrap)


def test_an_objects_opacity_multiplies_its_layers(tmp_path):
    objects = '<object name="Coin" gid="1" opacity="0.5"/><object name="Sign" opacity="0.5"><text>Hi</text></object>'
    scene = gr.Scene.load(tmx(tmp_path, f'<objectgroup opacity="0.5">{objects}</objectgroup>'))
    assert scene["Coin"].get(gr.Sprite).tint[3] == scene["Sign"].get(gr.Text).color[3] == 0.25


COIN = '<objectgroup><object gid="1"/></objectgroup>'


@pytest.mark.parametrize(
    ("body", "tileset", "said"),
    [
        ('<imagelayer><image source="sheet.png" trans="ff00ff"/></imagelayer>', None, "transparent colour"),
        (COIN, TILESET.format("").replace('.png"', '.png" trans="ff00ff"'), "transparent colour"),
        (COIN, TILESET.format("").replace("name", 'fillmode="preserve-aspect-fit" name'), "stretched"),
        ('<objectgroup><object width="8" height="4"><capsule/></object></objectgroup>', None, "Capsules"),
        ('<group name="Shade" mode="multiply"/>', None, "blend mode of the layer 'Shade'"),
    ],
    ids=["image layer", "tile object", "fill mode", "capsule", "blend mode"],
)
def test_what_is_not_shown_as_in_tiled_is_noted(tmp_path, body, tileset, said):
    (problem,) = problems(gr.Scene.load(tmx(tmp_path, body, tileset)))
    assert said in problem


def test_what_git_left_in_a_map_is_named(tmp_path):
    path = tmx(tmp_path, layer("\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> theirs\n", 1, 1))
    with pytest.raises(gr.GreenroomError, match=r"map\.tmx, line 2: git conflict markers"):
        gr.Scene.load(path)
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    with pytest.raises(gr.GreenroomError, match="git lfs pull"):
        gr.Scene.load(path)
