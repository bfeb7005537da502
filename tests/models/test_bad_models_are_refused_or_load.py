import random
import socket
import struct
import tracemalloc
import zlib

import pytest

import greenroom as gr
from support.corpus import CORPUS, needs_corpus
from support.exports import export
from support.models import Gltf, png, problems
from support.mutations import odd_bytes

ROUNDS = 50


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path / "model.gltf")


def refusal(gltf):
    with pytest.raises(gr.GreenroomError, match=r"model\.gltf") as caught:
        gltf.load()
    return str(caught.value)


@pytest.mark.parametrize("children", [[[0]], [[1], [0]], [[1], [2], [1]]])
def test_a_cycle_of_nodes_is_refused(gltf, children):
    gltf |= {"nodes": [{"children": each} for each in children], "scenes": [{"nodes": [0]}]}
    assert "cycle" in refusal(gltf)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({"extensionsRequired": ["KHR_texture_basisu"], "meshes": "of another shape"}, "KHR_texture_basisu"),
        ({"asset": {"version": "1.0"}, "nodes": {}}, "glTF 1.0"),
        ({"nodes": [{"mesh": 3}]}, "mesh 3"),
        ({"nodes": [{"scale": "big"}]}, "$.nodes[0].scale"),
    ],
)
def test_a_refusal_names_the_cause(gltf, content, said):
    gltf.json = lambda: dict(gltf) | content
    assert said in refusal(gltf)


def test_a_missing_buffer_is_named(gltf):
    gltf.mesh()
    gltf["buffers"] = [{"byteLength": 36, "uri": "Model.bin"}]
    assert "Model.bin does not exist" in refusal(gltf)


def test_no_address_is_opened(gltf):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        for uri in (f"http://{address}/a", f"//{address}/a", f"\\\\{address}\\a", f"%2F%2F{address}/a"):
            gltf = Gltf(gltf.path)
            assert "not a local path" in problems(gltf.painted(normalTexture=gltf.texture(uri)).load())[0]
            gltf["buffers"] = [{"byteLength": 60, "uri": uri}]
            assert "not a local path" in refusal(gltf)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("count", "accessors", "instances"), [(10**9, 1, False), (9 * 10**7, 9, False), (10**7, 1, True)]
)
def test_a_small_file_that_asks_for_much_memory_is_refused_first(gltf, count, accessors, instances):
    huge = [gltf.add("accessors", componentType=5126, count=count, type="VEC3") for _ in range(accessors)]
    more = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": huge[0]}}} if instances else {}
    gltf.node(mesh=gltf.mesh() if instances else gltf.mesh(huge[0]), extensions=more)
    tracemalloc.start()
    try:
        assert "the limit is" in refusal(gltf)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [12_000, 100_000])
def test_an_image_with_too_many_pixels_is_not_decoded(gltf, side):
    small = png([[(0, 0, 0)]])
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    assert "the limit is" in problems(gltf.painted(normalTexture=gltf.texture(huge)).load())[0]


def loads(path):
    """Whatever loads must also be measured, checked, merged and exported."""
    try:
        scene = gr.Scene.load(path)
    except gr.GreenroomError as error:
        assert path.name in str(error)
        return False
    scene.create("Whole model", gr.MeshRenderer(mesh=path))
    scene.stats()
    problems(scene)
    export(scene, path.with_name("export.glb"))
    return True


@needs_corpus
@pytest.mark.parametrize(
    "name",
    [
        "gltf/misc/BoxMeshopt.glb",
        "gltf/khronos/AnimatedMorphCube/AnimatedMorphCube.glb",
        "gltf/khronos/RiggedSimple/RiggedSimple.glb",
        "meshes/obj/cube_with_vertexcolors.obj",
        "meshes/ply/cube_blender_uv.ply",
        "meshes/ply/test_pos_color.ply",
        "meshes/stl/triangle_with_two_solids.stl",
    ],
)
def test_a_file_with_damaged_bytes_loads_or_is_refused(tmp_path, name):
    original, chance, outcomes = (CORPUS / name).read_bytes(), random.Random(2), set()
    path = tmp_path / (CORPUS / name).name
    for _ in range(ROUNDS):
        start = chance.choice([0, max(original.find(b"BIN\0"), 0)])
        path.write_bytes(original[:start] + odd_bytes(chance, original[start:]))
        outcomes.add(loads(path))
    assert outcomes == {True, False}
