import copy
import io
import pickle
import warnings

import cv2
import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr

SIZE = (200, 120)
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


def posed(seed, **lens):
    """A unit cube, and a camera that looks near it from anywhere, rolled, below a parent that is turned and scaled."""
    random, scene = np.random.default_rng(seed), gr.Scene()
    cube = scene.create("Cube", gr.MeshRenderer(), position=random.uniform(-50, 50, 3))
    rig = scene.create("Rig", rotation=random.uniform(-180, 180, 3), scale=(2, 2, 2))
    camera, away = rig.create("Camera", gr.Camera(**lens)), random.normal(size=3)
    camera.world_position = np.array(cube.position) + 5 * away / np.linalg.norm(away)
    camera.look_at(np.array(cube.position) + random.uniform(-0.3, 0.3, 3), up=random.normal(size=3))
    return scene, cube, CORNERS + np.array(cube.position)


@pytest.mark.parametrize("seed", range(4))
def test_opencv_projects_to_the_same_pixels_and_finds_the_pose_from_the_depth(renderer, seed):
    scene, cube, corners = posed(seed, fov=35)
    frame = renderer.render(scene, SIZE, quality="low")
    pose = frame.world_to_camera
    theirs = cv2.projectPoints(corners, cv2.Rodrigues(pose[:3, :3])[0], pose[:3, 3], frame.intrinsics, None)[0]
    assert frame.project(corners) == approx(theirs[:, 0], abs=1e-6)
    assert np.linalg.inv(pose)[:3, 3] == approx(tuple(scene["Camera"].world_position))
    # Each drawn pixel, carried back by the matrices, lies on the cube.
    rows, columns = np.nonzero(frame.mask(cube))
    rays = cv2.undistortPoints(np.stack([columns, rows], 1)[:, None] + 0.5, frame.intrinsics, None)[:, 0]
    local = np.c_[rays, np.ones(len(rays))] * frame.depth[rows, columns, None]
    world = (local - pose[:3, 3]) @ pose[:3, :3]
    assert np.abs(world - np.array(cube.position)).max(axis=1) == approx(0.5, abs=2e-3)


@pytest.mark.parametrize("lens", [{"fov": 35}, {"projection": "orthographic", "size": 3}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_a_mask_is_the_hull_of_the_projected_corners_and_the_box_is_its_bounds(renderer, lens, seed):
    scene, cube, corners = posed(seed, **lens)
    frame = renderer.render(scene, SIZE, quality="low")
    hull = cv2.convexHull(frame.project(corners).astype(np.float32))
    inside = np.array([[cv2.pointPolygonTest(hull, (x + 0.5, y + 0.5), True) for x in range(200)] for y in range(120)])
    clear = np.abs(inside) > 0.02
    assert (inside > 0).sum() > 1000
    assert np.array_equal(frame.mask(cube)[clear], inside[clear] > 0)
    left, top, width, height = cv2.boundingRect(frame.mask(cube).astype(np.uint8))
    assert frame.box(cube) == (left, top, left + width, top + height)


def test_projection_keeps_the_shape_and_gives_nan_behind_the_camera(studio):
    assert studio.render().project((1, 1, 3)).tolist() == [30, 10]
    studio.camera.get(gr.Camera).projection = "perspective"
    frame = studio.render()
    assert frame.project(np.zeros((2, 5, 3))).shape == (2, 5, 2)
    assert frame.project([]).shape == (0, 2)
    assert np.isnan(frame.project([(0, 0, 9), (0, 0, 10), (1, 0, 11)])).all(axis=1).tolist() == [False, True, True]
    for bad in ([(1, 2)], "here", 3, [(1, 2, 3), (1, 2)]):
        with pytest.raises(gr.GreenroomError, match="project takes points"):
            frame.project(bad)


def test_a_mask_covers_what_was_below_the_object_when_the_frame_was_rendered(studio):
    model, left, right = studio.scene.create("Model"), studio.add(position=(-1, 0, 0)), studio.add(position=(1, 1, 0))
    joint = model
    for _ in range(70):
        joint = joint.create()
    joint.add_child(left)
    saved, before = studio.scene.snapshot(), studio.render()
    model.add_child(right)
    left.destroy()
    after, newcomer = studio.render(), studio.add()
    assert (before.box(model), before.box(left), before.box(right)) == ((5, 15, 15, 25),) * 2 + ((25, 5, 35, 15),)
    assert (after.box(model), after.box(left), after.box(newcomer), after.box(0)) == ((25, 5, 35, 15), None, None, None)
    assert (before.mask(model).sum(), before.mask(studio.scene.root).sum()) == (100, 200)
    studio.scene.restore(saved)
    assert studio.render().box(model) == (5, 15, 15, 25)
    assert before.box(studio.scene.copy()["Model"]) == before.box(model.id) == (5, 15, 15, 25)
    with pytest.raises(gr.GreenroomError, match="another scene"):
        before.mask(gr.Scene().create())
    with pytest.raises(gr.GreenroomError, match="GameObject or its id"):
        before.mask("Model")


def test_a_frame_pickles_without_its_scene(renderer, tmp_path):
    scene, cube, corners = posed(0)
    PIL.Image.new("RGB", (2, 2), "red").save(texture := tmp_path / "red.png")
    cube.get(gr.MeshRenderer).texture = texture
    (model := scene.create("Model")).add_child(cube)
    small = len(pickle.dumps(renderer.render(scene, (20, 12), quality="low")))
    for _ in range(1000):
        scene.create()
    assert len(pickle.dumps(renderer.render(scene, (20, 12), quality="low"))) == small
    frame = renderer.render(scene, SIZE, quality="low")
    with warnings.catch_warnings(action="error"):
        copies = pickle.loads(pickle.dumps(frame)), copy.deepcopy(copy.deepcopy(frame))
    for other in copies:
        for name in ("color", "depth", "normals", "ids", "intrinsics", "world_to_camera"):
            assert np.array_equal(getattr(other, name), getattr(frame, name))
        assert other.box(model) == frame.box(cube) is not None
        assert np.array_equal(other.project(corners), frame.project(corners))
        with pytest.raises(gr.GreenroomError, match=r"frame\.ids"):
            other.object_at(0, 0)
        with pytest.raises(FileExistsError, match="made from"):
            other.save(texture)


def test_a_frame_is_an_array_an_image_and_bytes_in_a_stream(studio, tmp_path):
    studio.add(emissive=(1, 0, 0))
    frame = studio.render()
    assert np.asarray(frame) is frame.color
    assert np.asarray(frame, np.float32)[20, 20].tolist() == [255, 0, 0, 255]
    assert not np.shares_memory(np.array(frame), frame.color)
    frame.image.paste("blue", (0, 0, 40, 40))
    assert frame.image.getpixel((20, 20)) == (255, 0, 0, 255)
    frame.save(stream := io.BytesIO())
    assert np.array_equal(cv2.imdecode(np.frombuffer(stream.getvalue(), np.uint8), -1)[..., [2, 1, 0, 3]], frame)
    frame.save(stream := io.BytesIO(), format="JPEG")
    with open(tmp_path / "shot.webp", "wb") as file:
        frame.save(file)
    assert [PIL.Image.open(each).format for each in (stream, tmp_path / "shot.webp")] == ["JPEG", "WEBP"]
    with pytest.raises(gr.GreenroomError, match="wb"):
        frame.save(io.StringIO())
    with pytest.raises(gr.GreenroomError, match="format takes"):
        frame.save(io.BytesIO(), format="doc")
