import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.ui.services.files import Files


def open_file(ui, path):
    ui.editor.service(Files).open(str(path))
    ui.settle()
    return ui.document


def add_and_apply(document, name):
    document.scene["Left"].create(name)
    prefabs.apply_all(document, document.scene["Left"])


def children(obj):
    return sorted(child.name for child in obj.children)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), None])
def test_applies_in_two_tabs_and_edits_in_the_prefabs_tab_are_all_kept(ui, street, lamp, tmp_path, order):
    first = street.path
    street.save(tmp_path / "square.scene.json")
    add_and_apply(open_file(ui, first), "Flag")
    add_and_apply(open_file(ui, street.path), "Sign")
    open_file(ui, lamp).scene.create("Bin")
    for index in order or ():
        ui.click(ui.editor.tabs[index].name, "Tabs")
        ui.press("Ctrl+S")
    if order is None:
        ui.press("Ctrl+Alt+S")
    one, two, prefab = ui.editor.documents
    holders = gr.Scene.load(lamp).root, prefab.scene.root, one.scene["Right"], two.scene["Left"]
    assert [children(each) for each in holders] == [["Base", "Bin", "Flag", "Post", "Sign"]] * 4
    assert not (ui.editor.dialogs or one.unsaved or two.unsaved or prefab.unsaved)


def test_an_apply_that_clashes_with_the_prefabs_tab_is_a_conflict_there(ui, street, lamp):
    level = open_file(ui, street.path)
    level.scene["Left"]["Base"].position.x = 1
    prefabs.apply_all(level, level.scene["Left"])
    prefab = open_file(ui, lamp)
    prefab.scene["Base"].position.x = 2
    ui.press("Ctrl+Tab", "Ctrl+S")
    assert "Ours: (2, 0, 0). Theirs: (1, 0, 0)" in str(prefab.scene.problems[0])


@pytest.fixture
def flagged(street):
    """Left has a saved addition, Flag, that refers to Bench and that Bench refers to."""
    bench, flag = street.create("Bench"), street["Left"]["Post"].create("Flag")
    flag.create("Cloth"), flag.create("Bird")
    flag.add(gr.Decal(only_on=bench)), bench.add(gr.Decal(only_on=flag))
    street.save()
    return Document.open(str(street.path))


def test_save_as_leaves_applied_objects_once_in_the_former_file(flagged, street, tmp_path):
    flagged.scene["Left"]["Bird"].destroy()
    flagged.scene["Bench"].position.x = 9
    prefabs.apply_all(flagged, flagged.scene["Left"])
    flagged.save(str(tmp_path / "copy.scene.json"))
    former = gr.Scene.load(street.path)
    flag = former["Left"]["Flag"]
    assert children(former["Left"]["Post"]) == children(former["Right"]["Post"]) == ["Bulb", "Flag"]
    assert (children(flag), former["Bench"].position.x, former.problems) == (["Bird", "Cloth"], 0, [])
    assert (flag.get(gr.Decal).only_on, former["Bench"].get(gr.Decal).only_on) == (former["Bench"], flag)


def test_save_as_leaves_the_former_file_alone_if_the_apply_was_undone(flagged, street, tmp_path):
    before = street.path.read_bytes()
    prefabs.apply_all(flagged, flagged.scene["Left"])
    flagged.undo()
    flagged.save(str(tmp_path / "copy.scene.json"))
    assert street.path.read_bytes() == before


def test_a_read_only_former_file_does_not_stop_save_as(flagged, street, tmp_path):
    prefabs.apply_all(flagged, flagged.scene["Left"])
    street.path.chmod(0o444)
    flagged.warn = (warnings := []).append
    flagged.save(str(tmp_path / "copy.scene.json"))
    assert "read-only" in warnings[0] and not flagged.unsaved
