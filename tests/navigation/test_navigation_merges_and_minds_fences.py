import numpy as np
import pytest

import greenroom as gr
from greenroom.storage.comparing.merge import merge_files
from support.navigation import length, samples, wall_with_door, yard


def guarded_yard(path):
    scene = yard(12)
    wall_with_door(scene, 1.2).destroy()
    mesh = scene.create("Navigation", gr.NavMesh())
    stops = [scene.create(name, position=(0, 0, z)) for name, z in (("Near", -3), ("Far", 3))]
    scene.create("Guard", gr.NavAgent(nav_mesh=mesh, patrol=stops[:1]), position=(3, 0, -3))
    scene.save(path)
    return path.read_bytes()


def branch(path, base, edit):
    path.write_bytes(base)
    scene = gr.Scene.load(path)
    edit(scene, scene.find("Navigation").get(gr.NavMesh), scene.find("Guard").get(gr.NavAgent))
    scene.save(path)
    return path.read_bytes()


def test_edits_to_a_mesh_and_its_agent_merge_and_the_agent_walks_by_both(tmp_path):
    def ours(scene, mesh, agent):
        mesh.radius, agent.speed = 0.45, 4
        scene.find("Far").name = "Gate"

    def theirs(scene, mesh, agent):
        mesh.ignore_groups, agent.patrol = ["ghosts"], [scene.find("Far")]

    base = guarded_yard(path := tmp_path / "yard.scene.json")
    merged = merge_files(base, branch(path, base, ours), branch(path, base, theirs), str(path))
    assert not merged.conflicts
    path.write_bytes(merged.content)
    scene = gr.Scene.load(path)
    mesh, agent = scene.find("Navigation").get(gr.NavMesh), scene.find("Guard").get(gr.NavAgent)
    assert (mesh.radius, list(mesh.ignore_groups), agent.speed) == (0.45, ["ghosts"], 4)
    assert (agent.nav_mesh, list(agent.patrol)) == (mesh.object, [scene.find("Gate")])
    track = []
    for _ in range(90):
        scene.step(1 / 30)
        track.append(tuple(agent.object.position))
    track = np.array(track)
    assert track[-1, ::2] == pytest.approx((0, 3), abs=0.1)
    assert np.abs(track[np.abs(track[:, 2]) < 0.2, 0]).max() < 0.6 - 0.449


def test_two_radii_for_one_mesh_conflict(tmp_path):
    base = guarded_yard(path := tmp_path / "yard.scene.json")
    sides = [branch(path, base, lambda _, mesh, __, to=to: setattr(mesh, "radius", to)) for to in (0.4, 0.5)]
    assert len(merge_files(base, *sides, str(path)).conflicts) == 1


@pytest.mark.parametrize("collider", ["prefab", "box", "mesh"])
def test_paths_go_round_a_repeated_fence_and_follow_its_edits(tmp_path, collider):
    panel = gr.Scene()
    panel.create("Panel", gr.MeshRenderer(), gr.Collider3D(), position=(0, 0.6, 0), scale=(2, 1.2, 0.1))
    panel.save(prefab := tmp_path / "panel.scene.json")
    scene, ends = yard(20), ((0, 0, -3), (0, 0, 3))
    spline, fence = gr.Spline(points=[(-4, 0, 0), (4, 0, 0)]), gr.SplineRepeat(prefab=prefab, collider=collider)
    scene.create("Fence", spline, fence)
    for half in (4, 6):
        spline.points = [(-half, 0, 0), (half, 0, 0)]
        path = scene.find_path(*ends)
        assert np.linalg.norm((np.abs(samples(path)[:, ::2]) - (half, 0.05)).clip(0), axis=1).min() > 0.299
        assert length(path) < 2 * np.hypot(half + 0.6, 3)
    fence.collide = False
    assert length(scene.find_path(*ends)) == pytest.approx(6)
