"""What is wrong in a scene that loaded all the same. Looking runs none of its code."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ..assets.cache import Assets
from ..assets.file_kinds import split_part
from ..assets.fonts import read_font
from ..assets.hdr import read_hdr
from ..components import BUILT_IN
from ..errors import GreenroomError, did_you_mean
from ..files import Spellings, file_size, read_file
from ..scene.component import NO_FILE, Component, Placeholder, is_script_key, short_name
from ..scene.graph import Graph
from ..scene.kinds import AssetKind
from ..scene.values import ClassKey, asset_paths, referred_ids
from .comparing.wording import Wording
from .instances import Source
from .line_format import LINE_KEYS
from .script_source import ScriptReader


@dataclass(frozen=True)
class Problem:
    """Something to mend. Whatever it concerns is kept, and is written back as it was."""

    message: str
    object_id: int
    object_name: str

    def __str__(self) -> str:
        return f"{self.object_name}: {self.message}"


def find_problems(graph: Graph, assets: Assets) -> list[Problem]:
    found = [(identity, note) for identity, link in graph.links.items() for note in link.notes]
    for identity, kept in graph.kept.items():
        found += [(identity, note) for note in kept.notes]
        for conflict in kept.conflicts:
            found.append(
                (identity, f"Merge conflict: {Wording.live(graph).conflict(conflict, identity in graph.links)}")
            )
        for key in (*kept.strays, *(key for key in kept.header if key != "$schema")):
            found.append((identity, f"The key {key!r} is unknown.{did_you_mean(key, LINE_KEYS)}"))
        parent = graph.objects[identity]._parent
        if kept.under and parent is not None and parent._id == kept.under[0]:
            found.append((identity, f"Its parent is gone from the file that {parent._name!r} links to."))
    inspector = _Inspector(assets, {note for _, note in found}, graph.folder)
    for identity, link in graph.links.items():
        if not link.notes and (fault := inspector.misspelt(link.source)):
            found.append((identity, fault))
    for component in graph.tables.components():
        messages = list(dict.fromkeys(inspector.faults(component)))
        if not messages and component._key in BUILT_IN:
            messages += component._faults(assets)
        found += [(component.object._id, message) for message in messages]
    found += _broken_references(graph)
    found.sort(key=lambda each: graph.objects[each[0]]._row)
    return [Problem(message, identity, graph.objects[identity]._name) for identity, message in found]


def _broken_references(graph: Graph) -> Iterator[tuple[int, str]]:
    # A missing file is reported already, and the objects may well be in it.
    if any(isinstance(link.revision, Source) and link.revision.missing for link in graph.links.values()):
        return
    for component in graph.tables.components():
        for name, value in (*component._values.items(), *component._strays.items()):
            declared = component._fields.get(name)
            if (declared and not declared.holds_references) or name in component._optional_references:
                continue
            if any(each not in graph.objects for each in referred_ids(value)):
                yield component.object._id, f"{short_name(component._key)}.{name} refers to an object that is gone."


class _Inspector:
    def __init__(self, assets: Assets, told: set[str], folder: str) -> None:
        self._assets = assets
        self.misspelt = cache(Spellings(folder).fault)
        self._told = told
        self._scripts = ScriptReader(folder)
        self._verdicts: dict[tuple[str, str], str] = {}

    def faults(self, component: Component) -> Iterator[str]:
        key = component._key
        if type(component) is not Placeholder:
            yield from (_stray_fault(component, name) for name in component._strays)
        elif not is_script_key(key):
            yield f"The component {key!r} is unknown.{did_you_mean(key, BUILT_IN)}"
        elif not key.startswith(NO_FILE) and (fault := self._verdict(key, "class")):
            yield f"The script {short_name(key)}: {fault}"
        elif not key.startswith(NO_FILE) and (names := self._scripts.fields(key)) is not None:
            for name in sorted(component._strays.keys() - names):
                yield f"{short_name(key)} has no field {name!r}.{did_you_mean(name, names)} The value is kept."
        for name, value in (*component._values.items(), *component._strays.items()):
            kind = component._fields[name].kind if name in component._values else None
            accepts = kind.accepts if isinstance(kind, AssetKind) else ""
            for path in [value] if accepts == "mesh" and value else asset_paths(value):
                if fault := self._verdict(path, accepts):
                    yield f"{short_name(key)}.{name}: {fault}"
            for class_key in _saved_classes(value):
                if fault := self._verdict(class_key, "class"):
                    yield f"{short_name(key)}.{name}: {fault}"

    def _verdict(self, path: str, accepts: str) -> str:
        if (path, accepts) not in self._verdicts:
            file = path.rpartition(":")[0] if accepts == "class" else split_part(path)[0]
            self._verdicts[path, accepts] = self._try(path, accepts) or self.misspelt(file)
        return self._verdicts[path, accepts]

    def _try(self, path: str, accepts: str) -> str:
        try:
            if accepts in ("mesh", "material", "image"):
                for image in self._assets.images_of(path, accepts):
                    _ = image.pixels
                return " ".join(note for note in self._assets.notes(path) if note not in self._told)
            if accepts == "class":
                return _script_fault(*path.rsplit(":", 1))
            if accepts == "font":
                self._assets.load(path, read_font)
            elif accepts == "hdr":
                self._assets.load(path, read_hdr)
            elif accepts == "model":
                self._assets.model(path)
            else:
                file_size(split_part(path)[0])
        except GreenroomError as error:
            return str(error)
        return ""


def _saved_classes(value: object) -> list[ClassKey]:
    items = value if type(value) is tuple else (value,)
    return [each for each in items if type(each) is ClassKey and not each.startswith(NO_FILE)]


def _script_fault(file: str, name: str) -> str:
    """What compiling a script shows, which runs none of it."""
    source = read_file(file)
    try:
        names = compile(source, file, "exec", dont_inherit=True).co_names
    except SyntaxError as error:
        return f"{file}, line {error.lineno or 1}: {error.msg}."
    except (ValueError, RecursionError, MemoryError):
        return f"{file} is not Python source."
    if name.partition(".")[0] in names or b"import *" in source:
        return ""
    return f"{file} has no class {name!r}.{did_you_mean(name, names)}"


def _stray_fault(component: Component, name: str) -> str:
    try:
        declared = component._field(name)
        declared.kind.check(component._strays[name], declared.label)
    except GreenroomError as error:
        return f"{error} The value is kept."
    return f"{short_name(component._key)}.{name} holds a value that is not used."
