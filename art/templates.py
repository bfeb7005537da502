"""Makes the scenes, art and previews in editor/model/templates, all but their tests: python art/templates.py"""

import json
from pathlib import Path
from typing import Any

from template_art import write_backdrops, write_checks, write_hero_model, write_hero_sheet, write_tiles

import greenroom as gr
from greenroom.editor.features.controllers.setting_up import build_player
from greenroom.editor.model.document import Document

FOLDER = Path(__file__).resolve().parents[1] / "editor" / "model" / "templates"
LAWN, SAND, STONE, CLAY, TEAL, GOLD = "#8cbf62", "#f3dfb8", "#c9c5c0", "#e0825c", "#3fb3b0", "#ffc94a"
corner = gr.SplinePoint.corner


def block(parent: Any, name: str, at: Any, size: Any, color: str = SAND, turn: float = 0, **solid: Any) -> Any:
    """A Solid, placed by the middle of its base."""
    middle = at[0], at[1] + size[1] / 2, at[2]
    return parent.create(name, gr.Solid(size=size, color=color, **solid), position=middle, rotation=(0, turn, 0))


def cut(wall: gr.GameObject, name: str, at: Any, size: Any, **solid: Any) -> None:
    """An opening, placed by the middle of its base in the scene's space."""
    opening = wall.create(name, gr.Solid(size=size, operation="subtract", **solid))
    opening.world_position = at[0], at[1] + size[1] / 2, at[2]


def hint(scene: gr.Scene, text: str) -> None:
    scene.create("Hint", gr.Text(text=text, anchor="bottom", size=20, outline=0.1, reference_height=720))


def platform(scene: gr.Scene, name: str, start: Any, way: Any, *looks: gr.Component) -> gr.GameObject:
    path = scene.create(f"{name} path", gr.Spline(points=[corner((0, 0, 0)), corner(way)]), position=start)
    return path.create(name, *looks, gr.PathFollower(speed=2.5, acceleration=4, wait=1.2))


def island(folder: Path) -> gr.Scene:
    """What both 3D templates stand on: a lawn in the sky, with trees."""
    plain = {"format": "greenroom-material", "version": 1, "roughness": 0.9, "metallic": 0}
    (folder / "art" / "plain.material.json").write_text(json.dumps(plain, indent=2) + "\n")
    write_checks(folder / "art" / "checks.png")
    checks = plain | {"base_color_texture": "checks.png"}
    (folder / "art" / "checks.material.json").write_text(json.dumps(checks, indent=2) + "\n")
    paint = {"material": folder / "art" / "plain.material.json"}
    scene, haze = gr.Scene(), "#d5e9f5"
    sky = {"sky_color": "#86b4e6", "horizon_color": haze, "ground_color": "#9cc6e4"}
    scene.create("Sky", gr.Environment(**sky, indirect_light=True, ambient_occlusion=True, shadow_distance=50))
    scene.create("Sun", gr.Light3D(color="#fff1dc", intensity=2.8), position=(0, 12, 0), rotation=(-48, 38, 0))
    block(scene, "Lawn", (0, -0.3, 0), (30, 0.3, 30), LAWN, shape="cylinder", segments=48)
    block(scene, "Cliff", (0, -3, 0), (29.4, 2.7, 29.4), "#b08a63", shape="cylinder", segments=11, **paint)
    trees = scene.create("Trees")
    for number, (x, z, size) in enumerate(
        [(-10, 3, 1), (-11, -4, 1.3), (-7, 9, 1.1), (11, 5, 1.2), (7.5, -10.5, 1.4)], 1
    ):
        round_ = {"shape": "cylinder", "segments": 7, **paint}
        trunk = block(trees, f"Tree {number}", (x, 0, z), (0.45, 2.4 * size, 0.45), "#8a5f41", **round_)
        leaves = gr.Solid(shape="sphere", size=(2.8 * size,) * 3, segments=8, color="#4f9f5a", **paint)
        trunk.create(f"Crown {number}", leaves, position=(0, 2.1 * size, 0))
    return scene


def win_at(scene: gr.Scene, goal: gr.GameObject) -> None:
    """A message that shows when the player enters the goal's trigger."""
    words = gr.Text(text="You win!", anchor="center", size=72, color=GOLD, bold=True, outline=0.1)
    words.offset, words.reference_height = (0, -150), 720
    message = scene.create("Win message", words)
    message.active = False
    show = {"type": "activate", "target": message}
    goal.add(gr.Reactions()).add({"type": "enter", "tag": "player"}, show, once=True)


def beacon(scene: gr.Scene, at: Any) -> None:
    glow = gr.MeshRenderer(color=GOLD, emissive=GOLD, emissive_strength=0.6, roughness=0.3)
    trigger = gr.Collider3D(shape="sphere", radius=1.5, solid=False)
    win_at(scene, scene.create("Goal", glow, trigger, position=at, rotation=(45, 0, 35), scale=0.6))


def crates(scene: gr.Scene, x: float, z: float) -> None:
    for number, (dx, y) in enumerate([(-0.45, 0.4), (0.45, 0.4), (0, 1.2)], 1):
        look = gr.MeshRenderer(color=("#d9a55f", "#c8914c", "#e3b673")[number - 1], roughness=0.8)
        scene.create(f"Crate {number}", look, gr.Collider3D(), gr.RigidBody(mass=8), position=(x + dx, y, z), scale=0.8)


def third_person(folder: Path) -> gr.Scene:
    scene = island(folder)
    block(scene, "Gate", (0, 0, 2), (4.4, 4.2, 0.8), CLAY, shape="arch", thickness=0.6)
    block(scene, "Stairs", (0, 0, -4), (3, 2, 4), STONE, shape="stairs")
    block(scene, "Terrace", (0, 0, -9), (8, 2, 6))
    block(scene, "Ramp", (-6.5, 0, -8), (3, 2, 5), STONE, -90, shape="ramp")
    for number, (x, z, high) in enumerate([(6, 1, 0.7), (7.5, -2.2, 1.4), (6, -5.3, 2)], 1):
        block(scene, f"Step {number}", (x, 0, z), (2, high, 2), CLAY, shape="cylinder")
    platform(scene, "Ferry", (0, 1.85, -13.5), (0, 1.5, -7), gr.Solid(size=(3, 0.3, 3), color=TEAL, mapping="object"))
    block(scene, "Tower", (0, -3, -25), (6, 6.5, 6))
    block(scene, "Shrine", (0, 3.5, -26), (3.4, 3.6, 0.6), CLAY, shape="arch", thickness=0.45)
    beacon(scene, (0, 5, -26))
    crates(scene, -4.5, 3)
    write_hero_model(folder / "art" / "hero.glb")
    build_player(player := scene.create_actor("Player", position=(0, 0, 8)), "Third person")
    player["Figure"].destroy()
    player.instantiate(folder / "art" / "hero.glb", "Hero", rotation=(0, 180, 0))
    controller = player.require(gr.PlayerController)
    controller.front, controller.respawn_below = "-z", -15
    hint(scene, "WASD: move    Mouse: look    Space: jump    Shift: run    Esc: free the mouse")
    return scene


def first_person(folder: Path) -> gr.Scene:
    scene = island(folder)
    house = block(scene, "House", (0, -0.2, -4), (10, 3.6, 8))
    house.require(gr.Solid).hollow(0.25)
    cut(house, "Door", (0, 0.05, -0.1), (1.6, 2.5, 0.6), shape="arch", thickness=0)
    for name, x in (("Left", -3), ("Right", 3)):
        cut(house, f"{name} window", (x, 1.1, -0.1), (1.6, 1.3, 0.6))
    cut(house, "Side window", (4.9, 1.1, -3), (0.6, 1.3, 2.4))
    cut(house, "Stairwell", (-0.6, 3, -6.9), (5.2, 0.6, 1.7))
    block(scene, "Stairs", (-0.6, 0, -6.9), (1.7, 3.4, 5.2), CLAY, 90, shape="stairs")
    block(scene, "Table", (-3, 0.05, -2.5), (1.6, 0.8, 1.6), TEAL, shape="cylinder")
    lamp = gr.Light3D(kind="point", color="#ffd9a8", intensity=9, range=9, shadows=False)
    scene.create("Lamp", lamp, position=(0, 2.2, -3.5))
    block(scene, "Parapet", (0, 3.4, -0.1), (10.4, 0.5, 0.6), CLAY)
    block(scene, "Left parapet", (-4.9, 3.4, -4.3), (0.6, 0.5, 7.8), CLAY)
    block(scene, "Path", (0, 0, 5), (2, 0.04, 10), STONE)
    platform(scene, "Ferry", (6.5, 3.25, -4), (7, 1.5, 0), gr.Solid(size=(3, 0.3, 3), color=TEAL, mapping="object"))
    block(scene, "Tower", (17.5, -3, -4), (5, 7.9, 5))
    block(scene, "Shrine", (18.5, 4.9, -4), (3.4, 3.6, 0.6), CLAY, 90, shape="arch", thickness=0.45)
    beacon(scene, (18.5, 6.4, -4))
    crates(scene, 3.6, 3)
    build_player(player := scene.create_actor("Player", position=(0, 0.04, 9.5)), "First person")
    player.require(gr.PlayerController).respawn_below = -15
    hint(scene, "WASD: move    Mouse: look    Space: jump    Shift: run    Esc: free the mouse")
    return scene


LEVEL = """
..............................................F...
..............................................|...
...........................................*..|.o.
.........................................#########
..............---........................#########
......................................--.#########
..........---.....*.o....................#########
.................######...............--.#########
.o...*..BB.......######........*.o.......#########
##############...######.......####################
##############...######.......####################
##############...######.......####################
##############...######.......####################
"""


def two_d(folder: Path) -> gr.Scene:
    art, scene = folder / "art", gr.Scene()
    write_tiles(art / "tiles.png")
    write_hero_sheet(art / "hero.png")
    write_backdrops(art)
    pixels: dict[str, Any] = {"pixels_per_unit": 16, "crisp": True}
    scene.create("Sky", gr.Environment(background="color", background_color="#a5dcf5"))
    backdrop = scene.create("Backdrop")
    for order, (name, image, tint, parallax, x, y) in enumerate(
        [
            ("Clouds", "clouds", "#ffffff", 0.1, 0, 3.8),
            ("Far hills", "hills", "#8fc5dc", 0.2, 7, -3.5),
            ("Near hills", "hills", "#7dbba8", 0.45, 0, -4),
        ],
        -30,
    ):
        look = gr.Sprite(image=art / f"{image}.png", tint=tint, endless="x", parallax=(parallax,) * 2, **pixels)
        look.order = order
        backdrop.create(name, look, position=(x, y, 0))
    ground = scene.create("Ground").add(gr.TileMap(tileset=art / "tiles.png", one_way_tiles=[3]))
    plants = scene.create("Decoration").add(gr.TileMap(tileset=art / "tiles.png", collision="none", order=-11))
    rows = LEVEL.split()[::-1]
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark in "#-B":
                is_buried = mark == "#" and rows[y + 1][x] == "#"
                ground.set_tile(x, y - 4, 2 if is_buried else {"#": 1, "-": 3, "B": 4}[mark])
            elif mark != ".":
                plants.set_tile(x, y - 4, {"*": 5, "o": 6, "|": 7, "F": 8}[mark])
    for name, x in (("Left edge", -0.5), ("Right edge", 50.5)):
        scene.create(name, gr.Collider2D(size=(1, 24)), position=(x, 6, 0))
    planks = gr.Sprite(image=art / "tiles.png", region=(32, 0, 16, 5), repeat=(3, 1), pivot=(0.5, 1), **pixels)
    deck = gr.Collider2D(size=(3, 0.3), center=(0, -0.15), one_way=True)
    platform(scene, "Ferry", (24.5, 2, 0), (4, -2, 0), planks, deck)
    build_player(player := scene.create_actor("Player", position=(3.5, 0, 0)), "2D")
    player["Figure"].destroy()
    clips = ["idle: 0-1; 2 fps", "walk: 2-5; 10 fps", "jump: 6", "fall: 7"]
    hero = gr.Sprite(image=art / "hero.png", pivot=(0.5, 0), **pixels)
    player.create("Hero", hero, gr.Animator2D(columns=8, custom_clips=clips, autoplay="idle"))
    collider, follow = player.require(gr.Collider2D), player["Player camera"].require(gr.FollowCamera)
    collider.size, collider.center = (0.65, 1.35), (0, 0.675)
    follow.limit_left, follow.limit_right, follow.limit_bottom = 0, 50, -3
    player["Player camera"].world_position = (10.7, 3, 10)
    player.require(gr.PlayerController).respawn_below = -7
    win_at(scene, scene.create("Goal", gr.Collider2D(size=(1, 3), solid=False), position=(46.5, 7.5, 0)))
    hint(scene, "A, D: move    Space: jump    Shift: run    S: drop through")
    return scene


def draw_empty() -> None:
    """The card of the project that has no level: a new scene, with a grid to show where the ground is."""
    scene = Document.new().scene
    for line in range(-8, 9):
        scene.debug.lines([(line, 0, -8), (-8, 0, line)], [(line, 0, 8), (8, 0, line)], "#ffffff")
    picture = gr.render(scene, size=(480, 270), debug=True).image
    picture.convert("RGB").save(FOLDER / "empty.jpg", quality=88)


def main() -> None:
    draw_empty()
    for name, make in (("third-person", third_person), ("first-person", first_person), ("2d", two_d)):
        (FOLDER / name / "art").mkdir(parents=True, exist_ok=True)
        scene = make(FOLDER / name)
        for solid in (each.require(gr.Solid) for each in scene.find_all(component=gr.Solid)):
            if not solid.material and solid.operation == "add":
                solid.material, solid.texture_size = FOLDER / name / "art" / "checks.material.json", 2
        # The hierarchy opens with what is tuned most at its top.
        scene.root.add_child(scene["Player"], index=0)
        scene.root.add_child(scene["Ferry path"], index=1)
        if trees := scene.find("Trees"):
            scene.root.add_child(trees)
        scene.save(FOLDER / name / "main.scene.json", overwrite=True)
        scene["Hint"].active = False
        if name != "2d":
            scene.step()
        gr.render(scene, size=(480, 270)).image.convert("RGB").save(FOLDER / f"{name}.jpg", quality=88)


if __name__ == "__main__":
    main()
