import json
import os
import re

import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.model.building.build import project_to_build
from greenroom.editor.model.building.contents import contents_of
from greenroom.editor.model.building.package import _NOT_IN_A_GAME, _files
from greenroom.editor.model.project_files import project_files
from greenroom.editor.model.samples import sample_path
from support.building import add_script

SCRIPT = "\nimport greenroom as gr\nclass Hero(gr.Script):\n    next_level: str = ''\n"


def write(project, *names, text=""):
    for name in names:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".png"):
            PIL.Image.new("RGB", (2, 2)).save(project / name)
        elif name.endswith(".scene.json"):
            gr.Scene().save(project / name)
        else:
            (project / name).write_text(text, "utf-8")


def with_script(project, code):
    write(project, "code/hero.py", text=code + SCRIPT)
    add_script(project, "code/hero.py:Hero")


def found(project):
    return contents_of(project_to_build(project.as_posix()))


def test_it_follows_levels_prefabs_materials_and_shaders_and_leaves_the_rest(project):
    write(project, "art/used.png", "art/overridden.png", "art/unused.png", "draft.scene.json")
    write(project, "test_main.py", ".git/config", "notes.txt", "art/LICENSE.txt", "other/LICENSE.txt")
    write(project, "art/noise.glsl", text="float noise() { return 0.5; }")
    write(project, "art/toon.glsl", text='#include "noise.glsl"\nvoid surface(inout Surface s) {}')
    write(
        project, "art/toon.material.json", text='{"format": "greenroom-material", "version": 1, "shader": "toon.glsl"}'
    )
    door = gr.Scene()
    door.create("Leaf", gr.MeshRenderer(texture=project / "art/overridden.png"))
    door.save(project / "door.scene.json")
    cave = gr.Scene()
    cave.instantiate(project / "door.scene.json")["Leaf"].get(gr.MeshRenderer).texture = project / "art/used.png"
    cave.create("Rock", gr.MeshRenderer(material=project / "art/toon.material.json"))
    cave.save(project / "levels/cave.scene.json")
    main = gr.Scene.load(project / "main.scene.json")
    switch = {"type": "level", "level": "levels/cave.scene.json"}
    main.create("Exit").add(gr.Reactions()).add({"type": "start"}, switch)
    main.save()

    contents = found(project)
    assert contents.problems == []
    assert contents.levels == ["main.scene.json", "levels/cave.scene.json"]
    art = {f"art/{each}" for each in ("used.png", "overridden.png", "toon.material.json", "toon.glsl", "noise.glsl")}
    assert set(contents.files) == {*contents.levels, "door.scene.json", "art/LICENSE.txt", *art}


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("import rules", {"rules.py", "code/dice/__init__.py", "code/dice/six.py"}),
        ("from .dice import six", {"code/dice/__init__.py", "code/dice/six.py"}),
        ("name = 'data/a.csv'", {"data/a.csv"}),
        ("name = Path(__file__).parent.parent / 'data' / 'a.csv'", {"data/a.csv"}),
        ("name = os.path.join(here, 'data')", {"data/a.csv", "data/b.csv", "data/c.txt"}),
        ("name = 'data/' + which + '.csv'", {"data/a.csv", "data/b.csv"}),
        ("name = f'level{n}.scene.json'", {"level1.scene.json", "level2.scene.json"}),
        ("name = 'level%d.scene.json' % n", {"level1.scene.json", "level2.scene.json"}),
        ("'''See data/a.csv'''\nword = 'data'; text = f'{a}/{b}'; end = f'{n}v'", set()),
        ("if __name__ == '__main__':\n    import rules, greenroom.editor", set()),
    ],
)
def test_it_holds_what_scripts_import_and_name(project, code, wanted):
    write(
        project, "data/a.csv", "data/b.csv", "data/c.txt", "data/test_data.py", "level1.scene.json", "level2.scene.json"
    )
    write(project, "code/dice/__init__.py", "code/dice/six.py", "code/dice/unused.py")
    write(project, "rules.py", text="from code.dice import six")
    with_script(project, code)
    contents = found(project)
    assert (set(contents.files) - {"main.scene.json", "code/hero.py"}, contents.problems) == (wanted, [])


def test_it_holds_the_libraries_of_scripts_and_the_files_in_their_text_fields(project):
    write(project, "end.scene.json")
    with_script(
        project, "import csv\nfrom PIL import ImageDraw\ntry:\n    import absent\nexcept ImportError:\n    pass"
    )
    scene = project / "main.scene.json"
    scene.write_text(
        re.sub(r'Hero": ?\{\}', 'Hero":{"next_level":"end.scene.json"}', scene.read_text("utf-8")), "utf-8"
    )
    contents = found(project)
    assert (contents.libraries, contents.problems) == ({"csv", "PIL", "PIL.ImageDraw"}, [])
    assert contents.levels == ["main.scene.json", "end.scene.json"]


def test_the_project_file_includes_more_and_its_paths_follow_a_move(project, cli):
    write(project, "words/en.txt", "words/deep/fr.txt", "a[1].bin", "b.csv", "c.dat", "icon.png")
    write(project, "greenroom.toml", text='icon = "icon.png"\ninclude = ["words", "a[1].bin", "*.csv"]')
    assert set(found(project).files) == {"main.scene.json", "words/en.txt", "words/deep/fr.txt", "a[1].bin", "b.csv"}
    assert cli("mv", project / "icon.png", project / "words", f"{project}/art/").code == 0
    assert found(project).icon == f"{project.as_posix()}/art/icon.png"
    assert "art/words/en.txt" in found(project).files
    assert "*.csv" not in cli("repair", project).out


def test_every_problem_and_outside_file_is_named_and_nothing_is_written(project, cli, tmp_path):
    write(tmp_path, "far.png", "far.csv")
    write(project, "gone.png")
    later = gr.Scene()
    later.create("Wall", gr.MeshRenderer(texture=project / "gone.png"))
    later.create("Sign", gr.MeshRenderer(texture=tmp_path / "far.png"))
    later.save(project / "later.scene.json")
    os.remove(project / "gone.png")
    write(project, "code/broken.py", text="def (")
    write(project, "greenroom.toml", text='icon = "none.png"\ninclude = ["*.xyz"]')
    with_script(project, "import absent, broken\nfrom greenroom import editor\na, b = 'later.scene.json', '../far.csv'")

    result = cli("build", project, "-o", tmp_path / "out")
    assert result.code == 1
    for told in (
        "later.scene.json: Wall: MeshRenderer.texture",
        f"later.scene.json: {tmp_path.as_posix()}/far.png is outside the project",
        f"code/hero.py, line 3: {tmp_path.as_posix()}/far.csv is outside the project",
        "code/hero.py, line 1: there is no module 'absent'",
        "code/hero.py, line 2: a built game has no editor",
        "code/broken.py, line 1: invalid syntax",
        "greenroom.toml: icon:",
        "no file of the project matches '*.xyz'",
    ):
        assert told in result.err
    assert sorted(os.listdir(tmp_path)) == ["My gâme", "far.csv", "far.png"]


@pytest.mark.parametrize("line", ["icon = 3", 'include = "data"', "include = [1]", "first_scene = 'none.scene.json'"])
def test_a_wrong_setting_is_named(project, cli, tmp_path, line):
    write(project, "greenroom.toml", text=line)
    result = cli("build", project, "-o", tmp_path / "out")
    assert result.code == 1
    assert line.split()[0] in result.err


def test_the_arena_is_all_of_its_folder_but_the_replay_and_the_preview():
    contents = contents_of(project_to_build(sample_path("arena").as_posix()))
    left = {each.name for each in sample_path("arena").parent.glob("*.*")} - set(contents.files)
    assert (left, contents.problems) == ({"first_wave.replay.json", "preview.jpg"}, [])


def test_the_runtime_comes_without_the_editor_and_the_samples():
    tops = {inner.parts[0] for _, inner in _files("greenroom", _NOT_IN_A_GAME)}
    assert {"render", "features", "player"} <= tops
    assert not tops & {"editor", "scenes", "testing.py"}


def test_a_build_inside_the_project_is_no_part_of_it(project):
    write(project, "out/game/main.scene.json")
    write(project, "out/greenroom-build.json", text=json.dumps({"format": "greenroom-build", "files": []}))
    assert project_files(project.as_posix(), (".scene.json",)) == [f"{project.as_posix()}/main.scene.json"]
