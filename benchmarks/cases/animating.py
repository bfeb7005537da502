"""A step of many animators, each at its own time. Nothing is drawn."""

import json
import subprocess
import tempfile
from pathlib import Path

import greenroom as gr
from greenroom.features.sprites.quads import SpriteQuads

from ..harness import Row, best_ms, node_with_three
from ..models import write_dancer
from ..trees import agree

CHARACTERS, SPRITES, STEPS = 500, 10_000, 60
FRAME = "a frame at 60 Hz", 1000 / 60


def characters(folder):
    scene, dancer = gr.Scene(), write_dancer(folder / "dancer.gltf")
    starts = [index * 2 / CHARACTERS for index in range(CHARACTERS)]
    animators = [scene.instantiate(dancer).get(gr.Animator3D) for _ in starts]
    for animator, start in zip(animators, starts, strict=True):
        animator.play("Sway")
        animator.time = start
    work, milliseconds = f"Step {CHARACTERS} characters of 30 bones", best_ms(scene.step, STEPS)
    yield Row(work, milliseconds, *FRAME, 4)
    if node := node_with_three():
        script, arguments = Path(__file__).parent.parent / "crowd.mjs", json.dumps([str(dancer), starts, STEPS])
        three = json.loads(subprocess.check_output([node, script, arguments]))
        agree(tuple(animators[-1].targets[-1].world_position), "three.js", three["tip"])
        yield Row(work, milliseconds, "three.js", three["milliseconds"])
    for animator in animators:
        animator.play("Sway", fade=10, restart=True)
    yield Row("The same, all in a cross-fade", best_ms(scene.step, STEPS), *FRAME)


def sprites():
    scene = gr.Scene()
    for index in range(SPRITES):
        animator = scene.create(None, gr.Sprite(), gr.Animator2D(columns=4, rows=4)).get(gr.Animator2D)
        animator.play()
        animator.time = index / SPRITES
    quads = SpriteQuads(scene._simulation)
    yield Row(
        f"Step {SPRITES:,} sprites, and pack their quads", best_ms(lambda: (scene.step(), quads.sync()), STEPS), *FRAME
    )


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from characters(Path(folder))
    yield from sprites()
