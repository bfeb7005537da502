"""The field types of a Scatter's items."""

from collections.abc import Container, Mapping
from itertools import count
from typing import Any

from greenroom.assets.file_kinds import split_part
from greenroom.core.errors import InvalidValueError
from greenroom.prefabs.instancing import stem
from greenroom.scene.field_types import AssetType, DictType
from greenroom.scene.values import BUILTIN, FrozenDict, merged_by_key

MOST_ITEMS = 256


class ByName(DictType):
    """A dict that merges key by key, so that two branches can each add an item."""

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        return merged_by_key(base, ours, theirs)


class ItemsType(ByName):
    """Files by name. Those in a list are named after themselves."""

    def __init__(self) -> None:
        super().__init__(AssetType("scene"))

    def check(self, value: Any, what: str) -> FrozenDict:
        if isinstance(value, (list, tuple, Mapping)) and len(value) > MOST_ITEMS:
            raise InvalidValueError(f"{what} takes at most {MOST_ITEMS} items.")
        if isinstance(value, (list, tuple)):
            paths, value = [self.item.check(each, what) for each in value], {}
            for path in paths:
                value[name_for(path, value)] = path
        return super().check(value, what)


def name_for(path: str, taken: Container[str]) -> str:
    name = split_part(path)[1] or stem(path.removeprefix(BUILTIN))
    return next(each for number in count(1) if (each := f"{name} {number}" if number > 1 else name) not in taken)
