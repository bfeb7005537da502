"""A small project in which files name each other in every way that they can."""

import json
import shutil

import PIL.Image

import greenroom as gr
from greenroom.editor.model.scripts import add_script
from greenroom.scene.component_state import state_of

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SPIN = """import greenroom as gr


class Spin(gr.Script):
    speed: float = 1.0
    picture: gr.Asset = ""

    def start(self):
        self.turns = 0

    def update(self, dt):
        self.turns += 1


class Idle(gr.Action): ...
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def picture(path, color="red"):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.new("RGB", (2, 2), color).save(path)
    return path


def move_outside(root, old, new):
    (root / new).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(root / old, root / new)


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def script_of(obj):
    return state_of(obj.components[-1])


def build_project(root):
    write(root / "greenroom.toml", 'name = "art/wood.png"\nfirst_scene = "levels/one.scene.json"  # "art/wood.png"\n')
    wood, rock = picture(root / "art/wood.png"), write(root / "art/rock.obj", f"o Top\n{TRIANGLE}")
    spin = write(root / "code/spin.py", SPIN).as_posix()
    material = {"format": "greenroom-material", "version": 1, "base_color_texture": "../art/wood.png"}
    material["emissive_texture"] = {"image": "../art/wood.png", "scale": [2, 2]}
    oak = write(root / "materials/oak.material.json", json.dumps(material, indent=3))
    prefab = gr.Scene()
    add_script(prefab.create("Lid", gr.MeshRenderer(mesh=f"{rock}#Top", material=oak)), f"{spin}:Spin")
    prefab.save(crate := root / "prefabs/crate.scene.json")
    prefab = gr.Scene()
    prefab.instantiate(crate)
    prefab.save(root / "prefabs/stack.scene.json")
    scene = gr.Scene()
    scene.create("Floor", gr.MeshRenderer(texture=wood), gr.Text(text="../art/wood.png"))
    scene.create("Hero", gr.Actions(classes=[f"{spin}:Idle"]))
    scene.instantiate(rock)
    scene.instantiate(root / "prefabs/stack.scene.json")
    script = scene.instantiate(crate)["Lid"].components[-1]
    script = script.object._graph.host.wake(script)
    script.speed, script.picture = 5.0, wood
    scene.save(root / "levels/one.scene.json")
    replay = {"format": "greenroom-replay", "version": 1, "scene": "../levels/one.scene.json", "steps": 2}
    write(root / "tests/run.replay.json", json.dumps(replay))
    return root
