"""Overlays and tools, the ways to extend the viewport. A feature lists its subclasses in `register`.

All are Services, so they may also define `commands`, `gestures`, `opened` and the other hooks.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from greenroom.editor.ui.service import Service
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.internal import row_of
from greenroom.scene.tables import Slots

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
    """Draws one class of component, `family`. Its shape comes from its state's `bounds` and `raycast`."""

    family: type[C]

    has_size_handles: ClassVar[bool] = False
    """Size handles would overlap the gizmo's, so only the Resize tool shows them."""

    def icon(self, component: C) -> tuple[str, Color] | None:
        """The glyph and colour to show at the object's origin. Clicking it selects the object."""
        return None

    def icon_slots(self) -> Slots | None:
        """The slots of the components to ask for an icon, if most of them have none. None asks all."""
        return None

    def room(self, component: C) -> Floats | None:
        """The (2, 3) world box of a component that has a size but no shape to see, to rest a new one by."""
        return None

    def draw_all(self) -> None:
        """Called each frame while the scene has such a component. There may be many, so use array operations."""

    def draw_selected(self, component: C) -> None:
        """Called for each selected object with the component, up to a few dozen."""

    def draw_handles(self, component: C) -> None:
        """Called for the object selected last, unless it is locked or the current tool does not allow handles."""


class SceneOverlay(StagePart):
    """Draws in the viewport whatever the scene holds, and whichever tool is chosen."""

    def draw(self) -> None:
        """Called each frame to draw with `stage.debug_draw`."""


class Tool(StagePart):
    """A button in the viewport's toolbar, and the left mouse button's behaviour while it is chosen."""

    name: ClassVar[str]
    icon: ClassVar[str]
    keys: ClassVar[tuple[str, ...]] = ()
    own_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of the tool's own commands. While it is chosen, other tools and layout commands do not use them."""
    order: ClassVar[int] = 50
    needs: ClassVar[type[Component] | None] = None
    """The tool is available only while the object selected last has this component and is not locked or hidden."""
    selects: ClassVar[bool] = False
    """Whether icons, component handles, click selection and box selection work with this tool."""
    resizes: ClassVar[bool] = False
    """Whether size handles work with this tool."""
    has_own_grid: ClassVar[bool] = False
    """Whether it ignores the toolbar's snap settings, which are then not shown."""
    palette_width: ClassVar[float] = 0.0
    """The palette's width in font heights, or 0 for no palette."""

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
        """For a tool that does not select objects: replacements for Cut, Delete and other Edit commands, by label."""
        return {}

    def draw_bar(self) -> None:
        """Draw ImGui items in the toolbar, each followed by `imgui.same_line()`."""

    def draw_palette(self) -> None:
        """Draw ImGui items in a panel that floats over the viewport's left side."""

    def draw(self) -> None:
        """Called each frame to draw with `stage.debug_draw` and offer handles."""

    def press(self) -> Drag | None:
        """Called when the left button is pressed away from any handle. Edit the scene in the Drag, not here."""
        return None
