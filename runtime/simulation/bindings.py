"""Named bindings: the built-in ones, and those in the `[input]` table of a project's file."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from greenroom.core.constant import Constant
from greenroom.core.errors import GreenroomError, did_you_mean
from greenroom.core.paths import PROJECT_FILE, joined_path, project_folder
from greenroom.scene.values import shown
from greenroom.storage.project import read_project

from .controls import COMMON_CONTROLS, CONTROLS, STICK_AXES

Table = dict[str, dict[str, list[str]]]
"""For each name, the controls of each of its sides."""
SIDES = {"button": ("buttons",), "axis": ("negative", "positive"), "vector": ("left", "right", "down", "up")}
MOST_BINDINGS = 200
DEFAULTS: Table = {
    "move": {
        side: [key, side, f"pad_left_stick_{side}", f"pad_{side}"]
        for side, key in zip(SIDES["vector"], "adsw", strict=True)
    },
    "look": {side: [f"pad_right_stick_{side}"] for side in SIDES["vector"]},
    "jump": {"buttons": ["space", "pad_a"]},
    "run": {"buttons": ["shift", "pad_left_stick", "pad_left_trigger"]},
    "drop": {"buttons": ["c", "pad_b"]},
    "interact": {"buttons": ["e", "pad_x"]},
    "fire": {"buttons": ["mouse_left", "pad_right_trigger"]},
    "pause": {"buttons": ["escape", "pad_start"]},
}


def kind_of(sides: Mapping[str, object]) -> str | None:
    return next((kind for kind, names in SIDES.items() if sides and set(sides) <= set(names)), None)


def axes_of(vector: str) -> tuple[str, str]:
    return ("horizontal", "vertical") if vector == "move" else (f"{vector}_x", f"{vector}_y")


class Bindings(Constant):
    """A checked table, laid over the defaults. What is wrong in it is left out, and listed in `problems`."""

    def __init__(self, given: object = None) -> None:
        self.problems: list[str] = []
        self.own: Table = self._checked(given or {})
        self.table = DEFAULTS | self.own
        self.buttons = dict(CONTROLS)
        self.axes = dict(STICK_AXES)
        for name, sides in self.table.items():
            kind = kind_of(sides) or "button"
            found = [tuple(each for one in sides.get(side, ()) for each in CONTROLS[one]) for side in SIDES[kind]]
            if kind == "button":
                self.buttons[name] = found[0]
            elif kind == "axis":
                self.axes[name] = tuple(found)
            else:
                self.axes |= zip(axes_of(name), (tuple(found[:2]), tuple(found[2:])), strict=True)

    def __reduce__(self) -> Any:
        return Bindings, (self.own,)

    def button_names(self) -> tuple[str, ...]:
        """The names to offer wherever a button is chosen, with the bindings first."""
        return (*(name for name in self.table if name in self.buttons), *COMMON_CONTROLS)

    def _checked(self, given: object) -> Table:
        if not isinstance(given, dict) or len(given) > MOST_BINDINGS:
            self.problems.append(f"input must be a table of at most {MOST_BINDINGS} bindings, under the line [input].")
            return {}
        table = {}
        for name, value in given.items():
            sides = value if isinstance(value, dict) else {"buttons": value}
            if fault := name_fault(name) or _shape_fault(name, sides):
                self.problems.append(f"input.{name}: {fault}")
            else:
                table[name] = {side: self._controls(name, each) for side, each in sides.items()}
        return table

    def _controls(self, name: str, value: object) -> list[str]:
        found = []
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, str) and each.lower() in CONTROLS:
                found.append(each.lower())
            elif isinstance(each, str) and each.lower() in STICK_AXES:
                half = STICK_AXES[each.lower()][1][0].replace("pad1", each.lower().partition("_")[0])
                self.problems.append(f"input.{name}: {each!r} is a whole axis. Name one way of it, such as {half!r}.")
            else:
                hint = did_you_mean(each, CONTROLS) if isinstance(each, str) else " Write its name in quotes."
                self.problems.append(f"input.{name}: there is no key or button {shown(each)}.{hint}")
        return list(dict.fromkeys(found))


def name_fault(name: str) -> str:
    if name.lower() in CONTROLS or name.lower() in STICK_AXES:
        return f"{name!r} is the name of a key or a button. Name the binding for what it does."
    return "" if name.strip() and name.isprintable() else "a binding needs a name."


def _shape_fault(name: str, sides: dict[str, object]) -> str:
    known = [side for each in SIDES.values() for side in each]
    if unknown := [side for side in sides if side not in known]:
        return f"a binding has no {unknown[0]!r}.{did_you_mean(unknown[0], known)}"
    if (kind := kind_of(sides)) is None:
        return "give a list of buttons, or negative and positive, or left, right, down and up."
    if name in DEFAULTS and kind != (wanted := kind_of(DEFAULTS[name])):
        return "it takes a list of buttons." if wanted == "button" else "it takes left, right, down and up."
    return ""


def project_bindings(folder: str) -> Bindings:
    """The bindings of the project that a folder is in, as its file has them now."""
    top = project_folder(folder)
    try:
        status = os.stat(joined_path(top, PROJECT_FILE))
    except OSError:
        return BUILT_IN
    return _read(top, (status.st_mtime_ns, status.st_size, status.st_ino))


@lru_cache(8)
def _read(top: str, _stamp: object) -> Bindings:
    try:
        return Bindings(read_project(top).values.get("input"))
    except GreenroomError as error:
        defaults = Bindings()
        defaults.problems.append(f"the default bindings are in use, because it cannot be read. {error}")
        return defaults


BUILT_IN = Bindings()
