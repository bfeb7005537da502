"""Outlines: colliders as plain values in a frame, so that a real change can be told from a mere move."""

from hashlib import blake2b
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pyglm import glm

from greenroom.assets.mesh import Mesh
from greenroom.features.physics.carriers import carries
from greenroom.features.physics.collider import Collider
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.convex import HULL, KIND, RADIUS, ROUND
from greenroom.features.physics.hulls import Hull
from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.triangles import triangles_of

from .frames import Frame, matrix_of

_NOISE = 1e-7
_FLAT = 1e-5
"""A shape whose thickness is a smaller share of its width has no volume."""
_digests: WeakKeyDictionary[Mesh, bytes] = WeakKeyDictionary()


class Outline(NamedTuple):
    kind: str
    """"box", "round", "cylinder", "hull", "mesh" or "surface"."""
    content: bytes
    """Tells one hull or mesh from another."""
    is_2d: bool
    group: str
    collides_with: tuple[str, ...] | None
    one_way: bool
    fast: bool
    numbers: tuple[float, ...]
    """The centre, three half axes and a radius. For a mesh or a surface, the origin and the axes of its space."""

    def is_like(self, other: "Outline") -> bool:
        pairs = zip(self.numbers, other.numbers, strict=True)
        return self[:-1] == other[:-1] and all(abs(one - two) <= _NOISE * (1 + abs(one)) for one, two in pairs)

    def meets(self, other: "Outline") -> bool:
        return all(a.collides_with is None or b.group in a.collides_with for a, b in ((self, other), (other, self)))

    def placed(self, points: Floats) -> Floats:
        """Points of the shape's own space, in the frame."""
        axes = np.reshape(self.numbers[3:12], (3, 3))
        return np.asarray(points @ axes[: points.shape[-1]] + self.numbers[:3])


def digest(*arrays: Any) -> bytes:
    return blake2b(b"".join(each.tobytes() for each in arrays), digest_size=16).digest()


def _content_of(mesh: Mesh) -> bytes:
    if mesh not in _digests:
        _digests[mesh] = digest(triangles_of(mesh).corners)
    return _digests[mesh]


def outline_of(space: Space, proxy: int, frame: Frame) -> Outline:
    state, row = state_of(space.colliders[proxy]), space.shapes[proxy].tolist()
    kind, content = "round" if row[KIND] == ROUND else "box", b""
    centre, axes = glm.dvec3(*row[:3]), glm.dmat3(*row[3:RADIUS])
    if space.pieced[proxy]:
        mesh, (axes, centre) = space.mesh_of(proxy), matrix_of(state.object)
        kind, content = ("surface", b"") if mesh is None else ("mesh", _content_of(mesh))
        if mesh is not None and "center" in state.values:
            centre = glm.dvec3(centre + axes * glm.dvec3(*state.values["center"]))
        if state.is_2d:
            axes, centre.z = glm.dmat3(axes[0].x, axes[0].y, 0, axes[1].x, axes[1].y, 0, 0, 0, 0), 0
    elif state.values.get("shape") == "cylinder":
        kind = "cylinder"
    elif row[KIND] >= HULL:
        kind, content = "hull", digest(*space.hull_of[proxy].pieces)
    axes, centre = Frame(axes, centre).relative_to(frame)
    return Outline(
        *(kind, content, state.is_2d, state.stored("group"), state.stored("collides_with")),
        *(bool(space.one_way[proxy]), bool(space.fast[proxy]), (*centre, *axes[0], *axes[1], *axes[2], row[RADIUS])),
    )


def _is_flat(points: Floats) -> bool:
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return len(points) <= points.shape[1] or bool(spread[-1] <= _FLAT * spread[0])


_flat: WeakKeyDictionary[Mesh | Hull, bool] = WeakKeyDictionary()


def has_no_volume(space: Space, proxy: int) -> bool:
    """Whether a collider is flat in its own space. A scale of zero is not its fault, and passes."""
    state = state_of(space.colliders[proxy])
    shape, stored = state.values.get("shape"), state.stored
    if shape in ("sphere", "circle", "capsule", "cylinder"):
        return not stored("radius") or (shape == "cylinder" and not stored("height"))
    if (source := space.hull_of.get(proxy) or space.mesh_of(proxy)) is None:
        return not space.pieced[proxy] and min(stored("size")) <= _FLAT * max(stored("size"))
    if source not in _flat:
        _flat[source] = _is_flat(np.concatenate(source.pieces) if isinstance(source, Hull) else source.points)
    return _flat[source]


def fault_among(space: Space, proxies: list[int]) -> str:
    """Why these solid colliders cannot be one RigidBody, or ""."""
    if len({state_of(space.colliders[proxy]).is_2d for proxy in proxies}) > 1:
        return "it has both 2D and 3D solid colliders. Keep one kind."
    for proxy in proxies:
        if has_no_volume(space, proxy):
            name = space.colliders[proxy].object.name
            return f"the collider on {name!r} is flat, so it can hold no mass. Give it some thickness."
    return ""


def fault_of(top: GameObject) -> str:
    space = graph_of(top).host.simulation.system(Collisions).space
    space.refresh()
    objects, proxies = [top], list[int]()
    for obj in objects:
        objects += [child for child in obj.children if not carries(child)]
        proxies += [space.proxy_of(each) for each in components_of(obj).values() if isinstance(each, Collider)]
    return fault_among(space, [proxy for proxy in proxies if space.solid[proxy] and space.boxes[proxy, 0] < np.inf])
