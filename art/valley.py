"""Makes scenes/valley, all but its script and its water material: python art/valley.py"""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import PIL.Image
from pyglm import glm
from valley_kit import Floats, Triple, rng, write_kit

import greenroom as gr
from greenroom.features.landscape.noise import noise

FOLDER = Path(__file__).resolve().parents[1] / "scenes" / "valley"
KIT = FOLDER / "kit"
RESOLUTION, SPACING = 513, 1.75
CAMP_HEIGHT = 5.0
"""The camp is at the origin, and the lake's surface at a height of 0."""
TREES, ROCKS = 3000, 160
X, Z = np.meshgrid(*[(np.arange(RESOLUTION) - RESOLUTION // 2) * SPACING] * 2)


def ramp(values: Floats, start: float, end: float) -> Floats:
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def bumps(size: float, seed: int, octaves: int = 3, x: Floats = X, z: Floats = Z) -> Floats:
    return noise((0.8 * x + 0.6 * z) / size, (0.8 * z - 0.6 * x) / size, seed, octaves)


def shape() -> Floats:
    x, z = X + 35 * bumps(130, 1), Z + 35 * bumps(130, 2)
    outward = np.hypot((x + 15 - 25 * np.sin(z / 90)) / 270, (z + 10) / 370)
    ridges = sum((1 - 1.6 * np.abs(bumps(190 / 2**each, 3 + each, 1, x, z))) / 2.1**each for each in range(5)) / 1.85
    lake = np.hypot((X + 14 + 16 * bumps(45, 11)) / 58, (Z + 92 + 16 * bumps(45, 12)) / 78)
    foothills = 24 * ramp(outward, 0.15, 0.8) * (1 + bumps(110, 10)) * ramp(lake, 0.7, 2.8)
    mountains = ramp(outward, 0.45, 1.08) * (38 + 112 * np.maximum(ridges, 0) ** 1.7)
    heights = 6 + 4 * bumps(60, 9) + foothills + mountains
    heights += (-4 - heights) * ramp(lake, 1.3, 0.55)
    heights += (CAMP_HEIGHT - heights) * ramp(np.hypot(X, Z - 2), 26, 7)
    # In steps of 256 times the least, which leaves one byte of each height zero for the file to pack away.
    return np.round(heights / 0.0256) * 0.0256


def from_trail(x: Floats, z: Floats) -> Floats:
    """It runs from the shore through the camp, and up the valley."""
    return np.abs(x - 9 * np.sin(z / 21) * ramp(np.abs(z), 0, 25) + 0.06 * z) + np.maximum(np.abs(z - 90) - 125, 0)


def paint(heights: Floats, slope: Floats) -> Floats:
    earth = np.maximum.reduce(
        [ramp(heights, 1.3, 0.4), ramp(from_trail(X, Z), 2.2, 0.5) * 0.9, ramp(np.hypot(X, Z), 5.5, 2.5)]
    )
    rock = np.maximum(ramp(slope + 0.2 * bumps(18, 20), 0.62, 0.85), ramp(heights + 22 * bumps(40, 21), 62, 80))
    snow = ramp(heights + 26 * bumps(35, 22) - 26 * slope, 72, 80)
    grass = (1 - earth) * (1 - rock) * (1 - snow)
    return np.round(np.dstack([grass, earth * (1 - rock), rock * (1 - snow), snow]) * 12)


def prefab(name: str, collider: gr.Collider3D) -> Path:
    scene = gr.Scene()
    scene.root.name = name
    scene.root.add(gr.MeshRenderer(mesh=KIT / f"{name.lower()}.ply", roughness=1))
    scene.root.add(collider)
    scene.save(path := KIT / f"{name.lower()}.scene.json")
    return path


def scatter(land: gr.Landscape, chances: Floats, count: int) -> Iterator[Triple]:
    """Places on the ground, one at most in any square of two by two points."""
    odds = chances[:-1:2, :-1:2].ravel()
    for index in np.sort(rng.choice(len(odds), count, replace=False, p=odds / odds.sum())):
        x, z = (round(each[:-1:2, :-1:2].flat[index] + rng.uniform(0, SPACING), 1) for each in (X, Z))
        yield x, round(land.height_at(x, z), 2), z


def plant(scene: gr.Scene, land: gr.Landscape, heights: Floats, slope: Floats) -> None:
    def trunk(radius: float) -> gr.Collider3D:
        return gr.Collider3D(shape="capsule", radius=radius, height=5, center=(0, 1.5, 0), collides_with=["hiker"])

    pine, birch = prefab("Pine", trunk(0.3)), prefab("Birch", trunk(0.2))
    rock = prefab("Rock", gr.Collider3D(shape="mesh", collides_with=["hiker"]))
    view = (Z < 30) & (Z > -60) & (np.abs(X + 4) < 20 - Z * 0.55)
    clear = (heights > 1.2) & (from_trail(X, Z) > 5) & (np.hypot(X + 6, Z - 3) > 22)
    woods = ramp(bumps(70, 30), -0.2, 0.25) + 0.04 + ramp(np.hypot(X, Z), 60, 25) * 0.6
    chances = woods * (clear & ~view) * ramp(slope, 0.85, 0.6) * ramp(heights, 66, 45) * (1.2 - ramp(Z, 40, 200))
    forest, stones = scene.create("Forest"), scene.create("Rocks")

    def put(parent: gr.GameObject, source: Path, place: Triple, size: float) -> None:
        parent.instantiate(source, position=place, rotation=(0, int(rng.integers(360)), 0), scale=[round(size, 2)] * 3)

    for place in scatter(land, chances, TREES):
        put(forest, birch if rng.random() < 0.55 - place[1] / 36 else pine, place, rng.uniform(0.75, 1.4))
    near = (heights > -0.4) & (from_trail(X, Z) > 4) & (np.hypot(X, Z) > 9) & (slope < 0.6)
    for place in scatter(land, near * (1 + 4 * (heights < 1)) / (900 + X * X + Z * Z) ** 1.5, ROCKS):
        put(stones, rock, place, 0.3 + 1.5 * rng.random() ** 3)


def model(parent: gr.GameObject, name: str, mesh: str, solid: bool = False, **place: Any) -> None:
    obj = parent.create(name, gr.MeshRenderer(mesh=KIT / f"{mesh}.ply", roughness=1), **place)
    if solid:
        obj.add(gr.Collider3D(shape="mesh", collides_with=["hiker"]))


def light_fire(fire: gr.GameObject, hiking: ModuleType) -> None:
    for index in range(10):
        x, z = np.round(0.72 * np.array([np.cos(index * 0.628), np.sin(index * 0.628)]), 2)
        model(fire, f"Stone {index + 1}", "rock", position=(x, 0.05, z), rotation=(0, 70 * index, 0), scale=[0.19] * 3)
    for index in range(5):
        x, z = np.round(0.2 * np.array([np.sin(index * 1.257), np.cos(index * 1.257)]), 2)
        place = {"position": (x, 0.22, z), "rotation": (-42, 72 * index, 0), "scale": (0.3, 0.38, 0.3)}
        model(fire, f"Firewood {index + 1}", "log", **place)
    fire.add(gr.Collider3D(shape="capsule", radius=0.7, height=3, collides_with=["hiker"]))
    burning = {"prewarm": True, "lifetime_variation": 0.4, "speed_variation": 0.4, "size_variation": 0.4}
    puffs = {"texture": KIT / "puff.png", "random_rotation": True}
    flames = gr.ParticleSystem(
        rate=70, radius=0.24, angle=0, lifetime=1, speed=0.8, gravity=(0.15, 1.9, 0), size=0.65, spin=90, order=1,
        size_over_life=[(0, 0.6), (0.2, 1), (1, 0.15)], **burning, **puffs,
        color_over_life=[(0, "#ffe07000"), (0.1, "#ffd040"), (0.45, "#ff9010"), (0.8, "#e04a08d0"), (1, "#80200000")],
    )  # fmt: skip
    heart = gr.ParticleSystem(
        rate=20, radius=0.14, angle=0, lifetime=0.6, speed=0.9, size=0.6, order=2, color="#ffc050", blend="additive",
        size_over_life=[(0, 1), (1, 0.3)], brightness=1.5, **burning,
    )  # fmt: skip
    embers = gr.ParticleSystem(
        rate=14, radius=0.25, angle=25, lifetime=2.4, speed=2.2, gravity=(0.4, 0.2, 0), drag=0.6, size=0.045, order=2,
        stretch=0.03, color=(1, 0.55, 0.15), blend="additive", brightness=8, **burning,
    )  # fmt: skip
    smoke = gr.ParticleSystem(
        rate=7, radius=0.15, angle=9, lifetime=7, speed=1.1, gravity=(0.1, 0.03, -0.03), size=2.8, spin=20,
        size_over_life=[(0, 0.2), (1, 1)], **burning, **puffs,
        color_over_life=[(0, (0.4, 0.37, 0.35, 0)), (0.15, (0.55, 0.53, 0.52, 0.3)), (1, (0.8, 0.8, 0.82, 0))],
    )  # fmt: skip
    for name, particles in (("Flames", flames), ("Heart", heart), ("Embers", embers), ("Smoke", smoke)):
        fire.create(name, particles, position=(0, 1 if particles is smoke else 0.25, 0))
    glow = gr.Light3D(kind="point", color=(1, 0.66, 0.3), intensity=9, range=9, shadows=False)
    fire.create("Glow", glow, hiking.Flicker(intensity=9), position=(0, 1, 0))


def pitch_camp(scene: gr.Scene, land: gr.Landscape, hiking: ModuleType) -> None:
    camp = scene.create("Camp", position=(0, land.height_at(0, 0), 0))
    light_fire(camp.create("Campfire"), hiking)
    model(camp, "Tent", "tent", True, position=(4.3, 0, -1.6), rotation=(0, 122, 0))
    model(camp, "Seat 1", "log", True, position=(-2.1, 0.17, -0.8), rotation=(90, -20, 0))
    model(camp, "Seat 2", "log", True, position=(0.7, 0.17, -2.2), rotation=(90, 75, 0))
    marks = [("Scorch", "scorch", 0, 0, 3.4)]
    for index, (x, z) in enumerate([(4.6, 4), (-6.5, 1), (-5, 6), (8, 1.5), (-7, -5), (3, 9), (6, -7), (-4, 13)]):
        marks.append((f"Flowers {index + 1}", "flowers", x, z, 4))
    for name, picture, x, z, width in marks:
        decal = gr.Decal(texture=KIT / f"{picture}.png", size=(width, width, 2), roughness=1, only_on=land.object)
        camp.create(name, decal, rotation=(-90, int(rng.integers(360)), 0)).world_position = x, land.height_at(x, z), z


def add_hiker(scene: gr.Scene, land: gr.Landscape, hiking: ModuleType) -> None:
    capsule = gr.Collider3D(shape="capsule", radius=0.3, height=1.8, center=(0, 0.9, 0), group="hiker")
    place = (-1.7, round(land.height_at(-1.7, 1.9), 3) + 0.01, 1.9)
    hiker = scene.create_actor("Hiker", capsule, gr.Body(gravity=20), position=place, rotation=(0, -25, 0))

    def part(parent: gr.GameObject, name: str, mesh: str, color: str, position: Triple, scale: Triple) -> gr.GameObject:
        looks = gr.MeshRenderer(mesh=f"builtin:{mesh}", color=color, roughness=0.9)
        return parent.create(name, looks, position=position, scale=scale)

    part(hiker, "Jacket", "cylinder", "#c8372d", (0, 1.13, 0), (0.42, 0.52, 0.3))
    part(hiker, "Shoulders", "sphere", "#c8372d", (0, 1.38, 0), (0.5, 0.24, 0.31))
    part(hiker, "Head", "sphere", "#e3b08a", (0, 1.62, 0), (0.26, 0.28, 0.26))
    part(hiker, "Hat", "sphere", "#6d5333", (0, 1.72, 0), (0.27, 0.22, 0.27))
    part(hiker, "Brim", "cylinder", "#6d5333", (0, 1.7, 0), (0.46, 0.02, 0.46))
    part(hiker, "Pack", "cube", "#2f6f8f", (0, 1.16, 0.22), (0.32, 0.4, 0.2))
    part(hiker, "Bedroll", "cylinder", "#e5c15a", (0, 1.43, 0.23), (0.15, 0.44, 0.15)).rotation.z = 90
    limbs = []
    for side, x in (("Left", -1), ("Right", 1)):
        leg = hiker.create(f"{side} hip", position=(0.1 * x, 0.9, 0))
        part(leg, f"{side} leg", "cylinder", "#39404f", (0, -0.39, 0), (0.17, 0.8, 0.18))
        part(leg, f"{side} boot", "cube", "#4a3322", (0, -0.83, -0.04), (0.16, 0.14, 0.28))
        arm = hiker.create(f"{side} shoulder", position=(0.25 * x, 1.4, 0), rotation=(0, 0, 7 * x))
        part(arm, f"{side} arm", "cylinder", "#c8372d", (0, -0.25, 0), (0.12, 0.5, 0.12))
        part(arm, f"{side} hand", "sphere", "#e3b08a", (0, -0.54, 0), (0.11, 0.13, 0.11))
        limbs += [leg, arm][::x]
    orbit = hiking.Orbit(target=hiker, ground=land.object, distance=8.5, height=2.5)
    camera = scene.create("Camera", gr.Camera(fov=54, near=0.3, far=2500), orbit, rotation=(-1, -6, 0))
    behind = glm.mat3_cast(camera.world_quaternion) * glm.dvec3(0, 0, orbit.distance)
    camera.position = np.round(hiker.position + behind + (0, orbit.height, 0), 3)
    hiker.add(hiking.Hiker(footprint=KIT / "footprint.png", camera=camera, limbs=limbs))


def add_sky(scene: gr.Scene) -> None:
    sky = gr.Environment(
        sky_color="#5f92d6", horizon_color="#cfdbe6", ground_color="#66704f", intensity=0.95, fog_color="#b4c6de",
        fog_density=0.0006, fog_start=30, bloom=0.25, shadow_distance=420, indirect_light=True, ambient_occlusion=True,
    )  # fmt: skip
    above = scene.create("Sky", sky)
    above.create("Sun", gr.Light3D(color="#ffe2b8", intensity=3.8), position=(0, 30, 0), rotation=(-27, -68, 0))
    for index in range(18):
        angle, far, size = index * 2.4 + 0.3, rng.uniform(520, 800), int(rng.integers(28, 52))
        place = np.round((far * np.sin(angle), rng.uniform(210, 290), -far * np.cos(angle)))
        looks = gr.MeshRenderer(
            mesh=KIT / "cloud.ply", color="#a8a8a8", roughness=1, emissive="#dcdde4", cast_shadows=False
        )
        turn = (0, round(-np.degrees(angle)) % 360, 0)
        above.create(f"Cloud {index + 1}", looks, position=place, rotation=turn, scale=[size] * 3)


def main() -> None:
    write_kit(KIT)
    sys.path.insert(0, str(FOLDER))
    import hiking

    scene = gr.Scene()
    scene.root.name = "Valley"
    land = gr.Landscape(resolution=RESOLUTION, spacing=SPACING, group="ground")
    for layer, (name, tile) in enumerate((("grass", 7), ("earth", 5), ("rock", 45), ("snow", 30))):
        setattr(land, f"texture_{layer}", KIT / f"{name}.jpg")
        setattr(land, f"tile_{layer}", tile)
    heights = shape()
    slope = np.hypot(*np.gradient(heights, SPACING))
    land.set_heights(heights)
    land.set_weights(paint(heights, slope))
    scene.create("Ground", land)
    water = gr.MeshRenderer(mesh="builtin:plane", material=KIT / "water.material.json")
    scene.create("Lake", water, position=(-14, 0, -92), scale=(170, 1, 210))
    add_sky(scene)
    add_hiker(scene, land, hiking)
    pitch_camp(scene, land, hiking)
    plant(scene, land, heights, slope)
    keys = "WASD walk   Shift run   Space jump   Drag or Q E look"
    hint = scene.create("Keys", gr.Text(text=keys, size=17, anchor="bottom", reference_height=720, outline=0.08))
    scene.save(FOLDER / "valley.scene.json")
    hint.active = False
    picture = PIL.Image.fromarray(gr.render(scene, size=(1280, 720)).color[..., :3])
    picture.resize((640, 360), PIL.Image.Resampling.LANCZOS).save(FOLDER / "preview.jpg", quality=90)


if __name__ == "__main__":
    main()
