"""Coins that wait to be picked up: this thread's CPU time for a step, and for one in which a coin is taken."""

import greenroom as gr

from ..harness import budget, median_cpu_ms

COINS = 10_000


def measure():
    scene = gr.Scene()
    coin = scene.create("Coin", gr.Collider3D(solid=False), gr.Reactions())
    coin.get(gr.Reactions).add({"type": "enter", "tag": "player"}, {"type": "count", "name": "coins"}, "destroy")
    for index in range(1, COINS):
        coin.clone(position=(index % 100 * 3, 0, index // 100 * 3))
    player = scene.create("Player", gr.Collider3D(), position=(0, 9, 0), tags={"player"})
    scene.step()

    def walk(frame, height):
        player.position = (frame * 3, height, 0)
        scene.step()

    yield budget(f"A step with {COINS:,} coins waiting", median_cpu_ms(lambda frame: walk(frame, 9), 60), 1)
    took = median_cpu_ms(lambda frame: walk(frame, 0), 60)
    assert scene.state == {"coins": 60}
    yield budget("A step in which one of them is taken", took, 4)
