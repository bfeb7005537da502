from itertools import combinations
from math import dist
from random import Random

import pytest
from pyglm import glm

import greenroom as gr
from greenroom.features.physics import contacts
from greenroom.features.physics.listeners import ContactListeners
from support.scenes import copy_of


class Ear(gr.Script):
    """Writes down what it hears, then does what it was told to."""

    def __init__(self, log=None, then=lambda hook, hit: None):
        self.log, self.then = [] if log is None else log, then

    def note(self, hook, hit):
        assert hit.other.world_position is not None
        self.log.append((self.object.name, hook, hit.other.name))
        self.hit = hit
        self.then(hook, hit)

    def on_collision_enter(self, hit):
        self.note("enter", hit)

    def on_collision_stay(self, hit):
        self.note("stay", hit)

    def on_collision_exit(self, hit):
        self.note("exit", hit)


def ball(parent, name, *components, position=(0, 0, 0), **fields):
    return parent.create(name, gr.Collider3D(shape="sphere", **fields), *components, position=position)


def steps(scene, log, count):
    """What was heard in each of some steps."""
    heard = []
    for _ in range(count):
        log.clear()
        scene.step()
        heard.append([entry[1:] for entry in log])
    return heard


@pytest.mark.parametrize(
    "end",
    [
        lambda b: b.destroy(),
        lambda b: b.parent.destroy(),
        lambda b: setattr(b, "position", (5, 0, 0)),
        lambda b: setattr(b.parent, "active", False),
        lambda b: setattr(b.get(gr.Collider3D), "enabled", False),
        lambda b: setattr(b.get(gr.Collider3D), "collides_with", []),
        lambda b: b.remove(gr.Collider3D),
    ],
)
def test_however_a_contact_ends_both_sides_get_one_exit(end):
    scene, log, its_log = gr.Scene(), [], []
    a, b = ball(scene, "A", Ear(log)), ball(scene.create(), "B", Ear(its_log), position=(0.5, 0, 0))
    assert steps(scene, log, 2) == [[("enter", "B")], [("stay", "B")]]
    end(b)
    assert a.get(gr.Collider3D).touching == []
    assert steps(scene, log, 2) == [[("exit", "B")], []]
    assert [hook for _, hook, _ in its_log] == ["enter", "stay", "exit"]


def test_an_enter_reaches_both_sides_but_a_pair_that_has_not_begun_gets_nothing():
    scene, log = gr.Scene(), []
    bullet = ball(scene, "Bullet", Ear(log, lambda hook, hit: hit.collider.object.destroy()))
    ball(scene, "Left", Ear(log), position=(-0.8, 0, 0))
    ball(scene, "Right", Ear(log), position=(0.8, 0, 0))
    scene.step()
    sides = [("Bullet", "Left"), ("Left", "Bullet")]
    assert log == [(me, hook, other) for hook in ("enter", "exit") for me, other in sides]
    with pytest.raises(gr.GreenroomError):
        _ = bullet.position


def test_contacts_do_not_outlive_a_run():
    edited = gr.Scene()
    a = ball(edited, "A")
    ball(edited, "B")
    for _ in range(2):
        assert a.get(gr.Collider3D).touching
        run, log = copy_of(edited), []
        run["A"].add(Ear(log))
        assert steps(run, log, 2) == [[("enter", "B")], [("stay", "B")]]


def test_a_collider_is_heard_up_to_its_actor_or_its_body_and_a_body_does_not_meet_itself():
    scene, log = gr.Scene(), []
    scene.root.add(Ear(log))
    knight = scene.create("Army", Ear(log)).create_actor("Knight", Ear(log))
    arm = knight.create("Arm", Ear(log))
    sword = ball(arm, "Sword", position=(0, 0, 0.5), solid=False)
    ball(scene, "Dragon")
    scene.step()
    assert log == [("Arm", "enter", "Dragon"), ("Knight", "enter", "Dragon")]
    assert knight.get(Ear).hit.collider is sword.get(gr.Collider3D)
    assert knight.get(Ear).hit.normal == glm.dvec3(0, 0, 1)

    scene["Dragon"].destroy()
    shield = ball(knight, "Shield", solid=False)
    assert sword.get(gr.Collider3D).touching == [shield]
    body = knight.add(gr.Body(gravity=0))
    assert sword.get(gr.Collider3D).touching == []
    scene.root.add_child(shield)
    assert sword.get(gr.Collider3D).touching == [shield]
    arm.add_child(shield)
    assert sword.get(gr.Collider3D).touching == []
    body.enabled = False
    assert sword.get(gr.Collider3D).touching == [shield]


@pytest.mark.parametrize(("count", "rounds", "seed"), [(30, 120, 0), (30, 120, 1), (260, 25, 2)])
def test_events_match_brute_force_while_things_are_destroyed_and_switched_off(count, rounds, seed, monkeypatch):
    monkeypatch.setattr(contacts, "_WORTH_SETTLING", 4)
    first, again = (random_run(count, rounds, seed, asks) for asks in (False, True))
    assert first == again
    assert min(sum(hook == kind for _, hook, _ in first) for kind in ("enter", "stay", "exit")) > 50


def random_run(count, rounds, seed, asks):
    """Asking about contacts between the edits must not change the run."""
    scene, random, log, everything = gr.Scene(), Random(seed), [], []
    width, objects, names, open_pairs = count ** (1 / 3) * 1.3, [], iter(range(10**6)), set()

    def place():
        return [random.uniform(0, width) for _ in range(3)]

    def spawn():
        wanted = random.choice([None, None, None, ["a"], ["a", "b"]])
        fields = {"radius": random.uniform(0.2, 0.8), "group": random.choice("abc"), "collides_with": wanted}
        objects.append(ball(scene, str(next(names)), Ear(log, react), position=place(), **fields))

    def harm(obj):
        if obj.alive:
            choice, collider = random.randrange(4), obj.get(gr.Collider3D)
            if choice == 0:
                obj.destroy()
            elif choice == 1:
                obj.active = not obj.active
            elif collider is None:
                obj.add(gr.Collider3D(shape="sphere", group="a"))
            elif choice == 2:
                collider.enabled = not collider.enabled
            else:
                obj.remove(collider)

    def react(hook, hit):
        if random.random() < 0.02:
            harmed.add((victim := random.choice([hit.other, random.choice(objects)])).name)
            harm(victim)

    def brute_force():
        colliders = [obj.get(gr.Collider3D) for obj in objects if obj.alive and obj.active]
        balls = [
            (each.object.name, tuple(each.object.position), each.radius, each.group, each.collides_with or "abc")
            for each in colliders
            if each and each.enabled
        ]
        pairs = [
            (a[0], b[0])
            for a, b in combinations(balls, 2)
            if a[3] in b[4] and b[3] in a[4] and dist(a[1], b[1]) < a[2] + b[2]
        ]
        return {*pairs, *((b, a) for a, b in pairs)}

    for index in range(rounds):
        objects[:] = [obj for obj in objects if obj.alive]
        while len(objects) < count:
            spawn()
        for obj in random.sample(objects, count // 2 if index % 8 == 0 else 3):
            obj.position = place()
        for obj in random.sample(objects, 2):
            if asks and (collider := obj.get(gr.Collider3D)):
                assert {(obj.name, each.name) for each in collider.touching} == {
                    pair for pair in brute_force() if pair[0] == obj.name
                }
            harm(obj)
        expected, before, harmed = brute_force(), set(open_pairs), set()
        log.clear()
        scene.step()
        for me, hook, other in log:
            assert ((me, other) in open_pairs) == (hook != "enter")
            assert hook == "exit" or (me, other) in expected
            (open_pairs.remove if hook == "exit" else open_pairs.add)((me, other))
        assert open_pairs == {(b, a) for a, b in open_pairs} <= brute_force()
        spared = {pair for pair in expected | before if not harmed.intersection(pair)}
        assert sorted(entry for entry in log if entry[::2] in spared) == sorted(
            (me, "exit" if (me, other) not in expected else "stay" if (me, other) in before else "enter", other)
            for me, other in spared
        )
        everything += log
    return everything


class Fly(gr.Script):
    by: float = 5.0

    def update(self, dt):
        self.object.position.x += self.by


WALLS = {
    "box": lambda: (gr.Collider3D(size=(4, 0.01, 4), solid=False), gr.Collider3D, "sphere"),
    "mesh": lambda: (gr.Collider3D(shape="mesh", mesh="builtin:plane"), gr.Collider3D, "box"),
    "2d": lambda: (gr.Collider2D(size=(4, 0.01), solid=False), gr.Collider2D, "circle"),
}


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("fast", [True, False])
def test_a_fast_ball_does_not_tunnel(wall, fast):
    scene, log = gr.Scene(), []
    trigger, cls, shape = WALLS[wall]()
    scene.create("Wall", trigger, rotation=(0, 0, 90))
    size = (0.1,) * (3 if cls is gr.Collider3D else 2)
    shot = scene.create(
        "Ball", cls(shape=shape, radius=0.05, size=size, fast=fast), Fly(), Ear(log), position=(-2, 0, 0)
    )
    first = steps(scene, log, 1)
    if fast:
        hit = shot.get(Ear).hit
        assert tuple(hit.normal) == pytest.approx((-1, 0, 0))
        assert hit.depth == pytest.approx(3.05, abs=0.006)
    assert first + steps(scene, log, 2) == ([[("enter", "Wall")], [("exit", "Wall")], []] if fast else [[], [], []])


def test_a_fast_ball_meets_the_nearest_first_and_leaves_what_it_stopped_in_once():
    scene, log = gr.Scene(), []
    for name, x in (("Far", 5), ("Middle", 3), ("Near", 1)):
        ball(scene, name, position=(x, 0, 0))
    ball(scene, "Shot", Fly(), Ear(log), radius=0.05, fast=True)
    enters, exits = steps(scene, log, 2)
    assert enters == [("enter", "Near"), ("enter", "Middle"), ("enter", "Far")]
    assert sorted(exits) == [("exit", "Far"), ("exit", "Middle"), ("exit", "Near")]


@pytest.mark.parametrize(("by", "fast", "enters"), [(-0.5, False, 1), (-9, True, 1), (-9, False, 0)])
def test_a_sweep_counts_the_motion_of_both_unless_one_was_put_far_away(by, fast, enters):
    scene, log = gr.Scene(), []
    ball(scene, "Shot", Fly(), Ear(log), radius=0.05, fast=True)
    ball(scene, "Target", Fly(by=by), position=(0.2, 0, 0), radius=0.05, fast=fast)
    assert steps(scene, log, 1) == [[("enter", "Target")] * enters]


def test_a_fast_collider_that_was_off_for_a_step_starts_afresh():
    scene, log = gr.Scene(), []
    ball(scene, "Post", Ear(log))
    shot = ball(scene, "Shot", position=(-3, 0, 0), fast=True)
    scene.step()
    shot.active = False
    scene.step()
    shot.position, shot.active = (3, 0, 0), True
    assert steps(scene, log, 1) == [[]]
    shot.position = (-3, 0, 0)
    assert steps(scene, log, 2) == [[("enter", "Shot")], [("exit", "Shot")]]


def test_contacts_that_lie_still_are_not_looked_at_but_still_end_and_reach_new_listeners(monkeypatch):
    class Coin(gr.Script):
        def on_collision_enter(self, hit):
            log.append((self.object.name, "enter", hit.other.name))

        def on_collision_exit(self, hit):
            log.append((self.object.name, "exit", hit.other.name))

    scene, log = gr.Scene(), []
    ground = scene.create("Ground", gr.Collider3D(size=(2000, 1, 9)))
    coins = [ball(scene, f"Coin {index}", Coin(), position=(index * 2, 0.5, 0)) for index in range(300)]
    rock, bird = ball(scene, "Rock", position=(-5, 0, 0)), ball(scene, "Bird", Fly(), position=(0, 9, 0))
    assert list(map(len, steps(scene, log, 3))) == [300, 0, 0]
    with monkeypatch.context() as patch:
        patch.setattr(ContactListeners, "receivers", None)
        assert steps(scene, log, 2) == [[], []]
    rock.add(Ear(log))
    assert steps(scene, log, 2) == [[("enter", "Ground")], [("stay", "Ground")]]
    rock.destroy()
    coins[7].position.y = 3
    bird.position = 15, 0.9, 0
    assert coins[7].get(gr.Collider3D).touching == []
    steps(scene, log, 1)
    assert log == [("Coin 7", "exit", "Ground"), ("Rock", "exit", "Ground"), ("Coin 10", "enter", "Bird")]
    ground.destroy()
    bird.destroy()
    assert list(map(len, steps(scene, log, 2))) == [300, 0]
