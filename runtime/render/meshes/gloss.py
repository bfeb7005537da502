"""Finds the instances that are smooth enough to reflect their surroundings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.material import Material
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots

from ..graphics import Graphics, Resources
from ..render_context import RenderContext
from ..render_pass import Mirror
from ..textures import readable_pixels
from .calls import DrawList

if TYPE_CHECKING:
    from .groups import Groups
    from .instances import Instances

GLOSS_LIMITS = (0.35, 0.6)
"""The roughness from which a dielectric and a metal show no more than the diffuse light. As in reflections.glsl."""
_SMALLEST = 0.01
"""An object is left out if its radius is less than this share of half the picture's height."""
_SMALLEST_MIRROR = 0.05
_LARGEST_MIRROR = 3.0
"""In metres from the centre. One point cannot stand for anything larger."""


def finish_of(material: Material) -> tuple[float, float]:
    """The greatest metalness and the least roughness that a fair part of a material has."""
    if material.unlit:
        return 0.0, 1.0
    metallic, roughness, texture = material.metallic, material.roughness, material.metallic_roughness_texture
    if (pixels := readable_pixels(texture.image if texture else None)) is not None:
        some = pixels[:: len(pixels) // 64 + 1, :: pixels.shape[1] // 64 + 1] / 255
        metallic *= float(np.quantile(some[..., 2], 0.98))
        roughness *= float(np.quantile(some[..., 1], 0.02))
    if material.shader and material.alpha_mode == "blend":
        # Water sets its roughness in its shader, where it cannot be seen from here.
        roughness = 0.0
    return metallic, min(roughness, material.clearcoat_roughness) if material.clearcoat else roughness


def is_glossy(finishes: Floats) -> NDArray[np.bool_]:
    """Takes (..., 2): metalness and roughness."""
    return np.asarray(finishes[..., 1] < np.interp(finishes[..., 0], (0, 1), GLOSS_LIMITS) - 1e-4)


class Gloss:
    """The glossy instances of one pass."""

    def __init__(self, graphics: Graphics, resources: Resources, instances: Instances, groups: Groups) -> None:
        self._instances, self._groups = instances, groups
        self._list = DrawList(graphics, resources, instances.every_slot)
        self._made_for: object = None
        self._glossy = self._opaque = self._metal = self._restyled = np.zeros(0, np.bool_)
        self._any = self.has_blended = False

    def any(self, assets_version: int) -> bool:
        """Whether there are any. This also takes in the changes, so it comes before `among`."""
        instances = self._instances
        if (key := (instances.style_version, instances.grouping_version, assets_version)) != self._made_for:
            self._made_for, own = key, instances.finishes
            self._glossy, self._opaque, self._metal = np.zeros((3, len(own)), np.bool_)
            self._restyled, groups, self.has_blended = own.max(axis=1) >= 0, self._groups.all, False
            for place in range(max((len(each.submeshes) for each in groups), default=0)):
                parts = [each.submeshes[place] if place < len(each.submeshes) else None for each in groups]
                rows = [(*each.finish, not each.blended) if each else (np.nan,) * 3 for each in (*parts, None)]
                given = np.array(rows)[instances.batches[: len(own)] >> 1]
                finish = np.where(own < 0, given[:, :2], own)
                glossy = is_glossy(finish) & (given[:, 2] >= 0)
                self._glossy |= glossy
                self.has_blended |= bool((glossy & (given[:, 2] == 0)).any())
                self._opaque |= glossy & (given[:, 2] > 0)
                self._metal |= glossy & (given[:, 2] > 0) & (finish[:, 0] > 0.5)
            self._any = bool(self._glossy.any())
        return self._any

    def among(self, context: RenderContext, seen: DrawList) -> tuple[Slots, list[Mirror]]:
        """The glossy ones that are large enough to matter, and the metal ones that most deserve a capture."""
        slots, boxes, view = seen.slots[self._glossy[seen.slots]], self._instances.boxes, context.view
        centers, halves = boxes[:3, slots].T, boxes[3:, slots].T
        away = 1 if view.orthographic else np.linalg.norm(centers - context.origin, axis=1) + 1e-9
        sizes = np.linalg.norm(halves, axis=1) / (away * view.half_extent[1])
        is_compact = (halves.max(axis=1) < _LARGEST_MIRROR) & (abs(centers - context.origin) > halves).any(axis=1)
        chosen = np.flatnonzero(self._metal[slots] & is_compact & (sizes > _SMALLEST_MIRROR))
        ids = self._instances.ids_of(slots[chosen])
        # Copies that share an id cannot share a capture.
        _, firsts, counts = np.unique(ids, return_index=True, return_counts=True)
        chosen, ids = chosen[firsts[counts == 1]], ids[firsts[counts == 1]]
        best = np.lexsort((ids, -sizes[chosen]))[: context.preset.mirrors]
        mirrors = [
            Mirror(identity, tuple(centers[at].tolist()), tuple(halves[at].tolist()), float(sizes[at]))
            for identity, at in zip(ids[best].tolist(), chosen[best], strict=True)
        ]
        return slots[sizes > _SMALLEST], mirrors

    def opaque(self, slots: Slots) -> list[tuple[Slots, bool]]:
        """Those to draw again, and whether their own fields make them glossy, rather than some of their materials."""
        slots = slots[self._opaque[slots]]
        return [(some, own) for own in (False, True) if len(some := slots[self._restyled[slots] == own])]

    def listed(self, slots: Slots) -> DrawList:
        self._list.fill(slots, self._instances.batches[slots])
        return self._list

    def without(self, identity: int, seen: DrawList) -> DrawList:
        return self.listed(seen.slots[self._instances.ids_of(seen.slots) != identity])
