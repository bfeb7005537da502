import pickle

import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.particles.render.gpu_pool import GpuPool
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics, Resources
from support.studio import pixel

SLOWING = [(0, 2), (1, 0)]
"""Its integral up to the share u of a life is 2u - u²."""
SMOKE = {"rate": 40, "speed": 1, "gravity": (0.3, 0.2, 0), "drag": 0.4, "lifetime_variation": 0.3}
SMOKE |= {"turbulence": 0.6, "speed_over_life": SLOWING}


def emitter(scene=None, position=(0, 0, 0), **fields):
    plain = {"rate": 0, "speed": 0, "radius": 0, "angle": 0, "lifetime": 2, "color_over_life": [(0, "#ffffff")]}
    made = gr.ParticleSystem(**plain | fields)
    (scene or gr.Scene()).create(None if scene else "Emitter", made, position=position)
    return made


@pytest.fixture
def white(tmp_path):
    PIL.Image.new("RGB", (2, 2), "white").save(tmp_path / "white.png")
    return tmp_path / "white.png"


def drawn(studio):
    rows, columns = np.nonzero(studio.render().color[..., :3].any(axis=2))
    return np.column_stack([(columns + 0.5) / 10 - 2, 2 - (rows + 0.5) / 10])


def test_speed_over_life_changes_the_pace_along_the_same_path():
    shot = emitter(speed=3, gravity=(4, 0, 0), speed_over_life=SLOWING)
    shot.emit()
    shot.object.scene.step(1)
    assert shot.positions[0] == approx([2 * 1.5**2, 3 * 1.5, 0])


def test_a_new_curve_acts_on_live_particles_from_where_they_are():
    shot = emitter(speed=1, lifetime=10)
    shot.emit()
    heights = []
    for factor in (1, 3, 0, 1):
        shot.speed_over_life = [(0, factor)]
        shot.object.scene.step(1)
        heights.append(shot.positions[0, 1])
    assert heights == approx([1, 4, 4, 5])


def test_turbulence_grows_to_its_reach_moves_neighbours_alike_and_follows_the_seed():
    def pushes(**fields):
        still, swirled = (
            emitter(**{"shape": "box", "box_size": (9, 9, 9), "turbulence": each} | fields) for each in (0, 2)
        )
        for each in (still, swirled):
            each.emit(300)
        assert (still.positions == swirled.positions).all()
        for each in (still, swirled):
            each.object.scene.step(1)
        return swirled.positions - still.positions

    assert 0.85 < np.abs(pushes()).max() <= 1 and np.abs(pushes().mean(axis=0)).max() < 0.1
    assert np.ptp(pushes(turbulence_size=2000), axis=0).max() < 0.1
    assert np.abs(pushes(box_size=(0, 0, 0))[0] - pushes(box_size=(0, 0, 0), seed=1)[0]).max() > 0.1
    flat = pushes(shape="circle", radius=4)
    assert flat[:, :2].all() and not flat[:, 2].any()


def test_the_step_length_does_not_matter_and_snapshots_go_on_bit_for_bit():
    long, short = emitter(**SMOKE), emitter(**SMOKE)
    long.object.scene.step(1.21)
    for _ in range(11):
        short.object.scene.step(0.11)
    assert long.count > 40 and short.positions == approx(long.positions, abs=1e-9)

    def go_on(scene):
        smoke = scene["Emitter"].get(gr.ParticleSystem)
        scene.step(0.1)
        smoke.speed_over_life = [(0, 0.5)]
        scene.step(0.1)
        return smoke.positions.tobytes()

    scene = short.object.scene
    short.speed_over_life = [(0, 1), (1, 3)]
    snapshot, twin = scene.snapshot(), pickle.loads(pickle.dumps(scene))
    first = go_on(scene)
    scene.restore(snapshot)
    assert go_on(scene) == go_on(twin) == first


@pytest.mark.parametrize("space", ["world", "local"])
def test_it_is_drawn_where_it_is_however_far_out_and_late(studio, white, space):
    studio.camera.position.x = 1e6
    fields = SMOKE | {
        "rate": 0,
        "speed": 0.6,
        "size": 0.4,
        "texture": white,
        "space": space,
        "seed": 77777,
        "turbulence": 1,
    }
    shot = emitter(studio.scene, (1e6, -0.7, 0), **fields)
    studio.scene.step(5000)
    shot.emit()
    for curve in (SLOWING, SLOWING, [(0, 0.3)], [(0, 1)]):
        shot.speed_over_life = curve
        studio.scene.step(0.3)
        assert drawn(studio).mean(axis=0) == approx(shot.positions[0, :2] - (1e6, 0), abs=0.051)


def test_a_tail_follows_the_true_velocity(studio, white):
    shot = emitter(studio.scene, speed=0.3, size=0.2, stretch=1, texture=white, turbulence=0.8, speed_over_life=SLOWING)
    shot.emit()
    studio.scene.step(0.8)
    before = shot.positions[0, :2]
    studio.scene.step(1e-4)
    tail = (before - shot.positions[0, :2]) * 1e4
    assert np.linalg.norm(tail) > 0.5 and drawn(studio).mean(axis=0) == approx(before + tail / 2, abs=0.08)


def test_spin_over_life_turns_by_the_area_under_its_curve(studio, white):
    emitter(studio.scene, size=2, texture=white, spin=30, spin_over_life=SLOWING).emit()
    studio.scene.step(1)
    assert np.abs(drawn(studio)).sum(axis=1).max() == approx(2**0.5, abs=0.06)


def test_particles_are_sorted_by_where_turbulence_has_put_them():
    smoke = emitter(scene := gr.Scene(), **SMOKE | {"rate": 150, "turbulence": 2, "angle": 30})
    scene.step(1.5)
    pool, ctx = engine_of(scene).system(gr.ParticleSystem).live, headless_context()
    with ctx:
        gpu = GpuPool(ctx, Resources(Graphics(ctx)))
        gpu.follow(pool, pool.frames(), np.zeros(3), np.ones(1))
        order = gpu.in_order(pool, np.array([0]), np.array([True]), np.array([0, 0, -1.0]))
    ctx.release()
    depths = smoke.positions[np.searchsorted(np.sort(order), order), 2]
    assert np.ptp(depths) > 1.5 and np.diff(depths).min() > -0.03


def test_particles_are_sorted_by_where_their_pace_has_put_them(studio, white):
    colors = [(0, "#ff0000"), (0.5, "#ff0000"), (0.5, "#0000ff"), (1, "#0000ff")]
    shot = emitter(studio.scene, speed=1, size=1, texture=white, color_over_life=colors, speed_over_life=[(0, 0.1)])
    emitter(studio.scene, (1.5, 0, 0), texture=white).emit(2)
    shot.emit(position=(0, 0, 0), direction=(0, 0, 1))
    studio.scene.step(1.2)
    shot.emit(position=(0, 0, 0.6))
    assert studio.render().color[pixel(0, 0)][:3].tolist() == [255, 0, 0]
