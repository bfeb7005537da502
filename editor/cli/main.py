"""The greenroom command."""

import importlib
import io
import sys
from collections.abc import Sequence

import typer

from greenroom.core.errors import GreenroomError
from greenroom.editor.model.transactions import finish_interrupted_writes

from . import commands

app = typer.Typer(
    help="Edit, play, render and check Greenroom scenes. With a file and no command, or nothing, it opens the editor.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
NAMES = (
    "build",
    "check",
    "convert",
    "diff",
    "edit",
    "info",
    "merge",
    "mv",
    "new",
    "play",
    "render",
    "repair",
    "schema",
    "setup_git",
)
for _name in NAMES:
    app.command(_name.replace("_", "-"))(importlib.import_module(f"{commands.__name__}.{_name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"greenroom {version('greenroom')}")
        raise typer.Exit


@app.callback()
def _root(version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version.")) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 for success, 1 for a problem and 2 for wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        # Into a pipe or a file Windows writes its local code page, which lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    # A bare word is more likely a misspelt command than a file.
    if not words or (not words[0].startswith("-") and any(mark in words[0] for mark in ".:/\\")):
        words.insert(0, "edit")
    finish_interrupted_writes()
    try:
        app(words, prog_name="greenroom")
    except GreenroomError as error:
        print(f"greenroom: {error}", file=sys.stderr)
        sys.exit(1)
