import numpy as np
import pytest

import greenroom as gr
from support.corpus import CORPUS, EXPECTED, needs_corpus

pytestmark = needs_corpus


def assert_close(actual, expected):
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    assert (abs(actual - expected) <= 1e-5 * np.maximum(1, abs(expected))).all(), (actual, expected)


def assert_measures(scene, expected):
    stats = scene.stats()
    assert stats.triangles == expected["triangles"]
    if expected["aabb"]:
        assert_close(stats.bounds, [expected["aabb"]["min"], expected["aabb"]["max"]])


@pytest.mark.parametrize("name", EXPECTED["gltf"])
def test_a_gltf_file_has_its_nodes_triangles_bounds_and_clips(name):
    expected = EXPECTED["gltf"][name]
    scene = gr.Scene.load(CORPUS / name)
    model = scene._assets.model(scene._graph.instances[scene.root.id].path)
    objects = {node.index: scene[node.name] for node in model.nodes if node.index is not None}

    assert len(objects) == expected["node_count"]
    for node in expected["nodes"]:
        obj = objects[node["index"]]
        assert obj.parent is objects.get(node["parent"], scene.root)
        assert obj.name.startswith(node["name"] or "") or "duplicate_names" in expected["features"]
        assert_close(np.array(obj.world_matrix).T.ravel(), node["world"])
    assert_measures(scene, expected)
    drawn = [each for node in model.nodes if node.mesh for each in model.meshes[node.mesh].primitives]
    assert sum(len(each.indices) for each in drawn if each.mode == "lines") == 2 * expected["line_segments"]
    assert sum(len(each.indices) for each in drawn if each.mode == "points") == expected["points"]
    assert len(model.clips) == expected["animation_count"]
    for clip in expected["animations"]:
        assert_close(model.clips[clip["index"]].duration, clip["duration"])
    assert all("optional extension" in problem.message for problem in scene.problems)

    whole = gr.Scene()
    whole._assets = scene._assets
    whole.create("Whole", gr.MeshRenderer(mesh=CORPUS / name))
    assert whole.stats().triangles == expected["triangles"]
    if scene.stats().bounds:
        assert_close(whole.stats().bounds, scene.stats().bounds)


@pytest.mark.parametrize("name", EXPECTED["meshes"])
def test_an_obj_stl_or_ply_file_has_its_triangles_and_bounds(name):
    scene = gr.Scene.load(CORPUS / name)
    assert_measures(scene, EXPECTED["meshes"][name])
    assert scene.problems == []
