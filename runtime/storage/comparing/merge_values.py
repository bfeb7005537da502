"""The three-way merge of one object, field by field."""

from typing import Any

from greenroom.scene.component_state import class_info
from greenroom.scene.grid_patch import is_empty_patch
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, STATE, Conflict, Overrides
from greenroom.scene.registry import BUILT_IN
from greenroom.scene.values import UNSET

from .slots import ALIASES, INDEX, LINK, PARENT, POSE, Slot, Slots, by_component, comparable, excepting, only


def merged_slots(base: Slots, ours: Slots, theirs: Slots) -> tuple[Slots, list[Conflict]]:
    """The merged slots and the conflicts. On a conflict, the result holds our value."""
    merged: Slots = {}
    conflicts: list[Conflict] = []
    for target in sorted(base.keys() | ours.keys() | theirs.keys()):
        was, our, their = (side.get(target, {}) for side in (base, ours, theirs))
        if target == INSTANCE_ROOT or LINK in merged[INSTANCE_ROOT]:
            merged[target] = _merged_target(was, our, their, target, conflicts)
        elif changed := [slot for slot, value in (our | their).items() if was.get(slot) != value and slot != INDEX]:
            # One side unpacked the prefab instance, so the other side's new overrides cannot be applied.
            conflicts.append(Conflict("override", only(our, *changed), only(their, *changed), target))
    return merged, conflicts


def merged_index(base: int | None, ours: int | None, theirs: int | None) -> int | None:
    """Merge a sibling index in a prefab instance. It shifts when siblings are added or removed, so never conflicts."""
    if ours == base or theirs == base:
        return theirs if ours == base else ours
    return min((index for index in (ours, theirs) if index is not None), default=None)


def _merged_target(
    base: Overrides, ours: Overrides, theirs: Overrides, target: int, conflicts: list[Conflict]
) -> Overrides:
    whole = _contested_wholes(base, ours, theirs)
    conflicts += [Conflict(kind, only(ours, *slots), only(theirs, *slots), target) for kind, slots in whole]
    settled = [slot for _, slots in whole for slot in slots]
    merged = only(ours, *settled)
    for slot in excepting(base | ours | theirs, *settled):
        was, our, their = (side.get(slot, UNSET) for side in (base, ours, theirs))
        if slot == INDEX:
            our = merged_index(base.get(slot), ours.get(slot), theirs.get(slot))
            our = their = UNSET if our is None else our
        elif slot == ALIASES:
            our = their = theirs.get(slot, {}) | ours.get(slot, {}) or UNSET
        elif our == was or their == was:
            our = their = their if our == was else our
        elif our != their:
            our, their = _merged_by_kind(slot, was, our, their, linked=target != INSTANCE_ROOT or LINK in ours | theirs)
        if our != their:
            our_side, their_side = ({} if value is UNSET else {slot: value} for value in (our, their))
            conflicts.append(Conflict("field", our_side, their_side, target))
        if our is not UNSET:
            merged[slot] = our
    return merged


def _merged_by_kind(slot: Slot, base: Any, ours: Any, theirs: Any, *, linked: bool) -> tuple[Any, Any]:
    if (found := comparable(slot, (base, ours, theirs), linked=linked)) is None:
        return ours, theirs
    our, their = (UNSET if is_empty_patch(each) else each for each in found[0].merged(*found[1]))
    return (our, their) if (our, their) != tuple(found[1][1:]) or our == their else (ours, theirs)


def _contested_wholes(base: Overrides, ours: Overrides, theirs: Overrides) -> list[tuple[str, list[Slot]]]:
    """The groups of slots that must be merged as a unit, and in which both sides made changes."""
    found = []
    contested = [len({side.get(slot) for side in (base, ours, theirs)}) == 3 for slot in (PARENT, *POSE)]
    if ours.get(PARENT) != theirs.get(PARENT) and any(contested):
        found.append(("parent", [PARENT, INDEX, *POSE]))
    groups = [by_component(side) for side in (base, ours, theirs)]
    for key in sorted((groups[1].keys() | groups[2].keys()) - {OBJECT}):
        was, our, their = (side.get(key, {}) for side in groups)
        gone = [
            side.get((key, STATE)) == "removed" or ((key, STATE) in was and (key, STATE) not in side)
            for side in (our, their)
        ]
        if any(gone) and was != our != their != was:
            found.append(("component", list(our | their)))
        elif key in BUILT_IN:
            for basis, names in class_info(BUILT_IN[key]).state_type.dependents.items():
                slots = [(key, name) for name in (basis, *names)]
                if _undermines(was, our, their, slots) or _undermines(was, their, our, slots):
                    found.append(("field", slots))
    return found


def _undermines(base: Overrides, side: Overrides, other: Overrides, slots: list[Slot]) -> bool:
    """Whether one side changed the first slot, while the other changed one that depends on it."""
    basis, *dependents = slots
    if side.get(basis) in (base.get(basis), other.get(basis)):
        return False
    return any(other.get(slot) not in (base.get(slot), side.get(slot)) for slot in dependents)
