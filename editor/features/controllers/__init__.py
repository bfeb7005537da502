"""Editor support for the stock parts: ready players, what Add component brings along, and inspector widgets."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.animation.gaits import GAITS

from .inspector import draw_clip, draw_key
from .setting_up import StockParts


def register(registry: EditorRegistry) -> None:
    registry.add_services(StockParts)
    registry.describe("PlayerController", fa.ICON_FA_GAMEPAD, rank=8, in_create_menu=False)
    registry.describe("FollowCamera", fa.ICON_FA_VIDEO, rank=41, in_create_menu=False)
    registry.describe("PathFollower", fa.ICON_FA_ROUTE, rank=42, in_create_menu=False)
    for gait in GAITS:
        registry.add_widget(f"PlayerController.{gait}_clip", draw_clip)
    for action in ("jump", "run", "drop"):
        registry.add_widget(f"PlayerController.{action}_key", draw_key)
        registry.binding_places.append((f"{action}_key",))
    registry.add_heading("PlayerController.respawn_below", "Jumping")
    registry.add_heading("PlayerController.jump_buffer", "Controls")
    registry.add_heading("FollowCamera.smoothing", "Orbit")
    registry.add_heading("FollowCamera.radius", "Side view")
