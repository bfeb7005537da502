"""A save game: pickle the arena in the middle of a fight, and go on from the file."""

import pickle
from pathlib import Path

import greenroom as gr


def fight(scene: gr.Scene, seconds: int) -> None:
    scene.input.press("j")
    for _ in range(seconds * 60):
        scene.step()


def standing(scene: gr.Scene) -> dict[str, tuple[float, ...]]:
    return {obj.name: tuple(obj.world_position) for obj in scene.walk()}


game = gr.Scene.load("sample:arena")
game.state["player"] = "Player 1"
fight(game, 3)
Path("slot1.save").write_bytes(pickle.dumps(game))
fight(game, 1)

# The timers, the bullets in flight and the scripts' attributes are all in the file.
loaded: gr.Scene = pickle.loads(Path("slot1.save").read_bytes())
print(f"{loaded.state['player']} goes on from {loaded.time:.0f} s")
fight(loaded, 1)
assert standing(loaded) == standing(game)
gr.render(loaded, size=(800, 450)).save("save_game.png")
