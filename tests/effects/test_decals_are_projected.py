import math

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from support.studio import decoded, encoded, pixel, reflected

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]


@pytest.fixture
def wall(studio):
    """White, in the plane z = 0."""
    return studio.add(position=(0, 0, -0.5), scale=(4, 4, 1))


def decal(studio, name=None, pose=None, **fields):
    return studio.scene.create(name, gr.Decal(**fields), **pose or {}).get(gr.Decal)


def corners(studio, **options):
    color = studio.render(mode="unlit", **options).color[..., :3]
    return [color[pixel(x, y)].tolist() for y in (0.5, -0.5) for x in (-0.5, 0.5)]


def test_the_picture_stands_upright_within_its_box_and_leaves_ids_alone(studio, wall, quarters):
    mark = decal(studio, texture=quarters, size=(2, 3, 1))
    assert corners(studio) == [RED, GREEN, BLUE, WHITE]
    frame = studio.render(mode="unlit")
    rows, columns = np.nonzero(frame.color[..., :3].min(axis=2) < 255)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (5, 34, 10, 29)
    assert (frame.ids == wall.id).all()
    mark.object.scale = (-1, 1, 1)
    assert corners(studio) == [GREEN, RED, WHITE, BLUE]
    mark.size = (2, 2, 30)
    assert corners(studio) == [GREEN, RED, WHITE, BLUE], "with the camera inside the box"
    for owner, field, value in ((mark, "enabled", False), (mark.object, "active", False), (mark, "size", (2, 2, 0))):
        former = getattr(owner, field)
        setattr(owner, field, value)
        assert corners(studio) == [WHITE] * 4
        setattr(owner, field, former)
    studio.scene.root.position = (1e8, 0, -1e8)
    studio.camera.get(gr.Camera).projection, studio.camera.get(gr.Camera).fov = "perspective", 22.6
    assert corners(studio) == [GREEN, RED, WHITE, BLUE]


def test_it_is_lit_shadowed_and_can_glow(studio, wall):
    mark = decal(studio, color=(0.8, 0.4, 0.2), roughness=0.6)
    assert studio.color() == approx([0, 0, 0])
    studio.light(rotation=(0, 45, 0), intensity=2, shadows=True)
    assert studio.color() == approx(encoded(2 * reflected((1, 0, 1), decoded([0.8, 0.4, 0.2]))), abs=2)
    studio.add(position=(1.5, 0, 1.5))
    assert studio.color() == approx([0, 0, 0], abs=2)
    mark.glow = 1
    assert studio.color() == approx([204, 102, 51], abs=2)


def test_it_fades_with_the_angle_and_towards_both_ends_of_its_box(studio, wall):
    mark = decal(studio, color="#000000", size=(2, 2, 2), fade_start=30, fade_end=70, depth_fade=0.5)
    for angle, depth, left in [(20, 0, 0), (40, 0, 0.25), (75, 0, 1), (180, 0, 1), (0, 0.75, 0.5), (0, -0.75, 0.5)]:
        mark.object.rotation, mark.object.position = (0, angle, 0), (0, 0, depth)
        assert studio.color(mode="unlit") == approx(encoded(np.full(3, left)), abs=1.5)


def test_order_decides_then_the_name_and_only_on_spares_other_objects(studio, wall):
    second, first = decal(studio, "B", color="#00ff00"), decal(studio, "A", color="#ff0000")
    assert studio.color(mode="unlit") == approx(GREEN)
    first.object.name = "C"
    assert studio.color(mode="unlit") == approx(RED)
    second.order = 1
    assert studio.color(mode="unlit") == approx(GREEN)
    second.only_on = studio.add(position=(0.3, 0, 0), scale=(0.2, 0.2, 0.2))
    assert [studio.color(x, mode="unlit").tolist() for x in (0, 0.3)] == [RED, GREEN]


def test_a_script_puts_one_where_a_ray_hits_a_landscape(studio, quarters):
    studio.scene.create("Land", gr.Landscape(), rotation=(70, 0, 0))
    hit = studio.scene.raycast((0, 0, 5), (0, 0, -1))
    gr.Decal.spawn(hit, angle=90, texture=quarters, size=(2, 2, 1))
    top_left, _, bottom_left, bottom_right = corners(studio)
    assert (top_left, bottom_left, bottom_right) == (GREEN, RED, BLUE)


def test_spawned_ones_keep_their_size_on_any_parent_and_the_oldest_make_way(studio):
    scene = studio.scene
    crate = scene.create("Crate", gr.MeshRenderer(), gr.Collider3D(), scale=(9, 5, 0.5), rotation=(0, 30, 0))
    hit, placed = scene.raycast((0, 0, 5), (0, 0, -1)), decal(studio, color="#0000ff")
    holes = [gr.Decal.spawn(hit, keep=10, color=(0, index == 11, 0)).object for index in range(12)]
    assert [each.alive for each in holes] == [False] * 2 + [True] * 10 and placed.object.alive
    assert holes[-1].parent is crate and studio.color(mode="unlit") == approx(GREEN)
    cosine = math.cos(math.radians(30))
    wanted = [[cosine, 0, 0.5, 0], [0, 1, 0, 0], [-0.5, 0, cosine, 0.25 / cosine]]
    assert np.array(holes[-1].world_matrix)[:3] == approx(np.array(wanted), abs=1e-6)
    for wrong in (lambda: gr.Decal.spawn(None), lambda: gr.Decal.spawn(hit, keep=0), lambda: gr.Decal.spawn(hit, a=1)):
        with pytest.raises(gr.GreenroomError):
            wrong()
    assert len(crate.children) == 10


def test_hundreds_with_two_textures_take_two_calls(studio, wall, quarters):
    for index in range(300):
        decal(studio, pose={"position": (index / 100 - 1.5, 0, 0)}, texture=quarters if index % 2 else "")
    studio.render(mode="unlit")
    seen = []
    studio.renderer._pipeline(studio.scene).observer = seen.append
    studio.render(mode="unlit")
    assert (seen[0]["decal"].draw_calls, seen[0]["decal"].triangles) == (2, 300 * 12)


@pytest.mark.parametrize(("stays", "goes"), [("Decal", "ParticleSystem"), ("ParticleSystem", "Decal")])
def test_a_texture_outlasts_the_other_kind_of_component_that_used_it(studio, wall, quarters, stays, goes):
    decal(studio, "Decal", texture=quarters)
    studio.scene.create("ParticleSystem", gr.ParticleSystem(texture=quarters, prewarm=True), position=(0, 0, 1))
    studio.scene.step()
    studio.render(mode="unlit")
    studio.scene[goes].destroy()
    with_it = studio.render(mode="unlit").color
    studio.scene[stays].destroy()
    assert (with_it != studio.render(mode="unlit").color).any()


def test_only_on_covers_the_meshes_below_its_object(studio, wall):
    house, other = studio.scene.create("House"), studio.scene.create("Other")
    house.create("Floor").add_child(wall)
    mark = decal(studio, color="#ff0000", size=(4, 4, 1), only_on=house)
    assert corners(studio) == [RED] * 4
    other.add_child(wall)
    assert corners(studio) == [WHITE] * 4
    mark.only_on = other
    assert corners(studio) == [RED] * 4
