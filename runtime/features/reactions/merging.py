"""The three-way merge of reactions: row by row, matched by id, and within a row setting by setting."""

from typing import Any

from greenroom.scene.values import UNSET, FrozenDict

Rows = tuple[FrozenDict, ...]


def merged_rows(base: Rows, ours: Rows, theirs: Rows) -> tuple[Rows, Rows]:
    """Each side's rows with the other's changes. Where those clash each keeps its own, so the two differ."""
    was, our, their = ({row["id"]: row for row in side} for side in (base, ours, theirs))
    shared = [[each for each in side if each in was and each in our and each in their] for side in (was, our, their)]
    ours_moved, theirs_moved = shared[1] != shared[0], shared[2] != shared[0]
    agreed = _joined(list(their), list(our)) if theirs_moved and not ours_moved else _joined(list(our), list(their))
    clashes = ours_moved and theirs_moved and shared[1] != shared[2]

    def result(own: dict[str, FrozenDict], other: dict[str, FrozenDict]) -> Rows:
        order = _joined(list(own), list(other)) if clashes else agreed
        rows = [_merged(*(side.get(each, UNSET) for side in (was, own, other))) for each in order]
        return tuple([row for row in rows if row is not UNSET])

    return result(our, their), result(their, our)


def _joined(first: list[str], second: list[str]) -> list[str]:
    """The first order, with each id that only the second has after the one that it follows there."""
    order, at = list(first), 0
    for each in second:
        if each in first:
            at = order.index(each) + 1
            continue
        while at < len(order) and order[at] not in second:
            at += 1
        order.insert(at, each)
        at += 1
    return order


def _merged(base: Any, own: Any, other: Any) -> Any:
    if own == base or other == base:
        return other if own == base else own
    sides = base, own, other
    if not all(type(side) is FrozenDict for side in sides) or len({side.get("type") for side in sides}) > 1:
        return own
    # A value means nothing without its field, nor a field without its target.
    if len({(side.get("field"), side.get("method")) for side in sides}) > 1:
        return own
    found = {
        name: (_merged_dos if name == "do" else _merged)(*(side.get(name, UNSET) for side in sides))
        for name in own | other
    }
    return FrozenDict({name: value for name, value in found.items() if value is not UNSET})


def _merged_dos(base: Rows, own: Rows, other: Rows) -> Rows:
    """Dos have no ids, so they merge by place, and only while both sides have kept the places."""
    if own == base or other == base:
        return other if own == base else own
    count, kinds = len(base), [each["type"] for each in base]
    for side in (own, other):
        changed = [now for was, now in zip(base, side, strict=False) if was != now]
        if [each["type"] for each in side[:count]] != kinds or any(each in base for each in changed):
            return own
    return (*map(_merged, base, own, other), *(own[count:] or other[count:]))
