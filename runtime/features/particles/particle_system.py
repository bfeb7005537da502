from collections.abc import Iterable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Protocol

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import ColorLike, Converted, ListOf, Vector3
from greenroom.scene.field_types import Asset, Color, NumberType, Range
from greenroom.scene.fields import field
from greenroom.scene.internal import living
from greenroom.scene.keyframe_types import GradientType, KeysType, KeyType
from greenroom.scene.objects import Numbers
from greenroom.scene.values import Vec3, flag, triple

from .over_life import CURVE, integral

MAX_PARTICLES = 1_000_000
"""The maximum number of live particles, in one emitter and in a whole scene."""
MAX_BURSTS = 8
_HOUR, _FAR = 3600, 1e6
_COUNT = NumberType(True, Range(0, MAX_PARTICLES))
_BURST = KeyType(NumberType(False, Range(0, _HOUR)), _COUNT, "count")
_BURST.blank = (0.0, 30)
_ROUND = ("cone", "sphere", "hemisphere", "circle")

Shape = Literal["cone", "sphere", "hemisphere", "circle", "box", "point"]
Gradient = Annotated[Converted[list[tuple[float, Any]], Iterable[tuple[float, ColorLike]]], GradientType()]
Curve = Annotated[ListOf[tuple[float, float]], CURVE]
Bursts = Annotated[ListOf[tuple[float, int]], KeysType(_BURST, 0, MAX_BURSTS)]


class _Pool(Protocol):
    def play(self, slot: int, restart: bool) -> None: ...
    def stop(self, slot: int, clear: bool) -> None: ...
    def emit(self, slot: int, count: int, position: Vec3 | None, direction: Vec3 | None) -> int: ...
    def playing(self, slot: int) -> bool: ...
    def count(self, slot: int) -> int: ...
    def positions(self, slot: int) -> Floats: ...


class ParticleSystemState(ComponentState["ParticleSystem"]):
    @property
    def pool(self) -> _Pool:
        living(self.component.object)
        return self.system.live  # type: ignore[no-any-return]

    def problems(self, assets: Assets) -> Iterator[str]:
        for time, _ in self.stored("bursts"):
            if time >= (duration := self.component.duration):
                yield f"ParticleSystem: the burst at {time:g} s never comes, as the duration is {duration:g} s."

    def extent(self, assets: Assets) -> Floats:
        """Approximate bounds of the particles, computed from the fields so that a framed view does not move."""
        emitter, world = self.component, np.array(self.component.object.world_matrix)[:3]
        life, drag = emitter.lifetime * integral(self.stored("speed_over_life"))[-1], emitter.drag
        flight = min(life, 1 / drag) if drag else life
        start = max(self.stored("box_size")) / 2 if emitter.shape == "box" else emitter.radius
        around = np.abs(world[:, :3]).max(axis=1) * (start + abs(emitter.speed) * flight + emitter.size / 2)
        around += emitter.turbulence
        fall = np.multiply(self.stored("gravity"), min(life / 2, flight) * life)
        return np.array([world[:, 3] + np.minimum(fall, 0) - around, world[:, 3] + np.maximum(fall, 0) + around])


class ParticleSystem(Component):
    """Emits camera-facing particles, for fire, smoke, sparks and rain. They leave along the object's +Y axis."""

    __slots__ = ()
    __greenroom__: ClassVar[ParticleSystemState]

    autoplay: bool = field(True, help="Play from the start, with no call to play().")
    loop: bool = field(True, help="Start again when the duration is over.")
    prewarm: bool = field(False, help="Begin as if it had been playing for a lifetime already.", when={"loop": (True,)})
    destroy_when_done: bool = field(
        False, help="Destroy the object once the duration is over and no particle is left.", when={"loop": (False,)}
    )
    duration: float = field(2.0, min=0.01, max=_HOUR, unit="s", help="How long it emits, or the length of a loop.")
    rate: float = field(20.0, min=0, max=1e7, unit="/s", help="Particles a second, evenly spaced.")
    bursts: Bursts = field([], help="Particles all at once: the time within the duration, and how many.")
    max_particles: int = field(10_000, min=1, max=MAX_PARTICLES, help="While this many are alive, no more are born.")
    seed: int = field(0, min=0, max=(1 << 31) - 1, help="Emitters with the same seed and fields do the same.")

    shape: Shape = field("cone", help="Where particles are born, and which way they leave. A circle lies in XY.")
    radius: float = field(0.1, min=0, max=_FAR, unit="m", help="Of the shape or its base.", when={"shape": _ROUND})
    box_size: Vector3 = field(
        (1, 1, 1), min=0, max=_FAR, unit="m", help="The sides of the box.", when={"shape": ("box",)}
    )
    angle: float = field(
        15.0, min=0, max=180, unit="°", help="How far from +Y they may head.", when={"shape": ("cone", "box")}
    )
    hollow: bool = field(False, help="Be born on the rim or the skin alone.", when={"shape": _ROUND})
    space: Literal["world", "local"] = field(
        "world", help="In the world they stay behind when the object moves; in local space they go with it."
    )

    lifetime: float = field(2.0, min=0.001, max=_HOUR, unit="s", help="How long a particle lives.")
    lifetime_variation: float = field(0.0, min=0, max=1, help="The most that chance takes off a lifetime, as a share.")
    speed: float = field(1.5, min=-_FAR, max=_FAR, unit="m/s", help="At birth. Below 0 they go inwards.")
    speed_variation: float = field(0.0, min=0, max=1, help="The most that chance takes off a speed, as a share.")
    speed_over_life: Curve = field([(0, 1), (1, 1)], help="Multiplies the speed along the path, from birth to death.")
    gravity: Vector3 = field(min=-_FAR, max=_FAR, unit="m/s²", help="A pull in the world's axes. It serves for wind.")
    drag: float = field(0.0, min=0, max=1000, unit="/s", help="Slows them: a second leaves exp(-drag) of their speed.")
    turbulence: float = field(0.0, min=0, max=_FAR, unit="m", help="The furthest that eddies push them off their path.")
    turbulence_size: float = field(2.0, min=0.001, max=_FAR, unit="m", help="The width of the largest eddies.")
    turbulence_speed: float = field(0.5, min=0, max=1000, unit="/s", help="How often the eddies change. 0 holds them.")

    size: float = field(0.25, min=0, max=_FAR, unit="m", help="The width and height of a particle.")
    size_variation: float = field(0.0, min=0, max=1, help="The most that chance takes off a size, as a share.")
    size_over_life: Curve = field([(0, 1), (1, 1)], help="Multiplies the size, from birth at 0 to death at 1.")
    color: Color = field((1, 1, 1, 1), help="Multiplies the texture.")
    color_over_life: Gradient = field(
        [(0, (1, 1, 1, 1)), (1, (1, 1, 1, 0))], help="Multiplies the colour, from birth at 0 to death at 1."
    )
    random_rotation: bool = field(False, help="Each is born at an angle of its own, and spins either way.")
    spin: float = field(0.0, min=-_FAR, max=_FAR, unit="°/s", help="Turns them anticlockwise.")
    spin_over_life: Curve = field([(0, 1), (1, 1)], help="Multiplies the spin, from birth at 0 to death at 1.")
    stretch: float = field(
        0.0, min=0, max=100, unit="s", help="If not 0, they point where they go, with a tail of this much travel."
    )

    texture: Asset = field(accepts="image", help="The picture of a particle. With none it is a soft round dot.")
    columns: int = field(1, min=1, max=256, help="Frames across the texture. They play once in a particle's life.")
    rows: int = field(1, min=1, max=256, help="Frames down the texture.")
    blend: Literal["alpha", "additive"] = field("alpha", help="Cover what is behind, or add light to it.")
    lit: bool = field(False, help="Take the scene's lights and shadows.", when={"blend": ("alpha",)})
    brightness: float = field(
        1.0, min=0, max=10_000, help="Multiplies the light. Above 1 it can bloom.", when={"blend": ("additive",)}
    )
    softness: float = field(0.0, min=0, max=_FAR, unit="m", help="They fade within this distance of what is behind.")
    order: int = field(0, min=-1_000_000, max=1_000_000, help="A higher order is drawn later, as with sprites.")

    @property
    def playing(self) -> bool:
        """Whether it is emitting. Particles may still be alive after it stops."""
        return state_of(self).pool.playing(state_of(self).slot)

    @property
    def count(self) -> int:
        """How many of its particles are alive."""
        return state_of(self).pool.count(state_of(self).slot)

    @property
    def positions(self) -> Floats:
        """The world positions of the live particles, as a read-only (count, 3) array."""
        return state_of(self).pool.positions(state_of(self).slot)

    def play(self, *, restart: bool = False) -> None:
        """Start emitting, from the start of the duration. If it is already playing, this needs `restart`."""
        state_of(self).pool.play(state_of(self).slot, flag(restart, "restart"))

    def stop(self, *, clear: bool = False) -> None:
        """Stop emitting. Live particles finish their lives, unless `clear` is set."""
        state_of(self).pool.stop(state_of(self).slot, flag(clear, "clear"))

    def emit(self, count: int = 1, *, position: Numbers | None = None, direction: Numbers | None = None) -> int:
        """Emit particles now, whether playing or not. Returns how many there was room for.

        `position` and `direction` are in world space, and replace the object's position and its +Y axis.
        """
        place = None if position is None else triple(position, "position")
        way = None if direction is None else triple(direction, "direction")
        if way is not None and not any(way):
            raise InvalidValueError("direction cannot be (0, 0, 0).")
        return state_of(self).pool.emit(state_of(self).slot, int(_COUNT.check(count, "count")), place, way)
