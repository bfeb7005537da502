import os
import shutil
import subprocess
import sys
import sysconfig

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


def diverge(path):
    """Ours and theirs each add an object. It ends on ours."""
    commit("base", [], path, lambda scene: None)
    commit("theirs", ["base"], path, lambda scene: scene.create("Theirs"))
    commit("ours", ["base"], path, lambda scene: scene.create("Ours"))


@pytest.fixture
def stopped(project, monkeypatch):
    """A fresh clone, in which git has stopped at the scene."""
    diverge("main.scene.json")
    git("clone", ".", "../clone")
    monkeypatch.chdir("../clone")
    assert git("merge", "origin/theirs", check=False).returncode == 1
    return project.with_name("clone") / "main.scene.json"


def test_in_a_fresh_clone_check_notices_until_the_scene_is_merged(stopped, cli):
    scene = gr.Scene.load(stopped)
    scene.create("Later")
    scene.save()
    done = cli("check", stopped)
    assert done.code == 1 and "greenroom merge" in done.out
    assert cli("merge", stopped).code == cli("check", stopped).code == 0
    assert all(name in gr.Scene.load(stopped) for name in ("Ours", "Theirs", "Later"))
    git("checkout", "--ours", "main.scene.json")
    assert cli("check", stopped).code == 1


@pytest.mark.no_views
def test_the_editor_offers_the_merge(ui, stopped):
    ui.load(gr.Scene.load(stopped))
    ui.until(lambda: ui.shows("Git stopped without merging"))
    ui.frames(3)
    ui.click("Merge")
    ui.until(lambda: "Theirs" in ui.scene)
    assert "Ours" in ui.scene


def test_setting_up_a_clone_makes_git_merge_and_upgrades_the_tracked_attributes(stopped, cli):
    git("merge", "--abort")
    (attributes := stopped.with_name(".gitattributes")).write_text(
        "*.png binary\n*.scene.json text eol=lf merge=greenroom\n"
    )
    assert cli("setup-git").code == cli("setup-git").code == 0
    assert attributes.read_text() == "*.png binary\n*.scene.json text eol=lf merge=binary\n"
    git("merge", "origin/theirs", "-m", "Merge")
    assert "Theirs" in gr.Scene.load(stopped)


@pytest.mark.parametrize("on_the_path", [True, False])
def test_with_the_drivers_path_gone_git_finds_another_or_stops_noticeably(project, cli, monkeypatch, on_the_path):
    diverge("main.scene.json")
    scripts = sysconfig.get_path("scripts")
    git(
        "config",
        "merge.greenroom.driver",
        git("config", "merge.greenroom.driver").stdout.strip().replace(scripts, "/gone"),
    )
    others = [each for each in os.get_exec_path() if not shutil.which("greenroom", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join([scripts] * on_the_path + others))
    assert git("merge", "theirs", "-m", "Merge", check=False).returncode == cli("check", "main.scene.json").code
    assert cli("check", "main.scene.json").code == (not on_the_path)
    assert ("Theirs" in gr.Scene.load("main.scene.json")) == on_the_path


@pytest.mark.parametrize("gem_is_new", [True, False])
def test_deleting_against_editing_is_a_conflict_though_the_prefab_changes_in_the_same_merge(project, gem_is_new):
    prefab = gr.Scene()
    for name in ("Chest", "Pebble" if gem_is_new else "Gem"):
        prefab.create(name)
    prefab.save("room.scene.json")
    commit("base", [], "main.scene.json", lambda scene: scene.instantiate("room.scene.json"))
    commit(
        "theirs",
        ["base"],
        "room.scene.json",
        lambda room: room["Chest"].add_child(room.find("Gem") or room.create("Gem")),
    )
    commit("theirs", [], "main.scene.json", lambda scene: setattr(scene["room"]["Gem"], "position", (1, 2, 3)))
    commit("ours", ["base"], "main.scene.json", lambda scene: scene["room"]["Chest"].destroy())
    done = git("merge", "theirs", check=False)
    assert done.returncode == 1 and "room/Chest: deleted on one side" in done.stdout
    assert gr.Scene.load("main.scene.json")["room"]["Gem"].position == (1, 2, 3)
