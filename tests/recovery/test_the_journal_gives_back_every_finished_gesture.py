import random
import sqlite3
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal, journal_folder
from greenroom.editor.model.journal import connect as connect_journal
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.engine import engine_of
from support.shuffled import level_with_prefabs, look, names_are_settled, shuffle


def journalled(document):
    return Journal(document, pytest.fail)


def recovered(journal):
    journal.close(keep=True)
    (leftover,) = leftovers()
    return recover(leftover)


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_undos_saves_and_reloads_are_recovered(seed, tmp_path):
    rng = random.Random(seed)
    document, sources = level_with_prefabs(rng, tmp_path)
    if never_saved := seed % 4 == 0:
        document = Document.new()
    journal = journalled(document)

    def edit():
        with document.history.step("Edit"):
            shuffle(rng, document.scene, 6, sources)

    def change_a_source():
        source = gr.Scene.load(rng.choice(sources))
        shuffle(rng, source, 5)
        source.save()
        document.scene._assets.forget(source._graph.path)
        document.follow_sources()

    def unpack():
        if document.graph.instances:
            prefabs.unpack(document, document.graph.objects[next(iter(document.graph.instances))])

    ways = (
        [edit] * 8
        + [document.undo] * 3
        + [document.redo, change_a_source, unpack, edit if never_saved else document.save]
    )
    for _ in range(25):
        rng.choice(ways)()
    with document.history.step("Last"):
        document.scene.create()
    change_a_source()
    names = names_are_settled(document.scene)
    expected, content = look(document.scene, names=names), engine_of(document.scene).to_bytes(f"{tmp_path}/x")
    document.scene.create("In the middle of a gesture")
    found = recovered(journal)
    assert look(found.scene, names=names) == expected
    assert engine_of(found.scene).to_bytes(f"{tmp_path}/x") == content
    assert (found.path, found.on_disk, found.unsaved) == (document.path, document.on_disk, True)


def test_an_edit_costs_the_same_in_a_small_scene_and_a_large_one(tmp_path):
    sizes = []
    for count in (10, 3000):
        scene = gr.Scene()
        last = [scene.create() for _ in range(count)][-1]
        scene.save(tmp_path / "level.scene.json")
        document = Document(scene)
        journal = journalled(document)
        with document.history.step("Move"):
            last.position = (1, 2, 3)
        journal.close(keep=True)
        (leftover,) = leftovers()
        with sqlite3.connect(leftover.file) as connection:
            sizes.append(connection.execute("SELECT sum(length(entries)) FROM steps").fetchone()[0])
        connection.close()
        leftover.discard()
    assert max(sizes) < 100


def test_nothing_is_offered_that_was_saved_or_undone(tmp_path):
    for finish in (lambda document: document.save(str(tmp_path / "a.scene.json")), Document.undo):
        document = Document.new()
        journal = journalled(document)
        with document.history.step("Create"):
            document.scene.create()
        finish(document)
        journal.close(keep=True)
        assert leftovers() == []
        assert list(journal_folder().iterdir()) == []


def test_two_editors_on_one_scene_keep_apart_and_a_live_journal_is_not_offered(tmp_path):
    gr.Scene().save(tmp_path / "level.scene.json")
    documents = [Document.open(str(tmp_path / "level.scene.json")) for _ in range(2)]
    first, second = map(journalled, documents)
    for document, name in zip(documents, ("First", "Second"), strict=True):
        with document.history.step("Create"):
            document.scene.create(name)
    assert leftovers() == []
    assert [obj.name for obj in recovered(second).scene.walk()] == ["Second"]
    first.close(keep=True)
    assert len(leftovers()) == 2


def test_a_script_that_no_file_defines_does_not_cost_the_rest():
    class Scratch(gr.Script):
        speed: float = 1.0

    document = Document.new()
    journal = journalled(document)
    with document.history.step("Create"):
        document.scene.create("Ball", Scratch(), gr.Camera(fov=30)).get(Scratch).speed = 2
    assert [(type(each), each.fov) for each in recovered(journal).scene["Ball"].components] == [(gr.Camera, 30)]


def test_a_journal_that_cannot_be_written_warns_once_and_catches_up_later():
    journal_folder().write_text("in the way")
    document, warnings = Document.new(), []
    journal = Journal(document, warnings.append)
    for name in ("A", "B", "C"):
        if name == "C":
            journal_folder().unlink()
        with document.history.step("Create"):
            document.scene.create(name)
    assert len(warnings) == 1
    assert "Save often" in warnings[0]
    assert look(recovered(journal).scene) == look(document.scene)


def test_a_damaged_journal_is_left_alone_and_hides_no_other():
    document = Document.new()
    journal = journalled(document)
    with document.history.step("Create"):
        document.scene.create("Kept")
    (damaged := journal_folder() / "damaged.journal").write_bytes(b"no database" * 100)
    assert "Kept" in recovered(journal).scene
    assert damaged.exists()


def test_a_name_that_a_prefabs_object_gave_up_can_be_used_again(tmp_path):
    prefab, level = gr.Scene(), gr.Scene()
    prefab.save(tmp_path / "prefab.scene.json")
    level.instantiate(prefab.path).create("Sign")
    level.save(tmp_path / "level.scene.json")
    prefab.create("Sign")
    prefab.save()
    document = Document.open(str(level.path))
    journal, instance = journalled(document), document.scene["prefab"]
    instance["Sign"].destroy()
    document.save()
    instance.create("Sign", position=(1, 0, 0))
    prefabs.unpack(document, instance)
    assert look(recovered(journal).scene) == look(document.scene)


def test_a_journal_stays_until_the_one_that_follows_it_is_written(monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    document, warnings = Document.new(), []
    journal = Journal(document, warnings.append)
    with document.history.step("Create"):
        document.scene.create("Kept")
    monkeypatch.setattr(Journal, "_write_start", full)
    document.note_on_disk(b"Keep mine", saved=False)
    assert len(warnings) == 1
    assert "Kept" in recovered(journal).scene


def test_a_data_folder_on_a_windows_share_can_hold_a_journal(monkeypatch):
    """SQLite refuses an address with a host in it, and takes a share as a path that begins with two slashes."""
    opened, connect = [], sqlite3.connect
    share = SimpleNamespace(absolute=lambda: PureWindowsPath(r"\\nas\my home\a.journal"))
    monkeypatch.setattr(sqlite3, "connect", lambda address, *_, **__: opened.append(address) or connect(":memory:"))
    connect_journal(share, "rwc", 0).close()
    assert opened == ["file:////nas/my%20home/a.journal?mode=rwc"]
