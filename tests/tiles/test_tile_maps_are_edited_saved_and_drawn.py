import shutil

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.features.tilemap.painting import Stamp
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from support.tiled import flipped, photograph


def level(**fields):
    scene = gr.Scene()
    return scene, scene.create("Map", gr.TileMap(**fields)).get(gr.TileMap)


@pytest.mark.parametrize("by", [(1, 0), (-2, 1), (3, -3), (0, 0), (70, 0)])
def test_a_block_moved_onto_part_of_itself_is_right_after_undo_and_redo(by):
    scene, tiles = level()
    before = np.zeros((20, 100), int)
    before[:, :20] = np.random.default_rng(2).integers(0, 9, (20, 20))
    tiles.set_tiles(-10, -10, before)
    after = before.copy()
    after[7:13, 7:13] = 0
    for y, x in np.argwhere(before[7:13, 7:13]) + 7:
        after[y + by[1], x + by[0]] = before[y, x]
    document = Document(scene)
    with document.history.step("Move"):
        tiles.move_tiles(-3, -3, 6, 6, by)
    for expected, then in ((after, document.undo), (before, document.redo), (after, list)):
        assert np.array_equal(tiles.get_tiles(-10, -10, 100, 20), expected)
        then()


@pytest.mark.parametrize(
    "fields",
    [{}, *({"shape": "hexagon", "stagger": each} for each in ("odd rows", "even rows", "odd columns", "even columns"))],
)
def test_a_flood_takes_the_cells_that_are_joined_by_sides(fields):
    _, tiles = level(**fields)
    cells = 1 + (np.random.default_rng(5).random((7, 90)) < 0.25)
    cells[3, 40] = 1
    tiles.set_tiles(-41, -3, cells)
    alike = [(x - 41, y - 3) for y, x in np.argwhere(cells == 1).tolist()]
    middles, found = np.array([tuple(tiles.cell_center(*each)) for each in alike]), [alike.index((-1, 0))]
    touching = np.linalg.norm(middles[:, None] - middles, axis=2) < 1.01
    for index in found:
        found += set(np.flatnonzero(touching[index]).tolist()) - set(found)
    tiles.flood_fill(-1, 0, 7)
    filled = np.argwhere(tiles.get_tiles(-41, -3, 90, 7) == 7).tolist()
    assert {(x - 41, y - 3) for y, x in filled} == {alike[index] for index in found} and len(found) > 20


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda tiles: tiles.set_tile(0.5, 0, 1), "cell_at"),
        (lambda tiles: tiles.set_tile(0, 0, -1), "0 for none"),
        (lambda tiles: tiles.set_tile(1 << 20, 0, 1), "run from"),
        (lambda tiles: tiles.set_tiles(0, 0, [[1], [1, 2]]), "all of one length"),
        (lambda tiles: tiles.fill(0, 0, 10**6, 10**6, 1), "limit is 16,777,216"),
        (lambda tiles: tiles.fill(0, 0, 10**6, 1, 1), "limit is 16,777,216"),
        (lambda tiles: tiles.move_tiles(0, 0, 1, 1, (1 << 21, 0)), "run from"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, cause):
    _, tiles = level()
    tiles.set_tile(0, 0, 3)
    with pytest.raises(gr.GreenroomError, match=cause):
        edit(tiles)
    assert tiles.bounds == (0, 0, 1, 1) and tiles.get_tile(0, 0) == 3


def test_every_flip_is_drawn_across_chunks_and_follows_edits(renderer, sheet, tmp_path):
    scene, tiles = level(tileset=tmp_path / "sheet.png", tile_size=(4, 4))
    rows = [[1 + (x + y) % 6 | x << 29 for x in range(8)] for y in range(2)]
    for _ in range(2):
        tiles.set_tiles(60, -1, rows)
        expected = np.vstack([np.hstack([flipped(sheet[tile & 7], tile) for tile in row]) for row in rows[::-1]])
        assert np.abs(photograph(renderer, scene, 60, 1, (32, 8), 4).color[..., :3] - expected.astype(int)).max() <= 1
        rows.reverse()


def test_a_stamp_turns_and_flips_as_its_picture_would(sheet):
    def picture(stamp):
        return np.vstack([np.hstack([flipped(sheet[t & 7], t) for t in row]) for row in stamp.tiles[::-1].tolist()])

    stamp = Stamp.of([[1 + (x + y) % 6 | (x + 4 * y) << 29 for x in range(4)] for y in range(2)])
    assert np.array_equal(picture(stamp.turned(False)), np.rot90(picture(stamp), -1))
    assert np.array_equal(picture(stamp.flipped(gr.TileMap.FLIP_X, False)), picture(stamp)[:, ::-1])
    assert np.array_equal(picture(stamp.flipped(gr.TileMap.FLIP_Y, False)), picture(stamp)[::-1])


def test_layers_are_picked_by_order_and_through_their_gaps(renderer):
    scene, back = level()
    front = scene.create("Front", gr.TileMap(order=5), position=(0, 0, -1)).get(gr.TileMap)
    back.fill(0, 0, 2, 1, 1)
    front.set_tile(0, 0, 2)
    frame = photograph(renderer, scene, 0, 1, (12, 4), 4)
    assert [frame.object_at(x, 2) for x in (2, 6, 10)] == [front.object, back.object, None]


def test_a_tile_that_the_tileset_lacks_is_a_problem():
    scene, tiles = level()
    tiles.set_tile(-70, 3, 99)
    assert "no tile 99, which cell (-70, 3) holds" in str(scene.problems)


def test_two_branches_that_paint_one_chunk_merge_unless_they_share_a_cell(tmp_path, cli):
    scene, tiles = level()
    tiles.fill(0, 0, 9, 9, 1)
    scene.save(base := tmp_path / "base.scene.json")

    def branch(name, x, tile):
        copy = gr.Scene.load(base)
        copy["Map"].get(gr.TileMap).fill(x, 0, 2, 1, tile)
        copy.save(path := tmp_path / f"{name}.scene.json")
        return path

    ours = branch("ours", 0, 2)
    assert "2 tiles changed" in cli("diff", base, ours).out
    assert cli("merge", base, shutil.copy(ours, tmp_path / "clash.scene.json"), branch("near", 1, 3)).code == 1
    assert cli("merge", base, ours, branch("theirs", 3, 3)).code == 0
    saved, merged = ours.read_bytes(), gr.Scene.load(ours)
    assert merged["Map"].get(gr.TileMap).get_tiles(0, 0, 6, 1).tolist() == [[2, 2, 1, 3, 3, 1]]
    merged.save()
    assert ours.read_bytes() == saved


def test_painting_an_instance_is_an_override_that_saves_reverts_and_applies(tmp_path):
    room, tiles = level()
    tiles.set_tile(0, 0, 1)
    room.save(source := tmp_path / "room.scene.json")
    scene = gr.Scene()
    left, right = (scene.instantiate(source, name)["Map"] for name in ("Left", "Right"))
    scene.save(tmp_path / "game.scene.json")

    def row(obj):
        return obj.get(gr.TileMap).get_tiles(0, 0, 2, 1)[0].tolist()

    document = Document(scene)
    with document.history.step("Paint"):
        left.get(gr.TileMap).set_tile(1, 0, 2)
    scene.save()
    assert row(gr.Scene.load(scene.path)["Left"]["Map"]) == [1, 2] and row(right) == [1, 0]
    prefabs.revert(document, left, "TileMap", "cells")
    assert row(left) == [1, 0]
    document.undo()
    prefabs.apply(document, left, "TileMap", "cells")
    document.save()
    assert row(gr.Scene.load(source)["Map"]) == row(scene["Right"]["Map"]) == [1, 2]
