"""Arithmetic on tuples of three numbers, for kernels."""

from math import sqrt
from typing import Any

from greenroom.core.kernel import helper
from greenroom.scene.values import Vec3


@helper
def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def plus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def minus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def times(a: Vec3, factor: float) -> Vec3:
    return a[0] * factor, a[1] * factor, a[2] * factor


@helper
def length(a: Vec3) -> float:
    return sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@helper
def vector_at(numbers: Any, at: int) -> Vec3:
    return numbers[at], numbers[at + 1], numbers[at + 2]


@helper
def put_vector(numbers: Any, at: int, vector: Vec3) -> None:
    numbers[at], numbers[at + 1], numbers[at + 2] = vector
