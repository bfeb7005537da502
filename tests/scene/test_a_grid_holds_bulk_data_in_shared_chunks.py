import base64
import zlib

import numpy as np
import pytest

import greenroom as gr
from greenroom.scene.grid import Grid, Layout
from greenroom.scene.grid_type import GridType

LAYOUTS = [Layout("<u4"), Layout("<u2", smooth=True), Layout("u1", channels=4, smooth=True), Layout("<f4", smooth=True)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_writes_agree_with_a_plain_array_and_survive_the_file_form(layout):
    rng, grid, plain = np.random.default_rng(1), Grid(layout), np.zeros(layout.shape(300, 300), layout.dtype)
    for _ in range(12):
        (x, y), (width, height) = rng.integers(0, 200, 2).tolist(), rng.integers(0, 100, 2).tolist()
        cells = rng.integers(0, rng.choice([1, 256]), layout.shape(width, height))
        where = rng.random((height, width)) < 0.7
        plain[y : y + height, x : x + width][where] = cells[where]
        before, grid = grid, grid.written(x - 150, y - 150, cells, where)
        assert before.with_data(grid.data(before)) == grid
    loaded = GridType(layout).check(grid.data(), "cells")
    assert np.array_equal(loaded.read(-150, -150, 300, 300), plain)
    rows, columns = np.nonzero(plain)[:2]
    assert loaded.bounds() == (columns.min() - 150, rows.min() - 150, np.ptp(columns) + 1, np.ptp(rows) + 1)


def test_an_edit_shares_every_chunk_that_it_does_not_touch():
    old = Grid(LAYOUTS[0]).written(0, 0, np.ones((640, 640)))
    new = old.written(63, 5, np.array([[7, 7]]))
    assert [key for key, chunk in new.chunks() if chunk is not old.chunk(key)] == [(0, 0), (1, 0)]
    assert list(new.data(old)) == ["0,0", "1,0"]
    assert (old.at(63, 5), new.at(63, 5)) == (1, 7)


def test_only_a_cell_that_both_sides_changed_is_left_in_conflict():
    kind = GridType(LAYOUTS[0])
    base, ours, theirs = (
        kind.blank.written(0, 0, np.array([row])) for row in ([1, 1, 1, 1], [2, 1, 4, 1], [1, 0, 5, 1])
    )
    merged = kind.merged(base, ours, theirs)
    assert [each.read(0, 0, 4, 1).tolist() for each in merged] == [[[2, 0, 4, 1]], [[2, 0, 5, 1]]]
    assert kind.describe_change(*merged) == "1 cell changed"


@pytest.mark.parametrize(
    "data",
    [
        {"0,0": base64.b64encode(zlib.compress(bytes(1 << 22))).decode()},
        {"0,0": "not base64 é"},
        {"0,0": 5},
        {"zero": ""},
        {"99999999,0": ""},
        {f"{x},0": "x" for x in range(4097)},
    ],
)
def test_damaged_or_oversized_data_is_refused(data):
    with pytest.raises(gr.GreenroomError, match=r"damaged|The limit is 16,777,216 cells"):
        GridType(LAYOUTS[0]).check(data, "cells")
