import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from greenroom.assets.mesh import Mesh, MorphTarget, Primitive
from greenroom.assets.shapes import builtin_mesh
from greenroom.render.levels import simplifier, store
from greenroom.render.levels.simplifier import simplify


def sheet(shape=lambda u, v: (u, v, 0 * u), cells=(24, 24), **attributes):
    """A grid over the unit square. `shape` and each attribute are functions of u and v."""
    across, up = cells
    u, v = np.mgrid[: across + 1, : up + 1].reshape(2, -1) / [[across], [up]]
    first = (np.arange(across)[:, None] * (up + 1) + np.arange(up)).reshape(-1, 1)
    indices = (first + np.array([0, up + 1, up + 2, 0, up + 2, 1])).ravel().astype(np.uint32)
    arrays = {name: np.column_stack(make(u, v)).astype(np.float32) for name, make in attributes.items()}
    return Primitive(np.column_stack(shape(u, v)).round(6).astype(np.float32), indices, **arrays)


def globe(u, v):
    around, down = u * 2 * np.pi, v * np.pi
    return np.cos(around) * np.sin(down), np.cos(down), np.sin(around) * np.sin(down)


def triangles(mesh, level=None):
    lists = level.indices if level else [each.indices for each in mesh.primitives]
    corners = [each.positions[indices] for each, indices in zip(mesh.primitives, lists, strict=True)]
    return np.concatenate(corners).reshape(-1, 3, 3).astype(float) + 0.0


def area(corners):
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2


def open_edges(corners):
    edges = Counter((tuple(each[at - 1]), tuple(each[at])) for each in corners.tolist() for at in range(3))
    return {(a, b) for (a, b), count in edges.items() if edges[b, a] != count}


def distances(points, corners):
    """From each point to the nearest of many samples on the triangles: a little more than the true distance."""
    weights = np.array([(a, b, 24 - a - b) for a in range(25) for b in range(25 - a)]) / 24
    samples = (weights @ corners).reshape(-1, 3)
    squares = (points**2).sum(axis=1)[:, None] - 2 * points @ samples.T + (samples**2).sum(axis=1)
    return np.sqrt(squares.min(axis=1).clip(0))


def test_a_level_is_within_its_error_and_not_far_within():
    mesh = Mesh((sheet(globe, (48, 24)),))
    levels = simplify(mesh)
    counts = [len(level.indices[0]) // 3 for level in levels]
    assert counts == sorted(counts, reverse=True) and counts[-1] < 60
    for level in levels[-4:-1]:
        furthest = distances(mesh.points[::3], triangles(mesh, level)).max()
        assert level.error / 2 < furthest < level.error + 0.01


def test_no_crack_opens_at_seams_or_between_materials():
    halves = [sheet(lambda u, v, at=at: globe(u / 2 + at, v), uv0=lambda u, v: (u, v)) for at in (0, 0.5)]
    mesh = Mesh(tuple(halves))
    levels = simplify(mesh)
    assert len(triangles(mesh, levels[-1])) < 100
    for level in levels:
        assert not open_edges(triangles(mesh, level))
        assert area(triangles(mesh, level)) > 0.79 * area(triangles(mesh))


def test_a_texture_stays_in_place_beside_its_seam():
    mesh = Mesh((sheet(globe, (48, 24), uv0=lambda u, v: (u, v)),))
    (part,) = mesh.primitives
    for level in simplify(mesh):
        belongs = np.column_stack(globe(*part.uv0[level.indices[0]].reshape(-1, 3, 2).mean(axis=1).T))
        assert np.linalg.norm(belongs - triangles(mesh, level).mean(axis=1), axis=1).max() < 2 * level.error + 0.02


def test_a_finely_cut_box_comes_down_to_twelve_triangles_with_its_own_normals():
    faces = []
    for axis in range(3):
        for sign in (1, -1):
            turn = np.roll(np.diag([sign, 1, sign]), axis, axis=0)
            shape = lambda u, v, turn=turn: tuple(turn @ [u - 0.5, v - 0.5, 0 * u + 0.5])  # noqa: E731
            faces.append(sheet(shape, (8, 8), normals=lambda u, v, turn=turn: tuple(turn @ [0 * u, 0 * u, 0 * u + 1])))
    indices = np.concatenate([each.indices + 81 * number for number, each in enumerate(faces)])
    positions, normals = (np.concatenate([getattr(each, name) for each in faces]) for name in ("positions", "normals"))
    level = simplify(Mesh((Primitive(positions, indices, normals=normals),)))[-1]
    assert len(level.indices[0]) == 36 and level.error < 0.01
    assert not np.ptp(normals[level.indices[0]].reshape(-1, 3, 3), axis=1).any()


def test_open_borders_and_cards_stay_as_they_are():
    cards = [sheet(lambda u, v, z=z: (u / 100, v / 100, 0 * u + z), (1, 1)) for z in np.linspace(0.1, 1, 20)]
    mesh = Mesh((sheet(lambda u, v: (u, v, np.sin(u * 5) * np.cos(v * 3) / 20)), *cards))
    level = simplify(mesh)[-1]
    assert len(level.indices[0]) < 3 * 150 and all(len(each) == 6 for each in level.indices[1:])
    assert open_edges(triangles(mesh, level)) == open_edges(triangles(mesh))


def test_a_thin_wire_keeps_its_length_and_most_of_its_width():
    def wire(u, v):
        x, y, z = globe(u, v)
        return x / 500, np.sign(y) * np.abs(y) ** 0.5, z / 500

    mesh = Mesh((sheet(wire),))
    for level in simplify(mesh):
        assert np.ptp(triangles(mesh, level)[..., 1]) > 2 - 2 * level.error
        assert area(triangles(mesh, level)) > 0.79 * area(triangles(mesh))


@pytest.mark.parametrize("kind", ["colors", "normals", "uv0", "weights", "targets"])
def test_a_spot_that_only_an_attribute_has_is_kept(kind):
    plain = sheet()
    spot = np.zeros((len(plain.positions), 1), np.float32)
    spot[middle := len(spot) // 2] = 1
    fields = {
        "colors": {"colors": spot * (1, 0, 0, 0) + (0, 0, 0, 1)},
        "normals": {"normals": spot * (0.8, 0, -0.4) + (0, 0, 1)},
        "uv0": {"uv0": plain.positions[:, :2] + spot / 30},
        "weights": {"weights": spot * (-1, 1, 0, 0) + (1, 0, 0, 0), "joints": np.tile(np.arange(4), (len(spot), 1))},
        "targets": {"targets": (MorphTarget(spot * (0, 0, 0.1)),)},
    }[kind]

    def coarsest(primitive):
        return [level for level in simplify(Mesh((primitive,))) if level.error < 0.005][-1].indices[0]

    marked = coarsest(replace(plain, **fields))
    assert middle in marked and len(marked) < len(plain.indices) / 3
    assert np.isin(middle + np.array([-25, -1, 1, 25]), marked).all()
    assert not np.isin(middle + np.array([-25, -1, 1, 25]), coarsest(plain)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_broken_mesh_gives_valid_indices(seed):
    random, whole = np.random.default_rng(seed), sheet(globe, uv0=lambda u, v: (u, v))
    indices, uv = whole.indices.copy(), whole.uv0.copy()
    indices[random.integers(len(indices), size=30)] = random.integers(len(uv), size=30)
    uv[random.integers(len(uv), size=5)] = np.nan
    lines = Primitive(whole.positions, indices[:10], "lines")
    levels = simplify(Mesh((replace(whole, indices=np.append(indices, indices[:60]), uv0=uv), lines)))
    assert levels and all(level.indices[1] is None and level.indices[0].max() < len(uv) for level in levels)
    assert simplify(Mesh((replace(whole, positions=whole.positions * np.nan),))) == ()


def torus(scale=1):
    """A new Mesh each time, as after a restart."""
    (part,) = builtin_mesh("builtin:torus").primitives
    return Mesh((replace(part, positions=part.positions * scale), Primitive(part.positions, part.indices[:2], "lines")))


def plain(levels):
    return [(level.error, [each if each is None else each.tolist() for each in level.indices]) for level in levels]


def test_levels_are_read_from_the_cache_unless_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path))
    made = []
    monkeypatch.setattr(simplifier, "simplify", lambda mesh: made.append(1) or simplify(mesh))
    first = plain(store.levels_of(torus()))
    assert first and plain(store.levels_of(torus())) == first and len(made) == 1
    (file,) = (tmp_path / "levels").iterdir()
    whole = file.read_bytes()
    for count, damaged in enumerate((b"", whole[:-40], whole[:3000] + b"\xff" * 8 + whole[3008:]), 2):
        file.write_bytes(damaged)
        assert plain(store.levels_of(torus())) == first and len(made) == count
    assert plain(store.levels_of(torus(2))) != first


def test_the_cache_drops_its_oldest_entries_and_may_be_unwritable(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path))
    store.levels_of(torus())
    os.utime(oldest := store.cache_file(torus()), (0, 0))
    monkeypatch.setattr(store, "MOST_BYTES", oldest.stat().st_size * 1.5)
    store.levels_of(torus(2))
    newest = store.cache_file(torus(2))
    assert list(oldest.parent.iterdir()) == [newest]
    monkeypatch.setenv("GREENROOM_CACHE", str(newest))
    assert store.levels_of(torus(3))
