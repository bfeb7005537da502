"""Editing prefabs: scene files that are placed as instances. Each function that edits is one undo step.

`key` and `field` narrow an operation: neither means the whole object, `key` alone one component, and both one field.
OBJECT is the key of the object's own fields, where "parent" stands for its place in the hierarchy.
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
from .reverting import restore_child, revert, revert_all, revert_fields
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
    "revert_fields",
    "unpack",
    "why_not_apply",
]
