"""Kernels that emit and simulate particles, and the layout of their arrays.

Motion is the closed-form solution for constant gravity and linear drag. A particle is therefore written once, at
birth, and its position follows from its age. One long step equals many short ones, which is how prewarming works.
Speed over life changes how far along that path a particle is, and turbulence displaces it from there, so both are
functions of its age too. Particles are numbered in order of birth, and stored in a ring buffer
whose length is a power of two.
"""

from math import cos, exp, floor, pi, sin, sqrt
from typing import Any

import numpy as np

from greenroom.core.kernel import helper, inlined, kernel

from .over_life import PARTS
from .particle_system import MAX_BURSTS

# Particle columns: position and velocity at time SINCE, then these. Times are on the emitter's NOW clock.
SINCE, BIRTH, CHANCE, PARTICLE_WIDTH = 6, 7, 8, 9
DEAD = -1
"""Replaces the emitter slot in `owners` when a particle dies."""
UNSIGNED = (1 << 24) - 1
"""Masking an index with this tells the compiler that it is not negative, which halves the time of a short loop."""

# An emitter's settings.
LOOP, DURATION, RATE, MOST, SEED, SHAPE, RADIUS, ANGLE, HOLLOW, LOCAL = range(10)
LIFETIME, LIFETIME_VARIATION, SPEED, SPEED_VARIATION, DRAG = range(10, 15)
PREWARM, AUTOPLAY, ENABLED, DESTROYS, BURST_COUNT = range(15, 20)
BOX, GRAVITY, TURBULENCE, EDDY_SIZE, EDDY_SPEED, BURSTS = 20, 23, 26, 27, 28, 29
SETTINGS_WIDTH = BURSTS + 2 * MAX_BURSTS
CONE, SPHERE, HEMISPHERE, CIRCLE, CUBOID, POINT = range(6)

# Emitter state columns. Particles numbered below CLEARED are dead. PULL and DRAGGED are the gravity, in the
# particles' space, and the drag in effect. BENDS counts how often those have changed.
STATUS, NOW, CLOCK, OWED, COUNT, CLEARED, BENDS, DRAGGED, PULL, ORIGIN, SERIALS = 0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 14
STREAM, BY_HAND = MAX_BURSTS, MAX_BURSTS + 1
"""Particle sources, after the bursts. Each has its own serial numbers, so their random values are independent."""
STATE_WIDTH = SERIALS + BY_HAND + 1
FRESH, STARTING, PLAYING, STOPPED, DONE = range(5)

# Spawn order columns: WAVES waves of EACH particles, SPACING seconds apart. BORN is how many of them fit.
SLOT, SOURCE, FIRST, WAVES, EACH, YOUNGEST, SPACING, BORN, TRAIL, ORDER_WIDTH = range(10)

# An emitter's pace: the integral of its speed over life at each hundredth, then whether it has such a curve.
PACED, PACE_WIDTH = PARTS + 1, 104

EDDIES = 8.0
"""Turbulence repeats after this many eddies, in space and in time, so that the GPU needs only a fraction of a turn."""
SEED_SHIFT = 0.6180339887
"""How far each seed moves the eddies along, as a share of that period."""

_SLACK = 1e-9
"""Time tolerance, so that rounding cannot move an event at the very end of a step into another step."""


@helper
def _mixed(bits: int) -> int:
    """A 32-bit hash whose products fit 63 bits, so that Python and machine integers agree."""
    bits &= 0xFFFFFFFF
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return bits ^ (bits >> 15)


@helper
def _chance(bits: int, which: int) -> float:
    return _mixed(bits + which * 0x3C6EF372) / 4294967296.0


@helper
def _motion(drag: float, time: float) -> tuple[float, float, float]:
    """Motion coefficients: after `time`, velocity is `kept * v + reach * g` and displacement `reach * v + fall * g`."""
    decay = drag * time
    if decay < 1e-4:
        reach = time * (1.0 - decay / 2.0 + decay * decay / 6.0)
        return 1.0 - drag * reach, reach, time * time * (0.5 - decay / 6.0 + decay * decay / 24.0)
    kept = exp(-decay)
    reach = (1.0 - kept) / drag
    return kept, reach, (time - reach) / drag


@helper
def _pull(settings: Any, frames: Any, slot: int, axis: int) -> float:
    """Gravity in the space that the emitter's particles are in, by Cramer's rule."""
    if not settings[slot, LOCAL]:
        return float(settings[slot, GRAVITY + axis])
    above, below, one, other = 0.0, 0.0, (axis + 1) % 3, (axis + 2) % 3
    for line in range(3):
        a, b = (line + 1) % 3, (line + 2) % 3
        across = frames[slot, a, one] * frames[slot, b, other] - frames[slot, b, one] * frames[slot, a, other]
        above += across * settings[slot, GRAVITY + line]
        below += across * frames[slot, line, axis]
    return above / below if below else 0.0


@inlined
def progress(paces: Any, slot: int, life: float) -> float:
    place = min(max(life, 0.0), 1.0) * PARTS
    part = min(int(place), PARTS - 1)
    return float(paces[slot, part] + (paces[slot, part + 1] - paces[slot, part]) * (place - part))


@inlined
def _path_time(particles: Any, deaths: Any, at: int, now: float, paces: Any, slot: int) -> float:
    """The seconds of its path that a particle has covered between SINCE and now."""
    since, birth = particles[at, SINCE], particles[at, BIRTH]
    if slot >= len(paces) or not paces[slot, PACED]:
        return float(now - since)
    life = deaths[at] - birth
    return float(life * (progress(paces, slot, (now - birth) / life) - progress(paces, slot, (since - birth) / life)))


@inlined
def _wave(turns: float) -> float:
    """A smooth wave of parabolas from -1 to 1. It is far quicker than a sine, and the same on every machine."""
    part = 2.0 * (turns - np.floor(turns)) - 1.0
    return float(4.0 * part * (1.0 - abs(part)))


@inlined
def eddy(x: float, y: float, z: float, time: float) -> tuple[float, float, float]:
    """A vector field of period 1, with each axis from -1 to 1. particles.vert has the same.

    No axis depends on its own coordinate, so the field has no divergence: it swirls particles without bunching them.
    """
    return (
        0.65 * _wave(7.0 * y + 4.0 * z - 7.0 * time) + 0.35 * _wave(13.0 * z - 11.0 * y + 12.0 * time + 0.3),
        0.65 * _wave(6.0 * z - 5.0 * x + 8.0 * time + 0.6) + 0.35 * _wave(14.0 * x + 9.0 * z - 13.0 * time + 0.1),
        0.65 * _wave(5.0 * x + 6.0 * y - 9.0 * time + 0.8) + 0.35 * _wave(15.0 * y - 10.0 * x + 11.0 * time + 0.4),
    )


@inlined
def _place(
    particles: Any, deaths: Any, at: int, settings: Any, state: Any, paces: Any, slot: int
) -> tuple[float, float, float]:
    """Where a particle is now, in its emitter's space."""
    now = state[slot, NOW]
    _, reach, fall = _motion(state[slot, DRAGGED], _path_time(particles, deaths, at, now, paces, slot))
    x = particles[at, 0] + (particles[at, 3] * reach + state[slot, PULL] * fall)
    y = particles[at, 1] + (particles[at, 4] * reach + state[slot, PULL + 1] * fall)
    z = particles[at, 2] + (particles[at, 5] * reach + state[slot, PULL + 2] * fall)
    if not settings[slot, TURBULENCE]:
        return x, y, z
    push = settings[slot, TURBULENCE] * (now - particles[at, BIRTH]) / (deaths[at] - particles[at, BIRTH])
    scale, shift = 1.0 / (EDDIES * settings[slot, EDDY_SIZE]), settings[slot, SEED] * SEED_SHIFT
    time = now * settings[slot, EDDY_SPEED] / EDDIES
    a, b, c = eddy(x * scale + shift, y * scale + shift, z * scale + shift, time)
    return x + a * push, y + b * push, z + (0.0 if settings[slot, SHAPE] == CIRCLE else c * push)


@helper
def _catch_up(particles: Any, deaths: Any, at: int, state: Any, paces: Any, slot: int) -> None:
    time = _path_time(particles, deaths, at, state[slot, NOW], paces, slot)
    kept, reach, fall = _motion(state[slot, DRAGGED], time)
    for axis in range(3):
        velocity, pull = particles[at, 3 + axis], state[slot, PULL + axis]
        particles[at, axis] += velocity * reach + pull * fall
        particles[at, 3 + axis] = velocity * kept + pull * reach
    particles[at, SINCE] = state[slot, NOW]


@kernel("void(f8[:, ::1], f8[::1], i8[::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8, f8[:, ::1])")
def locate(
    particles: Any, deaths: Any, places: Any, settings: Any, state: Any, paces: Any, slot: int, points: Any
) -> None:
    """Write the positions of some of one emitter's particles to `points`."""
    for index in range(len(places)):
        x, y, z = _place(particles, deaths, places[index], settings, state, paces, slot)
        points[index, 0], points[index, 1], points[index, 2] = x, y, z


@kernel("void(f8[:, ::1], i4[::1], f8[::1], i8, i8, f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, :, ::1], b1[::1])")
def bend(
    particles: Any,
    owners: Any,
    deaths: Any,
    first: int,
    end: int,
    settings: Any,
    state: Any,
    paces: Any,
    frames: Any,
    bent: Any,
) -> None:
    """Restart particles' trajectories from their current state, where gravity or drag changed or `bent` is set."""
    any_bent = False
    for slot in range(len(frames)):
        changed = bent[slot] | (settings[slot, DRAG] != state[slot, DRAGGED])
        for axis in range(3):
            changed |= _pull(settings, frames, slot, axis) != state[slot, PULL + axis]
        bent[slot] = changed
        any_bent |= changed and state[slot, COUNT] > 0.0
    for number in range(first, end if any_bent else first):
        at = number & (len(owners) - 1)
        if owners[at] != DEAD and bent[owners[at]]:
            _catch_up(particles, deaths, at, state, paces, owners[at])
    for slot in range(len(frames)):
        if bent[slot]:
            state[slot, BENDS] += 1.0
            state[slot, DRAGGED] = settings[slot, DRAG]
            for axis in range(3):
                state[slot, PULL + axis] = _pull(settings, frames, slot, axis)


@kernel("i8(i4[::1], f8[::1], i8, i8, f8[:, ::1])")
def bury(owners: Any, deaths: Any, first: int, end: int, state: Any) -> int:
    """Mark expired and cleared particles as dead, and return the number of the oldest live one."""
    mask, number = (len(owners) - 1) & UNSIGNED, first
    while number < end:
        slot = owners[number & mask]
        if slot == DEAD:
            number += 1
            continue
        now, cleared = state[slot, NOW] + _SLACK, int(state[slot, CLEARED])
        while number < end and owners[number & mask] == slot:
            if number < cleared:
                owners[number & mask] = DEAD
            elif deaths[number & mask] <= now:
                owners[number & mask] = DEAD
                state[slot, COUNT] -= 1.0
            number += 1
    while first < end and owners[first & mask] == DEAD:
        first += 1
    return first


@kernel("i8(f8[:, ::1], f8[:, ::1], f8[::1], f8, f8[:, ::1])")
def plan(settings: Any, state: Any, times: Any, room: float, orders: Any) -> int:
    """Advance the emitters' clocks, write spawn orders for the particles that are due, and return the order count."""
    written = 0
    for slot in range(len(times)):
        time, trail = times[slot], times[slot]
        if time <= 0.0 or not STARTING <= state[slot, STATUS] <= PLAYING:
            continue
        duration, lifetime = settings[slot, DURATION], settings[slot, LIFETIME]
        if state[slot, STATUS] == STARTING:
            state[slot, STATUS], state[slot, CLOCK], state[slot, OWED], trail = PLAYING, 0.0, 0.0, 0.0
            if settings[slot, PREWARM]:
                state[slot, CLOCK] = -lifetime
                time += lifetime
        start = state[slot, CLOCK]
        now = end = state[slot, CLOCK] = start + time
        if not settings[slot, LOOP] and now + _SLACK >= duration:
            end, state[slot, STATUS] = max(duration, start), DONE
        first_order, wanted = written, 0.0
        for turn in range(int(settings[slot, BURST_COUNT]) + 1):
            source, waves, each, youngest, spacing = turn, 0.0, 1.0, 0.0, duration
            if turn < settings[slot, BURST_COUNT]:
                at, each = settings[slot, BURSTS + 2 * turn], settings[slot, BURSTS + 2 * turn + 1]
                last = (end - at - _SLACK) // duration
                waves = last - (start - at - _SLACK) // duration if at < duration else 0.0
                youngest = now - at - last * duration
            elif settings[slot, RATE] > 0.0:
                source, spacing = STREAM, 1.0 / settings[slot, RATE]
                owed = state[slot, OWED] + (end - start) * settings[slot, RATE]
                waves = (owed + 1e-6) // 1.0
                state[slot, OWED] = owed - waves
                youngest = now - end + max(owed - waves, 0.0) * spacing
            if not waves * each > 0.0:
                continue
            serial = state[slot, SERIALS + source] = (state[slot, SERIALS + source] + waves * each) % 4294967296.0
            # Skip waves that would already have expired.
            waves = min(waves, (lifetime - youngest - _SLACK) // spacing + 1.0)
            if waves > 0.0:
                orders[written, SLOT], orders[written, SOURCE] = float(slot), float(source)
                orders[written, FIRST], orders[written, TRAIL] = serial - waves * each, trail
                orders[written, WAVES], orders[written, EACH] = waves, each
                orders[written, YOUNGEST], orders[written, SPACING] = youngest, spacing
                wanted += waves * each
                written += 1
        # When capacity is short, divide it among the sources in proportion to their demand.
        free = max(min(settings[slot, MOST] - state[slot, COUNT], room, wanted), 0.0)
        room -= free
        for order in range(first_order, written):
            asked = orders[order, WAVES] * orders[order, EACH]
            orders[order, BORN] = born = min((asked / wanted * free + 0.5) // 1.0, free)
            wanted -= asked
            free -= born
    return written


@helper
def _start(settings: Any, slot: int, bits: int) -> tuple[float, float, float, float, float, float]:
    """Sample a start position in the emitter's shape and a unit direction, in the object's local space."""
    shape, radius, hollow = settings[slot, SHAPE], settings[slot, RADIUS], settings[slot, HOLLOW]
    turn, out = 2.0 * pi * _chance(bits, 1), 1.0 if hollow else _chance(bits, 2)
    cosine, sine = cos(turn), sin(turn)
    if shape == CIRCLE:
        radius *= sqrt(out)
        return cosine * radius, sine * radius, 0.0, cosine, sine, 0.0
    if shape == CONE:
        # The direction tilts outwards with distance from the cone's axis.
        lean, radius = sqrt(out) * settings[slot, ANGLE], radius * sqrt(out)
        return cosine * radius, 0.0, sine * radius, cosine * sin(lean), cos(lean), sine * sin(lean)
    lowest = cos(settings[slot, ANGLE]) if shape == CUBOID else 0.0 if shape == HEMISPHERE else -1.0
    up = 1.0 - (1.0 - lowest) * _chance(bits, 3)
    aside = sqrt(max(1.0 - up * up, 0.0))
    if shape == CUBOID:
        x = (_chance(bits, 4) - 0.5) * settings[slot, BOX]
        y = (_chance(bits, 5) - 0.5) * settings[slot, BOX + 1]
        z = (_chance(bits, 6) - 0.5) * settings[slot, BOX + 2]
        return x, y, z, cosine * aside, up, sine * aside
    radius = 0.0 if shape == POINT else radius * out ** (1.0 / 3.0)
    return cosine * aside * radius, up * radius, sine * aside * radius, cosine * aside, up, sine * aside


@kernel("i8(f8[:, ::1], i4[::1], f8[::1], i8, f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, :, ::1])")
def bear(
    particles: Any, owners: Any, deaths: Any, end: int, settings: Any, state: Any, orders: Any, frames: Any
) -> int:
    """Spawn each order's particles; `frames` maps emitter space to theirs. Return the next particle number."""
    for order in range(len(frames)):
        slot, before = int(orders[order, SLOT]), end
        born, waves, each = int(orders[order, BORN]), orders[order, WAVES], orders[order, EACH]
        key = _mixed(_mixed(int(settings[slot, SEED]) + 1) + int(orders[order, SOURCE]))
        trail = 0.0 if settings[slot, LOCAL] else orders[order, TRAIL]
        for index in range(born):
            number = floor(index * (waves * each / born))
            age = orders[order, YOUNGEST] + (waves - 1.0 - number // each) * orders[order, SPACING]
            bits = _mixed(key ^ _mixed(int(orders[order, FIRST]) + number))
            life = settings[slot, LIFETIME] * (1.0 - settings[slot, LIFETIME_VARIATION] * _chance(bits, 7))
            if age + _SLACK >= life:
                continue
            speed = settings[slot, SPEED] * (1.0 - settings[slot, SPEED_VARIATION] * _chance(bits, 8))
            x, y, z, way_x, way_y, way_z = _start(settings, slot, bits)
            at, birth = end & (len(owners) - 1), state[slot, NOW] - age
            for axis in range(3):
                a, b, c = frames[order, axis, 0], frames[order, axis, 1], frames[order, axis, 2]
                origin = frames[order, axis, 3]
                if trail > 0.0:
                    # Interpolate the emitter's position at birth, so that a fast emitter leaves an even trail.
                    origin += (state[slot, ORIGIN + axis] - origin) * min(age / trail, 1.0)
                particles[at, axis] = origin + a * x + b * y + c * z
                particles[at, 3 + axis] = (a * way_x + b * way_y + c * way_z) * speed
            particles[at, SINCE], particles[at, BIRTH], particles[at, CHANCE] = birth, birth, float(bits)
            owners[at], deaths[at] = slot, birth + life
            end += 1
        state[slot, COUNT] += end - before
    return end
