"""Objects as glTF nodes."""

from collections.abc import Container
from typing import Any

import numpy as np
from pyglm import glm

from greenroom.assets.gltf import schema
from greenroom.assets.gltf.packing import appended
from greenroom.scene.geometry import as_quaternion, shear_matrix
from greenroom.scene.records import ObjectRecord
from greenroom.scene.values import ONE, ZERO, Vec3


def _node(name: str, position: Vec3 = ZERO, turn: Any = None, scale: Vec3 = ONE) -> schema.Node:
    node = schema.Node(name=name, translation=None if position == ZERO else position)
    node.scale = None if scale == ONE else scale
    if turn is not None and (turn.x or turn.y or turn.z):
        turn = glm.normalize(turn)
        node.rotation = (turn.x, turn.y, turn.z, turn.w)
    return node


def _quaternion(rotation: Any) -> Any:
    return glm.quat_cast(glm.dmat3(*rotation.T.ravel().tolist()))


def _chain(record: ObjectRecord, animated: bool) -> list[schema.Node]:
    """The nodes whose product is an object's matrix, outermost first. The last one stands for the object.

    A node cannot shear, but every shear is a rotation, a scale and a rotation: its singular value decomposition.
    """
    turn = as_quaternion(record.rotation)
    if record.shear == ZERO:
        return [_node(record.name, record.position, turn, record.scale)]
    after, stretch, before = np.linalg.svd(np.array(shear_matrix(record.shear)))
    if np.linalg.det(after) < 0:
        after, before = -after, -before
    x, y, z = stretch.tolist()
    name, inner = f"{record.name} (shear)", _node(record.name, ZERO, _quaternion(before), record.scale)
    if not animated:
        return [_node(name, record.position, turn * _quaternion(after), (x, y, z)), inner]
    # A clip replaces the rotation, so that needs a node to itself.
    outer = _node(f"{record.name} (place)", record.position, turn)
    return [outer, _node(name, ZERO, _quaternion(after), (x, y, z)), inner]


class Hierarchy:
    def __init__(self, nodes: list[schema.Node], records: list[ObjectRecord], animated: Container[int]) -> None:
        """`records` has parents first. Those whose parent is not among them are at the top."""
        self.nodes = nodes
        self.tops: list[int] = []
        self.outer: dict[int, int] = {}
        """By object id, the node that has its position and rotation."""
        self.inner: dict[int, int] = {}
        """The node that has its scale, its components and its children. Without shear it is the same one."""
        for record in records:
            self.outer[record.id], parent = len(nodes), self.inner.get(record.parent)
            for node in _chain(record, record.id in animated):
                parent = self.add(node, parent)
                self.inner[record.id] = parent

    def add(self, node: schema.Node, parent: int | None) -> int:
        index = appended(self.nodes, node)
        (self.tops if parent is None else self.nodes[parent].children).append(index)
        return index
