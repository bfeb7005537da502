"""What is typed is what is read, and no write is dropped."""

import subprocess
import sys

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.core import kernel


@pytest.fixture
def scene():
    return gr.Scene()


def reopened(scene, folder):
    scene.save(folder / "level.scene.json")
    return gr.Scene.load(scene.path)


def test_rotation_goes_about_z_then_x_then_y(scene):
    tip = scene.create(rotation=(90, 90, 90)).create(position=(1, 0, 0))
    # Z takes +X to +Y, X takes that to +Z, and Y takes that back to +X.
    assert tuple(tip.world_position) == pytest.approx((1, 0, 0), abs=1e-12)
    tip.parent.rotation = (90, 0, 90)
    assert tuple(tip.world_position) == pytest.approx((0, 0, 1), abs=1e-12)


def test_reparenting_under_an_uneven_scale_keeps_the_shear(scene, tmp_path):
    a, b = scene.create("A", scale=(2, 1, 1)), scene.create("B", rotation=(0, 0, 30))
    before = np.array(b.world_matrix)
    a.add_child(b)
    assert b.shear != (0, 0, 0)
    for each in (b, reopened(scene, tmp_path)["B"]):
        np.testing.assert_allclose(np.array(each.world_matrix), before, rtol=0, atol=1e-9)


def test_typed_values_come_back_as_typed(scene, tmp_path):
    scene.create("Mirror", scale=(-1, 1, 1))
    scene.create("Turned", rotation=(90, 370, -0.1))
    loaded = reopened(scene, tmp_path)
    assert (loaded["Mirror"].scale, loaded["Mirror"].rotation) == ((-1, 1, 1), (0, 0, 0))
    assert loaded["Turned"].rotation == (90, 370, -0.1)


def test_the_form_of_rotation_last_assigned_is_the_one_kept(scene, tmp_path):
    turn = glm.angleAxis(0.7, glm.normalize(glm.dvec3(1, 2, 3)))
    obj = scene.create("A", quaternion=glm.dquat(turn))
    exact = glm.dquat(obj.quaternion)
    derived = scene.create("B", rotation=obj.rotation)
    assert reopened(scene, tmp_path)["A"].quaternion == exact
    assert abs(glm.dot(glm.dquat(derived.quaternion), exact)) == pytest.approx(1)


def test_a_vector_is_a_snapshot_that_writes_one_part_through(scene):
    obj = scene.create(position=(1, 2, 3))
    snapshot = obj.position
    obj.position = (4, 5, 6)
    assert snapshot == (1, 2, 3)
    snapshot.y = 9
    assert obj.position == (4, 9, 6)
    snapshot += glm.dvec3(1)
    snapshot.x = 100
    glm.dvec3(obj.position).z = 100
    assert obj.position == (4, 9, 6)
    obj.position += (0.1, 0, 0)
    obj.world_position[2] = 7
    assert obj.position == (4.1, 9, 7)


DROPPED_ELSEWHERE = [
    "batch.position[:, 1] += 1",
    "batch.world_matrices[0, 0, 3] = 1",
    "obj.quaternion.w = 1",
    "obj.world_matrix[3] = glm.dvec4(1)",
    "obj.world_matrix[3].x = 1",
    "obj.position.xy = (1, 1)",
    "obj.tags.add('enemy')",
    "obj.postion = (1, 1, 1)",
    "obj.quaternion = (0, 0, 0, 1)",
    "obj.get(gr.Camera).fvo = 3",
]


@pytest.mark.parametrize("write", DROPPED_ELSEWHERE)
def test_a_write_that_cannot_reach_the_object_raises(scene, write):
    obj = scene.create("A", gr.Camera())
    with pytest.raises((gr.GreenroomError, AttributeError, ValueError)):
        exec(write, {"obj": obj, "batch": scene.batch([obj]), "glm": glm, "gr": gr})


@pytest.mark.parametrize(
    "expression",
    [
        "q*v",
        "v*q",
        "q*q",
        "q*r",
        "r*q",
        "q*2",
        "2*q",
        "q/2",
        "q+r",
        "r-q",
        "-q",
        "q@r",
        "r@q",
        "glm.inverse(q)*v",
        "glm.slerp(q,r,.3)",
        "m*v",
        "m*m",
        "p*2",
        "q*p",
        "r*p",
    ],
)
def test_what_an_object_gives_calculates_as_plain_glm_values_do(scene, expression):
    obj = scene.create("A", position=(0.1, 0.2, 0.3), rotation=(10, 30, 0))
    given = {"q": obj.world_quaternion, "m": obj.world_matrix, "p": obj.position}
    plain = {"q": glm.dquat(given["q"]), "m": glm.dmat4(given["m"]), "p": glm.dvec3(given["p"])}
    others = {"glm": glm, "v": glm.dvec3(0, 0, 9), "r": glm.angleAxis(1.0, glm.dvec3(1, 0, 0))}
    ours, theirs = eval(expression, given | others), eval(expression, plain | others)
    assert (type(ours), ours) == (type(theirs), theirs)


def test_a_quaternion_turns_a_vector_and_another_quaternion(scene):
    obj = scene.create("A", rotation=(0, 90, 0))
    assert tuple(obj.quaternion * glm.dvec3(0, 0, -1)) == pytest.approx((-1, 0, 0))
    obj.quaternion *= obj.quaternion
    assert abs(obj.rotation.y) == pytest.approx(180)
    with pytest.raises(TypeError, match="free copy"):
        obj.quaternion = glm.normalize(obj.quaternion)


def test_a_batch_follows_its_objects_through_reparenting(scene):
    objects = [scene.create(position=(number, 0, 0)) for number in range(3)]
    batch = scene.batch(objects)
    scene.create(position=(0, 0, 5)).add_child(objects[0], keep_world=False)
    batch.position += (0, 1, 0)
    assert batch.world_matrices[:, :3, 3].tolist() == [[0, 1, 5], [1, 1, 0], [2, 1, 0]]
    objects[1].destroy()
    with pytest.raises(gr.GreenroomError, match="destroyed"):
        batch.position = (0, 0, 0)


def test_look_at_points_minus_z_at_the_target_under_any_parent(scene):
    eye = scene.create(rotation=(10, 45, 0), scale=(3, 1, 2)).create(position=(1, 2, 3))
    eye.look_at((5, -1, 0))
    forward = glm.normalize(-glm.dvec3(eye.world_matrix[2]))
    assert tuple(forward) == pytest.approx(tuple(glm.normalize(glm.dvec3(5, -1, 0) - eye.world_position)))


def test_kernels_give_the_same_bits_compiled_and_as_python(monkeypatch):
    def settled(run):
        monkeypatch.setattr(kernel.Kernel, "__call__", lambda self, work, *arguments: run(self)(*arguments))
        rng, scene = np.random.default_rng(1), gr.Scene()
        objects = [scene.root]
        for number in range(300):
            objects.append(objects[number // 3].create(shear=rng.normal(size=3) * (number % 70 == 0)))
        batch = scene.batch(objects)
        batch.position, batch.scale = rng.normal(size=(2, 301, 3))
        batch.rotation = rng.uniform(-720, 720, (301, 3))
        scene.batch(objects[::2]).quaternion_xyzw = rng.normal(size=(151, 4))
        return [each.tobytes() for each in (batch.world_matrices, batch.rotation, batch.quaternion_xyzw)]

    assert settled(lambda each: each.interpreted) == settled(lambda each: each.compiled())


@pytest.mark.parametrize("turned", [0, 1, 40, 299])
def test_a_sweep_gives_the_same_bits_as_reading_objects_one_by_one(turned):
    def built():
        rng, scene = np.random.default_rng(2), gr.Scene()
        objects = [scene.create()]
        for number in range(299):
            objects.append(objects[number // 3].create(shear=rng.normal(size=3) * (number == 150)))
        batch = scene.batch(objects)
        batch.position, batch.scale, batch.rotation = rng.normal(size=(3, 300, 3)) * 2
        return objects, batch

    objects, batch = built()
    objects[0].scene.update_transforms()
    objects[turned].rotation.y = 50
    scene = objects[0].scene
    scene.batch(objects[200:]).scale = (1, 2, 3)
    others, _ = built()
    others[turned].rotation.y = 50
    others[0].scene.batch(others[200:]).scale = (1, 2, 3)
    np.testing.assert_array_equal(batch.world_matrices, [np.array(each.world_matrix) for each in others])


def test_loading_and_stepping_the_sample_loads_no_gl_imgui_or_numba():
    program = """
import sys, importlib.resources, greenroom as gr
scene = gr.Scene.load(importlib.resources.files("greenroom.scenes") / "orrery/orrery.scene.json")
scene.step()
scene["Sun"]["Earth"].world_position
print(sorted({"moderngl", "glfw", "imgui_bundle", "numba"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-I", "-c", program], text=True).strip() == "[]"
