from typing import Any, ClassVar, Self

from pyglm import glm

from greenroom.core.errors import InvalidTypeError
from greenroom.features.physics.collider import RayHit
from greenroom.scene import edits, geometry
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Vector3
from greenroom.scene.field_types import Asset, Color, NumberType, Range
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, living, name_counters, names_in
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.values import finite, shown

_AT_LEAST_ONE = NumberType(True, Range(1))


class DecalState(ComponentState["Decal"]):
    spawn_order = 0
    """Increases with each `Decal.spawn`. It is 0 for a decal that was not spawned."""


class Decal(Component):
    """A box that projects a picture along the object's -Z, onto the solid surfaces inside it."""

    __slots__ = ()
    __greenroom__: ClassVar[DecalState]

    texture: Asset = field(accepts="image", help="The picture. With none it is a rectangle of its colour.")
    color: Color = field((1, 1, 1, 1), help="Multiplies the picture's colours and its alpha.")
    size: Vector3 = field((1, 1, 0.5), min=0, unit="m", help="The picture's width and height, and the box's depth.")
    order: int = field(0, min=-1_000_000, max=1_000_000, help="A decal with a higher order lies over the others.")
    fade_start: float = field(60.0, min=0, max=180, unit="°", help="It fades on surfaces turned further than this.")
    fade_end: float = field(85.0, min=0, max=180, unit="°", help="It is gone on surfaces turned further than this.")
    depth_fade: float = field(0.2, min=0, max=1, help="The share of the depth, at both ends, over which it fades out.")
    roughness: float = field(0.8, min=0, max=1, help="From a mirror at 0 to matt at 1.")
    metallic: float = field(0.0, min=0, max=1, help="1 for metal, 0 for anything else.")
    glow: float = field(0.0, min=0, max=10_000, help="How brightly its colours shine with no light on them.")
    only_on: GameObject | None = field(
        None, help="If set, it shows only on that object's mesh or, if it has none, on all below it."
    )

    @classmethod
    def spawn(cls, hit: RayHit, *, angle: float = 0.0, keep: int = 500, **values: Any) -> Self:
        """Create a decal with these field values where a ray hit, on a new child of the object that was hit.

        `angle` rotates the picture anticlockwise. Only the latest `keep` spawned decals with this texture are kept.
        """
        if not isinstance(hit, RayHit):
            raise InvalidTypeError(f"Decal.spawn takes what raycast gives when it hits, not {shown(hit)}.")
        turn = geometry.rotation_matrix((0.0, 0.0, finite(angle, "angle")))
        most, decal, parent = int(_AT_LEAST_ONE.check(keep, "keep")), cls(**values), living(hit.object)
        if geometry.is_flat(glm.dmat3(parent.world_matrix)):
            # A parent with a zero scale would collapse the decal's box.
            parent = graph_of(parent).root
        scope = edits.scope_below(parent)
        (a, b, c), (d, e, f), (g, h, i) = glm.dmat3(geometry.facing(hit.normal, glm.dvec3(0, 1, 0)) * turn)
        matrix = glm.dmat4(a, b, c, 0, d, e, f, 0, g, h, i, 0, hit.point.x, hit.point.y, hit.point.z, 1)
        parent.create(unique_name("Decal", names_in(scope), name_counters(scope)), decal).world_matrix = matrix
        table = graph_of(parent).tables.of(Decal)
        state_of(decal).spawn_order = table.version
        if len(table) > most:
            texture = state_of(decal).values.get("texture", "")
            alike = [
                each
                for each in table
                if state_of(each).spawn_order and state_of(each).values.get("texture", "") == texture
            ]
            for old in sorted(alike, key=lambda each: state_of(each).spawn_order)[:-most]:
                old.object.destroy()
        return decal
