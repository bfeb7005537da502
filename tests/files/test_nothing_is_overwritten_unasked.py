import os
import signal
import subprocess
import sys
import time

import pytest

import greenroom as gr
from greenroom.editor.model.samples import file_to_edit
from support.models import png
from support.projects import write_scene

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="owners, modes and signals are POSIX's")


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """Its texture is on an inactive object of a nested prefab, where nothing has needed to read it."""
    monkeypatch.chdir(tmp_path)
    for name in ("brick.png", "brick.normals.png"):
        (tmp_path / name).write_bytes(png([[(200, 0, 0)]]))
    (tmp_path / "player.py").write_text('KIND = {"format": "greenroom-scene"}')
    part = gr.Scene()
    part.create("Wall", gr.MeshRenderer(texture="brick.png"), gr.Decal(texture="brick.normals.png"), active=False)
    part.save("part.scene.json")
    scene = gr.Scene()
    scene.instantiate("part.scene.json")
    scene.create("Ground", gr.Landscape(resolution=33))
    scene.save("level.scene.json")
    return scene


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda scene, name, **told: scene.save(name, **told), "brick.png"),
        (lambda scene, name, **told: scene.save(name, **told), "player.py"),
        (lambda scene, name, **told: gr.render(scene, (8, 8), quality="low").save(name, **told), "brick.png"),
        (lambda scene, name, **told: scene["Ground"].get(gr.Landscape).export_heights(name, **told), "brick.png"),
    ],
)
def test_a_call_replaces_another_kind_or_a_dependency_only_when_told(scene, tmp_path, write, name):
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        write(scene, name)
    assert contents(tmp_path) == before
    write(scene, name, overwrite=True)
    assert contents(tmp_path)[name] != before[name]


@pytest.mark.parametrize(
    "arguments",
    [
        ("render", "level.scene.json", "--size", 8, "-o", "brick.png"),
        ("render", "level.scene.json", "--size", 8, "-o", "brick.jpg", "--passes", "normals"),
        ("render", "level.scene.json", "--size", 8, "-o", "notes.png"),
        ("convert", "part.scene.json", "level.scene.json"),
        ("convert", "part.scene.json", "notes.glb"),
    ],
)
def test_a_command_does_too(scene, tmp_path, cli, arguments):
    for name in ("notes.png", "notes.glb"):
        (tmp_path / name).write_text("my notes")
    before = contents(tmp_path)
    done = cli(*arguments)
    assert done.code == 1 and "--overwrite" in done.err and contents(tmp_path) == before
    assert cli(*arguments, "--overwrite").code == 0 and contents(tmp_path) != before


def test_earlier_output_is_replaced_as_it_always_was(scene, cli, tmp_path):
    (tmp_path / "empty.scene.json").touch()
    for _ in range(2):
        assert cli("render", "level.scene.json", "--size", 8, "-o", "shot.png", "--passes", "ids,camera").code == 0
        assert cli("convert", "level.scene.json", "level.glb").code == 0
        gr.Scene().save("empty.scene.json")


@pytest.mark.parametrize("learnt_by", ["save", "load", "switch_level"])
def test_a_save_refuses_a_file_that_changed_since(scene, learnt_by):
    if learnt_by == "load":
        scene = gr.Scene.load("level.scene.json")
    elif learnt_by == "switch_level":
        (scene := gr.Scene()).switch_level("level.scene.json")
    other = gr.Scene.load("level.scene.json")
    other.create("Designer's")
    other.save()
    with pytest.raises(gr.GreenroomError, match="has changed since"):
        scene.save()
    assert "Designer's" in gr.Scene.load("level.scene.json")
    scene.save(overwrite=True)
    os.utime("level.scene.json", (0, 0))
    scene.save()
    assert "Designer's" not in gr.Scene.load("level.scene.json")


def test_playing_does_not_run_the_save_of_the_script_that_built_the_scene(tmp_path, cli):
    (tmp_path / "make.py").write_text(
        "import greenroom as gr\nclass Spin(gr.Script): pass\nscene = gr.Scene()\nscene.create('Cube', Spin())\n"
        f"scene.save({str(path := tmp_path / 'a.scene.json')!r}, overwrite=True)"
    )
    subprocess.run([sys.executable, tmp_path / "make.py"], check=True)
    before = path.read_bytes()
    done = cli("play", path, "--headless", "--frames", 1)
    assert done.code == 1 and "__main__" in done.err and path.read_bytes() == before


@pytest.mark.parametrize(
    ("link", "target", "opened"),
    [
        ("short.scene.json", "game/levels/a.scene.json", "short.scene.json"),
        ("here", "game/levels", "here/a.scene.json"),
    ],
)
def test_a_scene_that_is_reached_through_a_symlink_keeps_right_paths(tmp_path, monkeypatch, link, target, opened):
    monkeypatch.chdir(tmp_path)
    gr.Scene().save(lamp := tmp_path / "game/lamp.scene.json")
    scene = gr.Scene()
    scene.instantiate(lamp, "A")
    scene.save(real := tmp_path / "game/levels/a.scene.json")
    os.symlink(target, link)
    outer = gr.Scene()
    outer.instantiate(opened)
    scene = gr.Scene.load(opened)
    assert outer.problems == scene.problems == []
    scene.instantiate(lamp, "B")
    scene.save()
    assert real.read_text().count('"link":"../lamp.scene.json"') == 2 and os.path.islink(link)


@posix_only
def test_a_save_keeps_the_files_owner_and_mode(scene):
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
    os.chown(scene.path, *owner)
    os.chmod(scene.path, 0o640)
    scene.save()
    status = os.stat(scene.path)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o640)


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_recording_survives_a_signal_and_replays(tmp_path, name):
    (tmp_path / "walk.py").write_text(
        "import pathlib, time, greenroom as gr\nclass Walk(gr.Script):\n    def update(self, dt):\n"
        "        if self.scene.time > 1.5 and not (mark := pathlib.Path(__file__).with_name('going')).exists():\n"
        "            mark.touch()\n            time.sleep(60)\n        self.object.position.x += 1"
    )
    path = write_scene(tmp_path / "a.scene.json", A={"walk.py:Walk": {}})
    arguments = ["play", path, "--headless", "--frames", "1000", "--record", tmp_path / "run"]
    program = "import signal as s; s.signal(s.SIGHUP, s.SIG_DFL); from greenroom.editor.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *arguments]) as process:
        while not (tmp_path / "going").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number := getattr(signal, name))
    assert process.returncode == -number
    assert gr.replay(tmp_path / "run.replay.json", exact=True)["A"].position.x == 91


def test_playing_a_sample_says_when_the_users_copy_differs(cli):
    arguments = ("play", "sample:orrery", "--headless", "--frames", 1)
    copy = gr.Scene.load(file_to_edit("sample:orrery"))
    assert cli(*arguments).err == ""
    copy.create("Mine")
    copy.save()
    assert "original" in (said := cli(*arguments).err) and str(copy.path) in said
