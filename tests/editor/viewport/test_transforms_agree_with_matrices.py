import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.placing.row_flags import RowFlags
from greenroom.editor.model.placing.transforming import Transforming, rotation_about
from greenroom.engine import engine_of
from greenroom.spatial.rays import Ray, unit


def random_children(random, *, even):
    """Under turned, scaled and mirrored parents, half of them with quaternions."""
    scene, children = gr.Scene(), []
    for index in range(12):
        scale = random.uniform(0.5, 2, 1 if even else 3) * random.choice([-1, 1], 3)
        parent = scene.create(position=random.normal(size=3), rotation=random.uniform(-180, 180, 3), scale=scale)
        pose = {"position": random.normal(size=3), "rotation": random.uniform(-400, 400, 3)}
        children.append(parent.create(None, gr.MeshRenderer(), scale=random.uniform(0.5, 2, 3), **pose))
        if index % 2:
            children[-1].quaternion = glm.dquat(children[-1].quaternion)
    return scene, children


def about(centre, linear):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, centre - linear @ centre
    return matrix


@pytest.mark.parametrize("seed", range(4))
def test_turning_about_a_centre_is_the_rotation_matrix_and_zero_restores_the_file(seed):
    random = np.random.default_rng(seed)
    scene, children = random_children(random, even=True)
    before, file = scene.batch(children).world_matrices, engine_of(scene).to_bytes("/a.scene.json")
    axis, degrees, centre = unit(random.normal(size=3)), random.uniform(-400, 400), random.normal(size=3)
    cross = np.cross(np.eye(3), axis)
    rodrigues = np.eye(3) + np.sin(np.radians(degrees)) * cross + (1 - np.cos(np.radians(degrees))) * cross @ cross
    objects = Transforming(children)
    objects.turn(axis, degrees)
    objects.move_about(centre, rotation_about(axis, degrees))
    assert scene.batch(children).world_matrices == pytest.approx(about(centre, rodrigues) @ before, abs=1e-9)
    objects.turn(axis, 0)
    objects.move_about(centre, rotation_about(axis, 0))
    assert engine_of(scene).to_bytes("/a.scene.json") == file


@pytest.mark.parametrize("seed", range(4))
def test_stretching_is_the_scale_matrix_under_any_parent(seed):
    random = np.random.default_rng(seed)
    scene, children = random_children(random, even=False)
    before, factors, centre = scene.batch(children).world_matrices, random.uniform(0.2, 3, 3), random.normal(size=3)
    objects = Transforming(children)
    for each in (factors[::-1], factors):
        objects.stretch(each)
        objects.move_about(centre, np.diag(each))
    assert scene.batch(children).world_matrices == pytest.approx(about(centre, np.diag(factors)) @ before, abs=1e-9)


def test_surfaces_under_a_ray_agree_with_the_simulation():
    random = np.random.default_rng(0)
    scene, children = random_children(random, even=False)
    for child in children:
        child.add(gr.Collider3D())
    document, hits = Document(scene), 0
    shapes, nothing = document.engine.spatial, RowFlags(document).hidden
    for _ in range(60):
        origin = unit(random.normal(size=3)) * 20
        direction = unit(random.normal(size=3) * 2 - origin)
        ours, theirs = shapes.cast(Ray(origin, direction), nothing), scene.raycast(origin, direction)
        assert (ours and ours.object) is (theirs and theirs.object)
        if ours:
            hits += 1
            assert [*ours.point, *ours.normal] == pytest.approx([*theirs.point, *theirs.normal], abs=1e-6)
    assert 10 < hits < 60
