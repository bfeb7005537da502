import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.animation import sampling
from greenroom.scene.component_state import state_of
from support.corpus import CORPUS, EXPECTED, needs_corpus

pytestmark = needs_corpus
ANIMATED = [name for name, facts in EXPECTED["gltf"].items() if facts["animations"]]
BYTE_ROTATIONS = "Animation_SamplerType_01.gltf"


def squared_length_of_slerp(time):
    """That file's keys are bytes: every other one is (0, 90, 0, 90) / 127, which is a little too long.

    three.js builds a matrix from their slerp as it is, which gives I + length² (R - I). Greenroom gives R.
    """
    long, share = np.array([90, 90]) / 127, abs(time % 2 - 1)
    angle = np.arccos(long[1])
    return np.sum(
        ((long * np.sin(angle * share) + np.array([0, 1]) * np.sin(angle * (1 - share))) / np.sin(angle)) ** 2
    )


@pytest.mark.parametrize("name", ANIMATED)
def test_samples_match_the_recorded_matrices_and_weights(name):
    scene = gr.Scene.load(CORPUS / name)
    animator = scene.root.get(gr.Animator3D)
    names = {node.index: node.name for node in scene._assets.model(animator.model).nodes}
    assert len(animator.clips) == EXPECTED["gltf"][name]["animation_count"]
    for clip in EXPECTED["gltf"][name]["animations"]:
        assert animator.duration(clip["index"]) == pytest.approx(clip["duration"], abs=1e-5)
        for sample in clip["samples"]:
            animator.sample(clip["index"], sample["time"])
            for node in sample["nodes"]:
                obj = scene[names[node["index"]]]
                world = np.array(obj.world_matrix.to_list())
                if name.endswith(BYTE_ROTATIONS):
                    world = np.eye(4) + (world - np.eye(4)) * squared_length_of_slerp(sample["time"])
                np.testing.assert_allclose(world.ravel(), node["world"], rtol=2e-5, atol=2e-5)
                if "weights" in node:
                    np.testing.assert_allclose(obj.get(gr.MeshRenderer).morph_weights, node["weights"], atol=2e-5)


def test_the_compiled_loop_gives_the_same_bits_as_python(monkeypatch):
    def poses(loop):
        monkeypatch.setattr("greenroom.features.animation.batch.pose", lambda _, *arguments: loop(*arguments))
        scene = gr.Scene()
        for model in ("Fox/Fox.glb", "InterpolationTest/InterpolationTest.gltf"):
            animator = scene.instantiate(CORPUS / "gltf/khronos" / model).get(gr.Animator3D)
            for clip in animator.clips:
                animator.play(clip, fade=2)
                scene.step(0.13)
        return scene.batch(scene.walk()).world_matrices

    np.testing.assert_array_equal(poses(sampling.pose.interpreted), poses(sampling.pose.compiled()))


def test_morph_weights_go_back_exactly_when_the_pose_is_lifted():
    scene = gr.Scene.load(CORPUS / "gltf/khronos/AnimatedMorphCube/AnimatedMorphCube.glb")
    renderer = scene["AnimatedMorphCube"].get(gr.MeshRenderer)
    before = dict(state_of(renderer).values)
    scene.root.get(gr.Animator3D).sample(0, 1.3314)
    assert renderer.morph_weights[0] > 0.9
    engine_of(scene).system(gr.Animator3D).lift_poses()
    assert state_of(renderer).values == before
