import json

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.scene.component_state import class_info

COLORS = {(255, 0, 0): "r", (0, 255, 0): "g", (0, 0, 255): "b", (255, 255, 255): "w"}
SHEET = {"name": "t", "tilewidth": 4, "tileheight": 4, "tilecount": 3, "columns": 3, "image": "é t.png"}


@pytest.fixture
def folder(tmp_path):
    """Its sheet has a red, a green and a blue tile, each with a white right half."""
    halves = [[each, (255, 255, 255)] for each in list(COLORS)[:3]]
    pixels = np.array(halves, np.uint8).reshape(1, 6, 3).repeat(4, axis=0).repeat(2, axis=1)
    PIL.Image.fromarray(pixels).save(tmp_path / "é t.png")
    return tmp_path


def write_map(folder, frames, external):
    """A row of the animated tile: plain, flipped, as an object, and as a flipped object."""
    tileset = SHEET | {"tiles": [{"id": 0, "animation": [{"tileid": a, "duration": b} for a, b in frames]}]}
    if external:
        listed = "".join(f'<frame tileid="{a}" duration="{b}"/>' for a, b in frames)
        image, tile = '<image source="é t.png"/>', f'<tile id="0"><animation>{listed}</animation></tile>'
        text = f'<tileset name="t" tilewidth="4" tileheight="4">\r\n{image}\r\n{tile}</tileset>'
        (folder / "t.tsx").write_text(text, "utf-8-sig")
    gids = [7, 7 | gr.TileMap.FLIP_X]
    objects = [{"id": index + 1, "gid": gid, "x": 8 + 4 * index, "y": 4} for index, gid in enumerate(gids)]
    layers = [{"type": "tilelayer", "width": 2, "height": 1, "data": gids}, {"type": "objectgroup", "objects": objects}]
    tilesets = [{"firstgid": 7} | ({"source": "t.tsx"} if external else tileset)]
    (folder / "a.tmj").write_text(json.dumps({"tilewidth": 4, "tileheight": 4, "layers": layers, "tilesets": tilesets}))
    return folder / "a.tmj"


def filmed(path):
    scene = gr.Scene()
    scene.instantiate(path)
    scene.create("Camera", gr.Camera(projection="orthographic", size=1), position=(2, -0.5, 5))
    return scene


def seen(renderer, scene, steps=0):
    for _ in range(steps):
        scene.step()
    row = renderer.render(scene, (32, 8), quality="low").color[4, 2::4, :3]
    return "".join(COLORS.get(tuple(each), "?") for each in ((row > 127) * 255).tolist())


def row_of(color):
    return f"{color}ww{color}" * 2


@pytest.mark.parametrize("external", [False, True])
def test_cells_and_objects_show_each_frame_for_its_own_time_and_keep_their_flips(renderer, folder, external):
    scene = filmed(write_map(folder, [(0, 200), (2, 50), (1, 100)], external))
    assert not scene.problems
    scene.save(folder / "a.scene.json")
    scene = gr.Scene.load(folder / "a.scene.json")
    assert [seen(renderer, scene, steps) for steps in (0, 11, 1)] == [*map(row_of, "rrb")]
    saved = scene.snapshot()
    assert [seen(renderer, scene, steps) for steps in (2, 1, 5, 1)] == [*map(row_of, "bggr")]
    scene.restore(saved)
    assert seen(renderer, scene) == row_of("b")
    scene.find_all(component=gr.AnimatedTile)[0].require(gr.AnimatedTile).enabled = False
    assert seen(renderer, scene) == "bwwbrwwb"
    scene._assets.forget((write_map(folder, [(1, 100)], external).parent / ("a.tmj", "t.tsx")[external]).as_posix())
    assert seen(renderer, scene) == "gwwgrwwg"


def test_a_frame_of_no_duration_holds_and_a_layer_replaces_or_stops_an_animation(renderer, folder):
    scene = filmed(write_map(folder, [(1, 50), (2, 0), (0, 50)], external=True))
    assert [seen(renderer, scene, steps) for steps in (0, 3, 2, 60)] == [*map(row_of, "gbbb")]
    layer = scene.find_all(component=gr.TileMap)[0].require(gr.TileMap)
    layer.animations = {7: []}
    assert seen(renderer, scene) == "rwwrbwwb"
    layer.animations = {7: [(9, 0.1)]}
    scene.save(folder / "a.scene.json")
    assert seen(renderer, gr.Scene.load(folder / "a.scene.json")) == "bwwbgwwg"
    layer.animations = {7: [(99, 1)]}
    assert "no tile 99, which is a frame of tile 7" in str(scene.problems)


def test_bad_frames_are_named_and_branches_merge_tile_by_tile(renderer, folder):
    scene = filmed(write_map(folder, [(2, "long")], external=True))
    assert "The animation of tile 0" in str(scene.problems) and seen(renderer, scene) == row_of("r")
    for bad in ({0: []}, {1: [(0, 1)]}, {1: [(1.5, 1)]}, {1: [(1, -1)]}):
        with pytest.raises(ValueError, match="animations"):
            gr.TileMap(animations=bad)
    kind = class_info(gr.TileMap()).fields["animations"].field_type
    base, ours, theirs, both = (kind.check(dict.fromkeys(keys, ((1, 1),)), "") for keys in ("1", "12", "3", "23"))
    assert kind.merged(base, ours, theirs) == (both, both)


def test_frames_are_added_timed_moved_and_removed_in_the_tiles_panel(ui, view, folder):
    scene = gr.Scene()
    ground = scene.create("Ground", gr.TileMap(tileset=folder / "é t.png", tile_size=(4, 4)))
    view.load(scene, distance=14, is_2d=True)
    ui.select(ground)
    ui.press("T")
    ui.click("Animate the tile")
    for across in (0.5, 0.9):
        ui.click(ui.find("Tiles", "Sheet").at(across, 0.1))
    ui.enter("Frame 1", "250")
    ui.click("Move frame 2 up")
    layer = ground.require(gr.TileMap)
    assert layer.animations == {"1": [(3, 0.1), (2, 0.25)]}
    ui.click("Remove frame 1")
    assert view.steps == ["Add a frame", "Add a frame", "Time a frame", "Move a frame", "Remove a frame"]
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert layer.animations == {"1": [(2, 0.25), (3, 0.1)]}
