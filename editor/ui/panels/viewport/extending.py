"""The two ways to add to the viewport. A feature lists its subclasses in `register`.

Both are Services, so they may also have `commands`, `gestures`, `opened` and the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from greenroom.editor.ui.service import Service
from greenroom.scene.component import Component
from greenroom.scene.internal import row_of

from .debug_draw import Color
from .handles import Handles
from .stage import Drag, Stage

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

C = TypeVar("C", bound=Component)


class StagePart(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.stage = editor.service(Stage)
        self.handles = editor.service(Handles)


class Overlay(StagePart, Generic[C]):
    """How one class of component, `family`, shows. Its shape comes from its state's `bounds` and `raycast`."""

    family: type[C]

    has_size_handles: ClassVar[bool] = False
    """Such handles lie on the object, among the gizmo's, so only the Resize tool offers them."""

    def icon(self, component: C) -> tuple[str, Color] | None:
        """A glyph to show at the object's origin, which a click selects."""
        return None

    def draw_all(self) -> None:
        """Called each frame while the scene has such a component. Work on arrays: there may be many."""

    def draw_selected(self, component: C) -> None:
        """Called for each selected object that has one, up to a few dozen."""

    def draw_handles(self, component: C) -> None:
        """Called for the object selected last, unless it is locked or the tool has taken over the mouse."""


class Tool(StagePart):
    """A button in the viewport's toolbar, and what the left mouse button does while it is chosen."""

    name: ClassVar[str]
    icon: ClassVar[str]
    keys: ClassVar[tuple[str, ...]] = ()
    own_keys: ClassVar[tuple[str, ...]] = ()
    """Those of its own commands, which other tools and the layout commands give up while it is chosen."""
    order: ClassVar[int] = 50
    needs: ClassVar[type[Component] | None] = None
    """The tool is offered only while the object selected last has this component, and can be edited."""
    selects: ClassVar[bool] = False
    """Whether icons, components' handles, clicks and box select work beside it."""
    resizes: ClassVar[bool] = False
    """Whether size handles do too."""
    palette_width: ClassVar[float] = 0.0
    """In font heights; 0 for no palette."""

    @property
    def available(self) -> bool:
        if self.needs is None:
            return True
        obj, row_flags = self.stage.document.selection.active, self.stage.row_flags
        return bool(
            obj and obj.get(self.needs) and not (row_flags.locked[row_of(obj)] or row_flags.hidden[row_of(obj)])
        )

    def subject(self, family: type[C]) -> C:
        """The component that the tool `needs`."""
        obj = self.stage.document.selection.active
        component = obj.get(family) if obj else None
        assert component is not None, "a tool is called only while it is available"
        return component

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        """For a tool that does not select objects: what Cut, Delete and the like do to its own selection."""
        return {}

    def draw_bar(self) -> None:
        """ImGui items for the toolbar, each followed by `imgui.same_line()`."""

    def draw_palette(self) -> None:
        """ImGui items for a panel that floats over the picture's left side."""

    def draw(self) -> None:
        """Called each frame: draw with `stage.pen`, and offer handles."""

    def press(self) -> Drag | None:
        """The left button went down on no handle. Edit the scene in the Drag, not here."""
        return None
