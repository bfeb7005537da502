"""The commands that select an object's relatives, and that rearrange or replace objects."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model import operations, relatives, replacing, restructuring
from greenroom.editor.model.document import Document
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.files import PLACEABLE
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_Finder = Callable[[Graph, Sequence[GameObject]], list[GameObject]]
_RELATIVES: tuple[tuple[str, _Finder, str], ...] = (
    ("Select children", relatives.children, "The selection has no children."),
    ("Select parent", relatives.parents, "The root of the scene has no parent."),
    ("Select similar", relatives.similar, "No other object is similar to the selection."),
    ("Select what refers to this", relatives.referrers, "Nothing in this scene refers to the selection."),
)


def commands(editor: Editor, reveal: Callable[[], object]) -> Iterator[Command]:
    """`reveal` scrolls to the active object after a move."""

    def selected() -> object:
        return editor.shown.selection.active

    def below_root() -> bool:
        return any(obj.parent for obj in editor.shown.selection.objects[:2])

    def move(operation: Callable[[Document], None]) -> None:
        operation(editor.shown)
        reveal()

    for label, find, nothing in _RELATIVES:
        select = partial(_select, editor, find, nothing)
        yield Command("Edit/Select related", label, select, enabled=selected, group=30, context=True)
    item = partial(Command, "Object/Hierarchy", enabled=below_root, group=60, context=True)
    move_in, move_out = partial(move, restructuring.move_in), partial(move, restructuring.move_out)
    yield item("Move into the object above", move_in, ("Alt+Shift+Right arrow",), fa.ICON_FA_INDENT)
    yield item("Move out of the parent", move_out, ("Alt+Shift+Left arrow",), fa.ICON_FA_OUTDENT)
    yield item("Sort children", partial(_sort, editor), icon=fa.ICON_FA_ARROW_DOWN_A_Z, enabled=lambda: True)
    yield Command(
        "Object/Prefab",
        "Replace with prefab…",
        partial(_choose_replacement, editor),
        icon=fa.ICON_FA_RIGHT_LEFT,
        enabled=below_root,
        group=70,
        context=True,
    )


def _select(editor: Editor, find: _Finder, nothing: str) -> None:
    document = editor.shown
    if found := find(document.graph, document.selection.objects):
        document.selection.set(found)
    else:
        editor.messages.add("info", nothing)


def _sort(editor: Editor) -> None:
    document = editor.shown
    version = document.graph.structure_version
    restructuring.sort_children(document, document.selection.objects or [document.scene.root])
    if document.graph.structure_version == version:
        editor.messages.add("info", "No children are out of order.")


def _choose_replacement(editor: Editor) -> None:
    document = editor.shown
    objects = operations.in_tree_order([obj for obj in document.selection.objects if obj.parent is not None])
    usual = os.path.join(document.project, "prefabs")

    def replace(paths: list[str]) -> None:
        # The game may have ended while the dialog was open.
        if document is editor.shown:
            replacing.replace_with_prefab(document, objects, paths[0])

    use = partial(editor.service(CopyingIn).use, take=replace)
    editor.ask(FileDialog("Replace with prefab", usual if os.path.isdir(usual) else document.folder, PLACEABLE, use))
