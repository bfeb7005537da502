import subprocess
import time

import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.relinking import missing_files, relink_file
from greenroom.editor.ui.services.files import Files
from support.moves import TRIANGLE, contents, move_outside, picture, script_of, write

LEVEL = "levels/one.scene.json"


def scene_with(path, *textures):
    scene = gr.Scene()
    for each in textures:
        scene.create(None, gr.MeshRenderer(texture=each))
    scene.save(path)


@pytest.mark.parametrize(
    "moves",
    [
        {"art/wood.png": "wood.png", "code/spin.py": "x/spin.py", "prefabs/crate.scene.json": "crate.scene.json"},
        {LEVEL: "levels/act/one.scene.json"},
        {"materials/oak.material.json": "oak.material.json"},
        {"art": "pictures"},
        {"art": "game/art", "prefabs": "game/prefabs", "materials": "game/materials"},
        {"art": "a/b", "levels": "c/d/e", "code": "f", "prefabs": "i/j"},
    ],
)
def test_one_command_repairs_the_project_and_undoes(cli, project, moves):
    for old, new in moves.items():
        move_outside(project, old, new)
    broken = contents(project)
    assert cli("check", ".").code == 1
    assert "Would rewrite" in cli("repair", "--dry-run").out and contents(project) == broken
    assert (repaired := cli("repair")).code == 0, repaired.out
    assert (checked := cli("check", ".")).code == 0, checked.out
    assert cli("repair", "--undo").code == 0
    assert contents(project) == broken


def test_namesakes_are_told_apart_by_the_files_that_moved_with_them(cli, project):
    for kind in ("oak", "elm"):
        scene_with(f"{kind}.scene.json", picture(project / f"{kind}/bark.png"), picture(project / f"{kind}/{kind}.png"))
    move_outside(project, "oak", "trees/first")
    move_outside(project, "elm", "trees/second")
    assert cli("repair").code == 0
    assert "trees/first/bark.png" in (project / "oak.scene.json").read_text()
    assert "trees/second/bark.png" in (project / "elm.scene.json").read_text()


def test_it_does_not_guess_between_namesakes(cli, project):
    move_outside(project, "art/wood.png", "a/wood.png")
    picture(project / "b/art/wood.png", "blue")
    before = contents(project)
    unsure = cli("repair")
    assert (unsure.code, contents(project)) == (1, before)
    assert "--use art/wood.png=a/wood.png" in unsure.out
    assert cli("repair", "--use", "art/wood.png=none.png").code == 1
    assert cli("repair", "--use", "art/wood.png=a/wood.png").code == cli("check", ".").code == 0


@pytest.mark.parametrize("user", ["model", "scene", "lost too"])
def test_a_deleted_file_is_not_replaced_by_another_of_its_name(cli, project, user):
    (project / "art/wood.png").unlink()
    other = picture(project / "car/wood.png", "blue")
    if user == "model":
        write(project / "car/car.mtl", "map_Kd wood.png")
    else:
        scene_with("car.scene.json", other if user == "scene" else project / "van/wood.png")
    before = contents(project)
    assert (cli("repair").code, contents(project)) == (1, before)


@pytest.mark.parametrize("old", ["code/spin.py", "art/rock.obj", "prefabs/crate.scene.json"])
def test_relink_repairs_the_prefab_that_holds_the_reference(cli, project, old):
    before = contents(project)
    move_outside(project, old, new := old.replace("/", "/new "))
    document = Document.open(LEVEL)
    relink_file(document, f"{project.as_posix()}/{old}", f"{project.as_posix()}/{new}")
    assert document.scene.problems == []
    assert script_of(document.scene["crate"]["Lid"]).data()["speed"] == 5
    document.undo()
    assert (list(missing_files(document.graph)), document.unsaved) == ([f"{project.as_posix()}/{old}"], False)
    document.redo()
    document.save()
    name = old.partition("/")[2].encode()
    after = {path.replace("new ", ""): data.replace(b"new " + name, name) for path, data in contents(project).items()}
    assert after == before
    assert cli("check", ".").code == 0


@pytest.mark.no_views
@pytest.mark.parametrize("edited", [False, True])
def test_the_editor_previews_asks_repairs_and_undoes(ui, cli, project, edited):
    move_outside(project, "art/wood.png", "a/wood.png")
    move_outside(project, "code", "scripts")
    picture(project / "b/wood.png", "blue")
    broken = contents(project)
    ui.editor.service(Files).show(level := Document.open(LEVEL))
    if edited:
        level.scene["Floor"].position.y = 3
    ui.menu("File", "Repair project…")
    assert ui.shows("Found 1 of 2 files")
    ui.click("art/wood.png")
    ui.click("a/wood.png")
    ui.click("Repair")
    assert (level.scene.problems, level.unsaved, cli("check", ".").code) == ([], edited, 0)
    assert level.on_disk == (project / LEVEL).read_bytes()
    ui.press("Ctrl+Z")
    assert (contents(project), level.on_disk, level.unsaved) == (broken, broken[LEVEL], edited)
    assert len(missing_files(level.graph)) == 2
    ui.press("Ctrl+Y")
    assert (level.scene.problems, level.unsaved, cli("check", ".").code) == ([], edited, 0)
    assert level.scene["Floor"].position.y == 3 * edited


def assert_only_offered(cli, project, old, new):
    before, result = contents(project), cli("repair")
    assert (result.code, contents(project)) == (1, before)
    assert f"--use {old}={new}" in result.out


@pytest.mark.parametrize(
    ("old", "text"),
    [
        ("art/rock.obj", f"o Other\n{TRIANGLE}"),
        ("code/spin.py", "# Not the Spin or the Idle of the game.\nclass Spinner: ..."),
        ("prefabs/crate.scene.json", '{"format":"greenroom-scene","version":1,"objects":[{"id":"5","name":"S"}]}'),
    ],
)
def test_a_namesake_without_the_parts_classes_or_objects_in_use_is_only_offered(cli, project, old, text):
    (project / old).unlink()
    write(project / (new := f"spare/{old.partition('/')[2]}"), text)
    assert_only_offered(cli, project, old, new)


@pytest.mark.parametrize("committed", [False, True])
def test_git_tells_a_moved_file_from_one_that_was_there_all_along(cli, project, committed):
    def commit():
        for words in ("init", "add -A", "-c user.name=a -c user.email=a@example.com commit -m Work"):
            subprocess.run(["git", *words.split()], check=True, capture_output=True)

    picture(project / "spare/wood.png", "blue")
    commit()
    (project / "art/wood.png").unlink()
    if committed:
        commit()
    assert_only_offered(cli, project, "art/wood.png", "spare/wood.png")
    picture(project / "moved/wood.png")
    assert "Found art/wood.png at moved/wood.png" in cli("repair").out


@pytest.mark.no_views
def test_a_scene_stays_saved_when_only_its_prefabs_are_repaired(ui, project):
    move_outside(project, "materials", "looks")
    ui.editor.service(Files).show(level := Document.open(LEVEL))
    ui.menu("File", "Repair project…")
    ui.click("Repair")
    assert (level.scene.problems, level.unsaved) == ([], False)
    ui.press("Ctrl+Z")
    assert (len(missing_files(level.graph)), level.unsaved) == (1, False)
    ui.press("Ctrl+Y")
    assert (level.scene.problems, level.unsaved) == ([], False)


@pytest.mark.parametrize("how", ["deleted", "moved", "moved with another"])
def test_outside_git_a_lone_namesake_that_is_older_than_the_scene_is_only_offered(cli, project, how):
    old, other = picture(project / "art/sign.png"), picture(project / "art/post.png")
    if how == "deleted":
        picture(project / "spare/sign.png", "blue")
    # File times come from a coarse clock.
    time.sleep(0.03)
    scene_with("yard.scene.json", old, other)
    if how == "deleted":
        (project / "art/sign.png").unlink()
        assert_only_offered(cli, project, "art/sign.png", "spare/sign.png")
        return
    move_outside(project, "art/sign.png", "spare/sign.png")
    if how == "moved with another":
        move_outside(project, "art/post.png", "spare/post.png")
        time.sleep(0.03)
        (project / "yard.scene.json").touch()
    assert "Found art/sign.png at spare/sign.png" in cli("repair").out
