"""Lets objects fall in a copy of their scene, in which nothing else moves and no script runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.collector import collector_paused
from greenroom.editor.features.physics.solids import sprite_collider
from greenroom.editor.model.document import Document
from greenroom.editor.model.playing import playing_copy
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.generated import GeneratedCollider
from greenroom.features.physics.surface import Surface
from greenroom.features.rigid.joint import AT_ZERO, Joint, rigid_body_of
from greenroom.features.rigid.outlines import fault_of
from greenroom.features.rigid.rigid_body import RigidBody
from greenroom.player.pacing import STEP
from greenroom.scene import geometry, properties
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.tree import subtree

from .bodies import give_shape, is_solid, parts_of

MOST_STEPS = round(20 / STEP)
_CALM, _CALM_STEPS = 1e-4, 20
"""The fall is over when no number of any matrix has changed by this much a step, for this many steps."""
_UNMOVED = 5e-3
"""The solver lets resting bodies sink a little. A change below this is not worth an edit."""
_REACH = 30.0
"""Metres to each side within which things without colliders are made solid."""
_SPIN_DAMPING = 2.0
"""Without it a ball would roll on for minutes."""


class Fall:
    def __init__(self, document: Document, tops: list[GameObject]) -> None:
        self.document, self.steps = document, 0
        self.lost: list[GameObject] = []
        """What found nothing to land on, and so stays where it was."""
        self._copy, self._calm = playing_copy(document), 0
        graph = self._copy.graph
        with graph.listening(None), collector_paused():
            for obj in filter(None, map(graph.objects.get, document.hidden)):
                obj.active = False
            for character in graph.tables.of(Body):
                character.enabled = False
            self._bodies = [each for top in tops for each in self._release(graph.objects[top.id])]
            self._hold_the_rest()
            self._floor = self._make_scenery_solid() if self._bodies else 0.0
        self._start = self._last = self._matrices()

    @property
    def count(self) -> int:
        return len(self._bodies)

    @property
    def is_at_rest(self) -> bool:
        return self._calm >= _CALM_STEPS or not self._bodies

    @property
    def is_over(self) -> bool:
        return self.is_at_rest or self.steps >= MOST_STEPS

    def _release(self, top: GameObject) -> Iterator[GameObject]:
        """Ready the bodies that an object consists of: itself, and any below it. Yields them, parents first."""
        for obj in subtree(top) if top.active_in_hierarchy else ():
            body = obj.get(RigidBody)
            if obj is not top and not (body and body.enabled and obj.active_in_hierarchy):
                continue
            owned = [each for part in parts_of(obj) for each in components_of(part).values()]
            if any(isinstance(each, Surface) for each in owned):
                continue
            for each in owned:
                if isinstance(each, Collider2D | Collider3D) and not (each.enabled and each.solid):
                    each.object.remove(each)
                elif isinstance(each, Collider2D | Collider3D):
                    each.collides_with = None
                elif isinstance(each, GeneratedCollider):
                    each.collide = True
            if give_shape(obj) and not fault_of(obj):
                body = body or obj.add(RigidBody(lock_rotation="xyz" if obj.get(Body) else "none"))
                body.enabled, body.gravity_scale, body.bounce = True, 1.0, 0.0
                body.velocity = body.angular_velocity = (0, 0, 0)
                body.angular_damping = max(body.angular_damping, _SPIN_DAMPING)
                yield obj

    def _hold_the_rest(self) -> None:
        tables, falling = self._copy.graph.tables, set(self._bodies)
        for body in tables.of(RigidBody):
            body.enabled = body.object in falling
        for joint in tables.of(Joint):
            joint.motor_force, joint.break_force, joint.break_torque = 0.0, None, None
            if rigid_body_of(joint.object) is rigid_body_of(state_of(joint).other_side()):
                joint.enabled = False

    def _make_scenery_solid(self) -> float:
        """Give colliders to what is only visible. Returns the height below which nothing can land."""
        copy = self._copy
        space, pieces = copy.simulation.system(Collisions).space, copy.engine.spatial.pieces()
        space.refresh()
        own = space.boxes[[proxy for obj in self._bodies for proxy in space.carried.get(obj.id, ())], :6]
        own = own.reshape(-1, 2, 3)
        flat = any(part.get(Collider2D) for obj in self._bodies for part in parts_of(obj))
        low, high, boxes = own[:, 0].min(axis=0) - _REACH, own[:, 1].max(axis=0) + _REACH, pieces.boxes
        sides = [0] if flat else [0, 2]
        near = ((boxes[:, 1] > low) & (boxes[:, 0] < high))[:, sides].all(axis=1) & (boxes[:, 0, 1] < high[1])
        shown = [
            (copy.engine.spatial.piece(pieces, at)[0].component, boxes[at]) for at in np.flatnonzero(near).tolist()
        ]
        for component, box in shown:
            obj = component.object
            if isinstance(component, GeneratedCollider):
                component.collide = True
            elif rigid_body_of(obj) or _is_covered(obj):
                continue
            elif isinstance(component, MeshRenderer):
                if obj.get(Collider3D):
                    obj.remove(Collider3D)
                obj.add(Collider3D(shape="mesh"))
            elif flat and not obj.get(Collider2D) and not _is_backdrop(box, own) and (made := sprite_collider(obj)):
                obj.add(made).fit()
        space.refresh()
        bottoms = np.append(space.boxes[:, 1], boxes[:, 0, 1])
        return float(bottoms[np.isfinite(bottoms)].min() - np.ptp(own[:, :, :2], axis=1).max() - 1)

    def _matrices(self) -> Floats:
        transforms = self._copy.graph.transforms
        transforms.propagate()
        return transforms.columns.world[[row_of(each) for each in self._bodies]]

    def step(self) -> None:
        """Only the solver runs: no script, animation or timer."""
        with self._copy.graph.listening(None):
            self._copy.simulation.system_for(RigidBody).update(STEP)
            now = self._matrices()
            self.steps += 1
            self._calm = self._calm + 1 if np.abs(now - self._last).max(initial=0) < _CALM else 0
            # The origin may be far from the shape, so a body must also have dropped.
            gone = (now[:, 1, 3] < self._floor) & (now[:, 1, 3] < self._start[:, 1, 3] - 1)
            if gone.any():
                gone &= [is_gone and self._is_below(obj) for obj, is_gone in zip(self._bodies, gone, strict=True)]
                for at in np.flatnonzero(gone).tolist():
                    self.lost.append(self.document.graph.objects[self._bodies[at].id])
                    self._bodies[at].require(RigidBody).enabled = False
                self._bodies = [each for each, is_gone in zip(self._bodies, gone, strict=True) if not is_gone]
            self._start, self._last = self._start[~gone], now[~gone]

    def _is_below(self, obj: GameObject) -> bool:
        return (bounds := obj.bounds) is None or bounds[1].y < self._floor

    def _changes(self) -> Iterator[tuple[GameObject, str, Any]]:
        moved = np.abs(self._last - self._start) > _UNMOVED
        for at in np.flatnonzero(moved.any(axis=(1, 2))).tolist():
            fallen = self._bodies[at]
            obj = self.document.graph.objects[fallen.id]
            # What has only dropped keeps its exact angles.
            for name in TRANSFORM_FIELDS if moved[at, :, :3].any() else ("position",):
                old, new = (properties.read(each, OBJECT, name) for each in (obj, fallen))
                if name == "rotation":
                    yield obj, name, geometry.rotation_like(geometry.rotation_matrix(new), old)
                elif max(abs(one - other) for one, other in zip(old, new, strict=True)) > 1e-5:
                    yield (
                        obj,
                        name,
                        tuple(a if abs(a - b) < 1e-4 else round(b, 5) for a, b in zip(old, new, strict=True)),
                    )

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Pose the edited scene as the copy now stands, for one picture."""
        changes = list(self._changes())
        kept = [(obj, name, properties.authored(obj, OBJECT, name)) for obj, name, _ in changes]
        for obj, name, value in changes:
            properties.pose(obj, OBJECT, name, value)
        try:
            yield
        finally:
            for obj, name, value in kept:
                properties.restore(obj, OBJECT, name, value)

    def keep(self) -> None:
        with self.document.history.step("Fall into place"):
            changes = list(self._changes())
            for obj, name, value in changes:
                properties.edit(obj, OBJECT, name, value)
            self._keep_joints({obj.id for obj, _, _ in changes})

    def _keep_joints(self, moved: set[int]) -> None:
        """A lid that has fallen shut keeps its range."""
        for fallen in self._copy.graph.tables.of(Joint):
            state = state_of(fallen)
            bodies = filter(None, map(rigid_body_of, (fallen.object, state.other_side())))
            if any(body.object.id in moved for body in bodies):
                joint = self.document.graph.objects[fallen.object.id].require(Joint)
                for name in AT_ZERO:
                    if state.stored(name) != state_of(joint).stored(name):
                        setattr(joint, name, state.stored(name))


def _is_covered(obj: GameObject) -> bool:
    """Whether it is solid, or part of a model whose root has the collider."""
    if is_solid(obj):
        return True
    while (parent := obj.parent) is not None and parent.parent is not None:
        if (above := parent.get(Collider3D)) and above.enabled and above.solid and not parent.get(MeshRenderer):
            return True
        obj = parent
    return False


def _is_backdrop(box: Floats, falling: Floats) -> bool:
    """A sprite that a falling one overlaps by half its height is behind it, and no floor."""
    across = (box[0, 0] < falling[:, 1, 0]) & (box[1, 0] > falling[:, 0, 0])
    return bool((across & (box[1, 1] > falling[:, :, 1].mean(axis=1)) & (box[0, 1] < falling[:, 1, 1])).any())
