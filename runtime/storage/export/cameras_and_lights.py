"""Components as glTF's cameras and lights."""

from math import radians
from typing import Any

from greenroom.assets.color import to_linear
from greenroom.assets.gltf import schema
from greenroom.scene.component_state import class_info
from greenroom.scene.records import ComponentRecord

Values = dict[str, Any]


def values_of(component: ComponentRecord) -> Values:
    return {name: each.default for name, each in class_info(component.cls).fields.items()} | component.values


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
