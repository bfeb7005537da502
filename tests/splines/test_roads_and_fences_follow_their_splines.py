import pickle

import numpy as np
import pytest
from PIL import Image

import greenroom as gr
from greenroom.scene.component_state import state_of

corner = gr.SplinePoint.corner
ELBOW = [corner((0, 0, 0)), corner((10, 0, 0)), corner((10, 0, 6))]


def along(points, component, scene=None, **values):
    obj = (scene or gr.Scene()).create("Path", gr.Spline(points=points, **values))
    return obj.add(component)


def volume(component):
    (part,) = state_of(component).mesh.primitives
    return np.linalg.det(part.positions[part.indices].reshape(-1, 3, 3).astype(float)).sum() / 6


def height(scene, x, z):
    hit = scene.raycast((x, 50, z), (0, -1, 0))
    return hit and hit.point.y


def slope():
    """Ground that rises half a metre for each along X."""
    scene = gr.Scene()
    scene.create("Ground").add(gr.Landscape(resolution=33)).set_heights(np.tile(np.arange(-16, 17) / 2, (33, 1)))
    return scene


@pytest.fixture
def panel(tmp_path):
    """A solid panel, 2 m long and 1 m high, with its origin at one end. Its board is a nested prefab."""
    board = gr.Scene()
    board.create("Board", gr.MeshRenderer(color="red"), gr.Collider3D(), scale=(2, 1, 0.1))
    board.save(tmp_path / "board.scene.json")
    scene = gr.Scene()
    scene.root.instantiate(tmp_path / "board.scene.json", position=(1, 0.5, 0))
    scene.save(tmp_path / "panel.scene.json")
    return tmp_path / "panel.scene.json"


@pytest.mark.parametrize(
    ("values", "area"),
    [
        ({"profile": "wall"}, 0.6),
        ({"profile": "road"}, 3 * 0.16),
        ({"profile": "pipe"}, 8 * 0.25**2 * np.sin(np.pi / 8)),
        ({"profile": "custom", "outline": [(-1, 0), (1, 0), (1, 2), (0, 1), (-1, 2)]}, 3),
    ],
)
def test_a_mitred_sweep_holds_its_area_times_its_length(values, area):
    assert volume(along(ELBOW, gr.SplineSweep(**values))) == pytest.approx(area * 16, rel=1e-5)
    ring = along([*ELBOW, corner((0, 0, 6))], gr.SplineSweep(**values), closed=True)
    assert volume(ring) == pytest.approx(area * 32, rel=1e-5)


def test_a_pipe_keeps_its_bore_up_a_vertical():
    pipe = along([corner((0, 0, 0)), corner((0, 4, 0)), corner((3, 4, 0))], gr.SplineSweep(profile="pipe", radius=1))
    assert volume(pipe) == pytest.approx(7 * 8 * np.sin(np.pi / 8), rel=1e-5)


def test_uvs_are_metres():
    (part,) = state_of(along(ELBOW[:2], gr.SplineSweep(width=4))).mesh.primitives
    top = part.normals[:, 1] > 0.99
    assert np.ptp(part.uv0[top], axis=0) == pytest.approx((4, 10))
    (wall,) = state_of(along(ELBOW[:2], gr.SplineSweep(profile="wall"))).mesh.primitives
    for side in (1, -1):
        face = wall.normals[:, 2] * side > 0.99
        assert (face.sum(), wall.uv0[face]) == (4, pytest.approx(wall.positions[face, :2] * (side, -1)))


def test_a_road_lies_on_the_ground_and_follows_sculpting_and_a_restore():
    road = along([(-8, 0, 0), (8, 0, 0)], gr.SplineSweep(), scene := slope(), follow_ground=True)
    spline, ground, saved = road.object.get(gr.Spline), scene["Ground"].get(gr.Landscape), scene.snapshot()
    assert (spline.length, height(scene, 4, 1)) == pytest.approx((np.hypot(16, 8), 2.08), abs=1e-4)
    ground.sculpt("raise", (4, 2), 6, 3)
    assert ground.height_at(4, 1) > 4
    for each in (scene, pickle.loads(pickle.dumps(scene))):
        assert height(each, 4, 1) == pytest.approx(ground.height_at(4, 1) + 0.08, abs=0.02)
    assert spline.nearest_point((4, ground.height_at(4, 0), 0)).y == pytest.approx(ground.height_at(4, 0), abs=0.02)
    scene.restore(saved)
    assert height(scene, 4, 1) == pytest.approx(2.08, abs=1e-4)
    road.object.position = (0, 9, 5)
    assert height(scene, 4, 6) == pytest.approx(2.08, abs=1e-4)


def test_sculpting_elsewhere_rebuilds_nothing():
    scene = gr.Scene()
    ground = scene.create("Ground").add(gr.Landscape(resolution=257))
    road = along([(10, 0, 10), (30, 0, 10)], gr.SplineSweep(), scene, follow_ground=True)
    mesh = state_of(road).mesh
    ground.sculpt("raise", (-100, -100), 5)
    assert state_of(road).mesh is mesh


def test_a_fence_meets_end_to_end_and_is_solid_and_live(panel):
    fence = along(ELBOW, gr.SplineRepeat(prefab=panel))
    scene = fence.scene
    assert state_of(fence).mesh.triangle_count == (5 + 3) * 12
    assert np.array(fence.object.bounds) == pytest.approx(np.array([(0, 0, -0.05), (10.05, 1, 6)]), abs=1e-5)
    assert (height(scene, 10, 5), height(scene, 10, 8)) == (pytest.approx(1), None)
    fence.object.get(gr.Spline).points[2] = corner((10, 0, 9))
    assert height(scene, 10, 8) == pytest.approx(1)
    board = gr.Scene.load(panel.with_name("board.scene.json"))
    board["Board"].remove(board["Board"].get(gr.Collider3D))
    board.save()
    fence.prefab = panel
    assert height(scene, 10, 8) is None
    fence.collider = "box"
    assert height(scene, 10, 8) == pytest.approx(1)


@pytest.mark.parametrize(("mode", "up"), [("skew", (0, 1, 0)), ("upright", (0, 1, 0)), ("tilt", (-1, 2, 0))])
def test_copies_stand_on_a_slope_and_convert_to_the_same_objects(panel, mode, up):
    repeat = gr.SplineRepeat(prefab=panel, slope=mode, offset=(2, 0), both_sides=True)
    scene = along([(-8, 0, 0), (8, 0, 0)], repeat, slope(), follow_ground=True).scene
    places = [(x, z) for x in (-6.1, 0.2, 5.5) for z in (-2, 2)]
    before = [height(scene, *each) for each in places]
    if mode == "skew":
        assert before == pytest.approx([x / 2 + 1 for x, _ in places], abs=1e-4)
    copies = repeat.to_objects()
    assert len(copies) == 2 * 9
    assert scene["Path"].get(gr.SplineRepeat) is None
    assert [height(scene, *each) for each in places] == pytest.approx(before, abs=1e-4)
    assert np.array(copies[3].world_matrix)[:3, 1] == pytest.approx(up / np.linalg.norm(up), abs=1e-6)


def test_a_fence_stays_off_the_road_in_a_tight_bend(panel):
    repeat = gr.SplineRepeat(prefab=panel, offset=(2, 0), both_sides=True)
    spline = along([(0, 0, 0), gr.SplinePoint((12, 0, 0), (-0.5, 0, -0.5)), (12, 0, 12)], repeat).object.get(gr.Spline)
    ends = np.array([each.world_position for each in repeat.to_objects()])
    assert min(np.linalg.norm(np.array(spline.nearest_point(end)) - end) for end in ends) > 1.9


def test_a_body_stands_on_the_road_and_is_stopped_by_the_fence(panel):
    scene = along(ELBOW, gr.SplineSweep()).scene
    scene["Path"].add(gr.SplineRepeat(prefab=panel, offset=(1.2, 0)))
    body = scene.create("Ball", gr.Collider3D(shape="sphere", radius=0.3), position=(3, 0.5, 0)).add(gr.Body())
    for _ in range(60):
        body.velocity.z = 2
        scene.step()
    assert tuple(body.object.position) == pytest.approx((3, 0.38, 0.85), abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_degenerate_splines_build_finite_meshes(panel, seed):
    random = np.random.default_rng(seed)
    places = random.integers(-1, 2, (random.integers(1, 6), 3)) * (3, 3, 3 * (seed % 3 > 0))
    points = [corner(each) if random.random() < 0.4 else each for each in places]
    sweep = gr.SplineSweep(profile=("road", "wall", "pipe", "custom")[seed % 4])
    path = along(points, sweep, slope(), closed=seed % 5 < 2, follow_ground=seed % 7 < 3).object
    path.scale = [(1, 1, 1), (-1, 2, 1), (0, 1, 1)][seed // 10]
    mode, spacing = ("skew", "upright", "tilt")[seed % 3], (None, 1.5)[seed % 2]
    repeat = path.add(gr.SplineRepeat(prefab=panel, slope=mode, spacing=spacing, offset=(1, 0), both_sides=True))
    meshes = [mesh for each in (sweep, repeat) if (mesh := state_of(each).mesh)]
    assert len(meshes) == 2 * (len(np.unique(places, axis=0)) > 1) or path.get(gr.Spline).follow_ground
    assert all(np.isfinite([part.positions, part.normals]).all() for mesh in meshes for part in mesh.primitives)


def test_a_child_puts_posts_at_a_spacing(panel):
    path = along(ELBOW, gr.SplineSweep()).object
    posts = path.create("Posts").add(gr.SplineRepeat(prefab=panel, spacing=4)).to_objects()
    expected = [(0, 0, 0), (4, 0, 0), (8, 0, 0), (10, 0, 2), (10, 0, 6)]
    assert np.array([each.world_position for each in posts]) == pytest.approx(np.array(expected))


def test_a_fence_in_a_nested_prefab_is_drawn_and_exported(panel, tmp_path):
    along(ELBOW, gr.SplineRepeat(prefab=panel)).scene.save(tmp_path / "yard.scene.json")
    farm, scene = gr.Scene(), gr.Scene()
    farm.root.instantiate(tmp_path / "yard.scene.json", position=(-5, -0.5, 0))
    farm.save(tmp_path / "farm.scene.json")
    path = scene.root.instantiate(tmp_path / "farm.scene.json").find_all(name="Path")[0]
    scene.create("Camera", gr.Camera(), position=(0, 0, 20))
    frame = gr.render(scene, size=(64, 48))
    assert frame.mask(path)[24, 32]
    assert frame.depth[24, 32] == pytest.approx(19.95, abs=1e-3)
    assert frame.color[24, 32, 0] > 2 * int(frame.color[24, 32, 1])
    scene.save(tmp_path / "level.scene.json")
    scene.export(tmp_path / "level.glb")
    model = gr.Scene().root.instantiate(tmp_path / "level.glb")
    assert np.array(model.bounds) == pytest.approx(np.array([(-5, -0.5, -0.05), (5.05, 0.5, 6)]), abs=1e-5)


def test_an_export_holds_a_repeated_prefab_to_the_project(tmp_path):
    (project := tmp_path / "project").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    piece = gr.Scene()
    piece.create("Cube", gr.MeshRenderer(texture=tmp_path / "private.png"))
    piece.save(project / "piece.scene.json")
    scene = along(ELBOW, gr.SplineRepeat(prefab=project / "piece.scene.json")).scene
    scene.save(project / "level.scene.json")
    with pytest.raises(gr.GreenroomError, match=r"private\.png"):
        scene.export(project / "level.glb")
    with pytest.raises(gr.GreenroomError, match=r"private\.png"):
        gr.Scene.load(project / "level.scene.json").export(project / "level.glb")


def test_what_cannot_be_built_is_a_problem(panel, tmp_path):
    def problems(component):
        return " ".join(map(str, component.scene.problems))

    assert "no Spline" in problems(gr.Scene().create("Road").add(gr.SplineSweep()))
    assert "gone.glb" in problems(along(ELBOW, gr.SplineRepeat(prefab=tmp_path / "gone.glb")))
    assert "10,000" in problems(along(ELBOW, gr.SplineRepeat(prefab=panel, spacing=0.001)))
    assert "2 to 256" in problems(along(ELBOW, gr.SplineSweep(profile="custom", outline=[])))
    itself = along(ELBOW, gr.SplineRepeat(prefab=tmp_path / "loop.scene.json"))
    itself.scene.save(tmp_path / "loop.scene.json", overwrite=True)
    assert "SplineRepeat" in problems(gr.Scene.load(tmp_path / "loop.scene.json")["Path"].get(gr.SplineRepeat))


@pytest.mark.parametrize(("posts", "expected"), [("joints", [2, 2, 2, 2, 1]), ("ends", [2, 1, 1, 2, 1])])
def test_posts_stand_at_the_joints_or_the_ends(panel, tmp_path, posts, expected):
    pole = gr.Scene()
    pole.create("Pole", gr.MeshRenderer(), gr.Collider3D(), position=(0, 1, 0), scale=(0.2, 2, 0.2))
    pole.save(tmp_path / "pole.scene.json")
    fence = along(ELBOW, gr.SplineRepeat(prefab=panel, post=tmp_path / "pole.scene.json", posts=posts))
    scene, places = fence.scene, ((0, 0), (4, 0), (10, 0), (10, 6), (5, 0))
    assert [height(scene, *place) for place in places] == pytest.approx(expected)
    scene.export(tmp_path / "fence.glb")
    assert gr.Scene.load(tmp_path / "fence.glb").stats().triangles == 12 * (8 + (9 if posts == "joints" else 2))
    fence.to_objects()
    assert [height(scene, *place) for place in places] == pytest.approx(expected)


def test_a_closed_fence_has_one_post_for_each_piece(panel):
    square = [corner((x, 0, z)) for x, z in ((0, 0), (4, 0), (4, 4), (0, 4))]
    assert len(along(square, gr.SplineRepeat(prefab=panel, post=panel), closed=True).to_objects()) == 16
