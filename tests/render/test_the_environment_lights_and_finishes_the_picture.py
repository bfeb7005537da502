import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.render.prefilter import blurred_by_roughness
from support.studio import Studio, decoded, encoded, hdr_bytes, square


def directions(rows):
    """Of an equirectangular picture whose middle is +X and whose right half is +Z."""
    polar, longitude = (np.indices((rows, rows * 2)) + 0.5) * np.pi / rows
    return np.dstack([-np.sin(polar) * np.cos(longitude), np.cos(polar), -np.sin(polar) * np.sin(longitude)])


@pytest.fixture(scope="module")
def lit_by_hdr(renderer, tmp_path_factory):
    """Red comes from the half of the sky towards +X, green from +Y and blue from +Z."""
    path = tmp_path_factory.mktemp("sky") / "halves.hdr"
    path.write_bytes(hdr_bytes((directions(64) > 0) * 0.5))
    studio = Studio(renderer, hdr=path, intensity=1, background="sky")
    studio.add("builtin:sphere", scale=(3.6,) * 3, roughness=1)
    return studio


def test_a_matt_ball_takes_the_cosine_weighted_light_of_an_hdr_as_it_is_turned(lit_by_hdr):
    for turn, axes in ((0, np.eye(3)), (90, [(0, 0, -1), (0, 1, 0), (1, 0, 0)])):
        lit_by_hdr.environment.rotation = turn
        frame = lit_by_hdr.render()
        ball = frame.ids != 0
        expected = 0.5 * (1 + frame.normals[ball] @ np.transpose(axes)) / 2
        assert np.abs(decoded(frame.color[ball, :3] / 255) - expected).max() < 0.012


def test_a_mirror_and_the_background_show_the_hdr_the_right_way_round(lit_by_hdr):
    lit_by_hdr.environment.rotation = 0
    mirror = lit_by_hdr.add(square(half=0.5), position=(0, 0, 5), rotation=(20, 20, 0), metallic=1, roughness=0)
    color = lit_by_hdr.render().color[..., :3]
    mirror.destroy()
    half = encoded(0.5)
    assert color[20, 20] == pytest.approx((half, 0, half), abs=3)
    assert color[1, 1] == pytest.approx((0, half, 0), abs=1)
    assert color[38, 38] == pytest.approx((half, 0, 0), abs=1)


def test_the_blurred_sky_equals_a_direct_sum_over_it():
    sky, ways = np.random.default_rng(1).random((32, 64, 3), np.float32) ** 8, directions(32)
    cosine = ways @ ways[21, 9]
    ggx = 1 / ((1 + cosine) / 2 * (0.5**4 - 1) + 1) ** 2
    weights = (ggx * np.maximum(cosine, 0) * np.hypot(ways[..., 0], ways[..., 2]))[..., None]
    expected = (sky * weights).sum(axis=(0, 1)) / weights.sum()
    assert blurred_by_roughness(sky, 32, 64)[5, 21, 9] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0.2), (0, 1), (1, 0.2), (1, 1)])
def test_a_white_ball_vanishes_under_an_even_sky(renderer, metallic, roughness):
    grey = dict.fromkeys(("sky_color", "horizon_color", "ground_color"), (0.6,) * 3)
    studio = Studio(renderer, background="sky", intensity=1, **grey)
    studio.light(enabled=False)
    studio.add("builtin:sphere", scale=(3, 3, 3), metallic=metallic, roughness=roughness)
    assert studio.render().color[..., :3] == pytest.approx(153, abs=1)


def test_a_broken_hdr_is_reported_and_the_painted_sky_stands_in(renderer, tmp_path):
    (tmp_path / "sky.hdr").write_text("not a picture")
    studio = Studio(renderer, hdr=tmp_path / "sky.hdr", intensity=1, background="sky")
    broken = studio.render().color
    assert "not a Radiance picture" in str(studio.scene.problems[0])
    studio.environment.hdr = ""
    assert np.array_equal(broken[30:], studio.render().color[30:])


def neutral(light):
    light = light - (light.min() - 6.25 * light.min() ** 2 if light.min() < 0.08 else 0.04)
    peak = light.max()
    if peak < 0.76:
        return light
    new = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    white = 1 - 1 / (0.15 * (peak - new) + 1)
    return light * new / peak * (1 - white) + new * white


def aces(light):
    x = [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]] @ light / 0.6
    x = (x * x + 0.0245786 * x - 0.000090537) / (0.983729 * x * x + 0.432951 * x + 0.238081)
    return [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]] @ x


CURVES = {"neutral": neutral, "aces": aces, "reinhard": lambda x: x / (1 + x), "none": lambda x: x}


@pytest.mark.parametrize("curve", CURVES)
def test_exposure_then_tone_mapping_apply_to_light_and_not_to_the_background_colour(studio, curve):
    studio.environment.tone_mapping, studio.environment.background_color = curve, (0.2, 0.4, 1)
    studio.add(emissive=(1, 0.5, 0.25), emissive_strength=4)
    for exposure in (0.05, 0.5):
        studio.environment.exposure = exposure
        expected = encoded(CURVES[curve](decoded((1, 0.5, 0.25)) * 4 * exposure))
        assert studio.color() == pytest.approx(expected, abs=1)
        assert studio.color(1.5).tolist() == [51, 102, 255]


def test_agx_keeps_grey_grey_and_puts_middle_grey_in_the_middle(studio):
    studio.environment.tone_mapping = "agx"
    studio.add(emissive=(1, 1, 1), emissive_strength=0.18)
    assert studio.color() == pytest.approx((127.5,) * 3, abs=2)


def test_fog_thickens_with_distance_from_where_it_starts(renderer):
    studio = Studio(renderer, fog_density=0.1, fog_start=3, fog_color=(0, 0, 1))
    studio.add(square(Material(unlit=True)), color=(1, 0, 0))
    assert studio.color() == pytest.approx(encoded(np.array([np.exp(-0.7), 0, 1 - np.exp(-0.7)])), abs=1)


def test_only_light_above_the_threshold_blooms(studio):
    studio.environment.bloom = 0.5
    lamp = studio.add(emissive=(1, 0, 0)).get(gr.MeshRenderer)
    assert not studio.color(0.75).any()
    lamp.emissive_strength = 4
    row = studio.render().color[20].astype(int)
    assert row[26, 0] > row[29, 0] > row[32, 0] > 0
    assert np.abs(row[:, 0] - row[::-1, 0]).max() <= 1
    assert not row[:, 1].any()


@pytest.mark.parametrize(("quality", "most_error"), [("high", 0.7), ("ultra", 0.25)])
def test_antialiasing_brings_an_edge_nearer_to_its_true_cover(studio, quality, most_error):
    studio.add(square(Material(unlit=True), half=1.2), rotation=(0, 0, 17))
    cover = (studio.render((640, 640)).ids != 0).reshape(40, 16, 40, 16).mean(axis=(1, 3)) * 255
    jagged = np.square(studio.render().color[..., 0] - cover).mean()
    studio.environment.antialiasing = True
    assert np.square(studio.render(quality=quality).color[..., 0] - cover).mean() < jagged * most_error**2
