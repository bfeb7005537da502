"""Frames: the rigid part of a world matrix, which is all that the solver knows of an object."""

from math import atan2, cos, sin
from typing import NamedTuple

from pyglm import glm

from greenroom.scene import geometry
from greenroom.scene.internal import graph_of, row_of
from greenroom.scene.objects import GameObject


class Frame(NamedTuple):
    rotation: glm.dmat3
    position: glm.dvec3

    def relative_to(self, base: "Frame") -> "Frame":
        back = glm.dmat3(glm.transpose(base.rotation))
        return Frame(glm.dmat3(back * self.rotation), glm.dvec3(back * (self.position - base.position)))

    @property
    def pose(self) -> tuple[float, ...]:
        """The position, and a quaternion as x, y, z, w."""
        turn = glm.quat_cast(self.rotation)
        return *self.position, turn.x, turn.y, turn.z, turn.w


def from_pose(pose: tuple[float, ...] | list[float]) -> Frame:
    turn = glm.normalize(glm.dquat(pose[6], *pose[3:6]))
    return Frame(glm.dmat3(glm.mat3_cast(turn)), glm.dvec3(*pose[:3]))


def matrix_of(obj: GameObject) -> tuple[glm.dmat3, glm.dvec3]:
    """The linear part and the translation of a world matrix that is up to date."""
    at = row_of(obj) * 12
    a0, b0, c0, t0, a1, b1, c1, t1, a2, b2, c2, t2 = graph_of(obj).cells.world[at : at + 12]
    return glm.dmat3(a0, a1, a2, b0, b1, b2, c0, c1, c2), glm.dvec3(t0, t1, t2)


def rotation_of(linear: glm.dmat3) -> glm.dmat3:
    """Gram-Schmidt, which gives a mirrored matrix the same axes however it is turned."""
    x, y = glm.dvec3(linear[0]), glm.dvec3(linear[1])
    z = glm.cross(x, y)
    if not glm.length(z) > 1e-12 * glm.length(x) * glm.length(y):
        return geometry.decompose(linear)[0]
    x, z = glm.normalize(x), glm.normalize(z)
    return glm.dmat3(*x, *glm.cross(z, x), *z)


def frame_of(obj: GameObject, is_2d: bool) -> Frame:
    """A 2D frame lies in the XY plane, and turns about Z alone."""
    linear, position = matrix_of(obj)
    if not is_2d:
        return Frame(rotation_of(linear), position)
    angle = atan2(linear[0].y, linear[0].x)
    c, s = cos(angle), sin(angle)
    return Frame(glm.dmat3(c, s, 0, -s, c, 0, 0, 0, 1), glm.dvec3(position.x, position.y, 0))
