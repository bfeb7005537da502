from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from pyglm import glm

from ..assets.cache import Assets
from ..scene.component import Component
from ..scene.edits import TRANSFORM_FIELDS, read
from ..scene.fields import field
from ..scene.geometry import compose
from ..scene.kinds import Asset
from ..scene.objects import GameObject
from .collider import Collider
from .mesh_renderer import MeshRenderer, renderers_of

MeshParts = tuple[tuple[str, tuple[float, ...] | None], ...]
"""Meshes, each with its matrix into the collider's space, column by column. None for the object's own mesh."""


class Collider3D(Collider, Component):
    """A shape that sends collision events, stops Bodies and is found by rays."""

    __slots__ = ()

    shape: Literal["box", "sphere", "capsule", "mesh"] = field(
        "box", help="A box or a mesh follows any scale exactly. A sphere or a capsule stays round."
    )
    size: glm.dvec3 = field((1, 1, 1), min=0, unit="m", help="The box's full size.", when={"shape": ("box",)})
    radius: float = field(
        0.5, min=0, unit="m", help="Grows with the largest scale across it.", when={"shape": ("sphere", "capsule")}
    )
    height: float = field(
        2.0, min=0, unit="m", help="From tip to tip, along the object's Y.", when={"shape": ("capsule",)}
    )
    mesh: Asset = field(
        "",
        accepts="mesh",
        help="The triangles to use, if not those of its MeshRenderer or else of all below it.",
        when={"shape": ("mesh",)},
    )
    center: glm.dvec3 = field((0, 0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(
        False,
        help="Test the whole way that it went in a step, so that it misses nothing thin.",
        when={"shape": ("box", "sphere", "capsule")},
    )

    def _lenders(self) -> list[MeshRenderer]:
        return [] if self.mesh else renderers_of(self.object)

    def _mesh_parts(self) -> MeshParts:
        if self.mesh:
            return ((self.mesh, None),)
        parts: list[tuple[str, tuple[float, ...] | None]] = []
        for renderer in filter(attrgetter("mesh"), self._lenders()):
            if renderer.object is self.object:
                parts.append((renderer.mesh, None))
            elif (matrix := self._matrix_of(renderer.object)) is not None:
                parts.append((renderer.mesh, tuple([each for column in matrix.to_list() for each in column])))
        return tuple(parts)

    def _matrix_of(self, obj: GameObject) -> glm.dmat4 | None:
        """From local values, so that it is the same wherever the whole is. None if it is inactive or has a Body."""
        matrix = glm.dmat4()
        while obj is not self.object and obj._parent is not None:
            if not obj.active or "Body" in obj._components:
                return None
            matrix = glm.dmat4(compose(*(read(obj, name) for name in TRANSFORM_FIELDS)) * matrix)
            obj = obj._parent
        return matrix

    def _faults(self, assets: Assets) -> Iterator[str]:
        if self.shape == "mesh" and not (self.mesh or any(each.mesh for each in self._lenders())):
            yield "Collider3D: its shape is a mesh, but there is none on or below the object. Choose one."
