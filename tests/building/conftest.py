import pytest

import greenroom as gr


@pytest.fixture
def project(tmp_path):
    """A project's folder with an empty first scene."""
    (folder := tmp_path / "My gâme").mkdir()
    (folder / "greenroom.toml").write_text('name = "Moon: Fall?"\n', "utf-8")
    gr.Scene().save(folder / "main.scene.json")
    return folder
