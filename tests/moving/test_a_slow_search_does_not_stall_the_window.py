import threading

import pytest

from greenroom.editor.model.document import Document
from greenroom.editor.model.moving import foreign
from greenroom.editor.ui.panels.assets.file_commands import FileCommands
from greenroom.editor.ui.services import jobs
from greenroom.editor.ui.services.files import Files
from support.moves import contents

pytestmark = pytest.mark.no_views


class SlowDisk:
    """Holds up every search at its first file, until it is let go."""

    def __init__(self, monkeypatch):
        self.free, self.read, self.threads = threading.Event(), [], set()
        text_of = foreign.text_of

        def slowly(path):
            self.threads.add(threading.current_thread())
            assert self.free.wait(10)
            self.read.append(path)
            return text_of(path)

        monkeypatch.setattr(foreign, "text_of", slowly)
        monkeypatch.setattr(jobs, "_UNNOTICED", 0)


@pytest.fixture
def commands(ui, project):
    ui.editor.service(Files).show(Document.open("levels/one.scene.json"))
    ui.settle()
    return FileCommands(ui.editor, lambda paths: None, lambda path: None)


@pytest.fixture
def disk(commands, monkeypatch):
    return SlowDisk(monkeypatch)


@pytest.mark.parametrize("command", ["Find uses", "Delete"])
def test_frames_go_on_while_uses_are_sought(ui, project, commands, disk, command):
    ui.editor.later(commands.menu([f"{project.as_posix()}/art/wood.png"])[command])
    ui.frames(4)
    assert ui.shows("Looking through the files")
    disk.free.set()
    ui.settle()
    ui.settle()
    assert ui.shows("materials/oak.material.json")


def test_cancelling_a_move_ends_the_search_and_changes_nothing(ui, project, commands, disk):
    before = contents(project)
    commands.move_to(f"{project.as_posix()}/code", [f"{project.as_posix()}/art"])
    ui.until(lambda: disk.threads)
    ui.frames(3)
    ui.hold("Escape")
    ui.frames(3)
    ui.hold("Escape", False)
    disk.free.set()
    disk.threads.pop().join(10)
    ui.settle()
    assert (contents(project), len(disk.read), ui.editor.dialogs) == (before, 1, [])


def test_slow_moves_undo_in_order(ui, project, commands, disk):
    before, top = contents(project), project.as_posix()
    disk.free.set()
    for folder, path in (("code", "art"), ("levels", "code")):
        commands.move_to(f"{top}/{folder}", [f"{top}/{path}"])
        ui.until(lambda folder=folder, path=path: (project / folder / path).exists())
    disk.free.clear()
    ui.document.undo()
    ui.document.undo()
    ui.frames(3)
    assert ui.shows("Looking through the files")
    disk.free.set()
    ui.until((project / "art").exists)
    assert (contents(project), ui.scene.problems, ui.document.unsaved) == (before, [], False)
