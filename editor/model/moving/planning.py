"""Working out what a move rewrites, and what it would break."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from greenroom.core.errors import GreenroomError, InvalidValueError, MissingFileError
from greenroom.core.files import missing, read_file
from greenroom.core.paths import PROJECT_FILE, is_within, joined_path, plain_path, real_path, write_path
from greenroom.core.samples import refuse_change
from greenroom.snapshots.moved_files import moves_of
from greenroom.storage.project import has_project_file, read_project

from ..cancelling import cancellable
from ..project_files import SUFFIXES, fits, short_path
from ..project_settings import changed_project_file
from ..uses import holders
from .carrying import Edit, Transaction, is_taken
from .code import CodeCheck
from .foreign import foreign_references
from .paths import Moves, all_files
from .references import as_utf8, kind_of, mentions, references_in

_SAVES = re.compile(rb'"save"|save_game')
"""What a scene or a script has in it if the game saves."""


@dataclass
class Plan:
    project: str
    moves: Moves
    moved: dict[str, str]
    """The new path of each file and folder that was named, and of each file in those folders."""
    edits: list[Edit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """The references that cannot be rewritten, and whatever else would stop working."""

    @property
    def transaction(self) -> Transaction:
        return Transaction(self.edits, self.moves.pairs)

    def warn(self, file: str, text: str) -> None:
        self.warnings.append(f"{short_path(file, self.project)}{text}")


def plan_move(project: str, pairs: Mapping[str, str], also: Iterable[str] = ()) -> Plan:
    """Plan moving each old path to its new one. `also` are files outside the project that follow too."""
    moves = Moves(_checked(pairs))
    inside = [file for old in moves.pairs for file in (all_files(old) if _is_folder(old) else [old])]
    plan = Plan(project, moves, moves.pairs | {file: moves.path(file) for file in inside})
    files = list(dict.fromkeys([*all_files(project), *inside, *also]))
    scenes_of: defaultdict[str, set[str]] = defaultdict(set)
    unreadable: list[str] = []
    has_saves = False
    for file, content in holders(files, unreadable):
        text, stays = as_utf8(content), moves.path(file) == file
        has_saves = has_saves or bool(_SAVES.search(text))
        if stays and not mentions(text, moves.names) and b"%" not in text and not _may_be_atlas(file, plan):
            continue
        if not kind_of(text, file):
            _check_foreign(plan, file, text)
            continue
        if (new := moves.content(content, file)) != content:
            plan.edits.append(Edit(str(file), content, new))
        # Only a script's key has a colon before a name, and only a script's field can hide a path.
        for each in references_in(text, file, moves.names if stays else None) if b".py:" in text else ():
            if each.role == "class" and not stays:
                scenes_of[each.target].add(file)
            elif each.role == "text" and os.path.isfile(each.target) and _breaks(moves, file, each.written):
                plan.warn(file, f": {each.label} holds {each.written} as plain text")
    code = CodeCheck(project, moves, plan.moved)
    for file in cancellable(files):
        for number, line in code.breaks(file, scenes_of[file]) if file.lower().endswith(".py") else ():
            plan.warn(file, f", line {number}: {line}")
    for file in unreadable:
        plan.warn(file, " cannot be read")
    if has_saves or any(map(_saves_in_code, files)):
        _note_for_saves(plan)
    _check_links(plan, files)
    _check_names(plan)
    plan.warnings = list(dict.fromkeys(plan.warnings))
    return plan


def _saves_in_code(file: str) -> bool:
    with suppress(OSError):
        return file.lower().endswith(".py") and os.path.isfile(file) and bool(_SAVES.search(Path(file).read_bytes()))
    return False


def _note_for_saves(plan: Plan) -> None:
    """Players' saves cannot be rewritten, so the project's file lists the moves for the game to follow."""
    project, path = plan.project, joined_path(plan.project, PROJECT_FILE)
    pairs = [
        [write_path(each, project) for each in pair]
        for pair in plan.moves.pairs.items()
        if all(each != project and is_within(each, project) for each in pair)
    ]
    if not pairs or not has_project_file(project):
        return

    def append(document: Any) -> None:
        document.setdefault("moved", []).multiline(True).extend(pairs)

    others = [each for each in plan.edits if real_path(each.path) != real_path(path)]
    try:
        moves_of(read_project(project))
        old = read_file(path)
        plan.edits = [*others, Edit(str(path), old, changed_project_file(plan.moves.content(old, path), append))]
    except GreenroomError as error:
        plan.warnings.append(f"Saved games cannot follow. {error}")


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _checked(pairs: Mapping[str, str]) -> dict[str, str]:
    given = {_plain(old): _plain(new) for old, new in pairs.items()}
    given = {old: new for old, new in given.items() if old != new}
    checked: dict[str, str] = {}
    targets: set[str] = set()
    for old, new in given.items():
        if not os.path.lexists(old):
            raise MissingFileError(missing(old))
        refuse_change(old)
        refuse_change(new)
        # What is in a folder that moves goes with that folder.
        if any(above in given for above in _folders_above(old)):
            continue
        if is_taken(new, old):
            raise InvalidValueError(f"{new} exists. Nothing was moved.")
        if new in targets:
            raise InvalidValueError(f"Two files would both become {new}. Nothing was moved.")
        if any(above in given for above in _folders_above(new)) or (_is_folder(old) and _is_inside(new, old)):
            raise InvalidValueError(f"{new} is inside something that moves. Nothing was moved.")
        if not os.path.basename(new).isprintable():
            raise InvalidValueError(f"{os.path.basename(new)!r} cannot be a file's name. Nothing was moved.")
        checked[old] = new
        targets.add(new)
    return checked


def _plain(path: str) -> str:
    return plain_path(os.path.abspath(path))


def _is_inside(path: str, folder: str) -> bool:
    return is_within(os.path.dirname(path), folder)


def _folders_above(path: str) -> Iterable[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _may_be_atlas(file: str, plan: Plan) -> bool:
    return f"{os.path.splitext(file)[0]}.png" in plan.moved


def _breaks(moves: Moves, file: str, written: str) -> bool:
    target = joined_path(os.path.dirname(file), written)
    return joined_path(os.path.dirname(moves.path(file)), written) != moves.path(target)


def _check_foreign(plan: Plan, file: str, text: bytes) -> None:
    new = plan.moves.path(file)
    for target, written in foreign_references(text, file).items():
        sought = joined_path(os.path.dirname(new), written) if written else f"{os.path.splitext(new)[0]}.png"
        if sought != plan.moves.path(target):
            plan.warn(file, f" names {written or os.path.basename(target)}")


def _check_links(plan: Plan, files: list[str]) -> None:
    for file in filter(os.path.islink, files):
        if os.path.exists(file) and _breaks(plan.moves, file, os.readlink(file)):
            plan.warn(file, f" is a symbolic link to {os.readlink(file)}")


def _check_names(plan: Plan) -> None:
    with suppress(GreenroomError):
        project = read_project(plan.project)
        first, is_implied = project.first_scene, has_project_file(plan.project) and "first_scene" not in project.values
        if is_implied and first in plan.moved and plan.project not in plan.moved:
            plan.warn(first, f" is the first scene by its name alone. Set first_scene in {PROJECT_FILE}")
    for old, new in plan.moves.pairs.items():
        if os.path.basename(old) == PROJECT_FILE:
            plan.warn(old, " marks the project's top folder")
        elif old != plan.project and is_within(old, plan.project) and not is_within(new, plan.project):
            plan.warn(old, " would leave the project")
        if not os.path.isdir(old) and any(fits(old, each) and not fits(new, each) for each in SUFFIXES.values()):
            plan.warn(old, f" would not be recognised as {os.path.basename(new)}")
