"""Small glTF files, put together for a test."""

import base64
import io
import json

import numpy as np
import PIL.Image

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.engine import absolute

COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def png(pixels, dtype=np.uint8):
    file = io.BytesIO()
    PIL.Image.fromarray(np.array(pixels, dtype)).save(file, "PNG")
    return file.getvalue()


def read_model(path):
    return Assets().model(absolute(path))


def primitives(path):
    return [each for mesh in read_model(path).meshes.values() for each in mesh.primitives]


def bounds(scene):
    return np.array(scene.stats().bounds)


def problems(scene):
    return [str(each) for each in scene.problems]


class Gltf(dict):
    """The JSON of a file. Its scene lists every node that is no other's child, unless one is given."""

    def __init__(self, path, **more):
        super().__init__(asset={"version": "2.0"}, **more)
        self.path, self.data = path, bytearray()

    def add(self, kind, **item):
        self.setdefault(kind, []).append(item)
        return len(self[kind]) - 1

    def view(self, data, **more):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **more)
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, dtype="float32", **more):
        rows = np.array(values, dtype).reshape(len(values), -1)
        layout = {"componentType": COMPONENT_TYPES[dtype], "count": len(rows), "type": TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **layout | more)

    def mesh(self, positions=TRIANGLE, name=None, attributes=None, **primitive):
        attributes = {
            "POSITION": positions if type(positions) is int else self.accessor(positions),
            **(attributes or {}),
        }
        return self.add(
            "meshes", primitives=[{"attributes": attributes, **primitive}], **({"name": name} if name else {})
        )

    def node(self, name=None, **more):
        return self.add("nodes", **({"name": name} if name else {}), **more)

    def texture(self, source):
        image = self.add("images", uri=source if isinstance(source, str) else data_uri(source))
        return {"index": self.add("textures", source=image)}

    def painted(self, **material):
        """A triangle with this material."""
        uv = {"TEXCOORD_0": self.accessor([(0, 0), (1, 0), (0, 1)])}
        self.node("Painted", mesh=self.mesh(attributes=uv, material=self.add("materials", **material)))
        return self

    def json(self):
        children = {child for node in self.get("nodes", ()) for child in node.get("children", ())}
        roots = [index for index in range(len(self.get("nodes", ()))) if index not in children]
        buffers = [{"byteLength": len(self.data), "uri": data_uri(self.data)}] if self.data else []
        return {"scenes": [{"nodes": roots}], "buffers": buffers, **self}

    def write(self):
        self.path.write_text(json.dumps(self.json()), "utf-8")
        return self.path

    def load(self):
        return gr.Scene.load(self.write())


def full_model(path):
    """One with some of everything: a skin, a morph target, clips, a texture, a camera, a light and instances."""
    gltf = Gltf(path, extensionsUsed=["KHR_lights_punctual", "EXT_mesh_gpu_instancing"])
    moved = {"extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 0.3, "scale": [2, 3]}}}
    texture = gltf.texture(png([[(255, 0, 0), (0, 255, 0)]])) | moved
    gltf["textures"][0]["sampler"] = gltf.add("samplers", magFilter=9728, minFilter=9985, wrapS=33071, wrapT=33648)
    pbr = {"baseColorTexture": texture, "baseColorFactor": [0.5, 0.25, 1, 1], "metallicFactor": 0.25}
    material = gltf.add("materials", name="Paint", pbrMetallicRoughness=pbr, alphaMode="MASK", alphaCutoff=0.25)
    attributes = {
        "NORMAL": gltf.accessor([(0, 0, 1)] * 3),
        "TEXCOORD_0": gltf.accessor([(0, 0), (255, 0), (0, 255)], "uint8", normalized=True),
        "JOINTS_0": gltf.accessor([(0, 0, 0, 0), (0, 1, 0, 0), (1, 0, 0, 0)], "uint8"),
        "WEIGHTS_0": gltf.accessor([(1, 0, 0, 0), (0.5, 0.5, 0, 0), (1, 0, 0, 0)]),
    }
    target = {"POSITION": gltf.accessor([(0, 0, 0), (0, 0, 0), (0, 0, 4)])}
    indices = gltf.accessor([0, 1, 2], "uint16")
    body = gltf.mesh(name="Body", attributes=attributes, material=material, targets=[target], indices=indices)
    hand = gltf.node("Hand", translation=[0, 3, 0])
    arm = gltf.node("Arm", children=[hand], translation=[10, 0, 0])
    binds = gltf.accessor([np.eye(4).ravel(), [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1]])
    skin = gltf.add("skins", joints=[arm, hand], inverseBindMatrices=binds)
    skinned = gltf.node("Body", mesh=body, skin=skin, weights=[0.5], translation=[0, 0, 100])
    lens = {"yfov": 0.5, "znear": 0.25, "zfar": 50}
    gltf.node(
        "Eye", camera=gltf.add("cameras", type="perspective", perspective=lens), matrix=np.eye(4).ravel().tolist()
    )
    spot = {"type": "spot", "color": [1, 0.5, 0], "intensity": 7, "range": 9, "spot": {"outerConeAngle": 0.5}}
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    gltf.node("Lamp", extensions={"KHR_lights_punctual": {"light": 0}})
    places = {"attributes": {"TRANSLATION": gltf.accessor([(10, 0, 0), (10, 1, 0)])}}
    gltf.node("Grass", mesh=gltf.mesh(name="Blade", mode=5), extensions={"EXT_mesh_gpu_instancing": places})
    times = gltf.accessor([0, 2])
    turns = [(0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)]
    samplers = [{"input": times, "output": gltf.accessor(each)} for each in (turns, [0, 1])]
    moves = [(arm, "rotation"), (skinned, "weights")]
    channels = [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path) in enumerate(moves)]
    gltf.add("animations", name="Wave", samplers=samplers, channels=channels)
    return gltf
