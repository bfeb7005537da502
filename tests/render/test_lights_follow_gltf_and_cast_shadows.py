import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from support.studio import decoded, encoded, pixel, reflected, square, texture


@pytest.mark.parametrize(("metallic", "roughness", "angle"), [(0, 1, 0), (0, 0.3, 20), (1, 0.5, 40), (0.5, 0.8, 70)])
def test_a_sun_gives_its_lux(studio, metallic, roughness, angle):
    studio.add(square(), color=(0.8, 0.5, 0.2), metallic=metallic, roughness=roughness)
    studio.light(rotation=(0, angle, 0), intensity=2, color=(1, 0.9, 0.7))
    to_light = np.sin(np.radians(angle)), 0, np.cos(np.radians(angle))
    light = reflected(to_light, decoded((0.8, 0.5, 0.2)), metallic, roughness) * 2 * decoded((1, 0.9, 0.7))
    assert studio.color() == pytest.approx(encoded(light), abs=1)


@pytest.mark.parametrize("reach", [0, 2.0])
def test_a_bulb_falls_off_by_the_square_and_ends_at_its_range(studio, reach):
    studio.add(square())
    studio.light(kind="point", position=(0, 0, 1), intensity=2, range=reach)
    color = studio.render().color
    for x in (0.05, 0.85, 1.45, 1.95):
        distance = np.linalg.norm((x, 0.05, 1))
        window = max(1 - (distance / reach) ** 4, 0) if reach else 1
        expected = encoded(reflected((-x, -0.05, 1)) * 2 * window / distance**2)
        assert color[pixel(x, 0.05)][:3] == pytest.approx(expected, abs=1)


def test_a_spot_fades_between_its_two_angles(studio):
    studio.add(square())
    studio.light(kind="spot", position=(0, 0, 2), intensity=8, inner_angle=15, outer_angle=35)
    color, (inner, outer) = studio.render().color, np.cos(np.radians((15, 35)))
    for x in (0.25, 0.95, 1.55):
        distance = np.linalg.norm((x, 0.05, 2))
        cone = np.clip((2 / distance - outer) / (inner - outer), 0, 1) ** 2
        expected = encoded(reflected((-x, -0.05, 2)) * 8 * cone / distance**2)
        assert color[pixel(x, 0.05)][:3] == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("projection", ["orthographic", "perspective"])
def test_a_hundred_lights_in_view_all_shine_among_many_outside_it(studio, projection):
    camera = studio.camera.get(gr.Camera)
    camera.projection, camera.fov = projection, np.degrees(2 * np.arctan(0.2))
    studio.add(square())
    places = [(column * 0.4 - 1.85, row * 0.4 - 1.85) for row in range(10) for column in range(10)]
    for index, (x, y) in enumerate(places):
        studio.light(kind="point", position=(x + 30, y, 0.1), intensity=1000, range=1)
        studio.light(kind="point", position=(x, y, 0.1), intensity=0.005 + index / 10000, range=0.3)
    color = studio.render().color
    for index, (x, y) in enumerate(places):
        lux = (0.005 + index / 10000) / 0.1**2 * (1 - (0.1 / 0.3) ** 4)
        to_eye = (-x, -y, 10) if projection == "perspective" else (0, 0, 1)
        assert color[pixel(x, y)][:3] == pytest.approx(encoded(reflected((0, 0, 1), to_eye=to_eye) * lux), abs=2)


def test_a_light_that_is_off_gives_nothing_and_no_stand_in_takes_over(studio):
    studio.add(square())
    light = studio.light()
    assert studio.color()[0] > 200
    light.get(gr.Light3D).enabled = False
    assert not studio.color().any()
    light.get(gr.Light3D).enabled, light.active = True, False
    assert not studio.color().any()


LIGHTS = {
    "sun": ({"rotation": (0, 45, 0), "intensity": 2}, (-1, 0, 0), 0.3),
    "second sun": ({"rotation": (0, 45, 0), "intensity": 2}, (-1, 0, 0), 0.3),
    "spot": ({"kind": "spot", "position": (1, 0, 2), "intensity": 10, "outer_angle": 60}, (-1, 0, 0), 0.6),
    "bulb": ({"kind": "point", "position": (1, 0, 2), "intensity": 10}, (-1, 0, 0), 0.6),
}


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize("kind", LIGHTS)
def test_a_shadow_falls_where_geometry_says_and_nowhere_else(studio, kind, quality):
    fields, (x, y, _), half = LIGHTS[kind]
    floor = studio.add(square())
    blocker = studio.add(square(half=0.3), position=(0, 0, 1))
    if kind == "second sun":
        studio.light(rotation=(0, 180, 0), intensity=9, shadows=True)
    light = studio.light(**fields)
    unshadowed = studio.render(quality=quality)
    light.get(gr.Light3D).shadows = True
    shadowed = studio.render(quality=quality).color[..., 0].astype(int)
    rows, columns = (np.indices((40, 40)) + 0.5) / 10
    outside = np.maximum(np.abs(columns - 2 - x), np.abs(2 - rows - y)) - half
    inside = (outside < -0.1) & (unshadowed.ids == floor.id)
    assert unshadowed.color[inside, 0].min() > 10
    assert not shadowed[inside].any()
    assert np.abs(shadowed - unshadowed.color[..., 0])[outside > 0.1].max() <= 1
    blocker.get(gr.MeshRenderer).cast_shadows = False
    assert np.abs(studio.render(quality=quality).color.astype(int) - unshadowed.color).max() <= 1


def test_every_cascade_holds_its_shadow_and_a_caster_out_of_view_casts(studio):
    studio.camera.get(gr.Camera).projection = "perspective"
    studio.camera.position, studio.camera.rotation = (0, 3, 0), (-25, 0, 0)
    studio.add("builtin:plane", scale=(300, 1, 300))
    studio.light(rotation=(-90, 0, 0), intensity=2, shadows=True)
    for distance in (4, 12, 40):
        studio.add(position=(0, 60, -distance), scale=(distance / 2, 1, distance / 2))
    frame = studio.render((30, 120), quality="high")
    slope = (60 - (np.arange(120) + 0.5)) / frame.intrinsics[1, 1]
    ahead = frame.depth[:, 15] * (np.cos(np.radians(25)) + slope * np.sin(np.radians(25)))
    beyond_edge = np.min([np.abs(ahead / distance - 1) for distance in (4, 12, 40)], axis=0) - 0.25
    assert np.count_nonzero(beyond_edge < -0.03) > 30
    assert not frame.color[beyond_edge < -0.03, 15, 0].any()
    assert frame.color[(beyond_edge > 0.03) & np.isfinite(ahead), 15, 0].min() > 190


def test_a_shadows_edge_is_soft_and_stays_put_while_the_camera_moves(studio):
    studio.camera.get(gr.Camera).size = 0.08
    studio.add(square(half=30))
    studio.add(square(half=1), position=(0, 1, 11), rotation=(0, 0, 7))
    studio.light(intensity=2, shadows=True)
    before = studio.render(quality="medium").color[..., 0].astype(int)
    studio.camera.position.x += 0.002 * 7
    after = studio.render(quality="medium").color[..., 0].astype(int)
    assert len(np.unique(before)) > 10
    assert np.abs(before[:, 7:] - after[:, :-7]).max() <= 3


def test_a_masked_surface_casts_the_shadow_of_its_mask(studio):
    holes = texture([[(255, 255, 255, 255), (255, 255, 255, 0)]])
    studio.add(square())
    studio.add(square(Material(base_color_texture=holes, alpha_mode="mask"), half=1), position=(0, 0, 11))
    studio.light(intensity=2, shadows=True)
    assert not studio.color(-0.55).any()
    assert studio.color(0.55) == pytest.approx(encoded(reflected((0, 0, 1)) * 2), abs=1)


def test_a_lamp_shines_out_of_its_bulb_and_casts_shadows_on_every_side(studio):
    studio.add(square())
    studio.add("builtin:sphere", position=(0, 0, 0.5), scale=(0.3,) * 3)
    studio.light(kind="point", position=(0, 0, 0.5), intensity=5, shadows=True)
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    for x, y in sides:
        studio.add(position=(x, y, 0.25), scale=(0.3, 0.3, 0.5))
    color = studio.render().color[..., 0]
    assert [color[pixel(x * 1.6, y * 1.6)] for x, y in sides] == [0] * 4
    lux = 5 / (1.25**2 * 2 + 0.5**2)
    corners = color[[7, 7, 32, 32], [7, 32, 7, 32]]
    assert corners == pytest.approx(encoded(reflected((1.25, 1.25, 0.5))[0] * lux), abs=1)
