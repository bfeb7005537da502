"""Ray casts and overlap queries."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..loop import Simulation


class Queries:
    """The part of Scene that asks about colliders."""

    _simulation: Simulation
