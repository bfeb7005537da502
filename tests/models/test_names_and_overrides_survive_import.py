import pytest

import greenroom as gr
from greenroom.assets.model import Node, identify
from support.models import Gltf, problems


def test_nodes_with_one_name_or_none_each_get_their_own(tmp_path):
    gltf = Gltf(tmp_path / "model.gltf")
    for x, name in enumerate(["Leg", "Leg", "Leg 2", None, None, "Node", "model"]):
        gltf.node(name, translation=[x, 0, 0])
    gltf.node(mesh=gltf.mesh(name="Seat"), translation=[7, 0, 0])
    scene = gltf.load()
    names = ["Leg", "Leg 3", "Leg 2", "Node 2", "Node 3", "Node", "model", "Seat"]
    assert [scene[name].position.x for name in names] == list(range(8))
    assert problems(scene) == []


def test_hangul_and_escaped_accents_come_through_import_save_load_and_the_hierarchy(tmp_path, ui):
    gltf = Gltf(tmp_path / "나무 #1.GLTF")
    gltf.node("줄기", mesh=gltf.mesh(name="../껍질\\a#b.glb."))
    gltf.node("Cafe\u0301")
    assert "\\u0301" in gltf.write().read_text()
    scene = gr.Scene()
    bark = scene.instantiate(gltf.path)["줄기"].get(gr.MeshRenderer).mesh
    scene.create("Loose", gr.MeshRenderer(mesh=bark))
    scene.save(tmp_path / "scenes" / "wood.scene.json")

    loaded = ui.load(gr.Scene.load(scene.path))
    assert [obj.name for obj in loaded["나무 #1"].children] == ["줄기", "Caf\u00e9"]
    assert (loaded.stats().triangles, problems(loaded)) == (2, [])
    ui.editor.show_objects([loaded["나무 #1"].find("Cafe\u0301")])
    ui.frames(3)
    assert ui.shows("줄기", "Hierarchy") and ui.shows("Caf\u00e9", "Hierarchy")


def test_overrides_follow_their_nodes_through_a_re_export(tmp_path):
    def export(order, hat_on):
        gltf = Gltf(tmp_path / "doll.gltf")
        hat = gltf.node("Hat")
        for name in order:
            gltf.node(name, children=[gltf.node("Hand"), gltf.node(), *[hat] * (name == hat_on)])
        return gltf.write()

    scene = gr.Scene()
    doll = scene.instantiate(export(["Left", "Right"], "Left"))
    hand, nameless = doll["Right"].children
    hand.position, nameless.position, doll["Hat"].position = (1, 0, 0), (2, 0, 0), (3, 0, 0)
    scene.save(tmp_path / "room.scene.json")
    export(["Tail", "Right", "Left"], "Right")

    loaded = gr.Scene.load(scene.path)
    assert [obj.position.x for obj in loaded["doll"]["Right"].children] == [1, 2, 3]
    assert [obj.position.x for obj in loaded["doll"]["Left"].children] == [0, 0]
    assert problems(loaded) == []


def test_the_ids_that_saved_overrides_use_never_change():
    identify(nodes := [Node("Trunk"), Node("", parent=0)])
    assert [f"{node.id:016x}" for node in nodes] == ["450f5d3e18a94403", "1469ce984edeace5"]


@pytest.mark.parametrize(("field", "part", "near"), [("mesh", "Trnk", "Trunk"), ("material", "bark", "Bark")])
def test_a_misspelt_part_is_reported_with_the_likely_one(tmp_path, field, part, near):
    gltf = Gltf(tmp_path / "tree.gltf")
    gltf.mesh(name="Trunk", material=gltf.add("materials", name="Bark"))
    scene = gr.Scene()
    scene.create("Tree", gr.MeshRenderer(**{field: f"{gltf.write()}#{part}"}))
    assert f"Did you mean {near!r}" in problems(scene)[0]
