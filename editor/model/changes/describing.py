"""A difference's values, and its wording."""

import os
from typing import Any

from greenroom.scene import edits, tree
from greenroom.scene.attachment import as_record_of
from greenroom.scene.component import short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import components_of, first_child, is_actor, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of
from greenroom.scene.records import OBJECT, STATE, PreservedData
from greenroom.scene.values import UNSET
from greenroom.storage.comparing.diff import VERBS
from greenroom.storage.comparing.slots import Slot
from greenroom.storage.comparing.wording import Wording, label, own_words

from .comparison import Comparison, Difference, link_of

_SHEET_SIZES = ("TileMap", "sheet_sizes")
"""A list that a TileMap keeps by itself. Only its last item means anything to a reader."""


def authored_before(was: GameObject, now: GameObject, slot: Slot) -> Any:
    """A field's value in the baseline, in the form that the edited object stores. UNSET if it was never assigned."""
    if slot[0] == OBJECT:
        return edits.read(was, slot[1])
    record = as_record_of(components_of(now)[slot[0]], state_of(components_of(was)[slot[0]]).record())
    return (record.unknown_fields | record.values).get(slot[1], UNSET)


def field_values(comparison: Comparison, difference: Difference) -> tuple[Any, Any]:
    """The old and the new value of a changed field, defaults included. UNSET where there is none."""
    was, now = (graph.objects.get(difference.id) for graph in (comparison.old, comparison.new))
    key, name = difference.slot
    if difference.kind != "field" or was is None or now is None:
        return UNSET, UNSET
    if key == OBJECT:
        return edits.read(was, name), edits.read(now, name)
    if key not in components_of(now):
        return UNSET, UNSET
    component = components_of(now)[key]
    declared = class_info(component).fields.get(name)
    values = authored_before(was, now, difference.slot), state_of(component).data().get(name, UNSET)
    old, new = (declared.default if each is UNSET and declared else each for each in values)
    return old, new


def described(comparison: Comparison, difference: Difference) -> tuple[str, str, str]:
    """What changed, and the old and the new value where it has those."""
    graphs = comparison.old, comparison.new
    was, now = (graph.objects.get(difference.id) for graph in graphs)
    kind, slot = difference.kind, difference.slot
    if was is None or now is None:
        if (obj := was or now) is None or obj.parent is None:
            return "", "", ""
        below = f", with {len(tree.subtree(obj)) - 1:,} below it" if first_child(obj) else ""
        return f'{"Added to" if was is None else "Removed from"} "{obj.parent.name}"{below}', "", ""
    if kind == "parent" and was.parent and now.parent:
        return "Reparented", was.parent.name, now.parent.name
    if kind == "order":
        return "Reordered among its siblings", "", ""
    if kind == "link":
        old, new = (os.path.basename(link_of(each)) for each in (was, now))
        if old or new:
            return "Relinked" if old and new else "Unpacked" if old else "Linked", old, new
        return "Became an Actor" if is_actor(now) else "No longer an Actor", "", ""
    if kind == "component":
        return f"{'Added' if slot[0] in components_of(now) else 'Removed'} {short_name(slot[0])}", "", ""
    if kind == "preserved":
        first, second = (len(graph.preserved.get(now.id, PreservedData()).conflicts) for graph in graphs)
        return ("Merge conflicts", str(first), str(second)) if first or second else ("Unknown keys", "", "")
    what = short_name(slot[0]) if slot[1] == STATE else label(slot)
    if kind == "override":
        old, new = ("overridden" if slot in overrides_of(each) else "as in its source" for each in (was, now))
        return f"{what} (override)", old, new
    values = field_values(comparison, difference)
    what = VERBS[slot].capitalize() if slot in VERBS else what
    if origin_of(now) and origin_of(was) and (slot[0] != OBJECT or now.id not in comparison.new.instances):
        what += " (override)" if slot in overrides_of(now) else " (back to its source's)"
    if told := own_words(slot, values[0], values[1], Wording.live(graphs[1], graphs[0])):
        return f"{what}: {told}", "", ""
    if slot == _SHEET_SIZES:
        return "Size of the tileset", _latest_size(values[0]), _latest_size(values[1])
    old, new = (
        "not set" if value is UNSET else _worded(Wording.live(graph), slot, value, values)
        for graph, value in zip(graphs, values, strict=True)
    )
    return what, old, new


def _latest_size(sizes: Any) -> str:
    return "{:g} \u00d7 {:g} px".format(*sizes[-1]) if sizes and sizes is not UNSET else "not known"


def _worded(wording: Wording, slot: Slot, value: Any, both: tuple[Any, Any]) -> str:
    exact = wording.in_slot(slot, value)
    return exact if exact.startswith("#") else wording.in_slot(slot, _rounded(value, both))


def _rounded(value: Any, both: tuple[Any, Any]) -> Any:
    """Without the noise of a drag, unless the two values would then read the same."""
    return value if _short(both[0]) == _short(both[1]) else _short(value)


def _short(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_short, value))
    return round(value, 3) + 0.0 if type(value) is float else value
