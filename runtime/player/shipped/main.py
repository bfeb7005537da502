"""The start of a built game."""

import argparse
import os
import secrets
import sys
import textwrap
import traceback
from contextlib import suppress
from pathlib import Path
from typing import get_args

from greenroom.api import Scene
from greenroom.core.cache import Shipping
from greenroom.core.errors import GraphicsError, GreenroomError
from greenroom.core.user_data import data_folder
from greenroom.engine import absolute
from greenroom.render.options import Quality
from greenroom.simulation.recording import MAX_STEPS, read_recording
from greenroom.storage.project import Project, read_project

from ..runs import Run
from ..signals import unwinding_on_termination
from .crashes import Session, tell
from .kernels import keep_kernels_in

GAME, KERNELS, CACHE, ICON = "game", "kernels", "cache", "icon.png"
_LONGEST_REASON = 600


def game_folder(home: Path) -> Path:
    """Where the project's files are. `home` is the folder that holds Greenroom."""
    return (home if sys.platform == "darwin" else home.parent) / GAME


def main(home: Path) -> int:
    keep_kernels_in(home / KERNELS)
    Shipping.folder = home / CACHE
    title, options, session = Path(sys.executable).stem, _options(), None
    quiet = options.headless or options.frames is not None or options.replay is not None
    reason = ""
    # The signal that asked for an end is raised again on the way out, so the session must end inside.
    with suppress(KeyboardInterrupt), unwinding_on_termination():
        try:
            project = read_project(game_folder(home).as_posix())
            title = project.name
            with suppress(OSError):
                session = Session(title, quiet=quiet)
            _play(project, options, session, home / ICON)
        except SystemExit as ending:
            reason = f"{title} stopped with the code {ending.code}." if ending.code else ""
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            traceback.print_exc()
            reason = _reason(title, error)
        finally:
            report = session.end(reason) if session else None
        if reason:
            tell(title, reason, report, quiet=quiet)
    return int(bool(reason))


def _reason(title: str, error: BaseException) -> str:
    if isinstance(error, GraphicsError):
        start = f"{title} needs a display and OpenGL 3.3. Installing the latest graphics driver may help."
    else:
        start = f"{title} has stopped because of an error."
    what = str(error) if isinstance(error, GreenroomError) else f"{type(error).__name__}: {error}"
    return f"{start}\n\n{textwrap.shorten(what, _LONGEST_REASON)}"


def _size(text: str) -> tuple[int, int]:
    width, height = map(int, text.lower().split("x"))
    if min(width, height) < 1:
        raise ValueError(text)
    return width, height


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--size", type=_size, default=(1280, 720), metavar="WxH", help="the window's size")
    parser.add_argument("--quality", choices=get_args(Quality), default="auto", help="how finely it is drawn")
    parser.add_argument("--frames", type=int, metavar="N", help="stop after N steps")
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers")
    parser.add_argument("--headless", action="store_true", help="step with no window")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--record", metavar="OUT", help="save the input, as OUT.replay.json")
    either.add_argument("--replay", metavar="IN", help="take the input from a recording")
    # A file that is dropped on the program arrives as an argument.
    options, _ = parser.parse_known_args()
    if options.frames is not None and not 0 <= options.frames <= MAX_STEPS:
        parser.error(f"--frames takes a number from 0 to {MAX_STEPS}")
    if options.headless and options.frames is None and options.replay is None:
        parser.error("--headless needs --frames or --replay")
    return options


def _play(project: Project, options: argparse.Namespace, session: Session | None, icon: Path) -> None:
    replay = read_recording(absolute(options.replay)) if options.replay else None
    record = absolute(options.record) if options.record else None
    # Scripts find their files from here, as they do when the project is played from its own folder.
    os.chdir(project.folder)
    run = Run(
        Scene.load(project.first_scene),
        seed=secrets.randbits(32) if options.seed is None else options.seed,
        record=record,
        replay=replay,
        steps=options.frames,
        journal=session.note if session and not (record or replay) else None,
        saves=None if options.headless or replay else data_folder(project.name),
    )
    try:
        if options.headless:
            while not run.finished:
                run.step()
        else:
            from ..player import play

            play(run, project.name, options.size, options.quality, icon=str(icon) if icon.exists() else "")
    finally:
        run.end()
    if replay:
        print(run.verdict)
