import threading
from time import monotonic, sleep

import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh, MorphTarget, Primitive
from greenroom.assets.shapes import builtin_mesh
from greenroom.engine import engine_of
from greenroom.render.levels import chooser, simplifier
from greenroom.render.levels.store import levels_of
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.scene.component_state import state_of
from greenroom.spatial.view import View

TORUS, FULL = "builtin:torus", 2048
(RING,) = builtin_mesh(TORUS).primitives


@pytest.fixture
def drawn(graphics, studio):
    """Draws the studio, and gives the triangles of one pass."""
    pipeline, target = Pipeline(graphics, engine_of(studio.scene)), Target(graphics)

    def run(name="mesh", size=40, **options):
        options = Options(**{"mode": "unlit", "detail": "levels", "quality": "low"} | options)
        return pipeline.draw(View.of_camera(studio.camera, (size, size)), target, options)[name].triangles

    yield run
    pipeline.release()
    target.release()


def within(metres, mesh=None):
    """The triangles of the coarsest torus whose error is below this."""
    return min(
        [FULL, *(len(each.indices[0]) // 3 for each in levels_of(mesh or builtin_mesh(TORUS)) if each.error < metres)]
    )


def test_each_instance_gets_the_coarsest_level_within_three_quarters_of_a_pixel(studio, drawn):
    assert FULL == within(0.075 / 40) > within(0.075 / 4) > within(0.075) > within(0.075 * 4)
    for scale in (40, 4, 1, -0.25):
        studio.add(TORUS, scale=(scale, 0.1, 0.1))
    studio.add()
    assert drawn() == FULL + within(0.075 / 4) + within(0.075) + within(0.075 * 4) + 12
    assert drawn(size=160) == FULL + within(0.075 / 16) + within(0.075 / 4) + within(0.075) + 12
    assert drawn(detail="full") == 4 * FULL + 12


def test_levels_follow_a_perspective_camera_and_an_object_can_opt_out(studio, drawn):
    lens, ring = studio.camera.get(gr.Camera), studio.add(TORUS)
    lens.projection, lens.fov = "perspective", 90
    radius = np.linalg.norm(np.ptp(builtin_mesh(TORUS).bounds, axis=0)) / 2
    for distance in (10, 0.5, 2, 10):
        studio.camera.position.z = distance
        assert drawn(size=100) == within((distance - radius) * 2 / 100 * 0.75)
    ring.get(gr.MeshRenderer).levels_of_detail = False
    assert drawn() == FULL
    ring.get(gr.MeshRenderer).levels_of_detail = True
    assert drawn() < 100


def test_a_shadow_map_chooses_by_its_own_texel(studio, drawn):
    ring = studio.add(TORUS)
    lamp = studio.light(kind="spot", outer_angle=45, intensity=3000, range=100, shadows=True)
    for distance in (4, 30):
        lamp.position.z = distance
        # At `low` the map has 504 texels across, and is 2 m wide at a metre.
        assert drawn("shadows", mode="lit") == within(2 / 504 * (distance - 0.73) * 0.75) < FULL
    ring.get(gr.MeshRenderer).levels_of_detail = False
    assert drawn("shadows", mode="lit") == FULL


def test_render_uses_levels_only_when_asked_and_then_gives_the_same_picture(renderer):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(), position=(0, 2, 3), rotation=(-30, 0, 0))
    scene.create("Sun", gr.Light3D(), rotation=(-50, 30, 0))
    for index in range(12):
        color = (1, 0.5, 0.2, 0.6 if index % 4 == 0 else 1)
        scene.create(None, gr.MeshRenderer(mesh=TORUS, color=color), position=(index % 3 - 1, 0, 1 - index // 3))

    def picture(scene, **options):
        return renderer.render(scene, (96, 64), quality="low", **options).color.astype(int)

    full, coarse = picture(scene), picture(scene, levels_of_detail=True)
    assert 0 < np.abs(full - coarse)[..., :3].mean() < 2
    assert (picture(scene) == full).all() and (picture(scene.copy(), levels_of_detail=True) == coarse).all()


def test_a_level_does_not_lie_in_its_own_shadow(studio):
    studio.add("builtin:sphere", scale=(3, 3, 3))
    sun = studio.light(intensity=3, shadows=True)
    shadowed = studio.render(levels_of_detail=True).color[12:28, 12:28].astype(int)
    sun.get(gr.Light3D).shadows = False
    assert shadowed.min() > 150
    assert np.abs(shadowed - studio.render(levels_of_detail=True).color[12:28, 12:28]).max() <= 2


@pytest.mark.parametrize("case", ["inside out", "open", "cut by the near plane"])
def test_the_backs_of_a_double_sided_mesh_show_wherever_they_can_be_seen(studio, case):
    (ball,) = builtin_mesh("builtin:sphere").primitives
    corners = ball.indices.reshape(-1, 3)
    kept = {"inside out": corners[:, ::-1], "open": corners[ball.positions[corners, 2].max(axis=1) < 0.3]}
    part = Primitive(ball.positions, kept.get(case, corners).ravel(), material=Material(double_sided=True))
    studio.add(part, scale=(3, 3, 3))
    studio.camera.get(gr.Camera).near = 0.1 if case in kept else 10
    depths = [studio.render(mode="unlit", levels_of_detail=each).depth[20, 20] for each in (False, True)]
    assert depths == pytest.approx([8.5 if case == "inside out" else 11.5] * 2, abs=0.1)


def test_morphed_and_skinned_meshes_bend_at_their_levels(studio, drawn):
    count = len(RING.positions)
    skin = {"joints": np.zeros((count, 4), np.uint16), "weights": np.tile(np.float32([1, 0, 0, 0]), (count, 1))}
    lifted = (MorphTarget(np.tile(np.float32([0, 1, 0]), (count, 1))),)
    mesh = Mesh((Primitive(RING.positions, RING.indices, targets=lifted, **skin),), inverse_binds=np.eye(4)[None])
    bone = studio.scene.create("Bone", position=(1, 0, 0))
    ring = studio.add(mesh, joints=[bone], morph_weights=[1])
    assert studio.render(levels_of_detail=True, mode="unlit").object_at(30, 10) is ring
    small = drawn()
    bone.scale, bone.position = (10, 10, 10), (0, -10, 0)
    assert small < drawn() / 2 and small < FULL / 4


def test_the_copies_of_a_scatter_have_levels(studio, drawn):
    scatter = studio.scene.root.add(gr.Scatter(items=[TORUS]))
    scatter.add("torus", [(0, 0, 0), (1, 0, 0)], scales=[4, 1])
    assert drawn("scatter") == within(0.075 / 4) + within(0.075)
    scatter.levels_of_detail = False
    assert drawn("scatter") == 2 * FULL


def test_each_copy_along_a_spline_has_its_own_level(studio, drawn, tmp_path):
    prefab = gr.Scene()
    prefab.create("Ring", gr.MeshRenderer(mesh=TORUS))
    prefab.save(path := tmp_path / "ring.scene")
    lens = studio.camera.get(gr.Camera)
    lens.projection, lens.fov = "perspective", 90
    spline = gr.Spline(points=[(0, -1, 8), (0, -1, -32)])
    row = studio.scene.create("Row", spline, repeat := gr.SplineRepeat(prefab=path, spacing=10))
    piece = state_of(repeat).piece().shown
    assert drawn("repeat", size=100) == sum(
        within((depth - 0.72) * 2 / 100 * 0.75, piece) for depth in range(2, 43, 10)
    )
    row.position.x = 0.5
    copies = studio.render(mode="unlit").ids
    repeat.levels_of_detail = False
    assert drawn("repeat") == 5 * FULL
    assert (copies == row.id).any() and (studio.render(mode="unlit").ids == copies).all()
    repeat.levels_of_detail, row.active = True, False
    assert drawn("repeat") == 0


def until(condition):
    deadline = monotonic() + 5
    while not condition():
        assert monotonic() < deadline
        sleep(0.01)


def test_frames_go_on_at_full_detail_while_the_background_works(studio, drawn, monkeypatch):
    released, threads, simplify = threading.Event(), [], simplifier.simplify

    def slowly(mesh):
        threads.append(threading.current_thread())
        released.wait(60)
        return simplify(mesh)

    monkeypatch.setattr(simplifier, "simplify", slowly)
    name = studio.add(Primitive(RING.positions, RING.indices[:4500])).get(gr.MeshRenderer).mesh
    for _ in range(19):
        studio.add(name)
    assert drawn(detail="ready") == drawn(detail="ready") == 30_000
    released.set()
    until(lambda: drawn(detail="ready") < 30_000)
    assert len(threads) == 1 and threads[0] is not threading.current_thread()


def test_a_mesh_that_keeps_changing_is_not_simplified_until_it_rests(studio, drawn, monkeypatch):
    now, asked, request = [0.0], [], chooser.request_levels
    monkeypatch.setattr(chooser, "monotonic", lambda: now[0])
    monkeypatch.setattr(chooser, "request_levels", lambda *given: (asked.append(given[1]), request(*given)))
    mesh = gr.Mesh(RING.positions, RING.indices.reshape(-1, 3))
    for _ in range(10):
        studio.scene.create(None, gr.MeshRenderer(mesh=mesh))
    for frame in range(5):
        now[0] += 0.6
        mesh.update(RING.positions * (1 + frame / 10))
        assert drawn(detail="ready") == 10 * FULL
    assert not asked
    now[0] += 1
    until(lambda: drawn(detail="ready") < 10 * FULL)
    mesh.update(RING.positions)
    assert drawn(detail="ready") == 10 * FULL and asked == [False]
