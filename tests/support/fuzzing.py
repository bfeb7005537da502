"""For each reader: a file to damage, how, and everything that must work if it still loads."""

import contextlib
import shutil
import sqlite3
import tempfile

import numpy as np

import greenroom as gr
from greenroom.api import load_scene
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal, journal_folder
from greenroom.editor.model.moving.planning import plan_move
from greenroom.editor.model.project_settings import ProjectSettings
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.engine import absolute, engine_of
from greenroom.player.runs import Run
from greenroom.storage.comparing.diff import diff_files
from greenroom.storage.comparing.merge import merge_files
from support.exports import export
from support.mutations import odd_buffer, odd_bytes, odd_values, odd_words
from support.shuffled import shuffle

JSON, TEXT = [odd_values] * 9 + [odd_bytes], [odd_words] * 3 + [odd_bytes]


class Trial:
    """Each way to try a file gives whether it was accepted. Only the reading may raise, and only a GreenroomError."""

    def __init__(self, folder, renderer, chance):
        self.folder, self.renderer, self.chance = folder, renderer, chance
        self._journal = b""

    def run(self, target):
        name, ways, attempt = TARGETS[target]
        path = self.folder / name
        sound = path.read_bytes()
        try:
            return attempt(self, path, lambda content=sound: self.chance.choice(ways)(self.chance, content))
        finally:
            path.write_bytes(sound)

    def use(self, scene):
        scene.stats()
        problems = scene.problems
        self.renderer.render(scene, (16, 12), quality="low")
        scene.save(self.folder / "copy.scene.json")
        assert load_scene(scene._graph.path, engine_of(scene).prefabs).stats().objects == scene.stats().objects
        return not problems

    def load(self, path, damaged):
        path.write_bytes(damaged())
        try:
            scene = gr.Scene.load(path)
        except gr.GreenroomError as error:
            assert path.name in str(error)
            return False
        if not path.name.endswith(".json"):
            scene.create("Whole model", gr.MeshRenderer(mesh=path))
        self.use(scene)
        export(scene, self.folder / "export.glb")
        return True

    def compare(self, path, damaged):
        sides = [self.chance.choice([damaged, damaged, path.read_bytes])() for _ in range(3)]
        file = absolute(path)
        try:
            diff_files(sides[0], file, sides[1], file)
            merged = merge_files(*sides, file)
        except gr.GreenroomError:
            return False
        # What a merge writes has conflicts in it, which are one more thing to damage.
        return self.load(path, lambda: damaged(merged.content) if merged.conflicts else merged.content)

    def sky(self, path, damaged):
        path.write_bytes(damaged())
        scene = gr.Scene()
        scene.create("Sky", gr.Environment(hdr=path))
        # Making light from a picture takes half a second, however small it is.
        return self.use(scene) if self.chance.random() < 0.03 else not scene.problems

    def shader(self, path, damaged):
        return self._shaded(path, damaged, gr.MeshRenderer(material=self.folder / "wave.material.json"))

    def effect(self, path, damaged):
        return self._shaded(path, damaged, gr.ScreenEffect(shader=path))

    def _shaded(self, path, damaged, user):
        path.write_bytes(damaged())
        scene = gr.Scene()
        scene.create("User", user)
        try:
            return self.use(scene)
        except gr.ShaderError:
            assert scene.problems
            return False

    def replay(self, path, damaged):
        path.write_bytes(damaged())
        try:
            gr.replay(path, steps=4)
        except gr.GreenroomError:
            return False
        return True

    def game(self, path, damaged):
        """Continue from the player's files, play, and save again. A row or a script may fail with its own error."""
        path.write_bytes(damaged())
        with tempfile.TemporaryDirectory() as scratch:
            saves = shutil.copytree(self.folder / "player", scratch, dirs_exist_ok=True)
            try:
                run = Run(scene := gr.Scene.load(self.folder / "game/title.scene.json"), saves=saves)
                scene.load_game()
                with gr.Mix(scene):
                    for _ in range(3):
                        run.step()
                scene.save_game()
            except gr.GreenroomError:
                return False
            run.end()
        return True

    def settings(self, path, damaged):
        path.write_bytes(damaged())
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copy(path, scratch)
            run = Run(scene := gr.Scene.load(self.folder / "game/title.scene.json"), saves=scratch)
            is_read = bool(scene.state)
            scene.create("Radio", gr.Sound(file="art/step.wav", bus="music", autoplay=True))
            with gr.Mix(scene) as mix:
                run.step()
                run.step()
            assert np.abs(mix.samples).max() <= 1
            self.renderer.render(scene, (16, 12), quality="low")
            run.end()
        return is_read

    def project(self, path, damaged):
        path.write_bytes(damaged())
        settings = ProjectSettings(path.parent.as_posix())
        for name in settings.bindings.table:
            settings.sides(name)
        plan_move(settings.folder, {f"{settings.folder}/levels": f"{settings.folder}/maps"})
        return self.game(path, path.read_bytes) and not (settings.fault or settings.bindings.problems)

    def journal(self, path, damaged):
        self._journal = self._journal or self._written_journal(path)
        file = journal_folder() / "damaged.journal"
        torn = self.chance.random() < 0.2
        file.write_bytes(odd_bytes(self.chance, self._journal) if torn else self._journal)
        if not torn:
            table, column = self.chance.choice([("steps", "entries")] * 5 + [("start", "header"), ("start", "sources")])
            with contextlib.closing(sqlite3.connect(file)) as connection, connection:
                row, content = self.chance.choice(connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall())
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (damaged(content), row))
        found = leftovers()
        try:
            document = recover(found[0]) if found else None
        except gr.GreenroomError:
            return False
        if document:
            self.use(document.scene)
        return bool(document)

    def _written_journal(self, path):
        document = Document.open(str(path))
        document.graph.id_source.seed(3)
        journal = Journal(document, print)
        for _ in range(4):
            with document.history.step("Edit"):
                shuffle(self.chance, document.scene, 5, [self.folder / "part.scene.json"])
        document.undo()
        journal.close(keep=True)
        (leftover,) = leftovers()
        content = leftover.file.read_bytes()
        leftover.discard()
        return content


def used_by(*components):
    def attempt(trial, path, damaged):
        path.write_bytes(damaged())
        scene = gr.Scene()
        scene.create("User", *(make(path) for make in components))
        scene.step()
        return trial.use(scene)

    return attempt


_SPRITE = used_by(lambda path: gr.Sprite(image=path), lambda _: gr.Animator2D(autoplay="go"))
TARGETS = {
    "scene": ("level.scene.json", JSON, Trial.load),
    "prefab": (
        "part.scene.json",
        JSON,
        lambda trial, path, damaged: _through(trial, path, damaged, "level.scene.json"),
    ),
    "merge": ("level.scene.json", [odd_values], Trial.compare),
    "journal": ("level.scene.json", JSON, Trial.journal),
    "replay": ("run.replay.json", JSON, Trial.replay),
    "material": ("bark.material.json", JSON, used_by(lambda path: gr.MeshRenderer(material=path))),
    "gltf": ("model.gltf", [odd_values] * 2 + [odd_buffer], Trial.load),
    "glb": ("model.glb", [odd_bytes], Trial.load),
    "meshopt and Draco": ("packed.gltf", [odd_values, odd_buffer], Trial.load),
    "obj": ("shape.obj", TEXT, Trial.load),
    "mtl": ("shape.mtl", TEXT, used_by(lambda path: gr.MeshRenderer(mesh=path.with_suffix(".obj")))),
    "text stl": ("text.stl", TEXT, Trial.load),
    "binary stl": ("binary.stl", [odd_bytes], Trial.load),
    "text ply": ("text.ply", TEXT, Trial.load),
    "binary ply": ("binary.ply", [odd_words, odd_bytes], Trial.load),
    "hdr": ("sky.hdr", [odd_words, odd_bytes], Trial.sky),
    "exr": ("sky.exr", [odd_bytes], Trial.sky),
    "glass": ("glass.material.json", JSON, used_by(lambda path: gr.MeshRenderer(material=path))),
    "uniforms": ("wave.material.json", JSON, Trial.shader),
    "shader": ("wave.glsl", TEXT, Trial.shader),
    "xml atlas": ("atlas.xml", TEXT, _SPRITE),
    "json atlas": ("atlas.json", JSON, _SPRITE),
    "animated tiles": (
        "game/art/pond.tsx",
        TEXT,
        used_by(
            lambda path: gr.TileMap(tileset=path), lambda _: gr.Sprite(), lambda path: gr.AnimatedTile(tileset=path)
        ),
    ),
    "sound": ("game/art/step.wav", [odd_bytes], used_by(lambda path: gr.Sound(file=path, autoplay=True))),
    "effect": ("game/art/dusk.glsl", TEXT, Trial.effect),
    "played level": ("game/levels/keep.scene.json", [odd_values], Trial.game),
    "project": ("game/greenroom.toml", TEXT, Trial.project),
    "saved game": ("player/save1.json", JSON, Trial.game),
    "player's settings": ("player/settings.json", JSON, Trial.settings),
    "replay of a game": ("game/visit.replay.json", JSON, Trial.replay),
}


def _through(trial, path, damaged, holder):
    """A prefab that is refused leaves the scene that holds it usable."""
    path.write_bytes(damaged())
    scene = gr.Scene.load(path.with_name(holder))
    trial.use(scene)
    return not scene["Box"]._graph.instances[scene["Box"].id].prefab.failure
