"""The scenes that are compared. Each is given a folder for its prefabs, and the corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import greenroom as gr

Triple = tuple[float, float, float]
WALL = 0.2


def matt(color: str) -> gr.Material:
    return gr.Material(base_color=color, roughness=0.9)


def block(parent: Any, name: str, size: Triple, position: Triple, color: str, **shape: Any) -> gr.GameObject:
    made: gr.GameObject = parent.create(name, gr.Solid(size=size, material=matt(color), **shape), position=position)
    return made


def cut(solid: gr.GameObject, name: str, size: Triple, position: Triple, **more: Any) -> None:
    """`position` is in the world."""
    solid.create(name, gr.Solid(size=size, operation="subtract", **more)).world_position = position


def room(scene: gr.Scene, name: str, size: Triple, x: float, z: float, color: str, **faces: Any) -> gr.GameObject:
    """A closed room with these inner measures, and its floor at a height of 0."""
    (width, height, depth), middle = size, (x, size[1] / 2, z)
    shell = block(scene, name, (width + 2 * WALL, height + 2 * WALL, depth + 2 * WALL), middle, color)
    materials = {face: matt(each) if isinstance(each, str) else each for face, each in faces.items()}
    cut(shell, f"{name} inside", size, middle, face_materials=materials)
    return shell


def table(folder: Path) -> Path:
    prefab = gr.Scene()
    wood = {"color": "#b08050", "roughness": 0.7}
    prefab.create("Top", gr.MeshRenderer(**wood), position=(0, 0.73, 0), scale=(1.5, 0.06, 0.9))
    for x, z in ((-0.65, -0.35), (0.65, -0.35), (-0.65, 0.35), (0.65, 0.35)):
        prefab.create(f"Leg {x} {z}", gr.MeshRenderer(**wood), position=(x, 0.35, z), scale=(0.08, 0.7, 0.08))
    prefab.save(path := folder / "table.scene.json")
    return path


def camera(scene: gr.Scene, position: Triple, target: Triple, fov: float = 60) -> None:
    scene.create("Camera", gr.Camera(fov=fov), position=position).look_at(target)


def bare_ground(folder: Path, corpus: Path) -> gr.Scene:
    """A control with nothing to bounce off: it checks that both sides agree on units, cones and materials."""
    scene = gr.Scene()
    scene.root.add(gr.Environment(intensity=0.5))
    block(scene, "Ground", (12, 0.2, 12), (0, -0.1, 0), "#b8b0a0")
    scene.create("Sun", gr.Light3D(intensity=0.7), rotation=(-50, -30, 0))
    scene.create("Lamp", gr.Light3D(kind="point", intensity=2, color="#ff8060"), position=(-2, 1, 0))
    spot = gr.Light3D(kind="spot", intensity=10, inner_angle=15, outer_angle=45, color="#80a0ff")
    scene.create("Spot", spot, position=(2, 2, 1), rotation=(-70, 0, 0))
    camera(scene, (0, 3, 5), (0, 0.5, 0))
    return scene


def window_room(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(exposure=5))
    block(scene, "Ground", (30, 0.2, 30), (0, -0.3, 0), "#8a9070")
    shell = room(scene, "Room", (5, 2.8, 6), 0, 0, "#dcd8d0", bottom="#c0a080")
    cut(shell, "Window", (0.6, 1.5, 2.6), (-2.6, 1.55, -0.8))
    scene.instantiate(table(folder), position=(0.9, 0, -1.7))
    block(scene, "Cupboard", (1.1, 1.9, 0.5), (-1.3, 0.95, -2.75), "#5878a8")
    block(scene, "Sofa", (0.8, 0.5, 1.8), (2.1, 0.25, 0.1), "#b84838")
    scene.instantiate(corpus / "kit/mini-arena/statue.glb", position=(-0.3, 0, -2.3))
    scene.create("Sun", gr.Light3D(intensity=5, color="#fff4e0"), rotation=(-38, -75, 0))
    camera(scene, (1.2, 1.5, 2.7), (-0.4, 1.1, -3))
    return scene


def colored_box(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(exposure=1.2))
    room(scene, "Box", (3, 3, 5), 0, 1, "#d8d8d8", left="#d03828", right="#38b040")
    block(scene, "Tall", (0.85, 1.7, 0.85), (-0.55, 0.85, -0.6), "#d8d8d8").rotation.y = 20
    block(scene, "Short", (0.85, 0.85, 0.85), (0.6, 0.425, 0.3), "#d8d8d8").rotation.y = -18
    glow = gr.MeshRenderer(color="#000000", emissive="#fff0d8", emissive_strength=7)
    scene.create("Panel", glow, position=(0, 2.97, -0.2), scale=(1.1, 0.04, 1.1))
    scene.create("Lamp", gr.Light3D(kind="point", intensity=2, color="#d8e4ff"), position=(0.7, 1.9, 1.6))
    camera(scene, (0, 1.5, 3.4), (0, 1.45, 0), 55)
    return scene


def courtyard(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(exposure=1.2))
    block(scene, "Ground", (40, 0.2, 40), (0, -0.1, 0), "#b8b0a0")
    house = block(scene, "House", (16, 6, 16), (0, 3, 0), "#e0d0b0")
    cut(house, "Yard", (10, 7, 10), (0, 3, 0), face_materials={"right": matt("#c86040")})
    cut(house, "Gate", (2.4, 3.2, 4), (-1.5, 1.5, -6.5), shape="arch", thickness=0)
    cut(house, "Porch", (2.4, 2.7, 5), (-6, 1.25, -1))
    for x in (-3, 0, 3):
        cut(house, f"Window {x}", (1, 1.3, 0.8), (x, 4.4, -5))
    block(scene, "Stairs", (1.4, 2, 3.5), (4.3, 1, -3.25), "#d0c8b8", shape="stairs")
    scene.instantiate(table(folder), position=(-2.2, 0, -0.5))
    scene.instantiate(corpus / "kit/mini-arena/tree.glb", position=(1.5, 0, -2.5), scale=(1.8, 1.8, 1.8))
    scene.create("Sun", gr.Light3D(intensity=3.5, color="#fff4e0"), rotation=(-48, -60, 0))
    camera(scene, (0.5, 1.7, 4.6), (-0.3, 2.2, -5), 65)
    return scene


def corridor(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(exposure=2))
    near = room(scene, "Near room", (5, 2.8, 4), 0, 0, "#d8d4c8", bottom="#a89078", left="#5888b0")
    passage = room(scene, "Corridor", (1.8, 2.8, 4), 0.6, -4.4, "#d8d4c8", bottom="#a04838")
    far = room(scene, "Far room", (5, 2.8, 4), 0, -8.8, "#d8c070")
    for index, (shell, z) in enumerate(((near, -2.2), (passage, -2.2), (passage, -6.6), (far, -6.6))):
        cut(shell, f"Doorway {index}", (1.4, 2.2, 1), (0.6, 1.1, z))
    lamp = gr.Scene()
    spot = gr.Light3D(kind="spot", intensity=22, inner_angle=25, outer_angle=50, color="#fff0dc")
    lamp.create("Spot", spot, position=(0, -0.15, 0), rotation=(-90, 0, 0))
    lamp.create("Fitting", gr.MeshRenderer(mesh="builtin:cylinder", color="#404040"), scale=(0.2, 0.1, 0.2))
    lamp.save(path := folder / "spot.scene.json")
    for x, z in ((-1.2, -0.8), (1.4, 0.4), (0.6, -4.4), (0.2, -9)):
        scene.instantiate(path, position=(x, 2.75, z))
    scene.instantiate(table(folder), position=(-1.5, 0, -1.3))
    scene.instantiate(corpus / "kit/mini-arena/statue.glb", position=(0.7, 0, -9.6), scale=(1.4, 1.4, 1.4))
    camera(scene, (0.9, 1.5, 1.8), (-0.1, 1.15, -3), 65)
    return scene


def arcade(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(sky_color="#5068a8", horizon_color="#e8a878", ground_color="#504848", exposure=2.5))
    block(scene, "Ground", (40, 0.2, 40), (0, -0.1, 0), "#b0a898")
    block(scene, "Wall", (0.4, 4, 18), (2.2, 2, -5), "#d8c8a8")
    block(scene, "Roof", (4.2, 0.3, 18), (0.3, 4.15, -5), "#d8d0c0")
    bay = gr.Scene()
    pier = block(bay, "Pier", (3, 4, 0.5), (0, 2, 0), "#d8c8a8")
    cut(pier, "Arch", (2.2, 3.4, 1), (0, 1.6, 0), shape="arch", thickness=0)
    bay.save(path := folder / "bay.scene.json")
    for index in range(6):
        scene.instantiate(path, position=(-1.55, 0, 2.5 - 3 * index), rotation=(0, 90, 0))
    block(scene, "Bench", (0.5, 0.45, 2), (1.7, 0.225, -2), "#487858")
    scene.instantiate(corpus / "kit/mini-arena/weapon-rack.glb", position=(1.2, 0, -6), scale=(2, 2, 2))
    scene.create("Lantern", gr.Light3D(kind="point", intensity=1.5, color="#ffc880"), position=(0.3, 3.2, -8))
    scene.create("Sun", gr.Light3D(intensity=2, color="#ffb070"), rotation=(-14, -60, 0))
    camera(scene, (0.8, 1.6, 3), (-0.6, 1.8, -8), 62)
    return scene


def mirror_room(folder: Path, corpus: Path) -> gr.Scene:
    scene = gr.Scene()
    scene.root.add(gr.Environment(exposure=3.5))
    floor = gr.Material(base_color="#807870", roughness=0.15)
    shell = room(scene, "Room", (5, 3, 6), 0, 0, "#d8d4cc", bottom=floor, left="#c05038", front="#3868b0")
    cut(shell, "Skylight", (1.6, 0.6, 2), (0.6, 3.1, -0.5))
    ball = gr.MeshRenderer(mesh="builtin:sphere", color="#f0f0f0", metallic=1, roughness=0.05)
    scene.create("Ball", ball, position=(-0.7, 0.65, -0.6), scale=(1.3, 1.3, 1.3))
    brass = gr.MeshRenderer(mesh="builtin:cylinder", color="#e8c060", metallic=1, roughness=0.35)
    scene.create("Drum", brass, position=(1.2, 0.55, -0.5), scale=(0.8, 1.1, 0.8))
    scene.instantiate(table(folder), position=(0.6, 0, -2.3))
    scene.instantiate(corpus / "kit/mini-arena/statue.glb", position=(-1.8, 0, -2.3), scale=(1.4, 1.4, 1.4))
    scene.create("Lamp", gr.Light3D(kind="point", intensity=2.5, color="#fff0dc"), position=(-0.8, 2.3, 1.2))
    scene.create("Sun", gr.Light3D(intensity=3), rotation=(-62, 25, 0))
    camera(scene, (0.3, 1.4, 2.7), (-0.1, 0.9, -2))
    return scene


Builder = Callable[[Path, Path], gr.Scene]
SETTLED: dict[str, Builder] = {each.__name__: each for each in (bare_ground, window_room, colored_box, courtyard)}
HELD_OUT: dict[str, Builder] = {each.__name__: each for each in (corridor, arcade, mirror_room)}
"""Nothing is tuned on these."""
