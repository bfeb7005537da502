from typing import Literal

from greenroom.scene.component import Component
from greenroom.scene.converted import Converted, Words
from greenroom.scene.field_types import OpaqueColor
from greenroom.scene.fields import field

_LOCAL, _CONE = {"kind": ("point", "cone")}, {"kind": ("cone",)}


class Light2D(Component):
    """Lights sprites and tiles, whatever their Z. Once a scene has one, unlit areas are black."""

    __slots__ = ()

    kind: Literal["global", "point", "cone"] = field(
        "point", help="A global light is the same everywhere. A cone shines along the object's +X."
    )
    color: OpaqueColor = field((1, 1, 1), help="The colour of the light.")
    intensity: float = field(1.0, min=0, max=1e6, help="White light of 1 shows a picture in its own colours.")
    range: float = field(5.0, min=0.001, max=1e6, unit="m", help="Where the light has faded out.", when=_LOCAL)
    falloff: float = field(
        2.0, min=0, max=16, help="How quickly it fades: 0 not at all, 1 evenly, more than 1 early.", when=_LOCAL
    )
    inner_angle: float = field(20.0, min=0, max=180, unit="°", help="From the axis to where fading starts.", when=_CONE)
    outer_angle: float = field(35.0, min=0.01, max=180, unit="°", help="From the axis to the cone's edge.", when=_CONE)
    shadows: bool = field(True, help="Whether solid 2D colliders and solid tiles cast shadows in it.", when=_LOCAL)
    shadow_softness: float = field(
        1.0, min=0, max=10, unit="°", help="How wide a shadow's edge is, as seen from the light.", when=_LOCAL
    )
    shadow_groups: Converted[list[str] | None, Words | None] = field(
        None, help="The groups of the colliders that cast shadows; all if unset.", when=_LOCAL
    )
