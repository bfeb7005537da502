import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.graphics import Graphics
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from support.corpus import CORPUS, needs_corpus
from support.ground import hills
from support.validator import validation_errors
from support.woods import land_of, wood, write_tree

SIZE = (120, 90)


def staged(items, **fields):
    place = {"position": (1, 0, 2), "rotation": (0, 40, 0)}
    scatter = wood(hills, items, place, tilt=20, align=0.5, other_tint="#8080ff", **fields)
    scatter.scene.create("Camera", gr.Camera(), position=(0, 9, 15)).look_at((0, 0, 0))
    scatter.scene.create("Sun", gr.Light3D(kind="directional"), rotation=(-50, 30, 0))
    scatter.paint((0, 0), 8)
    return scatter


def picture(renderer, scene):
    return renderer.render(scene, SIZE, quality="low").color.astype(int)


def differing(first, second):
    return (np.abs(first - second).max(axis=2) > 6).mean()


def test_copies_look_like_the_objects_that_they_become(renderer, tmp_path):
    glass = gr.Scene()
    glass.create("Pane", gr.MeshRenderer(color=(1, 1, 0, 0.5), emissive=(0.2, 0, 0)), position=(0, 1, 0))
    glass.root.scale = 1.5
    glass.save(tmp_path / "glass.scene.json")
    scatter = staged([write_tree(tmp_path), tmp_path / "glass.scene.json", "builtin:torus"], sizes={"torus": 2})
    count, triangles, painted = scatter.count, scatter.scene.stats().triangles, picture(renderer, scatter.scene)
    assert len(scatter.to_objects()) == count and scatter.count == 0 and scatter.scene.stats().triangles == triangles
    assert differing(painted, picture(renderer, scatter.scene)) < 0.003
    scatter.object.active = False
    assert differing(painted, picture(renderer, scatter.scene)) > 0.05


def test_the_picture_keeps_up_with_every_kind_of_edit(renderer, tmp_path):
    scatter = staged([write_tree(tmp_path)])
    scene = scatter.scene

    def reshape_the_crown():
        crown = gr.Scene.load(tmp_path / "crown.scene.json")
        crown["Leaves"].scale = 2
        crown.save()
        engine_of(scene).assets.refresh_all()

    edits = [
        lambda: scatter.erase((3, 3), 4),
        lambda: scatter.paint((6, 3), 5, seed=3),
        lambda: land_of(scatter).sculpt("raise", (0, 0), 8, 3),
        lambda: setattr(scatter.object, "position", (-2, 0, 0)),
        lambda: setattr(scatter, "sizes", {"tree": 1.5}),
        reshape_the_crown,
        lambda: setattr(scatter, "cast_shadows", False),
        lambda: setattr(scatter, "enabled", False),
    ]
    shown = [picture(renderer, scene)]
    for edit in edits:
        edit()
        shown.append(picture(renderer, scene))
        assert differing(shown[-1], picture(renderer, scene.copy())) == 0
        assert differing(*shown[-2:]) > 0.002


def test_cells_out_of_view_or_too_far_are_not_drawn(gl):
    scene, graphics = gr.Scene(), Graphics(gl)
    scatter = scene.root.add(gr.Scatter(items=["builtin:cube"]))
    scatter.add("cube", [(8, 0, z) for z in (-8, -9, -200, 50)] + [(300, 0, -8)])
    scene.create("Camera", gr.Camera(), position=(8, 0, 0))
    scene.create("Sun", gr.Light3D(shadows=False))
    pipeline, target, drawn = Pipeline(graphics, engine_of(scene)), Target(graphics), []
    for scatter.draw_distance in (None, 100):
        stats = pipeline.draw(pipeline.default_view((16, 16)), target)["scatter"]
        drawn.append(stats.triangles / stats.draw_calls)
    for each in (pipeline, target, graphics):
        each.release()
    assert drawn == [36, 24]


def test_rays_and_bodies_meet_colliders_on_request_and_after_sculpting(tmp_path):
    scatter = wood(items=[write_tree(tmp_path), "builtin:cube"])
    scene = scatter.scene
    scatter.add("tree", [(20, 0)], scales=2)
    scatter.add("cube", [(0, 9)])
    assert scene.raycast((-30, 1, 0), (1, 0, 0)) is None
    scatter.solid = True
    hit = scene.raycast((-30, 1, 0), (1, 0, 0))
    assert hit.object is scatter.object and hit.point.x == pytest.approx(19.8)
    assert scene.raycast((0, 50, 9), (0, -1, 0)).point.y == pytest.approx(0.5)
    land_of(scatter).set_heights(np.full((65, 65), 40))
    assert scene.raycast((0, 50, 9), (0, -1, 0)).point.y == pytest.approx(40.5)
    walker = scene.create("Walker", gr.Collider3D(shape="sphere"), gr.Body(), position=(18, 40.6, 0))
    for _ in range(50):
        walker.get(gr.Body).velocity.x = 4
        scene.step()
    assert walker.position.x == pytest.approx(19.3, abs=0.02)


@needs_corpus
def test_an_export_of_kit_models_looks_the_same(renderer, tmp_path):
    kit = [CORPUS / "kit" / "mini-arena" / f"{name}.glb" for name in ("tree", "character-soldier")]
    scatter, path = staged([*kit, write_tree(tmp_path)]), tmp_path / "wood.glb"
    land_of(scatter).enabled = False
    scatter.scene.export(path, allow_outside=True)
    assert differing(picture(renderer, scatter.scene), picture(renderer, gr.Scene.load(path))) < 0.003
    assert not any(validation_errors([path]).values())


def test_a_prefab_of_solids_is_drawn_and_collides(renderer, tmp_path):
    prefab = gr.Scene()
    prefab.create("Post", gr.Solid(size=(1, 4, 1)))
    prefab.save(tmp_path / "post.scene.json")
    scatter = staged([tmp_path / "post.scene.json"], solid=True)
    scatter.add("post", [(0, 20, 0)])
    assert scatter.scene.raycast((0, 30, 0), (0, -1, 0)).point.y == pytest.approx(22, abs=1e-3)
    assert renderer.render(scatter.scene, SIZE, quality="low").mask(scatter.object).mean() > 0.03
