"""A primitive with its material, ready to draw."""

from __future__ import annotations

import math
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Primitive

from ..custom.drawing import Shaded
from ..graphics import Graphics, Resources
from ..programs import set_uniforms
from ..textures import TableTexture, readable_pixels
from .calls import Call, Facing
from .gloss import finish_of
from .layers import Layers
from .material_blocks import MaterialBlocks
from .see_through import Shape, shape_of

UNITS = {
    "u_color_map": 0,
    "u_metal_rough_map": 1,
    "u_normal_map": 2,
    "u_occlusion_map": 3,
    "u_emissive_map": 4,
    "u_placements": 5,
    "u_looks": 6,
    "u_poses": 7,
    "u_morphs": 8,
    "u_layer_maps": 9,
}
_ATTRIBUTES = dict(enumerate(("positions", "normals", "tangents", "uv0", "uv1", "colors", "joints", "weights")))
"""By their locations in mesh.vert."""
_ATTRIBUTES[9] = "projections"
_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}


class Widening(NamedTuple):
    """Whether an object gives its points and its lines a size, and whether that is in metres."""

    points: bool
    lines: bool
    in_metres: bool


def layout_of(primitive: Primitive) -> tuple[Any, ...]:
    """Primitives of equal layout differ only in the numbers in their arrays."""
    arrays = [getattr(primitive, name) for name in ("indices", *_ATTRIBUTES.values())]
    return primitive.mode, *[None if each is None else each.shape for each in arrays]


class Geometry:
    """A primitive's GPU buffers, shared by every material and scene on the context."""

    def __init__(self, graphics: Graphics, primitive: Primitive, owner: str) -> None:
        """`owner` names the memory mesh that the primitive is from, if any. Its buffers last through its updates."""
        ctx = graphics.ctx
        self._ctx, self._mode, self._resources = ctx, _MODES[primitive.mode], Resources(graphics)
        present = {at: data for at, name in _ATTRIBUTES.items() if (data := getattr(primitive, name)) is not None}
        self._primitive = primitive
        self._content: list[tuple[Any, ...]]
        self._rewritten: dict[str, moderngl.Buffer] = {}
        if owner:
            for name in ("indices", *(_ATTRIBUTES[at] for at in present)):
                size = getattr(primitive, name).nbytes
                make = partial(ctx.buffer, reserve=size, dynamic=True)
                self._rewritten[name] = self._resources.shared((owner, name, size), make)
            self._content = [
                (self._rewritten[_ATTRIBUTES[at]], f"{each.shape[1]}f", at) for at, each in present.items()
            ]
            self._indices = self._rewritten["indices"]
        else:
            vertices = ctx.buffer(np.concatenate(list(present.values()), axis=1, dtype=np.float32).tobytes())
            layout = " ".join(f"{data.shape[1]}f" for data in present.values())
            self._content = [(self._resources.own(vertices), layout, *present)]
            self._indices = self._resources.own(ctx.buffer(np.asarray(primitive.indices, np.uint32).tobytes()))
        self._arrays: dict[moderngl.Program, moderngl.VertexArray] = {}
        self.morphs = TableTexture(ctx, 2) if primitive.targets else None
        if self.morphs:
            offsets = np.zeros((len(primitive.targets), len(primitive.positions), 2, 4), np.float32)
            for block, target in zip(offsets, primitive.targets, strict=True):
                for kind, values in enumerate((target.positions, target.normals)):
                    block[:, kind, :3] = 0 if values is None else values
            self.morphs.replace(offsets)

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self._primitive)

    def write(self, primitive: Primitive) -> None:
        """Upload those arrays of a memory mesh that its buffers do not hold yet."""
        for name, buffer in self._rewritten.items():
            if buffer.extra is not (data := getattr(primitive, name)):
                buffer.write(data)
                buffer.extra = data
        if primitive is not self._primitive:
            self._primitive = primitive
            vars(self).pop("shape", None)

    def array(self, program: moderngl.Program) -> moderngl.VertexArray:
        if program not in self._arrays:
            # The programs of a user's shader are released once it has been replaced.
            for gone in [each for each in self._arrays if isinstance(each.mglo, moderngl.InvalidObject)]:
                self._arrays.pop(gone).release()
            array = self._ctx.vertex_array(program, self._content, self._indices, skip_errors=True, mode=self._mode)
            self._arrays[program] = array
        return self._arrays[program]

    def with_indices(self, graphics: Graphics, indices: NDArray[np.uint32]) -> Geometry:
        """Other triangles over the same vertices. Release it before this one."""
        other, resources = copy(self), Resources(graphics)
        buffer = resources.own(self._ctx.buffer(indices))
        vars(other).update(_resources=resources, _indices=buffer, _arrays={}, _rewritten={}, morphs=None)
        return other

    def release(self) -> None:
        for array in self._arrays.values():
            array.release()
        self._resources.release()
        if self.morphs:
            self.morphs.release()


class Submesh:
    def __init__(
        self,
        graphics: Graphics,
        resources: Resources,
        blocks: MaterialBlocks,
        primitive: Primitive,
        material: Material,
        faded: bool,
        widening: Widening,
        owner: str = "",
    ) -> None:
        """`faded` is for objects whose own colour has an alpha below 1."""
        self._graphics = graphics
        self.can_simplify = True
        self.shaded: Shaded | None = None
        layers = Layers(graphics, resources, material, primitive.mode == "triangles" and not material.unlit)
        self.is_glass = layers.is_glass
        self.reads_behind = layers.is_glass
        """Whether it needs include/behind.glsl's copy of the picture."""
        self.blended = faded or material.alpha_mode == "blend" or layers.is_glass
        self.finish = finish_of(material)
        self.restless = False
        """Whether its shadow changes with no edit or move, so that no shadow map can keep it."""
        is_lines = primitive.mode == "lines"
        is_wide = widening.lines if is_lines else widening.points and primitive.mode == "points"
        self.double_sided = material.double_sided or is_wide
        self._triangles = np.size(primitive.indices) // 3 if primitive.mode == "triangles" else 0
        key = (owner, layout_of(primitive)) if owner else primitive
        self._geometry = resources.shared(key, lambda: Geometry(graphics, primitive, owner))
        self.write = self._geometry.write
        maps = [
            material.base_color_texture,
            material.metallic_roughness_texture,
            material.normal_texture,
            material.occlusion_texture,
            material.emissive_texture,
        ]
        # An unreadable colour map shows as the placeholder. Any other unreadable map is ignored.
        maps[1:] = [each if each and readable_pixels(each.image) is not None else None for each in maps[1:]]
        self.maps = [(unit, _texture(resources, each, unit in (0, 4))) for unit, each in enumerate(maps) if each]
        detailed = any(maps[1:]) or layers.array is not None
        self._textures: list[tuple[int, moderngl.Texture | moderngl.TextureArray | TableTexture]] = [*self.maps]
        if layers.array is not None:
            self._textures.append((UNITS["u_layer_maps"], layers.array))
        if detailed:
            # The shader ignores these, but every sampler must have a complete texture bound.
            spare = [(unit, resources.texture(None, srgb=unit in (0, 4))) for unit in range(5) if not maps[unit]]
            self._textures += spare
        if self._geometry.morphs:
            self._textures.append((UNITS["u_morphs"], self._geometry.morphs))
        self.block = blocks.add(_uniforms(primitive, material, maps) + layers.rows.tobytes())
        deformed = ("DEFORMED",) * (primitive.joints is not None or bool(primitive.targets))
        colors = ("COLOR_MAP",) * (detailed or maps[0] is not None)
        colors += ("WORLD_MAPPING",) * (bool(colors) and primitive.projections is not None)
        colors += ("VERTEX_COLORS",) * (primitive.colors is not None)
        cutout = self.blended or material.alpha_mode == "mask"
        wide = (("WIDE",) + ("LINES",) * is_lines) * is_wide
        self._defines = deformed + wide + colors + ("DETAIL_MAPS",) * detailed + ("CUTOUT",) * cutout
        # A size in pixels means nothing to a light.
        self._shadow_defines = deformed + wide * widening.in_metres + ("DEPTH_ONLY",) + (*colors, "CUTOUT") * cutout
        self._defines += layers.defines
        self._shadow_defines += (layers.defines + ("METAL_MAP",) * (maps[1] is not None)) * layers.is_glass

    def shade_with(self, shaded: Shaded) -> None:
        self.shaded, self.restless = shaded, shaded.shapes_shadow
        self.reads_behind |= shaded.look.reads_behind
        # The simplifier cannot know which vertices a shader needs.
        self.can_simplify &= not shaded.moves_vertices

    @property
    def shape(self) -> Shape:
        return self._geometry.shape

    @property
    def is_plain(self) -> bool:
        """Whether it is opaque all over, and its vertices stay where they are."""
        return not (self.blended or self.shaded or {"CUTOUT", "DEFORMED"} & set(self._defines))

    def coarser(self, indices: NDArray[np.uint32], resources: Resources, hides_backs: bool) -> Submesh:
        """The same submesh at a level of detail."""
        other, key = copy(self), (self._geometry, id(indices))
        geometry = resources.shared(key, lambda: self._geometry.with_indices(self._graphics, indices))
        # Holding the indices keeps their id() from being reused.
        vars(other).update(_geometry=geometry, _triangles=len(indices) // 3, _level_indices=indices)
        other.double_sided &= not hides_backs
        return other

    def call(self, lighting: tuple[str, ...] | None, facing: Facing) -> Call:
        """The draw call for the colour pass with the `lighting` defines, or for a shadow map if `lighting` is None."""
        plain = partial(self._plain_array, lighting)
        if self.shaded:
            defines = self._defines, lighting, self._shadow_defines
            array = self.shaded.array(plain, self._geometry.array, UNITS, *defines, facing[0])
        else:
            array = plain()
        return Call(facing, *self.block, tuple(self._textures), array, self._triangles)

    def _plain_array(self, lighting: tuple[str, ...] | None) -> moderngl.VertexArray:
        if lighting is None:
            program = self._graphics.program("mesh.vert", "mesh_shadow.frag", *self._shadow_defines)
        else:
            program = self._graphics.program("mesh.vert", "mesh.frag", *self._defines, *lighting)
        if program.extra is None:
            set_uniforms(program, **UNITS)
            program.extra = UNITS
        return self._geometry.array(program)


def _texture(resources: Resources, texture: Texture, srgb: bool) -> moderngl.Texture:
    return resources.texture(
        texture.image,
        srgb=srgb,
        repeat_u=texture.wrap_u == "repeat",
        repeat_v=texture.wrap_v == "repeat",
        smooth_magnify=texture.smooth_magnify,
        smooth_minify=texture.smooth_minify,
        mipmaps=texture.mipmaps,
    )


def _uniforms(primitive: Primitive, material: Material, maps: list[Texture | None]) -> bytes:
    """The Material block of include/material.glsl, up to the rows of Layers."""
    has = [getattr(primitive, name) is not None for name in ("normals", "tangents", "joints")]
    unlit = material.unlit or (primitive.mode != "triangles" and primitive.normals is None)
    cutoff = material.alpha_cutoff if material.alpha_mode == "mask" else 0
    block = np.zeros((21, 4), np.float32)
    block[0] = material.base_color
    block[1, :3] = np.multiply(material.emissive, material.emissive_strength)
    block[2] = material.metallic, material.roughness, material.normal_scale, material.occlusion_strength
    block[3] = cutoff, material.alpha_mode == "blend", unlit, primitive.mode == "triangles"
    block[4] = *has, len(primitive.positions)
    block[5, 0] = len(primitive.targets)
    for rows, texture in zip(block[6:].reshape(5, 3, 4), maps, strict=True):
        if texture:
            cos, sin, (across, down) = math.cos(texture.rotation), math.sin(texture.rotation), texture.scale
            rows[0, :3] = cos * across, sin * down, texture.offset[0]
            rows[1, :3] = -sin * across, cos * down, texture.offset[1]
            rows[2] = texture.wrap_u == "mirror", texture.wrap_v == "mirror", texture.uv_set == 1, 1
    return block.tobytes()
