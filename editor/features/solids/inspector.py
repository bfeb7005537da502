"""Inspector additions for a Solid: a material for each face, and its commands."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from imgui_bundle import imgui

from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui.editor import Editor
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.references import draw_asset
from greenroom.editor.ui.widgets import em, note, visible_rows
from greenroom.features.solids.solid import Solid, solid_above
from greenroom.scene.field_types import DictType

from .commands import SolidCommands
from .stairwells import CLIMBED


def draw_face_materials(slot: Slot) -> None:
    """A line for each face of the shape, and for any other that has a material, so that it can be cleared."""
    names = list(dict.fromkeys((*cast(Solid, slot.component).faces, *slot.value)))
    flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.frame_padding
    if not imgui.tree_node_ex(f"{len(slot.value)} set###{slot.name}", flags):
        return
    for name in (names[index] for index in visible_rows(len(names))):
        imgui.push_id(name)
        imgui.push_item_width(lines.label(name.replace("_", " ").capitalize(), indent=em(1)))
        face = slot.through(
            partial(_on_face, name),
            name=f"{slot.name}.{name}",
            field_type=cast(DictType, slot.field_type).item,
            value=slot.value.get(name, ""),
        )
        draw_asset(replace(face, samples=[each.get(name, "") for each in slot.samples]))
        imgui.pop_item_width()
        imgui.pop_id()


def _on_face(name: str, change: Change) -> Change:
    def changed(old: dict[str, Any]) -> dict[str, Any]:
        return {face: each for face, each in {**old, name: change(old.get(name, ""))}.items() if each}

    return changed


def draw_actions(editor: Editor, solids: list[Solid]) -> None:
    commands = editor.service(SolidCommands)
    if solids[-1].operation != "add":
        if solid_above(solids[-1].object) is None:
            note("It has nothing to cut. Drag it under another Solid in the hierarchy.")
        return
    if solids[-1].shape in CLIMBED:
        if imgui.button("Cut a stairwell"):
            editor.later(partial(commands.open_above, solids))
    elif imgui.button("Hollow into a room"):
        editor.later(partial(commands.hollow, solids))
    lines.beside()
    if imgui.button("Convert to a mesh"):
        editor.later(partial(commands.convert, solids))
