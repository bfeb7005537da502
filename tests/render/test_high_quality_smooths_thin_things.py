import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from support.studio import SIZE, Studio, square, texture


@pytest.fixture
def studio(renderer):
    return Studio(renderer, antialiasing=True)


def cover(studio):
    return studio.render(quality="high").color[..., 0] / 255


def share_below(angle):
    """Of each pixel, below a line through the middle of the picture."""
    y, x = (np.indices((640, 640)) + 0.5) / 640 - 0.5
    return (y > -x * np.tan(np.radians(angle))).reshape(40, 16, 40, 16).mean(axis=(1, 3))


@pytest.mark.parametrize("angle", [3, 20, 27, 40])
def test_a_wire_six_tenths_of_a_pixel_wide_has_no_gaps(studio, angle):
    studio.add(square(Material(unlit=True)), rotation=(0, 0, angle), scale=(3, 0.015, 1), position=(0, 0.013, 0))
    across = cover(studio).sum(axis=0)[2:-2]
    assert across.min() > 0.2
    assert across.mean() == pytest.approx(0.6 / np.cos(np.radians(angle)), abs=0.1)


@pytest.mark.parametrize("kind", ["edge", "blinding edge", "mask"])
def test_a_pixel_on_an_edge_is_as_bright_as_it_is_covered(studio, kind):
    if kind == "mask":
        halves = texture([[(255, 255, 255, 0)], [(255, 255, 255, 255)]], smooth_magnify=True, smooth_minify=True)
        material = Material(unlit=True, base_color_texture=halves, alpha_mode="mask")
        studio.add(square(material, 5), rotation=(0, 0, 10))
    else:
        glow = Material(emissive=(1, 1, 1), emissive_strength=1 if kind == "edge" else 500)
        studio.add(square(glow, 5), rotation=(0, 0, 10), position=(5 * np.sin(np.pi / 18), -5 * np.cos(np.pi / 18), 0))
    expected = share_below(10)
    on_edge = (expected > 0) & (expected < 1)
    # Without smoothing the mean error is 0.2.
    assert np.abs(cover(studio) - expected)[on_edge].mean() < 0.11
    assert np.abs(cover(studio) - expected)[~on_edge].max() < 0.26
    assert (studio.render(quality="high").color[..., 3] == 255).all()


def crowd(studio):
    studio.environment.intensity = 1
    studio.camera.get(gr.Camera).projection = "perspective"
    studio.add("builtin:sphere", scale=(6, 6, 6))
    studio.add(rotation=(20, 30, 40), scale=(12, 0.1, 0.1), position=(0, 0, 4))
    studio.add(rotation=(20, 30, 0), position=(1, -1, 6), color=(1, 0, 0, 0.5))


def test_ids_depth_and_normals_are_those_of_an_unsmoothed_picture(studio):
    crowd(studio)
    smooth, plain = studio.render(quality="high"), studio.render(quality="low")
    assert len(np.unique(plain.ids)) == 4
    assert np.array_equal(smooth.ids, plain.ids)
    assert np.array_equal(smooth.depth, plain.depth)
    assert np.array_equal(smooth.normals, plain.normals)


def test_a_window_gets_the_same_colours_and_a_depth_buffer_from_one_pass(studio, graphics):
    crowd(studio)
    pipeline, target, seen = Pipeline(graphics, studio.scene._engine), Target(graphics), []
    for exact in (True, False):
        stats = pipeline.draw(pipeline.default_view(SIZE), target, Options(quality="high", exact_surfaces=exact))
        assert ("surfaces" in stats) == exact
        assert len(np.unique(target.read_surface(0, 0, *SIZE).ids)) == 4, "what is see-through can be selected too"
        seen.append((target.read_color(), np.frombuffer(target.depth.read(), np.float32)))
    pipeline.release()
    target.release()
    assert np.array_equal(seen[0][0], seen[1][0])
    ids = sliding_window_view(np.pad(studio.render().ids[::-1], 1, "edge"), (3, 3))
    away_from_edges = np.ptp(ids, axis=(2, 3)).ravel() == 0
    assert np.median(np.abs(seen[0][1] - seen[1][1])[away_from_edges & (seen[0][1] < 1)]) < 1e-6
    assert seen[1][1][0] == seen[0][1][0] == 1
