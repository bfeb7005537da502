import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

import greenroom as gr
from support.models import full_model


def picture(path, *polygons, size=(40, 20)):
    image = PIL.Image.new("RGBA", size)
    for each in polygons:
        PIL.ImageDraw.Draw(image).polygon(each, fill="red")
    image.save(path)
    return path


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("box", {"size": (4, 6, 1)}),
        ("sphere", {"radius": 3}),
        ("capsule", {"radius": 2, "height": 6}),
        ("cylinder", {"radius": 2, "height": 6}),
    ],
)
def test_a_plain_shape_takes_in_the_meshes_on_and_below_its_object(shape, expected):
    scene = gr.Scene()
    top = scene.create(None, gr.MeshRenderer(), position=(7, 8, 9), rotation=(10, 20, 30), scale=(2, 2, 2))
    top.create(None, position=(3, 0, 0), rotation=(0, 0, 90)).create(None, gr.MeshRenderer(), scale=(6, 1, 1))
    top.create(None, gr.MeshRenderer(), position=(50, 0, 0)).active = False
    top.create(None, gr.MeshRenderer(), gr.Body(), position=(50, 0, 0))
    top.create(None, gr.MeshRenderer(mesh="missing.glb"), position=(50, 0, 0))
    collider = top.add(gr.Collider3D(shape=shape))
    assert collider.fit()
    assert tuple(collider.center) == (1.5, 0, 0)
    assert all(np.array_equal(getattr(collider, name), value) for name, value in expected.items())


def test_a_convex_shape_follows_its_meshes_unless_it_needs_points_to_take_them_all():
    scene = gr.Scene()
    top = scene.create(None, gr.MeshRenderer(), gr.Collider3D(shape="convex", points=[(9, 9, 9)]))
    collider = top.get(gr.Collider3D)
    assert collider.fit() and collider.points == []
    top.create(None, gr.MeshRenderer(), position=(3, 0, 0))
    assert collider.fit() and len(collider.points) == 8
    assert scene.raycast((1.5, 5, 0), (0, -1, 0)).distance == pytest.approx(4.5)


def test_with_nothing_to_fit_a_collider_stays_as_it_is():
    lone = gr.Scene().create(None, gr.Collider3D(size=(2, 3, 4)), gr.Collider2D(size=(2, 3)))
    assert not lone.get(gr.Collider3D).fit() and not lone.get(gr.Collider2D).fit()
    assert (*lone.get(gr.Collider3D).size, *lone.get(gr.Collider2D).size) == (2, 3, 4, 2, 3)


@pytest.mark.parametrize("flip", [1, -1])
def test_2d_shapes_fit_the_opaque_pixels(tmp_path, flip):
    ell = [(10, 0), (19, 0), (19, 10), (39, 10), (39, 19), (10, 19)]
    image = picture(tmp_path / "ell.png", ell, [(39, 0), (39, 0)])
    scene = gr.Scene()
    thing = scene.create(None, gr.Collider2D())
    thing.create(None, gr.Sprite(image=image, pixels_per_unit=10, pivot=(0, 0), flip_x=flip < 0), position=(0, 1, 0))
    collider = thing.get(gr.Collider2D)
    assert collider.fit()
    assert (*collider.center, *collider.size) == (2.5 * flip, 2, 3, 2)
    collider.shape = "polygon"
    assert collider.fit()
    corners = {(1, 1), (4, 1), (4, 2), (2, 2), (2, 3), (1, 3)}
    assert set(map(tuple, collider.points)) == {(x * flip, y) for x, y in corners}


def test_a_large_round_picture_in_a_region_gets_a_few_points_near_its_edge(tmp_path):
    image = PIL.Image.new("RGBA", (1500, 1000), "blue")
    image.paste((0, 0, 0, 0), (500, 0, 1500, 1000))
    PIL.ImageDraw.Draw(image).ellipse((600, 100, 1399, 899), outline="red", width=100)
    image.save(tmp_path / "ring.png")
    ring = gr.Scene().create(None, gr.Sprite(image=tmp_path / "ring.png", region=(500, 0, 1000, 1000)))
    (collider := ring.add(gr.Collider2D(shape="polygon"))).fit()
    assert 12 <= len(collider.points) <= 32
    assert np.linalg.norm(np.array(collider.points), axis=1) == pytest.approx(4, abs=0.08)


def test_a_skinned_model_fits_the_same_in_a_scene_that_was_just_built(tmp_path):
    full_model(tmp_path / "robot.gltf").write()
    scene = gr.Scene()
    robots = [scene.instantiate(tmp_path / "robot.gltf", position=(at * 50, 0, 0)) for at in range(80)]
    first, second = (each.add(gr.Collider3D()) for each in robots[-2:])
    first.fit()
    scene.step()
    second.fit()
    assert (first.size, first.center) == (second.size, second.center)
