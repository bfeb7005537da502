import os

import greenroom as gr
from support.moves import build_project, picture, write


def test_every_kind_of_file_in_the_folder_is_checked(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(build_project(tmp_path))
    checked = cli("check", ".")
    assert (checked.code, checked.out.count(": ok")) == (0, 6)
    (tmp_path / "art/wood.png").unlink()
    (tmp_path / "levels/one.scene.json").unlink()
    write(tmp_path / "empty.scene.json", "")
    lines = cli("check", ".").out.splitlines()
    for start in ("greenroom.toml", "oak.material.json", "run.replay.json", "empty.scene.json"):
        assert any(start in line and not line.endswith("ok") for line in lines), start
    assert cli("check", "code").code == 1


def test_a_file_outside_the_project_is_reported(cli, tmp_path):
    project, outside = build_project(tmp_path / "game"), picture(tmp_path / "downloads/sky.png")
    scene = gr.Scene.load(level := project / "levels/one.scene.json")
    scene["Floor"].get(gr.MeshRenderer).texture = outside
    scene.save()
    for argument in (project, project / "levels", level):
        checked = cli("check", argument)
        assert (checked.code, checked.out.count("is outside the project")) == (1, 1)
        assert outside.as_posix() in checked.out
    os.remove(project / "greenroom.toml")
    assert (cli("check", level).code, cli("check", project).code) == (0, 1)


def test_a_broken_file_is_named_as_given_and_a_missing_one_suggests_repair(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(build_project(tmp_path))
    write(tmp_path / "art/bad.material.json", "{")
    checked = cli("check", "art")
    assert "bad.material.json" in checked.out and tmp_path.as_posix() not in checked.out and not checked.err
    (tmp_path / "art/wood.png").unlink()
    assert cli("check", ".").err.count("`greenroom repair") == 1
