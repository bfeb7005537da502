"""The nodes of a glTF file's scene, with their cameras, lights and GPU instances."""

from collections.abc import Iterator
from math import degrees, hypot
from typing import Any

from pyglm import glm

from greenroom.core.errors import FormatError
from greenroom.scene.geometry import NOISE, UNIT_TOLERANCE, decompose, rotation_like, unit_quaternion
from greenroom.scene.values import ONE, ZERO, Rotation, Vec3, Vec4, triple

from ..color import to_srgb
from ..limits import MAX_NODES, hold
from ..model import Node
from . import schema
from .accessors import Accessors
from .container import item
from .meshes import Meshes

_NO_TURN = (0.0, 0.0, 0.0, 1.0)
_ROUNDING_SHEAR = 1e-6
"""Shear below this is float32 rounding error, and is ignored."""
_ROUNDED_ROTATION = 1e-3
_ENDLESS = 1e6
"""The substitute for a perspective camera's infinite far plane."""


def _rotation(parts: Any) -> Rotation:
    if parts is None or tuple(parts) == _NO_TURN or hypot(*parts) < NOISE:
        return ZERO
    return unit_quaternion(parts, "A rotation")


def _placed(source: schema.Node) -> Node:
    node = Node(source.name or "")
    if (matrix := source.matrix) is None:
        node.position = triple(source.translation or ZERO, "A translation")
        node.rotation, node.scale = _rotation(source.rotation), triple(source.scale or ONE, "A scale")
    else:
        node.position = triple(matrix[12:15], "A translation")
        _shape(node, glm.dmat3(*matrix[0:3], *matrix[4:7], *matrix[8:11]))
    return node


def _shape(node: Node, matrix: glm.dmat3) -> None:
    turn, shear, scale = decompose(matrix)
    node.rotation, node.scale = _rotation(rotation_like(turn, _NO_TURN)), triple(scale, "A scale")
    if max(map(abs, shear)) > _ROUNDING_SHEAR:
        node.shear = triple(shear, "A shear")


def _instance(name: str, parent: int, position: Vec3, rotation: Vec4, scale: Vec3) -> Node:
    node = Node(name, parent, position, _rotation(rotation), scale)
    if UNIT_TOLERANCE < abs(hypot(*rotation) - 1) < _ROUNDED_ROTATION:
        # Match other viewers, which do not normalize an instance's quaternion, so a rounded 0.707 scales slightly.
        (x, y, z, w), (sx, sy, sz) = rotation, scale
        _shape(node, glm.dmat3(glm.mat3_cast(glm.dquat(w, x, y, z)) * glm.dmat3(sx, 0, 0, 0, sy, 0, 0, 0, sz)))
    return node


def _camera(camera: schema.Camera) -> dict[str, Any]:
    if camera.type == "orthographic" and (box := camera.orthographic):
        return {"projection": "orthographic", "size": 2 * abs(box.ymag), "near": box.znear, "far": box.zfar}
    if (lens := camera.perspective) is None:
        raise FormatError(f"A camera of type {camera.type!r} lacks its settings.")
    return {"fov": round(degrees(lens.yfov), 10), "near": lens.znear, "far": lens.zfar or _ENDLESS}


def _light(light: schema.Light) -> dict[str, Any]:
    fields = {"kind": light.type, "color": to_srgb(light.color).tolist(), "intensity": light.intensity}
    if light.type != "directional" and light.range:
        fields["range"] = light.range
    if light.type == "spot":
        spot = light.spot or schema.Spot()
        fields["inner_angle"] = round(degrees(spot.inner_cone_angle), 10)
        fields["outer_angle"] = round(degrees(spot.outer_cone_angle), 10)
    return fields


def _parents(nodes: list[schema.Node]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(nodes):
        for child in node.children:
            item(nodes, child, "node")
            parents.setdefault(child, index)
    # Detect cycles with Kahn's algorithm: only cycles and their descendants are never freed.
    pointers = [0] * len(nodes)
    for node in nodes:
        for child in node.children:
            pointers[child] += 1
    free = [index for index, count in enumerate(pointers) if not count]
    for index in free:
        for child in nodes[index].children:
            pointers[child] -= 1
            if not pointers[child]:
                free.append(child)
    if len(free) < len(nodes):
        caught = next(index for index, count in enumerate(pointers) if count)
        raise FormatError(f"Its nodes form a cycle, at or above node {nodes[caught].name or caught!r}.")
    return parents


class Nodes:
    def __init__(self, gltf: schema.Gltf, accessors: Accessors, meshes: Meshes) -> None:
        self._gltf, self._accessors, self._meshes = gltf, accessors, meshes
        self.all: list[Node] = []
        self.places: dict[int, int] = {}
        """The index in `all` of each glTF node that is in the scene."""
        self.drawers: dict[int, range] = {}
        """For each glTF node with a mesh, the indices in `all` that draw it: the node itself, or its GPU instances."""
        hold(len(gltf.nodes), MAX_NODES, "It", "nodes")
        self._parents = _parents(gltf.nodes)
        self._size = len(gltf.nodes)
        self._add_trees(self._roots())
        self._bind_skins()

    def _roots(self) -> list[int]:
        gltf = self._gltf
        if not gltf.scenes:
            return [index for index in range(len(gltf.nodes)) if index not in self._parents]
        listed = dict.fromkeys(item(gltf.scenes, gltf.scene or 0, "scene").nodes)
        below, stack = set(), [child for index in listed for child in item(gltf.nodes, index, "node").children]
        while stack:
            if (index := stack.pop()) not in below:
                below.add(index)
                stack += gltf.nodes[index].children
        return [index for index in listed if index not in below]

    def _add_trees(self, roots: list[int]) -> None:
        stack = [(index, -1) for index in reversed(roots)]
        while stack:
            index, parent = stack.pop()
            if index not in self.places:
                self._add(index, parent)
                stack += [(child, self.places[index]) for child in reversed(self._gltf.nodes[index].children)]

    def _add(self, index: int, parent: int) -> None:
        gltf, source = self._gltf, self._gltf.nodes[index]
        more = source.extensions or schema.NodeExtensions()
        node = _placed(source)
        node.parent, node.index = parent, index
        node.active = more.visibility is None or more.visibility.visible
        self.places[index] = place = len(self.all)
        self.all.append(node)
        if source.camera is not None:
            node.camera = _camera(item(gltf.cameras, source.camera, "camera"))
        if more.light:
            lights = (gltf.extensions and gltf.extensions.lights) or schema.Lights()
            node.light = _light(item(lights.lights, more.light.light, "light"))
        if source.mesh is None:
            return
        name = self._meshes.name_of(source.mesh, source.skin)
        count = self._meshes.by_name[name].target_count
        weights = (*(source.weights or gltf.meshes[source.mesh].weights), *[0.0] * count)[:count]
        if more.instancing:
            self.all += self._instances(more.instancing.attributes, f"{node.name or name} instance", place)
        self.drawers[index] = range(place + bool(more.instancing), len(self.all))
        self._accessors.spend(count * len(self.drawers[index]))
        for drawer in self.drawers[index]:
            self.all[drawer].mesh, self.all[drawer].weights = name, weights

    def _instances(self, attributes: dict[str, int], name: str, parent: int) -> Iterator[Node]:
        counts = {item(self._gltf.accessors, index, "accessor").count for index in attributes.values()}
        if len(counts) != 1:
            raise FormatError(f"The attributes of {name!r} do not agree on how many instances there are.")
        count = counts.pop()
        self._size += count
        hold(self._size, MAX_NODES, "With its GPU instances, it", "nodes")

        def column(key: str, kind: str, default: tuple[float, ...]) -> Any:
            if key not in attributes:
                return [default] * count
            return map(tuple, (self._accessors.finite(attributes[key], kind) + 0.0).tolist())

        columns = (
            column("TRANSLATION", "VEC3", ZERO),
            column("ROTATION", "VEC4", _NO_TURN),
            column("SCALE", "VEC3", ONE),
        )
        for number, (position, rotation, scale) in enumerate(zip(*columns, strict=True), 1):
            yield _instance(f"{name} {number}", parent, position, rotation, scale)

    def _bind_skins(self) -> None:
        # `self.all` can grow in this loop: joints outside the scene are added with their subtrees.
        for node in self.all:
            if node.index not in self.drawers or (skin := self._gltf.nodes[node.index].skin) is None:
                continue
            for drawer in self.drawers[node.index]:
                binds = self._meshes.by_name[self.all[drawer].mesh].inverse_binds
                if binds is not None:
                    self._accessors.spend(len(binds) * 16)
                    self.all[drawer].joints = (*map(self._joint, self._gltf.skins[skin].joints), drawer)[: len(binds)]

    def _joint(self, index: int) -> int:
        if index not in self.places:
            item(self._gltf.nodes, top := index, "node")
            while top in self._parents:
                top = self._parents[top]
            self._add_trees([top, index])
        return self.places[index]
