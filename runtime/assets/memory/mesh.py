"""Mesh: geometry from arrays."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.field_types import ChoiceType
from greenroom.scene.memory import Content, MemoryAsset, handle_of
from greenroom.scene.values import UNSET, Unset

from .. import mesh as drawn
from ..cache import Assets
from ..color import to_linear, to_srgb
from .arrays import corners, floats, frozen, levels, read_only, rows
from .loading import reference_to
from .normals import smooth_normals

if TYPE_CHECKING:
    from ..mesh import Attribute

Mode = Literal["triangles", "lines", "points"]
_CORNERS = {"triangles": 3, "lines": 2, "points": 1}
_WIDTHS = {"positions": (3,), "normals": (3,), "uvs": (2,), "colors": (3, 4)}


class MeshContent(Content):
    def __init__(self, mode: Mode, given: dict[str, Any], former: MeshContent | None = None) -> None:
        """Arrays that are not given are those of `former`, and so is whatever was derived from those alone."""
        super().__init__()
        self.mode = mode
        self.is_smooth: bool = (
            _is_smooth(given["normals"], mode) if "normals" in given else bool(former and former.is_smooth)
        )
        self.arrays: dict[str, Any] = dict(former.arrays) if former else {}
        """What a Mesh is made from, by argument name."""
        for name in [each for each in _WIDTHS if each in given]:
            is_absent = (given[name] is None and name != "positions") or (name == "normals" and self.is_smooth)
            check = levels if name == "colors" else floats
            self.arrays[name] = None if is_absent else check(rows(given[name], name, *_WIDTHS[name]), name)
        positions = self.arrays["positions"]
        for name in _WIDTHS:
            if (array := self.arrays[name]) is not None and len(array) != len(positions):
                raise InvalidValueError(
                    f"{name} has {len(array):,} rows, and positions has {len(positions):,}. Give one for each vertex."
                )
        before = former.mesh.primitives[0] if former else None
        self.used: NDArray[np.intp] | None
        """The vertices that the faces use, or None for all."""
        if former and before and "faces" not in given and len(before.positions) == len(positions):
            indices, self.used = before.indices, former.used
        else:
            faces = given.get("faces", self.arrays.get("faces"))
            self.arrays["faces"] = None if faces is None else _checked_faces(faces, mode, len(positions))
            indices, self.used = _indices(self.arrays["faces"], mode, len(positions))
        normals = self.arrays["normals"]
        if self.is_smooth:
            is_same = before and given.keys().isdisjoint(("positions", "faces", "normals"))
            normals = before.normals if before and is_same else smooth_normals(positions, indices)
        colors = before.colors if before and "colors" not in given else _linear(self.arrays["colors"])
        primitive = drawn.Primitive(positions, indices, mode, normals=normals, uv0=self.arrays["uvs"], colors=colors)
        self.mesh: drawn.Mesh = drawn.Mesh((primitive,), "Mesh")
        # Fill the cached property, which would otherwise find the used vertices again at each update.
        vars(self.mesh)["bounds"] = frozen(corners(positions if self.used is None else positions[self.used]))

    def arguments(self) -> dict[str, Any]:
        return self.arrays | {"mode": self.mode} | ({"normals": "smooth"} if self.is_smooth else {})


class Mesh(MemoryAsset):
    """Triangles, lines or points from arrays, for any field that takes a mesh file. The arrays are copied.

    `positions` is (N, 3). `faces` holds three vertex indices for each triangle, anticlockwise from the front, or two
    for each line. Without faces the vertices are points, or with `mode="lines"` one line through all of them.
    `normals` is (N, 3), "smooth" to have them computed, or None for flat shading. `uvs` is (N, 2), with (0, 0) at an
    image's top left. `colors` is (N, 3) or (N, 4) sRGB: floats from 0 to 1, or integers from 0 to 255.
    """

    __slots__ = ()
    _kind = "Mesh"

    def __init__(
        self,
        positions: ArrayLike,
        faces: ArrayLike | None = None,
        normals: ArrayLike | Literal["smooth"] | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        *,
        mode: Mode | None = None,
    ) -> None:
        chosen = ChoiceType(get_args(Mode)).check(mode or ("points" if faces is None else "triangles"), "mode")
        given = {"positions": positions, "faces": faces, "normals": normals, "uvs": uvs, "colors": colors}
        handle_of(self).hold(MeshContent(chosen, given), {})

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.positions):,} vertices, {len(self.faces):,} {self.mode}>"

    @classmethod
    def load(cls, path: str | os.PathLike[str] | Mesh) -> Self:
        """The arrays of a whole model at rest, of one mesh (`tree.glb#Trunk`), or of a built-in shape."""
        if isinstance(path, Mesh):
            return cls(**handle_of(path).content.arguments())
        primitives = Assets().mesh(reference_to(path, "Mesh.load")).primitives
        if len(modes := {each.mode for each in primitives}) > 1:
            raise InvalidValueError(f"{path} mixes {' and '.join(sorted(modes))}, and a Mesh holds one kind.")
        mode = modes.pop() if modes else "triangles"
        starts = np.cumsum([0, *(len(each.positions) for each in primitives)])
        indices = [each.indices + start for each, start in zip(primitives, starts, strict=False)]
        faces = np.concatenate([np.zeros(0, np.int64), *indices])
        colors = _joined(primitives, "colors", lambda each: np.ones((len(each.positions), 4)))
        return cls(
            np.concatenate([np.zeros((0, 3), np.float32), *(each.positions for each in primitives)]),
            None
            if mode == "points" and np.array_equal(faces, range(starts[-1]))
            else faces.reshape(-1, _CORNERS[mode]),
            _joined(primitives, "normals", _computed_normals),
            _joined(primitives, "uv0", lambda each: np.zeros((len(each.positions), 2))),
            None if colors is None else np.hstack([to_srgb(colors[:, :3]), colors[:, 3:].clip(0, 1)]),
            mode=mode,
        )

    def update(
        self,
        positions: ArrayLike | Unset = UNSET,
        faces: ArrayLike | Unset | None = UNSET,
        normals: ArrayLike | Literal["smooth"] | Unset | None = UNSET,
        uvs: ArrayLike | Unset | None = UNSET,
        colors: ArrayLike | Unset | None = UNSET,
    ) -> None:
        """Replace some arrays for everything that uses the mesh. None removes one. An error changes nothing."""
        given = {"positions": positions, "faces": faces, "normals": normals, "uvs": uvs, "colors": colors}
        handle, given = handle_of(self), {name: value for name, value in given.items() if value is not UNSET}
        handle.hold(MeshContent(self.mode, given, handle.content), {})
        handle.announce()

    @property
    def _content(self) -> MeshContent:
        content: MeshContent = handle_of(self).content
        return content

    @property
    def mode(self) -> Mode:
        """What the faces are: "triangles", "lines" or "points"."""
        return self._content.mode

    @property
    def positions(self) -> Attribute:
        """(N, 3). Like the other arrays it is read-only: change a copy, and pass that to `update`."""
        return read_only(self._content.mesh.primitives[0].positions)

    @property
    def faces(self) -> NDArray[np.uint32]:
        """The vertex indices of each triangle, line or point: (M, 3), (M, 2) or (M, 1)."""
        return read_only(self._content.mesh.primitives[0].indices).reshape(-1, _CORNERS[self.mode])

    @property
    def normals(self) -> Attribute | None:
        """(N, 3), or None if the mesh is shaded flat."""
        return None if (normals := self._content.mesh.primitives[0].normals) is None else read_only(normals)

    @property
    def uvs(self) -> Attribute | None:
        """(N, 2), or None."""
        return None if (uvs := self._content.arrays["uvs"]) is None else read_only(uvs)

    @property
    def colors(self) -> Attribute | None:
        """(N, 3) or (N, 4) sRGB from 0 to 1, or None."""
        if (given := self._content.arrays["colors"]) is None:
            return None
        colors: Attribute = given / np.float32(255) if given.dtype == np.uint8 else given
        return read_only(colors)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The minimum and maximum corner of the vertices in use, (2, 3)."""
        return read_only(self._content.mesh.bounds)


def _is_smooth(normals: Any, mode: Mode) -> bool:
    if isinstance(normals, str) and (normals != "smooth" or mode != "triangles"):
        raise InvalidValueError(f'normals takes an array, None, or for triangles "smooth", not {normals!r} for {mode}.')
    return isinstance(normals, str)


def _checked_faces(given: Any, mode: Mode, count: int) -> NDArray[np.uint32]:
    try:
        faces = rows(given, "faces", _CORNERS[mode])
    except InvalidValueError as error:
        raise InvalidValueError(f"{error} The mesh's mode is {mode!r}.") from None
    if faces.size and faces.dtype.kind not in "iu":
        raise InvalidTypeError(f"faces takes integers, not {faces.dtype}. Use .astype(int).")
    if faces.size and not 0 <= faces.min() <= faces.max() < count:
        row, column = np.argwhere((faces < 0) | (faces >= count))[0].tolist()
        raise InvalidValueError(
            f"faces[{row}, {column}] is {faces[row, column]}, which is out of range: "
            f"there are {count:,} vertices, numbered from 0."
        )
    return frozen(faces.astype(np.uint32, order="C"))


def _indices(faces: Any, mode: Mode, count: int) -> tuple[NDArray[np.uint32], NDArray[np.intp] | None]:
    """The flat indices, and the vertices that they use if those are not all."""
    if faces is not None:
        indices = faces.reshape(-1)
    elif mode == "triangles" and count % 3:
        raise InvalidValueError(f"Triangles without faces take three vertices each, and there are {count:,}.")
    else:
        indices = np.arange(count, dtype=np.uint32)
        indices = frozen(indices.repeat(2))[1:-1] if mode == "lines" else frozen(indices)
    used = np.zeros(count, np.bool_)
    used[indices] = True
    return indices, None if used.all() else frozen(np.flatnonzero(used))


def _computed_normals(primitive: drawn.Primitive) -> Attribute:
    indices = primitive.indices if primitive.mode == "triangles" else primitive.indices[:0]
    return smooth_normals(primitive.positions, indices)


def _linear(colors: Any) -> Attribute | None:
    if colors is None:
        return None
    result = np.ones((len(colors), 4), np.float32)
    is_bytes = colors.dtype == np.uint8
    result[:, :3] = to_linear(np.arange(256) / 255)[colors[:, :3]] if is_bytes else to_linear(colors[:, :3])
    if colors.shape[1] == 4:
        result[:, 3] = colors[:, 3] / (255 if is_bytes else 1)
    return frozen(result)


def _joined(primitives: tuple[drawn.Primitive, ...], name: str, otherwise: Any) -> NDArray[Any] | None:
    """One attribute of all the primitives. `otherwise` supplies it for those that lack it, unless all do."""
    if all(getattr(each, name) is None for each in primitives):
        return None
    return np.concatenate([otherwise(each) if (own := getattr(each, name)) is None else own for each in primitives])
