"""Shows preserved data that matches no field: from an unknown component, an unloaded script or a renamed field."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import did_you_mean
from greenroom.core.paths import AssetPath
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.multi_edit import Components
from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.typed_numbers import exact_text
from greenroom.editor.ui import theme
from greenroom.editor.ui.services.scripts import Scripts
from greenroom.editor.ui.widgets import colored, elided, em, glyph_button, literal, tooltip
from greenroom.scene.component import Placeholder, is_script_key
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.scene.registry import BUILT_IN
from greenroom.scene.values import Ref
from greenroom.storage.dependencies import script_file

from . import lines

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_SHOWN = 40


def draw_kept(editor: Editor, group: Components, is_wanted: Callable[[str], bool]) -> None:
    last = group.last
    if type(last) is not Placeholder and not state_of(last).unknown_fields:
        return
    scripts = editor.service(Scripts)
    reason, is_fault = _reason(group, scripts.failure(group.key))
    with colored(text=theme.WARNING if is_fault else theme.DIM):
        imgui.text_wrapped(reason)
    if not is_fault and script_file(group.key) and not scripts.is_trusted(group.key) and imgui.button("Load scripts…"):
        editor.later(scripts.ask_trust)
    kept = [(name, value) for name, value in state_of(last).unknown_fields.items() if is_wanted(name)]
    for name, value in kept[:_MOST_SHOWN]:
        imgui.push_id(literal(name))
        width, text = lines.label(field_label(name), help=name), _described(value, graph_of(last.object))
        right = imgui.get_cursor_pos_x() + width
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(elided(text, width - em(1.5)))
        tooltip(text[:600])
        imgui.same_line(right - em(1.3))
        if glyph_button(fa.ICON_FA_XMARK, f"Discard {name}", theme.DIM, em(1.3)):
            editor.later(partial(group.discard_kept, name))
        imgui.pop_id()


def _reason(group: Components, failure: str) -> tuple[str, bool]:
    key, file = group.key, script_file(group.key)
    if type(group.last) is not Placeholder:
        return "These values fit no field. They are kept, and saved as they are.", True
    if not is_script_key(key):
        return f"This component is unknown.{did_you_mean(key, BUILT_IN)} Its data is kept.", True
    if file and not os.path.isfile(file):
        return f"{os.path.basename(file)} is missing. The script's data is kept.", True
    if failure:
        return f"{failure.replace(os.path.dirname(file) + '/', '')}\nThe script's data is kept.", True
    return "The script is not loaded. Its data is kept.", False


def _described(value: Any, graph: Graph) -> str:
    if type(value) is Ref:
        return graph.objects[value.id].name if value.id in graph.objects else "a missing object"
    if type(value) is AssetPath:
        return short_path(value, graph.folder)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_described(item, graph)}" for key, item in list(value.items())[:_MOST_SHOWN])
    if type(value) is tuple:
        return f"[{', '.join(_described(item, graph) for item in value[:_MOST_SHOWN])}]"
    return exact_text(value) if type(value) is float else str(value)
