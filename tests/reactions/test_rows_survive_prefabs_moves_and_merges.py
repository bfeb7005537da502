import subprocess
from pathlib import Path

import pytest

import greenroom as gr
from support.projects import write_scene, write_scripts


def test_each_clone_and_nested_instance_opens_its_own_door(tmp_path):
    gate = gr.Scene()
    door, lever = gate.create("Door"), gate.create("Lever")
    lift = {"type": "set", "target": door, "field": "position.y", "value": 3}
    lever.add(gr.Reactions()).add({"type": "event", "event": "pull"}, lift)
    door.name = "Portcullis"
    gate.save(tmp_path / "gate.scene.json")
    castle = gr.Scene()
    for name in ("North", "South"):
        castle.instantiate(tmp_path / "gate.scene.json", name)
    castle.save(tmp_path / "castle.scene.json")
    scene = gr.Scene()
    keep = scene.instantiate(tmp_path / "castle.scene.json", "Keep")
    keep["South"]["Lever"].get(gr.Reactions).add("start", {"type": "count", "name": "south"})
    keep.clone("Twin")
    scene.save(tmp_path / "main.scene.json")
    scene = gr.Scene.load(tmp_path / "main.scene.json")
    doors = scene.find_all("Portcullis")
    for opened, door in enumerate(doors, 1):
        scene.send_event("pull", to=door.parent)
        assert [each.position.y for each in doors] == [3] * opened + [0] * (4 - opened)
    scene.step()
    assert scene.state == {"south": 2} and scene.problems == []


def test_moving_files_rewrites_the_paths_in_rows_and_nothing_else(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("greenroom.toml").write_text('first_scene = "main.scene.json"')
    write_scripts(tmp_path, bell="class Bell(gr.Script):\n    def ring(self):\n        self.scene.state['rung'] = 1")
    write_scene(tmp_path / "coin.scene.json", Coin={})
    scene = gr.Scene.load(write_scene(tmp_path / "main.scene.json", A={"bell.py:Bell": {}}))
    spawn, call = {"type": "spawn", "prefab": "coin.scene.json"}, {"type": "call", "method": "Bell.ring"}
    scene["A"].add(gr.Reactions()).add("start", spawn, call, {"type": "count", "name": "coin.scene.json"})
    scene.save()
    for old, new in (
        ("coin.scene.json", "a b/gold.scene.json"),
        ("bell.py", "code/bell.py"),
        ("main.scene.json", "levels/one.scene.json"),
    ):
        Path(new).parent.mkdir()
        assert cli("mv", old, new).code == 0
    scene = gr.Scene.load("levels/one.scene.json")
    assert scene.problems == []
    scene.step()
    assert scene.find_all("Coin") and scene.state == {"rung": 1, "coin.scene.json": 1}


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True, encoding="utf-8")


def commit(branch, edit, *start):
    git("checkout", "-B", branch, *start)
    scene = gr.Scene.load("main.scene.json")
    edit(scene["Logic"].get(gr.Reactions))
    scene.save()
    git("add", "-A")
    assert git("commit", "-m", branch).returncode == 0


@pytest.fixture
def base(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(tmp_path)
    git("init")
    assert cli("setup-git").code == 0
    write_scene(tmp_path / "main.scene.json", Logic={"Reactions": {}}, Door={})

    def fill(reactions):
        for name in "abc":
            reactions.add({"type": "key", "button": name}, {"type": "count", "name": name})

    commit("base", fill)


def test_git_merges_row_by_row_and_setting_by_setting(base, cli):
    def ours(reactions):
        a, b, c = reactions.rows
        reactions.rows = [c, {**a, "delay": 2, "do": [{**a["do"][0], "amount": 5}]}, b]
        reactions.add("start", "quit")

    def theirs(reactions):
        a, _, c = reactions.rows
        reactions.rows = [{**a, "once": True, "do": [{**a["do"][0], "name": "coins"}]}, c]
        reactions.add("click", {"type": "destroy", "target": reactions.scene["Door"]})

    Path("base.json").write_bytes(Path("main.scene.json").read_bytes())
    commit("theirs", theirs, "base")
    assert (
        "removed [When B is pressed, add 1 to b]; "
        "changed [When A is pressed, add 1 to a] to [When A is pressed, add 1 to coins (once)]; "
        'added [When this object is clicked, destroy "Door"]'
    ) in cli("diff", "base.json", "main.scene.json").out
    commit("ours", ours, "base")
    assert git("merge", "theirs", "-m", "Merge").returncode == 0
    scene = gr.Scene.load("main.scene.json")
    rows = {row["when"].get("button") or row["when"]["type"]: row for row in scene["Logic"].get(gr.Reactions).rows}
    assert [each for each in rows if len(each) == 1] == ["c", "a"] and set(rows) == {"c", "a", "start", "click"}
    assert (rows["a"]["delay"], rows["a"]["once"]) == (2, True)
    assert rows["a"]["do"][0] == {"type": "count", "name": "coins", "amount": 5}
    assert rows["click"]["do"][0]["target"] is scene["Door"]


def test_a_row_that_one_side_changed_and_the_other_removed_is_a_conflict_in_words(base):
    commit("theirs", lambda each: setattr(each, "rows", each.rows[1:2]), "base")
    commit("ours", lambda each: setattr(each, "rows", [{**each.rows[0], "delay": 1}, *each.rows[1:]]), "base")
    assert git("merge", "theirs", "-m", "Merge").returncode == 1
    scene = gr.Scene.load("main.scene.json")
    (problem,) = scene.problems
    assert "Ours: [When A is pressed, wait 1 s and add 1 to a]; [When B" in problem.message
    assert len(scene["Logic"].get(gr.Reactions).rows) == 2
