"""Keeps the levels of meshes: in memory while the mesh lives, and on disk by a digest of its data."""

from __future__ import annotations

import hashlib
import os
import threading
import traceback
from collections import deque
from pathlib import Path
from weakref import WeakKeyDictionary, ref

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.core.cache import cache_folder, read_arrays, write_arrays

from .choosing import choose
from .level import FEWEST_TRIANGLES, MOST_TRIANGLES, Level

MOST_BYTES = 512 << 20
"""On disk. Past this, the entries that were used longest ago go."""
_FORMAT = b"levels 3"
"""Raise it with any change to what the simplifier makes."""
_FEWEST_ON_DISK = 2000
"""A mesh with fewer triangles is simplified about as quickly as its levels are read."""
_ARRAYS = ("positions", "indices", "normals", "tangents", "uv0", "uv1", "colors", "joints", "weights", "projections")

_known: WeakKeyDictionary[Mesh, tuple[Level, ...]] = WeakKeyDictionary()


def can_have_levels(mesh: Mesh) -> bool:
    return FEWEST_TRIANGLES <= mesh.triangle_count <= MOST_TRIANGLES


def known_levels(mesh: Mesh) -> tuple[Level, ...] | None:
    """None until they have been made or read."""
    return _known.get(mesh)


def levels_of(mesh: Mesh, lasting: bool = True) -> tuple[Level, ...]:
    """The levels below the full mesh, finest first. Those of a `lasting` mesh are cached on disk."""
    if (levels := _known.get(mesh)) is None:
        file = cache_file(mesh) if lasting else None
        if file is None or (levels := _read(file, mesh)) is None:
            from .simplifier import simplify  # Once imported, its kernels are compiled with all the others.

            levels = simplify(mesh) if can_have_levels(mesh) else ()
            if file:
                _write(file, levels)
        _known[mesh] = levels
    return levels


def cache_file(mesh: Mesh) -> Path | None:
    """Where a mesh's levels are cached, if they are."""
    if not _FEWEST_ON_DISK <= mesh.triangle_count <= MOST_TRIANGLES:
        return None
    digest = hashlib.sha256(_FORMAT)
    for each in mesh.primitives:
        for array in (*(getattr(each, name) for name in _ARRAYS), *(target.positions for target in each.targets)):
            digest.update(f"{each.mode} {array is not None and array.shape}".encode())
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return cache_folder("levels") / f"{digest.hexdigest()[:32]}.npz"


def _read(file: Path, mesh: Mesh) -> tuple[Level, ...] | None:
    if not (arrays := read_arrays(file, "errors", "counts", "indices", "is_closed")):
        return None
    (errors, counts, indices), is_closed = arrays[:3], bool(arrays[3])
    parts = iter(np.split(indices, counts.clip(0).cumsum()))
    return tuple(
        Level(error, tuple(None if count < 0 else part for count, part in zip(row, parts, strict=False)), is_closed)
        for error, row in zip(errors.tolist(), counts.reshape(len(errors), len(mesh.primitives)), strict=True)
    )


def _write(file: Path, levels: tuple[Level, ...]) -> None:
    parts = [each for level in levels for each in level.indices]
    write_arrays(
        file,
        MOST_BYTES,
        errors=np.array([level.error for level in levels]),
        is_closed=all(level.is_closed for level in levels),
        counts=np.array([-1 if each is None else len(each) for each in parts], np.int64),
        indices=np.concatenate([np.zeros(0, np.uint32), *(each for each in parts if each is not None)]),
    )


class _Worker:
    """The thread that makes levels. It ends when it has nothing to do, and never holds up the program's exit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: deque[tuple[ref[Mesh], bool]] = deque()
        self._is_running = False

    def add(self, mesh: Mesh, lasting: bool) -> None:
        with self._lock:
            self._waiting.append((ref(mesh), lasting))
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._work, name="greenroom levels", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._is_running = False
                    return
                reference, lasting = self._waiting.popleft()
            if (mesh := reference()) is not None:
                try:
                    # As Python it would take a whole frame for a few thousand instances.
                    choose.compiled()
                    levels_of(mesh, lasting)
                except Exception:
                    # Such as running out of memory. The mesh is drawn in full.
                    traceback.print_exc()
                    _known[mesh] = ()


_worker = _Worker()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Worker.__init__(_worker))


def request_levels(mesh: Mesh, lasting: bool) -> None:
    """Have `levels_of` called in the background."""
    _worker.add(mesh, lasting)
