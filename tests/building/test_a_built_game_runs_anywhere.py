"""Real builds. They take minutes, so they run only with GREENROOM_BUILD=1."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.core.cache import cache_folder
from greenroom.editor.model.building.build import build, project_to_build
from greenroom.editor.model.projects import create_project
from greenroom.editor.model.samples import sample_path
from support.building import add_script

pytestmark = pytest.mark.skipif(not os.environ.get("GREENROOM_BUILD"), reason="set GREENROOM_BUILD=1 for real builds")

_BUILDS = cache_folder("builds")
"""The user's own, since freezing and compiling take minutes."""
_ANOTHER_PROCESSOR = {"NPY_ENABLE_CPU_FEATURES": "X86_V2", "OPENBLAS_CORETYPE": "Nehalem"}
_SCRIPT = """
import csv, ctypes, importlib.util
import greenroom as gr

class Probe(gr.Script):
    def start(self):
        with open("data/words.csv", encoding="utf-8") as stream:
            print(*next(csv.reader(stream)), list(filter(importlib.util.find_spec, ("imgui_bundle", "pytest"))))

    def update(self, dt):
        if self.scene.input.pressed("k"):
            ctypes.memset(0, 0, 1)
        if self.scene.input.pressed("j"):
            raise ValueError("a bug")
"""


@pytest.fixture(autouse=True)
def kept_between_runs(monkeypatch):
    monkeypatch.setattr("greenroom.editor.model.building.scratch.kept_folder", lambda: _BUILDS)


def handed_over(source, folder):
    """Build, zip, unzip elsewhere and forbid writing. Gives the program."""
    built = build(project_to_build(Path(source).as_posix()), str(folder / "out"), lambda *_: None)
    assert built.size < 300e6
    with zipfile.ZipFile(folder / "game.zip", "w") as archive:
        for file in (folder / "out").rglob("*"):
            archive.write(file, file.relative_to(folder / "out"))
    shutil.rmtree(folder / "out")
    with zipfile.ZipFile(folder / "game.zip") as archive:
        archive.extractall(friend := folder / "a friend's döwnloads")
    os.remove(folder / "game.zip")
    for file in friend.rglob("*"):
        file.chmod(0o555)
    return friend / Path(built.program).name


def stamps(folder):
    return {each: each.stat().st_mtime_ns for each in folder.rglob("*")}


@pytest.fixture
def bare(tmp_path):
    """An environment with nothing but a new home."""
    (home := tmp_path / "home").mkdir()
    yield {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
        "GREENROOM_AUDIO": "off",
    }
    for folder, _, _ in os.walk(tmp_path):
        os.chmod(folder, 0o755)
    shutil.rmtree(tmp_path, ignore_errors=True)


def source_of(name, folder):
    if name == "third-person":
        create_project((folder / "Third").as_posix(), name)
        return folder / "Third", "Third"
    return sample_path(name), name


@pytest.mark.parametrize("name", ["arena", "valley", "third-person"])
def test_it_plays_in_a_window_and_replays_bit_for_bit(name, tmp_path, xvfb, bare, cli):
    source, title = source_of(name, tmp_path)
    program = handed_over(source, tmp_path)
    before, run = stamps(program.parent), tmp_path / "run.replay.json"
    words = "--size", "320x180", "--frames", 150, "--record", run
    game = xvfb.launch_program(program, *words, title=f"^{title}$", environment=bare | {"NUMBA_DEBUG_CACHE": "1"})
    xvfb.xdotool("keydown", "w")
    xvfb.until(lambda: len(np.unique(xvfb.picture().reshape(-1, 3), axis=0)) > 200)
    told = game.communicate(timeout=300)[0]
    xvfb.xdotool("keyup", "w")
    assert game.returncode == 0, told
    assert '"w"' in run.read_text()
    assert "data loaded" in told and "saved" not in told, "a kernel was compiled"

    assert "bit for bit, up to step 150" in cli("play", source, "--headless", "--replay", run).out
    again = subprocess.run([program, "--headless", "--replay", run], env=bare, capture_output=True, text=True)
    assert "bit for bit, up to step 150" in again.stdout

    if os.uname().machine == "x86_64":
        other = bare | _ANOTHER_PROCESSOR | {"DISPLAY": xvfb.name}
        subprocess.run([program, "--size", "64x64", "--frames", "2"], env=other, check=True)
    assert not list(Path(bare["HOME"]).rglob("*.npz")), "light or levels of detail were worked out again"
    assert stamps(program.parent) == before
    names = {each.name.lower() for each in before}
    assert not names & {"editor", "imgui_bundle", "test_main.py", ".git", "rapier3d" * (name == "arena")}
    assert {"copying.lesser", "python", "numpy", "llvmlite", "roboto"} <= {
        each.name.lower() for each in (program.parent / "licenses").rglob("*")
    }
    assert (program.parent / "runtime/bidi/__init__.py").is_file()


def test_every_optional_library_works_and_crashes_are_reported(project, tmp_path, xvfb, bare, cli):
    import OpenEXR

    with OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": np.full((8, 16, 3), (1, 0, 0), np.float32)}) as sky:
        sky.write(str(project / "sky.exr"))
    PIL.Image.new("RGB", (30, 20), "blue").save(project / "icon.png")
    (project / "greenroom.toml").write_text('name = "Moon: Fall?"\nicon = "icon.png"')
    (project / "data").mkdir()
    (project / "data/words.csv").write_text("één,twee", "utf-8")
    (project / "probe.py").write_text(_SCRIPT)
    scene = gr.Scene.load(project / "main.scene.json")
    scene.create("Sky", gr.Environment(hdr=project / "sky.exr"))
    scene.create("Eye", gr.Camera(), position=(0, 1, 8))
    scene.create("Floor", gr.Solid(size=(2, 0.2, 2)))
    scene.create("Crate", gr.MeshRenderer(), gr.Collider3D(), gr.RigidBody(), position=(0, 2, 0))
    scene.save()
    add_script(project, "probe.py:Probe")
    program = handed_over(project, tmp_path)

    for key, logged in ("j", "ValueError: a bug"), ("k", "Segmentation fault"):
        game = xvfb.launch_program(
            program, "--size", "320x180", "--frames", 10**6, title="^Moon: Fall", environment=bare
        )
        assert game.stdout.readline() == "één twee []\n"
        red, green, _ = xvfb.picture()[2, 2].tolist()
        assert red > green + 50
        xvfb.press(key)
        told = game.communicate(timeout=120)[0]
        report = Path(told.splitlines()[-1])
        assert report.parent == Path(bare["HOME"], ".local/share/greenroom/games/Moon Fall/crashes")
        assert logged in (report / "log.txt").read_text("utf-8")
        command = [
            sys.executable,
            "-c",
            "from greenroom.editor.cli.main import main; main()",
            "play",
            ".",
            "--headless",
        ]
        again = subprocess.run([*command, "--replay", report / "run.replay.json"], cwd=project, capture_output=True)
        assert b"a bug" in again.stderr if key == "j" else again.returncode == -signal.SIGSEGV
