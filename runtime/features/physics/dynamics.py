"""What collision events need from a solver that moves colliders by forces."""

from typing import NamedTuple, Protocol

from greenroom.scene.values import Vec3
from greenroom.spatial.bvh import Flags, Indices


class Impact(NamedTuple):
    point: Vec3
    normal: Vec3
    """From the second collider towards the first."""
    impulse: float


class Dynamics(Protocol):
    def solves(self, ones: Indices, others: Indices) -> Flags:
        """Which pairs the solver keeps apart. Those begin to touch when they first push, however they overlap."""
        ...

    def pushes(self, ones: Indices, others: Indices) -> dict[int, float]:
        """The impulses of Bodies that push or stand on what the solver moves, by the index of the touching pair."""
        ...

    def impacts(self, changed: Flags) -> dict[tuple[int, int], Impact]:
        """The pairs that pushed each other, and have a listener and a changed side. The lower rank is first."""
        ...

    def pressing(self, proxy: int) -> list[int]:
        """The proxies that pushed this one in the last step."""
        ...
