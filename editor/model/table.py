"""The table of the selection: its columns, the order of its rows, and which of them are chosen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.core.collector import collector_paused
from greenroom.core.paths import AssetPath
from greenroom.scene.component import key_order, short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import ColorType, OptionalType, VectorType
from greenroom.scene.fields import Field
from greenroom.scene.graph import Graph
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.internal import components_of, graph_of, sorted_tags
from greenroom.scene.keyed_tracks import KeyedTracksType
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import OWN_FIELDS, TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET, Ref

from .labels import field_label
from .multi_edit import Components, Objects
from .restructuring import natural_key
from .selection import Selection


class Column(NamedTuple):
    key: str
    """A component's key, or OBJECT for the object's own fields."""
    field: str

    @property
    def title(self) -> str:
        label = field_label(self.field)
        return label if self.key == OBJECT else f"{label} ({short_name(self.key)})"

    def declared_on(self, obj: GameObject) -> Field | None:
        """None if the object lacks the component, or if its script is not loaded."""
        if self.key == OBJECT:
            return OWN_FIELDS.get(self.field)
        component = components_of(obj).get(self.key)
        return None if component is None else class_info(component).fields.get(self.field)


NAME = Column(OBJECT, "name")
FIRST_COLUMNS = tuple(Column(OBJECT, field) for field in ("active", "position", "rotation", "scale"))


class Sort(NamedTuple):
    column: Column
    descending: bool = False
    axis: int = 0
    """The part of a vector or a colour that counts."""


def columns_for(objects: Sequence[GameObject]) -> list[Column]:
    """Every field that any of the objects has, but the name, bulk data and keyed tracks."""
    held: dict[str, Any] = {}
    for components in map(components_of, objects):
        held.update(components)
    return [Column(OBJECT, name) for name in OWN_FIELDS if name != "name"] + [
        Column(key, name)
        for key in sorted(held, key=key_order)
        for name, declared in class_info(held[key]).fields.items()
        if not isinstance(declared.field_type, (ChunkedType, KeyedTracksType))
    ]


class Table:
    """The rows keep their order while they are edited, so that none jumps away from under the mouse."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.rows: list[GameObject] = []
        self.sort: Sort | None = None
        self.chosen: set[int] = set()
        """Ids of the rows that are selected in the table. The scene's selection makes the rows, so it cannot say."""
        self._ids: list[int] = []
        self._selected: list[int] = []
        self._objects: list[GameObject] | None = None
        self._anchor = 0
        self._chosen_rows: Objects | None = None

    def follow(self, selection: Selection) -> None:
        """Bring the rows up to date. The playing copy has the same ids, so order and choice outlast Play."""
        before, self._objects = self._objects, selection.objects
        if before is self._objects or before == self._objects:
            return
        if (ids := list(selection.ids)) != self._selected:
            self._selected = ids
            self.chosen.intersection_update(selection.ids)
            self.sort_by(self.sort, again=True)
        else:
            self._list_rows()

    def _list_rows(self) -> None:
        found = map(graph_of(self._objects[0]).objects.get, self._ids) if self._objects else ()
        self.rows, self._chosen_rows = [obj for obj in found if obj is not None], None

    def sort_by(self, sort: Sort | None, *, again: bool = False) -> None:
        """Ties keep their present order, so sorting by one column after another nests. None is selection order."""
        self.sort = sort
        if sort is None or again:
            self._ids = self._selected
            self._list_rows()
        if sort is not None and self.rows:
            with collector_paused():
                ranks = _ranks(self.rows, sort)
                # NaN stands for a row without the field, and sorts last either way.
                order = np.argsort(-ranks if sort.descending else ranks, kind="stable")
                self.rows = [self.rows[index] for index in order.tolist()]
                # Deleted objects stay listed, for when undo brings them back.
                present = graph_of(self.rows[0]).objects
                gone = [each for each in self._ids if each not in present] if len(self._ids) > len(self.rows) else []
                self._ids = [obj.id for obj in self.rows] + gone

    def choose(self, index: int, *, toggle: bool = False, extend: bool = False) -> None:
        identity = self.rows[index].id
        if extend and self._anchor in self.chosen:
            start = next((at for at, obj in enumerate(self.rows) if obj.id == self._anchor), index)
            between = {obj.id for obj in self.rows[min(start, index) : max(start, index) + 1]}
            self.chosen = self.chosen | between if toggle else between
        else:
            self.chosen, self._anchor = self.chosen ^ {identity} if toggle else {identity}, identity
        self._chosen_rows = None

    def choose_all(self, every: bool = True) -> None:
        self.chosen, self._chosen_rows = set(self._ids) if every else set(), None

    def targets(self, obj: GameObject) -> Objects:
        """What an edit in a row applies to: all the chosen rows if it is one of them."""
        if obj.id not in self.chosen or not self.rows or graph_of(obj) is not graph_of(self.rows[0]):
            return Objects([obj])
        if self._chosen_rows is None:
            self._chosen_rows = Objects([each for each in self.rows if each.id in self.chosen] or [obj])
        return self._chosen_rows


def components_in(objects: Sequence[GameObject], key: str) -> Components | None:
    """That component of each object that has it."""
    found = [held[key] for held in map(components_of, objects) if key in held]
    return Components(found) if found else None


def _ranks(rows: list[GameObject], sort: Sort) -> NDArray[np.float64]:
    key, field = sort.column
    if key == OBJECT and field in TRANSFORM_FIELDS:
        return Objects(rows).array(field)[:, sort.axis]
    values: list[Any]
    if key == OBJECT:
        values = list(map(sorted_tags, rows)) if field == "tags" else [getattr(obj, field) for obj in rows]
    else:
        components = [held.get(key) for held in map(components_of, rows)]
        values = [
            state_of(each).stored(field) if each is not None and field in class_info(each).fields else UNSET
            for each in components
        ]
    graph = graph_of(rows[0])
    declared = next(filter(None, map(sort.column.declared_on, rows)), None)
    axis = sort.axis if declared and sort.axis < len(axes_of(declared)) else None
    keys = {value: _sort_key(value, graph, axis) for value in {*values} - {UNSET}}
    ranks: dict[Any, float] = {UNSET: np.nan}
    rank, previous = 0, None
    for value in sorted(keys, key=keys.__getitem__):
        rank += keys[value] != previous
        ranks[value], previous = rank, keys[value]
    return np.array([ranks[value] for value in values], np.float64)


def _sort_key(value: Any, graph: Graph, axis: int | None) -> tuple[int, Any]:
    """Comparable between any two values. An `axis` of None takes a tuple as a list, which sorts by its length first."""
    if isinstance(value, str):
        return 2, natural_key(value.rpartition("/")[2] if isinstance(value, AssetPath) else value)
    if isinstance(value, (int, float)):
        return 1, value
    if type(value) is Ref:
        return _sort_key(target.name, graph, None) if (target := graph.objects.get(value.id)) else (0, 1)
    if isinstance(value, tuple) and axis is not None:
        return _sort_key(value[axis], graph, None)
    if isinstance(value, (tuple, dict)):
        return 3, (len(value), [_sort_key(item, graph, None) for item in value])
    return 0, 0


def axes_of(declared: Field) -> str:
    """The letters of the parts that a column can be sorted by, or "" if its values count as a whole."""
    kind = declared.field_type.inner if isinstance(declared.field_type, OptionalType) else declared.field_type
    if isinstance(kind, ColorType):
        return "RGBA" if kind.alpha else "RGB"
    return "XYZ"[: kind.size] if isinstance(kind, VectorType) else ""
