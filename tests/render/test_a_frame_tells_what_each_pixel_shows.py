import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.spatial.view import View
from support.studio import Studio, pixel


def test_ids_cover_exactly_the_pixels_of_each_object(studio):
    near, far = studio.add(position=(-1, 1, 1)), studio.add(position=(-0.5, 0.5, 0))
    expected = np.zeros((40, 40), np.int64)
    expected[10:20, 10:20], expected[5:15, 5:15] = far.id, near.id
    studio.environment.antialiasing = True
    for quality in ("low", "medium", "ultra"):
        frame = studio.render(quality=quality)
        assert np.array_equal(frame.ids, expected)
    assert (frame.object_at(6, 14), frame.object_at(19, 19), frame.object_at(30, 5)) == (near, far, None)
    assert np.array_equal(np.isinf(frame.depth), expected == 0)
    assert not frame.normals[expected == 0].any()
    with pytest.raises(gr.GreenroomError, match="outside"):
        frame.object_at(-1, 0)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_depth_and_intrinsics_put_every_pixel_back_on_a_tilted_plane(studio, projection):
    studio.camera.get(gr.Camera).projection = projection
    studio.add("builtin:plane", position=(0, 0, -1), rotation=(60, 20, 0), scale=(90, 1, 90))
    normal = np.array([np.sin(np.radians(20)) * 0.75**0.5, 0.5, np.cos(np.radians(20)) * 0.75**0.5])
    frame = studio.render((48, 32))
    focal = 16 / np.tan(np.radians(30)) if projection == "perspective" else 8
    assert np.allclose(frame.intrinsics, [[focal, 0, 24], [0, focal, 16], [0, 0, 1]])
    rows, columns = np.indices((32, 48)) + 0.5
    spread = (frame.depth if projection == "perspective" else 1) / focal
    points = np.dstack([(columns - 24) * spread, (16 - rows) * spread, 10 - frame.depth])
    assert np.abs((points - (0, 0, -1)) @ normal).max() < 2e-3
    assert np.abs(frame.normals - normal).max() < 2e-4


def test_normals_of_a_squashed_mirrored_sphere_point_outwards_from_behind(studio):
    studio.add("builtin:sphere", scale=(-3.6, 2, 2))
    studio.camera.position, studio.camera.rotation = (0, 0, -10), (0, 180, 0)
    frame = studio.render()
    row, column = pixel(0.95, 0.45)
    point = np.array([-0.95, 0.45, frame.depth[row, column] - 10])
    outward = point / np.square([1.8, 1, 1])
    assert point[2] == pytest.approx(-np.sqrt(1 - (0.95 / 1.8) ** 2 - 0.45**2), abs=0.02)
    assert frame.normals[row, column] == pytest.approx(outward / np.linalg.norm(outward), abs=0.02)


def test_the_picture_is_the_same_a_billion_metres_from_the_origin(renderer):
    frames = []
    for place in (0, 1e9 + 31.7):
        studio = Studio(renderer)
        studio.camera.get(gr.Camera).projection = "perspective"
        studio.add(position=(0.513, 0.2, 6), rotation=(20, 30, 0))
        studio.light(kind="point", position=(1, 2, 9), intensity=20)
        studio.scene.root.position = (place, -place, place)
        frames.append(studio.render())
    assert np.count_nonzero(frames[0].ids) > 80
    assert np.allclose(frames[0].depth, frames[1].depth, atol=1e-4)
    assert np.abs(frames[0].color.astype(int) - frames[1].color).max() <= 1


def test_a_transparent_background_leaves_straight_alpha(studio):
    studio.environment.background = "sky"
    studio.add(color=(0, 0, 0, 0.5), emissive=(0.8, 0.4, 0))
    studio.add(position=(1.5, 0, 0), emissive=(0, 1, 0))
    color = studio.render(transparent=True).color
    assert color[20, 20].tolist() == pytest.approx((204, 102, 0, 128), abs=2)
    assert (color[20, 35].tolist(), color[0, 0].tolist()) == ([0, 255, 0, 255], [0, 0, 0, 0])


@pytest.mark.parametrize(("size", "scale"), [((60, 30), 1e-3), ((30, 60), 1e4)])
def test_a_scene_with_no_camera_and_no_light_is_framed_and_lit(renderer, size, scale):
    scene = gr.Scene()
    scene.create("Cube", gr.MeshRenderer(), position=(50 * scale, 0, 0), scale=(scale,) * 3)
    frame = renderer.render(scene, size, quality="low")
    seen = frame.ids != 0
    assert seen.sum() > 200
    assert seen[1:-1, 1:-1].sum() == seen.sum()
    faces = [frame.color[frame.normals[..., axis] > 0.9, 1].mean() for axis in range(3)]
    assert 60 < faces[0] < faces[2] - 30 < faces[1] - 40


def test_an_empty_scene_shows_the_sky(renderer):
    frame = renderer.render(gr.Scene(), (8, 8))
    assert not frame.ids.any()
    assert frame.color.min() > 60


def test_the_scenes_camera_is_the_first_of_the_highest_priority(studio):
    studio.add()
    second = studio.scene.create("Second", gr.Camera(), position=(0, 0, 4))
    assert studio.render().depth.min() == pytest.approx(9.5)
    assert studio.render(camera=second).depth.min() == pytest.approx(3.5)
    studio.scene.root.add_child(second, index=0)
    assert studio.render().depth.min() == pytest.approx(3.5)
    studio.camera.get(gr.Camera).priority = 1
    assert studio.render().depth.min() == pytest.approx(9.5)
    studio.camera.active = False
    assert studio.render().depth.min() == pytest.approx(3.5)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_rays_pixels_and_the_clip_matrix_agree(studio, projection):
    studio.camera.get(gr.Camera).projection = projection
    studio.camera.rotation, studio.camera.scale = (10, 70, 5), (2, 3, 4)
    view = View.of_camera(studio.camera, (200, 100))
    origin, direction = view.ray(150, 25)
    point = origin + direction * 7
    x, y, depth = view.project(point)
    clip = view.projection_matrix * view.view_matrix * glm.dvec4(*point, 1)
    assert (x, y, clip.x / clip.w, clip.y / clip.w) == pytest.approx((150, 25, 0.5, 0.5))
    assert tuple(view.unproject(x, y, depth)) == pytest.approx(tuple(point))


def test_save_writes_the_kind_that_the_name_says(studio, tmp_path):
    studio.add(position=(0, 1, 0), emissive=(1, 0, 0))
    frame = studio.render()
    frame.save(tmp_path / "그림 1.PNG")
    frame.save(tmp_path / "new" / "a.jpg")
    assert np.array_equal(PIL.Image.open(tmp_path / "그림 1.PNG"), frame.color)
    assert PIL.Image.open(tmp_path / "new" / "a.jpg").format == "JPEG"
    with pytest.raises(gr.GreenroomError, match=r"\.png"):
        frame.save(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": (0, 10)}, "at least 1"),
        ({"size": (10.5, 10)}, "whole pixels"),
        ({"size": 10}, "width and a height"),
        ({"size": (100_000, 100_000)}, "at most"),
        ({"size": (100_000, 1)}, "sides must be"),
        ({"quality": "hihg"}, "Did you mean 'high'"),
        ({"mode": "shiny"}, "wireframe"),
        ({"camera": gr.Camera()}, "GameObject that has"),
        ({"camera": gr.Scene().create("Stranger", gr.Camera())}, "another scene"),
    ],
)
def test_a_wrong_argument_is_named(studio, arguments, message):
    with pytest.raises(gr.GreenroomError, match=message):
        studio.render(**arguments)
    assert studio.render().color.shape == (40, 40, 4)


def test_renderers_leave_each_other_and_a_foreign_context_alone(studio, gl):
    cube, buffer = studio.add(), gl.buffer(b"kept")
    with gr.Renderer() as second:
        assert second.render(studio.scene, (40, 40), mode="unlit").object_at(20, 20) is cube
        assert studio.render().object_at(20, 20) is cube
    second.close()
    assert gr.render(studio.scene, (40, 40), mode="unlit").object_at(20, 20) is cube
    assert buffer.read() == b"kept"
    buffer.release()
    with pytest.raises(gr.GreenroomError, match="closed"):
        second.render(studio.scene)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the driver through libglvnd")
def test_with_no_driver_the_error_names_the_package(monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nowhere.json")
    code = "import greenroom as gr; gr.render(gr.Scene())"
    last = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "GraphicsError" in last
    assert "libgl1-mesa-dri" in last
