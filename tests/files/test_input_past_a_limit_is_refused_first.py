import contextlib
import json
import os
import re
import tracemalloc
from pathlib import Path

import DracoPy
import numpy as np
import pytest

import greenroom as gr
from greenroom.assets import hdr, limits
from greenroom.assets.gltf.draco import declared_size
from greenroom.core import files
from greenroom.features.landscape.heightfield import RESOLUTIONS
from greenroom.features.particles.particle_system import MAX_PARTICLES
from greenroom.features.sprites import atlas, sheet
from greenroom.features.tilemap import tiled, tileset
from greenroom.scene.grid import CHUNK
from greenroom.simulation import recording
from greenroom.storage import prefab_cache, scene_format
from support.models import Gltf, problems
from support.projects import write_scene

USES = {
    "a.glb": lambda path: gr.MeshRenderer(mesh=path),
    "a.png": lambda path: gr.MeshRenderer(texture=path),
    "a.material.json": lambda path: gr.MeshRenderer(material=path),
    "a.hdr": lambda path: gr.Environment(hdr=path),
    "a.xml": lambda path: gr.Sprite(image=path),
    "a.ogg": lambda path: gr.Sound(file=path),
    "a.ttf": lambda path: gr.Text(font=path),
}


@contextlib.contextmanager
def little_memory(most=5e6):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most
    finally:
        tracemalloc.stop()


def problem_with(path):
    scene = gr.Scene()
    scene.create("User", USES[path.name](path))
    (problem,) = problems(scene)
    return problem


def with_links(path, *links):
    objects = [{"id": f"{n:x}", "parent": "1", "name": str(n), "link": link} for n, link in enumerate(links, 2)]
    path.write_text(
        json.dumps({"format": "greenroom-scene", "version": 1, "objects": [{"id": "1", "name": "A"}, *objects]})
    )
    return path


@pytest.mark.skipif(os.name == "nt", reason="the files would really take their size there")
@pytest.mark.parametrize("name", [*USES, "a.scene.json"])
def test_a_file_that_is_too_large_is_not_read(tmp_path, name):
    with open(path := tmp_path / name, "wb") as file:
        file.truncate((files.MAX_FILE_BYTES if name in USES else scene_format.MAX_BYTES) + 1)
    with little_memory(20e6):
        holder = None if name in USES else gr.Scene.load(with_links(tmp_path / "b.scene.json", name))
        assert "bytes; the limit is" in (problems(holder)[0] if holder else problem_with(path))
    path.unlink()


@pytest.mark.parametrize("kind", ["folder", "pipe", "device"])
@pytest.mark.parametrize("name", [*USES, "a.scene.json"])
def test_what_is_no_file_is_named_as_such_and_never_opened_or_replaced(tmp_path, name, kind):
    if kind != "folder" and os.name == "nt":
        pytest.skip("Windows has neither among its files")
    path = tmp_path / name
    {"folder": os.mkdir, "pipe": lambda at: os.mkfifo(at), "device": lambda at: os.symlink("/dev/zero", at)}[kind](path)
    if name in USES:
        assert kind in problem_with(path)
        return
    with pytest.raises(gr.GreenroomError, match=kind):
        gr.Scene.load(path)
    if kind != "device":
        with pytest.raises(gr.GreenroomError, match=kind):
            gr.Scene().save(path)


@pytest.mark.parametrize(("line", "said"), [('{"id":1},', "200,001 objects; the limit is"), ("{},", "missing .* `id`")])
def test_objects_are_counted_before_they_are_decoded(tmp_path, monkeypatch, line, said):
    monkeypatch.setattr(scene_format, "MAX_OBJECTS", 1000)
    text = f'{{"format":"greenroom-scene","version":1,"objects":[{line * 200_000}{{"id":1}}]}}'
    (tmp_path / "a.scene.json").write_text(text)
    with little_memory(len(text) * 3), pytest.raises(gr.GreenroomError, match=said):
        gr.Scene.load(tmp_path / "a.scene.json")


def test_nested_prefabs_are_multiplied_out_before_any_is_built(tmp_path):
    write_scene(tmp_path / "0.scene.json")
    for level in range(1, 13):
        path = with_links(tmp_path / f"{level}.scene.json", *[f"{level - 1}.scene.json"] * 10)
    with little_memory(), pytest.raises(gr.GreenroomError, match="11,111,111 objects with its links; the limit is"):
        gr.Scene.load(path)


def test_prefabs_nest_to_the_limit_and_no_deeper(tmp_path):
    write_scene(tmp_path / "0.scene.json", Leaf={})
    paths = [with_links(tmp_path / f"{n + 1}.scene.json", f"{n}.scene.json") for n in range(prefab_cache.MAX_DEPTH + 1)]
    assert not gr.Scene.load(paths[-2]).problems
    assert "more than 32 files deep" in problems(gr.Scene.load(paths[-1]))[0]


@pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege there")
def test_a_cycle_through_symbolic_links_is_a_cycle(tmp_path):
    for name in "ab":
        (tmp_path / name).symlink_to(".")
    scene = gr.Scene.load(with_links(tmp_path / "x.scene.json", "a/x.scene.json", "b/x.scene.json"))
    assert scene.stats().objects == 2 and "cycle" in problems(scene)[0]
    with pytest.raises(gr.GreenroomError, match="cycle"):
        scene.save()


POINTS, FACES = np.random.default_rng(1).random((200, 3)), np.arange(198).reshape(-1, 3)


@pytest.mark.parametrize("metadata", [False, True])
@pytest.mark.parametrize(
    ("options", "size"),
    [({"faces": FACES}, (198, 66)), ({"faces": FACES, "preserve_order": True}, (200, 66)), ({}, (200, 0))],
)
def test_dracos_header_gives_the_size_of_what_it_decodes_to(options, size, metadata):
    assert declared_size(DracoPy.encode(POINTS, create_metadata=metadata, **options)) == size


def test_draco_data_that_claims_too_much_is_not_decoded(tmp_path, monkeypatch):
    data = DracoPy.encode(POINTS)
    gltf = Gltf(tmp_path / "a.gltf")
    view = gltf.view(data[:11] + (10**9).to_bytes(4, "little") + data[15:])
    draco = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
    gltf.mesh(gltf.add("accessors", componentType=5126, count=200, type="VEC3"), extensions=draco)
    monkeypatch.setattr(DracoPy, "decode", pytest.fail)
    with pytest.raises(gr.GreenroomError, match="1,000,000,000 elements; the limit is"):
        gltf.load()


def test_the_manual_gives_the_limits_that_hold():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    for row, value in {
        "Scene file": f"{scene_format.MAX_BYTES >> 30} GiB",
        "Any other file": f"{files.MAX_FILE_BYTES >> 30} GiB",
        "Objects": f"{scene_format.MAX_OBJECTS:,}",
        "Prefabs": f"{prefab_cache.MAX_DEPTH}",
        "Pixels in an image": f"{limits.MAX_PIXELS:,}",
        "Pixels in an HDR": f"{hdr.MOST_PIXELS:,}",
        "Elements": f"{limits.MAX_ELEMENTS:,}",
        "Numbers": f"{limits.MAX_NUMBERS:,}",
        "Nodes": f"{limits.MAX_NODES:,}",
        "Atlas": f"{atlas.MAX_BYTES >> 20} MiB, {sheet.MAX_FRAMES:,}",
        "Tiles": f"{tileset.TILES.max_chunks * CHUNK**2:,}",
        "Tiled map": f"{tiled.MAX_BYTES >> 20} MiB, {tiled.MAX_CELLS:,} tiles, {tiled.MAX_OBJECTS:,}",
        "Landscape": f"{RESOLUTIONS[-1]:,}",
        "Particles": f"{MAX_PARTICLES:,}",
        "Replay": f"{recording.MAX_BYTES >> 20} MiB, {recording.MAX_STEPS:,}",
    }.items():
        assert re.search(rf"^\| {row}[^|]*\| {value}(?![\d,]\d)", page, re.MULTILINE), row
