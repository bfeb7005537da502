"""A step in which a script fires 200 bullets and ends 200, each with a script, among few and many objects."""

import tempfile
from collections import deque

import greenroom as gr

from ..harness import Row, best_ms

BULLETS = 200


class Bullet(gr.Script):
    speed: float = 30.0

    def update(self, dt):
        self.object.position.z -= self.speed * dt


class Gun(gr.Script):
    def __init__(self, fire):
        self.fire, self.flying = fire, deque()

    def update(self, dt):
        self.flying.extend(self.fire(position=(index, 0, 0)) for index in range(BULLETS))
        while len(self.flying) > BULLETS:
            self.flying.popleft().destroy()


def step_ms(objects, way, prefab):
    scene = gr.Scene()
    nodes = [scene.root]
    for index in range(objects):
        nodes.append(nodes[index // 8].create())
    template = scene.instantiate(prefab, active=False).clone()
    fire = {
        "instantiate": lambda **initial: scene.instantiate(prefab, **initial),
        "clone": lambda **initial: template.clone(active=True, **initial),
    }[way]
    scene.create("Gun", Gun(fire))
    for _ in range(5):
        scene.step()
    milliseconds = best_ms(scene.step, 30)
    assert scene.stats().objects == objects + BULLETS + 3
    return milliseconds


def measure():
    with tempfile.TemporaryDirectory() as folder:
        bullet, prefab = gr.Scene(), f"{folder}/bullet.scene.json"
        bullet.root.add(gr.MeshRenderer(mesh="builtin:sphere"))
        bullet.root.add(Bullet())
        bullet.save(prefab)
        for way in ("instantiate", "clone"):
            few, many = (step_ms(count, way, prefab) for count in (1_000, 100_000))
            work = f"A step with 200 scripted bullets by `{way}` and 200 destroyed, among 100,000"
            yield Row(work, many, "among 1,000", few, 0.5)
