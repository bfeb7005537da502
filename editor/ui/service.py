"""What the editor is made of. Each Panel and Service is listed in a `register` function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

if TYPE_CHECKING:
    from greenroom.scene.objects import GameObject

    from .editor import Editor


@dataclass(frozen=True)
class Command:
    """One action, for the menus, its shortcut, the palette and Help."""

    menu: str
    """Such as "Edit" or "Create/Mesh"; "" for none."""
    label: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    """Such as "Ctrl+Shift+Z". Ctrl is Cmd on macOS. They are read once, when the editor starts."""
    icon: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] = lambda: False
    group: int = 50
    """A menu lists groups in rising order, with a line between them."""
    context: bool = False
    """Whether it is also in the context menu of selected objects."""
    selects: bool = False
    """Whether it chooses objects."""


class Service:
    """One of each is made with the editor. A failure in any of these methods becomes a message."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor

    def commands(self) -> Iterable[Command]:
        return ()

    def gestures(self) -> Iterable[tuple[str, str]]:
        """For Help: (input, effect) of what is no command, such as ("Middle drag", "Pan")."""
        return ()

    def started(self) -> None:
        """The editor is about to draw its first frame."""

    def opened(self) -> None:
        """`editor.document` is a new one."""

    def closing(self) -> None:
        """`editor.document` is about to go, saved or knowingly discarded, unless it now waits in `editor.behind`."""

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
        """Return False to hold a save back; `resume` starts it again."""
        return True

    def before_closing(self, resume: Callable[[], None]) -> bool:
        """Return False to hold back the question about unsaved changes, and what would follow it."""
        return True

    def take_files(self, paths: list[str]) -> list[str]:
        """Handle files that were dropped on the window, and give back those left for others."""
        return paths

    def focus_on(self, objects: list[GameObject]) -> None:
        """The designer asked to be shown these."""

    def preview_version(self) -> object:
        """Differs whenever what `previewing` would show does."""
        return None

    def previewing(self) -> AbstractContextManager[object]:
        """Put poses on the scene for one picture, and restore it afterwards."""
        return nullcontext()

    def release(self) -> None:
        """The editor ends."""


class Panel(Service):
    """A window that docks, and is listed in the Window menu."""

    title: ClassVar[str]
    icon: ClassVar[str] = ""
    dock: ClassVar[Literal["left", "centre", "right", "bottom"]] = "bottom"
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
        """What commands of the Edit menu do instead while this has the focus, by their labels."""
        return {}

    def badge(self) -> str:
        """Text to follow the title, such as a count."""
        return ""

    def draw(self) -> None:
        """Called inside the window, while it can be seen."""
        raise NotImplementedError
