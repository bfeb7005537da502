"""What the inspector shows of a shader: its faults, and the section of a Uniforms or a ScreenEffect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from imgui_bundle import imgui

from greenroom.components.uniforms import Uniforms, UniformsHolder
from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import colored, note
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_faults(editor: Editor, faults: Iterable[str]) -> None:
    with colored(text=theme.ERROR):
        for fault in faults:
            imgui.text_wrapped(fault.replace(f"{editor.document.project}/", ""))


def draw_uniforms_section(editor: Editor, components: list[Component]) -> None:
    last, assets = cast(UniformsHolder, components[-1]), editor.shown.assets
    draw_faults(editor, state_of(last).problems(assets))
    if isinstance(last, Uniforms) and not state_of(last).shaders(assets):
        note("Give this object a material with a shader. Its uniforms then show here.")
