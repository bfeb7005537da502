"""Writes the files of docs/library-tutorial.md, and runs them as the page says."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

DOCS = Path(__file__).parents[2] / "docs"
FILES = dict(re.findall(r"```py\n# (\w+\.py)\n(.*?)```", (DOCS / "library-tutorial.md").read_text("utf-8"), re.S))


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    cli("new", folder := tmp_path / "coins", "--template", "empty")
    for name, code in FILES.items():
        (folder / name).write_text(code, "utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    # `game.py` imports a module by a name that other tests use too.
    monkeypatch.setitem(sys.modules, "player", None)
    del sys.modules["player"]
    return folder


def test_the_programs_make_the_game_and_the_pictures_that_the_page_shows(project, cli):
    for name in ("level.py", "game.py", "look.py"):
        runpy.run_path(name, run_name="__main__")
    runpy.run_path("test_coins.py")["test_running_right_takes_two_coins"]()
    assert cli("play", ".", "--headless", "--frames", "5").code == 0
    for name in ("level", "look"):
        files = project / f"{name}.png", DOCS / f"images/tutorial/{name}.jpg"
        made, shown = (np.asarray(Image.open(each).convert("RGB"), float) for each in files)
        assert np.abs(made - shown).mean() < 2
