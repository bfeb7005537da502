"""How the inspector and the viewport work on a previewed pose, without knowing the feature that animates it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from imgui_bundle import imgui

from .service import Service
from .widgets import colored, em

if TYPE_CHECKING:
    from greenroom.scene.objects import GameObject

    from .editor import Editor

P = ParamSpec("P")
R = TypeVar("R")
Selected = Callable[[], Sequence["GameObject"]]
KEY_WIDTH = 1.0
"""In font heights."""


class Keying(Service):
    """A service that keys fields. A field is named by a component's key, or OBJECT, and its own name."""

    def posed(self) -> AbstractContextManager[object]:
        """Inside this block, animated fields hold their previewed values, and an edit of one sets a key."""
        raise NotImplementedError

    def tint(self, obj: GameObject, key: str, name: str) -> imgui.ImVec4 | None:
        """The background of a field while an edit of it would set a key, else None."""
        raise NotImplementedError

    def draw_key(self, obj: GameObject, key: str, name: str, selected: Selected) -> None:
        """Draw a field's key button, KEY_WIDTH wide, if it can be keyed. It shows `obj`, and keys all selected."""
        raise NotImplementedError


@contextmanager
def posed(editor: Editor) -> Iterator[None]:
    with ExitStack() as stack:
        for part in editor.parts(Keying):
            stack.enter_context(part.posed())
        yield


def on_pose(editor: Editor, edit: Callable[P, R]) -> Callable[P, R]:
    """Wrap a function that edits fields, so that it runs inside `posed` whenever it is called."""

    def wrapped(*arguments: P.args, **options: P.kwargs) -> R:
        with posed(editor):
            return edit(*arguments, **options)

    return wrapped


def _tint(editor: Editor, obj: GameObject, key: str, name: str) -> imgui.ImVec4 | None:
    for part in editor.parts(Keying):
        if (tint := part.tint(obj, key, name)) is not None:
            return tint
    return None


def reading(editor: Editor, obj: GameObject, key: str, name: str) -> AbstractContextManager[object]:
    """`posed` for reading one field. It costs nothing unless that field is animated."""
    return nullcontext() if _tint(editor, obj, key, name) is None else posed(editor)


def tinted(editor: Editor, obj: GameObject, key: str, name: str) -> AbstractContextManager[object]:
    """Colour the widgets in this block if editing the field would set a key."""
    tint = _tint(editor, obj, key, name)
    return nullcontext() if tint is None else colored(frame_bg=tint, frame_bg_hovered=tint)


def room(editor: Editor) -> float:
    """The width that key buttons take from an inspector line."""
    return round(em(KEY_WIDTH)) * len(editor.parts(Keying))


def draw_key(editor: Editor, obj: GameObject, key: str, name: str, selected: Selected, width: float) -> float:
    """Draw a key button at the end of the next `width` pixels. Returns the width left, and leaves the cursor."""
    corner = imgui.get_cursor_screen_pos()
    for part in editor.parts(Keying):
        width -= round(em(KEY_WIDTH))
        imgui.set_cursor_screen_pos((corner.x + width + em(0.2), corner.y))
        part.draw_key(obj, key, name, selected)
        imgui.same_line()
        imgui.set_cursor_screen_pos(corner)
    return width
