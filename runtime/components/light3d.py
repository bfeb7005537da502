from typing import ClassVar, Literal

from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState
from greenroom.scene.field_types import OpaqueColor
from greenroom.scene.fields import field

_SPOT = {"kind": ("spot",)}


class Light3DState(ComponentState["Light3D"]):
    dependents: ClassVar = {"kind": ("intensity",)}


class Light3D(Component):
    """A directional, point or spot light, in glTF's units. It shines along the object's -Z axis."""

    __slots__ = ()
    __greenroom__: ClassVar[Light3DState]

    kind: Literal["directional", "point", "spot"] = field("directional", help="A sun, a bulb or a spotlight.")
    color: OpaqueColor = field((1, 1, 1), help="The colour of the light.")
    intensity: float = field(3.0, min=0, help="Lux for a directional light, candela for the others.")
    range: float = field(
        0.0,
        min=0,
        unit="m",
        help="Where the light has faded out; 0 for no limit.",
        when={"kind": ("point", "spot")},
    )
    inner_angle: float = field(0.0, min=0, max=90, unit="°", help="From the axis to where fading starts.", when=_SPOT)
    outer_angle: float = field(45.0, min=0.01, max=90, unit="°", help="From the axis to the cone's edge.", when=_SPOT)
    shadows: bool = field(True, help="Whether objects cast shadows in this light.")
