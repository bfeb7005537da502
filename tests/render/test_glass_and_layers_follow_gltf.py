from dataclasses import replace

import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh
from support.studio import decoded, encoded, pixel, reflected, square, texture

GLASS = Material(transmission=1, roughness=0)
BLACK, WHITE = (0, 0, 0, 255), (255,) * 4


def wall(studio, texels=((WHITE,),), z=-3):
    return studio.add(square(Material(unlit=True, base_color_texture=texture(texels))), position=(0, 0, z))


def even_sky(studio):
    studio.light(intensity=0)  # A scene with no light at all gets a sun.
    studio.environment.intensity = 1
    studio.environment.sky_color = studio.environment.horizon_color = studio.environment.ground_color = (1, 1, 1)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [0.96] * 3),
        ({"base_color": (1, 0.5, 0.1, 1)}, [0.96, 0.48, 0.096]),
        ({"transmission": 0.5}, [0.48] * 3),
        ({"metallic": 1}, [0] * 3),
        ({"ior": 3}, [0.75] * 3),
        ({"specular": 0}, [1] * 3),
        ({"transmission_texture": texture([[(51, 255, 255, 255)]])}, [0.192] * 3),
        ({"alpha_mode": "blend", "base_color": (0, 1, 1, 0.5)}, [0.5, 0.98, 0.98]),
        ({"clearcoat": 1}, [0.96**2] * 3),
    ],
)
def test_a_pane_lets_through_what_it_does_not_reflect_or_absorb(studio, fields, expected):
    wall(studio)
    pane = studio.add(square(replace(GLASS, **fields)))
    frame = studio.render()
    assert frame.color[20, 20, :3] == pytest.approx(encoded(expected), abs=1.5)
    assert frame.ids[20, 20] == pane.id and frame.depth[20, 20] == pytest.approx(10)


def test_a_volume_absorbs_by_its_thickness_its_map_and_the_objects_scale(studio):
    wall(studio)
    volume = {"thickness": 2, "thickness_texture": texture([[(0, 51, 0, 0)]]), "attenuation_distance": 0.6}
    studio.add(square(replace(GLASS, attenuation_color=(1, 0.5, 0.2), **volume)), scale=(1, 1, 3))
    assert studio.color() == pytest.approx(encoded(0.96 * np.array([1, 0.5, 0.2]) ** 2), abs=1.5)


@pytest.mark.parametrize(("thickness", "ior"), [(0, 1.5), (2, 1), (2, 1.5), (2, 2.4)])
def test_a_slanted_slab_shifts_what_is_behind_it_by_snells_law(studio, thickness, ior):
    wall(studio, [[BLACK, WHITE]])
    studio.add(square(replace(GLASS, thickness=thickness, ior=ior)), rotation=(0, 45, 0))
    shift = thickness * np.sin(np.pi / 4 - np.arcsin(np.sin(np.pi / 4) / ior))
    row = decoded(studio.render().color[20, 7:33, 0] / 255)
    assert 1.3 - (row / row[-1]).sum() / 10 == pytest.approx(shift, abs=0.03)


def test_what_stands_in_front_of_glass_is_not_seen_in_it(studio):
    wall(studio)
    studio.add(square(replace(GLASS, thickness=2)), rotation=(0, 45, 0))
    studio.add(square(Material(unlit=True, base_color=(1, 0, 0, 1)), half=0.3), position=(0, 0, 4))
    assert (studio.render().color[20, :, 1] < 128).sum() == 6


def test_rough_glass_blurs_an_edge_and_keeps_its_mean(studio):
    wall(studio, [[BLACK, WHITE]])
    pane, widths = studio.add(square(GLASS)).get(gr.MeshRenderer), []
    for pane.roughness in (0, 0.25, 0.5):
        row = decoded(studio.render().color[20, :, 0] / 255)
        assert row.mean() == pytest.approx(0.48, abs=0.03)
        widths.append(((row > 0.05) & (row < 0.9)).sum())
    assert widths[0] == 0 and 2 <= widths[1] < widths[2]


@pytest.mark.parametrize("size", [(1, 1), (37, 23), (21, 75)])
def test_the_roughest_glass_is_even_up_to_the_edges_of_any_picture(studio, size):
    studio.environment.background_color = (1, 0.5, 0)
    studio.add(square(replace(GLASS, roughness=1, specular=0), half=9))
    assert np.abs(studio.render(size).color[..., :3] - [255, 127.5, 0]).max() < 2


@pytest.mark.parametrize("quality", ["low", "high"])
def test_glass_shows_other_glass_and_see_through_things_behind_it(studio, quality):
    studio.environment.antialiasing = True
    wall(studio)
    studio.add(square(Material(unlit=True)), position=(0, 0, -2), color=(1, 1, 0, 0.5))
    studio.add(square(replace(GLASS, base_color=(0.5, 1, 1, 1), thickness=1)), position=(0, 0, -1))
    studio.add(square(replace(GLASS, base_color=(1, 0.25, 1, 1), roughness=0.2)))
    assert studio.color(quality=quality) == pytest.approx(encoded(0.96**2 * np.array([0.5, 0.25, 0.5])), abs=2)


def test_the_glass_of_one_mesh_shows_its_farther_glass(studio):
    wall(studio)
    near, far = (square(replace(GLASS, base_color=color)) for color in ((1, 0.25, 1, 1), (0.5, 1, 1, 1)))
    studio.add(Mesh((near, replace(far, positions=far.positions - np.float32([0, 0, 1])))))
    assert studio.color() == pytest.approx(encoded(0.96**2 * np.array([0.5, 0.25, 1])), abs=2)


def test_every_one_of_many_clear_panes_counts(studio):
    wall(studio)
    first = studio.add(square(GLASS))
    for z in range(1, 20):
        first.clone().position = (0, 0, z / 10)
    assert studio.color() == pytest.approx(encoded([0.96**20] * 3), abs=2)


@pytest.mark.parametrize("fields", [{}, {"roughness": 0.2, "thickness": 1}])
def test_glass_over_a_transparent_background_is_nearly_transparent(studio, fields):
    studio.add(square(Material(unlit=True, base_color=(0, 1, 0, 1))), position=(2, 0, -3))
    studio.add(square(replace(GLASS, **fields)))
    picture = studio.render(transparent=True).color
    assert picture[pixel(-1.5, 0)][3] == pytest.approx(0.04 * 255, abs=2)
    assert picture[pixel(1.5, 0)] == pytest.approx([0, encoded(0.96), 0, 255], abs=2)


@pytest.mark.parametrize(
    ("fields", "lit"),
    [
        ({}, [True, True]),
        ({"transmission": 0.2}, [False, False]),
        ({"transmission_texture": texture([[BLACK, WHITE]])}, [False, True]),
        ({"metallic": 1, "metallic_roughness_texture": texture([[BLACK, WHITE]])}, [True, False]),
    ],
)
def test_sunlight_comes_through_the_clear_parts_of_a_pane(studio, fields, lit):
    studio.add(square(Material()))
    studio.add(square(replace(GLASS, **fields)), position=(0, 5, 5))
    studio.light(rotation=(-45, 0, 0), intensity=2, shadows=True)
    expected = encoded(2 * reflected((0, 1, 1))[0]) * np.array(lit)
    assert [studio.color(x, 0)[0] for x in (-1, 1)] == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"ior": 3}, [0.25] * 3),
        ({"ior": 3, "specular": 0.5, "specular_color": (1, 0.5, 0)}, [0.125, 0.0625, 0]),
        ({"specular_color_strength": 5, "specular_texture": texture([[(0, 0, 0, 51)]])}, [0.04] * 3),
        ({"ior": 3, "specular_color_texture": texture([[(255, 128, 0, 0)]])}, [0.25, 0.25 * decoded(128 / 255), 0]),
        ({"specular": 0, "clearcoat": 1, "clearcoat_texture": texture([[(128, 0, 0, 0)]])}, [0.02] * 3),
        ({"specular": 0, "clearcoat": 1, "emissive": (0.5, 0, 0)}, [0.52, 0.04, 0.04]),
    ],
)
def test_a_black_mirror_under_an_even_sky_shows_its_reflectance(studio, fields, expected):
    even_sky(studio)
    studio.add(square(Material(base_color=(0, 0, 0, 1), roughness=0, **fields)))
    assert studio.color() == pytest.approx(encoded(expected), abs=1.5)


@pytest.mark.parametrize(
    "fields", [{"transmission": 0.6}, {"ior": 2.4}, {"clearcoat": 1}, {"sheen_color": (1, 1, 1), "sheen_roughness": 1}]
)
def test_no_layer_adds_or_loses_light_on_a_white_surface(studio, fields):
    even_sky(studio)
    studio.environment.exposure, studio.environment.background = 0.5, "sky"
    studio.add(square(Material(**fields)), rotation=(0, 40, 0))
    assert studio.color() == pytest.approx(encoded([0.5] * 3), abs=1.5)


def test_a_clearcoat_has_a_highlight_of_its_own_roughness_and_normal(studio):
    maps = {"clearcoat_roughness_texture": texture([[(0, 102, 0, 0)]])}
    maps["clearcoat_normal_texture"] = texture([[(128, 128, 255, 255), (218, 128, 218, 255)]])
    studio.add(square(Material(base_color=(0, 0, 0, 1), specular=0, clearcoat=1, clearcoat_roughness=1, **maps)))
    studio.light(intensity=3)
    assert studio.color(-1, 0) == pytest.approx(encoded([3 * 0.04 / (4 * np.pi * 0.4**4)] * 3), abs=1.5)
    assert studio.color(1, 0).max() < 10


def test_sheen_follows_the_charlie_distribution_under_a_lamp_and_under_the_sky(studio):
    def charlie(polar, sharpness=(255 / 128) ** 2):
        return (2 + sharpness) * np.sin(polar / 2) ** sharpness / (2 * np.pi) / 4 * np.cos(polar)

    maps = {
        "sheen_color_texture": texture([[(255, 128, 0, 0)]]),
        "sheen_roughness_texture": texture([[(0, 0, 0, 128)]]),
    }
    studio.add(square(Material(base_color=(0, 0, 0, 1), specular=0, sheen_color=(1, 1, 1), sheen_roughness=1, **maps)))
    light, color = studio.light(rotation=(-60, 0, 0), intensity=50), decoded([1, 128 / 255, 0])
    assert studio.color() == pytest.approx(encoded(50 * charlie(np.pi / 3) * color), abs=1.5)
    light.destroy()
    even_sky(studio)
    polar = np.linspace(0, np.pi / 2, 500)
    albedo = (charlie(polar) * np.sin(polar)).mean() * np.pi**2
    assert decoded(studio.color() / 255) == pytest.approx(albedo * color, abs=0.015)


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({}, [0, 1]),
        ({"offset": (0.5, 0)}, [1, 0]),
        ({"offset": (0.5, 0), "wrap_u": "clamp"}, [1, 1]),
        ({"offset": (1, 0), "wrap_u": "mirror"}, [1, 0]),
        ({"uv_set": 1}, [0, 0]),
    ],
)
def test_maps_of_different_sizes_each_keep_their_transform_and_sampler(studio, sampling, expected):
    wall(studio)
    maps = {
        "transmission_texture": texture([[BLACK, WHITE]], **sampling),
        "specular_texture": texture([[[0] * 4] * 64]),
    }
    studio.add(square(replace(GLASS, **maps), uv1=[(0.1, 0.1)] * 4))
    assert [decoded(studio.color(x, 0)[0] / 255) for x in (-0.3, 0.3)] == pytest.approx(expected, abs=0.02)
