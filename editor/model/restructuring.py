"""Edits to where objects sit in the hierarchy. Each is one undo step and keeps world poses."""

import re
from collections.abc import Sequence

from pyglm import glm

from greenroom.core.errors import InvalidValueError
from greenroom.scene import edits, geometry, tree
from greenroom.scene.internal import next_sibling, previous_sibling
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ObjectRecord
from greenroom.scene.values import triple
from greenroom.storage.comparing.order import stayed

from . import operations
from .document import Document
from .search import folded

_DIGITS = re.compile(r"([0-9]+)")
_LINEAR = ("rotation", "shear", "scale")


def paste_as_child(document: Document, records: list[ObjectRecord], parent: GameObject) -> None:
    """Paste under `parent`, at the world poses that the clipboard holds."""
    world = document.graph.transforms.world_matrix(parent)
    inverse = glm.dmat3(edits.inverse_of(world, parent, "paste as a child"))
    with document.history.step("Paste as child"):
        for obj in operations.paste(document, records, parent):
            offset = glm.dvec3(*edits.read(obj, "position")) - glm.dvec3(world[3])
            pose: dict[str, object] = {}
            if world != glm.dmat4():
                pose["position"] = geometry.tidy(triple(inverse * offset, "position"))
            if inverse != glm.dmat3():
                turned = geometry.rebased(inverse, *(edits.read(obj, field) for field in _LINEAR))
                pose.update(zip(_LINEAR, turned, strict=True))
            for field, value in pose.items():
                if value != edits.read(obj, field):
                    edits.edit(obj, field, value)


def natural_key(name: str) -> tuple[list[tuple[int, str]], str]:
    """Orders "Wall 2" before "wall 10". Numbers compare by length first, since `int` refuses very long ones."""
    parts = _DIGITS.split(folded(name))
    key = [(len(digits := part.lstrip("0")), digits) if index % 2 else (0, part) for index, part in enumerate(parts)]
    return key, name


def sort_children(document: Document, parents: Sequence[GameObject]) -> None:
    with document.history.step("Sort children"):
        for parent in parents:
            children = tree.children(parent)
            order = sorted(range(len(children)), key=[natural_key(child.name) for child in children].__getitem__)
            # Move as few as possible: each move is recorded, and inside an instance it is an override.
            staying, before = stayed(sorted(order), order), None
            for index in reversed(order):
                if index not in staying:
                    edits.move(children[index], parent, before, keep_world=False)
                before = children[index]


def move_in(document: Document) -> None:
    """Make each selected object the last child of the sibling above it."""
    with document.history.step(""):
        # In order, so that the next of several neighbours finds the same sibling above it.
        for obj in operations.selected_subtrees(document):
            if (above := previous_sibling(obj)) is None:
                raise InvalidValueError(f"{obj.name!r} is the first child, so there is no object above to move into.")
            operations.reparent(document, [obj], above)


def move_out(document: Document) -> None:
    """Put each selected object right after its parent."""
    with document.history.step(""):
        for obj in reversed(operations.selected_subtrees(document)):
            if obj.parent is None or obj.parent.parent is None:
                raise InvalidValueError(f"{obj.name!r} is at the top of the scene already.")
            operations.reparent(document, [obj], obj.parent.parent, next_sibling(obj.parent))
