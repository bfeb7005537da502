"""Multi-edit: reading and editing several selected objects, or one component of each, together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from greenroom.components.uniforms import UniformsHolder
from greenroom.core.collector import collector_paused
from greenroom.scene import changes, edits
from greenroom.scene.batch import Batch
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component import Component, key_order
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import components_of, graph_of, row_of, sorted_tags
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET

from .typed_numbers import Change

FEW = 200
"""Up to this many objects are compared every frame, and updated one by one during a drag."""
_IN_A_BATCH = ("position", "rotation", "scale")


def is_about_transforms(change: changes.Change) -> bool:
    if isinstance(change, changes.FieldChange):
        return change.component == OBJECT and change.field in TRANSFORM_FIELDS
    return isinstance(change, (changes.BatchChange, changes.OverrideChange))


class Objects:
    """The selected objects. The last one's values are shown. Comparisons are cached until `forget`."""

    def __init__(self, objects: list[GameObject]) -> None:
        self.objects = objects
        self.last = objects[-1]
        self._known: dict[str, Any] = {}
        self._mixed: dict[str, list[bool]] = {}
        self._rows_for: tuple[int, Rows] = (-1, np.zeros(0, np.int32))

    def __len__(self) -> int:
        return len(self.objects)

    def forget(self) -> None:
        self._known, self._mixed = {}, {}

    def forget_transforms(self) -> None:
        self._mixed = {}

    def _remembered(self, key: str, find: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = find()
        return self._known[key]

    @cached_property
    def _batch(self) -> Batch:
        return Batch(graph_of(self.last), self.objects)

    def vector(self, field: str) -> tuple[float, ...]:
        """The last object's position, rotation, scale, shear or world_position."""
        return tuple(getattr(self.last, field))

    def mixed_axes(self, field: str) -> list[bool]:
        if len(self) == 1:
            return [False] * 3
        if field not in self._mixed:
            self._mixed[field] = [bool(np.ptp(axis)) for axis in self.array(field).T]
        return self._mixed[field]

    @property
    def _rows(self) -> Rows:
        """The objects' transform rows. A Batch has them too, but is several times slower to build."""
        if self._rows_for[0] != (layout := graph_of(self.last).transforms.layout_version):
            self._rows_for = layout, np.array([row_of(obj) for obj in self.objects], np.int32)
        return self._rows_for[1]

    def array(self, field: str) -> Floats:
        """A transform field of every object, as (N, 3)."""
        transforms = graph_of(self.last).transforms
        if field == "world_position":
            transforms.propagate()
            return transforms.columns.world[self._rows, :, 3]
        if field == "shear":
            return transforms.columns.shears.take(transforms.columns.shear_slot[self._rows], axis=0)
        return (
            transforms.columns.eulers(self._rows)
            if field == "rotation"
            else transforms.columns.read_many(self._rows, field)
        )

    def change_axis(self, field: str, axis: int, change: Change) -> None:
        """Change one axis. The other two stay bit-identical."""
        if len(self) > FEW and field in _IN_A_BATCH:
            values = self.array(field)
            values[:, axis] = change(values[:, axis])
            setattr(self._batch, field, values)
        else:
            # Parents first, as a child's world position depends on theirs.
            olds = [(obj, list(getattr(obj, field))) for obj in sorted(self.objects, key=lambda obj: row_of(obj))]
            for obj, parts in olds:
                parts[axis] = change(parts[axis])
                if parts != list(getattr(obj, field)):
                    setattr(obj, field, parts)
        self._mixed.pop(field, None)

    def scale_evenly(self, axis: int, change: Change) -> None:
        """Change one axis of the scale and the others in proportion. Zero is ignored, as it would lose the ratios."""
        old = self.array("scale")
        new = np.broadcast_to(change(old[:, axis]), len(self))
        ratio = np.divide(new, old[:, axis], out=np.ones(len(self)), where=old[:, axis] != 0)
        values = np.round(old * ratio[:, None], 12)
        values[:, axis] = new
        self._batch.scale = np.where(new[:, None] == 0, old, values)
        self._mixed.pop("scale", None)

    def assign(self, field: str, stored: Any) -> None:
        """Set active, tags or a transform field to the same value on every object."""
        if len(self) > FEW and field in _IN_A_BATCH and len(stored) == 3:
            setattr(self._batch, field, stored)
            return
        with collector_paused():
            for obj in self.objects:
                if edits.read(obj, field) != stored:
                    edits.edit(obj, field, stored)

    @property
    def mixed_active(self) -> bool:
        if len(self) == 1:
            return False
        active = graph_of(self.last).transforms.columns.active
        return bool(self._remembered("active", lambda: np.ptp(active[self._rows])))

    def tags(self) -> dict[str, bool]:
        """Every tag that any of them has, and whether all have it."""

        def find() -> dict[str, bool]:
            sets = {sorted_tags(obj) for obj in self.objects}
            return {tag: all(tag in each for each in sets) for tag in sorted(set().union(*sets))}

        found: dict[str, bool] = self._remembered("tags", find)
        return found

    def components(self) -> tuple[list["Components"], int]:
        """The components that all the objects have, and the number of others that only some have."""

        def find() -> tuple[list[Components], int]:
            held = [components_of(obj) for obj in self.objects]
            shared = []
            for key in sorted(held[-1], key=key_order):
                with suppress(KeyError):
                    shared.append(Components([each[key] for each in held]))
            others = sum(map(len, held)) > len(shared) * len(held)
            return shared, len(set().union(*filter(None, held))) - len(shared) if others else 0

        shared, others = self._remembered("components", find)
        if any(state_of(each.last).object is not self.last for each in shared):
            self.forget()
            return self.components()
        return shared, others


class Components:
    """One component of each of several objects, all of one class."""

    def __init__(self, components: list[Component]) -> None:
        self.all = components
        self.last = components[-1]
        self.key = state_of(self.last).key
        self._samples: dict[str, list[Any]] = {}
        self.previewed = ""

    @cached_property
    def _values(self) -> list[dict[str, Any]]:
        return [state_of(component).values for component in self.all]

    @cached_property
    def _assigned(self) -> set[str]:
        return set().union(*self._values)

    def samples(self, name: str) -> list[Any]:
        """A few of a field's values: enough to show whether it, or any of its axes, is mixed."""
        if len(self.all) > 1 and isinstance(self.last, UniformsHolder):
            # A uniform that is not set has the value of each object's material.
            if name not in self._samples:
                self._samples[name] = _telling([*{state_of(each).stored(name) for each in self._having(name)}])
            return self._samples[name]
        if len(self.all) == 1 or name not in self._assigned:
            return []
        if name not in self._samples:
            default = class_info(self.last).fields[name].default
            self._samples[name] = _telling([*{values.get(name, default) for values in self._values}])
        return self._samples[name]

    def _having(self, name: str) -> list[Component]:
        """Those with this field. Objects with different shaders may lack a uniform, or give it another type."""
        if not isinstance(self.last, UniformsHolder) or (own := state_of(self.last).declarations().get(name)) is None:
            return self.all
        return [each for each in self.all if (v := state_of(each).stored(name)) is not None and own.accepts(v)]

    def change(self, name: str, change: Change) -> None:
        self._samples[name] = _telling(self._write(name, change, self._having(name)))
        self._assigned.add(name)

    def preview(self, name: str, change: Change) -> None:
        """Change only the last component."""
        self.previewed = name
        self._write(name, change, [self.last])

    def _write(self, name: str, change: Change, among: list[Component]) -> list[Any]:
        """Validate each distinct new value once, all before any is written. Returns the new values."""
        # A popup or a dialog may outlast the component that it was opened for.
        if not (among := [each for each in among if state_of(each).slot >= 0 and name in class_info(each).fields]):
            return []
        # Slots follow the order of allocation. Work in that order, here and in the history, misses the cache less.
        among.sort(key=lambda each: state_of(each).slot)
        declared, folder = class_info(among[0]).fields[name], graph_of(among[0].object).folder
        olds = [state_of(component).stored(name) for component in among]
        news = {
            old: declared.field_type.anchored(declared.field_type.check(change(old), declared.label), folder)
            for old in {*olds}
        }
        with collector_paused():
            for component, old in zip(among, olds, strict=True):
                if news[old] != old or name in state_of(component).unknown_fields:
                    state_of(component).edit(name, news[old])
        return [*{*news.values()}]

    def objects(self) -> list[GameObject]:
        return [obj for component in self.all if (obj := state_of(component).object) is not None and obj.alive]

    def discard_kept(self, name: str) -> None:
        for component in self.all:
            if name in state_of(component).unknown_fields:
                state_of(component).edit(name, UNSET)

    def reset(self, names: Sequence[str]) -> None:
        with collector_paused():
            for component in self.all:
                for name in names:
                    if name in state_of(component).values or name in state_of(component).unknown_fields:
                        state_of(component).reset(name)


def _telling(values: list[Any]) -> list[Any]:
    """Keep two distinct values, plus two that differ on each axis: enough for the inspector to show "mixed"."""
    found = values[:2]
    vectors = [value for value in values if type(value) is tuple]
    for axis in range(min(len(vectors[0]), 4) if vectors else 0):
        part = vectors[0][axis : axis + 1]
        found += [vectors[0], next((value for value in vectors if value[axis : axis + 1] != part), vectors[0])]
    return found
