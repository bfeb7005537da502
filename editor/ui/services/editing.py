"""The Edit and Create menus."""

from collections.abc import Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.components.light3d import Light3D
from greenroom.editor.model import clipboard, operations, restructuring
from greenroom.scene.component_state import state_of
from greenroom.scene.registry import BUILT_IN

from ..icons import component_icon
from ..panels.viewport.arriving import Arriving
from ..registry import Maker, editor_registry
from ..service import Command, Service


class Editing(Service):
    def commands(self) -> Iterator[Command]:
        editor = self.editor
        edit = partial(Command, "Edit")
        on_selection = partial(edit, enabled=self._has_subtrees, group=20, context=True)
        yield edit("Undo", lambda: editor.shown.undo(), ("Ctrl+Z",), fa.ICON_FA_ROTATE_LEFT, self._can_undo, group=10)
        keys = ("Ctrl+Shift+Z", "Ctrl+Y")
        yield edit(
            "Redo",
            lambda: editor.shown.redo(),
            keys,
            fa.ICON_FA_ROTATE_RIGHT,
            lambda: editor.shown.history.undone,
            group=10,
        )
        yield on_selection("Cut", self._cut, ("Ctrl+X",), fa.ICON_FA_SCISSORS)
        yield on_selection("Copy", self._copy, ("Ctrl+C",), fa.ICON_FA_COPY)
        yield edit("Paste", self._paste, ("Ctrl+V",), fa.ICON_FA_PASTE, group=20, context=True)
        yield on_selection(
            "Paste as child",
            partial(self._paste, as_child=True),
            ("Ctrl+Shift+V",),
            enabled=lambda: editor.shown.selection.active,
        )
        yield on_selection("Duplicate", lambda: operations.duplicate(editor.shown), ("Ctrl+D",), fa.ICON_FA_CLONE)
        yield on_selection(
            "Delete", lambda: operations.delete(editor.shown), ("Delete", "Ctrl+Backspace"), fa.ICON_FA_TRASH
        )
        yield edit("Select none", lambda: editor.shown.selection.set([]), ("Ctrl+Shift+A",), group=30, selects=True)
        for menu, label, icon, group, make in _creatable():
            keys_of_empty = ("Ctrl+Shift+N",) if label == "Empty" else ()
            yield Command(
                f"Create{menu}", label, partial(self._create, label, make, False), keys_of_empty, icon, group=group
            )
            yield Command(
                f"Create child{menu}",
                label,
                partial(self._create, label, make, True),
                (),
                icon,
                group=group,
                context=True,
            )

    def _can_undo(self) -> bool:
        history = self.editor.shown.history
        return bool(history.done) or history.has_open_edits

    def _has_subtrees(self) -> bool:
        return any(obj.parent for obj in self.editor.shown.selection.objects[:2])

    def _copy(self) -> None:
        imgui.set_clipboard_text(clipboard.to_text(operations.selected_subtrees(self.editor.shown)))

    def _cut(self) -> None:
        self._copy()
        operations.delete(self.editor.shown)

    def _paste(self, *, as_child: bool = False) -> None:
        text, document = imgui.get_clipboard_text() or "", self.editor.shown
        if not clipboard.holds_objects(text):
            if not any(paste(self.editor, text) for paste in editor_registry().pasters):
                self.editor.messages.add("warning", "The clipboard holds no objects.")
        elif as_child and (parent := document.selection.active):
            restructuring.paste_as_child(document, clipboard.from_text(text, document.scene), parent)
        else:
            operations.paste(document, clipboard.from_text(text, document.scene))

    def _create(self, label: str, make: Maker | None, as_child: bool) -> None:
        document = self.editor.shown
        parent = document.selection.active if as_child else None
        with document.history.step(f"Create {label}"):
            arriving = self.editor.service(Arriving)
            made = make() if make else []
            components = made if isinstance(made, list) else [made]
            # New ground goes on the grid, and not on top of whatever stands there.
            is_ground = any(state_of(each).is_ground for each in components)
            surface = None if parent or is_ground else arriving.surface_in_view()
            at = None if parent else self.editor.focus_point
            obj = operations.create(document, label, *components, parent=parent, at=at, actor=label == "Actor")
            if (light := obj.get(Light3D)) and light.kind != "point":
                obj.rotation = (-90, 0, 0) if light.kind == "spot" else (-50, 30, 0)
            if any(traits.faces_surfaces for _, traits in editor_registry().traits_on(obj)):
                obj.rotation = (-90, 0, 0)
            if surface:
                arriving.settle(surface)
            arriving.suit_2d(obj, is_child=parent is not None)
            if light and not parent:
                obj.position.y += 3


def _creatable() -> Iterator[tuple[str, str, str, int, Maker | None]]:
    """Submenu, label, icon, group, and what makes the component."""
    registry = editor_registry()
    yield "", "Empty", fa.ICON_FA_CIRCLE_DOT, 10, None
    yield "", "Actor", fa.ICON_FA_SITEMAP, 10, None
    for submenu, label, icon, make in registry.presets:
        yield f"/{submenu}", label, icon, 20, make
    for name in BUILT_IN:
        if name not in registry.traits or registry.traits[name].in_create_menu:
            yield "", name, component_icon(name), 30, BUILT_IN[name]
