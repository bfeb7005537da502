"""The rules: waves, the count of kills, the HUD, pausing and starting again."""

from math import cos, sin, tau

from monster import Monster
from player import Player

import greenroom as gr


class Best:
    """A script's globals last from one level to the next, until the run ends."""

    kills = 0


class Game(gr.Script):
    """Sends a larger and quicker wave each time the last one is dead."""

    runs_while_paused = True

    monster: gr.Asset = gr.field(accepts="scene", help="The prefab that waves are made of.")
    first_wave: int = gr.field(3, min=1, help="How many monsters it has. Each later wave has two more.")
    gate_distance: float = gr.field(12.0, min=0, unit="m", help="How far from the middle they appear.")

    def start(self) -> None:
        self.kills = self.wave = self.still_to_come = 0
        self.monsters: list[gr.Actor] = []
        self.news = "WASD to run, Space to jump\nClick or J to shoot, P to pause"
        self.between_waves = True
        self.after(2, self.next_wave)

    def next_wave(self) -> None:
        self.wave += 1
        self.still_to_come = self.first_wave + 2 * (self.wave - 1)
        self.between_waves, self.news = False, f"Wave {self.wave}"
        for index in range(self.still_to_come):
            self.after(0.6 * index, self.spawn)
        self.after(1.2, lambda: setattr(self, "news", ""))

    def spawn(self) -> None:
        angle = (self.scene.random.randrange(4) + 0.5) / 4 * tau
        place = (cos(angle) * self.gate_distance, 4, sin(angle) * self.gate_distance)
        self.monsters.append(self.scene.instantiate(self.monster, position=place))
        if script := self.monsters[-1].get(Monster):
            script.speed += 0.3 * self.wave + self.scene.random.random()
        self.still_to_come -= 1

    def late_update(self, dt: float) -> None:
        scene, player = self.scene, self.scene["Player"].get(Player)
        living = [monster for monster in self.monsters if monster.alive]
        self.kills += len(self.monsters) - len(living)
        self.monsters, Best.kills = living, max(Best.kills, self.kills)
        if not (living or self.still_to_come or self.between_waves):
            self.between_waves, self.news = True, f"Wave {self.wave} cleared"
            self.after(2, self.next_wave)
        if scene.input.pressed("p"):
            scene.paused = not scene.paused
        if not player.health and scene.input.pressed("enter") and scene.path:
            scene.switch_level(scene.path)

        self.write("Kills", f"Kills: {self.kills}" + (f"   Best: {Best.kills}" if Best.kills > self.kills else ""))
        self.write("Health", f"Health: {player.health}")
        self.write("Bullets", f"Bullets: {player.bullets}" if player.bullets else "Reloading")
        self.write(
            "News", "Paused" if scene.paused else self.news if player.health else "Game over\nEnter to try again"
        )

    def write(self, label: str, words: str) -> None:
        text = self.scene["HUD"][label].get(gr.Text)
        if text.text != words:
            text.text = words
