import json
import shutil

import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.scene import edits
from greenroom.scene.records import OBJECT
from support.instances import has_overrides
from support.random_edits import Everything


@pytest.fixture
def document(street):
    return Document(street)


def light(actor):
    return actor["Bulb"].get(gr.Light3D)


def change_source(document, path, edit):
    source = gr.Scene.load(path)
    edit(source)
    source.save()
    document.scene._assets.forget(path.as_posix())
    document.follow_sources()


def test_an_override_is_marked_even_when_it_equals_the_source_and_reverts_alone(document, street):
    bulb = street["Left"]["Bulb"]
    light(street["Left"]).intensity = 5
    bulb.position = (1, 1, 1)
    assert prefabs.is_overridden(bulb, "Light3D", "intensity")
    assert not prefabs.is_overridden(bulb, "Light3D", "color")
    prefabs.revert(document, bulb, OBJECT, "position")
    assert bulb.position == (0, 2, 0)
    assert prefabs.is_overridden(bulb) and not prefabs.is_overridden(bulb, OBJECT)
    assert not has_overrides(street["Right"])
    document.undo()
    assert bulb.position == (1, 1, 1)


def test_applying_one_field_reaches_the_file_and_the_other_instances_and_undoes(document, street, lamp):
    original = lamp.read_bytes()
    light(street["Left"]).intensity = 9
    street["Left"]["Bulb"].active = False
    prefabs.apply(document, street["Left"]["Bulb"], "Light3D", "intensity")
    assert lamp.read_bytes() == original
    document.save()
    assert light(gr.Scene.load(lamp)).intensity == light(street["Right"]).intensity == 9
    assert street["Right"]["Bulb"].active and not street["Left"]["Bulb"].active
    assert not prefabs.is_overridden(street["Left"]["Bulb"], "Light3D")
    document.undo()
    document.save()
    assert lamp.read_bytes() == original
    assert (light(street["Left"]).intensity, light(street["Right"]).intensity) == (9, 5)


def test_undoing_an_apply_keeps_what_was_saved_to_the_source_since(document, street, lamp):
    light(street["Left"]).intensity = 9
    prefabs.apply_all(document, street["Left"])
    document.save()
    change_source(document, lamp, lambda source: source.create("Flag"))
    document.undo()
    assert "Flag" in street["Right"]
    assert light(street["Right"]).intensity == 5


def test_apply_all_carries_children_components_and_removals_but_not_outside_references(document, street, lamp):
    left, bench = street["Left"], street.create("Bench")
    shade = left["Bulb"].create("Shade", Everything(target=bench, friends=[left["Post"]]))
    bench.add(Everything(target=shade))
    left["Post"].remove(gr.MeshRenderer)
    left["Post"].add(gr.Camera(fov=20))
    left["Base"].destroy()
    assert prefabs.is_added(shade)
    assert prefabs.removed_components(left["Post"]) == ["MeshRenderer"]
    assert [name for _, name in prefabs.removed_children(left)] == ["Base"]
    prefabs.apply_all(document, left)

    right = street["Right"]
    assert [obj.name for obj in right.walk()] == ["Post", "Bulb", "Shade"]
    assert [each.fov for each in right["Post"].components] == [20]
    assert (right["Shade"].get(Everything).target, right["Shade"].get(Everything).friends) == (None, [right["Post"]])
    assert left["Shade"].get(Everything).target is bench
    assert bench.get(Everything).target is left["Shade"]
    document.save()
    assert gr.Scene.load(lamp).root.position == (0, 0, 0)


def test_a_reference_to_the_outside_cannot_be_applied_and_nothing_changes(document, street, lamp):
    change_source(document, lamp, lambda source: source["Base"].add(Everything()))
    original = lamp.read_bytes()
    street["Left"]["Base"].get(Everything).target = street["Right"]
    with pytest.raises(gr.GreenroomError, match="Nothing was applied"):
        prefabs.apply_all(document, street["Left"])
    assert lamp.read_bytes() == original


def test_references_to_an_instance_hold_when_all_its_overrides_are_reverted(document, street):
    left = street["Left"]
    script = street.create("Guard").add(Everything(target=left, friends=[left["Bulb"]]))
    left["Bulb"].name = "Globe"
    left["Base"].destroy()
    left["Post"].create("Poster")
    prefabs.revert_all(document, left)
    assert [obj.name for obj in left.walk()] == ["Post", "Bulb", "Base"]
    assert (script.target, script.friends, left.position) == (left, [left["Bulb"]], (-3, 0, 0))


def test_an_override_and_an_added_child_follow_a_node_that_the_source_moves(document, street, lamp):
    light(street["Left"]).intensity = 9
    street["Left"]["Bulb"].create("Moth")
    change_source(document, lamp, lambda source: source["Base"].add_child(source["Bulb"]))
    document.save()
    for scene in (street, gr.Scene.load(street.path)):
        assert scene["Left"]["Moth"].parent.parent.name == "Base"
        assert light(scene["Left"]).intensity == 9


def test_an_added_component_stays_removed_though_the_source_has_gained_one(document, street, lamp):
    street["Left"]["Base"].add(gr.Camera())
    change_source(document, lamp, lambda source: source["Base"].add(gr.Camera()))
    street["Left"]["Base"].remove(gr.Camera)
    document.save()
    assert gr.Scene.load(street.path)["Left"]["Base"].get(gr.Camera) is None


def test_references_follow_objects_into_a_new_prefab_and_out_of_it_again(document, street):
    pair, guard = street.create("Pair"), street.create("Guard")
    pair.add_child(street["Left"])
    script = guard.add(Everything(target=street["Left"]["Bulb"]))
    pair.add(Everything(target=guard))
    pair = prefabs.make_prefab(document, [pair], "prefabs/pair.scene.json")
    assert (script.target, pair.get(Everything).target) == (pair["Left"]["Bulb"], guard)
    assert street.instantiate("prefabs/pair.scene.json").get(Everything).target is None
    prefabs.unpack(document, pair)
    assert script.target is pair["Left"]["Bulb"]
    assert (prefabs.instance_of(pair), prefabs.instance_of(script.target)) == (None, pair["Left"])


def test_a_prefab_made_of_an_instance_is_a_variant_that_follows_its_base(document, street, lamp):
    light(street["Left"]).intensity = 9
    left = prefabs.make_prefab(document, [street["Left"]], "bright.scene.json")
    other = street.instantiate("bright.scene.json")
    change_source(document, lamp, lambda source: source.create("Flag"))
    assert [(light(each).intensity, "Flag" in each) for each in (left, other)] == [(9, True)] * 2
    assert (left.position, other.position) == ((-3, 0, 0), (0, 0, 0))
    prefabs.unpack(document, left)
    assert document.graph.instances[left.id].path == lamp.as_posix()
    assert prefabs.is_overridden(left["Bulb"], "Light3D", "intensity")


@pytest.mark.parametrize("way", ["save", "make", "apply"])
def test_a_prefab_cannot_come_to_hold_itself(document, street, lamp, way):
    original = lamp.read_bytes()
    street["Left"].instantiate(lamp)
    with pytest.raises(gr.GreenroomError, match=r"cycle: lamp\.scene\.json -> lamp\.scene\.json"):
        {
            "save": lambda: document.save(str(lamp)),
            "make": lambda: prefabs.make_prefab(document, [street["Right"]], str(lamp)),
            "apply": lambda: prefabs.apply_all(document, street["Left"]),
        }[way]()
    assert lamp.read_bytes() == original


def test_a_model_that_is_exported_again_reloads_live_and_keeps_its_overrides(ui, tmp_path):
    def export(*nodes):
        content = {"asset": {"version": "2.0"}, "scenes": [{"nodes": list(range(len(nodes)))}], "nodes": nodes}
        (tmp_path / "export.tmp").write_text(json.dumps(content))
        shutil.move(tmp_path / "export.tmp", tmp_path / "car.gltf")

    export({"name": "Body"}, {"name": "Wheel"})
    car = ui.scene.instantiate("car.gltf")
    car["Wheel"].scale = (2, 2, 2)
    car["Wheel"].create("Dust")
    ui.frames()
    export({"name": "Wheel", "translation": [1, 0, 0]}, {"name": "Spoiler"}, {"name": "Body"})
    ui.until(lambda: "Spoiler" in car)
    assert (car["Wheel"].position, car["Wheel"].scale, car["Dust"].parent.name) == ((1, 0, 0), (2, 2, 2), "Wheel")
    with pytest.raises(gr.GreenroomError, match="is a model"):
        prefabs.apply_all(ui.document, car)
    ui.press("Ctrl+Z", "Ctrl+Shift+Z")
    assert "Spoiler" in ui.scene["car"]


def test_a_child_whose_parent_left_the_prefab_keeps_the_place_it_is_given(street, lamp):
    street["Left"]["Bulb"].create("Moth")
    street.save()
    source = gr.Scene.load(lamp)
    source["Bulb"].destroy()
    source.save()
    left = (scene := gr.Scene.load(street.path))["Left"]
    edits.move(left["Moth"], left, left["Post"], keep_world=False)
    scene.save()
    assert [obj.name for obj in gr.Scene.load(street.path)["Left"].children] == ["Moth", "Post", "Base"]


def test_applying_a_move_leaves_a_child_whose_parent_left_the_prefab_in_its_place(street, lamp):
    street["Left"]["Bulb"].create("Moth")
    street.save()
    source = gr.Scene.load(lamp)
    source["Bulb"].destroy()
    source.save()
    left = (document := Document.open(str(street.path))).scene["Left"]
    edits.move(left["Post"], left, None, keep_world=False)
    prefabs.apply(document, left["Post"])
    assert [obj.name for obj in left.children] == ["Base", "Moth", "Post"]


def test_an_object_moved_into_an_added_instance_is_there_after_loading(lamp, tmp_path):
    scene = gr.Scene()
    outer = scene.instantiate(lamp, "Outer")
    inner = scene.instantiate(lamp, "Inner")
    outer.add_child(inner)
    outer["Bulb"].name = "Spare"
    inner["Post"].add_child(outer["Spare"])
    scene.save(tmp_path / "a.scene.json")
    loaded = gr.Scene.load(scene.path)
    assert loaded.problems == []
    assert [each.name for each in loaded["Outer"]["Inner"]["Post"].children] == ["Bulb", "Spare"]
