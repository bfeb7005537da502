"""Renaming many objects by one rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from greenroom.scene.internal import names_in
from greenroom.scene.names import checked_name, unique_name
from greenroom.scene.objects import Actor, GameObject

from .document import Document

_PLACEHOLDER = re.compile(r"\{name\}|\{n\}")


@dataclass(frozen=True)
class Rule:
    pattern: str = "{name}"
    """`{name}` stands for the present name after replacing, and `{n}` for the number."""
    find: str = ""
    replacement: str = ""
    start: int = 1
    digits: int = 1

    def apply(self, name: str, index: int) -> str:
        """The name for the object at `index`, or "" if nothing is left of it."""
        replaced = name.replace(checked_name(self.find), self.replacement) if self.find else name
        parts = {"{name}": replaced, "{n}": f"{self.start + index:0{self.digits}d}"}
        new = _PLACEHOLDER.sub(lambda match: parts[match[0]], self.pattern).strip()
        return new and checked_name(new)


class Renaming(NamedTuple):
    obj: GameObject
    wanted: str
    name: str
    """Differs from `wanted` if that is taken or empty."""


def free_name_for(obj: GameObject, wanted: str) -> str:
    """`wanted`, or the first numbered form of it that no other object in the same Actor has."""
    if obj.parent is None or names_in(obj.actor).get(wanted, obj) is obj:
        return wanted
    return unique_name(wanted, names_in(obj.actor).keys() - {obj.name}, {})


def plan(objects: Sequence[GameObject], rule: Rule) -> list[Renaming]:
    """What each object would be called. A name that one of them gives up is free for the others."""
    wanted = [rule.apply(obj.name, index) for index, obj in enumerate(objects)]
    changing = [(obj, name) for obj, name in zip(objects, wanted, strict=True) if name and name != obj.name]
    names = {obj: name for obj, name in changing if obj.parent is None}
    by_actor: dict[Actor, list[tuple[GameObject, str]]] = {}
    for obj, name in changing:
        if obj.parent is not None:
            by_actor.setdefault(obj.actor, []).append((obj, name))
    for actor, group in by_actor.items():
        taken = names_in(actor).keys() - {obj.name for obj, _ in group}
        counters: dict[str, int] = {}
        # Free names go first, so that a numbered stand-in never takes one that another object asked for.
        for obj, name in group:
            if name not in taken:
                names[obj] = name
                taken.add(name)
        for obj, name in group:
            if obj not in names:
                names[obj] = unique_name(name, taken, counters)
                taken.add(names[obj])
    return [Renaming(obj, name, names.get(obj, obj.name)) for obj, name in zip(objects, wanted, strict=True)]


def rename_all(document: Document, objects: Sequence[GameObject], rule: Rule) -> None:
    waiting = {obj: name for obj, _, name in plan([obj for obj in objects if obj.alive], rule) if name != obj.name}
    with document.history.step("" if len(waiting) == 1 else f"Rename {len(waiting):,} objects"):
        for first in list(waiting):
            # Each object in the chain wants the name of the next, so they are renamed from the far end.
            chain: list[tuple[GameObject, str]] = []
            obj: GameObject | None = first
            while obj is not None and obj in waiting:
                chain.append((obj, name := waiting.pop(obj)))
                obj = names_in(obj.actor).get(name) if obj.parent is not None else None
            if chain and obj is first:
                # They trade names in a ring, so one steps aside.
                first.name = f"{first.name} {document.graph.new_id():x}"
            for each, name in reversed(chain):
                each.name = name
