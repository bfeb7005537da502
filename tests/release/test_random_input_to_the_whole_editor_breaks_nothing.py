"""GREENROOM_MONKEY=20x2500 gives the full length: 20 seeds of 2,500 events. Odd seeds add light and shaders."""

import os

import pytest

from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.service import Panel
from support.monkey import Monkey

RUNS, EVENTS = map(int, os.environ.get("GREENROOM_MONKEY", "1x400").split("x"))


@pytest.mark.parametrize("seed", range(RUNS))
def test_nothing_fails_and_undoing_everything_gives_the_first_file(ui, monkeypatch, tmp_path, seed):
    monkey = Monkey(ui, monkeypatch, tmp_path, seed)
    assert monkey.run(EVENTS) == []
    assert monkey.undo_everything() == monkey.first
    assert monkey.edited
    tools = {f"tool {each.name}" for each in ui.editor.parts(Tool) if each.keys and not seed % 2}
    assert tools | {f"panel {each.title}" for each in ui.editor.parts(Panel)} <= monkey.reached.keys()
    print(dict(monkey.reached), dict(monkey.refusals))
