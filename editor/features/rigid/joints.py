"""Joints in the viewport and the inspector, and the commands that join the selection."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from math import atan2, cos, degrees, radians, remainder, sin
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import arc, matrix_of
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.panels.viewport.handles import stepped
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.panels.viewport.tools.gizmo import Gizmo
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em, note
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.rigid.joint import Joint, rigid_body_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.rays import AXES, unit

from .bodies import make_body, parts_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

JOINT, LIMIT, OFF = (1.0, 0.62, 0.2, 1.0), (0.35, 0.85, 1.0, 1.0), (0.6, 0.6, 0.6, 1.0)
_SIZE = 3.5
"""The length of the axis and the radius of the arcs, in font heights."""
_MAGNET = cos(radians(8))
"""A dragged axis this close to one of the object's own becomes that one."""
_KINDS = {
    "hinge": "Turns about the axis, like a door or a wheel.",
    "slider": "Moves along the axis, like a drawer or a piston.",
    "ball": "Turns any way about the anchor, like a shoulder.",
    "spring": "Pulls the anchor towards the other anchor.",
    "fixed": "Holds both sides as one, until it breaks.",
}


class _Layout:
    """Where a joint is in the world. Limits are measured on the other side, which in Play the body leaves."""

    def __init__(self, joint: Joint) -> None:
        state, obj = state_of(joint), joint.object
        self.matrix, self.other = matrix_of(obj), state.other_side()
        body = rigid_body_of(obj)
        self.is_2d = any(each.get(Collider2D) for each in parts_of(body.object if body else obj))
        own, base = state.own_frame(self.is_2d), state.zero_frame(self.is_2d)
        if state.rest and state.rest.other.alive and joint.kind != "spring":
            base = state.other_frame(state.rest)
        self.anchor, self.base = np.array(own.position), np.array(base.position)
        self.own_axes, self.axes = np.array(own.rotation).T, np.array(base.rotation).T
        self.far = None
        if self.other is not None and joint.kind == "spring":
            self.far = matrix_of(self.other) @ (*joint.other_anchor, 1)
        if self.is_2d:
            self.anchor[2] = self.base[2] = self.matrix[2, 3]
        # Zero degrees points at the body, so that the arc shows where a door will swing.
        bounds = (body.object if body else obj).bounds
        middle = np.array(bounds[0] + bounds[1]) / 2 if bounds else self.matrix[:, 3]
        _, y, z = self.own_axes @ (middle - self.anchor)
        self.zero = degrees(atan2(z, y)) if np.hypot(y, z) > 1e-4 else 0.0

    def spoke(self, angle: float) -> Floats:
        turn = radians(angle + self.zero)
        return np.asarray(self.axes[1] * cos(turn) + self.axes[2] * sin(turn))


class Joints(Overlay[Joint]):
    family = Joint

    def commands(self) -> Iterator[Command]:
        def enabled() -> bool:
            return any(each.parent and not each.get(Joint) for each in self.editor.shown.selection.objects[-1:])

        for kind in _KINDS:
            label, join = f"{kind.capitalize()} joint", partial(self._join, kind)
            yield Command("Create/Physics", label, join, icon=fa.ICON_FA_LINK, enabled=enabled, group=21)

    def _join(self, kind: Any) -> None:
        """Join the object selected last to the one before it, or else to its parent."""
        document = self.editor.shown
        *others, obj = document.selection.objects
        with document.history.step(f"Create {kind} joint"):
            if rigid_body_of(obj) is None or (others and rigid_body_of(obj) is rigid_body_of(others[-1])):
                make_body(obj)
            joint = obj.add(Joint(kind=kind))
            if others:
                joint.other = others[-1]
                if kind != "spring" and (bounds := obj.bounds):
                    nearest = np.clip(np.array(others[-1].world_position), np.array(bounds[0]), np.array(bounds[1]))
                    joint.anchor = _local(obj, nearest)
            elif kind == "spring" and (parent := state_of(joint).other_side()):
                joint.other_anchor = _local(parent, np.array(obj.world_position) + AXES[1] * 2)
            document.selection.set([obj])

    def _size(self, at: _Layout) -> float:
        return self.stage.lens.pixel_size(at.anchor) * em(_SIZE)

    def draw_selected(self, component: Joint) -> None:
        at, draw, project = _Layout(component), self.stage.debug_draw, self.stage.lens.project
        kind, size, color = component.kind, self._size(at), JOINT if component.enabled else OFF

        def line(points: Any, color: Any = color, width: float = 2.0, alpha: float = 1.0) -> None:
            draw.bold_stroke(project(np.array(points)), color, width, alpha)

        if at.far is not None:
            if np.isfinite(ends := project(np.array([at.anchor, at.far]))).all():
                draw.bold_stroke(_coil(ends) if component.stiffness else ends, color, 2.0, 1.0)
                draw.dot(ends[1], color, em(0.2))
        elif at.other is not None and at.other.parent is not None:
            line([at.anchor, matrix_of(at.other)[:, 3]], width=1.5, alpha=0.7)
            draw.dot(project(matrix_of(at.other)[:, 3]), color, em(0.14))
        line([at.anchor, at.matrix[:, 3]], width=1.0, alpha=0.5)
        if kind in ("hinge", "slider", "ball"):
            line([at.anchor - at.own_axes[0] * size * (kind != "ball"), at.anchor + at.own_axes[0] * size])
        if kind == "hinge":
            low, high = component.limits or (0, 360)
            rim = at.base + arc(at.spoke(0) * size, at.spoke(90) * size, low, high)
            if component.limits:
                for start in (0, 24):
                    draw.fill(project(np.array([at.base, *rim[start : start + 25]])), LIMIT, 0.16)
                line([at.base, *rim, at.base], LIMIT)
            else:
                line(rim, width=1.5, alpha=0.7)
            line([at.base, at.base + at.spoke(component.angle) * size], width=1.5)
        elif kind == "slider" and component.limits:
            stops = at.base + np.outer(np.array(component.limits), at.axes[0])
            line(stops, LIMIT, 3.0)
            for stop in stops:
                line([stop - at.axes[1] * size / 6, stop + at.axes[1] * size / 6], LIMIT)
        elif kind == "ball" and component.max_swing is not None:
            lean = radians(component.max_swing)
            rim = at.base + (at.axes[0] * cos(lean) + arc(at.axes[1], at.axes[2]) * sin(lean)) * size
            line(rim, LIMIT)
            for point in rim[:48:12]:
                line([at.base, point], LIMIT, 1.0)
        draw.dot(project(at.anchor), color, em(0.2))

    def draw_handles(self, component: Joint) -> None:
        at, kind, lens = _Layout(component), component.kind, self.stage.lens
        size, assign = self._size(at), partial(partial, setattr, component)
        apart = np.hypot(*(lens.project(at.anchor) - lens.project(at.matrix[:, 3])))
        # On the object's origin they would take the gizmo's clicks.
        if apart > em(1) or not isinstance(self.editor.service(Bar).tool, Gizmo):
            self._offer_point("Anchor", at.anchor, component.object, component.anchor, assign("anchor"))
            if kind == "slider" or (kind in ("hinge", "ball") and not at.is_2d):
                tip = at.anchor + at.own_axes[0] * size
                self.handles.dot("Axis", tip, partial(self._turn_axis, component, at, tip), JOINT)
        if at.far is not None and at.other is not None:
            self._offer_point("Other anchor", at.far, at.other, component.other_anchor, assign("other_anchor"))
        if kind == "ball" and (swing := component.max_swing) is not None:
            place = at.base + (at.axes[0] * cos(radians(swing)) + at.axes[1] * sin(radians(swing))) * size
            self._offer_angle("Swing", place, at.base, at.axes[:2], swing, partial(_set_swing, component))
        for end, value in enumerate(component.limits or ()) if kind in ("hinge", "slider") else ():
            name, apply = ("Lower limit", "Upper limit")[end], partial(_set_limit, component, end)
            if kind == "slider":
                self.handles.slider(name, at.base + at.axes[0] * value, at.axes[0], value, apply, LIMIT, -np.inf)
            else:
                plane = np.array([at.spoke(0), at.spoke(90)])
                self._offer_angle(name, at.base + at.spoke(value) * size, at.base, plane, value, apply)

    def _follow(self, point: Floats, normal: Floats, apply: Callable[[Floats], str]) -> Drag:
        """Drag a point in a plane. `apply` takes where it is now, and returns the readout."""
        stage, grip = self.stage, self.stage.ray.on_plane(point, normal)

        def update() -> None:
            if drag.moved and grip is not None and (now := stage.ray.on_plane(point, normal)) is not None:
                stage.readout = apply(point + now - grip)

        drag = Drag("", update)
        return drag

    def _offer_point(self, name: str, point: Floats, obj: GameObject, value: Any, assign: Callable[..., None]) -> None:
        def move(to: Floats) -> str:
            # A perspective view has no plane of its own, so take the object's that faces it most.
            step, shift = self.handles.step_at(point), np.linalg.pinv(axes) @ (to - point)
            steps = step / np.maximum(np.linalg.norm(axes, axis=0), 1e-9)
            steps = steps if self.stage.snapping else 10.0 ** np.floor(np.log10(steps))
            moved = [stepped(a + b, c) if abs(b) > 1e-9 else a for a, b, c in zip(start, shift, steps, strict=True)]
            assign(moved)
            return f"{name}  {', '.join(f'{each:g}' for each in moved)}"

        axes, start = matrix_of(obj)[:, :3], list(value)
        normals = unit(np.cross(axes.T[[1, 2, 0]], axes.T[[2, 0, 1]]))
        normal = normals[np.abs(normals @ self.stage.lens.towards_eye(point)).argmax()]
        self.handles.dot(name, point, partial(self._follow, point, normal, move), JOINT)

    def _turn_axis(self, joint: Joint, at: _Layout, tip: Floats) -> Drag:
        facing, radius = self.stage.lens.towards_eye(at.anchor), float(np.linalg.norm(tip - at.anchor))
        side = 1 if (tip - at.anchor) @ facing >= 0 else -1

        def turn(to: Floats) -> str:
            flat = to - at.anchor - facing * ((to - at.anchor) @ facing)
            way = flat + facing * side * np.sqrt(max(radius**2 - flat @ flat, 0)) * (not at.is_2d)
            axis = unit(np.linalg.pinv(at.matrix[:, :3]) @ way) * state_of(joint).handedness(at.is_2d)
            if np.abs(axis).max() > _MAGNET or self.stage.snapping:
                axis = np.sign(axis) * AXES[np.abs(axis).argmax()]
            if axis.any():
                joint.axis = (axis.round(3) + 0.0).tolist()
            return f"Axis  {', '.join(f'{each:g}' for each in joint.axis)}"

        return self._follow(tip, facing, turn)

    def _offer_angle(
        self, name: str, place: Floats, centre: Floats, plane: Floats, value: float, apply: Callable[[float], float]
    ) -> None:
        def turn(to: Floats) -> str:
            nonlocal value
            x, y = plane @ (to - centre)
            # Follow the mouse round, so that passing 180° does not jump to the other end.
            value += remainder(degrees(atan2(y, x)) - value, 360)
            return f"{name}  {apply(stepped(value, stage.preferences.turn_step if stage.snapping else 1)):g}°"

        stage, normal = self.stage, np.cross(*plane)
        if abs(normal @ stage.lens.towards_eye(centre)) > 0.05:
            self.handles.dot(name, place, partial(self._follow, place, normal, turn), LIMIT)


def _local(obj: GameObject, point: Floats) -> list[float]:
    matrix = matrix_of(obj)
    return list(((np.linalg.pinv(matrix[:, :3]) @ (point - matrix[:, 3])).round(6) + 0.0).tolist())


def _set_limit(joint: Joint, end: int, value: float) -> float:
    limits, widest = list(joint.limits or (0, 0)), 180 if joint.kind == "hinge" else np.inf
    limits[end] = min(max(value, limits[0]), widest) if end else max(min(value, limits[1]), -widest)
    joint.limits = limits
    return limits[end]


def _set_swing(joint: Joint, value: float) -> float:
    joint.max_swing = swing = min(max(value, 0), 180)
    return swing


def _coil(ends: Floats) -> Floats:
    """A zigzag between two pixels."""
    run = ends[1] - ends[0]
    side = np.array([run[1], -run[0]]) * em(0.35) / max(float(np.hypot(*run)), 1e-9)
    shares, swings = [0, *np.linspace(0.15, 0.85, 14), 1], [0, 0, *(1, -1) * 6, 0, 0]
    return np.asarray(ends[0] + np.outer(shares, run) + np.outer(swings, side))


def draw_joint(editor: Editor, joints: list[Joint]) -> None:
    if len(joints) > 1:
        return
    joint = joints[0]
    other = state_of(joint).other_side()
    held = (
        "nothing, as the other object is gone" if other is None else repr(other.name) if other.parent else "the world"
    )
    note(f"{_KINDS[joint.kind]} It holds on to {held}.")
    if editor.playing and joint.kind in ("hinge", "slider", "spring"):
        note(f"Now at {joint.angle:.1f}°" if joint.kind == "hinge" else f"Now at {joint.distance:.3f} m")
        return
    if not any(joint.anchor) and isinstance(editor.service(Bar).tool, Gizmo):
        note("Choose the Select tool (Q) to drag the anchor.")
