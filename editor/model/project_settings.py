"""Edits of `greenroom.toml`, with undo. Each is written at once, and leaves the rest of the file as it is typed."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.core.files import hold, read_file, write_file
from greenroom.core.paths import PROJECT_FILE, joined_path
from greenroom.simulation.bindings import DEFAULTS, MOST_BINDINGS, SIDES, Bindings, kind_of, name_fault
from greenroom.storage.project import MAX_BYTES, read_project

from .moving.carrying import Edit

Sides = dict[str, list[Any]]


class _Step(NamedTuple):
    before: bytes
    after: bytes
    renamed: tuple[str, str] | None
    """A binding's name before and after."""


def edit_project_file(folder: str, change: Callable[[Any], object]) -> None:
    old, new = _before_and_after(folder, change)
    if new != old:
        write_file(joined_path(folder, PROJECT_FILE), new)


def _before_and_after(folder: str, change: Callable[[Any], object]) -> tuple[bytes, bytes]:
    # A file that cannot be read is refused with its cause, and is never written over.
    read_project(folder)
    content = read_file(joined_path(folder, PROJECT_FILE), MAX_BYTES)
    return content, changed_project_file(content, change)


def changed_project_file(content: bytes, change: Callable[[Any], object]) -> bytes:
    """Change the file's tomlkit document, keeping its encoding and line ends."""
    import tomlkit

    text = content.decode(encoding := json.detect_encoding(content))
    change(document := tomlkit.parse(text.replace("\r\n", "\n")))
    new = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n").encode(encoding)
    hold(len(new), MAX_BYTES, PROJECT_FILE, "bytes")
    return new


def _assign(table: Any, key: str, value: Any) -> None:
    """Lists and tables are changed in place, which keeps the comments between their items."""
    import tomlkit

    old = table.get(key)
    if isinstance(value, list) and isinstance(old, list):
        for index in reversed(range(len(old))):
            if old[index] not in value:
                del old[index]
        old.extend(each for each in value if each not in old)
    elif isinstance(value, dict) and isinstance(old, dict):
        for side, each in value.items():
            _assign(old, side, each)
    elif isinstance(value, dict):
        # Only an inline table can go into every form of table, dotted keys included.
        (made := tomlkit.inline_table()).update(value)
        table[key] = made
    elif value != old:
        table[key] = value


class ProjectSettings:
    def __init__(self, folder: str, rename: Callable[[str, str, Edit], object] | None = None) -> None:
        """`rename` takes a binding's old and new name. It writes this file's edit, and those of the binding's uses."""
        self._rename = rename
        self.folder, self.path = folder, joined_path(folder, PROJECT_FILE)
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._content: bytes | None = None
        self.values: dict[str, Any] = {}
        self.bindings = Bindings()
        self.fault = ""
        """Why the file cannot be read."""
        self.refresh()

    def refresh(self) -> bool:
        """Follow the file. After a change from outside there is nothing to undo, as that would write over it."""
        content = None
        with suppress(GreenroomError):
            content = read_file(self.path, MAX_BYTES)
        if content == self._content and not (content is None and not self.fault):
            return False
        self._done, self._undone = [], []
        self._take(content)
        return True

    def _take(self, content: bytes | None) -> None:
        self._content, self.values, self.fault = content, {}, ""
        try:
            read_file(self.path, MAX_BYTES)
            self.values = read_project(self.folder).values
        except GreenroomError as error:
            self.fault = str(error)
        self.bindings = Bindings(self.values.get("input"))

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        if not self.refresh():
            self._step(self._done, self._undone)

    def redo(self) -> None:
        if not self.refresh():
            self._step(self._undone, self._done)

    def _step(self, source: list[_Step], target: list[_Step]) -> None:
        if source:
            before, after, renamed = source[-1]
            self._carry_out(back := _Step(after, before, renamed and (renamed[1], renamed[0])))
            source.pop()
            target.append(back)

    def _carry_out(self, step: _Step) -> None:
        if step.renamed and self._rename:
            self._rename(*step.renamed, Edit(str(self.path), step.before, step.after))
        else:
            write_file(self.path, step.after)
        self._take(step.after)

    def _edit(self, change: Callable[[Any], object], renamed: tuple[str, str] | None = None) -> None:
        self.refresh()
        old, new = _before_and_after(self.folder, change)
        if new != old:
            self._carry_out(step := _Step(old, new, renamed))
            self._done, self._undone = [*self._done, step], []

    def set(self, key: str, value: str | list[Any]) -> None:
        """An empty value takes the key out, which gives it its default."""
        if isinstance(value, str) and not value.isprintable():
            raise InvalidValueError(f"The {key} cannot hold a control character.")
        self._edit(lambda document: _assign(document, key, value) if value else document.pop(key, None))

    def sides(self, name: str) -> Sides:
        """A binding as it is typed, mistakes included, so that an edit drops nothing."""
        typed = self.values["input"][name] if name in self.bindings.own else DEFAULTS[name]
        given = typed if isinstance(typed, dict) else {"buttons": typed}
        found = {side: given.get(side, []) for side in SIDES[kind_of(given) or "button"]}
        return {side: list(each) if isinstance(each, list) else [each] for side, each in found.items()}

    def bind(self, name: str, side: str, control: Any, *, is_bound: bool = True) -> None:
        self.refresh()
        if name in self.bindings.table and side in (sides := self.sides(name)):
            others = [each for each in sides[side] if each != control]
            if is_bound != (control in sides[side]):
                self._write(name, sides | {side: others + [control] * is_bound})

    def _write(self, name: str, sides: Mapping[str, Any], replacing: str | None = None) -> None:
        def change(document: Any) -> None:
            if not isinstance(table := document.setdefault("input", {}), dict):
                raise InvalidValueError(f"In {PROJECT_FILE}, input is no table. Take that line out.")
            is_plain = "buttons" in sides and not isinstance(table.get(name), dict)
            _assign(table, name, sides["buttons"] if is_plain else dict(sides))
            if replacing is not None:
                del table[replacing]

        self._edit(change, None if replacing is None else (replacing, name))

    def check_name(self, name: str) -> None:
        typed = self.values.get("input")
        if name in DEFAULTS or (isinstance(typed, dict) and name in typed):
            raise InvalidValueError(f"There is a binding named {name!r} already.")
        if fault := name_fault(name):
            raise InvalidValueError(fault)

    def add(self, kind: str, name: str) -> None:
        self.check_name(name)
        hold(len(self.bindings.own) + 1, MOST_BINDINGS, "The project", "bindings")
        self._write(name, {side: [] for side in SIDES[kind]})

    def rename(self, name: str, new: str) -> None:
        self.check_name(new)
        self._write(new, self.sides(name), replacing=name)

    def remove(self, name: str) -> None:
        """A built-in binding goes back to its default."""
        self._edit(lambda document: document.get("input", {}).pop(name, None))
