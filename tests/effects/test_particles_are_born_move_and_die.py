import math
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.core.kernel import Kernel
from greenroom.features.particles import kernels, pool
from greenroom.scene.component_state import state_of

STRAIGHT_UP = {"radius": 0, "angle": 0}


def emitter(scene=None, pose=None, **fields):
    return (scene or gr.Scene()).create(None, gr.ParticleSystem(**fields), **pose or {}).get(gr.ParticleSystem)


def run(particles, steps, dt=1 / 60):
    for _ in range(steps):
        particles.scene.step(dt)
    return particles


def test_the_rate_spaces_births_evenly_and_the_lifetime_ends_them():
    jet = run(emitter(rate=25, lifetime=1, speed=2, **STRAIGHT_UP), 60)
    assert jet.positions[:, 1] == approx(np.arange(25)[::-1] * 2 / 25)
    assert run(jet, 200).count == 25


def test_bursts_come_once_a_loop_and_a_single_round_ends():
    bursts = {"rate": 0, "bursts": [(0, 5), (0.5, 2)], "duration": 1, "lifetime": 100}
    looping, single = emitter(**bursts), emitter(loop=False, **bursts)
    assert [run(looping, steps).count for steps in (1, 29, 1, 29, 1, 60)] == [5, 5, 7, 7, 12, 19]
    assert (run(single, 59).playing, run(single, 1).playing, run(single, 100).count) == (True, False, 7)
    single.play()
    assert run(single, 1).count == 12


@pytest.mark.parametrize("space", ["world", "local"])
@pytest.mark.parametrize("drag", [0, 1e-6, 0.7, 40])
def test_motion_agrees_with_a_fine_integration_even_when_the_forces_change(space, drag):
    pose = {"rotation": (0, 0, -90), "scale": (3, 2, 1), "position": (5, 0, 1)}
    shot = emitter(None, pose, rate=0, speed=4, gravity=(0, -9.8, 1), drag=drag, lifetime=9, space=space, **STRAIGHT_UP)
    shot.emit()
    position, velocity = np.array([5.0, 0, 1]), np.array([8.0, 0, 0])
    for _ in range(2):
        run(shot, 5, 0.1)
        gravity, slowing, dt = np.array(shot.gravity), shot.drag, 0.5 / 500
        for _ in range(500):
            halfway = velocity + (gravity - slowing * velocity) * dt / 2
            position, velocity = position + halfway * dt, velocity + (gravity - slowing * halfway) * dt
        assert shot.positions[0] == approx(position, abs=1e-3)
        shot.gravity, shot.drag = (2, 3, 0), drag + 1


def test_each_shape_fills_its_own_space_evenly_and_aims_its_own_way():
    def born(**fields):
        cloud = emitter(rate=0, radius=2, speed=1, **fields)
        cloud.emit(600)
        start = cloud.positions
        return start, run(cloud, 1, 1).positions - start

    def lengths(points):
        return np.linalg.norm(points, axis=1)

    start, way = born(shape="sphere")
    assert np.median(lengths(start)) == approx(2 * 0.5 ** (1 / 3), abs=0.06)
    assert way == approx(start / lengths(start)[:, None])
    assert way.mean(axis=0) == approx([0, 0, 0], abs=0.08)
    start, way = born(shape="hemisphere", hollow=True)
    assert lengths(start) == approx(2) and start[:, 1].min() >= 0
    start, way = born(shape="circle")
    assert np.median(lengths(start)) == approx(2 * 0.5**0.5, abs=0.08) and not (start + way)[:, 2].any()
    start, way = born(shape="cone", angle=30, hollow=True)
    assert lengths(start) == approx(2) and way[:, 1] == approx(math.cos(math.radians(30)))
    start, way = born(shape="box", box_size=(2, 4, 6), angle=60)
    assert np.abs(start).max(axis=0) == approx([1, 2, 3], abs=0.05)
    assert (way[:, 1].min(), way[:, 1].mean()) == approx((0.5, 0.75), abs=0.02)
    start, way = born(shape="point", speed_variation=0.25)
    assert not start.any() and (lengths(way).min(), lengths(way).max()) == approx((0.75, 1), abs=0.01)


def test_in_the_world_they_leave_an_even_trail_and_in_local_space_they_follow():
    scene = gr.Scene()
    trail, carried = (emitter(scene, rate=4, speed=0, radius=0, space=each) for each in ("world", "local"))
    scene.step(1e-3)
    trail.object.position = carried.object.position = (8, 0, 0)
    scene.step(1)
    assert trail.positions[:, 0] == approx([2, 4, 6, 8], abs=0.01)
    assert carried.positions[:, 0] == approx([8] * 4)


def busy(seed=0):
    scene, fields = gr.Scene(), {"lifetime": 0.3, "lifetime_variation": 0.5, "drag": 2, "gravity": (0, -3, 0)}
    shapes = ("cone", "sphere", "hemisphere", "circle", "box", "point")
    fields |= {"rate": 100, "bursts": [(0.1, 9)], "duration": 0.25, "seed": seed}
    return scene, [
        emitter(scene, shape=shape, space=("world", "local")[index % 2], **fields) for index, shape in enumerate(shapes)
    ]


def bits(emitters):
    return [each.positions.tobytes() for each in emitters]


def test_a_seed_gives_the_same_bits_whether_or_not_anyone_looks(renderer):
    runs = []
    for seed, looking in ((0, False), (0, True), (1, False)):
        scene, emitters = busy(seed)
        for step in range(30):
            if looking and step % 10 == 0:
                renderer.render(scene, (8, 8), quality="low", mode="unlit")
            emitters[1].object.rotation.z += 5
            scene.step()
        runs.append(bits(emitters))
    assert runs[0] == runs[1]
    assert all(ours != theirs for ours, theirs in zip(runs[0], runs[2], strict=True))


def test_python_and_compiled_kernels_give_the_same_bits(monkeypatch):
    runs, ordinary = [], Kernel.__call__
    for choose in (lambda kernel: kernel.interpreted, Kernel.compiled):

        def call(kernel, work, *arguments, choose=choose):
            ours = kernel in vars(kernels).values()
            return choose(kernel)(*arguments) if ours else ordinary(kernel, work, *arguments)

        monkeypatch.setattr(Kernel, "__call__", call)
        scene, emitters = busy()
        for _ in range(30):
            emitters[1].object.rotation.z += 5
            scene.step()
        runs.append(bits(emitters))
    assert runs[0] == runs[1] and all(runs[0])


def test_one_long_step_ends_where_many_short_ones_do():
    (_, short), (_, long) = busy(), busy()
    run(short[0], 45), run(long[0], 1, 0.75)
    for one, other in zip(short, long, strict=True):
        assert one.count > 10
        assert np.sort(one.positions, axis=0) == approx(np.sort(other.positions, axis=0))


def test_prewarming_starts_full():
    assert run(emitter(rate=30, lifetime=3, prewarm=True), 1).count == 90


def test_a_script_plays_stops_and_emits_and_particles_run_between_its_hooks():
    seen = []

    class Watcher(gr.Script):
        def update(self, dt):
            seen.append(self.object.get(gr.ParticleSystem).count)

        late_update = update

    jet = emitter(rate=60, autoplay=False, **STRAIGHT_UP)
    assert (run(jet, 5).count, jet.playing) == (0, False)
    jet.play()
    jet.object.add(Watcher())
    run(jet, 2)
    assert seen == [0, 1, 1, 2]
    jet.stop()
    assert (run(jet, 5).count, jet.playing) == (2, False)
    jet.stop(clear=True)
    assert jet.emit(2, position=(1, 2, 3), direction=(0, 0, -9)) == jet.count == 2
    assert run(jet, 1, 1).positions == approx(np.array([[1, 2, 1.5]] * 2))
    jet.space, jet.object.rotation, jet.object.position = "local", (20, 30, 40), (7, 7, 7)
    jet.emit(position=(1, 2, 3), direction=(1, 0, 0))
    assert run(jet, 1, 1).positions == approx(np.array([[2.5, 2, 3]]))
    with pytest.raises(ValueError, match="read-only"):
        jet.positions[0] = 0


def test_an_effect_that_a_step_spawns_starts_in_the_next_and_clears_itself_away():
    scene, made = gr.Scene(), []

    class Gun(gr.Script):
        def start(self):
            once = {"loop": False, "destroy_when_done": True, "duration": 0.1, "lifetime": 0.5}
            made.append(emitter(scene, rate=0, bursts=[(0, 7)], **once))

    scene.create("Gun", Gun())
    scene.step()
    puff, obj = made[0], made[0].object
    assert (puff.count, run(puff, 1).count, run(puff, 28).count) == (0, 7, 7)
    scene.step()
    assert not obj.alive
    with pytest.raises(gr.GreenroomError):
        puff.emit()


def test_pausing_holds_them_and_switching_off_or_destroying_takes_them_away():
    scene = gr.Scene()
    first, second = emitter(scene, rate=60), emitter(scene, rate=60)
    before, scene.paused = bits([run(first, 10)]), True
    assert bits([run(first, 3)]) == before
    scene.paused, first.object.active = False, False
    assert (run(first, 1).count, first.playing, first.emit()) == (0, False, 0)
    first.object.active = True
    second.object.destroy()
    successor = emitter(scene, rate=0)
    assert (run(first, 2).count, successor.count, len(successor.positions)) == (2, 0, 0)


def test_long_lives_among_short_ones_survive_the_ring_being_laid_out_anew():
    scene = gr.Scene()
    slow, quick = emitter(scene, rate=10, lifetime=50, speed=1, **STRAIGHT_UP), emitter(scene, rate=900, lifetime=0.1)
    run(slow, 30, 0.1)
    assert slow.positions[:, 1] == approx(np.arange(30)[::-1] / 10)
    assert quick.count == len(quick.positions) == 90
    assert len(state_of(slow).pool.owners) <= 1024


def test_limits_hold_before_any_memory_is_taken(monkeypatch):
    tracemalloc.start()
    flood = run(emitter(rate=1e7, lifetime=3600, prewarm=True, max_particles=50, bursts=[(0, 1_000_000)]), 2, 1e300)
    for wrong in (lambda: flood.emit(1_000_001), lambda: gr.ParticleSystem(max_particles=1_000_001)):
        with pytest.raises(gr.GreenroomError, match="at most"):
            wrong()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
    assert (flood.count, flood.emit(5)) == (50, 0)
    monkeypatch.setattr(pool, "MAX_PARTICLES", 300)
    others = [emitter(flood.scene, rate=1e5, max_particles=200) for _ in range(3)]
    assert [each.count for each in (run(flood, 3), *others)] == [50, 200, 50, 0]
