"""The rows of a Reactions component: their stored form, their sentences and their field type.

A row is a FrozenDict with the keys of `_KEYS`, less those at their defaults. A part holds its "type" and settings.
"""

import zlib
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

from greenroom.core.errors import InvalidTypeError, InvalidValueError, UnknownFieldError, did_you_mean
from greenroom.scene import values
from greenroom.scene.component_state import ComponentState
from greenroom.scene.internal import graph_of
from greenroom.scene.phrased import PhrasedType, Words
from greenroom.scene.registry import registry, resolve
from greenroom.scene.values import FrozenDict, Ref, shown

from .merging import merged_rows
from .parts import Condition, Do, Part, When

MOST_ROWS = 1_000
MOST_DOS = 100
_KEYS = ("id", "enabled", "when", "if", "delay", "do", "once")
Row = FrozenDict
Rows = tuple[Row, ...]


def when_of(row: Row) -> When:
    cls: type[When] = resolve(registry().whens[row["when"]["type"]])
    return cls(row["when"])


def dos_of(row: Row) -> list[Do]:
    return [resolve(registry().dos[each["type"]])(each) for each in row["do"]]


def condition_of(row: Row) -> Condition | None:
    return Condition(row["if"]) if "if" in row else None


def parts_of(row: Row) -> Iterator[Part]:
    return filter(None, [when_of(row), condition_of(row), *dos_of(row)])


def sentence(row: Row, words: Words) -> str:
    """Such as: When the key E is pressed, if keys is at least 1, play "open" on "Door" (once)."""
    clauses = [f"When {when_of(row).phrase(words)}"]
    if condition := condition_of(row):
        clauses.append(f"if {condition.phrase(words)}")
    if "delay" in row:
        clauses.append(f"wait {row['delay']:g} s")
    *most, last = [each.phrase(words) for each in dos_of(row)] or ["do nothing"]
    clauses += most
    ending = f"{' and' if most or 'delay' in row else ','} {last}"
    notes = ["once"] * ("once" in row) + ["switched off"] * ("enabled" in row)
    return ", ".join(clauses) + ending + (f" ({', '.join(notes)})" if notes else "")


def _mapping(value: Any, known: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InvalidTypeError(f"{what} takes a dict, not {shown(value)}.")
    for key in value:
        if key not in known:
            hint = did_you_mean(str(key), known) or f" It has {', '.join(known)}."
            raise UnknownFieldError(f"{what} has no {shown(key)}.{hint}")
    return value


def _settings(cls: type[Part], given: Mapping[str, Any], what: str) -> dict[str, Any]:
    found = {
        name: each.field_type.check(given[name], f"{what}.{name}") for name, each in cls.fields.items() if name in given
    }
    # True equals 1, and is another value.
    return {
        name: value
        for name, value in found.items()
        if value != (default := cls.fields[name].default) or type(value) is not type(default)
    }


def _part(value: Any, kinds: dict[str, str], what: str) -> FrozenDict:
    given = {"type": value} if isinstance(value, str) else value
    if not isinstance(given, Mapping):
        raise InvalidTypeError(f"{what} takes a name, or a dict with a 'type', not {shown(value)}.")
    if not isinstance(name := given.get("type"), str) or name not in kinds:
        hint = did_you_mean(str(name), kinds) or f" The types are {', '.join(kinds)}."
        raise InvalidValueError(f"{what} has the unknown type {shown(name)}.{hint}")
    cls = resolve(kinds[name])
    return FrozenDict({"type": str(name)} | _settings(cls, _mapping(given, ("type", *cls.fields), what), what))


def _row(value: Any, what: str) -> dict[str, Any]:
    given = _mapping(value, _KEYS, what)
    dos = given.get("do", ())
    dos = dos if type(dos) in (list, tuple) else [dos]
    if len(dos) > MOST_DOS:
        raise InvalidValueError(f"{what} can do at most {MOST_DOS} things.")
    row: dict[str, Any] = {"id": values.text(given.get("id", ""), f"{what}.id")}
    if not values.flag(given.get("enabled", True), f"{what}.enabled"):
        row["enabled"] = False
    row["when"] = _part(given.get("when"), registry().whens, f"{what}.when")
    if given.get("if") is not None:
        condition = _mapping(given["if"], Condition.fields, f"{what}.if")
        row["if"] = FrozenDict(_settings(Condition, condition, f"{what}.if"))
    if delay := values.not_negative(given.get("delay", 0), f"{what}.delay"):
        row["delay"] = delay
    row["do"] = tuple([_part(each, registry().dos, f"{what}.do[{index}]") for index, each in enumerate(dos)])
    if values.flag(given.get("once", False), f"{what}.once"):
        row["once"] = True
    return row


def _with_ids(rows: list[dict[str, Any]]) -> Rows:
    """An id follows from a new row's content, so that a program gives the same ids in each run."""
    taken = {row["id"]: row for row in reversed(rows)}
    for row in rows:
        if not row["id"] or taken[row["id"]] is not row:
            number = zlib.crc32(repr(values.remap_refs(row, lambda _: 0)).encode())
            while f"{number:08x}" in taken:
                number += 1
            row["id"] = f"{number:08x}"
            taken[row["id"]] = row
    return tuple(map(FrozenDict, rows))


def _anchored(do: FrozenDict, folder: str) -> FrozenDict:
    fields = resolve(registry().dos[do["type"]]).fields
    return FrozenDict(
        {name: fields[name].field_type.anchored(each, folder) if name in fields else each for name, each in do.items()}
    )


class RowsType(PhrasedType):
    blank = ()
    holds_references = True

    def check(self, value: Any, what: str) -> Rows:
        if not isinstance(value, (list, tuple)) or type(value) is Ref:
            raise InvalidTypeError(f"{what} takes a list of rows, not {shown(value)}.")
        if len(value) > MOST_ROWS:
            raise InvalidValueError(f"{what} takes at most {MOST_ROWS:,} rows.")
        return _with_ids([_row(each, f"{what}[{index}]") for index, each in enumerate(value)])

    def anchored(self, stored: Rows, folder: str) -> Rows:
        return tuple([FrozenDict(row, do=tuple([_anchored(each, folder) for each in row["do"]])) for row in stored])

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        if type(stored) is tuple:
            return tuple([self.present(each, owner, field) for each in stored])
        if type(stored) is FrozenDict:
            return MappingProxyType({name: self.present(each, owner, field) for name, each in stored.items()})
        if type(stored) is Ref and owner.object is not None:
            # One that is gone stays a Ref. As None it would mean the owner when the rows are assigned back.
            return graph_of(owner.object).objects.get(stored.id, stored)
        return stored

    def phrase(self, stored: Rows, words: Words) -> str:
        return _listed([f"[{sentence(row, words)}]" for row in stored]) or "no rows"

    def phrase_change(self, old: Rows, new: Rows, words: Words) -> str:
        was, now = ({row["id"]: row for row in side} for side in (old, new))
        told = [f"removed [{sentence(row, words)}]" for row in old if row["id"] not in now]
        for row in new:
            if (before := was.get(row["id"])) is None:
                told.append(f"added [{sentence(row, words)}]")
            elif before != row:
                told.append(f"changed [{sentence(before, words)}] to [{sentence(row, words)}]")
        if [each for each in was if each in now] != [each for each in now if each in was]:
            told.append("reordered")
        return _listed(told)

    def merged(self, base: Rows, ours: Rows, theirs: Rows) -> tuple[Rows, Rows]:
        both = merged_rows(base, ours, theirs)
        return both if max(map(len, both)) <= MOST_ROWS else (ours, theirs)


def _listed(items: list[str], most: int = 6) -> str:
    return "; ".join(items[:most] + [f"and {len(items) - most:,} more"] * (len(items) > most))
