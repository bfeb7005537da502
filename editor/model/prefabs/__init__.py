"""Prefabs: scene files that are placed as linked Actors. Each function that edits is one undo step.

Where one takes `key` and `field`, they narrow it down: neither means the whole object, `key` alone one component,
and both one field. OBJECT is the key of the object's own fields, whose place in the hierarchy is "parent".
"""

from .applying import apply, apply_added, apply_all, apply_removal, why_not_apply
from .making import make_prefab
from .overrides import (
    component_state,
    instance_of,
    is_added,
    is_overridden,
    is_placed_file,
    removed_children,
    removed_components,
)
from .reverting import restore_child, revert, revert_all
from .unpacking import unpack

__all__ = [
    "apply",
    "apply_added",
    "apply_all",
    "apply_removal",
    "component_state",
    "instance_of",
    "is_added",
    "is_overridden",
    "is_placed_file",
    "make_prefab",
    "removed_children",
    "removed_components",
    "restore_child",
    "revert",
    "revert_all",
    "unpack",
    "why_not_apply",
]
