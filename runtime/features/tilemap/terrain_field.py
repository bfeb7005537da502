"""The field type of `TileMap.terrains`: for each terrain's name, the points that it covers on each tile."""

from collections.abc import Mapping
from typing import Any

from greenroom.core.errors import InvalidValueError
from greenroom.scene.field_types import DictType, TextType
from greenroom.scene.values import FrozenDict, shown

from .terrains import MAX_TERRAIN_TILES, MAX_TERRAINS, POINTS
from .tileset import MAX_NUMBER


class _PointsType(TextType):
    def check(self, value: Any, what: str) -> str:
        given = set(super().check(value, what).lower().replace(",", " ").split())
        if not given <= set(POINTS):
            raise InvalidValueError(f"{what} lists sides and corners from '{' '.join(POINTS)}', not {shown(value)}.")
        return " ".join(filter(given.__contains__, POINTS))


class ByTileType(DictType):
    """A dict that is keyed by tile numbers, and merged tile by tile."""

    def check(self, value: Any, what: str) -> FrozenDict:
        if isinstance(value, Mapping):
            for key in map(str, value):
                if not (key.isdecimal() and len(key) < 10 and 0 < int(key) <= MAX_NUMBER):
                    raise InvalidValueError(f"{what} is keyed by tile numbers, 1 to {MAX_NUMBER:,}; not {shown(key)}.")
            value = {str(int(key)): value[key] for key in sorted(value, key=int)}
        return super().check(value, what)

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        return self.check(_joined(base, ours, theirs), ""), self.check(_joined(base, theirs, ours), "")


class TerrainsType(DictType):
    def __init__(self) -> None:
        super().__init__(ByTileType(_PointsType()))

    def check(self, value: Any, what: str) -> FrozenDict:
        stored = super().check(value, what)
        if len(stored) > MAX_TERRAINS or sum(map(len, stored.values())) > MAX_TERRAIN_TILES:
            raise InvalidValueError(f"{what} holds at most {MAX_TERRAINS} terrains and {MAX_TERRAIN_TILES:,} tiles.")
        if not all(map(str.strip, stored)):
            raise InvalidValueError(f"{what}: a terrain needs a name.")
        return stored

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        """Merge terrain by terrain, and tile by tile."""
        return self.check(_joined(base, ours, theirs), ""), self.check(_joined(base, theirs, ours), "")


def _joined(base: Any, own: Any, other: Any) -> Any:
    """`own`, with the changes of `other` wherever it has made none itself. None stands for a missing entry."""
    if own == base:
        return other
    if not (isinstance(own, Mapping) and isinstance(other, Mapping)):
        return own
    joined = {key: _joined((base or {}).get(key), own.get(key), other.get(key)) for key in {**own, **other}}
    return {key: value for key, value in joined.items() if value is not None}
