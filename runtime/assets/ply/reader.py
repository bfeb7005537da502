"""A PLY file as a Model: its faces, else its edges, else its vertices as a point cloud."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.core.files import refuse_conflict
from greenroom.scene.values import shown

from ..color import to_linear
from ..dependencies import Dependencies
from ..image import PLACEHOLDER
from ..limits import read_asset
from ..material import PLAIN, Material, Texture
from ..mesh import Attribute, Mesh, Primitive
from ..model import Model, Progress, flat_model
from ..polygons import triangulated
from ..posing import unit_vectors
from ..salvage import is_drawable, report_faults, whole_faces
from .elements import Column, Table, read_tables

_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_INDEX_NAMES = ("vertex_indices", "vertex_index", "vertex_indexes", "vertex_ids", "vertices", "indices")
_COLOR_NAMES = ("red green blue alpha", "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")


def read_ply(dependencies: Dependencies, progress: Progress) -> Model:
    data, faults = read_asset(dependencies.model), list[str]()
    try:
        tables, comments = read_tables(data)
        progress(0.5)
        primitives = _primitives(tables, _materials(comments, dependencies), faults)
    except FormatError as error:
        refuse_conflict(data.decode("latin-1"), dependencies.model)
        raise FormatError(f"{dependencies.model}: {error}") from None
    report_faults(faults, dependencies, anything_left=bool(primitives))
    for note in _unread_geometry(tables):
        dependencies.note(note)
    if "f_dc_0" in tables["vertex"]:
        dependencies.note("It holds Gaussian splats, which are shown as plain points.")
    if "material_index" in (tables["vertex"] | tables.get("face", {})):
        dependencies.note("Its table of materials is not read. Export it with colours or a texture.")
    return flat_model([Mesh(tuple(primitives), dependencies.stem)], notes=tuple(dependencies.notes))


def _unread_geometry(tables: dict[str, Table]) -> Iterator[str]:
    """A note for each element that holds faces, edges or UVs in a form that is not understood."""
    has_faces = any(_index_list(tables.get(name, {})) for name in ("face", "tristrips"))
    for name, table in tables.items():
        if name == "vertex" or not any(len(column.sizes) for column in table.values()):
            continue
        found = shown(" ".join(table))
        if name in ("face", "tristrips"):
            if (corners := _index_list(table)) is None:
                yield f"Its faces are not read: they need a list named vertex_indices, and have {found}."
            elif (uv := table.get("texcoord")) and len(uv.values) not in (0, 2 * len(corners.values)):
                yield "Its texcoord lists are not read: they need two numbers for each corner of every face."
        elif has_faces:
            continue
        elif name == "edge":
            if not _first_of(table, "vertex1 vertex2"):
                yield f"Its edges are not read: they need vertex1 and vertex2, and have {found}."
        elif any(column.size_code for column in table.values()):
            yield f"Its element {shown(name)} is not read. Faces belong in an element named face."


def _index_list(table: Table) -> Column | None:
    """The list property that holds each row's vertex indices."""
    lists = {name.lower(): column for name, column in table.items() if column.size_code and len(column.values)}
    return next((lists[name] for name in _INDEX_NAMES if name in lists), None)


def _materials(comments: list[str], dependencies: Dependencies) -> list[Material]:
    named = [
        name for keyword, _, name in (each.partition(" ") for each in comments) if keyword.lower() == "texturefile"
    ]
    return [Material(base_color_texture=Texture(dependencies.image(name.strip()) or PLACEHOLDER)) for name in named]


def _first_of(table: Table, *choices: str) -> list[str]:
    found = (names.split() for names in choices)
    return next((names for names in found if all(name in table and not table[name].size_code for name in names)), [])


def _columns(table: Table, *choices: str, dtype: type = np.float32) -> Any:
    names = _first_of(table, *choices)
    return np.stack([table[name].values.astype(dtype) for name in names], axis=1) if names else None


def _colors(table: Table) -> Attribute | None:
    if not (names := _first_of(table, *_COLOR_NAMES)):
        # A splat's colour is the first of its spherical harmonics.
        harmonics = _columns(table, "f_dc_0 f_dc_1 f_dc_2")
        if harmonics is None:
            return None
        shades = to_linear(0.5 + 0.28209479 * np.nan_to_num(harmonics))
        return np.pad(shades, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
    # Scanners write colours as floats or 16-bit numbers, and often still count to 255.
    highest = max(np.nan_to_num(table[name].values).max(initial=0) for name in names[:3])
    colors = np.ones((len(table[names[0]].values), 4), np.float32)
    for channel, name in enumerate(names):
        is_share = table[name].code in "fd" and highest <= 1.5
        full = 1 if is_share else 65535 if highest > 255 else 255
        share = np.nan_to_num(table[name].values / full).clip(0, 1)
        colors[:, channel] = to_linear(share) if channel < 3 else share
    return colors


def _faces(tables: dict[str, Table]) -> tuple[NDArray[Any], NDArray[np.int64]] | None:
    """The vertex indices of all faces in one array, and each face's corner count."""
    if lists := _index_list(tables.get("face", {})):
        return lists.values, lists.sizes
    strips = _index_list(tables.get("tristrips", {}))
    if not (strips and len(strips.values) > 2):
        return None
    # -1 ends a strip, and every other triangle of one runs the other way round.
    path = np.insert(strips.values.astype(np.int64), strips.sizes.cumsum(), -1)
    places = np.arange(len(path) - 2)
    odd = (places - np.maximum.accumulate(np.where(path[:-2] < 0, places, -1)) - 1) % 2
    triangles = np.stack([path[places + odd], path[places + 1 - odd], path[places + 2]], axis=1)
    triangles = triangles[(triangles >= 0).all(axis=1)]
    return triangles.ravel(), np.full(len(triangles), 3, np.int64)


def _usable(indices: NDArray[Any], is_sound: NDArray[np.bool_], faults: list[str]) -> NDArray[np.bool_]:
    exists = (indices >= 0) & (indices < len(is_sound))
    usable = np.append(is_sound, False)[np.where(exists, indices, len(is_sound)).astype(np.int64)]
    if not exists.all():
        faults.append(f"it uses vertex {indices[~exists][0]:.0f}, and has {len(is_sound):,}")
    elif not usable.all():
        faults.append("a vertex is NaN or infinite")
    return usable


def _primitives(tables: dict[str, Table], materials: list[Material], faults: list[str]) -> list[Primitive]:
    vertices, faces = tables.get("vertex", {}), tables.get("face", {})
    if (positions := _columns(vertices, "x y z", dtype=np.float64)) is None:
        raise FormatError("It has no vertices with x, y and z.")
    is_sound = is_drawable(positions)
    positions[~is_sound] = 0
    normals, uv, colors = _columns(vertices, "nx ny nz"), _columns(vertices, *_UV_NAMES), _colors(vertices)
    normals = unit_vectors(np.nan_to_num(normals), (0, 1, 0)) if normals is not None and normals.any() else None
    mode: Any = "points"
    # A depth camera writes NaN for each pixel that saw nothing, which is no fault.
    indices, textures = np.flatnonzero(is_sound), None
    edges = _columns(tables.get("edge", {}), "vertex1 vertex2", dtype=np.float64)
    if (found := _faces(tables)) is not None:
        mode, (corners, sizes) = "triangles", found
        usable = _usable(corners, is_sound, faults)
        corners, kept = np.where(usable, corners, 0).astype(np.int64), whole_faces(usable, sizes).repeat(sizes)
        if not (sizes > 2).any():
            faults.append("no face has three corners")
            return []
        if not kept.any():
            return []
        triangles = triangulated(positions[corners], sizes).reshape(-1, 3)
        order = triangles[kept[triangles[:, 0]]].ravel()
        corner_uv, face_colors = faces.get("texcoord"), _colors(faces) if colors is None else None
        corner_uv = corner_uv if corner_uv and len(corner_uv.values) == 2 * len(corners) else None
        indices = corners[order]
        if corner_uv or (face_colors is not None and len(face_colors) == len(sizes)):
            # Per-face colours and UVs need a separate vertex for each corner.
            indices, positions = order, positions[corners]
            normals, uv, colors = (None if each is None else each[corners] for each in (normals, uv, colors))
            uv = corner_uv.values.astype(np.float32).reshape(-1, 2) if corner_uv else uv
            colors = colors if face_colors is None else face_colors.repeat(sizes, axis=0)
        if (numbers := _columns(faces, "texnumber")) is not None and len(numbers) == len(sizes) and len(materials) > 1:
            textures = np.nan_to_num(numbers[:, 0]).clip(0, len(materials) - 1).astype(np.int64).repeat(sizes)[order]
    elif edges is not None and len(edges):
        mode, indices = "lines", edges[_usable(edges, is_sound, faults).all(axis=1)].ravel()
    elif len(positions) and not len(indices):
        faults.append("every vertex is NaN or infinite")
    uv = None if uv is None else np.nan_to_num(uv * (1, -1) + (0, 1)).astype(np.float32)
    if materials and uv is not None and colors is not None and len(colors) and (colors == colors[0]).all():
        # MeshLab writes its default grey beside a texture, and shows the texture alone.
        colors = None
    whole = Primitive(
        positions, indices.astype(np.uint32), mode, (materials or [PLAIN])[0], normals, uv0=uv, colors=colors
    )
    if textures is None:
        return [whole] if len(indices) else []
    return [
        replace(whole, indices=whole.indices[textures == each], material=materials[each])
        for each in np.unique(textures)
    ]
