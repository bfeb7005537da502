"""Components as glTF's cameras, lights and materials."""

from dataclasses import replace
from math import radians
from typing import Any

from ...assets.color import to_linear
from ...assets.gltf import schema
from ...assets.image import Image
from ...assets.material import Material, Texture
from ...scene.records import ComponentRecord

Values = dict[str, Any]


def values_of(component: ComponentRecord) -> Values:
    return {name: each.default for name, each in component.cls._fields.items()} | component.values


def camera(values: Values) -> schema.Camera:
    near = values["near"]
    far = max(values["far"], near * 1.001)
    if values["projection"] == "perspective":
        lens = schema.Perspective(yfov=radians(values["fov"]), znear=near, zfar=far)
        return schema.Camera(type="perspective", perspective=lens)
    half = values["size"] / 2
    return schema.Camera(
        type="orthographic", orthographic=schema.Orthographic(xmag=half, ymag=half, znear=near, zfar=far)
    )


def light(values: Values) -> schema.Light:
    red, green, blue = to_linear(values["color"]).tolist()
    written = schema.Light(type=values["kind"], color=(red, green, blue), intensity=values["intensity"])
    if values["kind"] != "directional":
        written.range = values["range"] or None
    if values["kind"] == "spot":
        outer = radians(values["outer_angle"])
        # glTF wants the inner cone strictly inside the outer.
        inner = min(radians(values["inner_angle"]), outer * 0.9999)
        written.spot = schema.Spot(inner_cone_angle=inner, outer_cone_angle=outer)
    return written


def tinted(material: Material, renderer: Values, image: Image | None) -> Material:
    """The material with a MeshRenderer's own colour, texture, surface and glow worked in."""
    color, alpha = to_linear(renderer["color"][:3]), renderer["color"][3]
    changed: Values = {name: renderer[name] for name in ("metallic", "roughness") if renderer[name] is not None}
    own_alpha = material.base_color[3]
    if alpha < 1:
        changed["alpha_mode"] = "blend"
        own_alpha = own_alpha if material.alpha_mode == "blend" else 1.0
    changed["base_color"] = (*(color * material.base_color[:3]).tolist(), own_alpha * alpha)
    if image:
        former = material.base_color_texture
        changed["base_color_texture"] = replace(former, image=image) if former else Texture(image)
    if glows(renderer) and material.emissive_texture is None:
        own = [part * material.emissive_strength for part in material.emissive]
        changed["emissive"] = tuple((to_linear(renderer["emissive"]) * renderer["emissive_strength"] + own).tolist())
        changed["emissive_strength"] = 1.0
    return replace(material, **changed)


def glows(renderer: Values) -> bool:
    return any(renderer["emissive"]) and renderer["emissive_strength"] > 0
