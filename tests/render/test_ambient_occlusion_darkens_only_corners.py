import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from support.occlusion import open_share
from support.studio import Studio, decoded, square, texture

SIZE = (160, 120)
BOXES = [((0, -0.5, 0), (40, 1, 40)), ((0, 1.5, -1.5), (40, 3, 0.3)), ((0.5, 0.3, 0.3), (0.8, 0.6, 0.8))]
WHITE_SKY = {"sky_color": (1, 1, 1), "horizon_color": (1, 1, 1), "ground_color": (1, 1, 1), "intensity": 1}


@pytest.fixture
def studio(renderer):
    made = Studio(renderer, **WHITE_SKY)
    made.sun = made.light(rotation=(-50, 10, 0), intensity=0)
    made.camera.position = (1, 2.5, 3.5)
    made.camera.look_at((0, 0.4, -0.5))
    made.camera.get(gr.Camera).projection = "perspective"
    return made


def build(studio, **fields):
    return [studio.add(position=at, scale=size, **{"color": (0.7, 0.7, 0.7)} | fields) for at, size in BOXES]


def off_and_on(studio, **options):
    for studio.environment.ambient_occlusion in (False, True):
        yield decoded(studio.render(SIZE, **options).color[..., :3] / 255)


@pytest.mark.parametrize(("projection", "quality"), [("perspective", "low"), ("orthographic", "high")])
def test_it_agrees_with_traced_rays(studio, projection, quality):
    build(studio)
    studio.camera.get(gr.Camera).projection, studio.environment.antialiasing = projection, True
    off, on = off_and_on(studio, quality=quality)
    frame = studio.render(SIZE)
    rows, columns = (each[::11] for each in np.nonzero(frame.ids))
    (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
    depth = frame.depth[rows, columns]
    spread = depth if projection == "perspective" else 1
    seen = np.column_stack([(columns + 0.5 - cx) / fx * spread, (cy - rows - 0.5) / fy * spread, -depth, depth * 0 + 1])
    traced = open_share((seen @ np.array(studio.camera.world_matrix).T)[:, :3], frame.normals[rows, columns], BOXES, 1)
    ours, shaded = on[rows, columns, 1] / off[rows, columns, 1], traced < 0.85
    assert shaded.sum() > 100
    assert np.abs(ours - traced)[shaded].mean() < 0.07
    assert np.percentile(ours[traced == 1], 5) > 0.97, "a halo lies on open ground"


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_open_surfaces_stay_as_they_are_whether_flat_round_or_bumpy(studio, projection):
    bumps = texture([[(60, 128, 230, 255), (200, 128, 230, 255)] * 8])
    studio.add(square(Material(normal_texture=bumps), 50), position=(0, -2.5, 0), rotation=(-90, 0, 0))
    studio.add("builtin:sphere", position=(-1.3, 0.5, 0), scale=(1.6, 1.6, 1.6))
    studio.add(position=(1.6, 0.5, -0.5), rotation=(20, 30, 0))
    studio.camera.get(gr.Camera).projection = projection
    off, on = off_and_on(studio)
    assert np.abs(off - on).max() < 0.015


def test_sunlight_glow_and_fog_lose_nothing(studio):
    boxes = build(studio)
    off, on = off_and_on(studio)
    lost = off - on
    assert lost.max() > 0.12
    studio.sun.get(gr.Light3D).intensity = 1.5
    for box in boxes:
        box.get(gr.MeshRenderer).emissive = (0.5, 0, 0)
    off, on = off_and_on(studio)
    assert np.abs(off - on - lost).max() < 0.02
    studio.environment.fog_density = 3
    assert np.array_equal(*off_and_on(studio))


def test_an_unlit_wall_stays_clean_and_still_shades_the_floor(studio):
    studio.add(position=BOXES[0][0], scale=BOXES[0][1])
    wall = studio.add(square(Material(unlit=True)), position=(0, 0, -1), color=(0.5, 0.6, 0.7))
    off, on = off_and_on(studio)
    assert np.array_equal(*(each[studio.render(SIZE).ids == wall.id] for each in (off, on)))
    assert (off - on).max() > 0.2


def test_a_decal_is_shaded_like_what_it_lies_on(studio):
    build(studio)
    _, bare = off_and_on(studio)
    decal = gr.Decal(color=(0.7, 0.7, 0.7), roughness=0.6, size=(3, 3, 0.2))
    studio.scene.create(None, decal, position=(0, 0, -0.5), rotation=(-90, 0, 0))
    assert np.abs([*off_and_on(studio)][1] - bare).max() < 0.03


def test_radius_and_strength_set_how_far_and_how_dark(studio):
    build(studio)

    def lost():
        return np.subtract(*off_and_on(studio))

    usual = lost()
    studio.environment.occlusion_strength = 0.5
    assert lost().sum() == pytest.approx(usual.sum() / 2, rel=0.1)
    studio.environment.occlusion_strength, studio.environment.occlusion_radius = 1, 0.5
    assert (lost() > 0.02).sum() == pytest.approx((usual > 0.02).sum() / 2, rel=0.3)
