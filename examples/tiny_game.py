"""A game in one file.

Roll over the coins with the arrow keys. With --play it opens a window, and without it plays a moment for a picture.
"""

import math
import sys

from pyglm import glm

import greenroom as gr


class Player(gr.Script):
    def update(self, dt: float) -> None:
        scene, held = self.scene, self.scene.input.held
        self.object.position += glm.dvec3(held("right") - held("left"), 0, held("down") - held("up")) * 5 * dt
        for coin in scene.find_all(tag="coin"):
            coin.rotation.y += 120 * dt
            if glm.distance(coin.position, self.object.position) < 0.9:
                coin.destroy()
        left = len(scene.find_all(tag="coin"))
        scene["Score"].require(gr.Text).text = f"{left} coins left" if left else "You win!"


scene = gr.Scene()
scene.root.add(gr.Environment(background="color", background_color="steelblue"))
scene.create("Camera", gr.Camera(fov=40), position=(0, 8, 12)).look_at((0, -0.5, 0))
scene.create("Sun", gr.Light3D(), rotation=(-50, 40, 0))
scene.create("Score", gr.Text(size=44))
lawn = gr.MeshRenderer(mesh="builtin:cylinder", color="seagreen")
scene.create("Lawn", lawn, position=(0, -0.25, 0), scale=(11, 0.5, 11))
scene.create("Player", gr.MeshRenderer(mesh="builtin:sphere", color="crimson"), Player(), position=(0, 0.5, 0))
for turn in range(0, 360, 30):
    place = (4 * math.cos(math.radians(turn)), 0.6, 4 * math.sin(math.radians(turn)))
    gold = gr.MeshRenderer(mesh="builtin:cylinder", color="gold")
    scene.create(None, gold, position=place, rotation=(90, turn, 0), scale=(0.8, 0.12, 0.8), tags={"coin"})

if "--play" in sys.argv:
    gr.play(scene, title="Coins")
else:
    scene.input.press("right")
    for _ in range(42):
        scene.step()
    gr.render(scene, (960, 540)).save("tiny_game.png")
