"""Copying files from outside into a project, with the files that they depend on.

A stranger's model can name any file on this computer as its texture, and a copy in the project is soon shared. So only
files that plainly belong with the imported one are copied unasked.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import PurePath

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import FileError, GreenroomError, InvalidValueError
from greenroom.core.files import file_size, read_file, write_file
from greenroom.core.paths import PROJECT_FILE, is_within, link_target, plain_path, project_folder
from greenroom.storage.project import has_project_file

from .browsing import USABLE
from .file_operations import content_for, numbered, split_name
from .moving import foreign
from .moving.paths import all_files
from .moving.references import as_utf8, kind_of, references_in
from .project_files import fits, is_listed, short_path
from .scripts import imported_by

FOLDER = "imported"
_PARTS = (*USABLE, *foreign.SUFFIXES, ".bin")
_ASSET_FOLDER = re.compile(
    r"(?i).*(tex|textures?|materials?|images?|tiles(ets)?|sprites|models|meshes|buffers|prefabs|scripts|fonts|templates)"
)


@dataclass
class Import:
    arrivals: dict[str, str] = field(default_factory=dict)
    """Where each file that was asked for will be."""
    sources: dict[str, str] = field(default_factory=dict)
    """The original of each file to write. Copies that the project has already are left out."""
    contents: dict[str, bytes] = field(default_factory=dict)
    """What those files hold whose paths had to be rewritten."""
    withheld: list[str] = field(default_factory=list)
    """The files that are named but not copied, since they may be private."""
    failures: list[GreenroomError] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    """The originals of the code that would come into the project."""

    def content(self, target: str) -> bytes:
        return self.contents.get(target) or read_file(self.sources.get(target, target))

    def carry_out(self) -> None:
        """Write every copy, or none."""
        written = []
        try:
            for target in self.sources:
                if os.path.lexists(target):
                    raise FileError(f"{target} was made during the import. Nothing was imported.")
                write_file(target, self.content(target))
                written.append(target)
        except GreenroomError:
            for target in written:
                with suppress(OSError):
                    os.remove(target)
            raise


def plan_import(
    paths: Iterable[str], project: str, folder: str, present: Iterable[str] = (), allowed: Iterable[str] = ()
) -> Import:
    """Plan copying files or folders into `folder`.

    An earlier copy among the `present` files is used again. `allowed` are withheld files that the user has agreed to.
    """
    plan, namesakes, allowed = Import(), defaultdict(list), set(allowed)
    for file in present:
        namesakes[os.path.basename(file)].append(file)
    for path in paths:
        try:
            files = _gather(path, project, allowed, plan.withheld)
            layout = next(filter(partial(_is_free, plan), _layouts(path, files, folder, namesakes)))
            modules = _place_modules(plan, _modules(files, path, project, allowed, plan.withheld), layout, project)
            _add(plan, layout)
            _add(plan, modules)
            plan.arrivals[path] = layout[path]
        except GreenroomError as error:
            plan.failures.append(error)
    plan.withheld = sorted(set(plan.withheld))
    return plan


def has_fixed_paths(path: str) -> bool:
    """Whether the file names others in a format that Greenroom does not rewrite, as a model or a map may."""
    return (
        fits(path, foreign.SUFFIXES)
        and os.path.isfile(path)
        and not kind_of(text := foreign.text_of(path), path)
        and bool(foreign.foreign_references(text, path))
    )


def _gather(path: str, project: str, allowed: set[str], withheld: list[str]) -> list[str]:
    """The file, or a folder's files, and whatever must be copied with them."""
    if is_folder := os.path.isdir(path):
        if is_within(project, path):
            raise InvalidValueError(f"{path} holds the project, so it cannot be copied into it.")
        inside = [file for file in all_files(path) if os.path.isfile(file) and os.path.basename(file) != PROJECT_FILE]
        files = [file for file in inside if is_within(file, path) or os.path.realpath(file) in allowed]
        withheld += map(os.path.realpath, set(inside).difference(files))
    else:
        file_size(path)
        files = [path]
    home, seen = path if is_folder else os.path.dirname(link_target(path)), set(files)
    for file in files:
        try:
            named, is_rewritten = _named_by(file)
        except GreenroomError:
            if file == path:
                raise
            continue
        for each in named:
            if each in seen or not os.path.isfile(each):
                continue
            if is_rewritten and is_within(each, project):
                continue
            seen.add(each)
            if (real := os.path.realpath(each)) in allowed or _belongs(real, os.path.realpath(home), project):
                files.append(each)
            else:
                withheld.append(real)
    return files


def _modules(files: list[str], path: str, project: str, allowed: set[str], withheld: list[str]) -> dict[str, str]:
    """What the scripts import from the scene's folder or the top of their project, each with its path from there."""
    home = path if os.path.isdir(path) else os.path.dirname(link_target(path))
    tops = [home, *filter(has_project_file, [project_folder(home)])]
    scripts, found = [file for file in files if fits(file, (".py",))], dict[str, str]()
    for index, script in enumerate(scripts):
        # The neighbours of a script that was gathered are copied beside it.
        own = os.path.dirname(script)
        beside = set(filter(os.path.isfile, imported_by(script))) if index < len(scripts) - len(found) else set()
        names = {short_path(each, own) for each in beside}
        for each in filter(os.path.isfile, imported_by(script, *tops)):
            name = next((short_path(each, top) for top in tops if each.startswith(f"{top}/")), "")
            if not name or each in beside or name in names or name in found.values():
                continue
            if (real := os.path.realpath(each)) in allowed or _belongs(real, os.path.realpath(home), project):
                found[each] = name
                scripts.append(each)
            else:
                withheld.append(real)
    return found


def _place_modules(plan: Import, modules: dict[str, str], layout: dict[str, str], project: str) -> dict[str, str]:
    """Put modules where the copied scripts look: at the project's top or, if names are taken there, beside them."""
    folders = {os.path.dirname(target) for target in layout.values() if fits(target, (".py",))}
    for top in (project, *(folders if len(folders) == 1 else ())):
        if _is_free(plan, places := {source: f"{top}/{name}" for source, name in modules.items()}):
            return places
    names = ", ".join(modules.values())
    raise InvalidValueError(f"The scripts import {names}, and the project has other code of that name. Rename one.")


def _named_by(file: str) -> tuple[Iterable[str], bool]:
    """The files that a file names, and whether its copy can be made to find them anywhere."""
    if file.lower().endswith(".py"):
        return imported_by(file), False
    if file.lower().endswith(".json") and kind_of(text := as_utf8(read_file(file)), file):
        return [each.target for each in references_in(text, link_target(file)) if each.role != "text"], True
    if is_foreign(file) or fits(file, foreign.SUFFIXES):
        return Assets().files_named_by(file), False
    return (), False


def _belongs(file: str, home: str, project: str) -> bool:
    """Whether a file is plainly part of what lies in `home`: an asset in it, in its project, or as in `../textures`."""
    if not fits(file, _PARTS):
        return False

    def steps(top: str) -> tuple[str, ...]:
        """The names that lead from a folder to the file. All of a user's files are below their home folder."""
        names = PurePath(file).relative_to(top).parts if PurePath(file).is_relative_to(top) else ()
        too_wide = len(names) > 1 and is_within(os.path.expanduser("~"), top)
        return () if too_wide or not all(map(is_listed, names)) else names

    if steps(home) or steps(os.path.realpath(project)):
        return True
    if has_project_file(top := project_folder(home)) and steps(top):
        return True
    above = home
    for _ in range(2):
        names = steps(above := os.path.dirname(above))
        if len(names) > 1 and _ASSET_FOLDER.fullmatch(names[0]):
            return True
    return False


def _layouts(path: str, files: list[str], folder: str, namesakes: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """Where the files could go, best first. They keep their places among themselves, so their paths hold."""
    if files == [path]:
        earlier = namesakes.get(os.path.basename(path), [])
        yield from ({path: each} for each in chain(earlier, numbered(folder, *split_name(path))))
        return
    try:
        top = plain_path(
            os.path.commonpath([os.path.dirname(path) if path in files else path, *map(os.path.dirname, files)])
        )
    except ValueError:
        raise InvalidValueError(f"{path} names files on another drive. Put them beside it, or link to it.") from None
    ends = {file: file[len(top.rstrip("/")) :] for file in (path, *files)}
    earlier = [
        each.removesuffix(ends[path]) for each in namesakes.get(os.path.basename(path), ()) if each.endswith(ends[path])
    ]
    for start in earlier:
        if all(os.path.exists(start + end) for end in ends.values()):
            yield {file: start + end for file, end in ends.items()}
    for start in numbered(folder, os.path.basename(top).lstrip(".") or split_name(path)[0]):
        if os.path.isdir(start) or not os.path.lexists(start):
            yield {file: start + end for file, end in ends.items()}


def _copies(layout: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((source, target) for source, target in layout.items() if not os.path.isdir(source))


def _content(source: str, layout: dict[str, str]) -> bytes:
    return content_for(source, layout[source], lambda path: layout.get(path, path))


def _is_free(plan: Import, layout: dict[str, str]) -> bool:
    """Whether each place is empty, or holds the very same copy."""
    for source, target in _copies(layout):
        if target in plan.sources or os.path.isfile(target):
            if plan.content(target) != _content(source, layout):
                return False
        elif os.path.lexists(target):
            return False
    return True


def _add(plan: Import, layout: dict[str, str]) -> None:
    new = {target: source for source, target in _copies(layout) if not os.path.exists(target)}
    plan.contents |= {target: _content(source, layout) for target, source in new.items() if fits(source, (".json",))}
    plan.sources |= new
    plan.scripts += [source for source in new.values() if fits(source, (".py",))]
    for source in new.values():
        # A scene may call any file a script, whatever its name.
        for each in references_in(as_utf8(read_file(source)), source) if fits(source, (".json",)) else ():
            if each.role == "class" and not fits(each.target, (".py",)):
                plan.scripts.append(each.target)
