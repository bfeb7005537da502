"""Making the scenes of a project follow a binding that is renamed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from greenroom.scene import properties
from greenroom.scene.component_state import state_of

from .document import Document
from .moving.carrying import Edit, Transaction, carry_out
from .moving.paths import all_files
from .moving.references import Trail, with_text_replaced
from .project_files import short_path
from .uses import holders


def _is_place(trail: Trail, places: Sequence[Trail]) -> bool:
    return any(trail[-len(each) :] == each for each in places)


def rename_on_disk(project: str, places: Sequence[Trail], old: str, new: str, own: Edit) -> list[str]:
    """Rewrite the scenes in one transaction with `own`, the project file's edit, and return their paths.

    A place is the last keys that lead to a binding's name in a component.
    """
    edits = [
        Edit(str(file), content, changed)
        for file, content in holders(all_files(project))
        if (changed := with_text_replaced(content, file, old, new, lambda trail: _is_place(trail, places))) != content
    ]
    carry_out(Transaction([own, *edits]))
    return [each.path for each in edits]


def rename_in_scene(document: Document, places: Sequence[Trail], old: str, new: str) -> None:
    """For the uses that are in no file yet."""

    def renamed(value: Any, trail: Trail) -> Any:
        if isinstance(value, dict):
            return {name: renamed(each, (*trail, name)) for name, each in value.items()}
        if type(value) is tuple:
            return tuple(renamed(each, trail) for each in value)
        return new if type(value) is str and value == old and _is_place(trail, places) else value

    fields = {each[0] for each in places}
    with document.history.step(f"Rename the binding {old}"):
        for component in list(document.graph.tables.components()):
            for name in fields & (values := (state := state_of(component)).data()).keys():
                if (value := renamed(values[name], (name,))) != values[name]:
                    properties.edit(component.object, state.key, name, value)


def mentions_in_code(project: str, name: str) -> Iterator[str]:
    """The lines of Python that have the name in quotes."""
    quoted = re.compile(rf"""(["']){re.escape(name)}(_[xy])?\1""")
    for file in all_files(project):
        with suppress(OSError):
            lines = Path(file).read_text("utf-8", "replace").splitlines() if file.lower().endswith(".py") else ()
            for number, line in enumerate(lines, 1):
                if quoted.search(line):
                    yield f"{short_path(file, project)}, line {number}: {line.strip()}"
