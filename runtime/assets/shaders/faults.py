"""What is wrong with a shader as a material or an effect uses it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import GreenroomError

if TYPE_CHECKING:
    from ..cache import Assets


def shader_faults(assets: Assets, path: str, uniforms: Mapping[str, Any], *, as_effect: bool = False) -> list[str]:
    """The compiler's errors are among them once a renderer has tried the shader."""
    if not path:
        return []
    shader = assets.shader(path)
    found = [fault] if (fault := shader.misuse(as_effect)) else assets.notes(path)
    return found or [*shader.refusals(uniforms), *image_faults(assets, uniforms)]


def image_faults(assets: Assets, uniforms: Mapping[str, Any]) -> list[str]:
    found = []
    for value in uniforms.values():
        try:
            _ = isinstance(value, str) and value and assets.image(value).pixels
        except GreenroomError as error:
            found.append(str(error))
    return found
