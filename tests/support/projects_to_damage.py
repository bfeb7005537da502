"""A small project with a sound file of every kind that Greenroom's own readers take."""

import base64
import json
import random
import shutil
import struct

import DracoPy
import numpy as np
import OpenEXR

import greenroom as gr
from greenroom.scene import field_types
from greenroom.scene.component_state import class_info
from greenroom.scene.registry import BUILT_IN
from support.exports import export
from support.frozen import VERSION_2, copy_of_version_2
from support.models import TRIANGLE, Gltf, full_model, png
from support.random_edits import value_for

_FRAME = {"frame": {"x": 0, "y": 0, "w": 2, "h": 1}, "duration": 100, "rotated": False, "sourceSize": {"w": 2, "h": 2}}
_PLY = (
    "ply\nformat {} 1.0\ncomment TextureFile sheet.png\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
)
_CORNERS = [*TRIANGLE, (1, 1, 1)]
_FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1.5 0\nendloop\nendfacet\n"
FILES = {
    "sheet.png": png([[(255, 0, 0), (0, 255, 0)]] * 2),
    "shape.obj": "mtllib shape.mtl\no 나무\nv 0 0 0\nv 2 0 0 1 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\nvt 0 0\nvt 1 0.5\n"
    "vn 0 0 1\nusemtl Bark\nf 1/1/1 2/2/1 3/1/1 4/2/1 5/1/1\ng Wire\nl 1 2 -1\np 3\n",
    "shape.mtl": "newmtl Bark\nKd 1 0.5 0.25\nKe 0 0 1\nNs 30\nd 0.5\nmap_Kd -o 0.5 0 -s 2 2 -clamp on sheet.png\n",
    "text.stl": f"solid A\n{_FACET}endsolid A\nsolid B\n{_FACET}endsolid B\n",
    "binary.stl": bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(TRIANGLE), 0),
    "text.ply": _PLY.format("ascii") + "0 0 0 9 9 9\n1 0 0 255 0 0\n0 1 0 0 9 0\n1 1 1 0 0 9\n3 0 1 2\n4 0 1 3 2\n",
    "binary.ply": _PLY.format("binary_little_endian").encode()
    + b"".join(struct.pack("<3f3B", *each, 9, 99, 199) for each in _CORNERS)
    + struct.pack("<B3iB4i", 3, 0, 1, 2, 4, 0, 1, 3, 2),
    "sky.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
    + b"\2\2\0\x08\x88\x80\x04\0\x20\x40\x60\x84\x10\x88\0\x88\x82"
    + b"\x80\x40\x20\x81" * 8,
    "atlas.xml": '<TextureAtlas imagePath="sheet.png">\n<SubTexture name="go 1" x="0" y="0" width="1" height="2"\n'
    'frameX="-1" frameY="0" frameWidth="3" frameHeight="2" rotated="true"/>\n'
    '<sprite n="go 2" x="1" y="0" w="1" h="1"/>\n</TextureAtlas>\n',
    "atlas.json": {
        "frames": {"go 1": _FRAME, "go 2": _FRAME},
        "meta": {"image": "sheet.png", "frameTags": [{"name": "go", "from": 0, "to": 1, "direction": "pingpong"}]},
    },
    "bark.material.json": {
        "format": "greenroom-material",
        "version": 1,
        "base_color": [1, 0.5, 0.25, 1],
        "roughness": 0.5,
        "alpha_mode": "mask",
        "emissive_strength": 2,
        "normal_texture": "sheet.png",
        "base_color_texture": {"image": "sheet.png", "offset": [0.5, 0], "rotation": 30, "scale": [2, 2], "uv_set": 1},
    },
    "glass.material.json": {
        "format": "greenroom-material",
        "version": 1,
        "transmission": 0.9,
        "ior": 1.4,
        "thickness": 0.1,
        "clearcoat": 0.5,
        "sheen_color": [0.5, 0.5, 0],
        "specular": 0.5,
    },
    "wave.material.json": {
        "format": "greenroom-material",
        "version": 1,
        "shader": "wave.glsl",
        "uniforms": {"height": 0.2, "tint": [1, 0, 0], "paper": "sheet.png"},
    },
    "wave.glsl": "uniform float height = 0.1;  // [0, 1] In metres.\nuniform vec3 tint = vec3(1, 0.5, 0);  // [color]\n"
    "uniform sampler2D paper;\n#pragma reach 2 * height\n"
    "void vertex(inout Vertex v) { v.offset.y += height * sin(TIME); }\n"
    "void surface(inout Surface s) { s.color = tint * texture(paper, s.uv).rgb; }\n",
    "run.replay.json": {
        "format": "greenroom-replay",
        "version": 1,
        "scene": "part.scene.json",
        "seed": 7,
        "dt": 0.02,
        "steps": 3,
        "events": [[0, "button", "space", 1], [1, "axis", "move_x", 0.5], [2, "button", "space", 0]],
        "checks": [[3, "0123456789abcdef"]],
    },
}
_ASSETS = {
    "mesh": "shape.obj",
    "material": "bark.material.json",
    "image": "sheet.png",
    "sprite": "atlas.json",
    "tileset": "sheet.png",
    "model": "model.gltf",
}
_PACKED_INDICES = base64.b64decode("4fD////+//IIIP8BDwL/Cg8HTwP/ChwdAHaHVmd4qYZliWiYAWkAAA==")


def write_project(folder):
    for name, content in FILES.items():
        content = json.dumps(content, indent=1) if type(content) is dict else content
        (folder / name).write_bytes(content.encode() if type(content) is str else content)
    OpenEXR.File({}, {"RGB": np.linspace(0, 9, 96, dtype=np.float32).reshape(4, 8, 3)}).write(str(folder / "sky.exr"))
    model = full_model(folder / "model.gltf").load()
    export(model, folder / "model.glb")
    _compressed_model(folder / "packed.gltf")
    _scenes(folder)
    copy_of_version_2(folder / "game")
    shutil.copytree(VERSION_2 / "player", folder / "player")


def _compressed_model(path):
    gltf = Gltf(path)
    data = DracoPy.encode(np.array(_CORNERS, float), np.array([(0, 1, 2), (1, 3, 2)]))
    draco = {"KHR_draco_mesh_compression": {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}}
    gltf.node(mesh=gltf.mesh(gltf.add("accessors", componentType=5126, count=4, type="VEC3"), extensions=draco))
    view = gltf["bufferViews"][index := gltf.view(_PACKED_INDICES)]
    view["extensions"] = {"EXT_meshopt_compression": view | {"byteStride": 4, "count": 18, "mode": "TRIANGLES"}}
    indices = gltf.add("accessors", bufferView=index, componentType=5125, count=18, type="SCALAR")
    sparse = {
        "count": 3,
        "indices": {"bufferView": gltf.view(bytes([0, 1, 2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array(TRIANGLE, "<f4").tobytes())},
    }
    positions = gltf.add("accessors", componentType=5126, count=23, type="VEC3", sparse=sparse)
    gltf.node(mesh=gltf.mesh(positions, indices=indices))
    gltf.write()


def _scenes(folder):
    """Every field of every component is set, so that each gets damaged."""
    chance, part, level = random.Random(1), gr.Scene(), gr.Scene()
    # Overrides are written in the order of their ids, which would make each run another.
    part._graph.id_source.seed(1)
    level._graph.id_source.seed(2)
    part.create("Lid", gr.MeshRenderer()).create("Knob")
    part.create("Base")
    part.save(folder / "part.scene.json")
    level.save(folder / "level.scene.json")
    box = level.instantiate("part.scene.json", "Box", position=(1, 0, 0))
    box["Lid"].get(gr.MeshRenderer).color = "#ff8000"
    box["Lid"].create("Guest", quaternion=box.quaternion, tags=["a"]).shear = (0.1, 0, 0)
    box.add_child(box["Knob"])
    box["Base"].destroy()
    level.instantiate("model.gltf")["Arm"].add(gr.Light3D())
    for name, cls in sorted(BUILT_IN.items()):
        component = level.create(name, position=(0, 0, 0 if cls is gr.Camera else -3)).add(cls())
        for field in class_info(cls).fields.values():
            if isinstance(field.field_type, field_types.AssetType):
                setattr(component, field.name, _ASSETS.get(field.field_type.accepts, ""))
            elif field.name != "enabled":
                # The smallest landscape, and whatever else has a choice of sizes.
                sized = isinstance(field.field_type, field_types.ChoiceType) and type(field.field_type.blank) is int
                setattr(
                    component,
                    field.name,
                    field.field_type.blank if sized else value_for(chance, field.field_type, [box]),
                )
    # Random values would leave these with nothing to draw.
    level["Sprite"].get(gr.Sprite).frame = "go 1"
    level["Sprite"].add(gr.Animator2D(autoplay="go", custom_clips=["back: 1, 0; 12 fps; once"]))
    tiles = level["TileMap"].get(gr.TileMap)
    tiles.tile_size, tiles.margin, tiles.spacing = (1, 1), 0, 0
    level.save()
