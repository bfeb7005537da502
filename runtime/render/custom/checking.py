"""Compiles shaders without drawing anything, for `greenroom check`."""

from collections.abc import Iterable

from greenroom.assets.cache import Assets

from ..gl_context import current_context_kept, headless_context
from ..graphics import Graphics
from .library import Library


def compile_shaders(assets: Assets, paths: Iterable[str]) -> None:
    """Leave the compiler's errors in the files' notes. Raises GraphicsError if there is no OpenGL."""
    with current_context_kept():
        graphics = Graphics(headless_context())
        with graphics.ctx:
            for path in paths:
                Library.of(graphics).usable(assets, path, as_effect="effect" in assets.shader(path).functions)
            graphics.release()
        graphics.ctx.release()
