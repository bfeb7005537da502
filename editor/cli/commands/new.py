import os
from typing import Annotated

import typer

from greenroom.core.errors import FileError
from greenroom.editor.model import git, projects
from greenroom.engine import absolute

from ..arguments import quoted


def command(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Made if it does not exist.")],
    template: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A start with no script: empty, third-person, first-person or 2d."),
    ] = None,
) -> None:
    """Start a project with a scene, a script, a test, and git set up to merge scenes."""
    place = os.path.realpath(absolute(folder)).replace("\\", "/")
    projects.create_project(place, template := template and template.lower())
    print(f"Made a project in {place}.")
    try:
        print(f"Git now merges scenes by object and field in {git.set_up(place)}.")
    except FileError as error:
        print(f"{error} README.md says how to set up merging later.")
    print(f"\n  cd {quoted(folder)}\n  greenroom {projects.SCENE}")
    if template != projects.EMPTY:
        print("  pytest")
    if template is None:
        print(f"\nFor a level that plays with no script, pass --template with one of {', '.join(projects.TEMPLATES)}.")
