import json
import random
import shutil

import pytest

import greenroom as gr
from greenroom.player.runs import Run
from greenroom.simulation import recording
from support.projects import write_scene, write_scripts

GAME = """
    class Game(gr.Script):
        def update(self, dt):
            given, dice = self.scene.input, self.scene.random
            self.object.position += (given.axis("horizontal") * dt, given.wheel, given.mouse_motion.x * 0.1)
            if given.pressed("space"):
                given.tap("x")
                given.scroll(1)
            if given.pressed("x"):
                self.object.create(position=(dice.random(), 0, 0))
"""


def state(scene):
    return [(each.id, each.name, each.world_matrix.to_bytes()) for each in scene.walk()]


@pytest.fixture
def run(tmp_path):
    write_scripts(tmp_path, game=GAME)
    scene = gr.Scene.load(write_scene(tmp_path / "game.scene.json", Hero={"game.py:Game": {}}))
    run, dice = Run(scene, seed=5, record=str(tmp_path / "runs" / "a.replay.json")), random.Random(1)
    for _ in range(130):
        dice.choice([scene.input.press, scene.input.release])(dice.choice(["a", "d", "space"]))
        if dice.random() < 0.2:
            scene.input.move_mouse(dice.random() * 640, 1 / 3)
            scene.input.set_axis("horizontal", dice.choice([0, dice.random()]))
        run.step()
    run.end()
    return run


def test_a_replay_is_the_same_to_the_bit_even_after_the_project_has_moved(run, tmp_path, tmp_path_factory):
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("moved") / "내 게임")
    assert len(run.scene["Hero"].children) > 3
    assert state(gr.replay(moved / "runs" / "a.replay.json", exact=True)) == state(run.scene)


def test_a_replay_can_stop_early_and_be_watched(run):
    times = []
    gr.replay(run.record, steps=3, each_step=lambda scene: times.append(round(scene.time * 60)))
    assert times == [1, 2, 3]


def test_a_changed_script_still_replays_and_an_exact_replay_says_where_it_differs(run, tmp_path, cli):
    arguments = "play", run.scene.path, "--headless", "--replay", run.record
    assert cli(*arguments).code == 0
    write_scripts(tmp_path, game=GAME + "            self.object.position.x += 1e-15 * (self.scene.time > 1.5)")
    assert gr.replay(run.record)["Hero"].position.x == pytest.approx(run.scene["Hero"].position.x)
    with pytest.raises(gr.GreenroomError, match="in step 91: 'Hero' has another position"):
        gr.replay(run.record, exact=True)
    assert cli(*arguments).code == 1


def test_a_recording_that_passed_through_other_tools_reads_the_same(run, tmp_path):
    path = tmp_path / "runs" / "a.replay.json"
    data = json.loads(path.read_text()) | {"scene": "..\\game.scene.json"}
    path.write_bytes(json.dumps(data, indent=2, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig"))
    assert state(gr.replay(path, exact=True)) == state(run.scene)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "greenroom-scene"}, "not a replay"),
        ({"version": 2}, "version 2"),
        ({"steps": 10**9}, r"<= 5184000.*steps"),
        ({"dt": 0}, "dt"),
        ({"scene": "gone.scene.json"}, "does not exist"),
        ({"events": [[0, "button", "spcae", 1]]}, "event 1.*'space'"),
        ({"events": [[0, "position", "a", 1]]}, "two numbers"),
        ({"events": [[0, "axis", "a", 7]]}, "-1 to 1"),
    ],
)
def test_a_faulty_recording_is_refused_with_its_cause(run, tmp_path, change, message):
    path = tmp_path / "runs" / "a.replay.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(gr.GreenroomError, match=message):
        gr.replay(path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "big.replay.json", "wb") as file:
        file.truncate(recording.MAX_BYTES + 1)
    with pytest.raises(gr.GreenroomError, match="the limit is 268,435,456"):
        gr.replay(tmp_path / "big.replay.json")


def test_any_damage_to_a_recording_replays_or_raises_our_error(run, tmp_path):
    path, dice = tmp_path / "runs" / "a.replay.json", random.Random(0)
    whole, outcomes = path.read_bytes(), set()
    pieces = [b"", b"-", b"9" * 30, b"1e999", b"null", b'"', b"[" * 5000, b"\xff", b"\\u0000", b"\\ud800", b"7", b"{}"]
    for _ in range(400):
        at = dice.randrange(dice.choice([130, 400, len(whole)]))
        path.write_bytes(whole[:at] + dice.choice(pieces) + whole[at + dice.choice([0, 1, 1, 4, 40]) :])
        try:
            outcomes.add(type(gr.replay(path, steps=10)))
        except gr.GreenroomError as error:
            outcomes.add(type(error))
    assert gr.Scene in outcomes and len(outcomes) > 2
