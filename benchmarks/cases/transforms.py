"""Turning a tree of 100,000 objects and settling every world matrix."""

import itertools
import json
import subprocess
from pathlib import Path

import numpy as np
from pyglm import glm

from ..harness import Row, best_ms, node_with_three
from ..trees import FAN, OFFSET, Greenroom, Panda3D, Pygfx, Threepp, agree

COUNT = 100_000
PYGFX_COUNT = 10_000
"""pygfx takes a minute to build 100,000."""
LAST_ANGLE = 33.0


def timed_turns(turn, repeats):
    """Each turn has a new angle, so that no cache can answer it. It ends at the angle that results are compared at."""
    angles = itertools.count(1.0)
    milliseconds = best_ms(lambda: turn(next(angles)), repeats)
    turn(LAST_ANGLE)
    return milliseconds


def built(engine, count=COUNT):
    tree = engine()
    tree.build(count)
    return tree


def against(work, ours, milliseconds, peer, turn, goal=None):
    theirs = timed_turns(turn, 20 if goal else 3)
    agree(ours.tip(), peer.name, peer.tip())
    return Row(work, milliseconds, peer.name, theirs, goal)


def memory_copy_ms(count):
    """A settle reads 85 bytes an object (position, quaternion, scale, parent, flag) and writes 96."""
    source = np.ones(count * (85 + 96) // 2, np.uint8)
    target = source.copy()
    return best_ms(lambda: np.copyto(target, source), 40)


def turn_and_copy_ms(tree, rounds):
    """They take turns, so that both meet the same load on the machine's memory."""
    return np.min([(timed_turns(tree.turn_root, 40), memory_copy_ms(len(tree.nodes))) for _ in range(rounds)], axis=0)


def turn_all_ms(ours, field, value_for):
    values = {}

    def turn():
        setattr(ours.batch, field, values["next"])
        ours.scene.update_transforms()

    angles = iter([*range(1, 30), LAST_ANGLE])
    return best_ms(turn, 30, lambda: values.update(next=np.tile(value_for(next(angles)), (COUNT, 1))))


def about_y(degrees):
    half = np.radians(degrees) / 2
    return 0.0, np.sin(half), 0.0, np.cos(half)


def find_and_turn(ours):
    names = [f"n{index}" for index in range(0, COUNT, 10)]

    class Plain:
        def __init__(self):
            self.rotation = glm.dvec3()

    def turn(find):
        for name in names:
            find(name).rotation.y += 0.5

    plain = {obj.name: Plain() for obj in ours.nodes}
    times = [best_ms(lambda find=find: turn(find), 15) * 1000 / len(names) for find in (ours.scene.find, plain.get)]
    return Row("`find(name).rotation.y += d`", times[0], "a dict of pyglm objects", times[1], 1 / 20, "µs")


def measure():
    ours, threepp, panda = built(Greenroom), built(Threepp), built(Panda3D)
    work, (milliseconds, copy) = "Turn the root, settle all", turn_and_copy_ms(ours, 10)
    yield against(work, ours, milliseconds, threepp, threepp.turn_root, 5)
    yield against(work, ours, milliseconds, panda, panda.turn_root)
    yield Row(work, milliseconds, "a memory copy", copy)
    large, copy = turn_and_copy_ms(built(Greenroom, COUNT * 10), 2)
    yield Row(f"{work} ({COUNT * 10:,})", large, "a memory copy", copy)
    few, pygfx = built(Greenroom, PYGFX_COUNT), built(Pygfx, PYGFX_COUNT)
    yield against(f"{work} ({PYGFX_COUNT:,})", few, timed_turns(few.turn_root, 40), pygfx, pygfx.turn_root)

    work = "Turn every object, settle all"
    milliseconds = turn_all_ms(ours, "rotation", lambda degrees: (0.0, degrees, 0.0))
    yield against(work, ours, milliseconds, threepp, threepp.turn_all, 30)
    yield against(work, ours, milliseconds, panda, panda.turn_all)
    milliseconds = turn_all_ms(ours, "quaternion_xyzw", about_y)
    if node := node_with_three():
        script, arguments = Path(__file__).parent.parent / "tree.mjs", json.dumps([COUNT, FAN, OFFSET, LAST_ANGLE])
        three = json.loads(subprocess.check_output([node, script, arguments]))
        agree(ours.tip(), "three.js", three["tip"])
        yield Row("The same by quaternion", milliseconds, "three.js", three["milliseconds"], 10)
    yield find_and_turn(ours)
