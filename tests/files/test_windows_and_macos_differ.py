"""What those systems do is played by ntpath and by stand-ins, so that it is tested everywhere."""

import io
import ntpath
import os
import sys
from types import SimpleNamespace
from unicodedata import normalize

import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.core import files, paths
from greenroom.editor.cli.main import main
from greenroom.storage import value_format
from support.models import png, problems


@pytest.fixture
def windows(monkeypatch):
    """Its paths, with Z: mapped to a share."""
    stand_in = SimpleNamespace(**vars(ntpath) | {"realpath": lambda path: path.replace("Z:", "\\\\nas\\art")})
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=stand_in))
    yield
    for cached in (paths.resolved_path, paths.write_path, paths._climbed):
        cached.cache_clear()


@pytest.mark.parametrize(
    ("folder", "typed", "held", "written"),
    [
        ("C:/game", "art\\a.png", "C:/game/art/a.png", "art/a.png"),
        ("C:/game", "c:\\GAME\\a.png", "c:/GAME/a.png", "a.png"),
        ("C:/game", "..\\kit\\a.png", "C:/kit/a.png", "../kit/a.png"),
        ("C:/game", "D:\\kit\\a.png", "D:/kit/a.png", "D:/kit/a.png"),
        ("C:/game", "Z:\\kit\\a.png", "Z:/kit/a.png", "Z:/kit/a.png"),
        ("//nas/art/game", "..\\a.png", "//nas/art/a.png", "../a.png"),
        ("//nas/art/game", "\\\\NAS\\art\\a.png", "//NAS/art/a.png", "../a.png"),
        ("//nas/art/game", "//nas/artful/a.png", "<remote>//nas/artful/a.png", "//nas/artful/a.png"),
        ("C:/game", "\\\\?\\C:\\game\\art\\a.png", "C:/game/art/a.png", "art/a.png"),
        ("//nas/art/game", "\\\\?\\UNC\\nas\\art\\a.png", "//nas/art/a.png", "../a.png"),
        ("C:/game", "\\\\.\\pipe\\a", "<remote>//./pipe/a", "//./pipe/a"),
    ],
)
def test_windows_paths_are_held_and_written(windows, folder, typed, held, written):
    assert paths.field_path(folder, typed) == held
    assert paths.write_path(held, folder) == written
    assert paths.joined_path(folder, written).lower() == held.lower()


def test_a_scripts_key_keeps_its_drive_and_a_scene_on_a_share_can_be_chosen(windows):
    assert value_format.read_key("D:\\kit\\door.py:Door", "C:/game") == "D:/kit/door.py:Door"
    assert value_format.write_key("C:/game/door.py:Door", "C:/game") == "door.py:Door"
    assert paths.resolved_path("C:/", "\\\\?\\C:\\game\\a.scene.json") == "C:/game/a.scene.json"
    assert paths.resolved_path("C:/", "\\\\nas\\art\\a.scene.json") == "//nas/art/a.scene.json"


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (99, b"old")])
def test_a_save_waits_while_windows_has_the_file_open(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "a").write_bytes(b"old")
    answers, replace = iter(range(refusals)), os.replace

    def replace_unless_open(*paths):
        if next(answers, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(os, "replace", replace_unless_open)
    if content == b"new":
        files.write_file(str(path), b"new")
    else:
        with pytest.raises(gr.GreenroomError, match=r"Access is denied\. Nothing was overwritten"):
            files.write_file(str(path), b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "Art").mkdir()
    (tmp_path / "Art" / normalize("NFD", "나무.png")).write_bytes(png([[(0, 0, 0)]]))
    gr.Scene().save(tmp_path / "Art" / "part.scene.json")
    scene = gr.Scene()
    scene.save(tmp_path / "level.scene.json")
    return scene


def test_letter_case_is_reported_where_the_system_forgives_it(scene, monkeypatch):
    scene.instantiate("Art/part.scene.json").add(gr.MeshRenderer(texture=normalize("NFD", "Art/나무.png")))
    assert not scene.problems
    listed = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: [name.replace("Art", "art") for name in listed(folder)])
    assert ["not be found on Linux: the letter case of 'Art'" in each for each in problems(scene)] == [True, True]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS finds it")
def test_a_file_whose_name_macos_decomposed_is_named_as_such(scene):
    scene.create("A", gr.MeshRenderer(texture="Art/나무.png"))
    assert "another Unicode form" in problems(scene)[0]


def test_on_macos_a_decomposed_name_is_saved_as_git_gives_it_to_others(scene, monkeypatch):
    monkeypatch.setattr(paths, "sys", SimpleNamespace(platform="darwin"))
    scene.create("A", gr.MeshRenderer(texture=normalize("NFD", "Art/나무.png")))
    scene.save()
    assert '"Art/나무.png"' in scene.path.read_text("utf-8")


def test_a_name_as_long_as_the_system_allows_can_be_saved(tmp_path):
    if os.name == "nt":
        pytest.skip("there the whole path is what is limited")
    gr.Scene().save(path := tmp_path / f"{'나' * 80}.scene.json")
    assert list(tmp_path.iterdir()) == [path]


def test_output_into_a_pipe_is_utf_8_whatever_the_code_page(scene, monkeypatch):
    scene.create("나무", gr.MeshRenderer(texture="gone.png"))
    scene.save()
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    with pytest.raises(SystemExit):
        main(["check", str(scene.path)])
    assert "나무" in pipe.buffer.getvalue().decode()


def test_on_macos_cmd_works_the_shortcuts_and_a_game_gets_the_keys_as_they_are(ui):
    imgui.get_io().config_mac_osx_behaviors = True
    count = len(ui.scene.root.children)
    ui.select(ui.scene["Sun"])
    ui.press("Ctrl+D")
    assert len(ui.scene.root.children) == count
    for down in (True, False):
        for key in (imgui.Key.mod_super, imgui.Key.d):
            imgui.get_io().add_key_event(key, down)
        ui.frames(3)
    assert len(ui.scene.root.children) == count + 1
    ui.press("F5")
    imgui.get_io().add_key_event(imgui.Key.left_ctrl, True)
    ui.frames(4)
    assert ui.scene.input.held("left_ctrl") and not ui.scene.input.held("left_super")
