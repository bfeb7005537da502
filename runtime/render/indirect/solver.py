"""Solves the light of some scenery. What an earlier solve found saves work, and never changes the result."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from greenroom.core.kernel import Kernel, compile_first
from greenroom.scene.columns import Floats

from . import octree
from . import transport as tr
from .field import Field, packed
from .layout import Layout
from .octree import LIGHT_SIDE
from .sources import bin_directions
from .tracing import MEAN_GLOW, PRIMITIVE, TWO_SIDED
from .work import Work
from .world import World

Maps = NDArray[np.float32]
"""(probes, 4, texels)."""

_SOURCES = 8192
_MOST_BOUNCES = 40
_SMOOTHINGS = 3
_NO_BOXES = np.zeros((0, 6))
_KERNELS = [each for module in (octree, tr) for each in vars(module).values() if isinstance(each, Kernel)]


@dataclass(frozen=True)
class Traced:
    """The rays of one solve."""

    world: World
    layout: Layout
    rays: tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int16]]
    lights: Floats
    fresh: int
    """How many of them were traced, and not taken from an earlier solve."""


def solve(world: World, lights: Floats, sky: Floats, former: Traced | None, work: Work) -> tuple[Field, Traced]:
    """`lights` has the columns of `transport` up to SHARE, and `sky` is the radiance in each bin."""
    compile_first(*_KERNELS)
    renumbered, changes = world.changes_since(former.world) if former else (np.zeros(0, np.int64), _NO_BOXES)
    if former and former.world.digest == world.digest:
        world, layout = former.world, former.layout
    else:
        layout = Layout(world, former.layout if former else None, changes, work)
    rays, count = _known_rays(layout, lights, former), int(layout.firsts[-1])
    shared, sources, glow_density = _sources(world, lights)
    direct = np.zeros((len(layout), 4, tr.TEXELS), np.float32)
    links, albedos, orphans = np.empty(count, np.int32), np.zeros((count, 3), np.uint8), np.empty(count, np.int32)
    grid = layout.nodes, layout.frame, layout.corners
    probes, counters = (layout.positions, layout.seeds, layout.firsts, layout.depths), []

    def gather(start: int, stop: int) -> None:
        counters.append(counter := np.zeros(1, np.int64))
        tr.gather.compiled()(
            *(world.arrays, grid, probes, rays, renumbered, changes, shared, sky, sources, glow_density, _weights()),
            *(direct, links, albedos, orphans, np.zeros((tr.BINS, 4), np.float32), counter, start, stop),
        )

    work.share(len(layout), 32, gather)
    light = _bounced(layout, direct, links, albedos, work)
    light = _smoothed(layout, light.reshape(len(layout), 4 * tr.TEXELS)).reshape(light.shape)
    field = packed(layout, light, _fallbacks(layout, light, orphans))
    return field, Traced(world, layout, rays, lights, int(np.sum(counters)))


def _known_rays(layout: Layout, lights: Floats, former: Traced | None) -> Any:
    count = int(layout.firsts[-1])
    rays: tuple[NDArray[Any], ...] = (
        np.zeros(count, np.float32),
        np.full((count, 2), tr.UNKNOWN, np.int32),
        np.full((count, 2), tr.UNKNOWN, np.int16),
    )
    if former is None or not len(former.layout):
        return rays
    same = layout.matches(former.layout)
    kept = np.flatnonzero((same >= 0).repeat(layout.counts)).reshape(-1, tr.BINS)[:, 0] // tr.BINS
    shifts = ((former.layout.firsts[same] - layout.firsts[:-1]) // tr.BINS).repeat(layout.counts // tr.BINS)[kept]
    for new, old in zip(rays, cast(Any, former.rays), strict=True):
        new.reshape(count // tr.BINS, -1)[kept] = old.reshape(len(old) // tr.BINS, -1)[kept + shifts]
    for is_lamp in range(2):
        places = [each[:, : tr.COLOR] * (each[:, :1] == is_lamp) for each in (lights, former.lights)]
        if not np.array_equal(*places):
            rays[2][:, is_lamp] = tr.UNKNOWN
    return rays


def _sources(world: World, lights: Floats) -> tuple[Floats, Floats, float]:
    """The lights with their shares, the bright spots, and the density of those for each unit of glow."""
    cones = 2 * np.pi * (1 - lights[:, tr.EDGE])
    fluxes = lights[:, tr.IS_LAMP] * lights[:, tr.COLOR : tr.COLOR + 3].sum(axis=1) * cones / 2
    choices, powers = [np.column_stack([np.arange(len(lights)), np.full(len(lights), -1)])], [fluxes]
    glowing = np.array([each.materials[:, MEAN_GLOW].any() for each in world.styles])[world.kinds]
    for instance in np.flatnonzero(glowing).tolist():
        style = world.styles[world.kinds[instance]]
        materials = style.materials[style.shape.tree[1][:, PRIMITIVE].astype(int)]
        power = world.triangle_areas(instance) * materials[:, MEAN_GLOW] * (1 + materials[:, TWO_SIDED]) * np.pi
        # A few triangles, drawn by their power, stand for those of one of very many glowing things.
        triangles = np.flatnonzero(power)
        if len(triangles) > (few := max(_SOURCES * 16 // int(glowing.sum()), 1)):
            triangles, power = _drawn(power, few), np.full(len(power), power.sum() / few)
        choices.append(np.column_stack([np.full(len(triangles), instance), triangles]))
        powers.append(power[triangles])
    total = max(float((every := np.concatenate(powers)).sum()), 1e-300)
    shared, sources = np.column_stack([lights, fluxes / total]), np.zeros((_SOURCES * bool(every.any()), 10))
    if len(sources):
        chosen = np.concatenate(choices).astype(np.int64)[_drawn(every, _SOURCES)]
        tr.find_sources.compiled()(world.arrays, shared, chosen, np.pi / total, sources)
    return shared, sources, np.pi / total * bool(len(sources))


def _drawn(weights: Floats, count: int) -> NDArray[np.intp]:
    sums = weights.cumsum()
    return np.asarray(np.searchsorted(sums, (np.arange(count) + 0.5) / count * sums[-1]))


@cache
def _weights() -> NDArray[np.float32]:
    """(bins, texels): the mean cosine between each, over pi."""
    x, z = np.meshgrid(*[np.linspace(-1, 1, LIGHT_SIDE)] * 2)
    y = 1 - np.abs(x) - np.abs(z)
    normals = np.dstack([x - np.sign(x) * (-y).clip(0), y, z - np.sign(z) * (-y).clip(0)]).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    weights = np.einsum("abi,ni->abn", bin_directions(), normals).clip(0).mean(axis=1)
    return np.ascontiguousarray(weights / weights.sum(axis=0) * tr.BINS / (4 * math.pi), np.float32)


def _bounced(layout: Layout, direct: Maps, links: NDArray[np.int32], albedos: NDArray[np.uint8], work: Work) -> Maps:
    """The sum of all bounces. Once they fade at a steady rate, the rest is a geometric series."""
    total, last = direct.copy(), direct[:, :3]
    for _ in range(_MOST_BOUNCES if len(layout) else 0):
        former, new = np.ascontiguousarray(last.transpose(0, 2, 1)).reshape(-1, 3), np.zeros(last.shape, np.float32)
        given = layout.firsts, links, albedos, _weights(), former, new
        work.share(
            len(layout),
            256,
            lambda *part, given=given: tr.bounce.compiled()(*given, np.zeros((tr.BINS, 3), np.float32), *part),
        )
        total[:, :3] += new
        added = new.sum(axis=2)
        rates, last = (added / last.sum(axis=2).clip(1e-30)).clip(0, 0.9), new
        if np.quantile(added.sum(axis=1) / total[:, :3].sum(axis=(1, 2)).clip(1e-30), 0.99) < 0.02:
            total[:, :3] += new * (rates / (1 - rates))[:, :, None]
            break
    return total


def _smoothed(layout: Layout, light: NDArray[np.float32]) -> NDArray[np.float32]:
    """Average out the noise among probes that see each other, and close the seams between leaves of two sizes."""
    pairs, weights = layout.neighbours
    # A large step, as at a window, is no noise. Smoothing it would put a halo on the wall.
    levels = np.log(light[:, : 3 * tr.TEXELS].sum(axis=1) + 1e-30)
    weights = weights / (1 + ((levels[pairs[:, 0]] - levels[pairs[:, 1]]) / 0.35) ** 4)
    totals = (2 + np.bincount(pairs[:, 0], weights, len(light))).astype(np.float32)[:, None]
    for _ in range(_SMOOTHINGS):
        tr.blend.compiled()(pairs, weights, light, sums := light * 2)
        light = sums / totals
    for pairs, weights in layout.seams:
        own = (1 - np.bincount(pairs[:, 0], weights, len(light))).clip(0).astype(np.float32)[:, None]
        tr.blend.compiled()(pairs, weights, light, sums := light * own)
        light = sums
    return light


def _fallbacks(layout: Layout, light: Maps, orphans: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each node, the probe for places that none of its corners sees, or -1.

    It is the darkest of those around and of those whose rays found such a place, so that a doubt never leaks.
    """
    count, corners = len(layout), layout.corners[layout.leaves]
    by_brightness = np.append(np.argsort(light[:, :3].sum(axis=(1, 2)), kind="stable"), -1)
    ranks = np.append(np.argsort(by_brightness[:-1]), count)
    nearby = ranks.copy()
    np.minimum.at(nearby, corners.ravel(), ranks[corners].min(axis=1).repeat(8))
    nearby[-1] = count
    rays, found = np.flatnonzero(orphans >= 0), np.full(len(layout.nodes), count)
    np.minimum.at(found, orphans[rays], ranks[np.searchsorted(layout.firsts, rays, "right") - 1])
    return np.asarray(by_brightness[np.minimum(found, nearby[layout.corners].min(axis=1))])
