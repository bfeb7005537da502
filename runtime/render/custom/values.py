"""The values of a shader's uniforms, in the form that a program takes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import moderngl

from greenroom.assets.cache import Assets
from greenroom.assets.color import linear_color
from greenroom.assets.image import Image
from greenroom.assets.shaders.shader import Shader
from greenroom.core.errors import GreenroomError
from greenroom.scene.field_types import ColorType

from ..graphics import Resources
from ..textures import WHITE


class Values(NamedTuple):
    numbers: dict[str, Any]
    images: dict[str, moderngl.Texture]
    faults: list[str]


def values_of(shader: Shader, given: Mapping[str, Any], assets: Assets, resources: Resources) -> Values:
    """A uniform with no value or a wrong one gets its default. Names that the shader does not have are left out."""
    found = Values({}, {}, [*shader.refusals(given, unknown=False)])
    for name, uniform in shader.uniforms.items():
        declared, value = uniform.field, given.get(name)
        value = (
            declared.field_type.check(value, name)
            if value is not None and declared.accepts(value)
            else declared.default
        )
        if uniform.glsl_type == "sampler2D":
            found.images[name] = resources.texture(_image(assets, value), srgb=not uniform.is_data)
        elif isinstance(declared.field_type, ColorType):
            found.numbers[name] = (*linear_color(value[:3]), *value[3:])
        else:
            found.numbers[name] = value
    return found


def _image(assets: Assets, reference: str) -> Image | None:
    """A missing image shows as chequers, as a material's does."""
    try:
        return assets.image(reference) if reference else WHITE
    except GreenroomError:
        return None
