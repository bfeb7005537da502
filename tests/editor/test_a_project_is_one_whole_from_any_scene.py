import os
import shutil
import time

import pytest

import greenroom as gr
from greenroom.editor.model.project_index import ProjectIndex
from greenroom.editor.model.scripts import Trust
from greenroom.editor.model.settings import Settings
from greenroom.editor.ui.services.files import Files
from greenroom.storage.project import read_project

MOVER = """import greenroom as gr
from lib.tuning import SPEED


class Mover(gr.Script):
    speed: float = SPEED

    def update(self, dt):
        print("speed", self.speed)
"""


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def game(tmp_path):
    game = tmp_path / "game"
    write(game / "greenroom.toml", 'first_scene = "levels/one.scene.json"')
    write(game / "scripts/mover.py", MOVER)
    write(game / "lib/tuning.py", "SPEED = 3.0")
    scene = gr.Scene()
    scene.create("Crate", gr.MeshRenderer())
    scene.save(game / "levels/one.scene.json")
    return game


def test_a_new_project_has_its_name_and_plays_from_its_folder(cli, tmp_path):
    folder = tmp_path / ("Café {1}" if os.name == "nt" else 'Café "{1}"')
    assert cli("new", folder).code == 0
    project = read_project(folder.as_posix())
    assert (project.name, project.first_scene) == (folder.name, f"{folder.as_posix()}/main.scene.json")
    assert cli("play", folder, "--headless", "--frames", "1").code == 0


def test_edit_opens_the_first_scene(cli, game, monkeypatch):
    opened = []
    monkeypatch.setattr("greenroom.editor.ui.window.run_editor", lambda document: opened.append(document.name))
    assert cli("edit", game).code == 0
    assert opened == ["one.scene.json"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_as_editors_save_it(game, encoding):
    (game / "greenroom.toml").write_bytes(
        "name='Été\u00a02'\r\nfirst_scene = 'a\\b.scene.json'\r\n[later]\r\nx=1".encode(encoding)
    )
    project = read_project(game.as_posix())
    assert (project.name, project.first_scene) == ("Été\u00a02", f"{game.as_posix()}/a/b.scene.json")
    assert project.values["later"] == {"x": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nname = Game", "line 2"),
        ("first_scene = 3", "first_scene must be text"),
        ('first_scene = "gone.scene.json"', "gone.scene.json does not exist"),
        ('first-scene = "levels/one.scene.json"', "be 'first_scene'?"),
        ('first_scene = "levels\\two.scene.json"', "backslash"),
        ("<<<<<<< HEAD\n", "conflict markers"),
    ],
)
def test_a_fault_in_the_file_is_named(cli, game, text, cause):
    write(game / "greenroom.toml", text)
    done = cli("play", game, "--headless", "--frames", "1")
    assert done.code == 1 and cause in done.err and "greenroom.toml" in done.err


def test_a_script_is_added_trusted_and_reloaded_from_a_scene_in_another_folder(ui, cli, game):
    ui.editor.service(Files).open(f"{game}/levels/one.scene.json")
    ui.settle()
    ui.select(ui.scene["Crate"])
    ui.click("Add component")
    ui.type("mover")
    ui.press("Enter")
    ui.click("Trust and run")
    assert ui.editor.settings.get("trusted_folders", []) == [os.path.realpath(game)]
    assert ui.scene["Crate"].components[-1].speed == 3
    write(game / "lib/tuning.py", "SPEED = 4.25")
    ui.until(lambda: ui.scene["Crate"].components[-1].speed == 4.25, 10)
    ui.press("Ctrl+S")
    assert cli("play", game, "--headless", "--frames", "1").out == "speed 4.25\n"
    os.remove(game / "greenroom.toml")
    assert "No module named 'lib" in cli("play", game / "levels/one.scene.json", "--headless", "--frames", "1").err


def test_a_folder_that_was_trusted_stays_so_and_covers_no_more(game):
    trust, levels = Trust(Settings()), str(game / "levels")
    trust.grant([os.path.realpath(levels)])
    assert trust.missing(str(game / "levels/ai/guard.py"), levels) == ""
    assert trust.missing(str(game / "scripts/mover.py"), levels) == os.path.realpath(game)
    trust.grant([os.path.realpath(game)])
    assert trust.missing(str(game / "scripts/mover.py"), levels) == ""
    inner = write(game / "download/greenroom.toml").parent
    assert trust.missing(str(inner / "run.py"), str(inner)) == os.path.realpath(inner)


def test_the_index_follows_the_disk(tmp_path):
    top = tmp_path / "game"
    for name in ("greenroom.toml", "a/1.png", ".git/x.png", "env/pyvenv.cfg", "env/lib/y.py"):
        write(top / name)
    for number in range(600):
        (top / f"empty/{number}").mkdir(parents=True)
    write(top / "empty/599/deep/last.png")
    if os.name != "nt":
        (top / "a/loop").symlink_to(top)
    index = ProjectIndex(top.as_posix())

    def becomes(*names):
        wanted, deadline = {f"{top.as_posix()}/{name}" for name in ("greenroom.toml", *names)}, time.monotonic() + 10
        while sorted(index.files()) != sorted(wanted):
            assert time.monotonic() < deadline, index.files()
            time.sleep(0.01)

    try:
        becomes("a/1.png", "empty/599/deep/last.png")
        shutil.rmtree(top / "empty")
        write(top / "b/c/2.png")
        becomes("a/1.png", "b/c/2.png")
        os.rename(top / "b", top / "d")
        becomes("a/1.png", "d/c/2.png")
        write(top / "d/c/3.png")
        os.remove(top / "a/1.png")
        becomes("d/c/2.png", "d/c/3.png")
    finally:
        index.close()
