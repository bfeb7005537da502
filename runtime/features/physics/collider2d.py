from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.scene.component import Component
from greenroom.scene.converted import Converted, Vector2, VectorLike
from greenroom.scene.fields import field

from .collider import Collider, ColliderState
from .hulls import MAX_POLYGON_POINTS, Hull, polygon_of


class Collider2DState(ColliderState["Collider2D"]):
    is_2d = True

    def hull(self) -> Hull | None:
        return polygon_of(self.stored("points"))

    def problems(self, assets: Assets) -> Iterator[str]:
        if self.component.shape != "polygon":
            return
        if (count := len(self.stored("points"))) > MAX_POLYGON_POINTS:
            yield f"Collider2D: its polygon has {count:,} points, and the limit is {MAX_POLYGON_POINTS:,}."
        elif self.hull() is None:
            yield "Collider2D: its polygon has no area. Give it three or more points that are not in a line."


class Collider2D(Collider, Component):
    """A shape in the scene's XY plane. It meets other 2D colliders, whatever their Z."""

    __slots__ = ()
    __greenroom__: ClassVar[Collider2DState]

    shape: Literal["rectangle", "circle", "polygon"] = field(
        "rectangle", help="A rectangle or a polygon follows any scale exactly. A circle stays round."
    )
    size: Vector2 = field((1, 1), min=0, unit="m", help="Full width and height.", when={"shape": ("rectangle",)})
    radius: float = field(
        0.5, min=0, unit="m", help="Grows with the larger of the X and Y scales.", when={"shape": ("circle",)}
    )
    points: Converted[list[glm.dvec2], Iterable[VectorLike]] = field(
        [(-0.5, -0.5), (0.5, -0.5), (0.0, 0.5)],
        unit="m",
        help="The corners in order, from the centre. The outline may be concave.",
        when={"shape": ("polygon",)},
    )
    center: Vector2 = field((0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(False, help="Test the whole way that it went in a step, so that it misses nothing thin.")
    one_way: bool = field(False, help="Bodies stand on it, and pass through it from below and from the side.")

    def fit(self) -> bool:
        """Fit its shape to the sprites, or else the meshes, on and below its object. False if there are none."""
        from .fitting import fit_2d

        return fit_2d(self)
