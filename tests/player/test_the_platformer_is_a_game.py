from collections import defaultdict

import pytest

import greenroom as gr
from greenroom.editor.model.samples import sample_path
from support.clips import run

PLATFORMER = sample_path("platformer")
FLOOR, GRAVITY = 3, 36


def hud(scene, label):
    return scene["HUD"][label].get(gr.Text).text


def script(obj):
    return obj.get(gr.Script)


def action(obj):
    return obj.get(gr.Actions).current


def post_guards(scene, kind, *places, **fields):
    guards = [scene["Enemies"].instantiate(f"{kind}.scene.json", position=(x, FLOOR, 0)) for x in places]
    for guard in guards:
        guard.get(gr.Sprite).flip_x = True
    scene.step()
    for guard in guards:
        for name, value in fields.items():
            setattr(script(guard), name, value)
    return guards


@pytest.fixture
def scene():
    """The hero alone, with level floor from 21 to 41."""
    scene = gr.Scene.load(PLATFORMER)
    assert scene.problems == []
    for enemy in list(scene["Enemies"].children):
        enemy.destroy()
    scene["Hero"].position.x = 24
    run(scene, 0.05)
    return scene


def test_the_recorded_run_wins_with_every_action_and_every_bullet():
    actions, bullets, heights = defaultdict(set), set(), []

    def watch(scene):
        for fighter in (scene["Hero"], *scene["Enemies"].children):
            actions[fighter.name.split()[0]].add(action(fighter))
            heights.append(fighter.position.y)
        bullets.update(type(script(shot)).__name__ for shot in scene["Bullets"].children)

    scene = gr.replay(PLATFORMER.with_name("victory.replay.json"), each_step=watch)
    assert hud(scene, "News").startswith("You win!") and not scene["Enemies"].children
    assert actions["Hero"] >= {"Idle", "Run", "Jump", "Fall", "Melee", "Ranged"}
    assert actions["Skeleton"] | actions["Warlock"] == {"Idle", "Patrol", "Melee", "Ranged", "Hurt", "Die"}
    assert bullets == {"NormalBullet", "PiercingBullet", "ChargedBullet"}
    assert min(heights) > FLOOR - 0.01


@pytest.mark.parametrize(("key", "attack", "seconds"), [("j", "Melee", 5 * 0.06), ("k", "Ranged", 4 * 0.055)])
def test_an_attack_on_the_run_and_in_the_air_keeps_the_arc_and_returns_to_idle(scene, key, attack, seconds):
    hero, changes = scene["Hero"], []
    hero.get(gr.Actions).on_change(lambda former, now: changes.append((now, scene.time)))
    scene.input.press("d")
    scene.input.press("space")
    scene.input.tap(key)
    run(scene, 0.2)
    assert action(hero) == attack
    assert hero.position.x == pytest.approx(24 + 6.5 * 0.2)
    assert hero.position.y == pytest.approx(FLOOR + 14 * 0.2 - GRAVITY * 0.2**2 / 2, abs=0.07)
    scene.input.release("d")
    run(scene, 0.7)
    assert [name for name, _ in changes] == [attack, "Idle", "Jump", "Fall", "Idle"]
    assert changes[1][1] - changes[0][1] == pytest.approx(seconds, abs=0.02)
    assert hero.position.y == pytest.approx(FLOOR, abs=0.001)


@pytest.mark.parametrize("name", ["Melee", "Ranged", "Hurt", "Die"])
def test_gravity_and_the_floor_hold_in_every_action(scene, name):
    hero = scene["Hero"]
    hero.position.y += 0.5
    hero.get(gr.Actions).set(name)
    run(scene, 0.2)
    assert action(hero) == name and hero.get(gr.Body).on_floor
    assert hero.position.y == pytest.approx(FLOOR, abs=0.001)


@pytest.mark.parametrize(
    ("key", "held", "healths"), [("k", 0.05, [8, 9, 9]), ("l", 0.05, [8, 8, 8]), ("k", 0.75, [5, 6, 9])]
)
def test_a_normal_bullet_hits_one_a_piercing_one_all_and_a_charged_one_those_near(scene, key, held, healths):
    guards = post_guards(scene, "skeleton", 27, 28, 31, health=9, rest=99)
    scene.input.press(key)
    run(scene, held)
    scene.input.release(key)
    run(scene, 0.8)
    assert [script(guard).health for guard in guards] == healths
    assert not scene["Bullets"].children


def test_a_guard_turns_at_the_pit(scene):
    scene["Hero"].position.x = 32
    (guard,) = post_guards(scene, "skeleton", 22, rest=0.1)
    run(scene, 0.8)
    assert 21.3 < guard.position.x < 22.5 and script(guard).facing == 1 and action(guard) == "Patrol"


@pytest.mark.parametrize("kind", ["skeleton", "warlock"])
def test_a_guard_can_end_the_game_and_enter_starts_it_again(scene, kind):
    script(scene["Hero"]).health = 1
    post_guards(scene, kind, 25.5, rest=0)
    run(scene, 0.8)
    assert action(scene["Hero"]) == "Die" and hud(scene, "News").startswith("You fell")
    assert {heart.get(gr.Sprite).frame for heart in scene["Hearts"].children} == {"empty"}
    scene.input.tap("enter")
    run(scene, 0.05)
    assert (script(scene["Hero"]).health, hud(scene, "Guards"), hud(scene, "News")) == (5, "Guards 0 / 6", "")


def test_the_portal_stays_shut_while_a_guard_lives_and_the_pit_kills():
    scene = gr.Scene.load(PLATFORMER)
    scene["Hero"].position = (59.5, 5, 0)
    run(scene, 0.05)
    assert scene["Hero"] in scene["Portal"].get(gr.Collider2D).touching and hud(scene, "News") == ""
    scene["Hero"].position = (19.5, -1.5, 0)
    run(scene, 0.25)
    assert hud(scene, "News").startswith("You fell")
