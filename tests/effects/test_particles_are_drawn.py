import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr
from support.studio import decoded, encoded, pixel

WHITE = [(0, "#ffffff")]
RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]


@pytest.fixture
def add(studio, tmp_path):
    """Makes an emitter of still, white squares that gives only what is emitted by hand."""
    PIL.Image.new("RGB", (2, 2), "white").save(tmp_path / "white.png")
    plain = {"rate": 0, "speed": 0, "radius": 0, "angle": 0, "size": 1, "color_over_life": WHITE, "lifetime": 1}

    def make(position=(0, 0, 0), **fields):
        particles = gr.ParticleSystem(**plain | {"texture": tmp_path / "white.png"} | fields)
        return studio.scene.create(None, particles, position=position).get(gr.ParticleSystem)

    return make


def covered(studio, **options):
    """The left, right, bottom and top of what is drawn."""
    rows, columns = np.nonzero(studio.render(**options).color[..., :3].any(axis=2))
    return [columns.min() / 10 - 2, (columns.max() + 1) / 10 - 2, 2 - (rows.max() + 1) / 10, 2 - rows.min() / 10]


def corners(studio):
    color = studio.render().color[..., :3]
    return [color[pixel(x, y)].tolist() for y in (0.5, -0.5) for x in (-0.5, 0.5)]


def test_colour_and_size_follow_their_keys_over_a_life(studio, add):
    add(color_over_life=[(0, "#ff0000"), (1, "#0000ff00")], size_over_life=[(0, 1), (1, 3)]).emit()
    assert studio.color() == approx(RED) and covered(studio) == approx([-0.5, 0.5, -0.5, 0.5])
    studio.scene.step(0.5)
    assert studio.color() == approx(encoded(decoded([0.5, 0, 0.5]) / 2), abs=1.5)
    assert covered(studio) == approx([-1, 1, -1, 1])


@pytest.mark.parametrize(("space", "drag"), [("world", 0), ("local", 0.01), ("world", 3)])
def test_a_particle_is_drawn_where_it_is_however_far_out_and_late(studio, add, space, drag):
    studio.camera.position.x = 1e7
    shot = add((1e7, -1, 0), space=space, drag=drag, speed=2, gravity=(1, 0, 0), size=0.4, lifetime=5)
    shot.emit()
    studio.render()
    studio.scene.step(1e6)
    shot.emit()
    for gravity in ((-3, -1, 0), (0, 0, 0), (0, 0, 0)):
        studio.scene.step(0.4)
        x, y, _ = shot.positions[0] - (1e7, 0, 0)
        assert covered(studio) == approx([x - 0.2, x + 0.2, y - 0.2, y + 0.2], abs=0.051)
        shot.gravity = gravity
        shot.object.position.x += 300 if space == "world" else 0.1


def test_what_is_drawn_keeps_up_as_the_ring_wraps_and_grows(studio, add):
    stream = add(rate=200, speed=3, shape="circle", lifetime=0.5, lifetime_variation=0.5, size=0.1)
    for step in range(14):
        stream.rate = 900 if step > 9 else 200
        studio.scene.step(0.2)
        rows, columns = np.nonzero(studio.render().color[..., 0])
        drawn = np.stack([(columns + 0.5) / 10 - 2, 2 - (rows + 0.5) / 10], axis=1)
        apart = np.abs(drawn[:, None] - stream.positions[:, :2]).max(axis=2)
        assert apart.min(axis=0).max() < 0.051 and apart.min(axis=1).max() < 0.051


def test_alpha_covers_from_the_back_and_additive_adds(studio, add):
    pair = add(color_over_life=[(0, "#ff0000"), (0.4, "#ff0000"), (0.6, "#0000ff")], speed=1)
    pair.emit(direction=(0, 0, 1))
    studio.scene.step(0.7)
    pair.emit(position=(0, 0, 0.3))
    assert studio.color() == approx(BLUE)
    pair.emit(position=(0, 0, 0.9))
    assert studio.color() == approx(RED)
    behind = add((0, 0, -1), color="#00ff00")
    behind.emit()
    assert studio.color() == approx(RED)
    behind.order = 1
    assert studio.color() == approx(GREEN)
    behind.blend, behind.brightness = "additive", 0.25
    behind.emit()
    assert studio.color() == approx(encoded(np.array([1, 0.5, 0])), abs=1)
    pair.object.active = False
    assert studio.render(transparent=True).color[pixel(0, 0)][3] > 100


def test_a_texture_stands_upright_spins_and_plays_its_frames(studio, add, quarters):
    card = add(texture=quarters, size=2, spin=360)
    card.emit()
    assert corners(studio) == [RED, GREEN, BLUE, BLACK]
    studio.scene.step(0.25)
    assert corners(studio) == [GREEN, BLACK, RED, BLUE]
    card.columns = card.rows = 2
    studio.scene.step(0.3)
    assert corners(studio) == [BLUE] * 4
    card.texture = "missing.png"
    assert "missing.png" in str(studio.scene.problems[0]) and studio.render().color[..., 0].max() > 200


def test_a_stretched_one_trails_and_the_objects_scale_sizes_it(studio, add):
    spark = add(speed=1, size=0.2, stretch=0.5)
    spark.object.scale = (2, 2, 2)
    spark.emit(direction=(1, 0, 0))
    assert covered(studio) == approx([-1.2, 0.2, -0.2, 0.2])


def test_walls_hide_them_soften_them_and_keep_their_ids(studio, add):
    wall, puff = studio.add(position=(0, 0, -0.5), color="#000000"), add((0, 0, 0.25), softness=1)
    puff.emit()
    assert studio.color(mode="unlit") == approx(encoded(np.full(3, 0.25)), abs=1)
    assert studio.render().object_at(20, 20) is wall
    puff.softness, wall.position.z = 0, 1
    assert studio.color(mode="unlit") == approx(BLACK)


def test_lit_ones_take_the_colour_of_the_light(studio, add):
    add(lit=True).emit()
    assert studio.color() == approx(BLACK)
    studio.light(color=(0, 1, 0))
    red, green, blue = studio.color()
    assert red == blue == 0 < 150 < green


def test_before_the_first_step_only_prewarmed_emitters_show_and_as_they_will_begin(studio, add):
    add((1, 0, 0), rate=50)
    column = add((-1, -1, 0), rate=50, speed=2, size=0.2, prewarm=True)
    assert covered(studio) == approx([-1.1, -0.9, -1.1, 1.1], abs=0.051) and column.count == 0
    column.object.position.x = 0
    before = studio.render().color
    assert covered(studio)[:2] == approx([-0.1, 0.1])
    studio.scene.step(1e-8)
    assert (studio.render().color == before).all()
