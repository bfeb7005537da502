"""Reads a binary or text STL file as a Model. Triangles are flat shaded, so the file's normals are ignored."""

import re
from typing import Any

import numpy as np

from greenroom.core.errors import FormatError
from greenroom.core.files import refuse_conflict

from .dependencies import Dependencies
from .limits import MAX_NODES, hold, read_asset
from .mesh import Mesh, Primitive
from .model import Model, Progress, flat_model
from .salvage import is_drawable, report_faults

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", 9), ("spare", "<u2")])
_SOLID = re.compile(r"^[ \t]*solid\b(.*)", re.IGNORECASE | re.MULTILINE)
_VERTEX = re.compile(r"\bvertex\s+(\S+\s+\S+\s+\S+)", re.IGNORECASE)


def read_stl(dependencies: Dependencies, progress: Progress) -> Model:
    path, data = dependencies.model, read_asset(dependencies.model)
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    # Detect binary by size, since it may start with "solid" too. Text read as a count is too large to fit the file.
    if len(data) >= _HEADER + count * _FACET.itemsize:
        return _model([(dependencies.stem, np.frombuffer(data, _FACET, count, _HEADER)["corners"])], dependencies)
    text = "\n".join(data.decode("utf-8-sig", "replace").splitlines())
    refuse_conflict(text, path)
    _, *solids = _SOLID.split(text)
    if not solids or "\0" in text.rstrip("\0") or "endsolid" not in solids[-1].lower():
        raise FormatError(f"{path} is cut short, or is not an STL file in binary or UTF-8 text.")
    hold(len(solids) // 2, MAX_NODES, path, "solids")
    meshes = []
    for name, body in zip(solids[::2], solids[1::2], strict=True):
        try:
            corners = np.array(" ".join(_VERTEX.findall(body)).split(), np.float64).reshape(-1, 9)
        except ValueError:
            raise FormatError(f"{path}: a facet does not have three vertices of three numbers each.") from None
        meshes.append((name.strip() or dependencies.stem, corners))
        progress(len(meshes) * 2 / len(solids))
    return _model(meshes, dependencies)


def _model(solids: list[tuple[str, Any]], dependencies: Dependencies) -> Model:
    meshes, faults = [], []
    for name, corners in solids:
        sound = is_drawable(corners)
        faults += ["a vertex is NaN or infinite"] * (not sound.all())
        positions = corners[sound].reshape(-1, 3)
        primitive = Primitive(positions, np.arange(len(positions), dtype=np.uint32))
        meshes.append(Mesh((primitive,) if len(positions) else (), name))
    report_faults(faults, dependencies, anything_left=any(mesh.primitives for mesh in meshes))
    return flat_model(meshes, notes=tuple(dependencies.notes))
