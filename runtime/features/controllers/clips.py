"""The animators that a PlayerController plays."""

from __future__ import annotations

from greenroom.features.animation.animator3d import Animator3D
from greenroom.features.animation.playback import Playback
from greenroom.features.sprites.animator2d import Animator2D
from greenroom.scene.objects import GameObject

from .facing import parts


def animators_of(obj: GameObject) -> list[Playback]:
    return [*parts(obj, Animator3D), *parts(obj, Animator2D)]
