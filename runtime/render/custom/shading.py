"""The shaders of one mesh pass: their versions, the objects' own uniforms, and how far they move vertices."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.material import MISSING, Material
from greenroom.assets.shaders.shader import Shader
from greenroom.components.uniforms import Uniforms
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.tables import Slots, Watcher
from greenroom.scene.values import FrozenDict

from ..graphics import Graphics, Resources
from .library import Library
from .values import Values, values_of

if TYPE_CHECKING:
    from ..meshes.instances import Instances
    from ..render_context import RenderContext

ANYWHERE = 1e18
"""The reach of a vertex function that declares none."""
_HULL_PIXELS = 48
_NONE = FrozenDict()


class Look:
    """One material with a shader, as it is drawn until one of the shader's files changes."""

    def __init__(self, shading: Shading, material: Material) -> None:
        self.shading, self.path, self._given = shading, material.shader, material.uniforms
        self.read = shading.assets.shader(material.shader)
        self.shader, self.fault = shading.library.usable(shading.assets, material.shader)
        """The shader is None if it never compiled."""
        self.reads_behind = self.shader is not None and self.shader.reads_behind
        self.faults = [self.fault] if self.fault else list(self.read.refusals(self._given))
        self._values: dict[FrozenDict, Values] = {}
        self._version = -1
        self._reach: float | None = None

    def plain(self, material: Material) -> Material:
        """The material that the shader's functions start from."""
        if self.shader is None:
            return MISSING
        return replace(material, alpha_mode="blend") if self.reads_behind else material

    def _follow(self) -> None:
        if self._version != self.shading.version:
            self._version, self._reach = self.shading.version, None
            # Numbers hold for good, so one animated object does not make the others' be worked out again.
            has_images = any(each.images for each in islice(self._values.values(), 1))
            if has_images or len(self._values) > 2 * len(self.shading.own) + 2:
                self._values = {}

    def values(self, own: FrozenDict = _NONE) -> Values:
        """For an object that has these values of its own."""
        self._follow()
        if own not in self._values:
            assert self.shader is not None
            self._values[own] = values_of(self.shader, self._given | own, self.shading.assets, self.shading.images)
        return self._values[own]

    @property
    def reach(self) -> float:
        shader = self.shader
        self._follow()
        if shader is None or (shader.reach is None and "vertex" not in shader.functions):
            return 0.0
        if self._reach is None:
            owns = {_NONE, *self.shading.own.values()}
            self._reach = ANYWHERE if shader.reach is None else max(self._reach_with(shader, own) for own in owns)
        return self._reach

    def _reach_with(self, shader: Shader, own: FrozenDict) -> float:
        factors = []
        for each in shader.reach or ():
            if isinstance(each, str):
                declared, value = shader.uniforms[each].field, own.get(each, self._given.get(each))
                each = value if value is not None and declared.accepts(value) else declared.default
            factors.append(abs(float(each)))
        return min(math.prod(factors), ANYWHERE)


class Shading:
    context: RenderContext
    time: float
    ids_of: Callable[[Slots], NDArray[np.int64]]
    """These three are those of the draw calls that follow `begin`."""

    def __init__(self, graphics: Graphics, resources: Resources, assets: Assets) -> None:
        self.graphics, self.assets, self._resources = graphics, assets, resources
        self.looks: dict[int, list[Look]] = {}
        """By the index of each group that has any."""
        self.own: dict[int, FrozenDict] = {}
        """The values that each Uniforms sets, by its object's id."""
        self.version = 0
        """Increases when a uniform's value may have changed."""
        self.images = resources.part()
        self._former_images = resources.part()
        self._known: WeakKeyDictionary[Material, Look] = WeakKeyDictionary()
        self._distinct: list[Look] | None = None
        self._watcher: Watcher[Uniforms] | None = None
        self._owners: dict[int, int] = {}
        self._assets_version = assets.version

    @property
    def library(self) -> Library:
        return Library.of(self.graphics)

    @property
    def distinct(self) -> list[Look]:
        if self._distinct is None:
            self._distinct = list({look for looks in self.looks.values() for look in looks})
        return self._distinct

    def look(self, material: Material) -> Look | None:
        if not material.shader:
            return None
        if (found := self._known.get(material)) is None or self._is_outdated(found):
            found = self._known[material] = Look(self, material)
        return found

    def note_group(self, index: int, looks: list[Look]) -> None:
        if self.looks.pop(index, None) or looks:
            self._distinct = None
        if looks:
            self.looks[index] = looks

    def _is_outdated(self, look: Look) -> bool:
        return self.assets.shader(look.path) is not look.read

    def outdated(self, graph: Graph) -> set[int]:
        """The groups whose shaders have changed. Outside the editor, which watches files itself, this looks on disk."""
        if not self.looks:
            return set()
        graph.host.refresh_files(list({look.path for look in self.distinct}))
        stale = set(filter(self._is_outdated, self.distinct))
        return {index for index, looks in self.looks.items() if not stale.isdisjoint(looks)} if stale else set()

    def sync(self, graph: Graph) -> None:
        if not self.looks:
            return
        watcher = self._watcher = self._watcher or graph.watch(Uniforms)
        changed = watcher.changed()
        for slot in changed:
            self.own.pop(self._owners.pop(slot, 0), None)
        for slot in changed:
            if (each := watcher.table.items[slot]) is not None and each.enabled and (given := state_of(each).given()):
                self._owners[slot], self.own[each.object.id] = each.object.id, FrozenDict(given)
        if changed or self._assets_version != self.assets.version:
            self.version, self._assets_version = self.version + 1, self.assets.version
            # An image outlasts one change unused, so that those still in use are not uploaded again.
            self._resources.free(self._former_images)
            self._former_images, self.images = self.images, self._resources.part()

    def begin(self, context: RenderContext, time: float, instances: Instances) -> None:
        if not self.looks:
            return
        self.context, self.time, self.ids_of = context, time, instances.ids_of
        if any(look.faults for look in self.distinct):
            # The group of a material file outlasts its last user.
            for index in self.looks.keys() & np.unique(instances.batches >> 1).tolist():
                context.shader_faults.update(fault for look in self.looks[index] for fault in look.faults)

    @property
    def reach(self) -> float:
        """The furthest among the shaders that declare one."""
        return max((look.reach for look in self.distinct if look.reach < ANYWHERE), default=0.0)

    @property
    def unbounded(self) -> tuple[int, ...]:
        """The groups that may be drawn anywhere, and so are never culled."""
        looks = {look for look in self.distinct if look.reach == ANYWHERE}
        return tuple([index for index, own in self.looks.items() if not looks.isdisjoint(own)]) if looks else ()

    def widened(self, context: RenderContext, planes: Floats, bounds: Floats | None) -> Floats:
        """Frustum planes, moved out by the reach and by the width of a hull anywhere in `bounds`.

        `bounds` is None for a shadow map, which has no hulls.
        """
        if not self.looks:
            return planes
        margin, view = self.reach, context.view
        if bounds is not None and any(look.shader and "hull" in look.shader.functions for look in self.distinct):
            depth = 1.0 if view.orthographic else float(np.linalg.norm(np.abs(bounds - context.origin).max(axis=0)))
            margin += _HULL_PIXELS * 2 * view.half_extent[1] * depth / view.size[1]
        return np.column_stack([planes[:, :3], planes[:, 3] + margin * np.linalg.norm(planes[:, :3], axis=1)])

    def grown(self, bounds: Floats | None) -> Floats | None:
        """A box round everything that casts shadows, with room for what shaders move."""
        if bounds is None or not self.looks:
            return bounds
        reach = max(self.reach, float(np.ptp(bounds, axis=0).max()), 10.0) if self.unbounded else self.reach
        return np.array([bounds[0] - reach, bounds[1] + reach])
