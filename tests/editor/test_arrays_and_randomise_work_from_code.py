import numpy as np
import pytest

import greenroom as gr
from greenroom.editor import array, array_around, randomise
from greenroom.editor.model.document import Document


def places(objects):
    return np.round([tuple(obj.world_position) for obj in objects], 9).tolist()


def test_a_line_of_prefab_instances_steps_in_the_world_and_undoes(tmp_path):
    gr.Scene().save(path := tmp_path / "post.scene.json")
    document = Document(scene := gr.Scene())
    post = scene.create("Yard", rotation=(0, 90, 0), scale=2).instantiate(path)
    document.history.commit()
    copies = array(post, 3, (1, 0, 2))
    assert places(copies) == [[1, 0, 2], [2, 0, 4]] and {each.prefab for each in copies} == {path}
    document.history.commit()
    document.undo()
    assert scene["Yard"].children == (post,)


@pytest.mark.parametrize(("turn", "last_faces"), [(True, [1, 0, 0]), (False, [0, 0, -1])])
def test_a_circle_rises_and_turns(turn, last_faces):
    step = gr.Scene().create(position=(3, 0, 0))
    copies = array_around([step, step.create()], 4, (1, 0, 0), axis=(0, 5, 0), rise=0.5, turn=turn)
    assert places(copies) == [[1, 0.5, -2], [-1, 1, 0], [1, 1.5, 2]]
    assert tuple(copies[-1].forward) == pytest.approx(last_faces, abs=1e-9)


def test_randomise_is_seeded_bounded_and_keeps_to_the_ground():
    def varied(seed):
        scene = gr.Scene()
        ground = scene.create("Ground").add(gr.Landscape())
        ground.sculpt("raise", (0, 0), 20, 5)
        rocks = [scene.create(None, gr.MeshRenderer(), position=(x, ground.height_at(x, 3), 3)) for x in range(9)]
        randomise(rocks, position=(2, 0, 2), scale=0.2, seed=seed)
        for x, rock in enumerate(rocks):
            assert abs(rock.position.x - x) <= 2 and 0.8 <= rock.scale.x <= 1.2
            assert rock.position.y == pytest.approx(ground.height_at(rock.position.x, rock.position.z), abs=1e-4)
        return places(rocks)

    assert varied(1) == varied(1) != varied(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda obj: array(obj, 0, (1, 0, 0)), "count"),
        (lambda obj: array(obj, 10**9, (1, 0, 0)), "an array makes at most"),
        (lambda obj: array(obj.scene.root, 2, (1, 0, 0)), "not its root"),
        (lambda obj: array("Post", 2, (1, 0, 0)), "not a GameObject"),
        (lambda obj: array_around(obj, 2, (0, 0, 0), axis=(0, 0, 0)), "axis"),
        (lambda obj: randomise([obj, gr.Scene().create()]), "one scene"),
        (lambda obj: randomise(obj, scale=1.5), "scale"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, message):
    obj = gr.Scene().create()
    with pytest.raises(gr.GreenroomError, match=message):
        call(obj)
    assert obj.scene.root.children == (obj,)
