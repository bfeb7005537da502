"""Finding 100 objects among 1,000 and among 100,000."""

import greenroom as gr

from ..harness import Row, best_ms


class Prop(gr.Script):
    pass


class Enemy(gr.Script):
    pass


def level(count):
    scene = gr.Scene()
    for index in range(count):
        is_enemy = index % (count // 100) == 0
        scene.create(None, Enemy() if is_enemy else Prop(), tags={"enemy" if is_enemy else "prop"})
    return scene


def query_ms(scene, query, repeats=200):
    """An enemy comes or goes before each query, so that none can repeat the last answer."""

    def change():
        spawned.destroy() if (spawned := scene.find("Spawned")) else scene.create("Spawned", Enemy(), tags={"enemy"})

    return best_ms(lambda: scene.find_all(**query), repeats, change)


def measure():
    small = level(1000)
    for name, query in {"tag": {"tag": "enemy"}, "script": {"component": Enemy}}.items():
        large = level(100_000)
        walking = best_ms(lambda scene=large: [obj for obj in scene.walk() if "enemy" in obj.tags], 3)
        yield Row(f"The first query by {name}, among 100,000", query_ms(large, query, 1), "a walk", walking)
        yield Row(f"Find 100 of them by {name}", query_ms(large, query), "among 1,000", query_ms(small, query), 0.5)
