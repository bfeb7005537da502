"""The viewport's side of the eyedropper: a tool that exists only while a field waits for an object."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui.services.eyedropper import Eyedropper
from greenroom.scene import tree
from greenroom.scene.component import Component
from greenroom.scene.objects import GameObject

from ..bar import Bar
from ..extending import Tool
from ..selecting import Selecting, links_around
from ..stage import Drag


class Pick(Tool):
    name, icon, order = "Pick for a field", fa.ICON_FA_EYE_DROPPER, 90
    # The bar never falls back on a tool that needs something.
    needs = Component
    _interrupted: Tool | None = None

    @property
    def available(self) -> bool:
        return self.editor.service(Eyedropper).request is not None

    def update(self) -> None:
        bar = self.editor.service(Bar)
        if self._interrupted is None:
            if self.available:
                self._interrupted = bar.tool
                bar.choose(self)
        elif not self.available:
            bar.choose(self._interrupted)
            self._interrupted = None
        elif bar.tool is not self:
            self.editor.service(Eyedropper).request = self._interrupted = None

    def _target(self) -> GameObject | None:
        """A whole model or prefab, as a click selects. With Ctrl, or within the field's own instance, the part."""
        obj, request = self.editor.service(Selecting).under_mouse(), self.editor.service(Eyedropper).request
        if obj is None or request is None or imgui.get_io().key_ctrl:
            return obj
        return next((each for each in links_around(obj) if not tree.is_within(request.owner, each)), obj)

    def draw(self) -> None:
        request = self.editor.service(Eyedropper).request
        if request and self.stage.hovered and not self.stage.drag and (obj := self._target()):
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
            self.stage.readout = f"{self.icon}  {obj.name[:80]}\n{request.objection(obj)}".strip()

    def press(self) -> Drag:
        def finish() -> None:
            if not (drag.moved or imgui.get_io().app_focus_lost):
                self.editor.service(Eyedropper).offer(self._target())

        drag = Drag("", lambda: None, finish)
        return drag
