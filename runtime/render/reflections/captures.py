"""Captures, which are views in all directions from one point: where they are taken, and when."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from time import perf_counter
from typing import NamedTuple

import numpy as np

from greenroom.scene.columns import Floats

from ..render_pass import Mirror
from .atlas import Atlas

_PAUSE = 15
"""In the background, a face is followed by a pause of this many times what it took."""

Point = tuple[float, ...]


class Capture(NamedTuple):
    center: Point
    owner: int | None
    """The id of the object that it is for, which it leaves out. None for the camera's."""
    scene: Hashable
    """The state of the scene that it shows."""


def placed(eye: Floats, mirrors: Iterable[Mirror], most: int, scene: Hashable) -> list[Capture]:
    """One at the camera, which is in the room that is seen, and one in each of the mirrors that look largest."""
    captures = [Capture(tuple(eye.tolist()), None, scene)]
    distinct = {each.id: each for each in mirrors}.values()
    for mirror in sorted(distinct, key=lambda each: (-each.apparent_size, each.id))[:most]:
        # Towards the camera's side, which is in the open even if the mirror is half sunk in a wall.
        aside = np.where(eye < mirror.center, -1, 1) * (np.multiply(mirror.half_size, 0.25) + 0.03)
        captures.append(Capture(tuple((mirror.center + aside).tolist()), mirror.id, scene))
    return captures


class Captures:
    """What the rows of an atlas hold. The first is always the camera's."""

    def __init__(self, atlas: Atlas, rows: int) -> None:
        self.atlas = atlas
        self.held: list[Capture | None] = [None] * rows
        self._scene: object = None
        self._wanted: list[Capture] = []
        self._next_face_at = 0.0
        self.must_catch_up = False
        """Whether the next update is to be whole, even if it may lag."""
        self._taking: tuple[Capture, int] | None = None
        """A capture that is under way, and its next face."""
        self._waiting: list[int | None] = []
        """The owners of the wanted captures, in the order of their turns."""

    @property
    def pending(self) -> bool:
        return any(each not in self.held for each in self._wanted)

    def belong_to(self, scene: object) -> None:
        """Scenes may take turns on one target, and none may show the captures of another."""
        if scene is not self._scene:
            self._scene, self.held = scene, [None] * len(self.held)

    def update(self, wanted: list[Capture], draw: Callable[[Capture, int], None], may_lag: bool) -> None:
        """Take the captures that are not held yet or, if they may lag, at most one face of one."""
        now, owners = perf_counter(), [each.owner for each in wanted]
        self._wanted = wanted
        self.held = [each if each and each.owner in owners else None for each in self.held]
        self._waiting = [each for each in dict.fromkeys([*self._waiting, *owners]) if each in owners]
        missing = sorted((e for e in wanted if e not in self.held), key=lambda each: self._waiting.index(each.owner))
        if not may_lag or self.held[0] is None or self.must_catch_up:
            self._taking, self.must_catch_up = None, False
            for capture in missing:
                for face in range(6):
                    draw(capture, face)
                self._keep(capture)
        elif missing and now >= self._next_face_at:
            capture, face = self._taking if self._taking and self._taking[0].owner in owners else (missing[0], 0)
            if capture.scene != wanted[0].scene:
                # Its faces show different moments, so it must never pass for an exact one.
                capture = capture._replace(scene=None)
            draw(capture, face)
            self._taking = (capture, face + 1) if face < 5 else None
            if face == 5:
                self._keep(capture)
            self._next_face_at = now + (perf_counter() - now) * (1 + _PAUSE)

    def _keep(self, capture: Capture) -> None:
        same = [row for row, each in enumerate(self.held) if each and each.owner == capture.owner]
        row = same[0] if same else self.held.index(None, 1) if capture.owner else 0
        self.atlas.put_faces(row)
        self.held[row] = capture
        self._waiting.remove(capture.owner)
        self._waiting.append(capture.owner)
