"""Small animated models and sprite sheets, written by the tests that need them."""

import base64
import json

import numpy as np
import PIL.Image


def write_model(path, nodes, clips):
    """`nodes` are glTF's. A clip is a list of (node, path, times, values) with, last, an optional interpolation."""
    data, views, accessors = b"", [], []

    def accessor(values, kind):
        nonlocal data
        array = np.array(values, np.float32)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        accessors.append({"bufferView": len(views) - 1, "componentType": 5126, "count": len(array), "type": kind})
        data += array.tobytes()
        return len(accessors) - 1

    animations = []
    for name, tracks in clips.items():
        samplers = [
            {
                "input": accessor(times, "SCALAR"),
                "output": accessor(values, "VEC4" if target == "rotation" else "VEC3"),
                "interpolation": (*kind, "LINEAR")[0],
            }
            for _, target, times, values, *kind in tracks
        ]
        channels = [{"sampler": at, "target": {"node": each[0], "path": each[1]}} for at, each in enumerate(tracks)]
        animations.append({"name": name, "samplers": samplers, "channels": channels})
    children = {child for node in nodes for child in node.get("children", ())}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [index for index in range(len(nodes)) if index not in children]}],
        "nodes": nodes,
        "animations": animations,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    path.write_text(json.dumps(model))
    return path


def write_robot(folder):
    """Arm rests at (0, 0, 7). "slide" takes x from 0 to 2 in 2 s; "lift" y from 0 to 4 in 1 s; "wave" turns Hand."""
    half = 0.5**0.5
    return write_model(
        folder / "robot.gltf",
        [{"name": "Arm", "translation": [0, 0, 7], "children": [1]}, {"name": "Hand", "translation": [1, 0, 0]}],
        {
            "slide": [(0, "translation", [0, 2], [[0, 0, 0], [2, 0, 0]])],
            "lift": [(0, "translation", [0, 1], [[0, 0, 0], [0, 4, 0]])],
            "wave": [(1, "rotation", [0, 0.5], [[0, 0, 0, 1], [0, half, 0, half]])],
        },
    )


def write_grid(path, columns=4, rows=2, side=8):
    """Frame n is filled with the red value 10 n."""
    reds = np.arange(columns * rows, dtype=np.uint8).reshape(rows, columns).repeat(side, 0).repeat(side, 1) * 10
    PIL.Image.fromarray(np.dstack([reds, reds * 0 + 128, reds * 0 + 255])).save(path)
    return path


def run(scene, seconds):
    for _ in range(round(seconds * 60)):
        scene.step()
