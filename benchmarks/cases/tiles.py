"""Painting a full tile map of 1,000 by 1,000: CPU time of whole editor frames, driven by input.

The scene's own draw is timed apart, with a picture so small that rasterising counts little.
"""

import numpy as np

import greenroom as gr
from greenroom.editor.features.tilemap.tool import PaintTiles
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.camera import Pose
from greenroom.simulation.system import warm_up

from ..editing import editor_at_1080p
from ..harness import budget, cpu_ms
from .panels import frame_ms
from .viewport import drag, slowest_frame

SIDE = 1000
FRAME = 1000 / 60


def full_map():
    scene = gr.Scene()
    tiles = scene.create("Map", gr.TileMap(collision="listed", solid_tiles=[2])).get(gr.TileMap)
    cells = np.where(np.random.default_rng(0).random((SIDE, SIDE)) < 0.1, 2, 3)
    cells[SIDE // 2 - 5 : SIDE // 2 + 5] = 3
    tiles.set_tiles(-SIDE // 2, -SIDE // 2, cells)
    return scene, tiles


def painting(editor, folder):
    scene, tiles = full_map()
    path = f"{folder}/map.scene.json"
    yield budget("Save 1,000 x 1,000 tiles", cpu_ms(lambda: scene.save(path)), 500)
    yield budget("Load them", cpu_ms(lambda: gr.Scene.load(path)), 500)
    editor.replace_document(document := Document(scene))
    document.selection.set([tiles.object])
    editor.service(Bar).choose(tool := editor.service(PaintTiles))
    frame_ms(editor, frames=4)
    yield budget("A still frame with the tile tool", frame_ms(editor, frames=20), FRAME)
    for work, mode, distance, most in (
        ("Brush, close up", "Brush", 30, FRAME),
        ("Brush, the whole map in view", "Brush", 1000, FRAME),
        ("Rectangle over most of the map", "Rectangle", 1000, 100),
        ("Fill most of the map", "Fill", 1000, 200),
    ):
        tool.mode, before = mode, tiles.cells
        tool.stage.camera.jump(Pose(distance=distance, is_2d=True))
        frame_ms(editor, frames=4)
        lens = tool.stage.lens
        ends = lens.middle + np.outer([0, 0] if mode == "Fill" else [-0.4, 0.4], [lens.size[1]] * 2)
        took = drag(editor, *np.linspace(*ends, 2 if mode == "Fill" else 20).tolist())
        assert tiles.cells != before
        yield budget(f"{work}, slowest frame", took, most)
        undone = slowest_frame(editor, document.undo)
        assert tiles.cells == before
    yield budget("Undo that fill", undone, FRAME)


def redrawing():
    scene, tiles = full_map()
    with gr.Renderer() as renderer:
        for work, size in (("close up", 30), ("the whole map in view", SIDE)):
            camera = scene.create(None, gr.Camera(projection="orthographic", size=size), position=(0, 0, 10))

            def paint_and_draw(x, camera=camera):
                tiles.set_tile(x, 0, tiles.get_tile(x, 0) + 1)
                renderer.render(scene, size=(32, 32), camera=camera)

            times = [cpu_ms(lambda x=x: paint_and_draw(x)) for x in range(15)]
            yield budget(f"Change a tile and draw, {work}", float(np.median(times)), FRAME)


def autotiling():
    _scene, tiles = full_map()
    tiles.add_terrain("Earth", [[7, 8, 1], [4, 5, 6], [2, 3, 9]])
    cells = np.argwhere(np.ones((SIDE, SIDE))) - SIDE // 2
    yield budget("Paint a terrain on the whole map", cpu_ms(lambda: tiles.paint_terrain("Earth", cells)), 2000)
    times = [cpu_ms(lambda x=x: tiles.paint_terrain("Earth", [(x, 0)], erase=True)) for x in range(15)]
    yield budget("Erase one cell of that terrain", float(np.median(times)), FRAME)


def measure():
    warm_up(wait=True)
    with editor_at_1080p() as (editor, home):
        rows = list(painting(editor, home))
    return [*rows, *redrawing(), *autotiling()]
