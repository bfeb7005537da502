import pytest
from pytest import approx

import greenroom as gr

SHAPES = ["box", "capsule", "2D"]


def block(scene, shape, left, bottom, right, top):
    size = (right - left, top - bottom)
    collider = gr.Collider2D(size=size) if shape == "2D" else gr.Collider3D(size=(*size, 8))
    return scene.create(None, collider, position=((left + right) / 2, (bottom + top) / 2, 0))


def walker(scene, shape, **fields):
    collider = gr.Collider2D(size=(0.8, 1.8)) if shape == "2D" else gr.Collider3D(shape=shape, size=(0.8, 1.8, 0.8))
    if shape == "capsule":
        collider.radius, collider.height = 0.4, 1.8
    return scene.create("Walker", collider, gr.Body(**fields), position=(0, 0.9, 0))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_press_does_not_squeeze_it_through_a_thin_floor(shape):
    scene = gr.Scene()
    block(scene, shape, -30, -0.05, 30, 0)
    press, hero = block(scene, shape, -3, 2, 3, 6), walker(scene, shape)
    for step in range(160):
        press.position.y = 2.05 + abs(2 - step / 40)
        scene.step()
    assert hero.position.y >= 0.89


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("headroom", "passes"), [(0.04, True), (-0.1, False)])
def test_it_steps_over_a_sill_exactly_where_it_fits(shape, headroom, passes):
    scene = gr.Scene()
    block(scene, shape, -9, -1, 9, 0)
    block(scene, shape, 2, 0, 2.4, 0.2)
    block(scene, shape, 2, 2 + headroom, 2.4, 4)
    hero = walker(scene, shape, step_height=0.9)
    for _ in range(100):
        hero.get(gr.Body).velocity.x = 3
        scene.step()
    assert (hero.position.x > 4) == passes


def test_a_save_keeps_where_it_moved_an_instance(tmp_path):
    gr.Scene().save(tmp_path / "ghost.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "ghost.scene.json").add(gr.Body(velocity=(0, 0, 3), gravity=0))
    for _ in range(20):
        scene.step()
    scene.save(tmp_path / "slot.scene.json")
    assert gr.Scene.load(scene.path)["ghost"].position.z == approx(1)


def test_a_mesh_collider_follows_the_meshes_below_it():
    scene = gr.Scene()
    house = scene.create("House", gr.Collider3D(shape="mesh"))
    assert "mesh" in scene.problems[0].message
    wall = house.create("Floor").create("Wall", gr.MeshRenderer(), position=(0, 0, -2))

    def distance():
        hit = scene.raycast((0, 0, 5), (0, 0, -1))
        return hit and round(hit.distance, 6)

    assert distance() == 6.5 and not scene.problems
    wall.position.z = -3
    assert distance() == 7.5
    house.position.z = 1
    assert distance() == 6.5
    wall.destroy()
    assert distance() is None
