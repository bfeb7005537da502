import json
import os
import random
import re
from pathlib import Path

import pytest

import greenroom as gr
from greenroom.player.runs import Run
from support.projects import write_scene, write_scripts

GAME = """
    class Game(gr.Script):
        def start(self):
            self.steps = 0
            self.movers = [self.object.create(f"M{n}") for n in range(100)]
            self.rock = self.object.create("Rock")
            self.rock.create("Moss")

        def update(self, dt):
            self.steps += 1
            for mover in self.movers:
                mover.position.x += dt
            if self.steps == 40:
                self.spawn()

        def spawn(self):
            self.object.create("Spark")
"""


@pytest.fixture
def record(tmp_path):
    write_scripts(tmp_path, game=GAME)
    scene = gr.Scene.load(write_scene(tmp_path / "game.scene.json", Hero={"game.py:Game": {}}, Tree={}, Well={}))
    run = Run(scene, record=str(tmp_path / "a.replay.json"))
    for _ in range(320):
        run.step()
    run.end()
    return Path(run.record)


def failure(record, change=""):
    write_scripts(record.parent, game=f"{GAME}\n        {change}\n")
    with pytest.raises(gr.ReplayError) as raised:
        gr.replay(record, exact=True)
    return str(raised.value).splitlines()[0].removeprefix("The run first left its recording in ")


def at(step, code):
    return f"def late_update(self, dt):\n            if self.steps == {step}: {code}"


MOVED = "has another position, rotation, scale or parent"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (at(311, "self.rock.rotation.y = 1e-9"), f"step 311: 'Rock' {MOVED}."),
        (at(7, "self.movers[3].destroy()"), "step 7: 'M3' is destroyed or inactive, but was not then."),
        (at(7, "self.object.create('Ghost')"), "step 7: 'Ghost' is there, but was not then."),
        (at(7, "self.scene.random.random()"), "step 7: scene.random has drawn other numbers."),
        (at(7, "self.scene.paused = True"), "step 8: "),
        ("def spawn(self): pass", "step 40: 'Spark' is missing."),
        ("def spawn(self): self.object.create('Spark', scale=(2, 2, 2))", f"step 40: 'Spark' {MOVED}."),
    ],
)
def test_each_kind_of_difference_is_named(record, change, message):
    assert failure(record, change).startswith(message)


def test_only_objects_that_differ_are_named_and_a_single_one_always_is(record):
    dice = random.Random(0)
    for count in [1] * 8 + [20] * 4:
        step, picked = dice.randrange(2, 30), dice.sample(range(100), count)
        message = failure(record, at(step, f"[setattr(self.movers[n].position, 'y', 1e-12) for n in {picked}]"))
        named = {int(number) for number in re.findall(r"'M(\d+)'", message)}
        assert message.startswith(f"step {step}: ") and named and named <= set(picked)


def test_a_difference_that_heals_before_the_next_fingerprint_is_found(record):
    assert failure(record, "def late_update(self, dt): self.rock.position.y = self.steps == 9").startswith(
        "step 9: 'Rock'"
    )


def test_edits_to_the_scene_show_in_the_first_step(record):
    scene = gr.Scene.load(record.with_name("game.scene.json"))
    scene["Tree"].position.x = 1
    scene["Well"].destroy()
    scene.save()
    assert failure(record) == f"step 1: 'Well' is missing; 'Tree' {MOVED}."


def test_a_recording_without_traces_checks_every_sixty_steps(record):
    data = json.loads(record.read_text())
    del data["traces"]
    record.write_text(json.dumps(data))
    gr.replay(record, exact=True)
    assert "between steps 60 and 120" in failure(record, at(70, "self.rock.position.y = 1"))


def test_damaged_traces_stop_only_an_exact_replay(record):
    record.write_text(json.dumps(json.loads(record.read_text()) | {"traces": ["AAAA"]}))
    assert gr.replay(record, steps=1).time > 0
    with pytest.raises(gr.GreenroomError, match="damaged"):
        gr.replay(record, exact=True)


def test_a_hundred_moving_objects_take_under_sixty_bytes_a_step(record):
    assert os.path.getsize(record) < 320 * 60
