from unicodedata import normalize

import pytest

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.assets.hdr import read_hdr
from greenroom.editor.model.settings import Settings
from greenroom.engine import absolute
from greenroom.features.sprites.atlas import read_atlas
from greenroom.simulation.recording import read_recording
from support.projects_to_damage import write_project


def mesh(path):
    return [each.positions.tolist() for each in Assets().mesh(path).primitives]


def library(path):
    assets = Assets()
    if notes := assets.model(path.replace(".mtl", ".obj")).notes:
        raise gr.GreenroomError(*notes)
    return assets.material(path.replace(".mtl", ".obj#Bark")).base_color


READERS = {
    "bark.material.json": lambda path: Assets().material(path).base_color,
    "run.replay.json": read_recording,
    "atlas.json": lambda path: read_atlas(path).cells,
    "atlas.xml": lambda path: read_atlas(path).cells,
    "shape.mtl": library,
    **dict.fromkeys(["model.gltf", "shape.obj", "text.stl", "text.ply"], mesh),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    write_project(folder := tmp_path_factory.mktemp("내 게임 (copy)"))
    return folder


@pytest.fixture
def file(project, name):
    sound = (project / name).read_bytes()
    yield project / name
    (project / name).write_bytes(sound)


@pytest.mark.parametrize("name", READERS)
def test_a_byte_order_mark_and_crlf_change_nothing(file, name):
    clean, text = READERS[name](absolute(file)), file.read_text("utf-8").replace("\n", "\r\n")
    for encoding in ["utf-8-sig", *["utf-16"] * name.endswith((".json", ".gltf", ".xml"))]:
        file.write_bytes(text.encode(encoding))
        assert READERS[name](absolute(file)) == clean


@pytest.mark.parametrize("name", READERS)
def test_git_conflict_markers_are_named(file, name):
    *lines, last = file.read_bytes().splitlines()
    file.write_bytes(b"\n".join([*lines, b"<<<<<<< HEAD", last, b"=======", last, b">>>>>>> theirs"]))
    with pytest.raises(gr.GreenroomError, match=f"{name}, line {len(lines) + 1}: git conflict markers"):
        READERS[name](absolute(file))


@pytest.mark.parametrize("name", ["model.glb", "binary.stl", "binary.ply", "sky.hdr", "sheet.png"])
def test_a_git_lfs_pointer_is_named(file, name):
    file.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    with pytest.raises(gr.GreenroomError, match="git lfs pull"):
        {".hdr": read_hdr, ".png": lambda path: Assets().image(path).pixels}.get(file.suffix, mesh)(absolute(file))


@pytest.mark.parametrize("name", ["atlas.json", "atlas.xml"])
def test_frames_named_after_files_on_macos_are_found_as_typed(file):
    file.write_text(file.read_text("utf-8").replace('"go', normalize("NFD", '"걷기')), "utf-8")
    sheet = read_atlas(absolute(file))
    assert sheet.frame_named("걷기 2") == 1 and list(sheet.clips) == ["걷기"]


def test_settings_from_notepad_are_read_and_broken_ones_are_put_aside(private_home):
    (private_home / "settings.json").write_text('{"scale": 2}', "utf-8-sig")
    assert Settings().get("scale", 1) == 2
    (private_home / "settings.json").write_text('{"scale": 2,}')
    Settings().set("snap", True)
    assert (private_home / "settings.json.broken").read_text() == '{"scale": 2,}'
    assert Settings().get("snap", False)
