import pickle
import random
import sys

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.document import Document
from support.counting import lines_run

ENEMIES = """import greenroom as gr

class Enemy(gr.Script):
    pass

class Boss(Enemy):
    pass

class Door(gr.Script):
    pass
"""


class Walker(gr.Script):
    pass


class Runner(Walker):
    pass


class Lamp(gr.Light3D):
    pass


CLASSES = (Walker, Runner, Lamp, gr.Light3D, gr.MeshRenderer)


def names(objects):
    return [obj.name for obj in objects]


def by_walking(top, tag, cls):
    return [obj for obj in top.walk() if (tag is None or tag in obj.tags) and (cls is None or obj.get(cls))]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edit_undo_restore_or_copy(seed, tmp_path):
    rng, part = random.Random(seed), gr.Scene()
    part.create("Bulb", gr.Light3D(), tags={"a"}).create("Shade", gr.MeshRenderer(), tags={"a", "b"})
    part.save(tmp_path / "part.scene.json")
    document = Document(gr.Scene())
    saved = document.scene.snapshot()
    for turn in range(350):
        scene = document.scene
        obj, other = rng.choices([scene.root, *scene.walk()], k=2)
        tags, cls = set(rng.sample("ab", rng.randrange(3))), rng.choice(CLASSES)
        try:
            match rng.randrange(14):
                case 0 | 1 | 2:
                    rng.choice((obj.create, obj.create_actor, scene.create))(None, cls(), tags=tags)
                case 3:
                    obj.instantiate(part.path, tags=tags)
                case 4 | 5:
                    other.add_child(obj, index=rng.randrange(3))
                case 6 if obj.parent:
                    obj.tags = tags
                case 7 if obj.parent:
                    obj.remove(cls) if obj.get(cls) else obj.add(cls())
                case 8 if len(list(obj.walk())) < 6:
                    rng.choice((obj.destroy, obj.clone))()
                case 9 | 10:
                    rng.choice((document.undo, document.redo))()
                case 11:
                    saved = scene.snapshot()
                case 12 if turn % 3 == 0:
                    scene.restore(saved)
                    document = Document(scene)
                case 13 if turn % 3 == 0:
                    document = Document(scene.copy())
        except ValueError:
            continue
        document.history.commit()
        for top in (document.scene.root, rng.choice([document.scene.root, *document.scene.walk()])):
            for tag, wanted in (("a", None), (None, cls), ("b", cls)):
                assert top.find_all(tag=tag, component=wanted) == by_walking(top, tag, wanted)


def test_order_survives_many_insertions_at_one_place():
    scene = gr.Scene()
    for _ in range(80):
        scene.root.add_child(scene.create(tags={"a"}), index=1)
        assert scene.find_all(tag="a") == list(scene.root.children)


def test_a_pickled_scene_and_another_level_are_searched_afresh():
    scene = gr.Scene()
    scene.create("Guard", tags={"enemy"})
    assert names(scene.find_all(tag="enemy")) == names(pickle.loads(pickle.dumps(scene)).find_all(tag="enemy"))
    scene.switch_level("sample:orrery")
    assert scene.find_all(tag="enemy") == []
    assert scene.find_all(component=gr.MeshRenderer) == by_walking(scene, None, gr.MeshRenderer) != []


def test_the_work_does_not_grow_with_the_scene():
    def cost(count):
        scene = gr.Scene()
        for index in range(count):
            scene.create(None, Runner() if index % (count // 5) == 0 else Walker(), tags={f"{index % (count // 5)}"})

        def query():
            return scene.find_all(tag="0"), scene.find_all(component=Runner)

        for _ in range(2):
            scene.create(None, Runner(), tags={"0"})
            lines = lines_run(query)
        assert list(map(len, query())) == [7, 7]
        return lines

    assert cost(2000) < 1.5 * cost(50)


def test_names_take_wildcards_and_brackets_are_plain():
    scene = gr.Scene()
    for name in ("Wall 1", "Wall [2]", "wall", "Café"):
        scene.create(name)
    assert names(scene.find_all("Wall*")) == ["Wall 1", "Wall [2]"]
    assert names(scene.find_all(name="Wall [?]")) == ["Wall [2]"]
    assert names(scene.find_all("Cafe\u0301")) == ["Café"]
    assert scene.find_all() == list(scene.walk())


def test_the_scene_finds_its_root_by_component():
    scene = gr.Scene()
    scene.root.add(gr.Environment())
    assert scene.find_all(component=gr.Environment) == [scene.root]
    assert scene.root.find_all(component=gr.Environment) == []


def test_scripts_that_are_not_loaded_are_found(tmp_path, monkeypatch):
    (tmp_path / "query_enemies.py").write_text(ENEMIES)
    monkeypatch.syspath_prepend(tmp_path)
    module, scene = __import__("query_enemies"), gr.Scene()
    for name in ("Boss", "Door", "Enemy"):
        scene.create(name, getattr(module, name)())
    scene.save(tmp_path / "level.scene.json")
    assert names(gr.Scene.load(scene.path).find_all(component=module.Enemy)) == ["Boss", "Enemy"]
    assert names(gr.Scene.load(scene.path).find_all(component=gr.Script)) == ["Boss", "Door", "Enemy"]
    assert type(gr.Scene.load(scene.path).root.get_in_children(module.Enemy)) is module.Boss
    del sys.modules["query_enemies"]


def test_components_are_found_above_and_below():
    scene = gr.Scene()
    car = scene.create("Car", Runner())
    wheel = car.create("Axle").create("Wheel", gr.MeshRenderer())
    assert wheel.get_in_parent(Walker) is car.get_in_parent(Walker) is car.require(Walker)
    assert car.get_in_children(gr.MeshRenderer) is wheel.get(gr.MeshRenderer)
    assert wheel.get_in_children(Walker) is car.get_in_parent(gr.MeshRenderer) is None
    with pytest.raises(KeyError, match=r"'Wheel' has no Camera\. It has MeshRenderer"):
        wheel.require(gr.Camera)
    with pytest.raises(TypeError, match="component class"):
        scene.find_all(component="Camera")
    assert scene.by_id(np.int64(wheel.id)) is wheel
    car.destroy()
    assert scene.by_id(wheel.id) is None


def test_directions_scale_and_bounds_are_in_world_space():
    scene = gr.Scene()
    outer = scene.create("Outer", position=(10, 0, 0), rotation=(0, 90, 0), scale=2)
    assert outer.bounds is None
    box = outer.create("Box", gr.MeshRenderer(), position=(0, 0, -1), scale=(1, -2, 3))
    outer.create("Off", gr.MeshRenderer(), position=(50, 0, 0), active=False)
    assert np.allclose([box.forward, box.right, box.up], [(-1, 0, 0), (0, 0, -1), (0, 1, 0)])
    assert box.world_scale == glm.dvec3(2, -4, 6)
    assert np.allclose(outer.bounds, [(5, -2, -1), (11, 2, 1)])
    ball = scene.create("Ball", gr.MeshRenderer(mesh="builtin:sphere"), rotation=(45, 45, 0))
    assert np.allclose(ball.bounds, [(-0.5,) * 3, (0.5,) * 3], atol=0.01)


def test_only_the_root_of_an_instance_has_a_prefab(lamp_file):
    scene = gr.Scene()
    lamp = scene.instantiate(lamp_file)
    assert (lamp.prefab, lamp["Bulb"].prefab, scene.root.prefab) == (lamp_file, None, None)


@pytest.fixture
def lamp_file(tmp_path):
    lamp = gr.Scene()
    lamp.create("Bulb")
    lamp.save(tmp_path / "lamp.scene.json")
    return lamp.path
