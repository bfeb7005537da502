"""The copy of a scene that Play runs, and carrying edits made by hand back from it."""

from math import isnan

from ...api import Scene
from ...errors import GreenroomError
from ...scene import edits, subtrees
from ...scene.changes import BatchChange, Change, ComponentChange, FieldChange, PlaceChange, SubtreeChange
from ...scene.component import built
from ...scene.graph import Graph
from ...scene.objects import GameObject
from ...scene.records import OBJECT, ObjectRecord
from ...scene.values import UNSET
from .document import Document
from .history import Step
from .scripts import all_dormant, dormant, file_of


def playing_copy(document: Document) -> Document:
    """Its scripts are loaded anew, so that no global outlives a run."""
    with subtrees.collector_paused():
        records = all_dormant(subtrees.snapshot(document.scene.root))
        copy = Document(Scene._from_records(records, document.path, document.scene._sources), document.opened_from)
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
            outcomes = [_try(change, document.graph) for change in step.changes]
            if False in outcomes or True not in outcomes:
                failed.append(step)
    return failed


def _try(change: Change, graph: Graph) -> bool | None:
    try:
        return _repeat(change, graph)
    except GreenroomError:
        return False


def _repeat(change: Change, graph: Graph) -> bool | None:
    """Through the paths of ordinary edits, which note overrides anew: those of the copy include what scripts did."""
    if isinstance(change, BatchChange):
        for identity, values in zip(change.ids.tolist(), change.new.tolist(), strict=True):
            if moved := graph.objects.get(identity):
                edits.edit(moved, change.field, tuple(values[:3] if isnan(values[-1]) else values))
        return True
    obj = graph.objects.get(change.id)
    if isinstance(change, SubtreeChange) and change.new and not change.old:
        return obj is None and _create(change.new, graph, change.before)
    if obj is None:
        return None
    match change:
        case SubtreeChange() if change.new is None:
            obj.destroy()
        case SubtreeChange():
            # Its records hold the state of the run, which is no edit of the designer's.
            return False
        case FieldChange() if change.component == OBJECT:
            edits.rename(obj, change.new) if change.field == "name" else edits.edit(obj, change.field, change.new)
        case FieldChange() | ComponentChange():
            return _repeat_on_component(change, obj)
        case PlaceChange():
            if (parent := graph.objects.get(change.new[0])) is None:
                return False
            edits.move(obj, parent, _child(parent, change.new[1]), keep_world=False)
        case _:
            return None
    return True


def _repeat_on_component(change: FieldChange | ComponentChange, obj: GameObject) -> bool:
    if isinstance(change, ComponentChange) and change.new is not None:
        added = obj.add(built(dormant(change.new)))
        if file_of(change.key):
            obj.scene._wake(added)
        return True
    component = obj._components.get(change.key if isinstance(change, ComponentChange) else change.component)
    if component is None:
        return False
    if isinstance(change, ComponentChange):
        obj.remove(component)
    elif change.new is UNSET:
        component._reset(change.field)
    else:
        component._assign(component._field(change.field), change.new)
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
