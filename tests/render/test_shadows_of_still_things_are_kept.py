import random
from dataclasses import replace
from types import SimpleNamespace

import moderngl
import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.assets.mesh import Mesh, MorphTarget
from greenroom.engine import engine_of
from greenroom.render import options, shadow_cache
from greenroom.render.meshes import casters
from greenroom.render.pipeline import Pipeline
from greenroom.render.programs import UNITS
from greenroom.render.target import Target
from greenroom.spatial.view import View
from support.studio import Studio, square

SIZE, SETTLING = (48, 32), 2


@pytest.fixture
def viewer(graphics, monkeypatch):
    """Makes functions that draw a scene, and give the picture, the depths of each shadow map and their cost."""
    monkeypatch.setitem(options.PRESETS, "low", replace(options.PRESETS["low"], shadow_size=256, cascades=3))
    monkeypatch.setattr(casters, "SETTLING", SETTLING)
    bound, tiles, made = {}, [], []
    use, draw = moderngl.Texture.use, shadow_cache.ShadowCache.draw
    monkeypatch.setattr(moderngl.Texture, "use", lambda self, at=0: (bound.update({at: self}), use(self, at)))
    monkeypatch.setattr(shadow_cache.ShadowCache, "draw", lambda *given: (tiles.append(given[3]), draw(*given)))

    def make(scene, pipeline=None):
        pipeline, target = pipeline or Pipeline(graphics, engine_of(scene)), Target(graphics)

        def run(camera="Camera", **given):
            stats = pipeline.draw(View.of_camera(scene[camera], SIZE), target, options.Options(quality="low", **given))
            atlas, cost = bound[UNITS["u_shadow_atlas"]], stats["shadows"]
            depths = np.frombuffer(atlas.read(), np.float32).reshape(atlas.size[::-1])
            maps = [depths[y : y + side, x : x + side] for x, y, side, _ in (each.viewport for each in tiles[-1])]
            return SimpleNamespace(color=target.read_color(), maps=maps, calls=cost.draw_calls, cost=cost.triangles)

        def close():
            pipeline.release()
            target.release()
            made.remove(run)

        run.pipeline, run.close = pipeline, close
        made.append(run)
        return run

    yield make
    while made:
        made[-1].close()


def park():
    """Something of every kind that casts, under a sun and two lamps."""
    studio = Studio(None, intensity=0.3, shadow_distance=30)
    scene = studio.scene
    studio.camera.get(gr.Camera).projection = "perspective"
    studio.camera.position, studio.camera.rotation = (0, 3, 8), (-20, 0, 0)
    scene.create("Other", gr.Camera(priority=-1), position=(9, 4, 0), rotation=(-20, 90, 0))
    scene.create("Sun", gr.Light3D(), rotation=(-50, 30, 0))
    scene.create("Lamp", gr.Light3D(kind="point", intensity=30), position=(1.3, 3.1, 0.7))
    scene.create("Spot", gr.Light3D(kind="spot", intensity=50), position=(-2, 5, 1), rotation=(-80, 0, 0))
    land = scene.create("Ground", gr.Landscape(resolution=65, spacing=2, pixel_error=0.3)).require(gr.Landscape)
    land.sculpt("noise", (0, 0), 60, 1.5)
    wood = scene.create("Wood", gr.Scatter(draw_distance=12)).require(gr.Scatter)
    wood.add_item("builtin:cube", name="rock")
    wood.add("rock", [(2, 1), (-3, 2), (0, -20)])
    scene.create("Wall", gr.Solid(size=(3, 2, 0.2)), position=(-1, 1, -2))
    for index in range(12):
        scene.create(f"Box {index}", gr.MeshRenderer(), position=(index % 4 * 2 - 3, 1.5, index // 4 * 2 - 2))
    return studio


def obj_file(path, width):
    path.write_text(f"v 0 0 0\nv {width} 0 0\nv 0 0 -1\nf 1 2 3\n")
    return path.as_posix()


def mask_file(path, rng):
    PIL.Image.fromarray(np.array(rng.choices((0, 255), k=64), np.uint8).reshape(4, 4, 4)).save(path)
    return path.as_posix()


class Spin(gr.Script):
    def update(self, dt):
        self.object.rotation.y += 20


def changes(studio, folder, rng, shown):
    """Functions that each change the park or its view at random."""
    scene, forget = studio.scene, studio.scene._assets.forget
    skin = square(half=0.5, joints=[(0, 0, 0, 0)] * 4, weights=[(1, 0, 0, 0)] * 4)
    bone, lift = scene.create("Bone", position=(0, 2, 2)), MorphTarget(np.eye(4, 3, dtype=np.float32))
    studio.add(Mesh((skin,), inverse_binds=np.eye(4)[None]), joints=[bone])
    morphed = studio.add(replace(square(half=0.5), targets=(lift,)), (2, 3, 2)).get(gr.MeshRenderer)
    sheet = gr.Mesh(np.eye(3), [(0, 1, 2)])
    scene.create("Sheet", gr.MeshRenderer(mesh=sheet), position=(0, 2, 0))
    scene.create("Model", gr.MeshRenderer(mesh=obj_file(folder / "a.obj", 1)), position=(-1, 2.5, 2))
    cut = gr.MeshRenderer(texture=mask_file(folder / "a.png", rng), color=(1, 1, 1, 0.9))
    scene.create("Cut", cut, position=(1, 2, 3))
    spinner, saved = scene.create("Spinner", gr.MeshRenderer(), Spin(), position=(-2, 2, 3)), scene.snapshot()

    def place():
        return np.array([rng.uniform(-4, 4), rng.uniform(1, 4), rng.uniform(-4, 4)])

    def caster():
        return rng.choice([each for each in scene.walk() if each.name[:3] in ("Box", "Wal", "Woo", "Gro", "Cut")])

    def box():
        return rng.choice([each for each in scene.walk() if each.name.startswith("Box")])

    def flip(thing, name):
        setattr(thing, name, not getattr(thing, name))

    def walk(camera):
        camera.position = np.array(camera.position) + place() * (1, 0, 1) * rng.choice((0.01, 1))
        camera.rotation.y += rng.uniform(-10, 10)

    return [
        lambda: setattr(box(), "position", place()),
        lambda: setattr(caster().rotation, "y", rng.uniform(0, 90)),
        lambda: flip(caster(), "active"),
        lambda: flip(box().get(gr.MeshRenderer), "cast_shadows"),
        lambda: setattr(box().get(gr.MeshRenderer), "mesh", rng.choice(("builtin:cone", "builtin:quad"))),
        lambda: setattr(box().get(gr.MeshRenderer), "color", (1, 1, 1, rng.choice((0.2, 0.8)))),
        lambda: (box().destroy(), scene.create(None, gr.MeshRenderer(), position=place())),
        lambda: shown.update(hidden=frozenset(caster().id for _ in range(rng.randrange(4)))),
        lambda: setattr(scene["Wall"].get(gr.Solid), "size", abs(place()) + 0.1),
        lambda: scene["Wood"].get(gr.Scatter).add("rock", [place()[::2]]),
        lambda: scene["Wood"].get(gr.Scatter).erase(place()[::2], 3),
        lambda: scene["Ground"].get(gr.Landscape).sculpt("raise", place()[::2], 5, 0.3),
        lambda: forget(obj_file(folder / "a.obj", rng.uniform(1, 3))),
        lambda: forget(mask_file(folder / "a.png", rng)),
        lambda: sheet.update(positions=np.eye(3)[rng.sample(range(3), 3)] * rng.uniform(1, 2)),
        lambda: setattr(bone, "position", place()),
        lambda: setattr(morphed, "morph_weights", [rng.random()]),
        lambda: setattr(scene[rng.choice(("Lamp", "Spot"))], "position", place() * (1, 2, 1)),
        lambda: setattr(scene["Sun"].rotation, "y", rng.uniform(0, 360)),
        lambda: spinner.add_child(box()),
        lambda: scene.step(),
        lambda: scene.restore(saved),
        lambda: walk(scene["Camera"]),
        lambda: walk(scene["Camera"]),
        lambda: shown.update(camera=rng.choice(("Camera", "Other"))),
    ]


@pytest.mark.parametrize(("seed", "in_parts"), [(0, False), (1, True)])
def test_the_picture_does_not_depend_on_what_was_drawn_before(viewer, tmp_path, monkeypatch, seed, in_parts):
    """A graphics card copies maps in parts. When llvmpipe is made to, it rounds their last bit."""
    monkeypatch.setattr(shadow_cache, "_copies_parts", lambda _: in_parts)
    slack = 2e-7 * in_parts
    studio, rng, shown = park(), random.Random(seed), {}
    edits, draw = changes(studio, tmp_path, rng, shown), viewer(studio.scene)
    draw()
    for index in rng.sample(range(len(edits)), len(edits)):
        edits[index]()
        # A change is drawn as moving at first, and as still once it has settled.
        kept = [draw(**shown) for _ in range(rng.choice((1, 2 * SETTLING + 1)))]
        fresh = (anew := viewer(studio.scene))(**shown)
        anew.close()
        assert any((each < 1).any() for each in fresh.maps)
        for each in kept:
            assert all(abs(a - b).max() <= slack for a, b in zip(each.maps, fresh.maps, strict=True)), index
            assert in_parts or np.array_equal(each.color, fresh.color), index


def test_only_what_moves_is_drawn_again_until_it_settles(viewer):
    scene = park().scene
    draw = viewer(scene)
    first = draw()
    assert first.calls > 20 and draw().calls == 0
    scene["Box 5"].position.x += 0.01
    draw()
    for _ in range(3 * SETTLING):
        scene["Box 5"].position.x += 0.01
        frame = draw()
        assert 0 < frame.calls <= len(first.maps) and frame.cost == 12 * frame.calls
    assert [draw().calls for _ in range(2 * SETTLING + 2)][-1] == 0


def test_a_camera_that_walks_and_turns_seldom_draws_a_map_and_a_flickering_lamp_never(viewer):
    scene = park().scene
    draw = viewer(scene)
    first = draw().calls
    scene["Lamp"].get(gr.Light3D).intensity *= 1.01
    assert draw().calls == 0
    calls = []
    for _ in range(40):
        scene["Camera"].position.z -= 1.4 / 60
        scene["Camera"].rotation.y += 0.3
        calls.append(draw().calls)
    assert calls.count(0) > 30 and sum(calls) < first * 2


def test_views_and_scenes_that_take_turns_keep_their_own_maps(viewer):
    scene = park().scene
    one, other_scene = viewer(scene), viewer(park().scene)
    two = viewer(scene, one.pipeline)
    turns = one, other_scene, lambda: two("Other"), lambda: one("Other", viewer=1), lambda: two(viewer=1, hidden=wall)
    wall = frozenset([scene["Wall"].id])
    assert all(each().calls for each in turns)
    assert [each().calls for each in turns * 2] == [0] * 10
