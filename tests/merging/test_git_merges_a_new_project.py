import subprocess
import sys

import pytest

import greenroom as gr


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    for name, value in {"CONFIG_GLOBAL": str(tmp_path / "none"), "CONFIG_NOSYSTEM": "1"}.items():
        monkeypatch.setenv(f"GIT_{name}", value)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    folder = tmp_path / "내 game"
    assert cli("new", folder).code == 0
    monkeypatch.chdir(folder)
    return folder


def git(*arguments, check=True):
    return subprocess.run(["git", *arguments], capture_output=True, encoding="utf-8", check=check)


def commit(branch, start, path, edit):
    git("checkout", "-B", branch, *start)
    scene = gr.Scene.load(path)
    edit(scene)
    scene.save()
    git("add", "-A")
    git("commit", "-m", branch)


def test_a_new_project_passes_its_own_tests(project):
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout


def test_new_writes_over_nothing(project, cli):
    (project / "player.py").write_text("mine")
    result = cli("new", project)
    assert result.code == 1
    assert "player.py" in result.err
    assert (project / "player.py").read_text() == "mine"


def test_git_merges_a_rename_with_a_move_and_stops_at_a_true_conflict(project):
    path = project / "my levels" / "첫 level.scene.json"
    gr.Scene.load("main.scene.json").save(path)
    commit("base", [], path, lambda scene: None)
    commit("theirs", ["base"], path, lambda scene: setattr(scene["Player"], "name", "Hero"))
    commit("ours", ["base"], path, lambda scene: setattr(scene["Player"], "position", (1, 2, 3)))
    assert (
        git("difftool", "-y", "-t", "greenroom", "base", "theirs").stdout == 'Hero: renamed from "Player" to "Hero"\n'
    )
    git("merge", "theirs", "-m", "Merge")
    merged = gr.Scene.load(path)
    assert (merged["Hero"].position, merged.problems) == ((1, 2, 3), [])

    commit("rival", ["base"], path, lambda scene: setattr(scene["Player"], "position", (9, 0, 0)))
    done = git("merge", "ours", check=False)
    assert done.returncode == 1
    assert "Hero: position. Ours: (9, 0, 0). Theirs: (1, 2, 3)." in done.stdout
    assert git("status", "--porcelain").stdout.startswith("UU")
    assert len(gr.Scene.load(path).problems) == 1
