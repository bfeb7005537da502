"""What a model file holds, whatever its format."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any
from unicodedata import normalize

from ..scene.names import unique_name
from ..scene.values import MAX_ID, ONE, ZERO, Rotation, Vec3
from .clip import Clip
from .material import Material
from .mesh import Mesh

Progress = Callable[[float], None]
"""Hears how much of the work is done, from 0 to 1."""

ROOT_ID = 1
_UNSAFE_IN_A_PATH = str.maketrans("/\\\0", "___")


@dataclass(slots=True)
class Node:
    name: str
    parent: int = -1
    """An index into the model's nodes, as `joints` are; -1 at the top."""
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
    """Its number in a glTF file."""
    id: int = 0


@dataclass(frozen=True, eq=False)
class Model:
    nodes: Sequence[Node]
    """Depth first."""
    meshes: dict[str, Mesh]
    """By the name that follows `#` in a reference, as `materials` are."""
    materials: dict[str, Material] = field(default_factory=dict)
    clips: tuple[Clip, ...] = ()
    targets: tuple[int, ...] = ()
    """The nodes that the clips' tracks count in."""
    notes: tuple[str, ...] = ()
    """What could not be honoured."""


def part_name(wanted: str, taken: Container[str], counters: dict[str, int]) -> str:
    """A free name for a mesh or a material. It ends a path, so it must come through path handling unchanged."""
    return unique_name(normalize("NFC", wanted).translate(_UNSAFE_IN_A_PATH).rstrip(". ") or "_", taken, counters)


def flat_model(meshes: Sequence[Mesh], materials: Sequence[Material] = (), notes: tuple[str, ...] = ()) -> Model:
    """For formats with no hierarchy: a node at the origin for each mesh."""
    parts: dict[str, Mesh] = {}
    counters: dict[str, int] = {}
    for mesh in meshes:
        parts[part_name(mesh.name, parts, counters)] = mesh
    nodes = [Node(mesh.name, mesh=part) for part, mesh in parts.items()]
    identify(nodes)
    return Model(nodes, parts, named_materials(materials), notes=notes)


def named_materials(materials: Sequence[Material]) -> dict[str, Material]:
    named: dict[str, Material] = {}
    counters: dict[str, int] = {}
    for material in materials:
        named[part_name(material.name or "Material", named, counters)] = material
    return named


def identify(nodes: Sequence[Node]) -> None:
    """Give each node a name of its own, and an id that the next export of the model will give it again.

    A name that occurs once is the identity, wherever the node moves. Other nodes are told apart by their parent
    and their order. Scene files depend on this formula.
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
