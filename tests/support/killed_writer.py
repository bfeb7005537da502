"""Does one piece of work on the frozen game again and again, and dies at a later write each time.

`python -m support.killed_writer FOLDER WORK...` leaves FOLDER/WORK/0, 1 and so on. In the last, the work was finished.
"""

import os
import shutil
import sys
import traceback
from functools import partial
from itertools import count
from pathlib import Path

import greenroom as gr
from greenroom.editor.model.binding_uses import rename_on_disk
from greenroom.editor.model.moving.carrying import carry_out
from greenroom.editor.model.moving.planning import plan_move
from greenroom.editor.model.project_settings import ProjectSettings
from greenroom.editor.model.settings import Settings
from greenroom.player.runs import Run
from support.frozen import VERSION_2, copy_of_version_2

KILLED = 9


def save(folder):
    run = Run(scene := gr.Scene.load(folder / "game/title.scene.json"), saves=(folder / "player").as_posix())
    scene.state |= {"coins": 3, "music_volume": 0.5}
    scene.save_game()
    run.end()


def settings(folder):
    ProjectSettings((folder / "game").as_posix()).bind("duck", "buttons", "x")
    Settings().set("timeline_rate", 60)


def rename(folder):
    game, places = (folder / "game").as_posix(), [("drop_key",), ("rows", "when", "button")]
    ProjectSettings(game, partial(rename_on_disk, game, places)).rename("duck", "crouch")


def move(folder):
    game = (folder / "game").as_posix()
    carry_out(plan_move(game, {f"{game}/levels": f"{game}/maps"}).transaction)


def die_at(write, folder):
    """A file that is opened for writing has been emptied by then, as it would be before its first byte."""
    writes = count()

    def hook(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changes = opens or event in ("os.rename", "os.remove")
        if changes and str(arguments[0]).startswith(str(folder)) and next(writes) == write:
            if opens:
                os.open(arguments[0], arguments[2])
            os._exit(KILLED)

    sys.addaudithook(hook)


def main(work, top):
    write, code = 0, KILLED
    while code == KILLED:
        copy_of_version_2((folder := top / str(write)) / "game")
        shutil.copytree(VERSION_2 / "player", folder / "player")
        (home := folder / "home").mkdir()
        shutil.copy(VERSION_2 / "editor/settings.json", home)
        os.environ["GREENROOM_HOME"] = str(home)
        if not (child := os.fork()):
            try:
                die_at(write, folder)
                work(folder)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        write, code = write + 1, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return code


if __name__ == "__main__":
    import tomlkit  # noqa: F401 (once, and not in each child)

    sys.exit(any(main(globals()[name], Path(sys.argv[1], name)) for name in sys.argv[2:]))
