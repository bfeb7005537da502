"""The rules and the HUD: defeat every guard, and leave by the portal."""

from hero import Hero

import greenroom as gr


class Quest(gr.Script):
    """It sits on the portal, whose trigger tells it that the hero has come."""

    def start(self) -> None:
        self.hero = self.scene["Hero"].require(Hero)
        self.guards = len(self.scene["Enemies"].children)
        self.is_open = self.won = False

    def on_collision_stay(self, hit: gr.Hit) -> None:
        if self.is_open and hit.other is self.hero.object:
            self.won = True
            hit.other.active = False

    def late_update(self, dt: float) -> None:
        scene, left = self.scene, len(self.scene["Enemies"].children)
        if not left and not self.is_open:
            self.is_open = True
            self.object.require(gr.Animator2D).play("open")
            self.object.require(gr.Light2D).enabled = True
        ending = "You win!" if self.won else "" if self.hero.health else "You fell"
        if ending and scene.input.pressed("enter") and scene.path:
            scene.switch_level(scene.path)

        self.write("Guards", "The portal is open" if self.is_open else f"Guards {self.guards - left} / {self.guards}")
        self.write("News", ending and f"{ending}\nEnter to play again")
        for index, heart in enumerate(scene["Hearts"].children):
            self.show(heart, "full" if index < self.hero.health else "empty")

    def show(self, heart: gr.GameObject, frame: str) -> None:
        sprite = heart.require(gr.Sprite)
        if sprite.frame != frame:
            sprite.frame = frame

    def write(self, label: str, words: str) -> None:
        text = self.scene["HUD"][label].require(gr.Text)
        if text.text != words:
            text.text = words
