"""A level and its prefabs are saved together, and neither loses anything to the other."""

import os

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model import conflicts, disk, prefabs, transactions
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import leftovers, recover


@pytest.fixture
def document(street):
    street["Left"]["Bulb"].create("Shade")
    street["Left"]["Bulb"].position.y = 7
    street.save()
    document = Document.open(str(street.path))
    prefabs.apply_all(document, document.scene["Left"])
    return document


def on_disk(document):
    """How many shades each lamp has, and how high its bulb is."""
    scene = gr.Scene.load(document.path)
    assert scene.problems == []
    return [(len(scene[name]["Bulb"].children), scene[name]["Bulb"].position.y) for name in ("Left", "Right")]


BEFORE, APPLIED = [(1, 7), (0, 2)], [(1, 7), (1, 7)]


def test_the_files_change_only_with_a_save(document):
    assert on_disk(document) == BEFORE and document.unsaved
    document.save()
    document.undo()
    assert on_disk(document) == APPLIED and document.unsaved
    document.redo()
    assert not document.unsaved
    document.undo()
    document.save()
    assert on_disk(document) == BEFORE


def test_what_was_applied_is_recovered_after_a_kill(document):
    Journal(document, print).close(keep=True)
    recovered = recover(*leftovers())
    assert "Shade" in recovered.scene["Right"] and on_disk(document) == BEFORE
    recovered.save()
    assert on_disk(document) == APPLIED


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a fork of the test")
@pytest.mark.parametrize("renames", [0, 1])
@pytest.mark.filterwarnings("ignore:This process")
def test_a_save_that_is_killed_between_its_files_is_finished_by_the_next_command(document, monkeypatch, cli, renames):
    commit, left = transactions.commit_file, iter(range(renames))
    if not (child := os.fork()):
        transactions.commit_file = lambda *paths: os._exit(9) if next(left, None) is None else commit(*paths)
        try:
            document.save()
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert cli("check", document.path).code == 0
    assert on_disk(document) == APPLIED and not [name for name in os.listdir(document.folder) if name.endswith(".tmp")]


def test_if_the_second_file_cannot_be_replaced_the_first_is_put_back(document, monkeypatch):
    commit = transactions.commit_file

    def refuse_the_level(scratch, path):
        if path == document.path:
            raise gr.GreenroomError("Access is denied")
        commit(scratch, path)

    monkeypatch.setattr(transactions, "commit_file", refuse_the_level)
    with pytest.raises(gr.GreenroomError, match="denied"):
        document.save()
    assert on_disk(document) == BEFORE and document.unsaved


def test_reloading_gives_up_what_was_applied_and_that_can_be_undone(document):
    disk.reload(document, document.path, document.on_disk)
    assert "Shade" not in document.scene["Right"] and not document.unsaved
    document.undo()
    document.save()
    assert on_disk(document) == APPLIED


def test_undo_keeps_a_value_that_someone_saved_since_and_says_so(document, lamp):
    document.save()
    document.warn = (warnings := []).append
    source = gr.Scene.load(lamp)
    source["Bulb"].position.y = 99
    source.save()
    document.undo()
    document.save()
    scene = gr.Scene.load(document.path)
    assert (scene["Right"]["Bulb"].position.y, len(scene["Left"]["Bulb"].children)) == (99, 1)
    assert "saved again since" in warnings[0] and "merge conflicts" in scene.problems[0].message


@pytest.mark.no_views
def test_the_editor_saves_before_it_opens_a_prefab_that_has_unsaved_changes(ui, street, lamp):
    street["Left"].create("Shade")
    ui.load(street)
    ui.select(street["Left"])
    ui.menu("Object", "Prefab", "Apply all overrides")
    ui.menu("Object", "Prefab", "Open prefab")
    ui.click("Save")
    assert ui.document.name == lamp.name and "Shade" in ui.scene


@pytest.fixture
def yard(tmp_path):
    """A prefab with tiles and ground, and a level whose instance has one tile and one hill of its own."""
    prefab, level = gr.Scene(), gr.Scene()
    prefab.root.add(gr.TileMap()).fill(0, 0, 4, 1, 1)
    prefab.root.add(gr.Landscape(resolution=65))
    prefab.save(tmp_path / "yard.scene.json")
    instance = level.instantiate(prefab.path, "Yard")
    instance.get(gr.TileMap).set_tiles(0, 0, [[0, 2]])
    instance.get(gr.Landscape).sculpt("raise", (5, 5), 2, 3)
    level.save(tmp_path / "level.scene.json")
    return prefab, level


def ground(obj):
    land = obj.get(gr.Landscape)
    return obj.get(gr.TileMap).get_tiles(0, 0, 5, 1)[0].tolist(), land.height_at(5, 5), land.height_at(12, 12)


@pytest.mark.parametrize("then", ["nothing", "apply", "unpack", "variant"])
def test_an_instance_overrides_only_the_cells_that_it_changed(yard, then):
    prefab, level = yard
    prefab.root.get(gr.TileMap).fill(0, 0, 5, 1, 4)
    prefab.root.get(gr.Landscape).sculpt("raise", (12, 12), 2, 1)
    prefab.save()
    document = Document.open(str(level.path))
    if then == "variant":
        prefabs.make_prefab(document, [document.scene["Yard"]], "variant.scene.json")
        document.scene["Yard"].get(gr.TileMap).set_tile(9, 9, 1)
    if then != "nothing":
        (prefabs.apply_all if then == "apply" else prefabs.unpack)(document, document.scene["Yard"])
    document.save()
    assert ground(gr.Scene.load(level.path)["Yard"]) == ([0, 2, 4, 4, 4], 3, 1)
    assert ground(gr.Scene.load(prefab.path).root) == (([0, 2, 4, 4, 4], 3, 1) if then == "apply" else ([4] * 5, 0, 1))


@pytest.mark.parametrize(("side", "disputed"), [("ours", 5), ("theirs", 6)])
@pytest.mark.parametrize("linked", [True, False])
def test_picking_a_side_changes_only_the_disputed_cells(yard, cli, tmp_path, side, disputed, linked):
    base = yard[linked].path

    def holder(scene):
        return scene["Yard"] if linked else scene.root

    for name, tiles in (("ours", {2: 5, 3: 7}), ("theirs", {2: 6, 4: 8})):
        branch = gr.Scene.load(base)
        for x, tile in tiles.items():
            holder(branch).get(gr.TileMap).set_tile(x, 0, tile)
        branch.save(tmp_path / f"{name}.scene.json")
    done = cli("merge", base, tmp_path / "ours.scene.json", tmp_path / "theirs.scene.json")
    assert done.code == 1 and "1 tile changed" in done.out
    document = Document.open(str(tmp_path / "ours.scene.json"))
    holder(document.scene).get(gr.TileMap).set_tile(0, 0, 3)
    conflicts.resolve_all(document, side)
    assert ground(holder(document.scene))[0] == [3, 2 if linked else 1, disputed, 7, 8]


def test_a_resampled_instance_does_not_mix_its_points_with_its_prefabs(yard):
    prefab, level = yard
    level["Yard"].get(gr.Landscape).resample(33)
    level.save()
    prefab.root.get(gr.Landscape).sculpt("raise", (12, 12), 2, 1)
    prefab.save()
    heights = (each["Yard"].get(gr.Landscape).get_heights() for each in (level, gr.Scene.load(level.path)))
    assert np.array_equal(*heights)
