"""The copy of a scene that Play runs, and applying the user's edits in Play back to the edited scene."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from math import isnan

from msgspec.structs import replace

from greenroom.api import scene_from_records
from greenroom.core.collector import collector_paused
from greenroom.core.errors import GreenroomError
from greenroom.engine import engine_of
from greenroom.prefabs.expansion import expand, own_records
from greenroom.scene import properties, undo
from greenroom.scene.changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    PlaceChange,
    PrefabChange,
    SubtreeChange,
)
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of
from greenroom.scene.memory import with_own_memory
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT, ObjectRecord
from greenroom.scene.values import UNSET
from greenroom.storage.dependencies import script_file

from .document import Document
from .history import Step
from .partial_edits import Edit, repeated
from .scripts import all_dormant, dormant


def _records_to_play(document: Document) -> list[ObjectRecord]:
    """The records for Play's copy. Scripts are left unloaded, so each run loads them anew and resets globals."""
    own = with_own_memory(all_dormant(own_records(document.scene.root)))
    return expand(own, document.prefabs.get_or_stand_in, document.name, as_read=True, stamps=True)


def _as_in_editor(documents: list[Document], file: str) -> list[ObjectRecord] | None:
    found = next((each for each in documents if each.is_at(file)), None)
    return None if found is None else _records_to_play(found)


def playing_copy(document: Document, waiting: Sequence[Document] = (), *, whole: bool = False) -> Document:
    """Copy a document for Play. Switching to its level or to one in `waiting` includes the unsaved edits.

    `whole` also copies what no file holds, such as `scene.state` and the attributes that a program gave its scripts.
    """
    with collector_paused():
        if whole:
            scene = document.scene.copy()
        else:
            scene = scene_from_records(_records_to_play(document), document.path, document.prefabs)
        copy = Document(scene, document.opened_from)
    engine_of(copy.scene).open_level = partial(_as_in_editor, [document, *waiting])
    copy.selection.set_ids(document.selection.ids)
    copy.hidden, copy.locked, copy.isolated = document.hidden.copy(), document.locked.copy(), document.isolated.copy()
    return copy


def steps_to_offer(made: Collection[Step], edited: Document) -> list[Step]:
    """The user's steps in Play, except those that only affect objects spawned by scripts."""
    known, offered = set(edited.graph.objects) if made else set(), []
    for step in made:
        concerned: list[int] = []
        for change in step.changes:
            if isinstance(change, SubtreeChange) and change.new and change.new[0].parent in known:
                known.update(record.id for record in change.new)
            concerned += map(int, change.ids) if isinstance(change, (BatchChange, PrefabChange)) else [change.id]
        if not known.isdisjoint(concerned):
            offered.append(step)
    return offered


def keep_steps(steps: list[Step], document: Document) -> list[Step]:
    """Replay the steps in the edited scene as one undo step. Returns those that could not be fully applied."""
    failed = []
    with document.history.step("Keep edits from Play"):
        for step in steps:
            outcomes = [_try(each) for each in _repetitions(step.changes, document.graph)]
            if False in outcomes or True not in outcomes:
                failed.append(step)
    return failed


def _try(repetition: Callable[[], bool | None]) -> bool | None:
    try:
        return repetition()
    except GreenroomError:
        return False


def _repetitions(changes: list[Change], graph: Graph) -> list[Callable[[], bool | None]]:
    """One callable that replays each change. All changes to the same field share one."""
    found: list[Callable[[], bool | None]] = []
    fields: dict[tuple[int, str, str], list[Edit]] = {}
    reparented = {each.id for each in changes if isinstance(each, PlaceChange) and each.old[0] != each.new[0]}
    posed: set[int] = set()
    for change in [each for whole in changes for each in split_batch(whole)]:
        if not isinstance(change, FieldChange):
            found.append(partial(_repeat, change, graph, posed))
        elif change.id in reparented and change.component == OBJECT and change.field in TRANSFORM_FIELDS:
            # These edits preserved the world transform in Play. Preserve the edited scene's world transform instead.
            posed.add(change.id)
        elif (key := (change.id, change.component, change.field)) in fields:
            fields[key].append((change.old, change.new))
        else:
            fields[key] = [(change.old, change.new)]
            found.append(partial(_edit_field, graph, *key, fields[key]))
    return found


def split_batch(change: Change) -> list[Change]:
    """A batch as one change for each object. Any other change stays as it is."""
    if not isinstance(change, BatchChange):
        return [change]
    olds, news = (
        [tuple(row[:3] if isnan(row[-1]) else row) for row in side.tolist()] for side in (change.old, change.new)
    )
    return [
        FieldChange(identity, OBJECT, change.field, *pair)
        for identity, *pair in zip(change.ids.tolist(), olds, news, strict=True)
    ]


def _edit_field(graph: Graph, identity: int, key: str, field: str, made: list[Edit]) -> bool | None:
    """Replay a field's edits as an ordinary edit. Overrides are derived anew, as the copy's include script writes."""
    if (obj := graph.objects.get(identity)) is None:
        return None
    value = made[-1][1]
    if value is not UNSET and properties.exists(obj, key):
        default = properties.declaration(obj, key, field).default
        filled = [(default if old is UNSET else old, default if new is UNSET else new) for old, new in made]
        value = repeated(properties.read(obj, key, field), filled, field if key == OBJECT else "")
    return undo.apply(graph, FieldChange(identity, key, field, UNSET, value), "new", as_edit=True)


def _repeat(change: Change, graph: Graph, keeping_world: set[int]) -> bool | None:
    """Replay a structural change. Returns whether it succeeded, or None if it does not concern the edited scene."""
    if not isinstance(change, (SubtreeChange, ComponentChange, PlaceChange)):
        return None
    if isinstance(change, SubtreeChange) and change.new and not change.old:
        is_free = change.id not in graph.objects
        return is_free and undo.apply(graph, replace(change, new=all_dormant(change.new)), "new", as_edit=True)
    if (obj := graph.objects.get(change.id)) is None:
        return None
    if isinstance(change, SubtreeChange) and change.new:
        # A rebuilt subtree's records include the state of the run, which is not the user's edit.
        return False
    if isinstance(change, ComponentChange) and change.new:
        undo.apply(graph, replace(change, new=dormant(change.new)), "new", as_edit=True)
        if script_file(change.key):
            graph.host.wake(components_of(obj)[change.key])
        return True
    return undo.apply(graph, change, "new", as_edit=True, keep_world=change.id in keeping_world)
