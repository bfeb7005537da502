from __future__ import annotations

from typing import NamedTuple

from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Converted, Words
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.lookups import in_hierarchy_order

FURTHEST = 1e6
"""Metres from the scene's origin beyond which nothing is walkable."""


class NavMesh(Component):
    """Where a walker of one size can go. It covers the scene's solid colliders, and follows every change to them."""

    __slots__ = ()

    radius: float = field(0.3, min=0.05, max=10, unit="m", help="How far paths keep from walls and ledges.")
    height: float = field(1.8, min=0.1, max=100, unit="m", help="The headroom that a walker needs.")
    step_height: float = field(
        0.3,
        min=0,
        max=50,
        unit="m",
        help="The highest step that it goes up or down. At most half of the height counts.",
    )
    max_slope: float = field(45.0, min=0, max=80, unit="°", help="A steeper surface is a wall.")
    cell_size: float = field(
        0.1, min=0.02, max=2, unit="m", help="Smaller cells find narrower gaps, and take longer to build."
    )
    ignore_groups: Converted[list[str], Words] = field([], help="Colliders in these groups are left out.")
    always_show: bool = field(False, help="Show it in the viewport even while neither it nor an agent is selected.")


class Settings(NamedTuple):
    radius: float
    height: float
    step_height: float
    max_slope: float
    cell_size: float
    ignore_groups: tuple[str, ...]

    @property
    def cell(self) -> float:
        """Erosion costs more than the square of the radius in cells, so that is held to 16."""
        return max(self.cell_size, self.radius / 16)


def settings_of(nav_mesh: NavMesh) -> Settings:
    return Settings(*map(state_of(nav_mesh).stored, Settings._fields))


def usual_settings(graph: Graph) -> Settings:
    """Those of the scene's first NavMesh that is switched on, or the defaults."""
    meshes = [each for each in graph.tables.of(NavMesh) if each.enabled and each.object.active_in_hierarchy]
    return settings_of(in_hierarchy_order(meshes)[0]) if meshes else _DEFAULTS


_DEFAULTS = settings_of(NavMesh())
