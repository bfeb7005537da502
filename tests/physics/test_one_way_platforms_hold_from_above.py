import pytest

import greenroom as gr
from support.runs import run_steps

KINDS = ["box", "convex", "mesh", "rectangle", "polygon", "tiles"]


def level(kind, round=False):
    """Ground at 0, a platform from -2 to 2 whose top is at 2, and a Body one metre tall below it."""
    scene, flat = gr.Scene(), kind in KINDS[3:]
    cls = gr.Collider2D if flat else gr.Collider3D
    scene.create("Ground", cls(), position=(0, -0.5, 0), scale=(40, 1, 40))
    if kind == "tiles":
        scene.create("Platform", gr.TileMap(one_way=True)).get(gr.TileMap).fill(-2, 1, 4, 1, 1)
    else:
        points = {"points": [(-0.5, 0.5), (-0.5, -0.5), (0, 0), (0.5, -0.5), (0.5, 0.5)]} if flat else {}
        platform = cls(shape=kind, one_way=True, **points)
        scene.create("Platform", platform, gr.MeshRenderer(), position=(0, 1.4, 0), scale=(-4, 1.2, 4))
    shape = {"shape": "circle" if flat else "sphere"} if round else {}
    hero = scene.create("Hero", cls(**shape), gr.Body(), position=(0, 0.5, 0))
    return scene, hero, hero.get(gr.Body)


@pytest.mark.parametrize("round", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_body_jumps_up_through_stands_walks_and_drops(kind, round):
    scene, hero, body = level(kind, round)
    body.velocity.y = 7
    run_steps(scene, 70)
    assert (hero.position.y, body.floor.name) == (pytest.approx(2.5, abs=1e-3), "Platform")
    body.velocity.x = 3
    run_steps(scene, 20)
    assert tuple(hero.position) == pytest.approx((1, 2.5, 0), abs=1e-3)
    body.velocity.x = 0
    run_steps(scene, 5)
    body.drop_through()
    run_steps(scene, 45)
    assert (hero.position.y, body.floor.name) == (pytest.approx(0.5, abs=1e-3), "Ground")
    body.drop_through()
    scene.step()
    body.velocity.y = 7
    run_steps(scene, 70)
    assert body.floor.name == "Platform"


@pytest.mark.parametrize("kind", KINDS)
def test_it_passes_from_the_side_and_falls_back_from_a_jump_that_is_too_short(kind):
    scene, hero, body = level(kind)
    hero.position.x, body.velocity.x = -3, 6
    run_steps(scene, 30)
    assert tuple(hero.position) == pytest.approx((0, 0.5, 0), abs=1e-3)
    body.velocity = 0, 5.5, 0
    run_steps(scene, 75)
    assert body.floor.name == "Ground"


def test_a_drop_goes_through_one_platform_only_and_survives_a_restore():
    scene, hero, body = level("rectangle")
    scene.create("Upper", gr.Collider2D(size=(4, 0.1), one_way=True), position=(0, 2.45, 0))
    # Placed a little too low, as by eye.
    hero.position.y = 2.95
    run_steps(scene, 5)
    assert body.floor.name == "Upper"
    body.drop_through()
    snapshot = scene.snapshot()
    for _ in range(2):
        run_steps(scene, 40)
        assert body.floor.name == "Platform"
        scene.restore(snapshot)


def test_a_rising_lift_catches_a_falling_body_and_carries_it():
    scene, hero, body = level("box")
    hero.position.y = 4
    for _ in range(40):
        scene["Platform"].position.y += 0.1
        scene.step()
    assert (hero.position.y, body.floor.name) == (pytest.approx(6.5, abs=1e-3), "Platform")
