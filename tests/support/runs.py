"""Driving a scene with seeded input, and observing all that a run can differ in."""

import random

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.scene.internal import components_of
from greenroom.simulation.recording import fingerprint

KEYS = ("w", "a", "s", "d", "j", "k", "space")


def observed(scene):
    """The world matrices, time and random state, with what every component shows of its state."""
    shown = []
    for obj in scene.walk():
        for component in components_of(obj).values():
            if isinstance(component, gr.ParticleSystem):
                shown.append(component.positions.tobytes())
            elif isinstance(component, (gr.Animator2D, gr.Animator3D)):
                shown.append((component.current, component.time, component.playing, getattr(component, "frame", 0)))
            elif isinstance(component, gr.Body):
                shown.append((tuple(component.velocity), component.floor and component.floor.id, component.on_wall))
            elif isinstance(component, gr.Actions):
                shown.append(component.current)
    engine = engine_of(scene)
    return fingerprint(engine.simulation), shown, engine.to_bytes("/level.scene.json")


def run_steps(scene, steps):
    for _ in range(steps):
        scene.step()


def drive(scene, first, last, seed=0):
    """Run these steps, with keys that depend on the step's number alone. Gives each step's fingerprint, and the end."""
    prints = []
    for step in range(first, last):
        chance = random.Random(seed * 1000 + step // 15)
        for key in KEYS:
            (scene.input.press if chance.random() < (0.7 if key in "dj" else 0.3) else scene.input.release)(key)
        scene.step()
        prints.append(fingerprint(engine_of(scene).simulation))
    return prints, observed(scene)
