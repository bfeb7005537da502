"""The still scenery, packed into the arrays that `tracing` reads."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.assets.image import PLACEHOLDER, Image
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.components.scenery import Batch, Look
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.spatial.bounds import transformed
from greenroom.spatial.bvh import BVH

from . import tracing as t

MOST_INSTANCES = 200_000
"""Beyond this many, the smallest are left out."""
_FURTHEST = 1e12
_WHITE = np.ones((t.TEXTURE_SIDE, t.TEXTURE_SIDE, 4), np.float32)
_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_shapes: WeakKeyDictionary[Mesh, dict[tuple[Any, ...], Shape]] = WeakKeyDictionary()
_thumbnails: WeakKeyDictionary[Image, NDArray[np.float32]] = WeakKeyDictionary()


def digest_of(*arrays: Any) -> bytes:
    digest = blake2b(digest_size=16)
    for each in arrays:
        digest.update(each if isinstance(each, bytes) else np.ascontiguousarray(each).reshape(-1).view(np.uint8).data)
    return digest.digest()


class Shape:
    """A mesh's triangles. `mappings` has the texture transform of each of its primitives."""

    def __init__(self, primitives: list[Primitive], mappings: tuple[Any, ...]) -> None:
        rows = np.concatenate([_rows(*each) for each in zip(primitives, mappings, range(len(mappings)), strict=True)])
        self._rows = rows[np.isfinite(rows).all(axis=1)]
        self.count = len(self._rows)
        self.digest = digest_of(self._rows)
        corners = self._rows[:, :9].reshape(-1, 3)
        self.box = np.array([corners.min(axis=0, initial=np.inf), corners.max(axis=0, initial=-np.inf)], np.float64)

    @cached_property
    def tree(self) -> tuple[Floats, NDArray[np.float32]]:
        """The nodes, and the triangles in the order of the leaves. Spare places hold triangles of no area."""
        corners, margin = self._rows[:, :9].reshape(-1, 3, 3), np.abs(self.box).max() * 1e-7
        boxes = np.hstack([corners.min(axis=1).astype(float) - margin, corners.max(axis=1).astype(float) + margin])
        tree = BVH(boxes, np.arange(self.count))
        return tree.nodes.reshape(-1, 6), np.where(tree.order[:, None] < 0, np.float32(0), self._rows[tree.order])

    @cached_property
    def area_vectors(self) -> Floats:
        corners = self.tree[1][:, :9].reshape(-1, 3, 3).astype(float)
        return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2)

    @cached_property
    def facing_areas(self) -> tuple[Floats, float]:
        """How the area is shared among the three axes, and the whole area."""
        areas = np.linalg.norm(self.area_vectors, axis=1)
        return (self.area_vectors**2 / areas.clip(1e-300)[:, None]).sum(axis=0), float(areas.sum())

    @cached_property
    def is_closed(self) -> bool:
        """Whether it faces outwards all round: its area vectors cancel, and it has a volume."""
        area = self.facing_areas[1]
        volume = ((self.tree[1][:, :3] - self.box.mean(axis=0)) * self.area_vectors).sum() / 3
        return bool(np.abs(self.area_vectors.sum(axis=0)).max() < area * 1e-4 and volume > area**1.5 * 1e-6)


def _rows(primitive: Primitive, mapping: tuple[Any, ...], number: int) -> NDArray[np.float32]:
    indices = primitive.indices[: len(primitive.indices) // 3 * 3].reshape(-1, 3)
    rows = np.zeros((len(indices), t.TRIANGLE_SIZE), np.float32)
    rows[:, :9], rows[:, t.PRIMITIVE] = primitive.positions[indices].reshape(-1, 9), number
    rows[:, t.COLOR : t.COLOR + 3] = 1 if primitive.colors is None else primitive.colors[indices, :3].mean(axis=1)
    if mapping and (uvs := primitive.uv1 if mapping[0] else primitive.uv0) is not None:
        _, offset, angle, scale = mapping
        turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        rows[:, t.UVS : t.UVS + 6] = ((uvs * scale) @ turn + offset)[indices].reshape(-1, 6).clip(-1e6, 1e6)
    return rows


def _thumbnail(image: Image) -> NDArray[np.float32]:
    """An image's mean linear colours and alphas, in a small square."""
    if (found := _thumbnails.get(image)) is None:
        try:
            pixels = image.pixels
        except GreenroomError:
            pixels = PLACEHOLDER.pixels
        places = (np.arange(t.TEXTURE_SIDE * 4) + 0.5) / (t.TEXTURE_SIDE * 4)
        some = pixels[(places * pixels.shape[0]).astype(int)][:, (places * pixels.shape[1]).astype(int)]
        linear = np.dstack([_LINEAR[some[..., :3]], some[..., 3].astype(np.float32) / 255])
        found = _thumbnails[image] = linear.reshape(t.TEXTURE_SIDE, 4, t.TEXTURE_SIDE, 4, 4).mean(axis=(1, 3))
    return found


class _Style:
    """A look's shape, and a material for each primitive."""

    def __init__(self, look: Look) -> None:
        primitives = [each for each in look.mesh.primitives if each.mode == "triangles"]
        materials = [look.material or each.material for each in primitives]
        maps = [
            each.base_color_texture or each.emissive_texture or (look.texture and Texture(look.texture))
            for each in materials
        ]
        mappings = tuple((each.uv_set, each.offset, each.rotation, each.scale) if each else () for each in maps)
        shapes = _shapes.setdefault(look.mesh, {})
        self.shape = shapes.get(mappings) or shapes.setdefault(mappings, Shape(primitives, mappings))
        self.textures = [_WHITE]
        self.materials = np.array([self._row(look, *each) for each in zip(primitives, materials, strict=True)])
        self.flags = t.CASTS * look.casts_shadows + t.GROUND * look.is_ground
        self.is_seen = bool(self.shape.count and self.materials[:, t.ALPHA].any())
        digest = digest_of(self.shape.digest, self.materials, np.array(self.flags), *self.textures[1:])
        self.key = np.frombuffer(digest, np.uint64)[0]

    def _row(self, look: Look, primitive: Primitive, material: Material) -> NDArray[np.float32]:
        row, color_map, glow_map = np.zeros(t.MATERIAL_SIZE), material.base_color_texture, material.emissive_texture
        colors = self._map(look.texture or (color_map.image if color_map else None), primitive)
        glows = self._map(glow_map.image if glow_map else None, primitive)
        alpha = look.alpha * (1 if material.alpha_mode == "opaque" else material.base_color[3])
        if material.alpha_mode == "mask" and look.alpha == 1:
            alpha = float(alpha >= material.alpha_cutoff)
        alpha *= 1 - material.transmission
        if material.alpha_mode != "opaque" and colors:
            self.textures[colors] = self.textures[colors] * np.array((1, 1, 1, alpha), np.float32)
            alpha = 2.0
        mapped = np.multiply(material.emissive, material.emissive_strength * look.emissive_strength) * (
            not material.unlit
        )
        own = np.multiply(look.emissive, look.emissive_strength)
        row[: t.COLOR_MAP] = *material.base_color[:3], alpha, *mapped, *own
        mean = (mapped * self.textures[glows][..., :3].mean(axis=(0, 1)) + own).sum()
        row[t.COLOR_MAP :] = colors, glows, material.double_sided, mean
        return np.nan_to_num(row).clip(0, 1e20).astype(np.float32)

    def _map(self, image: Image | None, primitive: Primitive) -> int:
        if image is None:
            return 0
        pixels = _thumbnail(image)
        # A texture that is mapped in world space repeats often, so its mean stands for it.
        self.textures.append(pixels if primitive.projections is None else _WHITE * pixels.mean(axis=(0, 1)))
        return len(self.textures) - 1


def likeness_of(batches: Sequence[Batch], lights: Floats, bins: Floats) -> Floats:
    """A summary of what light is solved from, in which a centimetre or a visible change of colour is 0.01 or more."""
    rows = []
    for each in batches:
        style, waves = _Style(each.look), np.sin(each.matrices)
        colors = np.arcsinh(style.materials).sum(axis=0), sum(texture.mean(axis=(0, 1)) for texture in style.textures)
        # The sines tell two opposite moves from none, and which instance has which colour.
        sums = [part.sum(axis=0) for part in (each.matrices, waves, each.tints, each.tints * waves[:, :, 3])]
        counts = len(each.matrices), style.shape.count, style.flags
        rows.append(np.concatenate([np.ravel(part) for part in (counts, style.shape.box, *colors, *sums)]))
    # Only sums will do, since batches and instances come in no fixed order.
    return np.concatenate(
        [lights.ravel(), np.arcsinh(bins).ravel() * 10, np.nan_to_num(rows).clip(-_FURTHEST, _FURTHEST).sum(axis=0)]
    )


class World:
    """Instances are sorted by a hash of all that they are, so equal scenery gives equal arrays however it was built."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        styles = {look: _Style(look) for look in dict.fromkeys(each.look for each in batches)}
        self.styles = sorted(
            {each.key: each for each in styles.values() if each.is_seen}.values(), key=lambda each: each.key
        )
        numbers = {each.key: number for number, each in enumerate(self.styles)}
        batches = [each for each in batches if styles[each.look].is_seen]
        kinds = np.repeat(
            [numbers[styles[each.look].key] for each in batches], [len(each.matrices) for each in batches]
        ).astype(int)
        matrices = np.concatenate([np.zeros((0, 3, 4)), *(each.matrices for each in batches)]) + 0.0
        tints = np.concatenate([np.zeros((0, 3)), *(each.tints for each in batches)])
        keys = np.array([each.key for each in self.styles], np.uint64)[kinds]
        for column in np.hstack([matrices.reshape(-1, 12), tints]).view(np.uint64).T:
            keys = (keys ^ column ^ column >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
            keys ^= keys >> np.uint64(29)
        local = np.array([each.shape.box for each in self.styles]).reshape(-1, 2, 3)[kinds]
        boxes, matrices = (
            transformed(local, matrices),
            _with_thickness(np.nan_to_num(matrices).clip(-_FURTHEST, _FURTHEST)),
        )
        sides = np.sort(np.linalg.norm(matrices[:, :, :3], axis=1) * (local[:, 1] - local[:, 0]), axis=1)
        usable = (np.abs(boxes) < _FURTHEST).all(axis=(1, 2)) & (np.abs(np.linalg.det(matrices[:, :, :3])) > 1e-30)
        kept = np.flatnonzero(usable)
        kept = kept[np.unique(keys[kept], return_index=True)[1]]
        kept = kept[np.sort(np.argsort(-sides[kept, 1], kind="stable")[:MOST_INSTANCES])]
        self.keys, self.kinds, self.matrices, self._tints = keys[kept], kinds[kept], matrices[kept], tints[kept]
        self.boxes: Floats = boxes[kept].reshape(-1, 6) + np.repeat((-1e-5, 1e-5), 3)
        self._widths = sides[kept, 1]
        self.digest = digest_of(self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        tree, axes = BVH(self.boxes, np.arange(len(self))), self.matrices[:, :, :3]
        nodes, triangles, materials, textures = [tree.nodes.reshape(-1, 6)], [], [], [_WHITE]
        order = np.concatenate([(len(nodes[0]) // 2, len(tree.order) * 2 // len(nodes[0])), tree.order])
        node_count, triangle_count, material_count = len(nodes[0]), 0, 0
        places: dict[bytes, tuple[int, ...]] = {}
        links = []
        for style in self.styles:
            if (shape := style.shape).digest not in places:
                own, rows = shape.tree
                places[shape.digest] = node_count, len(own) // 2, len(rows) * 2 // len(own), triangle_count
                node_count, triangle_count = node_count + len(own), triangle_count + len(rows)
                nodes.append(own)
                triangles.append(rows)
            links.append((*places[shape.digest], material_count, style.flags + t.CLOSED * shape.is_closed))
            materials.append(style.materials.copy())
            maps = materials[-1][:, t.COLOR_MAP : t.GLOW_MAP + 1]
            maps[maps > 0] += len(textures) - 1
            textures += style.textures[1:]
            material_count += len(style.materials)
        parts = self.boxes, np.linalg.inv(axes), self.matrices[:, :, 3], axes, self._tints, self._widths
        placements = np.hstack([each.reshape(len(self), -1) for each in parts])
        return (
            *(np.concatenate(nodes), order, np.ascontiguousarray(placements), np.array(links, np.int64)[self.kinds]),
            *(np.concatenate(triangles), np.concatenate(materials), np.array(textures, np.float32)),
        )

    @cached_property
    def areas(self) -> Floats:
        """About how much surface each instance has. It is exact for a box."""
        x, y, z = self.matrices[:, :, :3].transpose(2, 0, 1)
        stretch = np.linalg.norm([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=2).T
        return np.asarray(
            (np.array([each.shape.facing_areas[0] for each in self.styles])[self.kinds] * stretch).sum(axis=1)
        )

    def triangle_areas(self, instance: int) -> Floats:
        axes = self.matrices[instance, :, :3]
        vectors = self.styles[self.kinds[instance]].shape.area_vectors
        return np.asarray(np.linalg.norm(vectors @ np.linalg.inv(axes), axis=1) * abs(np.linalg.det(axes)))

    def changes_since(self, former: World) -> tuple[NDArray[np.int64], Floats]:
        """Each former instance's number here, and a few boxes around all that came, went or changed."""
        gone, new = ~np.isin(former.keys, self.keys), ~np.isin(self.keys, former.keys)
        boxes = np.concatenate([former.boxes[gone], self.boxes[new]])
        if len(boxes) > 8:
            boxes = np.hstack([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])[None]
        return np.searchsorted(self.keys, former.keys).astype(np.int64), boxes + np.repeat((-0.01, 0.01), 3)


def _with_thickness(matrices: Floats) -> Floats:
    """Give each axis of no length a tiny one, so that a box scaled flat still has an inverse."""
    for axis in range(3):
        flat = np.flatnonzero(~matrices[:, :, axis].any(axis=1))
        matrices[flat, :, axis] = np.cross(matrices[flat, :, axis - 2], matrices[flat, :, axis - 1]) * 1e-9
    return matrices
