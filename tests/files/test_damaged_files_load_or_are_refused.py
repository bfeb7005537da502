"""A short seeded run. FUZZ_TIMES=100 makes it a long one, and FUZZ_SEED another."""

import os
import random

import pytest

import greenroom as gr
from greenroom.editor.model.project_files import SUFFIXES, fits
from support.fuzzing import TARGETS, Trial
from support.projects_to_damage import write_project

SLOW = {"scene": 8, "prefab": 4, "merge": 8, "journal": 6, "glass": 6, "uniforms": 6, "shader": 6}
SLOW |= dict.fromkeys(["effect", "animated tiles", "played level", "project", "saved game", "replay of a game"], 3)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    write_project(folder := tmp_path_factory.mktemp("project"))
    return folder


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("target", TARGETS)
def test_a_damaged_file_can_be_used_or_is_refused(project, renderer, target, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    trial = Trial(project, renderer, random.Random(os.environ.get("FUZZ_SEED", "1")))
    rounds = SLOW.get(target, 15) * int(os.environ.get("FUZZ_TIMES", 1))
    outcomes = {trial.run(target) for _ in range(rounds)}
    # A run proves little until it has seen both.
    for _ in range(200):
        if len(outcomes) < 2:
            outcomes.add(trial.run(target))
    assert outcomes == {True, False}


def test_every_kind_of_asset_is_damaged():
    """Pillow reads images, HarfBuzz fonts, and Python scripts."""
    names = [name for name, _, _ in TARGETS.values()]
    spared = {kind for kind, suffixes in SUFFIXES.items() if not any(fits(name, suffixes) for name in names)}
    assert spared == {"image", "font", "script"}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_object_too_large_for_any_view_spoils_nothing_else(renderer):
    scene = gr.Scene()
    scene.create("Eye", gr.Camera())
    scene.create("Sun", gr.Light3D())
    scene.create("Land", gr.Landscape(resolution=33), position=(0, -1e300, 0), scale=(1e299,) * 3)
    cube = scene.create("Cube", gr.MeshRenderer(), position=(0, 0, -3))
    assert renderer.render(scene, (16, 12), quality="low").object_at(8, 6) is cube
    scene["Eye"].destroy()
    scene.create("Far", gr.Sprite(pivot=(-1e308, -1e308)))
    assert renderer.render(scene, (16, 12), quality="low").object_at(8, 6) is cube
