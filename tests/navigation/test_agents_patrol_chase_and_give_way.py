import pickle

import numpy as np
import pytest

import greenroom as gr
from support.navigation import block, wall_with_door, yard

DT = 1 / 30
either_way = pytest.mark.parametrize("has_body", [False, True])


def walker(scene, x, z, has_body=False, **fields):
    parts = [gr.Collider3D(shape="capsule", radius=0.3, height=1.8), *([gr.Body()] if has_body else [])]
    return scene.create(None, *parts, gr.NavAgent(**fields), position=(x, 0.9, z)).get(gr.NavAgent)


def marks(scene, *places):
    return [scene.create(None, position=(x, 0, z)) for x, z in places]


def run(scene, seconds, *agents):
    """The agents' places, by step."""
    track = []
    for _ in range(round(seconds / DT)):
        scene.step(DT)
        track.append([tuple(each.object.world_position) for each in agents])
    return np.array(track)


def visits(track, places):
    near = np.linalg.norm(track[:, 0, None, ::2] - np.array(places), axis=2) < 0.05
    seen = near.nonzero()[1]
    return seen[np.append(True, seen[1:] != seen[:-1])].tolist()


@pytest.mark.parametrize(
    ("mode", "has_body", "order"),
    [("loop", True, [0, 1, 2, 0, 1]), ("back_and_forth", False, [0, 1, 2, 1, 0]), ("once", False, [0, 1, 2])],
)
def test_a_patrol_visits_its_stops_in_order_round_a_wall(mode, has_body, order):
    scene, places = yard(12), [(-2, 0), (2, 0), (0, 3)]
    block(scene, 0, 0, 0.5, 2)
    track = run(
        scene, 11, walker(scene, -3, 0, has_body, patrol=marks(scene, *places), patrol_mode=mode, speed=3, wait=0.3)
    )
    assert visits(track, places)[:5] == order
    assert np.linalg.norm((np.abs(track[:, 0, ::2]) - (0.25, 1)).clip(0), axis=1).min() > 0.299
    assert np.abs(track[:, 0, 1] - 0.9).max() < 0.01
    assert np.linalg.norm(np.diff(track[:, 0], axis=0), axis=1).max() == pytest.approx(3 * DT)


def test_a_spline_is_walked_at_speed_facing_forwards_under_a_turned_parent():
    scene, angles = yard(12), np.arange(8) * np.pi / 4
    ring = scene.create(None, gr.Spline(points=np.c_[np.cos(angles), 0 * angles, np.sin(angles)] * 4, closed=True))
    parent = scene.create(None, rotation=(0, 70, 0), scale=2)
    agent = parent.create(None, gr.NavAgent(patrol_spline=ring), position=(2, 0, 0)).get(gr.NavAgent)
    track = run(scene, 14, agent)[15:, 0]
    assert np.abs(np.linalg.norm(track, axis=1) - 4).max() < 0.15
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).min() > 1.9 * DT
    assert np.ptp(np.unwrap(np.arctan2(track[:, 2], track[:, 0]))) > 2 * np.pi
    assert np.dot(agent.object.forward, agent.velocity) == pytest.approx(2, abs=0.05)


@either_way
def test_it_climbs_stairs_to_the_floor_above_its_start(has_body):
    scene = yard()
    scene.create(None, gr.Solid(size=(4, 0.2, 4)), position=(0, 2.9, 0))
    scene.create(None, gr.Solid(shape="stairs", size=(1.5, 3, 5)), position=(0, 1.5, 4.5))
    agent = walker(scene, 0, 0, has_body, speed=3)
    agent.go_to((0, 3, 0))
    assert run(scene, 8, agent)[-1, 0] == pytest.approx((0, 3.9, 0), abs=0.03)
    assert agent.activity == "idle"


@either_way
def test_a_door_that_opens_opens_the_way_and_one_that_shuts_stops_it(has_body):
    scene = yard(12)
    door, agent = wall_with_door(scene), walker(scene, 2, -3, has_body)
    agent.go_to((2, 0, 3))
    assert run(scene, 3, agent)[..., 2].max() <= -0.49
    door.position = (0, 5, 0)
    assert run(scene, 5, agent)[-1, 0] == pytest.approx((2, 0.9, 3), abs=0.03)
    agent.go_to((2, 0, -3))
    run(scene, 0.5)
    door.position = (0, 1.5, 0)
    assert run(scene, 3, agent)[..., 2].min() >= 0.34


@pytest.mark.parametrize("by_tag", [False, True])
def test_it_chases_what_it_sees_searches_gives_up_and_goes_home(by_tag):
    scene = yard()
    block(scene, 0, -2, 6, 0.3)
    player = scene.create("Player", gr.Collider3D(shape="capsule"), gr.Body(), position=(0, 1, -4), tags=["player"])
    guard = walker(
        scene,
        0,
        0,
        sight_range=6,
        sight_angle=120,
        give_up_after=1,
        **({"target_tag": "player"} if by_tag else {"target": player}),
    )
    for unseen in ((0, 1, -4), (0, 1, 3), (7, 1, -4.2)):
        player.position = unseen
        run(scene, 0.5)
        assert guard.activity == "idle"
    guard.object.rotation, player.position = (0, 180, 0), (1, 1, 5)
    run(scene, 2.5)
    assert guard.activity == "chasing"
    assert np.linalg.norm((player.position - guard.object.position).xz) == pytest.approx(1, abs=0.05)
    player.position = (0, 1, -9)
    run(scene, 0.5)
    assert guard.activity == "searching"
    assert run(scene, 5, guard)[-1, 0] == pytest.approx((0, 0.9, 0), abs=0.03)
    assert guard.activity == "idle"
    guard.chase()
    run(scene, 0.5)
    assert guard.path[-1].z == pytest.approx(-9, abs=0.01)
    guard.stop()
    assert np.ptp(run(scene, 0.5, guard), axis=0).max() == 0
    guard.resume()
    guard.give_up()
    run(scene, 0.1)
    assert guard.activity == "going"


def test_a_hill_hides_a_target_until_it_is_levelled():
    yard()
    scene, heights = gr.Scene(), np.zeros((33, 33))
    land, heights[:, 16] = scene.create("Land").add(gr.Landscape(resolution=33, spacing=1)), 3
    land.set_heights(heights)
    guard = walker(scene, -4, 0, target=scene.create(None, position=(4, 0, 0)))
    run(scene, 0.3)
    assert guard.activity == "idle"
    land.set_heights(heights * 0.1)
    run(scene, 0.3)
    assert guard.activity == "chasing"


@either_way
def test_agents_that_cross_a_circle_keep_apart_and_all_arrive(has_body):
    scene, angles = yard(14), np.arange(12) * np.pi / 6
    starts = np.c_[np.cos(angles), np.sin(angles)] * 4
    agents = [walker(scene, x, z, has_body) for x, z in starts]
    for agent, (x, z) in zip(agents, starts, strict=True):
        agent.go_to((-x, 0, -z))
    track = run(scene, 9, *agents)[..., ::2]
    assert (np.linalg.norm(track[:, :, None] - track[:, None], axis=3) + np.eye(12)).min() > 0.55
    assert np.abs(track[-1] + starts).max() < 0.1


@either_way
def test_agents_that_meet_in_a_doorway_take_turns(has_body):
    scene = yard(12)
    wall_with_door(scene).destroy()
    starts = np.array([(0, -3), (0, 3), (1.5, -3), (1.5, 3)])
    agents = [walker(scene, x, z, has_body) for x, z in starts]
    for agent, (x, z) in zip(agents, starts, strict=True):
        agent.go_to((x, 0, -z * 1.5))
    assert np.abs(run(scene, 14, *agents)[-1, :, ::2] - starts * (1, -1.5)).max() < 0.1


def test_an_idle_agent_in_a_doorway_makes_way():
    scene = yard(12)
    wall_with_door(scene).destroy()
    sentry = walker(scene, 0, 0)
    (agent := walker(scene, 0, -2)).go_to((0, 0, 4))
    assert run(scene, 8, agent, sentry)[-1, :, 2] == pytest.approx((4, 0), abs=0.05)


def test_reactions_send_it_off_and_stop_it():
    scene = yard(12)
    agent, rows = walker(scene, 0, 0), scene.create("Logic").add(gr.Reactions())
    there = marks(scene, (5, 0))[0]
    rows.add("start", {"type": "set", "target": agent.object, "field": "NavAgent.destination", "value": there})
    rows.add("start", {"type": "call", "target": agent.object, "method": "NavAgent.stop"}, delay=1)
    assert run(scene, 3, agent)[-1, 0, 0] == pytest.approx(2 - 2**2 / (2 * 12), abs=0.15)


def test_a_body_halts_when_its_agent_is_switched_off():
    scene = yard(12)
    (agent := walker(scene, 0, 0, True)).go_to((5, 0, 0))
    run(scene, 0.5)
    agent.enabled = False
    assert np.ptp(run(scene, 0.3, agent), axis=0).max() == 0


def test_nested_prefabs_run_the_same_built_or_not_restored_or_pickled(tmp_path):
    post = gr.Scene()
    walker(post, 0, -2, True, patrol=marks(post, (0, 3), (1, -3)))
    post.save(tmp_path / "post.scene.json")
    (pair := gr.Scene()).instantiate(tmp_path / "post.scene.json")
    pair.instantiate(tmp_path / "post.scene.json", position=(2, 0, 0), rotation=(0, 180, 0))
    pair.save(tmp_path / "pair.scene.json")
    level = yard(16)
    wall_with_door(level, 1.6)
    level.instantiate(tmp_path / "pair.scene.json")
    level.save(file := tmp_path / "level.scene.json")

    def play(scene, first, last):
        agents, track = [each.get(gr.NavAgent) for each in scene.find_all(component=gr.NavAgent)], []
        for step in range(first, last):
            scene["Door"].position = (0, 1.5 + min(max(step - 40, 0) / 5, 3), 0)
            track += run(scene, DT, *agents).tolist()
        return track

    cold, warm = gr.Scene.load(file), gr.Scene.load(file)
    warm.find_path((7, 0, 7), (-7, 0, -7))
    assert play(cold, 0, 30) == play(warm, 0, 30)
    saved, twin = warm.snapshot(), pickle.loads(pickle.dumps(warm))
    expected = play(cold, 30, 150)
    assert np.array(expected)[:, 0, 2].max() > 2
    assert play(warm, 30, 150) == play(twin, 30, 150) == expected
    warm.restore(saved)
    assert play(warm, 30, 150) == expected
    assert len(pickle.dumps(cold)) < 100_000


def test_a_wrong_reference_is_a_problem_and_stops_nothing():
    scene = yard(8)
    walker(scene, 0, 0, patrol_spline=scene["Floor"], nav_mesh=scene["Floor"], patrol=[None])
    walker(scene, 500, 0, patrol=marks(scene, (0, 0)))
    run(scene, 0.2)
    assert [each.rpartition(" ")[2] for each in map(str, scene.problems)] == ["Spline.", "NavMesh."]
