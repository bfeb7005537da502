import pytest

import greenroom as gr
from greenroom.editor.model import conflicts, prefabs
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.scene.field_types import ColorType
from greenroom.storage.comparing.merge import merge_files
from support.random_edits import Everything
from support.shuffled import look


def put(name, field, value):
    return lambda scene: setattr(find(scene, name), field, value)


def find(scene, name):
    return next(obj for obj in scene.walk() if obj.name == name)


def delete(name):
    return lambda scene: find(scene, name).destroy()


def move(name, parent, **how):
    return lambda scene: (find(scene, parent) if parent else scene.root).add_child(find(scene, name), **how)


def set_fov(scene):
    scene["Eye"].get(gr.Camera).fov = 30


DELETED = "deleted on one side, but changed or used on the other. Ours: deleted. Theirs: kept."
CONFLICTS = {
    "the same field": (
        put("Crate", "position", (1, 0, 0)),
        put("Crate", "position", (0, 2, 0)),
        "Crate: position. Ours: (1, 0, 0). Theirs: (0, 2, 0).",
    ),
    "the same override": (
        put("Bulb", "name", "Globe"),
        put("Bulb", "name", "Tube"),
        'Lamp/Globe: name. Ours: "Globe". Theirs: "Tube".',
    ),
    "delete against an edit below": (delete("House"), put("Door", "active", False), f"House: {DELETED}"),
    "delete against a new child": (delete("Crate"), lambda scene: scene["Crate"].create("Lid"), f"Crate: {DELETED}"),
    "delete against a move into it": (delete("Crate"), move("Eye", "Crate"), f"Crate: {DELETED}"),
    "delete in an instance against an edit below": (
        delete("Post"),
        put("Bulb", "active", False),
        f"Lamp/Post: {DELETED}",
    ),
    "remove a component against an edit": (
        lambda scene: scene["Eye"].remove(gr.Camera),
        set_fov,
        "Eye: Camera. Ours: removed. Theirs: kept with fov 30.",
    ),
    "two parents": (
        move("Eye", "Crate"),
        move("Eye", "House"),
        'Eye: parent and place. Ours: "Crate". Theirs: "House".',
    ),
    "a cycle": (move("Eye", "Crate"), move("Crate", "Eye"), 'Crate: parent and place. Ours: "Scene". Theirs: "Eye".'),
}


def shape(scene):
    return sorted(look(scene), key=lambda each: each["id"])


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_conflict_is_named_and_either_side_can_be_had_from_the_file(cli, versions, case):
    *edits, words = CONFLICTS[case]
    base, ours, theirs = versions(*edits)
    expected = {"ours": shape(gr.Scene.load(ours)), "theirs": shape(gr.Scene.load(theirs))}
    result = cli("merge", base, ours, theirs)
    assert result.code == 1
    assert words in result.out
    assert "Merge conflict" in cli("check", ours).out
    written = ours.read_bytes()
    for side, scene in expected.items():
        document = Document.open(str(ours))
        assert engine_of(document.scene).to_bytes(document.path) == written
        conflicts.resolve_all(document, side)
        assert shape(document.scene) == scene


def test_two_branches_that_each_add_an_object_keep_both_and_every_id(cli, versions):
    base, ours, theirs = versions(lambda scene: scene.create("Oak"), lambda scene: scene.create("Elm"))
    ids = {obj.name: obj.id for path in (base, ours, theirs) for obj in gr.Scene.load(path).walk()}
    assert cli("merge", base, ours, theirs).code == 0
    assert {obj.name: obj.id for obj in gr.Scene.load(ours).walk()} == ids


def test_two_new_objects_of_one_name_both_stay(cli, versions):
    base, ours, theirs = versions(*(lambda scene, x=x: scene.create("Oak", position=(x, 0, 0)) for x in (1, 2)))
    result = cli("merge", base, ours, theirs)
    assert result.code == 1
    assert 'two objects would be named "Oak"' in result.out
    document = Document.open(str(ours))
    assert [document.scene[name].position.x for name in ("Oak", "Oak 2")] == [1, 2]
    conflicts.resolve_all(document, "theirs")
    assert [document.scene[name].position.x for name in ("Oak", "Oak 2")] == [2, 1]


def test_a_new_reference_to_what_the_other_side_deleted_is_a_conflict(cli, versions):
    base, ours, theirs = versions(lambda scene: scene["Eye"].add(Everything(target=scene["Crate"])), delete("Crate"))
    assert "Ours: kept. Theirs: deleted." in cli("merge", base, ours, theirs).out
    assert gr.Scene.load(ours)["Eye"].get(Everything).target.name == "Crate"


def test_moves_among_siblings_merge_unless_they_pull_opposite_ways(cli, versions):
    base, ours, theirs = versions(move("Lamp", "", index=0), move("House", ""))
    assert cli("merge", base, ours, theirs).code == 0
    assert [obj.name for obj in gr.Scene.load(ours).root.children] == ["Lamp", "Crate", "Eye", "House"]
    scene = gr.Scene.load(base)
    scene.create("Well")
    scene.save()
    result = cli("merge", *versions(move("Eye", "", index=0), move("Eye", "")))
    assert "Eye: order. Ours: place 1 among its siblings. Theirs: place 5 among its siblings." in result.out


def test_an_override_of_what_the_other_side_unpacked_can_still_be_taken(cli, versions):
    base, ours, theirs = versions(
        lambda scene: prefabs.unpack(Document(scene), scene["Lamp"]), put("Bulb", "position", (0, 3, 0))
    )
    assert cli("merge", base, ours, theirs).code == 1
    document = Document.open(str(ours))
    conflicts.resolve_all(document, "theirs")
    assert (document.scene["Lamp"]["Bulb"].position.y, document.graph.instances) == (3, {})


def test_a_kind_merges_and_describes_its_own_values(cli, versions, monkeypatch):
    def by_channel(self, base, ours, theirs):
        def taking(mine, other):
            return tuple(b if a == was else a for was, a, b in zip(base, mine, other, strict=True))

        return taking(ours, theirs), taking(theirs, ours)

    def paint(color):
        return lambda scene: setattr(scene["Door"].get(gr.MeshRenderer), "color", color)

    monkeypatch.setattr(ColorType, "merged", by_channel)
    monkeypatch.setattr(ColorType, "describe_change", lambda self, old, new: f"red {old[0]:g} to {new[0]:g}")
    base, ours, theirs = versions(paint((0, 1, 1)), paint((1, 1, 0)))
    assert cli("merge", base, ours, theirs).code == 0
    assert gr.Scene.load(ours)["Door"].get(gr.MeshRenderer).color == (0, 1, 0, 1)
    assert cli("diff", base, ours).out == "Door: MeshRenderer.color: red 1 to 0\n"


def test_no_script_runs_and_no_source_is_needed(cli, versions, tmp_path):
    base, ours, theirs = versions(put("Bulb", "active", False), put("Bulb", "name", "Globe"))
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    theirs.write_text(
        theirs.read_text().replace('"Camera":{}', '"Camera":{},"trap.py:Trap":{"speed":2},"Laser":{"on":1}')
    )
    lamp = (tmp_path / "lamp.scene.json").rename(tmp_path / "away")
    assert cli("merge", base, ours, theirs).code == 0
    assert "added Trap with speed 2" in cli("diff", base, ours).out
    lamp.rename(tmp_path / "lamp.scene.json")
    assert not gr.Scene.load(ours)["Lamp"]["Globe"].active
    assert '"Laser":{"on":1}' in ours.read_text()
    assert not (tmp_path / "ran").exists()


def test_files_that_both_sides_made_keep_the_objects_of_both(cli, tmp_path):
    (base := tmp_path / "base").touch()
    for name in ("ours", "theirs"):
        scene = gr.Scene()
        scene.create(name)
        scene.save(tmp_path / name)
    assert cli("merge", base, tmp_path / "ours", tmp_path / "theirs").code == 0
    assert {obj.name for obj in gr.Scene.load(tmp_path / "ours").walk()} == {"ours", "theirs"}


@pytest.mark.parametrize("has_base", [False, True])
def test_roots_of_different_ids_merge_alike_whichever_side_is_ours(tmp_path, has_base):
    path = (tmp_path / "a.scene.json").as_posix()
    base, one, other = (engine_of(gr.Scene()).to_bytes(path) for _ in range(3))
    base *= has_base
    assert merge_files(base, one, other, path) == merge_files(base, other, one, path)


def test_a_side_that_cannot_be_read_is_named_and_ours_is_left_alone(cli, versions):
    base, ours, theirs = versions(delete("Crate"), delete("Eye"))
    theirs.write_bytes(theirs.read_bytes()[:-20])
    before = ours.read_bytes()
    result = cli("merge", base, ours, theirs)
    assert (result.code, ours.read_bytes()) == (1, before)
    assert "(theirs), line" in result.err


def test_a_conflict_of_an_unknown_kind_is_refused_by_name(cli, versions):
    base, ours, theirs = versions(put("Crate", "name", "Box"), put("Crate", "name", "Chest"))
    cli("merge", base, ours, theirs)
    ours.write_text(ours.read_text().replace('"kind":"field"', '"kind":"Field"'))
    with pytest.raises(gr.GreenroomError, match=r"'Box'.*kind of a conflict is one of field, .* not 'Field'"):
        gr.Scene.load(ours)
