import os
import shutil
import subprocess
import sys
import sysconfig

import PIL.Image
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


def edit(path, change=lambda scene: scene.create("Later")):
    scene = gr.Scene.load(path)
    change(scene)
    scene.save()


def is_reported(cli, path):
    return "git stopped without merging" in cli("check", path).out


@pytest.mark.parametrize("has_reflog", [True, False])
@pytest.mark.parametrize("abort", [("reset", "--hard"), ("merge", "--abort")])
def test_a_merge_that_was_aborted_does_not_vouch_for_the_next_attempt(stopped, cli, abort, has_reflog):
    if not has_reflog:
        git("config", "core.logAllRefUpdates", "false")
        shutil.rmtree(".git/logs")
    assert cli("merge", stopped).code == 0
    git("add", "-A")
    git(*abort)
    git("merge", "origin/theirs", check=False)
    edit(stopped)
    assert is_reported(cli, stopped)
    assert cli("merge", stopped).code == 0
    edit(stopped, lambda scene: scene["Theirs"].destroy())
    assert not is_reported(cli, stopped)


@pytest.fixture
def rivals(project):
    """Both branches moved the player. It ends on ours."""
    commit("base", [], "main.scene.json", lambda scene: None)
    for branch, x in (("theirs", 1), ("ours", 2)):
        commit(branch, ["base"], "main.scene.json", lambda scene, x=x: setattr(scene["Player"], "position", (x, 0, 0)))
    return project / "main.scene.json"


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_the_drivers_run_counts_for_its_own_attempt_only(rivals, cli, command):
    assert git(command, "theirs", check=False).returncode == 1
    edit(rivals)
    assert not is_reported(cli, rivals)
    git("add", "-A")
    assert not is_reported(cli, rivals)
    git(command, "--abort")
    git("config", "merge.greenroom.driver", "false")
    git(command, "theirs", check=False)
    edit(rivals)
    assert is_reported(cli, rivals)
    git("add", "-A")
    assert is_reported(cli, rivals)


def test_picking_our_side_of_the_only_conflict_counts_as_merged(rivals, cli):
    ours = rivals.read_bytes()
    git("merge", "theirs", check=False)
    rivals.write_bytes(ours)
    assert cli("check", rivals).code == 0
    git("add", "-A")
    assert cli("check", rivals).code == 0


def test_git_add_does_not_hide_that_their_side_is_missing(stopped, cli):
    git("add", "-A")
    assert is_reported(cli, stopped)
    assert cli("merge", stopped).code == cli("check", stopped).code == 0
    assert "Theirs" in gr.Scene.load(stopped)


def test_a_scene_that_was_merged_some_other_way_is_not_reported(stopped, cli):
    for stage, name in (("1", "../base.json"), ("3", "../theirs.json")):
        with open(name, "w", encoding="utf-8") as file:
            file.write(git("show", f":{stage}:main.scene.json").stdout)
    assert cli("merge", "../base.json", stopped, "../theirs.json").code == 0
    git("add", "-A")
    assert cli("check", stopped).code == 0


def test_committing_our_side_ends_the_report(stopped, cli):
    git("commit", "-am", "Keep ours")
    assert cli("check", stopped).code == 0


@pytest.mark.no_views
@pytest.mark.parametrize("in_the_editor", [True, False])
def test_after_later_the_status_bar_shows_the_scene_as_unmerged_until_it_is_merged(ui, stopped, cli, in_the_editor):
    ui.load(gr.Scene.load(stopped))
    ui.until(lambda: ui.shows("Git stopped without merging"))
    ui.frames(3)
    assert not ui.shows("`")
    ui.click("Later")
    assert ui.shows("Not merged") and not ui.shows("Git stopped")
    if in_the_editor:
        ui.click("Not merged")
        ui.frames(3)
        ui.click("Merge")
    else:
        cli("merge", stopped)
    ui.until(lambda: "Theirs" in ui.scene and not ui.shows("Not merged"))


def test_a_new_project_exports_a_picture_from_any_of_its_folders(project, cli):
    PIL.Image.new("RGB", (2, 2)).save("wall.png")
    scene = gr.Scene()
    scene.create("Wall", gr.MeshRenderer(texture="wall.png"))
    scene.save("levels/a.scene.json")
    assert cli("convert", "levels/a.scene.json", "a.glb").code == 0
    os.remove("greenroom.toml")
    done = cli("convert", "levels/a.scene.json", "b.glb")
    assert done.code == 1 and "greenroom.toml" in done.err


def test_new_keeps_an_existing_project_file(project, cli):
    (project / "inner").mkdir()
    (marker := project / "inner/greenroom.toml").write_text("# mine")
    assert cli("new", "inner").code == 0 and marker.read_text() == "# mine"


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_nothing_is_reported_once_git_has_continued(rivals, cli, monkeypatch, command):
    monkeypatch.setenv("GIT_EDITOR", "true")
    git("config", "merge.greenroom.driver", "false")
    git(command, "theirs", check=False)
    edit(rivals)
    git("add", "-A")
    git(command, "--continue")
    assert cli("check", rivals).code == 0


def test_a_stash_that_git_could_not_apply_is_reported_after_git_add(stopped, cli):
    git("merge", "--abort")
    edit(stopped, lambda scene: scene.create("Stashed"))
    git("stash")
    commit("ours", [], stopped, lambda scene: scene.create("Newer"))
    git("stash", "pop", check=False)
    git("add", "-A")
    assert is_reported(cli, stopped)
    assert cli("merge", stopped).code == 0 and "Stashed" in gr.Scene.load(stopped)
