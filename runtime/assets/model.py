"""The format-independent content of a model file."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any
from unicodedata import normalize

import numpy as np

from greenroom.scene.names import unique_name
from greenroom.scene.values import MAX_ID, ONE, ZERO, Rotation, Vec3

from .clip import Clip
from .material import Material
from .mesh import Mesh

Progress = Callable[[float], None]
"""A progress callback, called with the fraction done, from 0 to 1."""

ROOT_ID = 1

_FAR = 50_000
"""The distance in metres from which float32 has a resolution of about 4 mm or worse."""
_UNSAFE_IN_A_PATH = str.maketrans("/\\\0", "___")


@dataclass(slots=True)
class Node:
    name: str
    parent: int = -1
    """An index into the model's nodes, like `joints`, or -1 for a root."""
    position: Vec3 = ZERO
    rotation: Rotation = ZERO
    scale: Vec3 = ONE
    shear: Vec3 = ZERO
    active: bool = True
    mesh: str = ""
    joints: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    camera: dict[str, Any] | None = None
    """The fields of a Camera."""
    light: dict[str, Any] | None = None
    """The fields of a Light3D."""
    index: int | None = None
    """The node's index in the glTF file."""
    id: int = 0


@dataclass(frozen=True, eq=False)
class Model:
    nodes: Sequence[Node]
    """Depth first."""
    meshes: dict[str, Mesh]
    """Keyed by the name that follows `#` in a reference, like `materials`."""
    materials: dict[str, Material] = field(default_factory=dict)
    clips: tuple[Clip, ...] = ()
    targets: tuple[int, ...] = ()
    """The animated nodes. `Track.node` is an index into this."""
    notes: tuple[str, ...] = ()
    """The import warnings."""


def part_name(wanted: str, taken: Container[str], counters: dict[str, int]) -> str:
    """A unique name for a mesh or a material. It becomes the end of a path, so it must survive path normalization."""
    return unique_name(normalize("NFC", wanted).translate(_UNSAFE_IN_A_PATH).rstrip(". ") or "_", taken, counters)


def flat_model(meshes: Sequence[Mesh], materials: Sequence[Material] = (), notes: tuple[str, ...] = ()) -> Model:
    """Build a Model for a format with no hierarchy: one node per mesh. Positions may be float64.

    A mesh far from the origin, as in map coordinates, would lose its shape in float32. Its node is therefore placed at
    its centre and uses a recentred copy. The mesh's own name still refers to the file's coordinates.
    """
    parts: dict[str, Mesh] = {}
    counters: dict[str, int] = {}
    nodes = []
    for mesh in meshes:
        parts[part := part_name(mesh.name, parts, counters)] = _relative_to(mesh, ZERO)
        nodes.append(Node(mesh.name, mesh=part))
    for node, mesh in zip(nodes, meshes, strict=True):
        if (origin := _far_origin(mesh)) is not None:
            node.position, node.mesh = origin, part_name(f"{node.mesh} (local)", parts, counters)
            parts[node.mesh] = _relative_to(mesh, origin)
    identify(nodes)
    return Model(nodes, parts, named_materials(materials), notes=notes)


def _far_origin(mesh: Mesh) -> Vec3 | None:
    low, high = mesh.bounds
    distance, size = np.abs(low + high).max() / 2, (high - low).max()
    if distance < _FAR or distance < 16 * size:
        return None
    x, y, z = ((low + high) / 2).round().tolist()
    return x + 0.0, y + 0.0, z + 0.0


def _relative_to(mesh: Mesh, origin: Vec3) -> Mesh:
    moved = [
        replace(each, positions=np.subtract(each.positions, origin).astype(np.float32)) for each in mesh.primitives
    ]
    return Mesh(tuple(moved), mesh.name)


def named_materials(materials: Sequence[Material]) -> dict[str, Material]:
    named: dict[str, Material] = {}
    counters: dict[str, int] = {}
    for material in materials:
        named[part_name(material.name or "Material", named, counters)] = material
    return named


def identify(nodes: Sequence[Node]) -> None:
    """Give each node a unique name, and an id that is stable when the model is exported again.

    A node with a unique name is identified by that name, wherever it moves. Other nodes are identified by their parent,
    name and order. Scene files depend on this formula.
    """
    given = [normalize("NFC", node.name) for node in nodes]
    uses = Counter(given)
    seen: Counter[tuple[int, str]] = Counter()
    taken, kept = set(given), set()
    counters: dict[str, int] = {}
    for node, name in zip(nodes, given, strict=True):
        identity = name
        if not name or uses[name] > 1:
            parent = nodes[node.parent].id if node.parent >= 0 else ROOT_ID
            seen[parent, name] += 1
            identity = f"{parent}\0{name}\0{seen[parent, name]}"
        digest = int.from_bytes(blake2b(identity.encode(), digest_size=8).digest(), "big")
        node.id = max(digest & MAX_ID, ROOT_ID + 1)
        if not name or name in kept:
            kind = node.mesh or ("Camera" if node.camera else "Light" if node.light else "Node")
            name = unique_name(name or kind, taken, counters)
            taken.add(name)
        kept.add(name)
        node.name = name
