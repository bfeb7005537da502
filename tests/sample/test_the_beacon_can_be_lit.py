import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.samples import preview_path, sample_names, sample_path
from greenroom.testing import click

FOLDER = sample_path("beacon").parent


def run(scene, seconds):
    for _ in range(round(seconds * 15)):
        scene.step(1 / 15)


@pytest.fixture
def game():
    scene = gr.Scene.load("sample:beacon")
    scene.step()
    click(scene, "New game")
    run(scene, 2.1)
    return scene


def test_it_leads_the_samples_and_is_whole_and_small_with_no_code():
    assert sample_names()[0] == "beacon" and preview_path("beacon").is_file()
    assert not gr.Scene.load("sample:beacon").problems and not list(FOLDER.rglob("*.py"))
    assert sum(each.stat().st_size for each in FOLDER.rglob("*.*")) < 2_500_000


def test_the_recorded_run_goes_from_the_title_to_the_ending():
    """art/beacon_route.py records it again after a change to the level."""
    goals = []
    scene = gr.replay(
        FOLDER / "victory.replay.json", each_step=lambda at: goals.append(at["Goal text"].get(gr.Text).text)
    )
    assert [each.split()[0] for each in dict.fromkeys(goals)] == ["Push", "Find", "Take", "Push", "Go", "Press"]
    assert scene.state["embers"] == 3 and "times_caught" not in scene.state
    assert scene["Beacon light"].active and scene["Ending"].active and not scene["Title screen"].active


def test_a_sentry_sends_the_keeper_back(game):
    keeper, sentry = game["Keeper"], game["Garden sentry"]
    start = glm.dvec3(keeper.position)
    keeper.position = sentry.world_position - sentry.forward * 2.5 + (0, 0.1, 0)
    run(game, 1.5)
    assert game.state["times_caught"] == 1 and glm.distance(keeper.position, start) < 0.2
    assert game["Message text"].get(gr.Text).text.startswith("Caught")


def test_a_pause_stops_the_sentries_and_a_save_is_continued_from_the_title(game):
    game["Keeper"].position = game["Ruin ember"].world_position
    run(game, 0.2)
    game.input.tap("escape")
    run(game, 0.2)
    place, post = glm.dvec3(game["Keeper"].position), glm.dvec3(game["Circle sentry"].position)
    run(game, 2)
    assert game.paused and game["Circle sentry"].position == post

    click(game, "Save")
    run(game, 0.2)
    game.input.tap("pad_start")
    run(game, 0.2)
    click(game, "Back to the title")
    run(game, 0.2)
    assert game["Title screen"].active and "embers" not in game.state and "Ruin ember" in game

    click(game, "Continue")
    run(game, 0.2)
    assert game.state["embers"] == 1 and "Ruin ember" not in game and game["HUD"].active
    assert glm.distance(game["Keeper"].position, place) < 0.1
    assert not (game.paused or game["Title screen"].active or game["Pause screen"].active)
    game.input.press("s")
    run(game, 0.3)
    assert game["Keeper"].position.z > place.z + 0.5
