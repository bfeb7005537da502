"""The lights that reach a view, packed for include/lighting.glsl."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.components.daylight import STAND_IN_BACK
from greenroom.components.light3d import Light3D
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from .graphics import Graphics
from .programs import BLOCKS
from .render_context import RenderContext
from .shadows import Tile, lamp_tiles, place_tiles, rounded_out, sun_tiles

MOST_LIGHTS = 128
_GRID = 16
"""Cells per side of the screen-space light grid. Each cell has a bit for every light that may reach it."""
_FAINTEST = 0.002
"""The illuminance (lux, after exposure) at which a light with no range is cut off: under one 8-bit colour step."""
_DIRECTIONAL, _POINT, _SPOT = range(3)
_KINDS = {"directional": _DIRECTIONAL, "point": _POINT, "spot": _SPOT}
_LIGHT = np.dtype(
    [
        *((name, float, 3) for name in ("color", "position", "world_position", "back")),
        *((name, float) for name in ("range", "inner", "outer", "reach")),
        ("kind", int),
        ("shadows", bool),
    ]
)
STAND_IN_COLOR = (2.6, 2.4, 2.1)


class Lights:
    def __init__(self, graphics: Graphics, graph: Graph) -> None:
        self._graph = graph
        self._watcher = graph.watch(Light3D)
        self._by_slot = np.zeros(0, _LIGHT)
        size = (1 + MOST_LIGHTS * 4 + _GRID * _GRID) * 16
        self._buffer = graphics.resources.shared(Lights, lambda: graphics.ctx.buffer(reserve=size, dynamic=True))
        self.sun: Floats = np.zeros((2, 3))
        """The direction to the sun and its colour after exposure, as of the last frame."""
        # Most frames are lit as the one before, so each result is kept beside what it was made from.
        self._inputs: object = None
        self._lights, self._defines = self._by_slot, tuple[str, ...]()
        self._packed_for: object = None
        self._packed = b""

    def bind(self, context: RenderContext, bounds: Callable[[], Floats | None]) -> list[Tile]:
        """Upload this frame's lights, set `context.defines`, and return the shadow tiles to draw."""
        environment, rows = context.environment, self._watcher.table.rows
        self._sync()
        world, shown = self._graph.transforms.columns.world[rows], context.shown(rows)
        arrays = self._by_slot, world, shown, context.origin
        inputs = (
            *[each.tobytes() for each in arrays],
            environment.exposure,
            environment.intensity,
            environment.hdr,
            context.daylight,
        )
        if inputs != self._inputs:
            self._inputs = inputs
            lights = self._lights = self._shining(context, world, shown)
            # The defines depend on the scene and not on the view, so that turning the camera never compiles a shader.
            wanted = len(lights) > 1, lights["shadows"].any(), lights["shadows"][1:].any()
            self._defines = tuple(compress(("MORE_LIGHTS", "SHADOWS", "MORE_SHADOWS"), wanted))
            self.sun = np.array([lights["back"][0], lights["color"][0]])
        context.defines = self._defines
        lights = _in_view(context, self._lights) if len(self._lights) > 1 else self._lights
        casts = "SHADOWS" in self._defines and lights["shadows"].any()
        tiles, spans = _shadow_tiles(context, lights, bounds() if casts else None)
        if (packed_for := (lights.tobytes(), spans.tobytes())) != self._packed_for:
            self._packed_for, self._packed = packed_for, _packed(lights, spans)
        turn, strength = context.sky_turn, environment.intensity * environment.exposure
        header = np.array((strength, turn, len(lights), context.preset.shadow_taps), np.float32)
        self._buffer.write(header.tobytes() + self._packed + (_cells(context, lights) if len(lights) > 1 else b""))
        self._buffer.bind_to_uniform_block(BLOCKS["Lights"])
        return tiles

    def _sync(self) -> None:
        items = self._watcher.table.items
        if len(items) > len(self._by_slot):
            self._by_slot = np.concatenate([self._by_slot, np.zeros(len(items), _LIGHT)])
        for slot in self._watcher.changed():
            if (light := items[slot]) is not None:
                color = np.multiply(to_linear(light.color), light.intensity * light.enabled)
                cone = math.radians(light.inner_angle), math.radians(light.outer_angle)
                self._by_slot[slot] = (color, 0, 0, 0, light.range, *cone, 0, _KINDS[light.kind], light.shadows)

    def _shining(self, context: RenderContext, world: Floats, shown: NDArray[np.bool_]) -> NDArray[Any]:
        """The lights that emit, with exposure applied and camera-relative positions.

        The first is the sun, which is black if there is none.
        """
        table, environment = self._watcher.table, context.environment
        lights = np.zeros(len(table.rows) + 1, _LIGHT)
        own = lights[1:]
        own[:] = self._by_slot[: len(own)]
        own["position"], own["back"] = world[:, :, 3] - context.origin, world[:, :, 2]
        own["world_position"] = world[:, :, 3]
        own["color"] *= shown[:, None] * environment.exposure
        if not len(table) and not environment.hdr:
            lights["back"][0], lights["shadows"][0] = STAND_IN_BACK, environment.intensity > 0
            lights["color"][0] = np.multiply(STAND_IN_COLOR, environment.intensity * environment.exposure)
        if daylight := context.daylight:
            index = 0 if daylight.sun is None else state_of(daylight.sun).slot + 1
            # Never quite black, so that the moment between sun and moon compiles no other shader.
            lights["color"][index] *= np.maximum(daylight.tint, 1e-9)
            lights["back"][index] = daylight.to_light
        lights["back"][~lights["back"].any(axis=1)] = (0, 0, 1)
        lights["back"] /= np.linalg.norm(lights["back"], axis=1, keepdims=True)
        brightness = lights["color"].max(axis=1)
        lights["reach"] = np.where(lights["range"] > 0, lights["range"], np.sqrt(brightness / _FAINTEST))
        lit = np.flatnonzero(brightness).tolist()
        suns = np.flatnonzero(brightness * (lights["kind"] == _DIRECTIONAL)).tolist()
        sun = max(suns, key=lambda index: (lights["shadows"][index], brightness[index]), default=0)
        return np.asarray(lights[[sun, *(index for index in lit if index != sun)]])


def _packed(lights: NDArray[Any], spans: Floats) -> bytes:
    packed = np.zeros((MOST_LIGHTS, 4, 4), np.float32)
    used, spot = packed[: len(lights)], lights["kind"] == _SPOT
    used[:, 0, :3], used[:, 0, 3] = lights["position"], lights["kind"]
    used[:, 1, :3], used[:, 1, 3] = np.minimum(lights["color"], 1e30), lights["reach"]
    used[:, 2, :3] = lights["back"]
    # KHR_lights_punctual: the cone's fade is (cosine * scale + offset) squared.
    scale = 1 / np.maximum(np.cos(lights["inner"]) - np.cos(lights["outer"]), 0.001)
    used[:, 3, 0], used[:, 3, 1] = scale * spot, np.where(spot, -np.cos(lights["outer"]) * scale, 1)
    used[:, 3, 2:] = spans
    return packed.tobytes()


def _in_view(context: RenderContext, lights: NDArray[Any]) -> NDArray[Any]:
    """Frustum-cull the lights and keep at most MOST_LIGHTS: the sun first, then by brightness at the camera."""
    directional = lights["kind"] == _DIRECTIONAL
    planes = context.planes / np.linalg.norm(context.planes[:, :3], axis=1, keepdims=True).clip(1e-300)
    inside = ((lights["position"] + context.origin) @ planes[:, :3].T + planes[:, 3]).min(axis=1)
    weight = lights["color"].max(axis=1) / np.where(directional, 1, 1 + (lights["position"] ** 2).sum(axis=1))
    weight[0] = np.inf
    order = np.argsort(-weight, kind="stable")
    return np.asarray(lights[order[(directional | (inside > -lights["reach"]))[order]][:MOST_LIGHTS]])


def _shadow_tiles(context: RenderContext, lights: NDArray[Any], bounds: Floats | None) -> tuple[list[Tile], Floats]:
    """All shadow tiles, and for each light the index of its first tile and its tile count."""
    spans, preset = np.zeros((len(lights), 2)), context.preset
    if bounds is None:
        return [], spans
    bounds = rounded_out(bounds)
    tiles = sun_tiles(context, lights["back"][0], bounds, preset.cascades) if lights["shadows"][0] else []
    cascades = spans[0, 1] = len(tiles)
    for index in np.flatnonzero(lights["shadows"][1:])[: preset.more_shadows] + 1:
        light = lights[index]
        if light["kind"] == _DIRECTIONAL:
            own = sun_tiles(context, light["back"], bounds, 1)
        else:
            cone = light["outer"] if light["kind"] == _SPOT else math.pi
            own = lamp_tiles(light["world_position"], light["back"], cone, light["reach"], bounds)
        spans[index] = len(tiles), len(own)
        tiles += own
    place_tiles(tiles, cascades, context)
    return tiles, spans


def _cells(context: RenderContext, lights: NDArray[Any]) -> bytes:
    """Build the light grid's bit masks, by testing each light's sphere against the column and row planes."""
    lines = np.linspace(-1, 1, _GRID + 1)[:, None]
    reach = np.where(lights["kind"] == _DIRECTIONAL, np.inf, lights["reach"])
    touched = []
    for axis in (0, 1):
        planes = context.clip[axis] - lines * context.clip[3]
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        beyond = planes[:, :3] @ lights["position"].T + planes[:, 3:]
        touched.append((beyond[:-1] > -reach) & (beyond[1:] < reach))
    bits = np.zeros((_GRID, _GRID, MOST_LIGHTS), np.bool_)
    bits[..., : len(lights)] = touched[0][None] & touched[1][:, None]
    return np.packbits(bits, bitorder="little").tobytes()
