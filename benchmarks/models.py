"""Models that the drawing benchmarks make for themselves, as .gltf files."""

import base64
import json

import numpy as np

_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_COMPONENTS = {"float32": 5126, "uint16": 5123}


class _Writer:
    def __init__(self):
        self._data, self._views, self._accessors = bytearray(), [], []

    def accessor(self, values, kind="float32"):
        array = np.asarray(values).astype(kind).reshape(len(values), -1)
        self._views.append({"buffer": 0, "byteOffset": len(self._data), "byteLength": array.nbytes})
        self._data += array.tobytes() + bytes(-array.nbytes % 4)
        accessor = {"componentType": _COMPONENTS[kind], "count": len(array), "type": _TYPES[array.shape[1]]}
        limits = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        self._accessors.append({"bufferView": len(self._views) - 1, **accessor, **limits})
        return len(self._accessors) - 1

    def tube(self, radii, sides):
        """A primitive one metre tall with a ring for each radius, and the height of each of its vertices."""
        ring, side = np.indices((len(radii), sides)).reshape(2, -1)
        turn, heights = side * 2 * np.pi / sides, ring / (len(radii) - 1)
        normals = np.column_stack([np.sin(turn), 0 * turn, np.cos(turn)])
        positions = normals * radii[ring, None] + heights[:, None] * (0, 1, 0)
        here, beside = (ring * sides + side)[:-sides], (ring * sides + (side + 1) % sides)[:-sides]
        indices = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides]).ravel()
        attributes = {"POSITION": self.accessor(positions), "NORMAL": self.accessor(normals)}
        return {"attributes": attributes, "indices": self.accessor(indices, "uint16")}, heights

    def save(self, path, roots, **content):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self._data).decode()
        data = {"accessors": self._accessors, "bufferViews": self._views}
        data["buffers"] = [{"byteLength": len(self._data), "uri": uri}]
        path.write_text(json.dumps({"asset": {"version": "2.0"}, "scenes": [{"nodes": roots}], **data, **content}))
        return path


def write_vases(path, places):
    """At each place a vase of 192 triangles, with a mesh and a material that no other has."""
    writer, chance = _Writer(), np.random.default_rng(0)
    nodes, meshes, materials = [], [], []
    for index, place in enumerate(places):
        primitive, _ = writer.tube(chance.uniform(0.2, 0.5, 9), 12)
        meshes.append({"primitives": [primitive | {"material": index}]})
        finish = {"baseColorFactor": [*chance.random(3), 1], "metallicFactor": 0, "roughnessFactor": chance.random()}
        materials.append({"pbrMetallicRoughness": finish})
        nodes.append({"mesh": index, "translation": list(place)})
    return writer.save(path, list(range(len(nodes))), nodes=nodes, meshes=meshes, materials=materials)


def write_dancer(path, bones=30):
    """3,072 triangles on a chain of bones, all of which the two-second clip "Sway" turns."""
    writer = _Writer()
    primitive, heights = writer.tube(np.linspace(0.2, 0.05, 65), 24)
    lower, part = np.divmod(heights * (bones - 1.001), 1)
    primitive["attributes"]["JOINTS_0"] = writer.accessor(np.outer(lower, (1, 1, 0, 0)) + np.eye(4)[1], "uint16")
    primitive["attributes"]["WEIGHTS_0"] = writer.accessor(np.column_stack([1 - part, part, 0 * part, 0 * part]))
    binds = np.tile(np.eye(4), (bones, 1, 1))
    binds[:, 3, 1] = -np.arange(bones) / bones
    nodes = [{"translation": [0, bool(bone) / bones, 0], "children": [bone + 1]} for bone in range(bones)]
    del nodes[-1]["children"]
    times = np.linspace(0, 2, 61)
    keys, samplers = writer.accessor(times), []
    for bone in range(bones):
        half = 0.05 * np.sin(np.pi * times + bone / 3)
        turns = np.column_stack([0 * half, 0 * half, np.sin(half), np.cos(half)])
        samplers.append({"input": keys, "output": writer.accessor(turns)})
    channels = [{"sampler": bone, "target": {"node": bone, "path": "rotation"}} for bone in range(bones)]
    return writer.save(
        path,
        [0, bones],
        nodes=[*nodes, {"mesh": 0, "skin": 0}],
        meshes=[{"primitives": [primitive]}],
        skins=[{"joints": list(range(bones)), "inverseBindMatrices": writer.accessor(binds)}],
        animations=[{"name": "Sway", "samplers": samplers, "channels": channels}],
    )
