import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.moving import carrying
from greenroom.editor.model.moving.planning import plan_move
from greenroom.editor.model.uses import find_uses, unsaved_texts
from greenroom.engine import engine_of
from support.moves import TRIANGLE, contents, picture, script_of, write

LEVEL = "levels/one.scene.json"


def test_a_rename_changes_the_references_and_no_other_byte(cli, project):
    before = contents(project)
    assert cli("mv", "art/wood.png", "art/chêne #1.png").code == 0
    wanted = dict(before)
    wanted["art/chêne #1.png"] = wanted.pop("art/wood.png")
    new = "chêne #1".encode()
    wanted["materials/oak.material.json"] = before["materials/oak.material.json"].replace(b"wood", new)
    wanted[LEVEL] = before[LEVEL].replace(b"wood", new).replace(b'"text":"../art/' + new, b'"text":"../art/wood')
    assert contents(project) == wanted


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_moves_leaves_the_project_sound(cli, project, seed):
    rng = random.Random(seed)
    for turn in range(6):
        source = rng.choice(sorted(each for each in project.rglob("*") if each.name != "greenroom.toml"))
        name = rng.choice([source.name, f"n{turn} {source.name}"])
        done = cli("mv", source, project / rng.choice([f"to{turn}", f"to{turn}/deep/er"]) / name)
        assert (done.code, done.err) == (0, "")
        assert (checked := cli("check", ".")).code == 0, checked.out
    scene = gr.replay(next(project.rglob("*run.replay.json")))
    assert scene["crate"]["Lid"].components[-1].speed == 5
    assert os.path.isfile(scene["crate"]["Lid"].components[-1].picture)
    assert scene["stack"]["crate"]["Lid"].components[-1].turns == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_hand_formatted_file_keeps_its_format(cli, project, encoding):
    text = json.dumps(json.loads((project / LEVEL).read_text()), indent=2).replace("\n", "\r\n")
    (project / LEVEL).write_bytes(text.replace("code/spin", "code\\/sp\\u0069n").encode(encoding))
    assert cli("mv", "code/spin.py", "code/turn.py").code == 0
    assert (project / LEVEL).read_bytes() == text.replace("spin.py", "turn.py").encode(encoding)


def test_conflicts_and_unknown_components_follow_and_plain_data_does_not(cli, project):
    data = {"a": [{"asset": "art/wood.png"}], "b": {"$dict": {"asset": "art/wood.png"}}}
    sides = {"ours": {"link": "art/rock.obj"}, "theirs": {"components": {"Decal": {"texture": "art/wood.png"}}}}
    root = {"id": "1", "name": "art/wood.png", "components": {"Odd": data}, "conflicts": [{"kind": "field", **sides}]}
    text = json.dumps({"format": "greenroom-scene", "version": 1, "objects": [root]})
    write(project / "odd.json", text)
    write(project / "unmerged.scene.json", text.replace('[{"id"', '[\n<<<<<<< HEAD\n{"id"'))
    assert cli("mv", "--anyway", "art", "pics").code == 0
    data["a"][0]["asset"] = sides["theirs"]["components"]["Decal"]["texture"] = "pics/wood.png"
    sides["ours"]["link"] = "pics/rock.obj"
    assert json.loads((project / "odd.json").read_text())["objects"] == [root]
    assert (project / "unmerged.scene.json").read_text().count("pics/") == 3


def test_a_mesh_that_is_named_after_its_file_follows_a_rename(cli, project):
    scene = gr.Scene()
    scene.create("Part", gr.MeshRenderer(mesh=f"{write(project / 'bolt.obj', TRIANGLE)}#bolt"))
    scene.create("Named", gr.MeshRenderer(mesh=f"{write(project / 'nut.obj', 'o nut' + chr(10) + TRIANGLE)}#nut"))
    scene.save("parts.scene.json")
    assert cli("mv", "bolt.obj", "screw.obj").code == cli("mv", "nut.obj", "washer.obj").code == 0
    assert not gr.Scene.load("parts.scene.json").problems


@pytest.mark.parametrize(
    "source", [Path(gr.__file__).with_name("scenes"), Path(__file__).parents[1] / "release/version_1"]
)
def test_a_moved_scene_loads_the_files_that_it_did(cli, tmp_path, monkeypatch, source):
    """The loader is the judge of what a reference is."""
    monkeypatch.chdir(shutil.copytree(source, tmp_path / "game"))
    scenes = sorted(Path().rglob("*.scene.json"))
    assert len(scenes) > 1
    for path in scenes:
        before = engine_of(gr.Scene.load(path))
        moved = f"far/away/{path.as_posix()}"
        assert cli("mv", "--anyway", path, moved).code == 0
        after = engine_of(gr.Scene.load(moved))
        # A level that starts itself again names its own file, and that name moves with it.
        former = f'"{"../" * moved.count("/")}{path.as_posix()}"'
        expected = before.to_bytes(after.graph.path).replace(former.encode(), f'"{path.name}"'.encode())
        assert after.to_bytes(after.graph.path) == expected


def test_the_project_file_follows(cli, project):
    before = (project / "greenroom.toml").read_text()
    before += '"plugins" = [\n  "code/spin.py",\n]\nversion = "1.0"\n[tool]\nfirst_scene = "art/wood.png"\n'
    write(project / "greenroom.toml", before)
    assert cli("mv", "levels", "art", "code", "game/").code == cli("repair").code == 0
    assert (project / "greenroom.toml").read_text() == before.replace("levels/", "game/levels/").replace(
        "code/", "game/code/"
    )


@pytest.mark.parametrize(
    ("file", "text", "source"),
    [
        ("game.py", 'load("art/wood.png")', "art/wood.png"),
        ("game.py", 'load(HERE / "art" / name)', "art"),
        ("game.py", 'load(f"art/{name}.png")', "art"),
        ("game.py", "from code.spin import Spin", "code/spin.py"),
        ("code/other.py", "import spin", "code/spin.py"),
        ("code/other.py", "from . import spin", "code/other.py"),
        ("art/a.gltf", '{"images": [{"uri": "w%6Fod.png"}]}', "art/wood.png"),
        ("art/a.mtl", "map_Kd -s 1 1 1 wood.png", "art/a.mtl"),
        ("a.tsx", '<tileset><image source="art/wood.png"/></tileset>', "art"),
        ("art/wood.json", '{"frames": {}}', "art/wood.png"),
    ],
)
def test_what_cannot_be_rewritten_is_said_first(cli, project, file, text, source):
    write(project / file, text)
    before = contents(project)
    for flags in ((), ("--dry-run",)):
        refused = cli("mv", source, "elsewhere/", *flags)
        assert (refused.code, refused.out.splitlines()[1].split()[0].rstrip(",")) == (1, file)
        assert contents(project) == before
    assert cli("mv", source, "elsewhere/", "--anyway").code == 0
    assert not (project / source).exists()


def test_a_path_in_a_script_starts_at_its_scene(cli, project):
    with (project / "code/spin.py").open("a") as file:
        file.write('NEXT = "two.scene.json"\n')
    gr.Scene().save("levels/two.scene.json")
    assert "two.scene.json" in cli("mv", LEVEL, ".").out


def test_what_moves_together_raises_no_warning(cli, project):
    write(project / "art/a.mtl", "map_Kd wood.png")
    write(project / "code/other.py", 'import spin\nprint("art", "code")\n')
    assert cli("mv", "art", "code", "game/").code == 0


@pytest.mark.parametrize(
    "words",
    [("art/wood.png", "art/rock.obj"), ("art", "art/in"), ("none.png", "a.png"), ("art", "code", "new"), ("art",)],
)
def test_a_bad_move_changes_nothing(cli, project, words):
    before = contents(project)
    assert cli("mv", *words).code != 0
    assert contents(project) == before


def test_a_failure_halfway_takes_everything_back(cli, project):
    write(project / "wall", "a file, not a folder")
    before = contents(project)
    plan = plan_move(project.as_posix(), {"art": "pics", "code": "wall/code"})
    with pytest.raises(gr.GreenroomError, match="Nothing was moved"):
        carrying.carry_out(plan.transaction)
    (project / LEVEL).chmod(0o444)
    assert "read-only" in cli("mv", "art", "pics").err
    assert contents(project) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("renames", range(7))
def test_a_killed_move_is_finished_by_the_next_command(cli, project, renames):
    before = set(contents(project))
    plan = plan_move(project.as_posix(), {"art": "a/art", "levels": "b/c/levels"})
    assert len(plan.edits) + len(plan.moves.pairs) == 7
    if not (child := os.fork()):
        left = iter(range(renames))
        os.rename = os.replace = lambda *paths, real=os.replace: real(*paths) if next(left, -1) >= 0 else os._exit(9)
        try:
            carrying.carry_out(plan.transaction)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert cli("check", ".").code == 0
    assert set(contents(project)) == {{"art": "a/", "lev": "b/c/"}.get(each[:3], "") + each for each in before}


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_reference_through_a_linked_folder_follows(cli, project):
    (project / "alias").symlink_to("art")
    scene = gr.Scene()
    scene.create("Wall", gr.MeshRenderer(texture="alias/wood.png"))
    scene.save("wall.scene.json")
    assert cli("mv", "art/wood.png", "art/oak.png").code == 0
    assert not gr.Scene.load("wall.scene.json").problems


def test_uses_are_found_in_files_and_in_unsaved_scenes(project):
    def uses(path, documents=()):
        found = find_uses(project.as_posix(), [(project / path).as_posix()], unsaved_texts(documents))
        return [(os.path.basename(each.file), each.label) for each in found]

    write(project / "art/a.mtl", "map_Kd wood.png")
    others = [("oak.material.json", "base_color_texture"), ("oak.material.json", "emissive_texture")]
    level = [("one.scene.json", "Floor: MeshRenderer.texture"), ("one.scene.json", "crate: Spin.picture")]
    assert uses("art/wood.png") == [("a.mtl", "wood.png"), *level, *others]
    assert len(uses("code")) == 3
    document = Document.open(LEVEL)
    document.scene["Floor"].get(gr.MeshRenderer).texture = picture(project / "new.png")
    assert level[0] not in uses("art/wood.png", [document])
    (use,) = find_uses(project.as_posix(), [f"{project.as_posix()}/new.png"], unsaved_texts([document]))
    assert use.object_id == document.scene["Floor"].id
    assert script_of(document.scene["crate"]["Lid"]).data()["speed"] == 5
