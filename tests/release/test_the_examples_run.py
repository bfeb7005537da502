import runpy
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import PIL.Image
import pytest
from gymnasium.utils.env_checker import check_env

ROOT = Path(__file__).parents[2]
GALLERY = runpy.run_path(str(ROOT / "docs/gallery.py"))


@pytest.mark.parametrize("example", GALLERY["EXAMPLES"], ids=lambda path: path.stem)
def test_it_is_short_and_draws_the_picture_in_the_manual(example, tmp_path, gl):
    assert len(example.read_text("utf-8").splitlines()) < 50
    pictures = GALLERY["run"](example, tmp_path), PIL.Image.open(GALLERY["picture_of"](example))
    made, shown = (np.asarray(each.resize((48, 27), PIL.Image.Resampling.BOX), float) for each in pictures)
    assert np.abs(made - shown).mean() < 2, "if it is meant to have changed, run docs/gallery.py"


def test_the_environment_passes_gymnasiums_own_checker(gl, monkeypatch):
    reach = runpy.run_path(str(ROOT / "examples/gymnasium_env.py"))["Reach"]
    monkeypatch.setitem(gymnasium.registry, "Reach-v0", gymnasium.envs.registration.EnvSpec("Reach-v0", reach))
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("Reach-v0", render_mode="rgb_array").unwrapped)
