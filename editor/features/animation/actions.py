"""Inspector widgets to choose a character's actions and show the current one in Play. No action file is run."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.scripts import script_keys
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import choose, draw_name
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.references import draw_reference
from greenroom.editor.ui.picker import Option
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.services.repairing import REPAIR_HINT
from greenroom.editor.ui.widgets import tooltip
from greenroom.features.animation.actions import Actions, action_name
from greenroom.features.animation.playback import Playback
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree
from greenroom.storage.dependencies import script_file

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_ICON = fa.ICON_FA_PERSON_RUNNING


def draw_class(slot: Slot) -> None:
    project, file = slot.editor.service(ProjectFiles), script_file(slot.value)

    def options() -> list[Option]:
        return [
            Option(_ICON, action_name(key), partial(slot.set, key), short_path(script_file(key), project.folder))
            for key in script_keys(project.files((".py",)), ("Action",))
        ]

    missing = bool(file) and not os.path.isfile(file)
    color = theme.DIM if slot.mixed or not slot.value else theme.ERROR if missing else theme.TEXT
    text = MIXED if slot.mixed else action_name(slot.value) or "Choose an action"
    choose(slot.editor, slot.name, text, imgui.calc_item_width(), options, color)
    tooltip(f"{file} does not exist. {REPAIR_HINT}" if missing else file)


def draw_animator(slot: Slot) -> None:
    draw_reference(slot, _lacks_an_animator)


def _lacks_an_animator(top: GameObject) -> str:
    found = any(isinstance(each, Playback) for obj in subtree(top) for each in components_of(obj).values())
    return "" if found else "It has no animator, and none below it."


def draw_initial(slot: Slot) -> None:
    draw_name(slot, cast(Actions, slot.component).names, _ICON, "First")


def draw_current(editor: Editor, components: list[Any]) -> None:
    actions: Actions = components[-1]
    if editor.playing is None:
        return

    def options() -> list[Option]:
        return [Option(_ICON, name, partial(actions.set, name)) for name in actions.names]

    imgui.separator()
    width = lines.label("Current action", help="What the character is doing now. Choose another to switch to it.")
    choose(editor, "Current action", actions.current or "None", width, options, theme.ACCENT)
