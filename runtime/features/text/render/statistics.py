"""Frame statistics, drawn over the game without being part of its scene."""

import moderngl

from greenroom.assets.cache import Assets
from greenroom.render.graphics import Graphics
from greenroom.render.render_context import PassStats
from greenroom.render.target import Target

from ..text import Text
from .labels import Labels

_AVERAGED_SECONDS = 0.5


class Statistics:
    def __init__(self, graphics: Graphics) -> None:
        self.shown = False
        self._ctx = graphics.ctx
        self._labels = Labels(graphics, graphics.resources, Assets(), on_screen=True)
        self._text = Text(text="", size=15, anchor="bottom_right", reference_height=720, outline=0.12)
        self._frames = self._steps = 0
        self._seconds = self._stepping = self._drawing = 0.0

    def note(self, seconds: float, steps: int, stepping: float, passes: dict[str, PassStats], objects: int) -> None:
        """Record a frame that took `seconds`, of which `stepping` was spent in simulation steps."""
        self._frames += 1
        self._steps += steps
        self._seconds += seconds
        self._stepping += stepping
        self._drawing += sum(each.milliseconds for each in passes.values())
        if self._seconds < _AVERAGED_SECONDS:
            return
        self._text.text = (
            f"{self._frames / self._seconds:.0f} frames a second\n"
            f"step {self._stepping * 1000 / max(self._steps, 1):.2f} ms, draw {self._drawing / self._frames:.2f} ms\n"
            f"{sum(each.draw_calls for each in passes.values()):,} draw calls, "
            f"{sum(each.triangles for each in passes.values()):,} triangles\n{objects:,} objects"
        )
        self._frames = self._steps = 0
        self._seconds = self._stepping = self._drawing = 0.0

    def draw(self, target: Target) -> None:
        if self.shown:
            target.framebuffer.use()
            self._ctx.enable_only(moderngl.BLEND)
            self._ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
            self._labels.prepared(self._labels.screen_quads([self._text], target.size), target.size).render(vertices=4)
