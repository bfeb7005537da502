"""The real editor in its real window, with a robot at work in it, for `support.kills` to kill.

The robot takes up any work that is offered, then edits, undoes and saves without end. It prints a line at each turn.
"""

import hashlib
import os
import random
import sys

from imgui_bundle import imgui

from greenroom.editor.cli.main import main
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of
from support.shuffled import shuffle


def say(*words):
    os.write(sys.__stdout__.fileno(), f"{' '.join(words)}\n".encode())


class Robot(Service):
    def __init__(self, editor):
        super().__init__(editor)
        self.rng, self.frames, self.dragging = random.Random(int(sys.argv[1])), 0, 0
        self.prefab = sys.argv[2]

    def started(self):
        import glfw

        # Painting by software would take most of the test's time.
        glfw.set_window_size(glfw.get_current_context(), 240, 160)

    def state(self):
        return hashlib.sha1(engine_of(self.editor.document.scene).to_bytes(self.prefab)).hexdigest()

    def update(self):
        editor = self.editor
        editor.keep_awake()
        for message in editor.messages.all:
            if message.level == "error" or "recovery" in message.text:
                say("error", repr(message.text + message.details))
        self.frames += 1
        if editor.dialogs:
            self.answer(editor.dialogs[0])
        elif self.frames > 2:
            if not self.dragging:
                say("finished", self.state())
            self.work(editor.document)

    def answer(self, dialog):
        self.frames = min(self.frames, 1)
        if dialog.title != "Recover unsaved work":
            dialog.close()
        elif not dialog.closed:
            say("recovering")
            for down in (True, False):
                imgui.get_io().add_key_event(imgui.Key.enter, down)

    def work(self, document):
        choice = self.rng.random()
        if self.dragging or choice < 0.6:
            self.dragging = (self.dragging or self.rng.randint(1, 3)) - 1
            shuffle(self.rng, document.scene, 3, [self.prefab])
            if self.dragging:
                self.editor.hold_gesture()
                say("dragging")
            else:
                say("finishing", self.state())
        elif choice < 0.8 and document.path:
            say("saving")
            self.editor.service(Files).save()
            say("saved")
        elif document.history.done:
            document.history.observers.insert(0, announce := lambda _: say("finishing", self.state()))
            self.rng.choice([document.undo, document.undo, document.redo])()
            document.history.observers.remove(announce)


if __name__ == "__main__":
    editor_registry().add_services(Robot)
    main(["edit", *sys.argv[3:]])
