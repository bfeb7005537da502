import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.features.landscape.noise import noise
from greenroom.features.landscape.render.patches import PATCH, PatchTree
from support.ground import ground, hills
from support.scenes import copy_of
from support.studio import Studio


@pytest.fixture
def above(renderer):
    """Looks down on -32 to 32 at a pixel a metre, from 50 m up."""
    studio = Studio(renderer)
    studio.camera.position, studio.camera.rotation = (0, 50, 0), (-90, 0, 0)
    studio.camera.get(gr.Camera).size = 64
    return studio


def rough(x, z):
    return 25 * noise(x / 90, z / 90, 1, 5)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 1)])
def test_depth_normals_and_ids_are_those_of_the_heights(above, scale):
    land = ground(hills, above.scene, {"scale": scale}, pixel_error=0)
    frame = above.render((64, 64))
    x, z = np.meshgrid(*[np.arange(64) - 31.5] * 2)
    heights = hills(x * scale[0], z) * scale[1]
    assert 50 - frame.depth == pytest.approx(heights, abs=0.07)
    along_z, along_x = np.gradient(heights)
    normals = np.dstack([-along_x, np.ones_like(x), -along_z])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    assert frame.normals[2:-2, 2:-2] == pytest.approx(normals[2:-2, 2:-2], abs=0.03)
    assert frame.object_at(3, 60) is land.object


def test_four_layers_show_their_textures_where_they_are_painted(above, tmp_path):
    stripes = np.zeros((32, 32, 3), np.uint8)
    stripes[:, :16, 0], stripes[:, 16:, 1] = 255, 255
    PIL.Image.fromarray(stripes).save(tmp_path / "stripes.png")
    colors = {"color_0": (0, 0, 1), "color_1": (1, 1, 0), "color_2": (0, 1, 1)}
    land = ground(None, above.scene, texture_3=tmp_path / "stripes.png", tile_3=16, **colors)
    above.render((64, 64))
    for layer, at in ((1, (-16, -16)), (2, (16, -16)), (3, (16, 16))):
        land.paint(layer, at, 12, hardness=1)
    land.paint(1, (-16, 16), 6, 0.5, hardness=1)
    color = above.render((64, 64), mode="unlit").color[..., :3]
    expected = {
        (32, 32): (0, 0, 255),
        (16, 16): (255, 255, 0),
        (16, 48): (0, 255, 255),
        (48, 52): (255, 0, 0),
        (48, 44): (0, 255, 0),
        (48, 16): (188, 188, 188),
    }
    assert np.array([color[pixel] for pixel in expected]) == pytest.approx(np.array([*expected.values()]), abs=2)


def test_it_casts_and_takes_shadows(above):
    land = ground(lambda x, z: 10.0 * (np.abs(x) <= 2), above.scene, color_0=(1, 1, 1))
    above.light(rotation=(-45, 90, 0), shadows=True)
    above.add(position=(24, 6, -20), scale=(4, 0.2, 6))
    above.add(position=(-7, 0, 20), scale=(4, 0.2, 6))

    def lit(*spots):
        color = above.render((64, 64)).color
        return [bool(color[32 + z, 32 + x, 0] > 100) for x, z in spots]

    assert lit((-7, 0), (-16, 0), (7, 0), (18, -20), (18, 0), (-7, 20)) == [False, True, True, False, True, False]
    land.cast_shadows = False
    assert lit((-7, 0), (18, -20), (-7, 20)) == [True, False, True]


def test_an_edit_gives_the_picture_that_a_fresh_start_would(above):
    land = ground(hills, above.scene, resolution=129, spacing=0.5)
    above.light(rotation=(-45, 90, 0))
    before = above.render((64, 64))
    land.sculpt("noise", (-1, 0), 9, 3)
    edited = above.render((64, 64))
    fresh = above.renderer.render(copy_of(above.scene), (64, 64), quality="low")
    assert not np.array_equal(before.depth, edited.depth)
    assert np.array_equal(edited.depth, fresh.depth) and np.array_equal(edited.color, fresh.color)


def test_no_pixel_leaks_between_levels_of_detail(renderer):
    studio = Studio(renderer)
    # A bowl, so that every ray of a camera that looks down into it ends on the ground.
    land = ground(lambda x, z: rough(x, z) + (x * x + z * z) / 300, studio.scene, resolution=513)
    camera = studio.camera.get(gr.Camera)
    camera.projection, camera.far = "perspective", 2000
    for turn in (0, 100, 230):
        studio.camera.position, studio.camera.rotation = (turn / 9, 35, 11), (-12, turn, 0)
        land.pixel_error = 0
        exact = studio.render((160, 120), mode="unlit")
        land.pixel_error = 6
        coarse = studio.render((160, 120), mode="unlit")
        assert (coarse.ids == land.object.id).all()
        assert 1e-4 < np.median(np.abs(coarse.depth / exact.depth - 1)) < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_patches_cover_the_ground_once_and_seams_face_coarser_neighbours(seed):
    rng, tree = np.random.default_rng(seed), PatchTree(1025)
    tree.heights[:] = rough(np.arange(1025.0), np.arange(1025.0)[:, None]) if seed % 2 else 0
    tree.heights[tuple(rng.integers(0, 1025, (2, 5)))] += 300
    tree.measure((slice(0, 1025), slice(0, 1025)))
    records = tree.choose(rng.uniform(0, 1000, 3) * (1, 0.05, 1), np.ones(3), 0.01).records
    levels, covered = np.zeros((2, 64, 64), int)
    areas = [
        np.s_[z // PATCH : z // PATCH + 2**level, x // PATCH : x // PATCH + 2**level] for x, z, level, _ in records
    ]
    for area, level in zip(areas, records[:, 2], strict=True):
        levels[area] = level
        covered[area] += 1
    assert (covered == 1).all() and len(np.unique(levels)) >= 3 and len(records) < 64 * 64 / 4
    assert max(np.abs(np.diff(levels, axis=axis)).max() for axis in (0, 1)) == 1
    padded = np.pad(levels, 1)
    for (rows, columns), (_, _, level, seams) in zip(areas, records, strict=True):
        z, x = rows.start + 1, columns.start + 1
        beside = padded[[z, z, z - 1, rows.stop + 1], [x - 1, columns.stop + 1, x, x]]
        assert seams == (beside > level) @ (1, 2, 4, 8)
