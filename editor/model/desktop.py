"""Handing files to the desktop's own programs."""

import os
import shutil
import subprocess
import sys

from greenroom.core.errors import FileError


def find_program(name: str) -> str | None:
    """On the search path only. Windows would look in the working folder first, which may be a stranger's."""
    endings = (".exe",) if sys.platform == "win32" else ("",)
    places = (os.path.join(folder, name + end) for folder in os.get_exec_path() for end in endings)
    return next(filter(None, map(shutil.which, filter(os.path.isabs, places))), None)


def open_file(path: str) -> None:
    """With the program that the desktop has for it. Not on Windows, where that may run the file."""
    _start("open" if sys.platform == "darwin" else "xdg-open", path)


def show_in_file_manager(path: str) -> None:
    """A folder is opened, and a file is shown in its folder."""
    if sys.platform == "win32":
        # Explorer takes what follows a forward slash for a switch, and a comma outside quotes for a separator.
        switch = "" if os.path.isdir(path) else "/select,"
        native = path.replace("/", "\\").replace('"', "")
        _start("explorer", f'{switch}"{native}"')
    elif sys.platform == "darwin":
        # Without -R it would start a folder that is an application.
        _start("open", "-R", path)
    else:
        _start("xdg-open", path if os.path.isdir(path) else os.path.dirname(path))


def _start(name: str, *arguments: str) -> None:
    if (program := find_program(name)) is None:
        raise FileError(f"The program {name} was not found, so the desktop cannot be asked to show the file.")
    # Explorer reads its command line itself, and does not understand the quoting that a list would get.
    command = " ".join([f'"{program}"', *arguments]) if sys.platform == "win32" else [program, *arguments]
    try:
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise FileError(f"Cannot start {program}: {error.strerror}.") from error
