"""A 100 m village on hills: building its NavMesh, finding paths, and a step of 200 agents. CPU time."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from time import thread_time

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.navigation.nav_mesh import usual_settings
from greenroom.features.navigation.system import NavAgents
from greenroom.features.navigation.tiles import Meshes
from greenroom.simulation.system import warm_up

from ..harness import Row, budget, median_cpu_ms


def house():
    scene = gr.Scene()
    walls = scene.create("Walls", gr.Solid(size=(8, 3, 8)), position=(0, 1.5, 0))
    walls.create("Room", gr.Solid(size=(7.4, 3, 7.4), operation="subtract"), position=(0, -0.3, 0))
    walls.create("Doorway", gr.Solid(size=(1.2, 2.4, 9), operation="subtract"), position=(2, -0.4, 0))
    scene.create("Stairs", gr.Solid(shape="stairs", size=(1.5, 3, 4.5)), position=(-2, 1.5, 6.25))
    scene.create("Door", gr.MeshRenderer(), gr.Collider3D(), position=(2, 1.1, 3.9), scale=(1.2, 2.2, 0.1))
    for x in (-3, -1.5, 0):
        scene.create(
            None, gr.MeshRenderer(), gr.Collider3D(), position=(x, 0.4, -2.5), scale=0.8, rotation=(0, x * 20, 0)
        )
    return scene


def village(folder):
    """16 houses of two floors, a curved wall, 300 solid trees, and hills around them."""
    scene, chance, across = gr.Scene(), np.random.default_rng(0), np.linspace(-50, 50, 129)
    house().save(prefab := Path(folder) / "house.scene.json", overwrite=True)
    land = scene.create("Ground").add(gr.Landscape(resolution=129, spacing=100 / 128))
    rim = (np.maximum(np.abs(across), np.abs(across)[:, None]) - 36).clip(0, 8) / 8
    land.set_heights(rim * (1.5 + np.sin(across / 5) * np.cos(across / 6)[:, None]))
    for x, z in product((-27, -9, 9, 27), repeat=2):
        scene.instantiate(prefab, position=(x, 0, z), rotation=(0, chance.uniform(0, 360), 0))
    wall = gr.Spline(points=[(-30, 0, 39), (-10, 0, 42), (10, 0, 38), (30, 0, 41)], follow_ground=True)
    scene.create("Wall", wall, gr.SplineSweep(profile="wall"))
    spots = chance.uniform(-49, 49, (2000, 2))
    wood = scene.create("Wood").add(gr.Scatter(items=["builtin:cylinder"], solid=True))
    wood.add("cylinder", spots[np.abs(spots).max(axis=1) > 36][:300])
    scene.create("Navigation", gr.NavMesh())
    return scene


def add_agents(scene, count, *, has_body=False):
    """They patrol between places all over the village, and a quarter of them chase a player."""
    chance, player = np.random.default_rng(1), scene.create("Player", position=(0, 0, 0))
    stops = [scene.find_path((0, 0, 0), (x, 0, z), partial=True)[-1] for x, z in chance.uniform(-40, 40, (count, 2))]
    marks = [scene.create(None, position=each) for each in stops]
    agents = []
    for index, stop in enumerate(stops):
        patrol = [marks[each] for each in chance.choice(count, 3, replace=False)]
        agents.append(gr.NavAgent(patrol=patrol, target=None if index % 4 else player, sight_range=15))
        parts = [gr.Collider3D(shape="capsule", radius=0.3, height=1.8), gr.Body()] if has_body else []
        scene.create(
            None, agents[-1], gr.MeshRenderer(), *parts, position=np.add(stop, (0, 0.9 if has_body else 0.5, 0))
        )
    return player, agents


def step_costs(scene, steps, *, has_body):
    """The cost of each whole step, and of the agents' system in it."""
    (player, agents), whole, own = add_agents(scene, 200, has_body=has_body), [], []
    system = engine_of(scene).simulation.system(NavAgents)

    def timed(costs, work, *arguments):
        start = thread_time()
        work(*arguments)
        costs.append((thread_time() - start) * 1000)

    system.update = partial(timed, own, system.update)
    for step in range(steps):
        player.position = (18 * np.sin(step / 200), 0, 0)
        timed(whole, scene.step)
    assert sum(np.linalg.norm(each.velocity) > 1 for each in agents) > 160
    assert any(each.activity == "chasing" for each in agents)
    return whole, own


def measure():
    warm_up(wait=True)
    with tempfile.TemporaryDirectory() as folder:
        scene = village(folder)
        engine, start = engine_of(scene), thread_time()
        (meshes := engine.simulation.helper(Meshes)).refresh()
        tiles = meshes.of(usual_settings(engine.graph))
        for key in product(range(-8, 8), repeat=2):
            tiles.build(key)
        yield budget("Build the NavMesh of a 100 m village", (thread_time() - start) * 1000, 2000)
        assert tiles.builds == 256
        ends = np.random.default_rng(2).uniform(-35, 35, (100, 2, 3)) * (1, 0, 1)
        yield budget("find_path across it", median_cpu_ms(lambda index: scene.find_path(*ends[index]), 100), 4)
        door = scene.find_all("Door")[5]

        def slide(frame):
            door.position = (2, 1.1 + frame / 10, 3.9)
            scene.find_path(door, door)

        yield budget("Rebuild where a door moved", median_cpu_ms(slide, 20), 16)
        costs = step_costs(scene.copy(), 600, has_body=False)
        yield budget("A whole step of 200 agents: mean", np.mean(costs[0]), 4)
        yield Row("The same: 99th percentile", np.percentile(costs[0], 99), "a frame", 16.7)
        yield budget("Navigation's part of it", np.mean(costs[1]), 4)
        costs = step_costs(scene.copy(), 120, has_body=True)
        yield budget("Navigation's part, if each has a Body", np.mean(costs[1]), 4)
        yield Row("A whole step, if each has a Body", np.mean(costs[0]), "a frame", 16.7)
