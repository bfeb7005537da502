import pickle

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from support.ground import hills
from support.woods import gaps_to_ground, land_of, spots, wood, write_tree


def ups(scatter):
    return np.array(
        [glm.dquat(w, x, y, z) * glm.dvec3(0, 1, 0) for x, y, z, w in scatter.get_copies().quaternions_xyzw]
    )


def test_it_fills_a_circle_to_the_density_and_no_further():
    scatter = wood(hills, density=2, spacing=0)
    assert scatter.paint((3, -4), 10, seed=1) == pytest.approx(2 * np.pi * 100, rel=0.03)
    assert np.hypot(*(scatter.get_copies().positions[:, ::2] - (3, -4)).T).max() < 10.001
    assert scatter.paint((3, -4), 10, seed=1) == scatter.paint((3, -4), 8, seed=2) == 0
    assert np.abs(gaps_to_ground(scatter)).max() < 1e-9


def test_a_seed_gives_one_painting_whatever_the_order_of_dabs():
    first, second, other = (wood(spacing=0) for _ in range(3))
    for scatter, places, seed in ((first, (0, 9), 5), (second, (9, 0), 5), (other, (0, 9), 6)):
        for x in places:
            scatter.paint((x, 0), 12, seed=seed)
    assert first.copies == second.copies and not spots(first) & spots(other)


def test_spacing_holds_between_strokes_and_items():
    scatter = wood(items=["builtin:cone", "builtin:cube"], density=5, spacing=2)
    for seed, name in enumerate(("cone", "cube", "cone")):
        scatter.paint((seed * 4, 0), 9, seed=seed, only=name)
    points = scatter.get_copies().positions
    assert len(points) > 45 and np.sort(np.linalg.norm(points - points[:, None], axis=2))[:, 1].min() > 1.999


def test_weights_and_random_ranges():
    scatter = wood(items=[], density=1, spacing=0, min_scale=2, max_scale=3, turn=60, tint="red", other_tint="blue")
    for shape, weight in (("cone", 3), ("cube", 1), ("sphere", 0)):
        scatter.add_item(f"builtin:{shape}", weight=weight)
    scatter.paint((0, 0), 1e6)
    copies = scatter.get_copies()
    assert len(copies) == 64 * 64 and set(copies.items) == {"cone", "cube"}
    assert copies.items.count("cone") / len(copies) == pytest.approx(0.75, abs=0.03)
    angles = np.degrees(2 * np.arcsin(copies.quaternions_xyzw[:, 1]))
    ends = [end for each in (copies.scales, angles, copies.tints[:, 0]) for end in (each.min(), each.max())]
    assert ends == pytest.approx([2, 3, -30, 30, 0, 1], abs=0.1)
    assert abs(np.corrcoef(copies.scales, angles)[0, 1]) < 0.06


def test_slope_and_height_limits():
    def shape(x, z):
        return np.maximum(x, 0)

    flat = wood(shape, density=1, max_slope=30)
    band = wood(shape, density=1, min_slope=40, max_slope=50, min_height=5, max_height=9)
    for scatter in (flat, band):
        assert scatter.paint((0, 0), 20) > 20
    assert flat.get_copies().positions[:, 0].max() <= 0
    assert 5 <= band.get_copies().positions[:, 0].min() < band.get_copies().positions[:, 0].max() <= 9.001


def test_erasing_takes_only_the_chosen_items_in_the_circle():
    scatter = wood(items=["builtin:cone", "builtin:cube"])
    scatter.add("cone", [(0, 0), (4.9, 0), (5.1, 0)])
    scatter.add("cube", [(1, 1)])
    assert scatter.erase((0, 0), 5, only="cone") == 2 and spots(scatter) == {(5.1, 0), (1, 1)}
    scatter.remove_item("cube")
    assert (scatter.count, list(scatter.items)) == (1, ["cone"])


@pytest.mark.parametrize("place", [{}, {"position": (5, 9, -3), "rotation": (20, 70, 0), "scale": 2}])
def test_copies_follow_sculpting_and_lean_with_it(place):
    scatter = wood(place=place, align=1, sink=0.25)
    scatter.paint((0, 0), 28)
    painted, places, land = scatter.copies, spots(scatter), land_of(scatter)
    land.sculpt("raise", (10, 10), 9, 20)
    assert gaps_to_ground(scatter) == pytest.approx(-0.25) and scatter.object.bounds[1].y > 12
    land.set_heights(np.tile(np.arange(65.0), (65, 1)))
    assert np.abs(ups(scatter) - (-(0.5**0.5), 0.5**0.5, 0)).max() < 1e-3
    land.object.position.y = 7
    assert gaps_to_ground(scatter) == pytest.approx(-0.25)
    assert scatter.copies is painted and spots(scatter) == places


def test_it_paints_meshes_and_walls_and_those_copies_stay():
    scatter = wood(density=4, spacing=0, max_slope=100, align=1)
    block = scatter.scene.create("Block", gr.MeshRenderer(), position=(0, 5, 0), scale=(10, 10, 10))
    assert scatter.paint((0, 0), 20, on=block) == 400
    assert scatter.paint((5, 5, 0), 3, normal=(1, 0, 0)) == pytest.approx(4 * np.pi * 9, rel=0.1)
    land_of(scatter).sculpt("lower", (0, 0), 20, 3)
    points = scatter.get_copies().positions
    on_top = points[:, 1] > 9
    assert points[on_top, 1] == pytest.approx(10) and points[~on_top, 0] == pytest.approx(5)
    assert np.abs(ups(scatter)[~on_top] - (1, 0, 0)).max() < 1e-3


def test_a_wood_stays_out_of_a_house(tmp_path):
    scatter = wood(items=[write_tree(tmp_path)], density=1, spacing=0)
    for x, y, tall in ((-12, 4, 8), (0, 2, 0.2), (12, 9, 0.2)):
        scatter.scene.create(None, gr.MeshRenderer(), position=(x, y, 0), scale=(8, tall, 8))
    scatter.paint((0, 0), 30, on=scatter.scene["Ground"])
    in_solid, under_low_roof, under_high_bridge = (len(scatter.get_copies((x, 0), 3.9)) for x in (-12, 0, 12))
    assert in_solid == under_low_roof == 0 and under_high_bridge > 40


def test_added_copies_read_back():
    scatter = wood(place={"position": (1, 2, 3), "rotation": (0, 30, 10)})
    assert scatter.add("cone", [(-20.5, 7, 3)], turns=90, scales=1.5, tints=(1, 0.2, 0)) == 1
    copies = scatter.get_copies()
    assert copies.items == ["cone"] and copies.positions[0] == pytest.approx((-20.5, 7, 3), abs=3e-4)
    assert copies.quaternions_xyzw[0] == pytest.approx((0, 0.5**0.5, 0, 0.5**0.5), abs=1e-4)
    assert (copies.scales[0], *copies.tints[0]) == (1.5, 1, 0.2, 0)


def test_snapshots_and_copies_hold_the_painting_and_its_ground():
    scatter = wood(hills, solid=True)
    scatter.paint((0, 0), 15)
    scene, before = scatter.scene, scatter.get_copies().positions
    saved = scene.snapshot()
    scatter.erase((0, 0), 8)
    land_of(scatter).sculpt("raise", (0, 0), 20, 5)
    assert len(scatter.get_copies()) < len(before)
    scene.restore(saved)
    for each in (scene, scene.copy(), pickle.loads(pickle.dumps(scene))):
        assert np.array_equal(each["Wood"].get(gr.Scatter).get_copies().positions, before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.paint((0, 0), 5, only="con"), "no item 'con'"),
        (lambda s: s.paint((0, 0), 5, only=[]), "nothing to paint"),
        (lambda s: s.paint((0, 0), -1), "radius"),
        (lambda s: setattr(s, "density", 1000) or setattr(s, "spacing", 0) or s.paint((0, 0), 99), "4,000,000 places"),
        (lambda s: s.add("cone", [(99, 0)]), "no Landscape"),
        (lambda s: s.add("cone", [(0, np.nan, 0)]), "finite"),
        (lambda s: s.add("cone", [(1e8, 0, 0)]), "within"),
        (lambda s: s.add("cone", [(0, 0)], scales=[1, 2]), "scales"),
        (lambda s: s.add("cone", np.random.default_rng(0).random((70_000, 3))), "One cell"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    scatter = wood()
    with pytest.raises(gr.GreenroomError, match=message):
        call(scatter)
    assert scatter.count == 0


@pytest.mark.parametrize(("height", "least", "most"), [(4, 0.5, 0.62), (1, 0.2, 0.4)])
def test_a_crown_keeps_out_of_a_wall_and_hangs_over_a_fence(tmp_path, height, least, most):
    scatter = wood(items=[write_tree(tmp_path)], density=30, spacing=0, min_scale=1, max_scale=1)
    scatter.scene.create("Wall", gr.Solid(size=(20, height, 0.2)), position=(0, height / 2, 0), rotation=(0, 20, 0))
    scatter.paint((0, 0), 5, seed=1, on=scatter.scene["Ground"])
    gaps = np.abs(scatter.get_copies().positions @ (np.sin(np.radians(20)), 0, np.cos(np.radians(20)))) - 0.1
    assert least <= gaps.min() < most
