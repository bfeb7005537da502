import base64

import DracoPy
import numpy as np
import pytest

from greenroom.assets.gltf import meshopt, schema
from support.models import TRIANGLE, Gltf, primitives

# Random data, packed and unpacked again by meshoptimizer 1.3.0: mode, filter, stride, packed, unpacked.
MESHOPT = [
    (
        "ATTRIBUTES",
        "OCTAHEDRAL",
        4,
        "oAE8AAAAzksBPAAAAKxuAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA9ep/AA==",
        "8uN7AGc50QAMa70A",
    ),
    (
        "ATTRIBUTES",
        "OCTAHEDRAL",
        8,
        "oAE8AAAAA1EBMAAAABYBPAAAABCYASwAAAAMAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAK767fn/BwAA",
        "B8yktxmkAAB+Ud2/+rQAAIt2dgX5LwAA",
    ),
    (
        "TRIANGLES",
        "NONE",
        4,
        "4fD////+//IIIP8BDwL/Cg8HTwP/ChwdAHaHVmd4qYZliWiYAWkAAA==",
        "AAAAAAEAAAACAAAABAAAABQAAAABAAAAEwAAAAsAAAAMAAAAEQAAAAkAAAAFAAAAAwAAAAwAAAADAAAACAAAABYAAAAHAAAA",
    ),
    ("INDICES", "NONE", 2, "0QAEBAhASkgeBBQeDgYAJA44OgAAAAA=", "AAABAAIABAAUAAEAEwALAAwAEQAJAAUAAwADAAwACAAWAAcA"),
    (
        "TRIANGLES",
        "NONE",
        4,
        "4fD///////+IiwXd2QHOsgH/9dMBk03NuwH/7w7Ma6R7/4j4Av2QA+AR/9jCA8vfAZazAQB2h1ZneKmGZYlomAFpAAA=",
        "AAAAAAEAAAACAAAAxKIAAFVsAAD8mAAAAWQAALdQAADQIQAAGB4AAP44AADQVwAA1LUAAJVRAAAFVgAAscYAAMuOAACWuwAA",
    ),
    (
        "INDICES",
        "NONE",
        2,
        "0QAEBJGWCsziBp9OzkKTwgTCkQT7lAO4uQHhzQPY5gfrMbr+BfGoB5jGA+tYAAAAAA==",
        "AAABAAIAxKJVbPyYAWS3UNAhGB7+ONBX1LWVUQVWscbLjpa7",
    ),
]


@pytest.mark.parametrize(("mode", "filter", "stride", "packed", "plain"), MESHOPT, ids=range(len(MESHOPT)))
def test_meshopt_data_unpacks_as_its_own_library_has_it(mode, filter, stride, packed, plain):
    packed, plain = base64.b64decode(packed), base64.b64decode(plain)
    layout = {"byte_length": len(packed), "byte_stride": stride, "count": len(plain) // stride}
    view = schema.Meshopt(buffer=0, mode=mode, filter=filter, **layout)
    assert meshopt.unpacked(memoryview(packed), view) == plain


def test_meshopts_exponential_filter_gives_the_mantissa_times_a_power_of_two():
    packed = b"\xa0" + bytes(4 + 28) + (-3).to_bytes(3, "little", signed=True) + b"\xfe"
    view = schema.Meshopt(buffer=0, byte_length=37, byte_stride=4, count=2, mode="ATTRIBUTES", filter="EXPONENTIAL")
    assert np.frombuffer(meshopt.unpacked(memoryview(packed), view), "<f4").tolist() == [-0.75, -0.75]


def test_draco_attributes_stay_with_their_vertices(tmp_path):
    points = np.array(TRIANGLE, float)
    colors = (points * 255).astype(np.uint8)
    data = DracoPy.encode(points, np.array([(0, 1, 2)]), tex_coord=points[:, :2] / 4, colors=colors)
    ids = {each["attribute_type"]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    gltf = Gltf(tmp_path / "model.gltf")
    position = gltf.add("accessors", componentType=5126, count=3, type="VEC3")
    attributes = {
        "COLOR_0": gltf.add("accessors", componentType=5121, count=3, type="VEC3", normalized=True),
        "TEXCOORD_0": gltf.add("accessors", componentType=5126, count=3, type="VEC2"),
    }
    draco = {"bufferView": gltf.view(data), "attributes": {"POSITION": ids[0], "COLOR_0": ids[2], "TEXCOORD_0": ids[3]}}
    gltf.mesh(position, attributes=attributes, extensions={"KHR_draco_mesh_compression": draco})

    (primitive,) = primitives(gltf.write())
    a, b, c = primitive.positions[primitive.indices]
    assert np.cross(b - a, c - a) == pytest.approx([0, 0, 1], abs=1e-3)
    assert primitive.uv0 == pytest.approx(primitive.positions[:, :2] / 4, abs=1e-3)
    assert primitive.colors[:, :3] == pytest.approx(primitive.positions, abs=1e-3)
