"""Telling a player something when the game has no window, and perhaps no OpenGL."""

import ctypes
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

_ERROR_IN_FRONT = 0x10 | 0x10000


def show_message(title: str, text: str, file: Path | None) -> None:
    """Show the system's message box, and wait for it. `file` says the same, for a desktop that has no such box."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, title, _ERROR_IN_FRONT)
        return
    if sys.platform == "darwin":
        script = ("on run given", "display alert (item 1 of given) message (item 2 of given)", "end run")
        commands = [["osascript", *(word for line in script for word in ("-e", line)), "--", title, text]]
    else:
        commands = [
            ["zenity", "--error", "--no-markup", f"--title={title}", f"--text={text}"],
            ["kdialog", f"--title={title}", f"--error={text}"],
            ["xmessage", "-center", "-title", title, "\n".join(textwrap.fill(each, 100) for each in text.split("\n"))],
            *([["xdg-open", str(file)]] if file else []),
        ]
    # The game's own libraries must not take the place of the system's in another program.
    environment = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    for name, *arguments in commands:
        if program := shutil.which(name):
            with suppress(OSError):
                subprocess.run([program, *arguments], env=environment, stderr=subprocess.DEVNULL, check=False)
                return
