"""The base classes of the editor's parts. Each Panel and Service is listed in a `register` function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

if TYPE_CHECKING:
    from greenroom.editor.model.document import Document
    from greenroom.scene.objects import GameObject

    from .editor import Editor


@dataclass(frozen=True)
class Command:
    """One action, for the menus, its shortcut, the palette and Help."""

    menu: str
    """The menu path, such as "Edit" or "Create/Mesh", or "" for no menu."""
    label: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    """Shortcuts, such as "Ctrl+Shift+Z". Ctrl is Cmd on macOS. They are read when the services change."""
    icon: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] = lambda: False
    group: int = 50
    """A menu lists groups in ascending order, with separators between them."""
    context: bool = False
    """Whether it is also in the context menu of selected objects."""
    selects: bool = False
    """Whether it selects objects. If so, its shortcut only works in panels that edit objects."""


class Service:
    """A part of the editor, created once with it. An exception in any of these hooks becomes a message."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor

    def commands(self) -> Iterable[Command]:
        return ()

    def gestures(self) -> Iterable[tuple[str, str]]:
        """(input, effect) pairs that Help lists besides the commands, such as ("Middle drag", "Pan")."""
        return ()

    def started(self) -> None:
        """Called before the editor draws its first frame."""

    def opened(self) -> None:
        """Called after `editor.document` has changed, to a new document or to another tab's."""

    def closing(self) -> None:
        """Called before `editor.document` leaves the front, whether its tab stays open or not."""

    def closed(self, document: Document) -> None:
        """Called after a document, already saved or discarded, has left `editor.documents`. Let go of it."""

    def update(self) -> None:
        """Called each frame, before the panels."""

    def poll(self) -> None:
        """Called a few times a second, between frames, even while the editor draws nothing."""

    def toolbar(self) -> None:
        """Draw in the middle of the menu bar."""

    def status(self) -> None:
        """Draw in the status bar."""

    def overlay(self) -> None:
        """Draw after the panels."""

    def before_save(self, path: str, resume: Callable[[], None]) -> bool:
        """Return False to postpone a save. Calling `resume` restarts it."""
        return True

    def before_closing(self, resume: Callable[[], None]) -> bool:
        """Return False to postpone leaving or closing the tab in front. Calling `resume` restarts it."""
        return True

    def take_files(self, paths: list[str]) -> list[str]:
        """Handle files that were dropped on the window. Returns those left for other services."""
        return paths

    def files_moved(self, moves: dict[str, str]) -> None:
        """Called after files were moved, or a move was undone. The open documents have followed them already.

        `moves` maps each old absolute path to its new one. A moved folder is listed, and so is every file in it.
        """

    def focus_on(self, objects: list[GameObject]) -> None:
        """Bring these objects into view, at the user's request."""

    def preview_version(self) -> object:
        """A value that changes whenever the result of `previewing` would."""
        return None

    def previewing(self) -> AbstractContextManager[object]:
        """Apply preview poses to the scene for one render, and restore it afterwards."""
        return nullcontext()

    def release(self) -> None:
        """Free resources. Called when the editor exits."""


class Panel(Service):
    """A dockable window, listed in the Window menu."""

    title: ClassVar[str]
    icon: ClassVar[str] = ""
    dock: ClassVar[Literal["left", "lower left", "centre", "right", "bottom"]] = "bottom"
    order: ClassVar[int] = 50
    """Among the tabs of one dock, the lowest comes first and is in front at the start."""
    open_at_first: ClassVar[bool] = True
    padded: ClassVar[bool] = True
    flags: ClassVar[int] = 0
    """ImGui's window flags."""

    @property
    def edits_objects(self) -> bool:
        """Whether shortcuts such as Delete and F2 reach the scene's objects while this has the focus."""
        return False

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        """Replacements for Edit menu commands while this panel has the focus, by label."""
        return {}

    def badge(self) -> str:
        """Text to follow the title, such as a count."""
        return ""

    def draw(self) -> None:
        """Draw the contents. Called inside the window, while it is visible."""
        raise NotImplementedError
