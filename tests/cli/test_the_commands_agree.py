"""Exit codes, and the options that several commands share."""

import json
from importlib.metadata import version
from types import SimpleNamespace

import pytest

import greenroom as gr
from greenroom.editor.cli import arguments

HEADLESS = ("--headless", "--frames", 1)


@pytest.fixture(autouse=True)
def level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = gr.Scene()
    scene.create("Crate").create("Lid")
    scene.save("level.scene.json")
    return scene


@pytest.mark.parametrize(
    "words",
    [
        "X.scene.json",
        "edit X.scene.json",
        "play X.scene.json --headless --frames 1",
        "render X.scene.json -o a.png",
        "info X.scene.json",
        "check X.scene.json",
        "convert X.scene.json a.glb",
        "diff level.scene.json X.scene.json",
        "merge level.scene.json X.scene.json level.scene.json",
    ],
)
@pytest.mark.parametrize("name", ["missing", "broken"])
def test_a_bad_file_exits_with_1_and_one_line_and_an_unknown_option_with_2(cli, tmp_path, words, name):
    (tmp_path / "broken.scene.json").write_text("{")
    result = cli(*words.replace("X", name).split())
    (line,) = (result.out + result.err).splitlines()
    assert (result.code, f"{name}.scene.json" in line) == (1, True)
    assert cli(*words.split(), "--nonsense").code == 2


@pytest.mark.parametrize("rest", [(), ("check", "level.scene.json")])
def test_the_version_is_printed_whatever_follows(cli, rest):
    result = cli("--version", *rest)
    assert (result.code, result.out) == (0, f"greenroom {version('greenroom')}\n")


@pytest.mark.parametrize(("size", "code"), [("64x48", 0), ("64X48", 0), ("64", 0), ("0x5", 2), ("9999x9999", 2)])
def test_play_reads_a_size_as_render_does(cli, size, code):
    assert cli("play", "level.scene.json", *HEADLESS, "--size", size).code == code


def test_a_seed_is_refused_beside_a_replay_which_has_its_own(cli):
    assert cli("play", "level.scene.json", *HEADLESS, "--record", "run").code == 0
    result = cli("play", "level.scene.json", "--headless", "--replay", "run.replay.json", "--seed", 5)
    assert (result.code, "--seed" in result.err) == (2, True)


def test_play_warns_of_problems_as_render_does(cli, level):
    level["Crate"].add(gr.MeshRenderer(texture="gone.png"))
    level.save()
    result = cli("play", "level.scene.json", *HEADLESS)
    warning, hint = result.err.splitlines()
    assert (result.code, warning) == (0, f"greenroom: warning: {level.problems[0]}") and "`greenroom repair`" in hint


def test_diff_takes_the_null_device_that_git_gives_for_a_file_that_came_or_went(cli):
    nothing = "/dev/null"
    for sides, change in (((nothing, "level.scene.json"), "added"), (("level.scene.json", nothing), "deleted")):
        result = cli("diff", *sides, "--json")
        changes = [(each["object"], each["change"]) for each in json.loads(result.out)["changes"]]
        assert (result.code, changes) == (1, [("Crate", change), ("Lid", change)])


def test_check_expands_patterns_on_windows_whose_shells_do_not(cli, level, monkeypatch):
    level.save("level[1].scene.json")
    monkeypatch.setattr(arguments, "sys", SimpleNamespace(platform="win32"))
    assert cli("check", "*.scene.json").out == "level.scene.json: ok\nlevel[1].scene.json: ok\n"
    assert cli("check", "level[1].scene.json").out == "level[1].scene.json: ok\n"
    assert cli("check", "*.glb").code == 1


def test_new_quotes_its_folder_as_the_systems_shell_does(cli, monkeypatch):
    monkeypatch.setattr(arguments, "sys", SimpleNamespace(platform="win32"))
    assert '  cd "my game"\n' in cli("new", "my game").out
