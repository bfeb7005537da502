import copy
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.samples import sample_names
from greenroom.engine import engine_of
from greenroom.scene.registry import BUILT_IN, registry, resolve
from support.clips import write_robot
from support.random_edits import random_edit
from support.runs import drive

ROOT = Path(__file__).parents[2]


def sample(name):
    scene = gr.Scene.load(ROOT / "scenes" / name / f"{name}.scene.json")
    if name == "beacon":
        # Past the title, where keys do not move the player.
        scene["Title screen"].active, scene["Director"].get(gr.Timeline).autoplay = False, ""
    return scene


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("name", sample_names())
def test_every_sample_at_random_steps(name):
    is_large = name in ("beacon", "valley")
    chance, reach = random.Random(name), 25 if is_large else 140
    scene, untouched, at = sample(name), sample(name), 0
    for _ in range(1 if is_large else 3):
        taken, ahead = at + chance.randrange(reach), chance.randrange(reach // 2, reach)
        drive(scene, at, taken), drive(untouched, at, taken)
        saved, twins = scene.snapshot(), [scene.copy(), unpickled(scene)]
        at = taken + ahead
        expected = drive(untouched, taken, at)
        # Going another way first leaves behind whatever a restore might miss.
        assert drive(scene, taken, at, seed=1) != expected or name == "orrery"
        scene.restore(saved)
        for each in (scene, *twins):
            assert drive(each, taken, at) == expected


def test_snapshots_are_restored_in_any_order_and_again():
    scene, saved, ends = sample("arena"), {}, {}
    for step in range(0, 400, 80):
        saved[step] = scene.snapshot()
        ends[step] = drive(scene, step, step + 80)
    for step in (320, 0, 240, 240, 80, 320):
        scene.restore(saved[step])
        assert drive(scene, step, step + 80) == ends[step]


def test_a_pickle_continues_in_another_process(tmp_path):
    scene = sample("arena")
    drive(scene, 0, 200)
    (tmp_path / "game.pickle").write_bytes(pickle.dumps(scene.snapshot()))
    program = (
        "import pickle, sys, greenroom as gr; from support.runs import drive\n"
        "scene = gr.Scene(); scene.restore(pickle.load(open(sys.argv[1], 'rb'))); print(drive(scene, 200, 300)[0])"
    )
    command = [sys.executable, "-c", program, tmp_path / "game.pickle"]
    printed = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(drive(scene, 200, 300)[0])


def with_every_system(folder):
    """A scene in which every registered system has work to do."""
    scene = sample("platformer")
    robot = scene.instantiate(write_robot(folder), position=(0, 3, 0))
    animator = robot.get(gr.Animator3D)
    animator.play(animator.clips[0])
    scene.create("Sparks", gr.ParticleSystem(rate=200))
    scene.tween(scene["Sparks"], "position", (0, 4, 0), seconds=2)
    scene.create("Name", gr.TextBox()).require(gr.TextBox).focus()
    for each in registry().systems:
        if each.serves and not engine_of(scene).graph.tables.holds(each.serves):
            scene.create(None, BUILT_IN[each.serves]())
    drive(scene, 0, 20)
    animator.play(animator.clips[1], fade=0.5)
    drive(scene, 20, 25)
    return scene


@pytest.mark.parametrize("system", [each.target for each in registry().systems])
def test_every_registered_system_is_captured_whole(system, tmp_path):
    scene = with_every_system(tmp_path)
    simulation, cls = engine_of(scene).simulation, resolve(system)
    running, saved, twin = simulation._systems[cls], scene.snapshot(), unpickled(scene)
    assert saved.__greenroom__.frozen is None, "A system holds something that can only be captured by pickling."
    assert any(
        running in objects for _, objects, _ in saved.__greenroom__.groups if objects and type(objects[0]) is cls
    )
    expected = drive(scene, 25, 45)
    scene.restore(saved)
    assert simulation._systems[cls] is running
    assert drive(scene, 25, 45) == drive(twin, 25, 45) == expected


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_are_taken_back_exactly(seed, tmp_path):
    prefab, chance = gr.Scene(), random.Random(seed)
    prefab.create("Part", gr.MeshRenderer()).create("Tip", gr.Collider3D())
    prefab.save(inner := tmp_path / "inner.scene.json")
    (outer := gr.Scene()).instantiate(inner)
    outer.save(tmp_path / "outer.scene.json")
    sources, scene = [str(inner), str(tmp_path / "outer.scene.json")], gr.Scene()

    def edit(count):
        for _ in range(count):
            with suppress(gr.GreenroomError):
                random_edit(chance, scene, sources)

    def content(each):
        each.update_transforms()
        matrices = {obj.id: np.array(obj.world_matrix).tobytes() for obj in each.walk()}
        return engine_of(each).to_bytes(str(tmp_path / "x.scene.json")), matrices, each.stats().triangles

    moments = []
    for _ in range(4):
        edit(40)
        moments.append((scene.snapshot(), list(scene.walk()), content(scene)))
        assert content(copy.deepcopy(scene)) == content(unpickled(scene)) == moments[-1][2]
    for saved, handles, expected in chance.choices(moments, k=5):
        scene.restore(saved)
        assert list(scene.walk()) == handles
        assert content(scene) == expected
        edit(20)


@pytest.mark.parametrize("name", ["arena", "platformer"])
def test_a_renderer_follows_a_restore(name, renderer):
    scene = sample(name)
    start = scene.snapshot()
    drive(scene, 0, 150)
    saved, before = scene.snapshot(), renderer.render(scene, size=(160, 120)).color
    drive(scene, 150, 260, seed=1)
    assert (renderer.render(scene, size=(160, 120)).color != before).any()
    for way_back in (saved, unpickled(saved)):
        scene.restore(way_back)
        assert (renderer.render(scene, size=(160, 120)).color == before).all()
    # Before the first step there are no systems, so these are made anew.
    scene.restore(start)
    renderer.render(scene, size=(160, 120))
    drive(scene, 0, 150)
    assert (renderer.render(scene, size=(160, 120)).color == before).all()


def test_queries_follow_a_restore_to_before_the_first_one():
    scene = gr.Scene()
    wall = scene.create("Wall", gr.Collider3D(), position=(0, 0, -5))
    saved = scene.snapshot()
    wall.position.z = -9
    assert scene.raycast((0, 0, 0), (0, 0, -1)).distance == 8.5
    scene.restore(saved)
    assert scene.raycast((0, 0, 0), (0, 0, -1)).distance == 4.5
