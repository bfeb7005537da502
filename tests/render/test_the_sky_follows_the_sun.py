import numpy as np
import pytest

import greenroom as gr
from greenroom.components.environment import daylight_of
from greenroom.render import sun_sky
from support.studio import Studio, decoded, encoded, reflected, square

TIMES = ["noon", "afternoon", "evening", "sunset", "dusk", "night"]


@pytest.fixture
def studio(renderer):
    made = Studio(renderer, sky="sun", background="sky", intensity=1)
    made.camera.get(gr.Camera).projection = "perspective"
    made.sun = made.light(rotation=(-40, 70, 0))
    return made


def daylight(studio):
    return daylight_of(studio.scene._graph, studio.environment)


def look_along(studio, direction):
    studio.camera.look_at(studio.camera.position + tuple(direction))
    return studio.render((121, 121)).color[..., :3]


def test_the_ground_darkens_from_noon_to_night_and_a_wall_reddens(studio):
    studio.add(square(), rotation=(-60, 0, 0))
    studio.sun.rotation = (-40, 0, 0)
    studio.environment.exposure = 0.5
    seen = {}
    for time in TIMES:
        assert studio.environment.set_time_of_day(time) is studio.sun
        seen[time] = decoded(studio.color() / 255)
    assert (np.diff([each.sum() for each in seen.values()]) < 0).all()
    warmth = {time: red / blue for time, (red, _, blue) in seen.items()}
    assert warmth["sunset"] > 1.15 * warmth["noon"] > warmth["night"]
    assert seen["night"].min() > 0.005


def test_sunlight_is_the_lights_own_overhead_and_gone_below_the_horizon(studio):
    studio.environment.intensity = 0
    studio.add(square())
    for elevation in (40, 5):
        studio.sun.rotation = (-elevation, 0, 0)
        to_sun, air = -studio.sun.forward, {40: 1.554, 5: 10.31}[elevation]
        expected = 3 * reflected(to_sun) * np.exp(-np.array((0.035, 0.085, 0.17)) * (air - 1))
        assert studio.color() == pytest.approx(encoded(expected), abs=2)
    studio.sun.rotation = (2, 0, 0)
    assert not studio.color().any()


def test_the_disc_is_where_the_brightest_light_comes_from(studio):
    studio.light(rotation=(-10, -100, 0), intensity=1, shadows=True)
    studio.environment.exposure = 0.1
    white = np.argwhere(look_along(studio, -studio.sun.forward).min(axis=2) == 255)
    assert 8 < len(white) < 30
    assert white.mean(axis=0) == pytest.approx((60, 60), abs=0.5)


def test_night_has_a_moon_opposite_the_sun_and_stars(studio):
    studio.environment.set_time_of_day("night")
    assert look_along(studio, studio.sun.forward)[60, 60].min() > 190
    night = look_along(studio, (0.1, 1, 0))[..., 1].astype(int)
    assert (night[:, 1:] - night[:, :-1] > 25).sum() > 10
    studio.environment.set_time_of_day("sunset")
    assert np.abs(np.diff(look_along(studio, (0.1, 1, 0))[..., 1].astype(int))).max() < 4


def test_the_sky_that_is_seen_is_the_one_that_lights_and_the_one_that_the_cpu_gets(studio):
    studio.sun.rotation = (2, 70, 0)
    studio.environment.rotation = 50
    for direction in np.array([(0.6, 0.28, 0.75), (-0.8, 0.6, 0), (0, -0.6, 0.8)]):
        direction /= np.linalg.norm(direction)
        assert look_along(studio, direction)[60, 60] == pytest.approx(
            encoded(daylight(studio).radiance(direction)), abs=4
        )
    look_along(studio, (0, 0, -1))
    studio.add(square())
    rays = np.random.default_rng(0).normal(size=(20000, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    expected = (daylight(studio).radiance(rays) * rays[:, 2:].clip(0)).mean(axis=0) * 4
    assert studio.color() == pytest.approx(encoded(expected), abs=3)


def test_fog_has_its_own_colour_at_noon_and_darkens_with_the_sky(studio):
    studio.add(square())
    studio.environment.fog_density, studio.environment.fog_color = 5, (0.6, 0.8, 0.4)
    studio.environment.set_time_of_day("noon")
    assert studio.color() == pytest.approx((153, 204, 102), abs=1)
    studio.environment.set_time_of_day("night")
    assert studio.color().max() < 70


def test_a_moving_sun_blurs_nothing_again_and_leaves_no_trace(studio, monkeypatch):
    studio.add("builtin:sphere", scale=(5, 5, 5))
    first = studio.render().color
    monkeypatch.setattr(sun_sky, "blurred_by_roughness", None)
    for pitch in (-10, 0, 20, -40):
        studio.sun.rotation.x = pitch
        assert np.array_equal(studio.render().color, first) == (pitch == -40)


def test_a_preset_keeps_the_suns_bearing_under_a_turned_parent_or_makes_a_sun():
    scene = gr.Scene()
    environment = scene.root.add(gr.Environment(hdr="sky.hdr"))
    sun = environment.set_time_of_day("noon")
    assert (sun.name, environment.sky, environment.hdr) == ("Sun", "sun", "")
    sun = scene.create("Rig", rotation=(10, 20, 30)).create("Brighter", gr.Light3D(intensity=5))
    sun.look_at((-1, -1, 0))
    assert environment.set_time_of_day("sunset") is sun
    assert tuple(-sun.forward) == pytest.approx((np.cos(np.radians(3)), np.sin(np.radians(3)), 0), abs=1e-6)
    with pytest.raises(gr.GreenroomError, match="sunset"):
        environment.set_time_of_day("teatime")
