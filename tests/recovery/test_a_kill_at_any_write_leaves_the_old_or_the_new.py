import os
import subprocess
import sys
from pathlib import Path

import pytest

import greenroom as gr
from greenroom.editor.model.moving.carrying import finish_interrupted_moves
from greenroom.editor.model.settings import Settings
from greenroom.player.runs import Run
from greenroom.simulation.bindings import project_bindings

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="each killed writer is a fork")


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    top = tmp_path_factory.mktemp("killed")
    command = [sys.executable, "-m", "support.killed_writer", top, "save", "settings", "rename", "move"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}, check=True, timeout=120)
    return top


@pytest.fixture
def after_each_kill(killed, monkeypatch):
    """Gives what `look` sees at the next start, without repeats."""

    def seen(work, look):
        found = []
        for folder in sorted((killed / work).iterdir(), key=lambda each: int(each.name)):
            monkeypatch.setenv("GREENROOM_HOME", str(folder / "home"))
            finish_interrupted_moves()
            found.append(look(folder))
        assert len(found) > 3
        return list(dict.fromkeys(found))

    return seen


def continued(folder):
    Run(scene := gr.Scene.load(folder / "game/title.scene.json"), saves=(folder / "player").as_posix())
    scene.load_game()
    return scene


def test_a_players_save_and_settings(after_each_kill):
    def look(folder):
        state = continued(folder).state
        return state["coins"], state["music_volume"]

    assert after_each_kill("save", look) == [(2, 0.25), (3, 0.25), (3, 0.5)]


def test_the_settings_of_the_project_and_the_editor(after_each_kill):
    def look(folder):
        return len(project_bindings((folder / "game").as_posix()).own["duck"]["buttons"]), Settings().get(
            "timeline_rate", 0
        )

    assert after_each_kill("settings", look) == [(2, 30), (3, 30), (3, 60)]


def test_a_renamed_binding_is_never_parted_from_its_uses(after_each_kill):
    def look(folder):
        level = gr.Scene.load(folder / "game/levels/keep.scene.json")
        name = level["Hero"].get(gr.PlayerController).drop_key
        return name, name in project_bindings((folder / "game").as_posix()).own

    assert after_each_kill("rename", look) == [("crouch", True)]


def test_a_save_finds_its_level_wherever_a_move_was_cut_short(after_each_kill):
    assert after_each_kill("move", lambda folder: continued(folder).path.parent.name) == ["maps"]
