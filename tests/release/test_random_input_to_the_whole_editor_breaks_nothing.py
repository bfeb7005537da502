"""GREENROOM_MONKEY=20x2500 gives the full length: 20 seeds of 2,500 events. Odd seeds add light and shaders."""

import os

import pytest

from support.monkey import Monkey

RUNS, EVENTS = map(int, os.environ.get("GREENROOM_MONKEY", "1x400").split("x"))


@pytest.mark.parametrize("seed", range(RUNS))
def test_nothing_fails_and_undoing_everything_gives_the_first_file(ui, monkeypatch, tmp_path, seed):
    monkey = Monkey(ui, monkeypatch, tmp_path, seed)
    assert monkey.run(EVENTS) == []
    assert monkey.undo_everything() == monkey.first
    assert monkey.edited
    print(dict(monkey.reached), dict(monkey.refusals))
