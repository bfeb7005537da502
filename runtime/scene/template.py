"""Prefab templates: a prefab compiled to columns, from which the builder creates its instances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .records import ComponentRecord, ObjectRecord
from .transform_kernels import BY_NEW_EULER, BY_QUATERNION
from .values import MAX_ID, ZERO, referred_ids


class Node(NamedTuple):
    parent: int
    scope: int
    """Like `parent`, an index into the instance's objects, where 0 is its root."""
    name: str
    is_actor: bool
    tags: tuple[str, ...]
    source_id: int
    components: tuple[ComponentRecord, ...]
    has_references: bool


class Template:
    """The compiled form of all records below the first, which is the root. The records must be depth first."""

    def __init__(self, records: list[ObjectRecord]) -> None:
        self.root_id, members = records[0].id, records[1:]
        self.index = {record.id: index for index, record in enumerate(records)}
        self.nodes: list[Node] = []
        for record in members:
            parent = self.index[record.parent]
            scope = parent if not parent or records[parent].actor else self.nodes[parent - 1].scope
            refers = has_references(record.components)
            self.nodes.append(
                Node(parent, scope, record.name, record.actor, record.tags, record.id, record.components, refers)
            )
        self.source_ids = np.array([record.id for record in members], np.uint64)
        self.parents = np.array([node.parent for node in self.nodes], np.int64)
        turns = [record.rotation for record in members]
        self.columns = {
            "position": np.array([record.position for record in members]).reshape(-1, 3) + 0.0,
            "scale": np.array([record.scale for record in members]).reshape(-1, 3),
            "euler": np.array([turn if len(turn) == 3 else ZERO for turn in turns]).reshape(-1, 3),
            "quaternion": np.array([turn if len(turn) == 4 else (*ZERO, 1.0) for turn in turns]).reshape(-1, 4),
            "rotation_mode": np.array([BY_QUATERNION if len(turn) == 4 else BY_NEW_EULER for turn in turns], np.uint8),
            "active": np.array([record.active for record in members], np.uint8),
        }
        self.shears = [(index, record.shear) for index, record in enumerate(records) if index and record.shear != ZERO]


class Stamp(Struct, frozen=True, gc=False):
    """Attached to an instance's root record, in place of the records of its other objects."""

    template: Template
    overridden: dict[int, ObjectRecord]
    """The objects whose fields or components differ from the template's, by index."""


def has_references(components: tuple[ComponentRecord, ...]) -> bool:
    return any(referred_ids((each.values, each.unknown_fields)) for each in components)


def derived_ids(instance_ids: list[int], source_ids: NDArray[np.uint64]) -> NDArray[np.int64]:
    """Vectorized `records.derived_id`: one row per instance, and one column per object below the prefab's root."""
    mixed = np.array(instance_ids, np.uint64)[:, None] * np.uint64(0x9E3779B97F4A7C15) + source_ids
    for _ in range(2):
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return np.asarray(np.maximum((mixed ^ mixed >> np.uint64(32)) & np.uint64(MAX_ID), np.uint64(1)), np.int64)
