"""Memory assets in a checkpoint. Their content is a Constant, so capturing one copies no array."""

import gc
from typing import Any

from greenroom.core.checkpoint import Checkpoint, Group, Visitor
from greenroom.core.state_kinds import Kind, attributes_of
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.memory import MemoryAsset, MemoryHandle, MemoryRef, blank, handle_of
from greenroom.scene.values import FrozenDict

MEMORY = Kind(
    "memory asset",
    lambda asset: (handle_of(asset).content, handle_of(asset).parts),
    lambda asset, state: handle_of(asset).hold(*state),
    lambda asset, _: (blank, (type(asset),)),
    lambda states: [part for _, parts in states for part in parts.values()],
)


def memory_visitor(cls: type) -> Visitor | None:
    if cls is MemoryRef:
        return lambda checkpoint, references: checkpoint.reach([each.asset for each in references])
    if not issubclass(cls, MemoryAsset):
        return None
    attributes = attributes_of(cls)

    def visit(checkpoint: Checkpoint, assets: list[MemoryAsset]) -> None:
        checkpoint.add(MEMORY, assets)
        if attributes is not None:
            checkpoint.add(attributes, assets)

    return visit


def reach_from_fields(checkpoint: Checkpoint) -> None:
    """Reach the memory assets in the fields of the captured components. The walk does not enter stored values."""
    if not MemoryHandle.alive:
        return
    groups = [objects for _, objects, _ in checkpoint.groups if objects and isinstance(objects[0], Component)]
    states = [state_of(each) for objects in groups for each in objects]
    level: list[Any] = list(
        {id(each): each for state in states for each in (state.values, state.unknown_fields)}.values()
    )
    while level:
        items = gc.get_referents(*level)
        checkpoint.reach([each for each in items if type(each) is MemoryRef])
        level = [each for each in items if type(each) is tuple or type(each) is FrozenDict]


def versions_in(groups: list[Group]) -> dict[MemoryHandle, int | None]:
    """The present version of each memory asset that these groups will be written to. None for a blank one."""
    handles = [handle_of(each) for kind, objects, _ in groups if kind is MEMORY for each in objects]
    return {each: None if each.content is None else each.version for each in handles}
