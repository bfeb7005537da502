"""The editor's camera, which orbits a target. It is not part of the scene."""

from functools import cached_property
from math import cos, radians, sin, tan

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from greenroom.scene.columns import Floats
from greenroom.spatial.bounds import corners

from .lens import Lens

FOV = 50.0
SIDES = {
    "Front": (0.0, 0.0),
    "Back": (180.0, 0.0),
    "Right": (90.0, 0.0),
    "Left": (-90.0, 0.0),
    "Top": (0.0, -90.0),
    "Bottom": (0.0, 90.0),
}
"""The yaw and pitch of each axis-aligned view."""
NEAREST, FURTHEST = 1e-3, 1e7
_REACH = 1e12
_GLIDE_SECONDS = 0.18
_FROM_A_POINT = 6.0


class Pose(Struct, frozen=True, dict=True, rename={"is_2d": "flat"}):
    """Stored in the settings, for each scene."""

    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    yaw: float = 35.0
    pitch: float = -25.0
    distance: float = 16.0
    orthographic: bool = False
    is_2d: bool = False
    """2D mode: an orthographic view of the XY plane. Yaw and pitch are preserved for the return to 3D."""
    orbits_in_perspective: bool = False
    """Whether it is orthographic only for an axis-aligned view, so that the next orbit returns to perspective."""

    @cached_property
    def axes(self) -> Floats:
        yaw, pitch = (0.0, 0.0) if self.is_2d else (radians(self.yaw), radians(self.pitch))
        right, level = np.array([cos(yaw), 0, -sin(yaw)]), np.array([sin(yaw), 0, cos(yaw)])
        up = np.array([0.0, 1, 0])
        axes = np.array([right, up * cos(pitch) + level * sin(pitch), level * cos(pitch) - up * sin(pitch)])
        return np.where(np.abs(axes) < 1e-15, 0.0, axes)

    @property
    def eye(self) -> Floats:
        eye: Floats = self.axes[2] * self.distance + self.target
        return eye

    @property
    def parallel(self) -> bool:
        return self.orthographic or self.is_2d

    @property
    def side(self) -> str:
        """The name of the axis-aligned view that this pose matches, or ""."""
        return next((name for name, angles in SIDES.items() if angles == (self.yaw, self.pitch)), "")

    def aimed(self, target: Floats, distance: float | None = None) -> "Pose":
        """This pose with a new target and distance, clamped so that extreme values cannot make the view unusable."""
        x, y, z = np.nan_to_num(target).clip(-_REACH, _REACH).tolist()
        return replace(self, target=(x, y, z), distance=min(FURTHEST, max(distance or self.distance, NEAREST)))

    def turned(self, yaw: float, pitch: float) -> "Pose":
        return replace(self, yaw=(self.yaw + yaw + 180) % 360 - 180, pitch=min(max(self.pitch + pitch, -90.0), 90.0))


class EditorCamera:
    def __init__(self, pose: Pose | None = None) -> None:
        self.pose = self.goal = self._left = pose or Pose()
        self._share = 1.0

    @property
    def gliding(self) -> bool:
        return self._share < 1

    def jump(self, pose: Pose) -> None:
        self.pose, self.goal, self._share = pose, pose, 1.0

    def glide(self, pose: Pose) -> None:
        self._left, self.goal, self._share = self.pose, pose, 0.0

    def advance(self, seconds: float) -> None:
        self._share = min(self._share + seconds / _GLIDE_SECONDS, 1.0)
        left, goal, rest = self._left, self.goal, (1 - self._share) ** 3
        if not self.gliding:
            self.pose = goal
            return
        target = np.array(goal.target) * (1 - rest) + np.array(left.target) * rest
        between = goal.aimed(target, goal.distance * (left.distance / goal.distance) ** rest)
        self.pose = between.turned(((left.yaw - goal.yaw + 180) % 360 - 180) * rest, (left.pitch - goal.pitch) * rest)

    def lens(self, corner: Floats, size: Floats) -> Lens:
        pose = self.pose
        far = max(pose.distance * 200, 1000.0) if pose.parallel else max(pose.distance * 1000, 10_000.0)
        # An orthographic view also shows what is behind the camera, or zooming in would clip the scene.
        near = -far if pose.parallel else pose.distance / 100
        height = 2 * pose.distance * tan(radians(FOV) / 2)
        return Lens(pose.eye, pose.axes, pose.parallel, FOV, height, near, far, corner, size)

    def orbit(self, yaw: float, pitch: float) -> None:
        if self.goal.orbits_in_perspective:
            self.set_orthographic(False)
        self.jump(self.goal.turned(yaw, pitch))

    def look(self, yaw: float, pitch: float) -> None:
        """Rotate about the camera's own position."""
        turned = self.goal.turned(yaw, pitch)
        self.jump(turned.aimed(self.goal.eye - turned.axes[2] * turned.distance))

    def shift(self, offset: Floats) -> None:
        self.jump(self.goal.aimed(offset + self.goal.target))

    def zoom(self, factor: float, anchor: Floats) -> None:
        """Scale the distance to `anchor`, which stays at the same place on screen."""
        pose = self.goal
        if not pose.parallel:
            # The target moves to the anchor's depth, so that zooming never stalls short of it.
            depth = max(float((pose.eye - anchor) @ pose.axes[2]), NEAREST)
            pose = pose.aimed(pose.eye - pose.axes[2] * depth, depth)
        factor = min(max(factor, NEAREST / pose.distance), FURTHEST / pose.distance)
        self.jump(pose.aimed(anchor + (pose.target - anchor) * factor, pose.distance * factor))

    def framing(self, box: Floats, aspect: float, share: float) -> Pose:
        """The pose in which a box fills `share` of the view, seen from the current direction."""
        centre, slope = box.mean(axis=0), tan(radians(FOV) / 2) * share
        local = (corners(box) - centre) @ self.goal.axes.T
        distances = (np.abs(local[:, :2]) / (slope * aspect, slope)).max(axis=1)
        return self.goal.aimed(
            centre, float((distances + local[:, 2] * (not self.goal.parallel)).max()) or _FROM_A_POINT
        )

    def show_side(self, name: str) -> None:
        """Switch to an axis-aligned orthographic view. If it was in perspective, the next orbit restores that."""
        returns, (yaw, pitch) = self.goal.orbits_in_perspective or not self.goal.orthographic, SIDES[name]
        self.glide(
            replace(self.goal, yaw=yaw, pitch=pitch, orthographic=True, is_2d=False, orbits_in_perspective=returns)
        )

    def set_orthographic(self, orthographic: bool) -> None:
        self.jump(replace(self.goal, orthographic=orthographic, is_2d=False, orbits_in_perspective=False))

    def set_2d(self, is_2d: bool) -> None:
        self.jump(replace(self.goal, is_2d=is_2d))
