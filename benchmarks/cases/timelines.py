"""A step of 10,000 tracks or tweens that each move an object, with its world matrix. Nothing is drawn."""

import greenroom as gr

from ..harness import Row, best_ms

COUNT, STEPS = 10_000, 60
GOAL = "goal", 2.0
EASES = ("linear", "smooth", "ease_in_out", (0.4, 0, 0.2, 1))


def stepped(scene, objects, work, *goal):
    scene.step()
    before = [tuple(obj.position) for obj in objects]
    milliseconds = best_ms(scene.step, STEPS)
    assert all(tuple(obj.position) != was for obj, was in zip(objects, before, strict=True))
    return Row(work, milliseconds, *goal)


def keyed(one_timeline, eases):
    scene = gr.Scene()
    objects = [scene.create() for _ in range(COUNT)]
    for index, obj in enumerate(objects):
        holder = scene.root if one_timeline else obj
        timeline = holder.get(gr.Timeline) or holder.add(gr.Timeline(autoplay="move", loop=True))
        keys = [(time * 30, (index + time, time % 2, time**2), eases[index % len(eases)]) for time in range(4)]
        timeline.set_keys("move", obj, "position", keys)
    return scene, objects


def measure():
    yield stepped(*keyed(True, EASES[:1]), f"Step {COUNT:,} position tracks in one Timeline", *GOAL)
    yield stepped(*keyed(True, EASES), "The same with four eases, one a Bézier curve", *GOAL)
    yield stepped(*keyed(False, EASES[:1]), f"Step {COUNT:,} Timelines of one track", *GOAL)
    scene = gr.Scene()
    objects = [scene.create() for _ in range(COUNT)]
    for obj in objects:
        scene.tween(obj, "position", (1, 2, 3), seconds=100)
    yield stepped(scene, objects, f"Step {COUNT:,} tweens of a position", *GOAL)
    scene = gr.Scene()
    timeline = scene.root.add(gr.Timeline(autoplay="glow"))
    for _ in range(COUNT):
        timeline.set_keys("glow", scene.create(None, gr.Light3D()), "Light3D.intensity", [(0, 0), (100, 5)])
    yield Row(f"Step {COUNT:,} tracks of a component's field", best_ms(scene.step), *GOAL)
