from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh, MorphTarget, Primitive
from greenroom.render.pipeline import Pipeline
from support.studio import encoded, pixel, square

BLEND = Material(unlit=True, alpha_mode="blend")
COLORS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]


def sheets(layers, material=BLEND):
    """One primitive of squares, each given as its z and its colour with alpha."""
    one = square()
    return Primitive(
        np.concatenate([one.positions + np.float32([0, 0, z]) for z, _ in layers]),
        np.concatenate([one.indices + 4 * index for index in range(len(layers))]),
        material=material,
        colors=np.repeat(np.float32([color for _, color in layers]), 4, axis=0),
    )


def composed(layers):
    light = np.zeros(3)
    for _, (*color, alpha) in sorted(layers, key=lambda layer: layer[0]):
        light = light * (1 - alpha) + np.array(color) * alpha
    return encoded(light)


@pytest.mark.parametrize("alpha", [1, 0.95, 0.3])
def test_four_layers_of_one_mesh_blend_by_depth_in_whatever_order_it_lists_them(studio, alpha):
    layers = [(z / 2, (*color, alpha)) for z, color in enumerate(COLORS)]
    for listed in list(permutations(layers))[::5]:
        obj = studio.add(sheets(listed))
        frame = studio.render()
        assert np.abs(frame.color[..., :3] - composed(layers)).max() < 1.5
        assert frame.depth == pytest.approx(8.5) and (frame.ids == obj.id).all()
        obj.destroy()


@pytest.mark.parametrize("quality", ["low", "high"])
def test_the_primitives_of_a_mesh_are_ordered_in_perspective_too(studio, quality):
    studio.environment.antialiasing = True
    studio.camera.get(gr.Camera).projection = "perspective"
    layers = [(1, (1, 0, 0, 0.7)), (-1, (0, 0, 1, 0.7)), (0, (0, 1, 0, 0.4))]
    studio.add(Mesh(tuple(sheets([each]) for each in layers)), rotation=(10, 20, 0))
    frame = studio.render(quality=quality)
    assert np.abs(frame.color[17:23, 18:23, :3] - composed(layers)).max() < 1.5
    assert frame.depth[20, 20] == pytest.approx(10 - 1 / np.cos(np.radians(10)) / np.cos(np.radians(20)), abs=0.1)


def test_a_face_with_no_alpha_hides_nothing_and_a_solid_object_between_layers_does(studio):
    studio.add(sheets([(2, (1, 1, 1, 0)), (1, (1, 0, 0, 0.5)), (-1, (0, 0, 1, 1))]))
    studio.add(square(Material(unlit=True, base_color=(0, 1, 0, 1))), position=(2, 0, 0))
    frame = studio.render()
    assert frame.color[pixel(-1, 0)][:3] == pytest.approx(encoded([0.5, 0, 0.5]), abs=1)
    assert frame.color[pixel(1, 0)][:3] == pytest.approx(encoded([0.5, 0.5, 0]), abs=1)
    assert frame.depth == pytest.approx(9)


def test_faces_in_one_plane_keep_their_order(studio):
    layers = [(0, (1, 0, 0, 0.9)), (0, (0, 1, 0, 0.5)), (-1, (0, 0, 1, 1))]
    studio.add(sheets(layers), rotation=(20, 25, 10))
    assert np.abs(studio.render().color[17:23, 17:23, :3] - composed(layers)).max() < 1.5


@pytest.mark.parametrize("by", ["skin", "morph"])
def test_the_order_is_that_of_the_pose(studio, by):
    flat = sheets([(0, (1, 0, 0, 0.8)), (0, (0, 0, 1, 0.8))])
    first = np.repeat([1, 0], 4)[:, None]
    if by == "morph":
        studio.add(replace(flat, targets=(MorphTarget(np.float32(first * [0, 0, 1])),)), morph_weights=[1])
    else:
        skinned = replace(flat, joints=np.uint16(first * [1, 0, 0, 0]), weights=np.float32([[1, 0, 0, 0]] * 8))
        joints = [studio.scene.create(None, position=(0, 0, z)) for z in (0, 1)]
        studio.add(Mesh((skinned,), inverse_binds=np.array([np.eye(4)] * 2)), joints=joints)
    assert studio.color() == pytest.approx(encoded([0.8, 0, 0.16]), abs=1)


def test_each_double_sided_instance_is_whole_before_the_next_is_drawn(studio):
    material = gr.Material(unlit=True, double_sided=True)
    for z, color in ((2, (1, 0, 0, 0.5)), (0, (0, 0, 1, 0.5))):
        studio.add(position=(0, 0, z), material=material, color=color)
    assert studio.color() == pytest.approx(encoded([0.75, 0, 0.25 * 0.75]), abs=1)


def test_a_memory_mesh_that_is_bent_over_itself_is_ordered_from_then_on(studio):
    flat = sheets([(0, (1, 0, 0, 1)), (0, (0, 0, 1, 1))])
    mesh = gr.Mesh(flat.positions, flat.indices.reshape(-1, 3), colors=flat.colors)
    studio.scene.create(None, gr.MeshRenderer(mesh=mesh, material=gr.Material(unlit=True, alpha_mode="blend")))
    assert studio.color().tolist() == [0, 0, 255]
    mesh.update(positions=sheets([(1, (1,) * 4), (0, (1,) * 4)]).positions)
    assert studio.color().tolist() == [255, 0, 0]


def test_many_instances_are_all_in_order_and_take_no_more_calls_than_a_few(studio, monkeypatch):
    calls, draw = [], Pipeline.draw

    def counting(*arguments):
        stats = draw(*arguments)
        calls.append(stats["mesh"].draw_calls)
        return stats

    monkeypatch.setattr(Pipeline, "draw", counting)
    layers = [(1, (1, 0, 0, 0.8)), (0, (0, 0, 1, 0.8))]
    first = studio.add(sheets(layers), position=(-1.9, -1.9, 0), scale=(0.05, 0.05, 1))
    for index in range(1, 400):
        first.clone().position = (index % 20 / 5 - 1.9, index // 20 / 5 - 1.9, 0)
        if index == 19:
            studio.render()
    assert np.abs(studio.render().color[..., :3] - composed(layers)).max() < 1.5
    assert calls[0] == calls[1]
