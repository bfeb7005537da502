import json

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

import greenroom as gr
from support.studio import Studio

X, Y, DIAGONAL = gr.TileMap.FLIP_X, gr.TileMap.FLIP_Y, gr.TileMap.FLIP_DIAGONAL
SLOPE = '<object x="0" y="16"><polygon points="0,0 16,0 16,-16"/></object>'
FULL = '<object x="0" y="0" width="16" height="16"/>'
ONE_WAY = '<properties><property name="one_way" type="bool" value="true"/></properties>'


def shapes(*objects):
    return f"<objectgroup>{''.join(objects)}</objectgroup>"


def load(folder, rows, *tiles, size=(16, 16), kind='orientation="orthogonal"', extra="", image=None):
    (image or PIL.Image.new("RGB", (size[0] * len(tiles), size[1]), "red")).save(folder / "t.png")
    listed = "".join(f'<tile id="{number}">{each}</tile>' for number, each in enumerate(tiles))
    sides = f'width="{len(rows[0])}" height="{len(rows)}"'
    (folder / "a.tmx").write_text(
        f'<map {kind} {sides} tilewidth="16" tileheight="16">'
        f'<tileset firstgid="1" name="t" tilewidth="{size[0]}" tileheight="{size[1]}">{extra}'
        f'<image source="t.png"/>{listed}</tileset><layer id="1" name="L" {sides}><data encoding="csv">'
        f"{','.join(str(each) for row in rows for each in row)}</data></layer></map>"
    )
    return gr.Scene.load(folder / "a.tmx")


def height(scene, x):
    hit = scene.raycast((x, 9), (0, -1))
    return hit and round(hit.point.y, 6)


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (SLOPE, -0.75),
        ('<object x="0" y="8" width="16" height="8"/>', -0.5),
        ('<object x="8" y="4" width="12" height="8" rotation="90"/>', -0.25),
        ('<object x="0" y="8" width="8" height="8"><ellipse/></object>', -0.5),
        ('<object x="0" y="0"><polyline points="0,0 8,16 16,0"/></object>', -0.5),
        ('<object x="8" y="0" width="8" height="16"/>', None),
        ('<object x="8" y="8"><point/></object>', 0),
    ],
)
def test_each_kind_of_shape_is_where_it_was_drawn(tmp_path, drawn, expected):
    scene = load(tmp_path, [[1]], shapes(drawn))
    assert height(scene, 0.25) == expected
    scene["L"].get(gr.TileMap).tile_shapes = False
    assert height(scene, 0.25) == 0


@pytest.mark.parametrize("kind", ['orientation="orthogonal"', 'orientation="hexagonal" hexsidelength="8"'])
@pytest.mark.parametrize("flips", [0, X, Y, X | Y, DIAGONAL, DIAGONAL | X, DIAGONAL | Y, DIAGONAL | X | Y])
def test_a_flipped_tall_tile_collides_where_its_picture_is_drawn(tmp_path, renderer, flips, kind):
    outline, image = [(0, 0), (10, 0), (8, 16), (16, 20), (16, 32), (0, 28)], PIL.Image.new("RGBA", (16, 32))
    PIL.ImageDraw.Draw(image).polygon(outline, fill="red")
    drawn = f'<object><polygon points="{" ".join(f"{x},{y}" for x, y in outline)}"/></object>'
    extra = '<tileoffset x="-6" y="-3"/>'
    load(tmp_path, [[1 | flips]], shapes(drawn), size=(16, 32), kind=kind, extra=extra, image=image)
    studio = Studio(renderer)
    studio.scene.instantiate(tmp_path / "a.tmx")
    red = studio.render((24, 24)).color[..., 0] > 200
    around = np.lib.stride_tricks.sliding_window_view(np.pad(red, 1), (3, 3))
    inside, outside = np.argwhere(around.all(axis=(2, 3))), np.argwhere(~around.any(axis=(2, 3)))
    assert len(inside) >= 3
    for cells, expected in ((inside, True), (outside[::5], False)):
        for row, column in cells:
            assert bool(studio.scene.overlap_sphere(((column + 0.5) / 6 - 2, 2 - (row + 0.5) / 6), 0)) == expected


@pytest.mark.parametrize("shape", ["rectangle", "circle"])
def test_a_body_walks_over_a_hill_without_leaving_the_ground(tmp_path, shape):
    rows = [[0, 0, 0, 1, 2, 1 | X, 0, 0, 0], [0, 0, 1, 2, 2, 2, 1 | X, 0, 0], [2] * 9]
    scene = load(tmp_path, rows, shapes(SLOPE), shapes(FULL))
    hero = scene.create(None, gr.Collider2D(shape=shape, size=(0.5, 1)), gr.Body(), position=(0.5, -1.5, 0))
    body, heights = hero.get(gr.Body), []
    body.velocity.x = 6
    for _ in range(80):
        scene.step()
        assert body.on_floor and not body.on_wall
        heights.append(hero.position.y)
    assert (hero.position.x, max(heights), heights[-1]) == pytest.approx((8.5, 0.5, -1.5), abs=2e-3)


def test_one_way_tiles_lie_among_solid_ones_and_keep_their_shapes(tmp_path):
    scene = load(tmp_path, [[2, 3], [0, 0], [1, 1]], shapes(FULL), ONE_WAY, ONE_WAY + shapes(SLOPE))
    for x, top in ((0.5, 0), (1.5, -0.4)):
        hero = scene.create(None, gr.Collider2D(size=(0.2, 0.5)), gr.Body(velocity=(0, 7, 0)), position=(x, -1.75, 0))
        for expected in (top, -2):
            for _ in range(75):
                scene.step()
            assert hero.position.y - 0.25 == pytest.approx(expected, abs=2e-3)
            hero.get(gr.Body).drop_through()


def test_an_isometric_tilesets_shapes_run_along_its_grid(tmp_path):
    half, grid = '<object x="0" y="0" width="16" height="8"/>', '<grid orientation="isometric" width="16" height="16"/>'
    scene = load(tmp_path, [[1]], shapes(half), kind='orientation="isometric"', extra=grid)
    assert [bool(scene.overlap_sphere(at, 0)) for at in ((0.3, -0.5), (0, -0.2), (-0.3, -0.5))] == [True, True, False]


def test_a_json_tileset_gives_its_shapes_to_a_painted_layer_and_can_change(tmp_path):
    PIL.Image.new("RGB", (16, 16)).save(tmp_path / "t.png")
    layer = (scene := gr.Scene()).create(None).add(gr.TileMap(cell_size=(2, 4)))
    layer.set_tile(0, 0, 1)
    for top, expected in ((8, 2), (12.0, 1)):
        tile = {"id": 0, "objectgroup": {"objects": [{"x": 0, "y": top, "width": 16, "height": 16 - top}]}}
        fields = {"type": "tileset", "tilewidth": 16, "tileheight": 16, "image": "t.png", "tiles": [tile]}
        (tmp_path / "t.tsj").write_text(json.dumps(fields))
        layer.tileset = tmp_path / "t.tsj"
        assert height(scene, 1) == expected


@pytest.mark.parametrize("x", ["nan", "1e30", "left"])
def test_a_shape_that_makes_no_sense_is_noted_and_its_cell_collides(tmp_path, x):
    scene = load(tmp_path, [[1]], shapes(f'<object x="{x}" width="4" height="4"/>'))
    assert "collision shapes of tile 0" in str(scene.problems[0])
    assert height(scene, 0.5) == 0


def test_a_one_way_object_layer_makes_solid_one_way_colliders(tmp_path):
    (tmp_path / "a.tmx").write_text(
        f'<map width="1" height="1" tilewidth="16" tileheight="16"><objectgroup id="1">{ONE_WAY}'
        '<object id="1" width="16" height="4"/><object id="2"><polyline points="0,0 16,0"/></object>'
        "</objectgroup></map>"
    )
    found = [each for obj in gr.Scene.load(tmp_path / "a.tmx").root.walk() if (each := obj.get(gr.Collider2D))]
    assert [(each.solid, each.one_way) for each in found] == [(True, True)] * 2
