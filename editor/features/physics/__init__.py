"""The editor's side of the physics feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .overlay import Colliders2D, Colliders3D
from .solid_models import SolidModels
from .solids import MakeSolid, draw_fit


def register(registry: EditorRegistry) -> None:
    registry.add_services(Colliders2D, Colliders3D, MakeSolid, SolidModels)
    registry.describe("Body", fa.ICON_FA_PERSON_WALKING, rank=40, in_create_menu=False)
    registry.describe("Collider3D", fa.ICON_FA_VECTOR_SQUARE, rank=80)
    registry.describe("Collider2D", fa.ICON_FA_VECTOR_SQUARE, rank=80)
    registry.add_section("Collider3D", draw_fit)
    registry.add_section("Collider2D", draw_fit)
