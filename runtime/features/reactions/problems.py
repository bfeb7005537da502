"""Finds what is wrong with a reaction, without running any script."""

from collections.abc import Iterator
from typing import Any

from greenroom.core.errors import GreenroomError
from greenroom.scene.field_types import AssetType
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Ref, referred_ids
from greenroom.storage.tag_faults import tag_fault

from .parts import Part
from .rows import Row, parts_of, when_of
from .settings import OTHER, NameType, TargetType


class Checker:
    def __init__(self, owner: GameObject) -> None:
        self.owner, self.graph = owner, graph_of(owner)

    def object(self, target: Any) -> GameObject | None:
        """The object that a Source or a Target names. None if it is gone, or known only once the game runs."""
        return self.graph.objects.get(target.id) if type(target) is Ref else None if target else self.owner

    def problems(self, row: Row) -> Iterator[str]:
        if "enabled" in row:
            return
        for part in parts_of(row):
            try:
                yield from list(self._of_settings(part, row)) or part.problems(self)
            except GreenroomError as error:
                yield str(error)

    def _of_settings(self, part: Part, row: Row) -> Iterator[str]:
        for each in part.settings():
            kind, value = each.field_type, getattr(part, each.name)
            if any(identity not in self.graph.objects for identity in referred_ids(value)):
                yield f"The {each.name} of '{part.title}' is an object that is gone."
            elif isinstance(kind, TargetType) and value == OTHER and not when_of(row).other:
                yield f"'{when_of(row).title}' gives no other object for '{part.title}' to act on."
            elif not value and (isinstance(kind, AssetType) or (isinstance(kind, NameType) and not kind.unset)):
                yield f"Choose the {each.name} of '{part.title}'."
            elif isinstance(kind, NameType) and kind.kind == "tag" and (fault := tag_fault(self.graph, value)):
                yield fault[0].upper() + fault[1:]
