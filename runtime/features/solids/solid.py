from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import material_or
from greenroom.core.errors import InvalidValueError, did_you_mean
from greenroom.features.physics.generated import GeneratedCollider, GeneratedColliderState
from greenroom.scene import edits
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Converted, ListOf, Vector2, Vector3
from greenroom.scene.field_types import Asset, AssetType, Color, DictType
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, first_child, graph_of, name_counters, names_in, of_family
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.values import FrozenDict, finite, merged_by_key

from .meshing import GRID, Look
from .shapes import LARGEST, MOST_SEGMENTS, MOST_STEPS, PARAMETERS, SMALLEST, Form, face_names, fault_of
from .trees import Entry

if TYPE_CHECKING:
    from greenroom.assets.memory.mesh import Mesh as MemoryMesh

    from .forest import Forest

ShapeName = Literal["box", "ramp", "prism", "stairs", "spiral_stairs", "cylinder", "sphere", "arch", "outline"]
_ADDED = {"operation": ("add",)}


class _FaceMaterialsType(DictType):
    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        """Face by face, so that two branches can paint different faces of one Solid."""

        one, other = (FrozenDict(sorted(side.items())) for side in merged_by_key(base, ours, theirs))
        return one, other


FaceMaterials = Annotated[Converted[dict[str, Any], Mapping[str, Any]], _FaceMaterialsType(AssetType("material"))]


class SolidState(GeneratedColliderState["Solid"]):
    @property
    def form(self) -> Form:
        shape = self.stored("shape")
        return Form(shape, self.stored("size"), tuple(map(self.stored, PARAMETERS.get(shape, ()))))

    @property
    def is_cutter(self) -> bool:
        """Whether it, or a Solid above it, subtracts or intersects. If so it is not drawn."""
        solid: Solid | None = self.component
        while solid is not None and solid.operation == "add":
            solid = solid_above(solid.object)
        return solid is not None

    def entry(self, assets: Assets) -> Entry:
        form, operation, enabled = self.form, self.stored("operation"), self.stored("enabled")

        def look(reference: str) -> Look:
            size = self.stored("texture_size") if reference else 1.0
            return Look(material_or(assets, reference, GRID), self.stored("mapping") == "world", size)

        whole, own = look(material := self.stored("material")), self.stored("face_materials")
        faces = [look(own[name]) if own.get(name) else whole if material else None for name in face_names(form)]
        if not enabled or fault_of(form):
            return Entry(None, operation if enabled or operation == "add" else "", whole, ())
        return Entry(form, operation, whole, tuple(faces))

    def generate(self, assets: Assets) -> Mesh | None:
        return _forest(graph_of(self.component.object)).mesh_of(self.slot)

    @classmethod
    def outdated(cls, graph: Graph) -> Iterable[int]:
        return _forest(graph).outdated()

    def tint(self) -> tuple[float, ...]:
        color: tuple[float, ...] = self.stored("color")
        return color

    def extent(self, assets: Assets) -> Floats | None:
        """A cutter with nothing to cut, as in a doorway's prefab, is still something to frame."""
        if self.stored("operation") == "add" or solid_above(self.component.object):
            return None
        world = np.array(self.component.object.world_matrix)[:3]
        return np.asarray(world[:, 3] + np.outer((-0.5, 0.5), np.abs(world[:, :3]) @ self.stored("size")))

    def problems(self, assets: Assets) -> Iterator[str]:
        if fault := fault_of(form := self.form):
            yield f"Solid: {fault}, so it has no shape."
        elif not np.linalg.det(np.array(self.component.object.world_matrix)[:3, :3]):
            yield "Solid: a scale of 0 leaves it no volume."
        for name in self.stored("face_materials"):
            if name not in (names := face_names(form)):
                hint = did_you_mean(name, names) or f" It has {', '.join(names[:8])}."
                yield f"Solid.face_materials: a {form.shape.replace('_', ' ')} has no face {name!r}.{hint}"


class Solid(GeneratedCollider, Component):
    """A shape to build levels with. It adds to, subtracts from or intersects the nearest Solid above it."""

    __slots__ = ()
    __greenroom__: ClassVar[SolidState]

    shape: ShapeName = field("box", help="Ramps and stairs rise towards -Z. An arch and a prism run along Z.")
    size: Vector3 = field((1, 1, 1), min=0, max=LARGEST, unit="m", help="The box that it fills, centred on the object.")
    operation: Literal["add", "subtract", "intersect"] = field(
        "add", help="What it does to the Solid above it, and to those added there before it."
    )
    steps: int = field(
        0,
        min=0,
        max=MOST_STEPS,
        help="0 takes as many as keep each within 0.2 m, which a Body can climb.",
        when={"shape": ("stairs", "spiral_stairs")},
    )
    turn: float = field(
        360.0,
        min=-7200,
        max=7200,
        unit="°",
        help="How far it winds from +Z, anticlockwise as seen from above.",
        when={"shape": ("spiral_stairs",)},
    )
    column: float = field(
        0.15, min=0.01, max=0.9, help="The central column's share of the width.", when={"shape": ("spiral_stairs",)}
    )
    thickness: float = field(
        0.25, min=0, unit="m", help="Of the legs and the crown. 0 fills the arch.", when={"shape": ("arch",)}
    )
    segments: int = field(
        24,
        min=3,
        max=MOST_SEGMENTS,
        help="The sides in a full circle. From 12 they are shaded smooth.",
        when={"shape": ("cylinder", "sphere", "arch", "spiral_stairs")},
    )
    outline: ListOf[Vector2] = field(
        [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)],
        help="The corners as X and Z, in order. They are stretched to fill the size.",
        when={"shape": ("outline",)},
    )
    color: Color = field((1, 1, 1, 1), help="Multiplies the colours of its materials.", when=_ADDED)
    material: Asset = field(
        "", accepts="material", help="With none it has a metre grid, and a cutter has that of what it cuts."
    )
    face_materials: FaceMaterials = field({}, help="Materials for single faces, by name.")
    mapping: Literal["world", "object"] = field(
        "world", help="Textures run on from one Solid to the next in the world, or else move with the object."
    )
    texture_size: float = field(1.0, min=0.001, max=LARGEST, unit="m", help="The width of one repeat of a texture.")

    @property
    def faces(self) -> tuple[str, ...]:
        """The names that `face_materials` takes for this shape."""
        return face_names(state_of(self).form)

    def hollow(self, thickness: float = 0.25) -> GameObject:
        """Make it a room with walls this thick, by a new child that subtracts. Returns that child."""
        obj, wall = self.object, finite(thickness, "thickness")
        with np.errstate(all="ignore"):
            inside = np.array(self.size) - 2 * wall / np.abs(np.array(obj.world_scale))
        if self.shape not in ("box", "cylinder", "sphere"):
            raise InvalidValueError(f"Only a box, a cylinder or a sphere can be hollowed, and {obj.name!r} is not one.")
        if wall <= 0 or not inside.min() >= SMALLEST:
            raise InvalidValueError(f"Walls of {wall:g} m leave no room in {obj.name!r}.")
        cutter = Solid(size=inside.round(9), operation="subtract")
        if self.shape != "box":
            cutter.shape, cutter.segments = self.shape, self.segments
        scope, first = edits.scope_below(obj), first_child(obj)
        room = obj.create(unique_name(f"{obj.name} inside", names_in(scope), name_counters(scope)), cutter)
        if first is not None:
            # As the first child, it spares whatever has been added inside.
            edits.move(room, obj, first, False)
        return room

    def to_mesh(self) -> MemoryMesh:
        """The triangles of this Solid and those below it, as they are drawn now, in the object's space."""
        from .converting import merged_mesh

        return merged_mesh(self)

    def convert_to_mesh(self) -> None:
        """Replace this Solid and those below it by MeshRenderers and mesh colliders that look and act the same."""
        from .converting import convert

        convert(self)


def solid_above(obj: GameObject) -> Solid | None:
    """The Solid of the nearest ancestor that has one."""
    above = obj.parent
    while above is not None:
        if components_of(above) and (solid := of_family(above, Solid)) is not None:
            return solid
        above = above.parent
    return None


def _forest(graph: Graph) -> Forest:
    from .forest import Forest

    return graph.host.simulation.helper(Forest)
