"""An OBJ file as a Model, with a node for each object or group."""

import re
from array import array
from collections import defaultdict
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError, GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.names import unique_name
from greenroom.scene.values import shown

from ..color import to_linear
from ..dependencies import Dependencies, readable
from ..limits import MAX_NODES, hold
from ..material import PLAIN, Material
from ..mesh import Mesh, Primitive
from ..model import Model, Progress, flat_model
from ..polygons import triangulated
from ..posing import unit_vectors
from ..salvage import is_drawable, report_faults, whole_faces
from .mtl import read_library
from .text import read_text, statements

_MODES = {"f": "triangles", "l": "lines", "p": "points"}
_NO_COLOR = (-1.0, -1.0, -1.0)
_NO_MATERIAL = ("", "(null)", "None", "default")
_NAME = re.compile(r"^[ \t]*[og][ \t](.*)", re.MULTILINE)


@dataclass
class _Run:
    """Faces, lines or points of one object and one material."""

    corners: "array[int]" = field(default_factory=lambda: array("q"))
    """Position, UV and normal of each, counted from 1; 0 for none. In place of a normal, minus a smoothing group."""
    sizes: list[int] = field(default_factory=list)


def read_obj(dependencies: Dependencies, progress: Progress) -> Model:
    reader, text = _Reader(dependencies), read_text(dependencies.model)
    _hold_parts(text, dependencies.model)
    for number, keyword, rest in statements(text, progress):
        try:
            reader.take(keyword, rest)
        except FormatError:
            raise
        except (ValueError, OverflowError):
            reader.skip(keyword, f"line {number}: {shown(readable(f'{keyword} {rest}'))} has a wrong or missing number")
    return reader.model()


def _hold_parts(text: str, path: str) -> None:
    """Refuse a file with too many parts before any memory is spent on them."""
    if len(text) < 4 * MAX_NODES or sum(text.count(f"{keyword} ") for keyword in "og") <= MAX_NODES:
        return
    names = set()
    for found in _NAME.finditer(text):
        names.add(hash(found[1]))
        hold(len(names), MAX_NODES, path, "parts or more")


class _Reader:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies, self._path = dependencies, dependencies.model
        # Row 0 of each stands for "none".
        self._vertices, self._uvs, self._normals = array("d", [0] * 6), array("f", [0] * 2), array("f", [0] * 3)
        self._runs: defaultdict[tuple[str, str, str, bool], _Run] = defaultdict(_Run)
        self._smoothing = 0
        self._problems: list[str] = []
        self._materials: dict[str, Material] = {}
        self._libraries: set[str] = set()
        self._has_read_library = False
        self._object = self._name = self._material = ""

    def take(self, keyword: str, rest: str) -> None:
        if keyword == "v":
            x, y, z, *color = map(float, rest.partition("#")[0].split())
            self._vertices.extend((x, y, z, *(color[:3] if len(color) > 2 else _NO_COLOR)))
        elif keyword == "vt":
            u, v, *_ = *map(float, rest.partition("#")[0].split()), 0.0
            self._uvs.extend((u, 1 - v))
        elif keyword == "vn":
            x, y, z = map(float, rest.split()[:3])
            self._normals.extend((x, y, z))
        elif keyword in _MODES:
            self._element(_MODES[keyword], rest.partition("#")[0].split())
        elif keyword == "s":
            self._smoothing = int(rest) if rest.isdecimal() and len(rest) < 10 else int(rest.lower() == "on")
        elif keyword in ("curv", "surf"):
            self._dependencies.note("Its curves and free-form surfaces are not read. Export them as polygons.")
        elif keyword == "o":
            self._object = self._name = rest
        elif keyword == "g":
            self._name = self._object or rest
        elif keyword == "usemtl":
            self._material = rest
        elif keyword == "mtllib":
            self._library(rest.strip('"'))

    def skip(self, keyword: str, fault: str) -> None:
        """Record a bad line. A bad vertex, UV or normal gets a placeholder, so that later indices stay right."""
        self._problems.append(fault)
        if keyword == "v":
            self._vertices.extend((nan, nan, nan, *_NO_COLOR))
        elif keyword in ("vt", "vn"):
            self._uvs.extend((0, 0)) if keyword == "vt" else self._normals.extend((0, 0, 0))

    def _element(self, mode: str, words: list[str]) -> None:
        corners, smoothing = array("q"), -self._smoothing
        for word in words:
            position, uv, normal, *_ = f"{word}//".split("/")
            p, t, n = int(position), int(uv or 0), int(normal or 0)
            if p < 0 or t < 0 or n < 0:
                counts = len(self._vertices) // 6, len(self._uvs) // 2, len(self._normals) // 3
                p, t, n = (i if i >= 0 else max(i + count, 0) for i, count in zip((p, t, n), counts, strict=True))
            corners.extend((p, t, n or smoothing))
        run = self._runs[self._name, self._material, mode, bool(corners) and corners[2] < 0 and mode == "triangles"]
        if not run.sizes:
            hold(len(self._runs), MAX_NODES, self._path, "parts or more")
        run.corners += corners
        run.sizes.append(len(words))

    def _library(self, written: str) -> None:
        several = written.lower().count(".mtl") > 1
        names = dict.fromkeys(written.split() if several else [written])
        # Read in reverse, so that the first library that defines a material wins.
        for name in [each for each in reversed(names) if each not in self._libraries]:
            self._libraries.add(name)
            try:
                self._materials |= read_library(self._dependencies.path(name), self._dependencies)
                self._has_read_library = True
            except GreenroomError as error:
                self._dependencies.note(f"Its materials are left plain: {error}")

    def model(self) -> Model:
        vertices = np.frombuffer(self._vertices, np.float64).reshape(-1, 6)
        if len(vertices) == 1:
            raise FormatError(f"{self._path} has no vertices: it is empty, or not an OBJ file.")
        if not (self._runs or self._problems):
            cloud = self._runs[self._name, self._material, "points", False]
            cloud.corners.frombytes((np.arange(1, len(vertices), dtype=np.int64)[:, None] * [1, 0, 0]).tobytes())
            cloud.sizes = [1] * (len(vertices) - 1)
        is_sound, parts = is_drawable(vertices[:, :3]) & (np.arange(len(vertices)) > 0), defaultdict(list)
        for (name, material, mode, is_smoothed), run in self._runs.items():
            if material not in self._materials and material not in _NO_MATERIAL:
                self._note_missing(material)
            corners, sizes = self._sound_elements(run, is_sound)
            if primitive := self._primitive(corners, sizes, mode, is_smoothed, vertices):
                parts[name].append(replace(primitive, material=self._materials.get(material, PLAIN)))
        report_faults(self._problems, self._dependencies, anything_left=bool(parts))
        names: dict[str, None] = {}
        counters: dict[str, int] = {}
        for name in parts:
            names[unique_name(readable(name or self._dependencies.stem), names, counters)] = None
        meshes = [Mesh(tuple(primitives), name) for name, primitives in zip(names, parts.values(), strict=True)]
        return flat_model(meshes, list(self._materials.values()), tuple(self._dependencies.notes))

    def _note_missing(self, material: str) -> None:
        if not self._libraries:
            self._dependencies.note("Its materials are left plain: it has usemtl lines, but no mtllib line.")
        elif self._has_read_library:
            # If no library could be read, that is already listed as the cause.
            self._dependencies.note(f"No library has its material {readable(material)!r}, which is left plain.")

    def _sound_elements(self, run: _Run, is_sound: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        corners, sizes = np.frombuffer(run.corners, np.int64).reshape(-1, 3), np.array(run.sizes, np.int64)
        exists = (corners[:, 0] > 0) & (corners[:, 0] < len(is_sound))
        if (usable := is_sound[corners[:, 0] * exists]).all():
            return corners, sizes
        wrong = f"a face uses vertex {corners[exists.argmin(), 0]}, and there are {len(is_sound) - 1:,}"
        self._problems.append("a vertex is NaN or infinite" if exists.all() else wrong)
        kept = whole_faces(usable, sizes)
        return corners[kept.repeat(sizes)], sizes[kept]

    def _primitive(
        self, corners: NDArray[np.int64], sizes: NDArray[np.int64], mode: Any, is_smoothed: bool, vertices: Floats
    ) -> Primitive | None:
        uvs = np.frombuffer(self._uvs, np.float32).reshape(-1, 2)
        normals = np.frombuffer(self._normals, np.float32).reshape(-1, 3)
        groups = np.minimum(corners[:, 2], 0)
        corners = np.where((corners > 0) & (corners < [len(vertices), len(uvs), len(normals)]), corners, 0)
        if is_smoothed:
            corners[:, 2] = groups
        order: NDArray[Any] = np.arange(len(corners))
        if mode == "triangles":
            order = triangulated(vertices[corners[:, 0], :3], sizes)
        elif mode == "lines":
            order = np.setdiff1d(order, np.cumsum(sizes) - 1)[:, None] + [0, 1]
        if not order.size:
            return None
        (position, uv, normal), indices = _distinct(corners[order.ravel()])
        colors, tinted = vertices[position, 3:], None
        if (colors >= 0).any():
            colors = np.where(colors >= 0, colors / (255 if np.nanmax(colors) > 1.001 else 1), 1)
            tinted = np.hstack([to_linear(colors), np.ones((len(colors), 1))]).astype(np.float32)
        if is_smoothed:
            facing = _smooth_normals(vertices[position, :3], indices, _distinct(np.stack([position, normal], 1))[1])
        else:
            facing = np.nan_to_num(normals[normal]) if normal.all() else None
        return Primitive(
            cast(Any, vertices[position, :3]),
            indices,
            mode,
            normals=None if facing is None else unit_vectors(facing, (0, 1, 0)),
            uv0=np.nan_to_num(uvs[uv]) if uv.any() else None,
            colors=tinted,
        )


def _smooth_normals(positions: Floats, indices: NDArray[np.uint32], shared: NDArray[np.uint32]) -> Any:
    """Weighted by area. Vertices with one number in `shared` get one normal, so that a UV seam does not show."""
    a, b, c = positions[indices].reshape(-1, 3, 3).transpose(1, 0, 2)
    sums = np.zeros((len(positions), 3))
    np.add.at(sums, shared[indices], np.cross(b - a, c - a).repeat(3, axis=0))
    return (sums / np.maximum(np.abs(sums).max(axis=1, keepdims=True), 1e-300))[shared].astype(np.float32)


def _distinct(corners: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """The unique corners as columns, and each corner's index among them."""
    order = np.lexsort(corners.T[::-1])
    ordered = corners[order]
    fresh = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    indices = np.empty(len(corners), np.uint32)
    indices[order] = np.cumsum(fresh) - 1
    return ordered[fresh].T, indices
