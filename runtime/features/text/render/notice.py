"""A line of text in the middle of an empty picture, for a player that is waiting."""

import moderngl

from greenroom.assets.cache import Assets
from greenroom.render.graphics import Graphics
from greenroom.render.target import Target

from ..text import Text
from .labels import Labels


class Notice:
    def __init__(self, graphics: Graphics) -> None:
        self._graphics, self._target = graphics, graphics.resources.own(Target(graphics))
        self._labels = Labels(graphics, graphics.resources, Assets(), on_screen=True)
        self._text = Text(text="", size=22, anchor="center", reference_height=720, color="#c8ccd4")

    def show(self, words: str, screen: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        self._text.text, ctx, target, former = words, self._graphics.ctx, self._target, self._graphics.ctx.fbo
        target.resize(size)
        target.framebuffer.use()
        target.framebuffer.clear(0.07, 0.075, 0.085, 1.0)
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self._labels.prepared(self._labels.screen_quads([self._text], target.size), target.size).render(vertices=4)
        self._graphics.rest()
        screen.viewport = screen.scissor = (0, 0, *size)
        target.show(screen)
        former.use()
