"""Finds the problems in a scene that loaded despite them. This runs none of the scene's code."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import split_part
from greenroom.assets.shaders.faults import shader_faults
from greenroom.core.errors import GreenroomError, did_you_mean
from greenroom.core.files import Spellings, file_size, read_file
from greenroom.core.paths import PROJECT_FILE
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.component import NO_FILE, Component, Placeholder, is_script_key, short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.containers import leaf_type
from greenroom.scene.field_types import AssetType
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.scene.memory import MemoryRef
from greenroom.scene.registry import BUILT_IN, registry, resolve
from greenroom.scene.values import ClassKey, asset_paths, leaves, referred_ids

from .comparing.wording import Wording
from .line_format import LINE_KEYS
from .script_source import ScriptReader


@dataclass(frozen=True)
class Problem:
    """A problem in a loaded scene. The data that it concerns is preserved, and is saved unchanged."""

    message: str
    object_id: int
    object_name: str

    def __str__(self) -> str:
        return f"{self.object_name}: {self.message}"


def find_problems(graph: Graph, assets: Assets) -> list[Problem]:
    found = [(identity, note) for identity, instance in graph.instances.items() for note in instance.notes]
    for identity, preserved in graph.preserved.items():
        found += [(identity, note) for note in preserved.notes]
        for conflict in preserved.conflicts:
            found.append(
                (identity, f"Merge conflict: {Wording.live(graph).conflict(conflict, identity in graph.instances)}")
            )
        for key in (*preserved.unknown_fields, *(key for key in preserved.header if key != "$schema")):
            found.append((identity, f"The key {key!r} is unknown.{did_you_mean(key, LINE_KEYS)}"))
        parent = graph.objects[identity].parent
        if preserved.under and parent is not None and parent.id == preserved.under[0]:
            found.append((identity, f"Its parent is gone from the file that {parent.name!r} links to."))
    inspector = _Inspector(assets, {note for _, note in found}, graph.folder)
    for identity, instance in graph.instances.items():
        if not instance.notes and (fault := inspector.misspelt(instance.path)):
            found.append((identity, fault))
    for component in graph.tables.components():
        messages = list(dict.fromkeys(inspector.faults(component)))
        if not messages and class_info(component).is_built_in:
            messages += state_of(component).problems(assets)
        found += [(component.object.id, message) for message in messages]
    found += _broken_references(graph)
    if graph.path:
        found += [(graph.root.id, f"{PROJECT_FILE}: {each}") for each in graph.host.simulation.input_feed.problems()]
    found.sort(key=lambda each: row_of(graph.objects[each[0]]))
    return [Problem(message, identity, graph.objects[identity].name) for identity, message in found]


def _broken_references(graph: Graph) -> Iterator[tuple[int, str]]:
    # A missing prefab is already reported, and the referenced objects may be in it.
    if any(isinstance(instance.prefab, Prefab) and instance.prefab.missing for instance in graph.instances.values()):
        return
    for component in graph.tables.components():
        for name, value in (*state_of(component).values.items(), *state_of(component).unknown_fields.items()):
            declared = class_info(component).fields.get(name)
            if (declared and not declared.holds_references) or name in state_of(component).optional_references:
                continue
            if any(each not in graph.objects for each in referred_ids(value)):
                yield (
                    component.object.id,
                    f"{short_name(state_of(component).key)}.{name} refers to an object that is gone.",
                )


class _Inspector:
    def __init__(self, assets: Assets, told: set[str], folder: str) -> None:
        self._assets = assets
        self.misspelt = cache(Spellings(folder).fault)
        self._told = told
        self._shader_faults = cache(self._find_shader_faults)
        self._scripts = ScriptReader(folder)
        self._verdicts: dict[tuple[str, str], str] = {}

    def faults(self, component: Component) -> Iterator[str]:
        key = state_of(component).key
        if type(component) is not Placeholder:
            yield from (_unknown_field_problem(component, name) for name in state_of(component).unknown_fields)
        elif not is_script_key(key):
            yield f"The component {key!r} is unknown.{did_you_mean(key, BUILT_IN)}"
        elif not key.startswith(NO_FILE) and (fault := self._verdict(key, "class")):
            yield f"The script {short_name(key)}: {fault}"
        elif not key.startswith(NO_FILE) and (names := self._scripts.fields(key)) is not None:
            for name in sorted(state_of(component).unknown_fields.keys() - names):
                yield f"{short_name(key)} has no field {name!r}.{did_you_mean(name, names)} The value is kept."
        for name, value in (*state_of(component).values.items(), *state_of(component).unknown_fields.items()):
            kind = class_info(component).fields[name].field_type if name in state_of(component).values else None
            accepts = kind.accepts if isinstance(kind, AssetType) else ""
            for path in [value] if accepts == "mesh" and value and type(value) is not MemoryRef else asset_paths(value):
                if fault := self._verdict(path, accepts):
                    yield f"{short_name(key)}.{name}: {fault}"
            inner = None if kind is None else leaf_type(kind)
            for reference in leaves(value) if inner == AssetType("material") else ():
                yield from (f"{short_name(key)}.{name}: {fault}" for fault in self._shader_faults(reference))
            for class_key in _saved_classes(value):
                if fault := self._verdict(class_key, "class"):
                    yield f"{short_name(key)}.{name}: {fault}"

    def _find_shader_faults(self, reference: str) -> list[str]:
        try:
            material = self._assets.material(reference)
        except GreenroomError:
            return []
        return shader_faults(self._assets, material.shader, material.uniforms)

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
            if (asset_kind := registry().asset_kinds.get(accepts)) and asset_kind.load:
                resolve(asset_kind.load)(self._assets, path)
            else:
                file_size(split_part(path)[0])
        except GreenroomError as error:
            return str(error)
        return ""


def _saved_classes(value: object) -> list[ClassKey]:
    items = value if type(value) is tuple else (value,)
    return [each for each in items if type(each) is ClassKey and not each.startswith(NO_FILE)]


def _script_fault(file: str, name: str) -> str:
    """The error found by compiling a script without running it, or ""."""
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


def _unknown_field_problem(component: Component, name: str) -> str:
    try:
        declared = class_info(component).field(name)
        declared.field_type.check(state_of(component).unknown_fields[name], declared.label)
    except GreenroomError as error:
        return f"{error} The value is kept."
    return f"{short_name(state_of(component).key)}.{name} holds a value that is not used."
