import json
import shutil

import greenroom as gr


def redecorate(scene):
    scene["Crate"].name = "Box"
    scene["Box"].position = (1, 0, 2.5)
    scene["Box"].add_child(scene["Roof"], keep_world=False)
    scene["Door"].destroy()
    scene["House"].add(gr.Light3D(intensity=7))
    scene["Eye"].get(gr.Camera).fov = 30
    scene["Lamp"]["Bulb"].active = False
    scene.root.add_child(scene["Lamp"], index=0)
    scene.create("Tree", gr.MeshRenderer(), position=(0, 0, 4))


def test_changes_are_told_in_a_designers_words(cli, versions):
    result = cli("diff", *versions(redecorate))
    assert result.code == 1
    assert result.out.splitlines() == [
        "Lamp/Bulb: active changed to off, as an override",
        "Lamp: reordered from place 4 to 1",
        "House: added Light3D with intensity 7",
        'Box: renamed from "Crate" to "Box"',
        "Box: moved from (0, 0, 0) to (1, 0, 2.5)",
        'Roof: reparented from "House" to "Box"',
        "Eye: Camera.fov changed from 60 to 30",
        'Tree: added under "Scene" at (0, 0, 4), with MeshRenderer',
        'Door: deleted from "House"',
    ]


def test_json_has_ids_and_values(cli, versions):
    old, new = versions(redecorate)
    changes = json.loads(cli("diff", old, new, "--json").out)["changes"]
    assert next(each for each in changes if each["object"] == "Eye") == {
        "change": "changed",
        "id": f"{gr.Scene.load(old)['Eye'].id:016x}",
        "object": "Eye",
        "text": "Camera.fov changed from 60 to 30",
        "component": "Camera",
        "field": "fov",
        "old": 60,
        "new": 30,
    }


def test_the_same_scene_spelt_or_placed_otherwise_is_no_difference(cli, versions, tmp_path):
    (path,) = versions()
    gr.Scene.load(path).save(saved_as := tmp_path / "sub" / "saved.scene.json")
    (retyped := tmp_path / "retyped").write_text(
        json.dumps(json.loads(path.read_text()), indent=1), "utf-8-sig", newline="\r\n"
    )
    for other in (saved_as, shutil.copy(path, tmp_path / "sub" / "copy"), retyped):
        result = cli("diff", other, path)
        assert (result.code, result.out) == (0, "No differences.\n")


def test_an_added_child_that_changes_places_with_a_prefabs_own_is_a_difference(cli, versions):
    def add(index):
        def edit(scene):
            scene._graph.id_source.seed(1)
            scene["Lamp"].add_child(scene["Lamp"].create("Sign"), index=index)

        return edit

    assert cli("diff", *versions(add(None), add(0))[1:]).out == "Lamp/Sign: reordered from place 2 to 1\n"
