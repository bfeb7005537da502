"""Building, saving and loading a tree, what it weighs, and how that grows. Each engine gets a process of its own."""

import gc
import tempfile
from pathlib import Path

from ..harness import Row, apart, best_ms, budget
from ..trees import Greenroom, Panda3D, Threepp, agree

COUNT = 100_000
ROUNDS = 3


def figures(engine, count):
    import psutil

    tree, process, repeats = engine(), psutil.Process(), 4 if count <= COUNT else 2
    # A small tree first, so that imports and compiled code are not counted as objects.
    tree.build(10_000)
    tree.turn_root(1.0)
    warm_up, tree = tree, engine()
    gc.collect()
    before = process.memory_info().rss
    tree.build(count)
    tree.turn_root(0.0)
    gc.collect()
    found = {"bytes": (process.memory_info().rss - before) / count, "tip": tree.tip()}
    del warm_up
    if engine is Greenroom:
        found["turn"] = best_ms(lambda: tree.turn_root(1.0), 20)
    kept = []

    def forget():
        kept.clear()
        gc.collect()

    with tempfile.TemporaryDirectory() as name:
        if engine is Threepp:
            tree.write_gltf(Path(name))
        else:
            found["save"] = best_ms(lambda: tree.save(Path(name)), repeats)
        vars(tree).pop("scene", None), vars(tree).pop("nodes")
        found["load"] = best_ms(lambda: kept.append(tree.load(Path(name))), repeats, forget)
    found["build"] = best_ms(lambda: kept[0].build(count), repeats, lambda: (forget(), kept.append(engine())))
    return found


def least_of_rounds(*contestants):
    """They take turns, so that a slow minute of the machine falls on all of them."""
    rounds = [[apart(figures, *contestant) for contestant in contestants] for _ in range(ROUNDS)]
    return [{key: min(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds, strict=True)]


def measure():
    contestants = (Greenroom, COUNT), (Threepp, COUNT), (Panda3D, COUNT), (Greenroom, COUNT * 10)
    ours, threepp, panda, large = least_of_rounds(*contestants)
    agree(ours["tip"], "threepp", threepp["tip"])
    agree(ours["tip"], "Panda3D", panda["tip"])
    yield Row("Build through `create`", ours["build"], "threepp", threepp["build"], 2)
    yield Row("Build through `create`", ours["build"], "Panda3D", panda["build"])
    yield Row("Save", ours["save"], "Panda3D", panda["save"], 1)
    yield Row("Load", ours["load"], "threepp", threepp["load"], 1)
    yield Row("Load", ours["load"], "Panda3D", panda["load"])
    yield budget("Memory an object", ours["bytes"], 650, "bytes")
    yield Row("Memory an object", ours["bytes"], "threepp", threepp["bytes"], 2, "bytes")
    yield Row("1,000,000 objects: memory", large["bytes"], "100,000", ours["bytes"] / 10, 1 / 11, "MB")
    for work in ("build", "turn", "save", "load"):
        yield Row(f"1,000,000 objects: {work}", large[work], "100,000", ours[work], 1 / 15)
