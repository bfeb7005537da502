"""The copy of a scene that Play runs, and carrying edits made by hand back from it."""

from collections.abc import Callable, Sequence
from functools import partial
from math import isnan
from typing import cast

from ...api import Scene
from ...errors import GreenroomError
from ...scene import edits, subtrees
from ...scene.changes import BatchChange, Change, ComponentChange, FieldChange, PlaceChange, SubtreeChange
from ...scene.component import built
from ...scene.graph import Graph
from ...scene.objects import GameObject
from ...scene.records import OBJECT, ObjectRecord
from ...scene.values import UNSET
from ...storage.dependencies import script_file
from .document import Document
from .history import Step
from .partial_edits import Edit, repeated
from .scripts import all_dormant, dormant


def _as_in_editor(documents: list[Document], file: str) -> list[ObjectRecord] | None:
    found = next((each for each in documents if each.is_at(file)), None)
    return None if found is None else all_dormant(subtrees.snapshot(found.scene.root))


def playing_copy(document: Document, waiting: Sequence[Document] = ()) -> Document:
    """Its scripts are loaded anew, so that no global outlives a run.

    If it switches to this level or to one of those `waiting`, it gets that with its unsaved edits.
    """
    with subtrees.collector_paused():
        records = all_dormant(subtrees.snapshot(document.scene.root))
        copy = Document(Scene._from_records(records, document.path, document.scene._sources), document.opened_from)
    copy.scene._open_level = partial(_as_in_editor, [document, *waiting])
    copy.selection.set_ids(document.selection.ids)
    copy.hidden, copy.locked, copy.isolated = document.hidden.copy(), document.locked.copy(), document.isolated.copy()
    return copy


def steps_to_offer(played: Document, edited: Document) -> list[Step]:
    """The steps made by hand, but for those that concern only what scripts had spawned."""
    played.history.commit()
    known, offered = set(edited.graph.objects) if played.history.done else set(), []
    for step in played.history.done:
        concerned: list[int] = []
        for change in step.changes:
            if isinstance(change, SubtreeChange) and change.new and change.new[0].parent in known:
                known.update(record.id for record in change.new)
            concerned += change.ids.tolist() if isinstance(change, BatchChange) else [change.id]
        if not known.isdisjoint(concerned):
            offered.append(step)
    return offered


def keep_steps(steps: list[Step], document: Document) -> list[Step]:
    """Make the edits again in the edited scene, as one undo step. Gives those that could not be made in full."""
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
    """One for each change, but one for all the changes to a field."""
    found: list[Callable[[], bool | None]] = []
    fields: dict[tuple[int, str, str], list[Edit]] = {}
    reparented = {each.id for each in changes if isinstance(each, PlaceChange) and each.old[0] != each.new[0]}
    posed: set[int] = set()
    for change in [each for whole in changes for each in _single(whole)]:
        if isinstance(change, PlaceChange):
            found.append(partial(_move, change, graph, posed))
        elif not isinstance(change, FieldChange):
            found.append(partial(_repeat, change, graph))
        elif change.id in reparented and change.component == OBJECT and change.field in edits.TRANSFORM_FIELDS:
            # These kept it where the game had it. In the edited scene it stays where it is there.
            posed.add(change.id)
        elif (key := (change.id, change.component, change.field)) in fields:
            fields[key].append((change.old, change.new))
        else:
            fields[key] = [(change.old, change.new)]
            found.append(partial(_edit_field, graph, *key, fields[key]))
    return found


def _single(change: Change) -> list[Change]:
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
    """Through the paths of ordinary edits, which note overrides anew: those of the copy include what scripts did."""
    if (obj := graph.objects.get(identity)) is None:
        return None
    if key == OBJECT:
        value = repeated(edits.read(obj, field), made, field)
        edits.rename(obj, value) if field == "name" else edits.edit(obj, field, value)
    elif (component := obj._components.get(key)) is None:
        return False
    elif made[-1][1] is UNSET:
        component._reset(field)
    else:
        declared = component._field(field)
        filled = [tuple(declared.default if each is UNSET else each for each in pair) for pair in made]
        component._assign(declared, repeated(component._stored(field), cast(list[Edit], filled)))
    return True


def _move(change: PlaceChange, graph: Graph, posed: set[int]) -> bool | None:
    if (obj := graph.objects.get(change.id)) is None:
        return None
    if (parent := graph.objects.get(change.new[0])) is None:
        return False
    edits.move(obj, parent, _child(parent, change.new[1]), keep_world=change.id in posed)
    return True


def _repeat(change: Change, graph: Graph) -> bool | None:
    if not isinstance(change, (SubtreeChange, ComponentChange)):
        return None
    obj = graph.objects.get(change.id)
    if isinstance(change, SubtreeChange) and change.new and not change.old:
        return obj is None and _create(change.new, graph, change.before)
    if obj is None:
        return None
    if isinstance(change, ComponentChange):
        return _repeat_on_component(change, obj)
    if change.new is not None:
        # Its records hold the state of the run, which is no edit of the designer's.
        return False
    obj.destroy()
    return True


def _repeat_on_component(change: ComponentChange, obj: GameObject) -> bool:
    if change.new is not None:
        added = obj.add(built(dormant(change.new)))
        if script_file(change.key):
            obj.scene._wake(added)
    elif change.key in obj._components:
        obj.remove(obj._components[change.key])
    else:
        return False
    return True


def _child(parent: GameObject, identity: int) -> GameObject | None:
    found = parent._graph.objects.get(identity)
    return found if found is not None and found._parent is parent else None


def _create(records: list[ObjectRecord], graph: Graph, before: int) -> bool:
    if (parent := graph.objects.get(records[0].parent)) is None or any(each.id in graph.objects for each in records):
        return False
    copies = all_dormant(records)
    subtrees.insert(graph, subtrees.with_free_names(copies, parent), _child(parent, before))
    return True
