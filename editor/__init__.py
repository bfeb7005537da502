"""The Greenroom editor. Its public names are `edit` and the plug-in API, and ImGui loads only when one is used."""

from typing import TYPE_CHECKING

from .launch import edit

if TYPE_CHECKING:
    from .ui.plugins.api import Plugin
    from .ui.plugins.viewport import SurfaceHit, Tool, Viewport

__all__ = ["Plugin", "SurfaceHit", "Tool", "Viewport", "edit"]

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
        return getattr(import_module(f"{__name__}.ui.plugins.api"), name)

    def __dir__():
        return __all__
