import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.player.interpolation import Interpolation
from greenroom.player.pacing import Pacer
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.scene.internal import row_of
from support.models import full_model

SIZE = 400, 40


class Screen:
    """A 144 Hz screen with a fake clock. `act` is called inside each step."""

    def __init__(self, ctx, scene, act=lambda: None):
        graphics, self.engine, self.scene, self.act = Graphics(ctx), engine_of(scene), scene, act
        self.pipeline, self.target = Pipeline(graphics, self.engine), Target(graphics)
        self.interpolation, self.pacer = Interpolation(self.engine.simulation), Pacer()

    def step(self):
        self.scene.step(1 / 60)
        self.act()

    def frames(self, count, read):
        seen = []
        for _ in range(count):
            for _ in range(self.pacer.steps_for(1 / 144)):
                self.interpolation.step(self.step)
            with self.interpolation.showing(self.pipeline, SIZE, self.pacer.share) as view:
                seen.append(read(view))
        return np.array(seen)

    def matrices(self, count, obj):
        return self.frames(count, lambda _: self.engine.graph.transforms.columns.world[row_of(obj)].copy())

    def centre(self, view):
        self.pipeline.draw(view, self.target, Options(quality="low"))
        pixels = np.frombuffer(self.target.color.read(), np.uint8).reshape(SIZE[1], SIZE[0], -1).astype(int)
        return np.nonzero(pixels[SIZE[1] // 2, :, 0] > pixels[SIZE[1] // 2, :, 2] + 40)[0].mean()


@pytest.fixture
def screen(ui_context):
    made = []
    with ui_context:
        yield lambda *arguments: made.append(Screen(ui_context, *arguments)) or made[-1]
        for each in made:
            each.pipeline.release()


@pytest.mark.parametrize("moving", ["mesh", "sprite", "camera"])
def test_pixels_advance_evenly_at_144_frames_a_second(screen, moving):
    scene = gr.Scene()
    camera = scene.create("Camera", gr.Camera(projection="orthographic", size=1), position=(0, 0, 5))
    thing = scene.create(
        "Thing", gr.Sprite(tint="#ff0000") if moving == "sprite" else gr.MeshRenderer(color="#ff0000"), scale=0.5
    )

    def act():
        # 12 pixels a step are 5 a frame.
        (camera if moving == "camera" else thing).position.x += -0.3 if moving == "camera" else 0.3

    shown = screen(scene, act)
    assert np.diff(shown.frames(22, shown.centre)[3:]) == pytest.approx(5, abs=1)


def test_a_skin_follows_its_bones_between_steps(screen, tmp_path):
    full_model(tmp_path / "robot.gltf").write()
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(projection="orthographic", size=6), position=(10, 2, 50))
    arm = next(each for each in scene.instantiate(tmp_path / "robot.gltf").walk() if each.name == "Arm")
    body = next(each for each in scene.root.walk() if each.name == "Body")
    body.get(gr.MeshRenderer).material = gr.Material(base_color="#ff0000", unlit=True, double_sided=True)
    shown = screen(scene, lambda: arm.position.__setitem__(0, arm.position.x + 1.8))
    assert np.diff(shown.frames(16, shown.centre)[6:]) == pytest.approx(5, abs=1)


def test_a_fast_spin_stays_rigid_and_even_and_the_camera_turns_with_it(screen):
    scene = gr.Scene()
    wheel = scene.create("Wheel", gr.Camera(), scale=(1, 2, 3))
    shown = screen(scene, lambda: setattr(wheel, "rotation", (0, scene.time * 3600, 0)))
    axes = shown.matrices(30, wheel)[8:, :, :3]
    assert np.linalg.norm(axes, axis=1) == pytest.approx(np.tile([1, 2, 3], (22, 1)))
    for turned in (axes, shown.frames(20, lambda view: np.array(view.matrix))):
        assert np.degrees(np.diff(np.unwrap(np.arctan2(-turned[:, 2, 0], turned[:, 0, 0])))) == pytest.approx(25)


@pytest.mark.parametrize(
    ("field", "value"), [("position", (9, 0, 0)), ("rotation", (0, 180, 0)), ("scale", (-1, 1, 1)), ("scale", 5)]
)
def test_a_teleport_a_cut_or_a_flip_is_not_smeared(screen, field, value):
    scene = gr.Scene()
    child = scene.create("Thing").create("Child", position=(0, 0.1, 0))
    shown = screen(scene, lambda: scene.time > 0.04 and setattr(child.parent, field, value))
    assert len(np.unique(shown.matrices(14, child), axis=0)) == 2


def test_what_appears_or_is_restored_is_drawn_where_it_is(screen):
    scene = gr.Scene()
    old, pooled = scene.create("Old"), scene.create("Pooled", active=False)
    start, shown = scene.snapshot(), screen(scene)

    def drawn_after(act, name):
        shown.act = act
        shown.interpolation.step(shown.step)
        with shown.interpolation.showing(shown.pipeline, SIZE, 0.5):
            return shown.engine.graph.transforms.columns.world[row_of(scene[name]), 0, 3]

    assert drawn_after(lambda: setattr(old, "position", (0.2, 0, 0)), "Old") == pytest.approx(0.1)
    assert drawn_after(lambda: (old.destroy(), scene.create("New", position=(0.4, 0, 0))), "New") == 0.4
    assert drawn_after(lambda: (setattr(pooled, "active", True), pooled.position.__setitem__(0, 0.3)), "Pooled") == 0.3
    assert drawn_after(lambda: scene.restore(start), "Pooled") == 0


def test_a_level_switch_is_not_smeared(screen, tmp_path):
    scene = gr.Scene()
    thing = scene.create("Thing", position=(0.3, 0, 0))
    scene.save(tmp_path / "next.scene.json")
    thing.position.x = 0
    shown = screen(scene, lambda: shown.engine.switch_level(tmp_path / "next.scene.json"))
    shown.interpolation.step(shown.step)
    assert scene["Thing"].position.x == 0.3
    assert not shown.interpolation.is_moving


def test_drawing_between_steps_changes_no_run(screen):
    def build():
        scene = gr.Scene()
        scene.create("Light", gr.Light2D(shadows=True))
        scene.create("Floor", gr.Collider2D(size=(20, 1)), position=(0, -1, 0))
        for at in range(4):
            scene.create(f"Box{at}", gr.Sprite(), gr.Collider2D(), gr.RigidBody(), position=(at * 0.4, at * 1.2, 0))
        return scene

    plain, drawn = build(), build()
    shown = screen(drawn, lambda: drawn["Floor"].position.__setitem__(0, drawn.time))
    shown.frames(60, lambda view: len(shown.pipeline.draw(view, shown.target, Options(quality="low"))))
    for _ in range(shown.engine.simulation.steps):
        plain.step(1 / 60)
        plain["Floor"].position.x = plain.time
    assert [each.world_matrix for each in drawn.root.walk()] == [each.world_matrix for each in plain.root.walk()]
