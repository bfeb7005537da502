"""The editor's side of the navigation feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .overlay import NavAgents, NavMeshes, draw_activity
from .setting_up import NewAgents


def register(registry: EditorRegistry) -> None:
    registry.add_services(NavMeshes, NavAgents, NewAgents)
    registry.describe("NavMesh", fa.ICON_FA_MAP, rank=46, dimensions=3)
    registry.describe("NavAgent", fa.ICON_FA_ROUTE, rank=39, in_create_menu=False, dimensions=3)
    registry.add_heading("NavAgent.nav_mesh", "Patrol")
    registry.add_heading("NavAgent.wait", "Chase")
    registry.add_section("NavAgent", draw_activity)
