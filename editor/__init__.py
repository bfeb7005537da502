"""The Greenroom editor. Its public names are `edit`, the kit functions and the plug-in API, which alone loads ImGui."""

from typing import TYPE_CHECKING

from .launch import edit

if TYPE_CHECKING:
    from .kit import array, array_around, randomise
    from .ui.plugins.api import Plugin
    from .ui.plugins.viewport import SurfaceHit, Tool, Viewport

__all__ = ["Plugin", "SurfaceHit", "Tool", "Viewport", "array", "array_around", "edit", "randomise"]

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
        return getattr(import_module(f"{__name__}.kit" if name.islower() else f"{__name__}.ui.plugins.api"), name)

    def __dir__():
        return __all__
