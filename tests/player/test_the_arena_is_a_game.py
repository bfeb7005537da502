from collections import Counter

import pytest

import greenroom as gr
from greenroom.editor.model.samples import sample_path
from greenroom.editor.ui.services.play import Play
from greenroom.simulation.recording import fingerprint, read_recording
from support.clips import run

ARENA = sample_path("arena")
RECORDING = ARENA.with_name("first_wave.replay.json")


def hud(scene, label):
    return scene["HUD"][label].get(gr.Text).text


def script(obj):
    return obj.components[-1]


def count_hits(monster_class, hits):
    take_hit = monster_class.take_hit
    monster_class.take_hit = lambda self, way: (hits.update([self.object]), take_hit(self, way))


@pytest.fixture
def scene():
    scene = gr.Scene.load(ARENA)
    assert scene.problems == []
    scene.step()
    return scene


def test_the_recorded_run_climbs_jumps_and_kills_each_monster_at_its_fifth_hit():
    hits, heights, bullets = Counter(), [], set()

    def watch(scene):
        if not heights:
            count_hits(scene._simulation.load_class(f"{ARENA.parent.as_posix()}/monster.py:Monster"), hits)
        heights.append(scene["Player"].position.y)
        bullets.add(hud(scene, "Bullets"))

    scene = gr.replay(RECORDING, each_step=watch)
    assert [(monster.alive, count) for monster, count in hits.items()] == [(False, 5)] * 3
    assert (hud(scene, "Kills"), hud(scene, "News")) == ("Kills: 3", "Wave 1 cleared")
    assert bullets == {"Reloading", *(f"Bullets: {count}" for count in range(1, 13))}
    on_the_dais = 1 + 0.8
    assert heights[120] == pytest.approx(on_the_dais, abs=0.01)
    assert max(heights) == pytest.approx(on_the_dais + 10**2 / (2 * 26), abs=0.1)
    assert not (ARENA.parent / "__pycache__").exists()


def test_the_editor_plays_it_to_the_bit_as_a_test_does(ui):
    steps, events = 260, read_recording(str(RECORDING)).events
    ui.load(gr.Scene.load(ARENA))
    ui.press("F10")
    ui.click("Trust and run")
    ui.select(ui.scene["Player"])
    play, simulation = ui.editor.service(Play), ui.scene._simulation
    while simulation.steps < steps:
        simulation.input_feed.events += [event[1:] for event in events if event[0] == simulation.steps]
        play.step()
        if simulation.steps % 65 == 0:
            ui.frames()
    assert hud(ui.scene, "Kills") == "Kills: 1"
    assert fingerprint(simulation) == fingerprint(gr.replay(RECORDING, steps=steps)._simulation)


def test_a_click_fires_towards_the_cursor(scene):
    scene.input.move_mouse(600, 240)
    scene.input.tap("mouse_left")
    run(scene, 0.1)
    way = scene["bullet"].position - scene["Player"].position
    assert way.x > 2 and abs(way.z) < way.x / 10


def test_the_game_pauses_ends_and_starts_again(scene):
    scene.input.tap("p")
    run(scene, 3)
    assert hud(scene, "News") == "Paused" and scene.time < 0.1
    scene.input.tap("p")
    script(scene["Player"]).health = 1
    scene.instantiate("monster.scene.json", position=(0, 0.7, 8))
    run(scene, 1)
    assert hud(scene, "News").startswith("Game over") and not scene["Player"].active
    scene.input.tap("enter")
    run(scene, 0.1)
    assert hud(scene, "Health") == "Health: 5" and "monster" not in scene and scene["Player"].active


def test_the_green_cross_heals_once_and_comes_back(scene):
    cross, player = scene["Level"]["Health"], script(scene["Player"])
    player.health, scene["Player"].position = 3, cross.position
    scene["Game"].destroy()
    run(scene, 0.2)
    assert player.health == 4 and not cross.active
    scene["Player"].position = (0, 0.8, 6)
    scene.step(12)
    assert cross.active
