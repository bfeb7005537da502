"""Volumes, rays and Bodies against values worked out by hand."""

import math
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.solids import forest
from greenroom.scene import edits
from greenroom.scene.component_state import state_of


def volume(obj):
    """In the object's space, by the divergence theorem. It is right only for closed, outward-facing surfaces."""
    mesh = obj.get(gr.Solid).to_mesh()
    return np.linalg.det(mesh.positions[mesh.faces].astype(float)).sum() / 6


def cutter(size=(1, 2, 0.2), **values):
    return gr.Solid(size=size, operation="subtract", **values)


def wall_with_door(parent):
    wall = parent.create("Wall", gr.Solid(size=(4, 3, 0.2)), position=(0, 1.5, 0))
    return wall, wall.create("Door", cutter(), position=(0, -0.5, 0))


def is_open(scene, x, y=1.0):
    return scene.raycast((x, y, 3), (0, 0, -1), 6) is None


@pytest.mark.parametrize(
    ("values", "share"),
    [
        ({"shape": "box"}, 1),
        ({"shape": "ramp"}, 1 / 2),
        ({"shape": "prism"}, 1 / 2),
        ({"shape": "stairs", "steps": 4}, 10 / 16),
        ({"shape": "cylinder", "segments": 128}, math.pi / 4),
        ({"shape": "sphere", "segments": 128}, math.pi / 6),
        ({"shape": "arch", "thickness": 0, "segments": 128}, (4 + math.pi / 2) / 6),
        ({"shape": "arch", "thickness": 0.5, "segments": 128}, (2 + math.pi / 2 * 0.75) / 6),
        ({"shape": "outline"}, 3 / 4),
        ({"shape": "outline", "outline": [(0, 0), (0, 5), (5, 0)]}, 1 / 2),
    ],
)
def test_each_shape_fills_its_size(values, share):
    obj = gr.Scene().create("It", gr.Solid(size=(2, 3, 5), **values))
    assert volume(obj) == pytest.approx(30 * share, rel=2e-3)
    assert np.array(obj.bounds) == pytest.approx(np.outer((-0.5, 0.5), (2, 3, 5)))


@pytest.mark.parametrize(("operation", "expected"), [("add", 15), ("subtract", 7), ("intersect", 1)])
def test_operations(operation, expected):
    top = gr.Scene().create("Top", gr.Solid(size=(2, 2, 2)))
    top.create("Group").create("Other", gr.Solid(size=(2, 2, 2), operation=operation), position=(1, 1, 1))
    assert volume(top) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (-2, -1, -0.5)])
@pytest.mark.parametrize("place", [0, 1e5])
def test_a_flush_doorway_leaves_no_skin_under_any_parent(scale, place):
    scene = gr.Scene()
    wall, door = wall_with_door(scene.create("Above", position=(place, 0, 0), rotation=(13, 37, 5), scale=scale))
    door.scale = -1, 1, 1
    assert volume(wall) == pytest.approx(2.0, rel=1e-5)
    assert scene.stats().triangles == 28
    start = door.world_position + wall.forward * 2
    assert scene.raycast(start, -wall.forward, 4) is None
    assert scene.raycast(start + wall.right * 1.2 * abs(scale[0]), -wall.forward, 4).object is wall


def test_the_opening_follows_every_kind_of_edit():
    scene = gr.Scene()
    wall, door = wall_with_door(scene)
    assert (is_open(scene, 0), is_open(scene, 1)) == (True, False)
    door.position = 1, -0.5, 0
    assert (is_open(scene, 0), is_open(scene, 1)) == (False, True)
    wall.position = 10, 1.5, 0
    assert (is_open(scene, 10), is_open(scene, 11)) == (False, True)
    for owner, name in ((door, "active"), (door.get(gr.Solid), "enabled")):
        setattr(owner, name, False)
        assert not is_open(scene, 11)
        setattr(owner, name, True)
        assert is_open(scene, 11)
    door.destroy()
    assert not is_open(scene, 11)
    wall.get(gr.Solid).collide = False
    assert is_open(scene, 11)


def test_a_cutter_spares_what_is_added_after_it():
    scene = gr.Scene()
    wall, door = wall_with_door(scene)
    leaf = wall.create("Leaf", gr.Solid(size=(1, 2, 0.05)), position=(0, -0.5, 0))
    assert scene.raycast((0, 1, 3), (0, 0, -1)).object is leaf
    edits.move(leaf, wall, door, False)
    assert is_open(scene, 0)


def _inside(solid, points):
    """Membership by the definition: each child in turn adds to, subtracts from or intersects its parent."""
    inverse = np.linalg.inv(np.array(solid.world_matrix))
    inside = (np.abs(points @ inverse[:3, :3].T + inverse[:3, 3]) < np.array(solid.get(gr.Solid).size) / 2).all(axis=1)
    for child in solid.children:
        if child.active:
            other = _inside(child, points)
            inside = {"add": inside | other, "subtract": inside & ~other, "intersect": inside & other}[
                child.get(gr.Solid).operation
            ]
    return inside


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_keep_the_volume_that_the_definition_gives(seed):
    """All faces lie on whole metres, so nearly all are coplanar, and counting cells gives the exact volume."""
    rng, scene = random.Random(seed), gr.Scene()
    top, objects = scene.create("Top", gr.Solid(size=(6, 6, 6))), []
    cells = np.indices((20, 20, 20)).reshape(3, -1).T - 9.5
    operations = ["add"] * 4 + ["subtract"] * 4 + ["intersect"]
    for step in range(40):
        for _ in range(rng.choice((1, 1, 3))):
            objects = [each for each in objects if each.alive]
            obj, kind = rng.choice(objects) if objects else None, rng.randrange(9)
            size, place = [rng.choice((2, 4, 6)) for _ in range(3)], [rng.randint(-2, 2) for _ in range(3)]
            if obj is None or kind < 3:
                solid = gr.Solid(size=size, operation=rng.choice(operations))
                objects.append(rng.choice([top, *objects[:3]]).create(None, solid, position=place))
            elif kind == 3:
                obj.position = place
            elif kind == 4:
                obj.get(gr.Solid).size = size
            elif kind == 5:
                obj.get(gr.Solid).operation = rng.choice(operations)
            elif kind == 6:
                obj.active = not obj.active
            elif kind == 7:
                edits.move(obj, top, rng.choice([None, *top.children]), False)
            else:
                obj.destroy()
        if np.abs(top.bounds or 0).max() <= 10:
            assert volume(top) == pytest.approx(_inside(top, cells).sum(), abs=1e-3), step


def test_cutters_nest_to_any_depth():
    top = obj = gr.Scene().create("Top", gr.Solid(size=(2, 2, 2)))
    for _ in range(1101):
        obj = obj.create(None, cutter((1, 1, 1)))
    assert volume(top) == pytest.approx(7)


def test_an_edit_remakes_only_the_meshes_that_it_touches(monkeypatch):
    scene = gr.Scene()
    room = scene.create("Room", gr.Solid(size=(200, 10, 10)))
    room.get(gr.Solid).hollow()
    doors = [wall_with_door(room.create_actor(None, position=(index * 5 - 75, 0, 0)))[1] for index in range(30)]
    made, real = [], forest.mesh_from
    monkeypatch.setattr(forest, "mesh_from", lambda recipe: made.append(recipe) or real(recipe))
    assert scene.stats().triangles == 24 + 30 * 28
    assert len([each for each in made if each]) == 2
    made.clear()
    doors[7].position = 1, -0.5, 0
    room.position, room.rotation = (3.3, 1, 0), (0, 31, 0)
    assert scene.stats().triangles == 24 + 30 * 28
    assert len([each for each in made if each]) == 1


@pytest.mark.parametrize(
    ("values", "scale", "words"),
    [
        ({"size": (1, 0, 1)}, 1, "under 0.1 mm along Y"),
        ({"shape": "outline", "outline": []}, 1, "three points"),
        ({"shape": "outline", "outline": [(0, 0), (1, 1), (2, 2)]}, 1, "three points"),
        ({"shape": "outline", "outline": [(1, 1)] * 1001}, 1, "more than 1,000"),
        ({"face_materials": {"tpo": ""}}, 1, "'top'"),
        ({}, 0, "scale of 0"),
    ],
)
def test_what_has_no_shape_is_a_problem(values, scale, words):
    scene = gr.Scene()
    wall, _ = wall_with_door(scene)
    wall.create("Odd", gr.Solid(operation="subtract", **values), position=(9, 0, 0), scale=(1, scale, 1))
    scene.create("Alone", gr.Solid(**values), scale=(1, scale, 1))
    scene.step()
    assert volume(wall) == pytest.approx(2.0)
    assert [words in str(each) for each in scene.problems] == [True, True]


def test_extreme_values_do_not_crash():
    rng, scene = random.Random(1), gr.Scene()
    for shape in ("ramp", "prism", "stairs", "spiral_stairs", "cylinder", "sphere", "arch", "outline", "box") * 6:
        parent = scene.root
        for operation in ("add", "subtract"):
            values = {
                "turn": rng.choice((0, 1e-9, -7200)),
                "steps": rng.choice((1, 2, 7)),
                "segments": rng.choice((3, 13)),
            }
            size, scale = ([rng.choice(among) for _ in range(3)] for among in ((1e-4, 1, 1e5), (1, 1, -1, 1e-12, 1e12)))
            parent = parent.create(None, gr.Solid(shape=shape, size=size, operation=operation, **values), scale=scale)
    assert scene.stats().triangles > 1000
    assert np.isfinite(np.array(scene.stats().bounds)).all()


def test_hollow_leaves_walls_of_that_thickness_and_spares_the_contents():
    room = gr.Scene().create("Room", gr.Solid(size=(3, 3, 4)), scale=(2, 1, 1))
    room.create("Crate", gr.Solid())
    room.get(gr.Solid).hollow(0.5)
    assert volume(room) * 2 == pytest.approx(6 * 3 * 4 - 5 * 2 * 3 + 2)
    with pytest.raises(gr.GreenroomError, match="leave no room"):
        room.get(gr.Solid).hollow(1.5)


def walker(scene, position):
    shape = gr.Collider3D(shape="capsule", radius=0.3, height=1.8, center=(0, 0.9, 0))
    return scene.create("Walker", gr.Body(), shape, position=position)


def walk(scene, obj, heading, steps):
    highest, body = 0, obj.get(gr.Body)
    for _ in range(steps):
        x, z = heading(obj.position)
        body.velocity = x, body.velocity.y, z
        scene.step()
        highest = max(highest, obj.position.y)
    return highest


def with_ground():
    scene = gr.Scene()
    scene.create("Ground", gr.Solid(size=(40, 1, 40)), position=(0, -0.5, 0))
    return scene


@pytest.mark.parametrize(("shape", "run"), [("stairs", 4), ("stairs", 2.5), ("ramp", 5)])
def test_a_body_climbs(shape, run):
    scene = with_ground()
    scene.create("Way up", gr.Solid(shape=shape, size=(1.5, 3, run)), position=(0, 1.5, -run / 2))
    scene.create("Landing", gr.Solid(size=(2, 3, 8)), position=(0, 1.5, -run - 4))
    obj = walker(scene, (0, 0.01, 0.5))
    walk(scene, obj, lambda _: (0, -3), 170)
    assert obj.get(gr.Body).floor.name == "Landing"
    assert obj.position.y == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize("way", [1, -1])
def test_a_body_climbs_spiral_stairs(way):
    scene = with_ground()
    scene.create("Stairs", gr.Solid(shape="spiral_stairs", size=(3, 3, 3), turn=360 * way), position=(0, 1.5, 0))

    def round_the_column(at):
        radius = math.hypot(at.x, at.z)
        return (np.array([at.z, -at.x]) * way * 3 + np.array([at.x, at.z]) * (0.95 - radius) * 8) / radius

    assert walk(scene, walker(scene, (-0.5 * way, 0.01, 0.8)), round_the_column, 190) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("how", ["restore", "pickle"])
def test_a_snapshot_between_an_edit_and_a_step_gives_the_same_run(how):
    scene = with_ground()
    _, door = wall_with_door(scene)
    walker(scene, (1, 0.01, 1))
    scene.step()
    door.position = 1, -0.5, 0
    saved = scene.snapshot() if how == "restore" else pickle.dumps(scene)

    def run(scene):
        walk(scene, scene.find("Walker"), lambda _: (0, -3), 40)
        return tuple(scene.find("Walker").position)

    first = run(scene)
    assert first[2] < -0.9
    if how == "pickle":
        assert run(pickle.loads(saved)) == first
        return
    for disturbed in (False, True):
        if disturbed:
            door.destroy()
            scene.step()
        scene.restore(saved)
        assert run(scene) == first


def test_a_doorway_prefab_cuts_the_wall_prefab_that_it_is_under(tmp_path):
    doorway, wall, level = gr.Scene(), gr.Scene(), gr.Scene()
    doorway.create("Hole", cutter())
    doorway.save(tmp_path / "doorway.scene.json")
    assert not doorway.problems
    wall.create("Wall", gr.Solid(size=(4, 3, 0.2))).instantiate(tmp_path / "doorway.scene.json", "Doorway")
    wall.save(tmp_path / "wall.scene.json")
    for x in (0, 10):
        level.instantiate(tmp_path / "wall.scene.json", f"At {x}", position=(x, 1, 0))
    level.find("At 10").find("Doorway").position = 1, 0, 0
    level.save(tmp_path / "level.scene.json")
    loaded = gr.Scene.load(tmp_path / "level.scene.json")
    assert [is_open(loaded, x) for x in (0, 1, 10, 11)] == [True, False, False, True]
    doorway.find("Hole").get(gr.Solid).size = 2.5, 2, 0.2
    doorway.save(tmp_path / "doorway.scene.json")
    engine_of(loaded).refresh_files([(tmp_path / "doorway.scene.json").as_posix()])
    assert is_open(loaded, 1)


def test_two_branches_that_cut_and_paint_one_wall_merge(tmp_path, cli):
    base = gr.Scene()
    wall_with_door(base)
    base.save(tmp_path / "base.scene.json")
    for name, x, face in (("ours", -1.4, "front"), ("theirs", 1.4, "back")):
        branch = gr.Scene.load(tmp_path / "base.scene.json")
        branch.find("Wall").create(name, cutter((0.5, 0.5, 1)), position=(x, 0, 0))
        branch.find("Wall").get(gr.Solid).face_materials[face] = f"{name}.material.json"
        branch.save(tmp_path / f"{name}.scene.json")
    cli("merge", *(tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")))
    wall = gr.Scene.load(tmp_path / "ours.scene.json").find("Wall")
    assert volume(wall) == pytest.approx(1.9)
    assert sorted(wall.get(gr.Solid).face_materials) == ["back", "front"]


def test_equal_solids_share_one_mesh():
    scene = gr.Scene()
    one, other = (wall_with_door(scene.create_actor(None, position=(x, 0, 0), rotation=(0, x, 0)))[0] for x in (0, 17))
    assert state_of(one.get(gr.Solid)).mesh is state_of(other.get(gr.Solid)).mesh


def test_a_scene_without_solids_never_imports_manifold():
    program = (
        "import sys, greenroom as gr; s = gr.Scene(); s.create(None, gr.MeshRenderer(), gr.Collider3D()); s.step();"
        "gr.Solid; s.problems; s.stats; assert 'manifold3d' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_moving_a_face_s_material_keeps_it(tmp_path, cli):
    (tmp_path / "greenroom.toml").write_text("")
    (tmp_path / "red.material.json").write_text("{}")
    scene = gr.Scene()
    scene.create("Wall", gr.Solid(face_materials={"top": tmp_path / "red.material.json"}))
    scene.save(tmp_path / "level.scene.json")
    cli("mv", tmp_path / "red.material.json", tmp_path / "rot.material.json")
    solid = gr.Scene.load(tmp_path / "level.scene.json").find("Wall").get(gr.Solid)
    assert solid.face_materials["top"].endswith("rot.material.json")
