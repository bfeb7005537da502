"""Display labels for undo steps and fields."""

from greenroom.scene.changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    OverrideChange,
    PlaceChange,
    PrefabChange,
    SubtreeChange,
)
from greenroom.scene.component import short_name
from greenroom.scene.graph import Graph
from greenroom.scene.records import OBJECT

_VERBS = {"position": "Move", "rotation": "Rotate", "scale": "Scale", "shear": "Shear", "name": "Rename"}
_INITIALS = {"hdr", "fov", "uv", "fps", "lod"}


def field_label(name: str) -> str:
    """Turn `cast_shadows` into "Cast shadows"."""
    words = " ".join(word.upper() if word in _INITIALS else word for word in name.split("_")).strip()
    return words[:1].upper() + words[1:]


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "1,200 files"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def label_for(changes: list[Change], graph: Graph) -> str:
    """A label for an undo step, such as "Move Lamp" or "Set color of 3 objects"."""
    edits = [change for change in changes if not isinstance(change, OverrideChange)] or changes
    first = edits[0]
    if isinstance(first, ComponentChange) or (isinstance(first, FieldChange) and first.component != OBJECT):
        # What else the edit brought along, such as a path for a PathFollower, is not counted.
        verb = _verb(first)
        edits = [change for change in edits if _verb(change) == verb]
    ids = (
        first.ids
        if isinstance(first, (BatchChange, PrefabChange))
        else [*{getattr(each, "id", first.id) for each in edits}]
    )
    if len(ids) > 1:
        return f"{_verb(first)} {len(ids):,} objects"
    if isinstance(first, SubtreeChange) and (records := first.new or first.old):
        return f"{_verb(first)} {records[0].name}"
    obj = graph.objects.get(int(ids[0]))
    return f"{_verb(first)} {obj.name if obj else 'an object'}"


def _verb(change: Change) -> str:
    match change:
        case BatchChange() | FieldChange() if change.field in _VERBS and getattr(change, "component", OBJECT) == OBJECT:
            return _VERBS[change.field]
        case FieldChange(component="Timeline", field="tracks"):
            return "Set keys of"
        case FieldChange():
            return f"Set {change.field.replace('_', ' ')} of"
        case PlaceChange():
            return "Reorder" if change.old[0] == change.new[0] else "Reparent"
        case ComponentChange():
            return f"Add {short_name(change.key)} to" if change.new else f"Remove {short_name(change.key)} from"
        case SubtreeChange() if not (change.old and change.new):
            return "Create" if change.new else "Delete"
    return "Change"
