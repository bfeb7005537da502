"""Editor support for animation: clip previews, and inspector widgets for animators and actions."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features.animation.actions import ActionType

from . import actions, clips
from .poses import Poses


def register(registry: EditorRegistry) -> None:
    registry.add_services(Poses)
    registry.describe("Animator3D", fa.ICON_FA_FILM, rank=60, in_create_menu=False)
    registry.describe("Actions", fa.ICON_FA_DIAGRAM_PROJECT, rank=70, in_create_menu=False)
    registry.add_widget(ActionType, actions.draw_class)
    registry.add_widget("Actions.animator", actions.draw_animator)
    registry.add_widget("Actions.initial", actions.draw_initial)
    registry.add_widget("Animator3D.autoplay", clips.draw_autoplay)
    registry.add_section("Actions", actions.draw_current)
    registry.add_section("Animator3D", clips.draw_controls)
