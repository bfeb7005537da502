"""Drop-downs for a PlayerController's clips and keys."""

from typing import cast

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.inspector.sections.naming import draw_name
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.features.animation.gaits import clip_by_name
from greenroom.features.controllers.clips import animators_of
from greenroom.features.controllers.player_controller import PlayerController
from greenroom.scene.component_state import state_of
from greenroom.simulation.bindings import project_bindings


def draw_clip(slot: Slot) -> None:
    animators = animators_of(cast(PlayerController, slot.component).object)
    names = tuple(dict.fromkeys(name for each in animators for name in state_of(each).known_clips))
    found = clip_by_name(slot.name.removesuffix("_clip"), names)
    draw_name(slot, names, fa.ICON_FA_FILM, f"By name: {found or 'none'}")


def draw_key(slot: Slot) -> None:
    draw_name(slot, project_bindings(slot.editor.shown.graph.folder).button_names(), fa.ICON_FA_KEYBOARD, "None")
