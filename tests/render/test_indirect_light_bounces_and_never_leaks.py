import threading
import time

import numpy as np
import pytest

import greenroom as gr
from greenroom.core.cache import cache_folder
from greenroom.engine import engine_of
from greenroom.render.indirect import layout, lighting, solver

SIZE = (64, 48)
WHITE_SKY = {"sky_color": "#ffffff", "horizon_color": "#ffffff", "ground_color": "#ffffff"}


@pytest.fixture(autouse=True)
def solves(monkeypatch, tmp_path):
    """Lists the solves. They use the fewest rays and a coarse grid, for speed, and so get a cache of their own."""
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "cache"))
    for name, value in (("_ENOUGH_RAYS", 0), ("MOST_RAYS", 0), ("_SMALL_SCENE_NODES", 600)):
        monkeypatch.setattr(layout, name, value)
    done, real = [], solver.solve
    monkeypatch.setattr(solver, "solve", lambda *given: done.append(found := real(*given)) or found)
    return done


def world(sun=0.0, **environment):
    scene = gr.Scene()
    scene.root.add(gr.Environment(**{"indirect_light": True, "tone_mapping": "none"} | WHITE_SKY | environment))
    scene.create("Sun", gr.Light3D(intensity=sun), rotation=(-50, 30, 0))
    scene.create("Camera", gr.Camera(fov=95))
    return scene


def box(parent, name, position, size, **look):
    return parent.create(
        name, gr.MeshRenderer(**{"color": "#cccccc", "roughness": 1} | look), position=position, scale=size
    )


def room(scene, floor=True, **place):
    """3 x 2.4 x 3 m inside, with walls of 20 cm. The camera is in its middle."""
    top = scene.create("Room", **place)
    box(top, "Roof", (0, 2.5, 0), (3.4, 0.2, 3.4))
    for side in (-1.6, 1.6):
        box(top, f"X{side}", (side, 1.2, 0), (0.2, 2.4, 3.4))
        box(top, f"Z{side}", (0, 1.2, side), (3.4, 2.4, 0.2))
    if floor:
        box(top, "Floor", (0, -0.1, 0), (3.4, 0.2, 3.4))
    top.add_child(camera := scene["Camera"])
    camera.position, camera.rotation = (0, 1.2, 0), (0, 0, 0)
    return top


def picture(renderer, scene):
    return renderer.render(scene, SIZE, quality="low").color[..., :3].astype(int)


def linear(renderer, scene):
    value = picture(renderer, scene) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def all_round(renderer, scene):
    pictures = []
    for turn in ((0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (90, 0, 0), (-90, 0, 0)):
        scene["Camera"].rotation = turn
        pictures.append(renderer.render(scene, (96, 96), quality="low").color[..., :3])
    return np.array(pictures)


@pytest.mark.parametrize(
    ("position", "rotation", "ground"),
    [
        ((0, 0, 0), (0, 0, 0), "builtin:cube"),
        ((0.13, 0, 0.31), (0, 45, 0), "builtin:plane"),
        ((1e6 + 0.4, 37.21, -2e6), (0, 17, 0), "builtin:cube"),
        ((0.3, 0.2, 0.1), (25, 40, 10), None),
    ],
)
def test_a_sealed_room_stays_black_under_a_bright_sky_and_sun(renderer, position, rotation, ground):
    scene = world(sun=100, intensity=30)
    top = room(scene, floor=not ground, position=position, rotation=rotation)
    if ground:
        box(top, "Ground", (0, -0.1 * (ground == "builtin:cube"), 0), (14, 0.2, 14), mesh=ground)
    assert all_round(renderer, scene).max() <= 1
    scene.root.require(gr.Environment).indirect_light = False
    assert picture(renderer, scene).min() == 255


def test_a_slab_of_ground_far_from_a_house_has_no_dark_spots(renderer, monkeypatch):
    monkeypatch.setattr(layout, "_SMALL_SCENE_NODES", 12_000)
    room(scene := world(ground_color="#000000"), scale=(1.6, 1.2, 1.9))
    box(scene, "Ground", (0, -0.3, 0), (30, 0.2, 30))
    scene.root.add_child(scene["Camera"])
    scene["Camera"].position, scene["Camera"].rotation = (0, 13, 0), (-90, 0, 0)
    seen = renderer.render(scene, (96, 96), quality="low").color[..., 1].astype(int)
    far = np.abs(np.indices(seen.shape) - 47.5).max(axis=0) > 20
    assert seen[far].min() > np.median(seen[far]) - 15


def test_a_lamp_lights_its_own_room_and_not_the_next(renderer):
    scene = world(intensity=0)
    top = room(scene, rotation=(0, 31, 0), position=(0.2, 0, 0.1))
    box(top, "Partition", (0.33, 1.2, 0), (0.2, 2.4, 3.0))
    top.create(
        "Lamp", gr.Light3D(kind="spot", intensity=300, outer_angle=20), position=(1, 1.5, 0), rotation=(-90, 0, 0)
    )
    camera = scene["Camera"]
    camera.position = (-0.6, 1.2, 0)
    assert all_round(renderer, scene).max() <= 1
    camera.position, camera.rotation = (1, 1.6, 0), (90, 0, 0)
    assert picture(renderer, scene).min() > 100


def test_glowing_walls_give_the_sum_of_all_bounces(renderer):
    """In a closed room that glows by E and reflects a share a everywhere, radiance is E / (1 - a)."""
    scene = world(intensity=0)
    for wall in room(scene).children:
        if look := wall.get(gr.MeshRenderer):
            look.color, look.emissive, look.emissive_strength = (0.854, 0.735, 0.349), "#ffffff", 0.2
    albedo = np.array((0.7, 0.5, 0.1)) * 0.96 + 0.02
    assert linear(renderer, scene).reshape(-1, 3) == pytest.approx(np.tile(0.2 / (1 - albedo), (64 * 48, 1)), rel=0.1)


def test_a_moving_thing_takes_the_colour_of_the_sunlit_texture_below_it(renderer, solves):
    scene = world(sun=np.pi, intensity=0)
    scene["Sun"].rotation = (-90, 0, 0)
    halves = np.zeros((8, 8, 4), np.uint8)
    halves[:, :4], halves[:, 4:] = (255, 0, 0, 255), (0, 0, 255, 255)
    box(scene, "Ground", (0, 0, 0), (16, 1, 16), mesh="builtin:plane", color="#ffffff", texture=gr.Texture(halves))
    (crate := box(scene, "Crate", (0, 1, 0), (1, 0.1, 1), color="#ffffff")).add(gr.Body(gravity=0))
    scene["Camera"].position, scene["Camera"].rotation = (0, 0.5, 0), (90, 0, 0)
    for x, channel in ((-4, 0), (4, 2)):
        crate.position.x = scene["Camera"].position.x = x
        scene.step()
        seen = linear(renderer, scene)[24, 32]
        # The half below fills about 0.95 of the view from there.
        assert seen[channel] == pytest.approx(0.87, abs=0.1)
        assert np.delete(seen, channel).max() < 0.08
    assert len(solves) == 1


@pytest.mark.parametrize(("pane", "least", "most"), [({"color": (1, 1, 1, 0.1)}, 0.3, 1), ({}, 0, 0.001)])
def test_glass_lets_the_sky_in(renderer, pane, least, most):
    scene = world()
    room(scene)
    scene["Roof"].destroy()
    box(scene, "Pane", (0, 2.5, 0), (3.4, 0.2, 3.4), **pane)
    scene["Camera"].rotation = (-90, 0, 0)
    assert least <= linear(renderer, scene)[24, 32, 1] * 2 <= most


def yard():
    scene = world(sun=2)
    box(scene, "Ground", (0, -0.1, 0), (12, 0.2, 12), color="#c04020")
    box(scene, "Shelter", (0, 1.5, -3), (3, 0.2, 3))
    box(scene, "Crate", (4, 0.3, 4), (0.6, 0.6, 0.6))
    scene["Camera"].position = (0, 0.8, 1)
    return scene


def test_an_edit_traces_only_the_rays_near_it_and_gives_what_a_fresh_solve_does(
    renderer, solves, monkeypatch, tmp_path
):
    def edit(scene):
        scene["Crate"].position.x = 3.8
        scene["Crate"].require(gr.MeshRenderer).color = "#00ff00"
        return scene

    picture(renderer, scene := yard())
    edited = picture(renderer, edit(scene))
    scene["Sun"].rotation.y = 100
    picture(renderer, scene)
    (_, first), (_, second), (turned, third) = solves
    assert 0 < second.fresh < first.fresh / 3
    assert third.fresh == 0
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "another"))
    fresh = edit(yard())
    assert (picture(renderer, fresh) == edited).all()
    assert solves[-1][0].atlas.tobytes() == solves[1][0].atlas.tobytes()
    fresh["Sun"].rotation.y = 100
    assert (picture(renderer, fresh) == picture(renderer, scene)).all()
    assert solves[-1][0].atlas.tobytes() == turned.atlas.tobytes()


def test_the_cache_spares_a_solve_unless_it_is_damaged(renderer, solves):
    first = picture(renderer, yard())
    (scene := yard()).root.require(gr.Environment).exposure = 0.5
    picture(renderer, scene)
    assert (picture(renderer, yard()) == first).all()
    assert len(solves) == 1
    (entry,) = cache_folder("light").iterdir()
    data = bytearray(entry.read_bytes())
    data[len(data) // 2] ^= 0xFF
    entry.write_bytes(data)
    assert (picture(renderer, yard()) == first).all()
    assert len(solves) == 2


def test_a_restored_snapshot_has_its_light_again(renderer):
    before, snapshot = picture(renderer, scene := yard()), scene.snapshot()
    scene["Shelter"].destroy()
    box(scene, "Wall", (1, 1, -1), (0.2, 2, 4))
    assert abs(picture(renderer, scene) - before).mean() > 2
    scene.restore(snapshot)
    assert (picture(renderer, scene) == before).all()


class Drifting(gr.Script):
    def update(self, dt):
        self.object.position.x += dt


class Flickering(gr.Script):
    def update(self, dt):
        self.object.require(gr.Light3D).intensity = 4 + 3 * np.sin(self.scene.time * 50)


def test_what_a_run_moves_forces_no_solve(renderer, solves):
    scene = yard()
    scene.root.add(Drifting()).enabled = False
    box(scene, "Scripted", (0, 1, 0), (1, 1, 1)).add(Drifting())
    (walker := scene.create("Walker", gr.Body(velocity=(1, 0, 0), gravity=0))).create("Torch", gr.Light3D(kind="point"))
    box(walker, "Pack", (0, 1, 0), (1, 1, 1))
    scene.create("Fire", gr.Light3D(kind="point", intensity=4), Flickering(), position=(2, 1, 2))
    door = box(scene, "Door", (2, 1, 0), (1, 2, 0.1))
    timeline = scene.root.add(gr.Timeline(autoplay="open", loop=True))
    for at, angle in ((0, 0), (1, 90)):
        timeline.set_key("open", door, "rotation.y", at, angle)
    gate = box(scene, "Gate", (-2, 1, 0), (1, 2, 1))
    gate.add(gr.Reactions()).add("start", {"type": "tween", "field": "position.y", "value": 3})
    (pushed := box(scene, "Pushed", (0, 1, 3), (1, 1, 1))).tags = ["moving"]
    for number in range(4):
        picture(renderer, scene)
        pushed.position.x += 1
        scene.step()
        box(scene, f"Bullet {number}", (0, 2, 0), (0.1, 0.1, 0.1)).add(Drifting())
    assert door.rotation.y > 0
    assert gate.position.y > 1
    assert [len(traced.world) for _, traced in solves] == [3]


def test_taking_a_pickup_forces_no_solve(renderer, solves):
    coin = box(scene := yard(), "Coin", (0, 1, 0), (0.5, 0.5, 0.1))
    coin.add(gr.Collider3D(solid=False))
    coin.add(gr.Reactions()).add({"type": "enter", "tag": "player"}, "destroy")
    picture(renderer, scene)
    scene.create("Hero", gr.Collider3D(), position=(0, 1, 0), tags=["player"])
    scene.step()
    picture(renderer, scene)
    assert not coin.alive and len(solves) == 1


class Porter(gr.Script):
    def open(self):
        self.object.require(gr.Timeline).play("open")


def doorway(scene):
    """A sealed room whose wall behind the camera hangs on a hinge."""
    room(scene)
    (hinge := scene.create("Hinge")).add_child(scene["Z1.6"])
    return hinge


@pytest.mark.parametrize("by", ["script", "reaction", "samples"])
def test_a_door_blocks_the_light_while_it_rests_and_costs_no_solve_for_each_step(renderer, solves, by):
    hinge = doorway(scene := world())
    if by == "reaction":
        hinge.add(gr.Reactions()).add("start", {"type": "tween", "field": "position.x", "value": 4, "seconds": 1})
    else:
        (timeline := hinge.add(gr.Timeline())).set_keys("open", hinge, "position.x", [(0, 0), (0.5, 2), (1, 4), (9, 4)])
    if by == "script":
        hinge.add(Porter()).open()
    closed = scene.snapshot()
    assert picture(renderer, scene).max() == 0
    for step in range(1, 7):
        timeline.sample("open", step / 4) if by == "samples" else scene.step(0.25)
        assert picture(renderer, scene).min() > 30
    assert [len(traced.world) for _, traced in solves] == [6, 5, 6]
    scene.restore(closed)
    assert picture(renderer, scene).max() == 0


def test_a_door_that_fades_to_another_pose_costs_no_solve_for_each_step(renderer, solves):
    hinge = doorway(scene := world())
    (timeline := hinge.add(gr.Timeline())).set_keys("open", hinge, "position.x", [(0, 4), (9, 4)])
    timeline.play("open", fade=1)
    for _ in range(3):
        scene.step(0.25)
        picture(renderer, scene)
    assert 0 < hinge.position.x < 4
    assert [len(traced.world) for _, traced in solves] == [5]


def test_the_background_follows_a_door(graphics, monkeypatch):
    from greenroom.render.options import Options
    from greenroom.render.pipeline import Pipeline
    from greenroom.render.target import Target

    hinge, clock = doorway(scene := world()), [0.0]
    hinge.add(gr.Timeline(autoplay="shut")).set_keys("shut", hinge, "position.x", [(0, 4), (1, 0)])
    monkeypatch.setattr(lighting, "monotonic", lambda: clock[0])
    pipeline, target, counts = Pipeline(graphics, engine_of(scene)), Target(graphics), []
    for steps in (1, 10):
        scene.step(steps / 10)
        for _ in range(3):
            clock[0] += 20
            pipeline.draw(pipeline.default_view((8, 8)), target, Options(light_may_lag=True))
            while any(each.name == "greenroom indirect light" for each in threading.enumerate()):
                time.sleep(0.01)
        counts.append(len(pipeline.indirect.lighting.traced.world))
    pipeline.release()
    target.release()
    assert counts == [5, 6]


def test_multisampling_lets_no_light_in_at_the_corners(renderer):
    scene, chance = world(sun=100, intensity=30), np.random.default_rng(1)
    room(scene, position=(0.3, 0.2, 0.1), rotation=(25, 40, 10))
    for _ in range(25):
        scene["Camera"].position = chance.uniform(-1.2, 1.2, 3) * (1, 0.75, 1) + (0, 1.2, 0)
        scene["Camera"].rotation = chance.uniform(-180, 180, 3)
        assert renderer.render(scene, SIZE, quality="high").color[..., :3].max() <= 1


def test_decals_splines_and_particles_take_the_light_of_the_room(renderer):
    scene = world()
    room(scene)
    scene.create("Decal", gr.Decal(color="red"), position=(-0.8, 1.2, -1.5))
    scene.create("Smoke", gr.ParticleSystem(lit=True, rate=100, speed=0, size=0.3), position=(0.6, 1.2, -1))
    scene.create("Pipe", gr.Spline(points=[(-1, 0.6, -1), (1, 0.6, -1)]), gr.SplineSweep(profile="pipe", radius=0.1))
    scene.step(0.2)
    assert picture(renderer, scene).max() == 0
    scene["Roof"].destroy()
    lit = picture(renderer, scene)
    for name in ("Decal", "Smoke", "Pipe"):
        scene[name].active = False
        shown = abs(lit - (without := picture(renderer, scene))).max(axis=2) > 12
        assert shown.sum() > 10 and np.median(lit[shown].max(axis=1)) > 40, name
        lit = without


def test_a_script_on_a_level_leaves_its_walls_standing(renderer):
    scene = world()
    room(scene).add(Drifting())
    assert picture(renderer, scene).max() == 0


def test_tags_overrule_what_the_components_say(renderer):
    scene = world()
    (top := room(scene)).add(gr.Body())
    assert picture(renderer, scene).min() > 150
    top.tags = ["still"]
    assert picture(renderer, scene).max() == 0
    scene["Roof"].tags = ["moving"]
    assert picture(renderer, scene).min() > 50


def test_switching_a_lamp_off_takes_its_bounce_away(renderer):
    scene = world(intensity=0)
    lamp = room(scene).create(
        "Lamp", gr.Light3D(kind="spot", intensity=40), position=(0, 1.2, 0.5), rotation=(0, 180, 0)
    )
    assert picture(renderer, scene).min() > 50
    lamp.require(gr.Light3D).enabled = False
    assert picture(renderer, scene).max() == 0


def test_solids_landscapes_and_scattered_copies_block_the_sky(renderer):
    scene = world()
    scene.create("Land", gr.Landscape(resolution=33, spacing=1, color_0="#cccccc"))
    scene.create("Roof", gr.Solid(size=(8, 0.2, 8)), position=(-8, 1, 0))
    scatter = scene.create("Blocks", gr.Scatter(items={"block": "builtin:cube"})).require(gr.Scatter)
    scatter.add("block", [(8, 5, 0)], scales=8)
    seen = []
    for x, z in ((-8, 0), (8, 0), (0, 14)):
        scene["Camera"].position, scene["Camera"].rotation = (x, 0.5, z), (-90, 0, 0)
        seen.append(linear(renderer, scene)[24, 32, 1])
    assert seen[2] == pytest.approx(0.6, rel=0.1)
    assert max(seen[:2]) < 0.25


def test_a_scene_with_nothing_to_bounce_from_costs_nothing(renderer, solves):
    scene = world()
    scene.create("Missing", gr.MeshRenderer(mesh="gone.glb"), position=(0, 0, -3))
    scene.create("Sprite", gr.Sprite(), position=(1, 0, -3))
    box(scene, "Inactive", (0, 0, -2), (1, 1, 1)).active = False
    box(scene, "Nothing", (0, 0, -2), (0, 0, 0))
    box(scene, "Too far", (1e30, 0, 0), (1, 1, 1))
    lit = picture(renderer, scene)
    scene.root.require(gr.Environment).indirect_light = False
    assert (picture(renderer, scene) == lit).all()
    assert not solves


def test_a_run_that_keeps_changing_its_light_is_solved_now_and_then(graphics, solves, monkeypatch):
    from greenroom.render.options import Options
    from greenroom.render.pipeline import Pipeline
    from greenroom.render.target import Target

    scene, clock = yard(), [0.0]
    monkeypatch.setattr(lighting, "monotonic", lambda: clock[0])
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)
    for _ in range(50):
        clock[0] += 0.2
        scene.step()
        scene["Sun"].rotation.y += 1
        pipeline.draw(pipeline.default_view((8, 8)), target, Options(light_may_lag=True))
        while any(each.name == "greenroom indirect light" for each in threading.enumerate()):
            time.sleep(0.01)
    assert 2 <= len(solves) <= 3
    assert pipeline.indirect.field is solves[-1][0]
    pipeline.release()
    target.release()
