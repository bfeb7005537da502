"""Opening files in the desktop's applications and file manager."""

import os
import shutil
import subprocess
import sys

from greenroom.core.errors import FileError


def find_program(name: str) -> str | None:
    """Find a program on PATH only. Windows would try the working folder first, which may be untrusted."""
    endings = (".exe",) if sys.platform == "win32" else ("",)
    places = (os.path.join(folder, name + end) for folder in os.get_exec_path() for end in endings)
    return next(filter(None, map(shutil.which, filter(os.path.isabs, places))), None)


def open_file(path: str) -> None:
    """Open a file in its default application. Not for Windows, where that could execute the file."""
    _start("open" if sys.platform == "darwin" else "xdg-open", path)


def show_in_file_manager(path: str) -> None:
    """Open a folder in the file manager, or show a file in its folder."""
    if sys.platform == "win32":
        # Explorer reads a forward slash as the start of a switch, and an unquoted comma as a separator.
        switch = "" if os.path.isdir(path) else "/select,"
        native = path.replace("/", "\\").replace('"', "")
        _start("explorer", f'{switch}"{native}"')
    elif sys.platform == "darwin":
        # Without -R, `open` would launch a folder that is an application bundle.
        _start("open", "-R", path)
    else:
        _start("xdg-open", path if os.path.isdir(path) else os.path.dirname(path))


def _start(name: str, *arguments: str) -> None:
    if (program := find_program(name)) is None:
        raise FileError(f"The program {name} was not found, so the desktop cannot be asked to show the file.")
    # Explorer parses its own command line, and does not understand how subprocess quotes a list.
    command = " ".join([f'"{program}"', *arguments]) if sys.platform == "win32" else [program, *arguments]
    try:
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise FileError(f"Cannot start {program}: {error.strerror}.") from error


def start_game(program: str) -> None:
    """Start a built game, which goes on after the editor is closed."""
    command = ["/usr/bin/open", program] if sys.platform == "darwin" else [program]
    try:
        subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        raise FileError(f"Cannot start {program}: {error.strerror}.") from error
