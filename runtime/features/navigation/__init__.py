"""Navigation meshes, path finding, and agents that patrol and chase."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.nav_mesh:NavMesh", f"{__name__}.nav_agent:NavAgent")
    registry.add_system(f"{__name__}.system:NavAgents", Phase.NAVIGATION, serves="NavAgent")
    registry.add_system(f"{__name__}.clips:AgentClips", Phase.ACTIONS, serves="NavAgent")
    registry.add_service("paths", f"{__name__}.paths:Paths")
    registry.add_when("chase", f"{__name__}.whens:Chase")
