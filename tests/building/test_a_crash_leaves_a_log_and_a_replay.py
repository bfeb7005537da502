"""A built game's own start, run by an ordinary Python."""

import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from unittest.mock import Mock

import pytest
from msgspec.structs import replace

import greenroom as gr
from greenroom.core.user_data import data_folder, file_name
from greenroom.player.shipped import crashes
from greenroom.player.shipped.main import game_folder, main
from greenroom.simulation.recording import Recording, read_recording
from support.building import add_script

_START = (
    "import pathlib, sys; from greenroom.player.shipped.main import main; sys.exit(main(pathlib.Path(sys.argv[1])))"
)
_SCRIPT = """
import os
import greenroom as gr

class Fuse(gr.Script):
    def update(self, dt):
        self.object.position.x += self.scene.random.random()
        if self.scene.time > 2.5:
            print("at", self.object.position.x)
            {}
"""


@pytest.fixture
def start(tmp_path):
    def run(ending, *arguments):
        (game := game_folder(tmp_path / "runtime")).mkdir(parents=True)
        (game / "greenroom.toml").write_text('name = "Moon: Fall?"')
        (game / "fuse.py").write_text(_SCRIPT.format(ending))
        gr.Scene().save(game / "main.scene.json")
        add_script(game, "fuse.py:Fuse")
        command = [sys.executable, "-c", _START, tmp_path / "runtime", *arguments]
        # The output ends only when the watcher has ended too.
        return game, subprocess.run(command, capture_output=True, text=True, timeout=120)

    return run


def kept():
    return sorted(each for each in Path(data_folder("Moon: Fall?")).rglob("*") if each.is_file())


@pytest.mark.parametrize(("ending", "logged"), [("1 / 0", "ZeroDivisionError"), ("os.abort()", "Fatal Python error")])
def test_the_player_is_told_where_and_the_replay_leads_to_the_same_place(start, cli, ending, logged):
    game, ended = start(ending, "--headless", "--frames", "1000")
    log, replay = kept()
    assert ended.returncode
    assert f"A log and a replay are in this folder. It can help the game's maker.\n{log.parent}" in ended.stderr
    assert logged in log.read_text() and "fuse.py" in log.read_text()
    assert ended.stdout.startswith("at ") and ended.stdout in log.read_text()

    (game / "fuse.py").write_text(_SCRIPT.format("pass"))
    again = cli("play", game, "--headless", "--replay", replay)
    assert again.out.startswith(ended.stdout + "Replayed") and "bit for bit, up to step 120" in again.out


def test_the_replay_holds_the_input_and_the_saves_and_old_reports_go(monkeypatch):
    monkeypatch.setattr(crashes, "faulthandler", Mock())
    for number in range(crashes.MOST_REPORTS):
        Path(data_folder("Moon"), "crashes", f"2001-01-{number:02}").mkdir(parents=True)
    whole = Recording(scene="/main.scene.json", seed=7, steps=2, saves={2: b"\xff{}"}, settings={"volume": 0.5})
    session, running = crashes.Session("Moon", quiet=True), deepcopy(whole)
    for running.steps, event in enumerate([(0, "button", "w", 1.0), (1, "text", "é\n", 0.0)], 1):
        whole.events.append(event)
        running.events.append(event)
        session.note(running)
    report = session.end("It broke.")
    read = read_recording((report / crashes.REPLAY).as_posix())
    assert replace(read, scene=whole.scene) == whole
    assert running.events == []
    assert sorted(each.name for each in report.parent.iterdir())[0] == "2001-01-01"


def test_a_game_that_quits_leaves_nothing(start):
    _, ended = start("raise SystemExit", "--headless", "--frames", "1000")
    assert (ended.returncode, ended.stderr, kept()) == (0, "", [])


def test_a_negative_number_of_frames_is_refused(tmp_path, monkeypatch, capsys):
    for name in ("keep_kernels_in", "Shipping"):
        monkeypatch.setattr(f"greenroom.player.shipped.main.{name}", Mock())
    monkeypatch.setattr(sys, "argv", ["Moon", "--headless", "--frames", "-1"])
    with pytest.raises(SystemExit):
        main(tmp_path)
    assert "--frames takes a number from 0" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_a_machine_without_opengl_is_told_so(start, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    _, ended = start("pass", "--frames", "1")
    assert ended.returncode == 1
    assert "Moon: Fall? needs a display and OpenGL 3.3." in ended.stderr


@pytest.mark.parametrize(
    ("title", "name"), [("Moon: Fall?", "Moon Fall"), ("../..", "Game"), ("con", "_con"), ("Über 2.", "Über 2")]
)
def test_any_title_gives_a_file_name_that_every_system_takes(title, name):
    assert file_name(title) == name
