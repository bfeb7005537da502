"""GREENROOM_SOAK=1 gives the full lengths: an hour of play, and 200 rounds."""

import os
import shutil
import sys

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.samples import sample_path
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of
from greenroom.player.runs import Run
from greenroom.render.graphics import Graphics
from greenroom.render.indirect import layout
from greenroom.render.indirect.field import Field
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.simulation.system import warm_up
from greenroom.testing import click
from support.frozen import VERSION_2, copy_of_version_1, copy_of_version_2
from support.leaks import gl_objects, instances, python_blocks, resident_megabytes
from support.sounds import tone

FULL = bool(os.environ.get("GREENROOM_SOAK"))
SECONDS, ROUNDS = (3600, 200) if FULL else (10, 3)


class Shot(gr.Script):
    def start(self):
        self.after(0.5, self.object.destroy)

    def update(self, dt):
        self.object.position.y -= 10 * dt

    def on_collision_enter(self, hit):
        self.scene.create(None, gr.ParticleSystem(loop=False, duration=0.1, lifetime=0.2, destroy_when_done=True))
        self.scene["Score"].get(gr.Text).text = f"{self.scene.time:.2f}"
        self.object.destroy()


class Pacer(gr.Script):
    def update(self, dt):
        self.object.get(gr.Body).velocity.x = 1 if self.scene.time % 1 < 0.5 else -1
        self.object.position.x = min(max(self.object.position.x, -3), 3)


class Gun(gr.Script):
    """Spawns in every way: by clone, from a prefab and from nothing."""

    def start(self):
        self.shots = 0
        self.every(0.1, self.fire)

    def fire(self):
        self.shots += 1
        self.scene["Pattern"].clone(active=True, position=(self.scene.random.uniform(-8, 8), 2, 0))
        self.after(0.3, self.scene.instantiate("lamp.scene.json").destroy)
        noise = gr.Sound(file="shot.wav", autoplay=True, loop=self.shots % 2 == 0)
        self.after(0.3, self.scene.create(None, noise).destroy)
        note = self.scene.create(None, gr.Button(text=str(self.shots % 10)))
        note.require(gr.Button).focus()
        self.after(0.15, note.destroy)
        self.after(0.3, self.scene.create(None, gr.Decal(), gr.Sprite(), gr.Light2D()).destroy)


def test_the_count_of_gl_objects_sees_one_that_is_never_released(gl):
    before = gl_objects(gl)
    kept = gl.buffer(reserve=4)
    assert gl_objects(gl) == before | {"Buffer": before["Buffer"] + 1}
    kept.release()


@pytest.mark.skipif(sys.platform != "linux", reason="the figure comes from /proc")
def test_resident_memory_sees_what_native_code_holds():
    before = resident_megabytes()
    kept = [np.ones(10_000) for _ in range(1000)]
    assert resident_megabytes() - before > 0.8 * sum(each.nbytes for each in kept) / 1e6


def test_play_with_spawning(gl, tmp_path):
    elsewhere, scene = instances(gr.GameObject), gr.Scene()
    scene.save(copy_of_version_1(tmp_path).with_name("range.scene.json"))
    tone(scene.path.with_name("shot.wav"))
    scene.create("Floor", gr.MeshRenderer(), gr.Collider3D(), scale=(8, 1, 8))
    for x in (-3, 0, 3):
        scene.create(None, gr.Collider3D(shape="capsule"), gr.Body(), Pacer(), position=(x, 2, 3))
    scene.create("Score", gr.Text())
    scene.create("Pattern", gr.MeshRenderer(), gr.Collider3D(shape="sphere"), Shot(), active=False)
    gun = scene.create("Gun").add(Gun())
    graphics = Graphics(gl)
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)

    def play(seconds):
        for step in range(seconds * 60):
            scene.step()
            if step % 20 == 0:
                pipeline.draw(pipeline.default_view((32, 32)), target, Options(quality="low"))
        return gl_objects(gl), python_blocks(), resident_megabytes()

    # Caches fill, and hot loops are compiled.
    warm_up(wait=True)
    before, after = play(SECONDS // 10 + 8), play(SECONDS)
    print(f"{gun.shots} shots", before, after)
    pipeline.release()
    graphics.release()
    assert gun.shots > 10 * SECONDS
    assert after[0] == before[0]
    # The few that were destroyed in the last step may still be held.
    assert instances(gr.GameObject) - elsewhere - len(list(scene.walk())) < 10
    # Free rows and Python's own caches come and go by a few thousand blocks. An hour has 36,000 shots.
    assert after[1] - before[1] < 10_000 and after[2] - before[2] < 20


def test_rounds_of_title_continue_and_save_with_every_component(gl, tmp_path):
    level = copy_of_version_2(tmp_path / "game")
    saves = shutil.copytree(VERSION_2 / "player", tmp_path / "player")
    run = Run(scene := gr.Scene.load(title := level.parents[1] / "title.scene.json"), saves=saves.as_posix())
    graphics = Graphics(gl)
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)

    def rounds(count):
        for _ in range(count):
            scene.switch_level(title)
            pipeline.draw(pipeline.default_view((32, 32)), target, Options(quality="low"))
            click(scene, "Continue")
            with gr.Mix(scene):
                for key in ("w", "space", "f5", "pad_start", "pad_down"):
                    scene.input.tap(key)
                    run.step()
            assert scene["Menu"].active and "save_error" not in scene.state
            pipeline.draw(pipeline.default_view((32, 32)), target, Options(quality="low"))
        return gl_objects(gl), instances(gr.GameObject), python_blocks(), resident_megabytes()

    warm_up(wait=True)
    before, after = rounds(ROUNDS // 10 + 2), rounds(ROUNDS)
    print(before, after)
    for each in (pipeline, target, graphics):
        each.release()
    assert scene.state["loads"] > ROUNDS and not pipeline.shader_faults
    # A few destroyed roots are held for some steps. One level that was kept would be 50 objects.
    assert after[0] == before[0] and after[1] - before[1] < 15
    assert after[2] - before[2] < 5000 and after[3] - before[3] < 20


def test_rounds_of_edits_to_a_lit_scene(gl, tmp_path, monkeypatch):
    """Each round brings other light, another sky, another version of a shader, and new glass and mirrors."""
    for name, value in (("_ENOUGH_RAYS", 0), ("MOST_RAYS", 0), ("_SMALL_SCENE_NODES", 200)):
        monkeypatch.setattr(layout, name, value)
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "cache"))
    scene, graphics, shader = gr.Scene(), Graphics(gl), tmp_path / "film.glsl"
    sun = scene.root.add(gr.Environment(indirect_light=True, ambient_occlusion=True)).set_time_of_day("noon")
    scene.create("Floor", gr.MeshRenderer(), position=(0, -1, 0), scale=(4, 0.2, 4))
    scene.create("Film", gr.ScreenEffect(shader=shader))
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)

    def rounds(count):
        for _ in range(count):
            sun.rotation.x += 0.1
            shader.write_text(f"vec4 effect(Pixel p) {{ return p.color * {-sun.rotation.x / 65}; }}")
            looks = gr.Material(transmission=1, clearcoat=1), gr.Material(metallic=1, roughness=0)
            made = [scene.create(None, gr.MeshRenderer(mesh="builtin:sphere", material=each)) for each in looks]
            pipeline.draw(pipeline.default_view((32, 32)), target, Options(quality="low"))
            for each in made:
                each.destroy()
        return gl_objects(gl), instances(Field)

    before, after = rounds(3), rounds(ROUNDS)
    assert pipeline.indirect.field and not pipeline.shader_faults
    for each in (pipeline, target, graphics):
        each.release()
    assert after == before


def test_rounds_of_open_play_stop_and_close(ui, tmp_path):
    paths = [copy_of_version_1(tmp_path / "1").as_posix()]
    paths += [sample_path("arena").as_posix(), copy_of_version_2(tmp_path / "2").as_posix()] * FULL
    files = ui.editor.service(Files)
    # Its thumbnails come when their thread is done, and would make the counts a matter of timing.
    ui.editor.layout.hide(ui.editor.service(AssetBrowser))

    def rounds(count):
        for index in range(count):
            files.open(paths[index % len(paths)])
            ui.until(lambda: ui.document.path)
            ui.picture()
            ui.press("F5")
            if ui.editor.dialogs:
                ui.click("Trust and run")
            ui.until(lambda: ui.editor.playing and ui.scene.time > 0.05)
            ui.picture()
            ui.press("F8", "Ctrl+W")
            assert not ui.document.path
        ui.picture()
        return gl_objects(ui.ctx), instances(gr.Scene), python_blocks(), resident_megabytes()

    warm_up(wait=True)
    before, after = rounds(ROUNDS // 10 + 2), rounds(ROUNDS)
    print(before, after)
    assert after[:2] == before[:2]
    assert after[2] - before[2] < 5000 and after[3] - before[3] < 50
