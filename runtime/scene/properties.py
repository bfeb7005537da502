"""One accessor for every field, the object's own included, keyed by object, component key and field name.

Values are in their stored form. An edit is recorded, and is an override inside a prefab instance. A pose is neither:
the caller saves the result of `authored` before posing, and passes it to `restore` afterwards.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import edits
from .columns import Floats, Rows
from .component_state import state_of
from .fields import Field
from .overrides import flush_rows, flush_transform
from .own_fields import OWN_FIELDS
from .records import OBJECT
from .values import UNSET

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import GameObject


def exists(obj: GameObject, key: str) -> bool:
    return key == OBJECT or key in obj._components


def declaration(obj: GameObject, key: str, name: str) -> Field:
    return OWN_FIELDS[name] if key == OBJECT else state_of(obj._components[key]).declaration(name)


def read(obj: GameObject, key: str, name: str) -> Any:
    return edits.read(obj, name) if key == OBJECT else state_of(obj._components[key]).stored(name)


def edit(obj: GameObject, key: str, name: str, stored: Any) -> None:
    """Edit a field. UNSET resets it to its default."""
    if key == OBJECT:
        stored = OWN_FIELDS[name].default if stored is UNSET else stored
        edits.rename(obj, stored) if name == "name" else edits.edit(obj, name, stored)
        return
    state = state_of(obj._components[key])
    if stored is UNSET:
        state.reset(name)
    elif (declared := state.info.fields.get(name)) and declared.accepts(stored):
        state.assign(declared, stored)
    else:
        # An unloaded script declares no fields, so preserve the value as an unknown field.
        state.edit(name, stored)
        state.restore(name, stored)


def authored(obj: GameObject, key: str, name: str) -> Any:
    """Like `read`, but UNSET for a component field that was never assigned, so that it can be restored exactly."""
    return edits.read(obj, name) if key == OBJECT else state_of(obj._components[key]).data().get(name, UNSET)


def pose(obj: GameObject, key: str, name: str, stored: Any) -> None:
    if key == OBJECT:
        flush_transform(obj)
        edits.store(obj, name, stored)
    else:
        state_of(obj._components[key]).pose(name, stored)


def restore(obj: GameObject, key: str, name: str, stored: Any) -> None:
    """Restore a value from `authored` or from a change record. The component's class may have changed since."""
    if key == OBJECT:
        edits.store(obj, name, stored)
    else:
        state_of(obj._components[key]).restore(name, stored)


def authored_rows(graph: Graph, rows: Rows, name: str) -> Floats:
    """`authored` for the position, rotation or scale of many objects, in the format of `Columns.read_many`."""
    return graph.transforms.columns.read_many(rows, name)


def begin_posing_rows(graph: Graph, rows: Rows) -> None:
    """Call this before a kernel writes poses into these rows."""
    flush_rows(graph, rows)


def restore_rows(graph: Graph, rows: Rows, name: str, values: Floats) -> None:
    graph.transforms.columns.write_many(rows, name, values)
    graph.transforms.touch_many(rows)
