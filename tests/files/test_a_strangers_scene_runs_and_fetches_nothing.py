"""Nothing here reaches a host: each call that names the made-up one is noted and refused."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import greenroom as gr
from greenroom.core.paths import REMOTE
from greenroom.editor.ui.services import scripts
from support.models import Gltf
from support.projects import write_scene
from support.shares import listen_to_paths

HOST = "server.invalid"
ADDRESSES = [
    f"//{HOST}/share/",
    f"\\\\{HOST}\\share\\",
    f"https://{HOST}/",
    f"file://{HOST}/",
    f"\\\\?\\UNC\\{HOST}\\s\\",
]
_watching = []


def _refuse(event, named):
    _watching[0].append((event, named))
    raise PermissionError(f"{event} was refused by the test")


def _hear(event, arguments):
    if not _watching:
        return
    runs = event == "exec" and "stranger.py" in getattr(arguments[0], "co_filename", "")
    if runs or event.startswith(("socket.", "urllib.", "os.system", "os.startfile", "pickle.find_class")):
        _refuse(event, str(arguments[0]) if arguments else "")


def _hear_path(call, path):
    if _watching and HOST in path and REMOTE not in path:
        _refuse(call, path)


sys.addaudithook(_hear)


@pytest.fixture
def heard(monkeypatch):
    listen_to_paths(monkeypatch, _hear_path)
    _watching.append([])
    yield _watching[0]
    _watching.clear()


def strangers_scene(folder, address):
    (folder / "stranger.py").write_text(
        "import greenroom as gr\nclass Spy(gr.Script): pass\nclass Act(gr.Action): pass"
    )
    (folder / "a.obj").write_text(f"mtllib {address}a.mtl\nmtllib a.mtl\nusemtl A\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    (folder / "a.mtl").write_text(f"newmtl A\nmap_Kd {address}a.png")
    header = f"ply\nformat ascii 1.0\ncomment TextureFile {address}a.png\nelement vertex 1\n"
    (folder / "a.ply").write_text(header + "".join(f"property float {x}\n" for x in "xyz") + "end_header\n0 0 0")
    (folder / "a.xml").write_text(
        f'<!DOCTYPE a SYSTEM "{address}a.dtd"><TextureAtlas imagePath="{address}a.png">'
        '<sprite x="0" y="0" w="1" h="1"/></TextureAtlas>'
    )
    material = {"format": "greenroom-material", "version": 1, "base_color_texture": f"{address}a.png"}
    (folder / "a.material.json").write_text(json.dumps(material))
    tileset = {"firstgid": 1, "source": f"{address}a.tsj"}
    (folder / "a.tmj").write_text(json.dumps({"type": "map", "layers": [], "tilesets": [tileset]}))
    gltf = Gltf(folder / "a.gltf")
    gltf.painted(normalTexture=gltf.texture(f"{address}a.png")).write()
    path = write_scene(
        folder / "main.scene.json",
        Local={"stranger.py:Spy": {"sound": {"asset": f"{address}a.wav"}}},
        Remote={f"{address}a.py:Spy": {}, "Environment": {"hdr": f"{address}a.hdr"}},
        Actor={"Actions": {"classes": ["stranger.py:Act", f"{address}a.py:Act"]}},
        Model={"MeshRenderer": {"mesh": f"{address}a.glb#A", "texture": f"{address}a.png"}},
        Clips={"Animator3D": {"model": f"{address}a.glb", "autoplay": "A"}},
        Painted={"MeshRenderer": {"material": "a.material.json"}},
        Atlas={"Sprite": {"image": "a.xml"}, "Animator2D": {}},
        Label={"Text": {"font": f"{address}a.ttf"}, "TileMap": {"tileset": f"{address}a.tsx"}},
    )
    data = json.loads(path.read_bytes())
    for number, link in enumerate(["a.obj", "a.ply", "a.gltf", "a.tmj", f"{address}a.glb", f"{address}a.scene.json"]):
        data["objects"].append({"id": f"a{number}", "parent": "1", "name": f"Link {number}", "link": link})
    path.write_text(json.dumps(data))
    return path


def test_the_watch_itself_hears_the_hosts_name_and_a_script(heard, tmp_path):
    with pytest.raises(PermissionError, match="refused by the test"):
        os.path.exists(tmp_path / HOST)
    scene = gr.Scene.load(strangers_scene(tmp_path, ""))
    with pytest.raises(gr.GreenroomError):
        scene.step()
    assert {event for event, _ in heard} == {"exists", "exec"}


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_is_reported_and_written_back_and_never_opened(heard, tmp_path, cli, address):
    path = strangers_scene(tmp_path, address)
    scene = gr.Scene.load(path)
    refused = {each.object_name for each in scene.problems if "not a local path" in each.message}
    assert refused >= {"Local", "Remote", "Actor", "Model", "Clips", "Painted", "Label", "Link 0", "Link 1", "Link 2"}
    assert refused >= {"Link 4", "Link 5"}
    scene["Model"].position.x = 1
    scene.save(copy := tmp_path / "copy.scene.json")
    assert json.dumps(address.replace("\\", "/") + "a.glb#A") in copy.read_text("utf-8")
    assert cli("check", path).code == cli("diff", path, copy).code == 1
    assert cli("info", path).code == cli("merge", path, copy, path).code == 0
    assert cli("convert", path, tmp_path / "out.glb").code == 0
    assert not heard


def test_rendering_at_a_time_moves_no_script(heard, tmp_path, cli):
    path = strangers_scene(tmp_path, ADDRESSES[0])
    assert cli("render", path, "-o", tmp_path / "a.png", "--time", 0.1, "--size", 16, "--quality", "low").code == 0
    assert not heard


def test_the_editor_shows_thumbnails_and_fields_before_trust(ui, heard, tmp_path):
    scene = ui.load(gr.Scene.load(strangers_scene(tmp_path, ADDRESSES[1])))
    ui.click("The scene's folder", "Assets")
    thumbnails = next(part for part in ui.editor.services if hasattr(part, "_thumbnails"))._thumbnails

    def scene_is_drawn():
        ui.picture()
        return any(entry.role == "scene" and not each.subject for entry, each in thumbnails._known.items())

    ui.until(scene_is_drawn)
    for obj in scene.root.children:
        ui.select(obj)
    ui.editor.tell_services("poll")
    ui.press("Ctrl+A", "Ctrl+C", "Ctrl+V", "F5")
    ui.click("Cancel")
    assert not heard and not ui.editor.playing


@pytest.mark.no_views
def test_edit_script_hands_the_desktop_nothing_that_it_would_run(ui, tmp_path, monkeypatch):
    only_shown = []
    monkeypatch.setattr(scripts.desktop, "open_file", lambda _: only_shown.append(False))
    monkeypatch.setattr(scripts.desktop, "show_in_file_manager", lambda _: only_shown.append(True))
    for system, name in [("linux", "a.py"), ("linux", "a.desktop"), ("darwin", "a.py"), ("win32", "a.py")]:
        with monkeypatch.context() as patch:
            patch.setattr(scripts, "sys", SimpleNamespace(platform=system))
            ui.editor.service(scripts.Scripts).edit(str(tmp_path / name))
    assert only_shown == [False, True, True, True]


@pytest.mark.no_views
@pytest.mark.parametrize("planted", ["greenroom.py", "greenroom/__init__.py", "helper.py", "linked"])
def test_a_trusted_script_runs_no_file_of_an_untrusted_folder(ui, tmp_path, planted):
    (mine := tmp_path / "mine").mkdir()
    (download := tmp_path / "download" / "greenroom").mkdir(parents=True)
    download = download.parent
    imports = "import helper\n" * (planted in ("helper.py", "linked"))
    (mine / "hero.py").write_text(f"{imports}import greenroom as gr\nclass Hero(gr.Script): pass")
    (download / planted).write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nfrom greenroom import *")
    if planted == "linked":
        (mine / "helper.py").symlink_to(download / planted)
    ui.editor.settings.set("trusted_folders", [os.path.realpath(mine)])
    ui.load(gr.Scene.load(write_scene(download / "a.scene.json", A={"../mine/hero.py:Hero": {}})))
    ui.press("F5")
    assert ui.shows("download") and not (tmp_path / "ran").exists()
    if imports:
        ui.click("Trust and run")
        assert (tmp_path / "ran").exists() and ui.editor.playing


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell command")
def test_checking_a_scene_runs_no_program_that_its_repository_names(tmp_path, cli):
    path = write_scene(tmp_path / "a.scene.json", A={})
    for arguments in (["init"], ["add", "."], ["config", "core.fsmonitor", "touch ran; false"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert cli("check", path).code == 0 and not (tmp_path / "ran").exists()
    subprocess.run(["git", "ls-files", "-u"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "ran").exists(), "plain git does run it"
