"""Moving a model that 200 scenes use, in a project of 10,000 files."""

import json
import os
import struct
import tempfile
from pathlib import Path
from unittest.mock import patch

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.moving.carrying import carry_out
from greenroom.editor.model.moving.following import follow_moves
from greenroom.editor.model.moving.planning import plan_move
from greenroom.editor.model.moving.repairing import find_lost

from ..harness import Row, best_ms, budget

_TRIANGLE = "o Trunk\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def _build(root):
    """400 scenes of 200 objects, half of them with 20 uses of the model, among other assets."""
    header = json.dumps({"asset": {"version": "2.0"}, "nodes": [{"name": f"Node {n}"} for n in range(100)]}).encode()
    material = {"format": "greenroom-material", "version": 1, "base_color_texture": "0.png"}
    kinds = {
        ".glb": b"glTF" + struct.pack("<III4s", 2, 0, len(header), b"JSON") + header + bytes(4096),
        ".material.json": json.dumps(material).encode(),
        ".py": b"import greenroom as gr\n" + b"class Spin(gr.Script):\n    speed: float = 1.0\n" * 30,
        ".png": bytes(1024),
    }
    for index in range(9_597):
        suffix = (".png", ".png", ".png", ".glb", ".glb", ".material.json", ".py", ".png")[index % 8]
        (folder := root / f"assets/{index // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"{index % 100}{suffix}").write_bytes(kinds[suffix])
    (root / "greenroom.toml").touch()
    (root / "levels").mkdir()
    for model in ("tree", "rock"):
        (root / f"{model}.obj").write_text(_TRIANGLE)
        scene = gr.Scene()
        for index in range(200):
            if index % 20 == 0:
                scene.instantiate(root / f"{model}.obj")
            else:
                mesh = f"{root}/{model}.obj#Trunk" if index % 20 == 1 else "builtin:sphere"
                scene.create(None, gr.MeshRenderer(mesh=mesh), position=(index, 0, 1))
        scene.save(first := root / f"levels/{model} 0.scene.json")
        for index in range(1, 200):
            (root / f"levels/{model} {index}.scene.json").write_bytes(first.read_bytes())


def measure():
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, GREENROOM_HOME=f"{scratch}/home"):
        _build(root := Path(scratch, "game").resolve())
        project, document = root.as_posix(), Document.open(f"{root}/levels/tree 0.scene.json")
        places = [f"{project}/tree.obj", f"{project}/assets/tree.obj"]

        def move():
            plan = plan_move(project, {places[0]: places[1]})
            carry_out(plan.transaction)
            follow_moves([document], plan.moves, plan.edits)
            assert len(plan.edits) == 200
            places.reverse()

        moving = best_ms(move, 3)
        yield budget("Move a model that 200 scenes use, among 10,000 files", moving / 1000, 2, "s")
        yield Row("Look for every moved file of that project", best_ms(lambda: find_lost(project), 3), "a move", moving)
