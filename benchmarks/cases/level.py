"""Loading, editing and playing a level of 10,000 rooms: 90,000 objects in nested prefabs."""

import gc
import os
import tempfile
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest import mock

import numpy as np

import greenroom as gr
from greenroom.editor.model import conflicts, prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.playing import playing_copy
from greenroom.scene.records import OBJECT
from greenroom.simulation.system import warm_up
from greenroom.storage.comparing.merge import merge_files

from ..harness import Row, apart, best_ms, budget
from ..levels import MODELS, ROOMS, place_of, write_level


def our_files(path):
    kept = []
    load = best_ms(lambda: kept.append(gr.Scene.load(path)), 5, lambda: (kept.clear(), gc.collect()))
    return load, best_ms(kept[0].save, 5), kept[0].stats().objects


def panda_files(folder):
    """The same tree, with one shared quad in place of the models."""
    from panda3d import core

    room, level = core.NodePath("Room"), core.NodePath("Level")
    quad = core.NodePath(core.CardMaker("Mesh").generate())
    for index, name in enumerate(MODELS):
        quad.copy_to(model := room.attach_new_node(name))
        model.set_pos(index % 2 * 1.5, 0, index // 2 * 1.5)
    for index in range(ROOMS):
        placed = room.copy_to(level)
        placed.set_name(f"Room {index}")
        placed.set_pos(*place_of(index))
        if index % 10 == 0:
            placed.find("Statue").set_h(90)
            placed.find("Column").hide()
    file = core.Filename.from_os_specific(os.path.join(folder, "level.bam"))
    save = best_ms(lambda: level.write_bam_file(file), 1)
    level = placed = None
    loader, options, kept = core.Loader.get_global_ptr(), core.LoaderOptions(core.LoaderOptions.LF_no_cache), []
    load = best_ms(lambda: kept.append(loader.load_sync(file, options)), 5, kept.clear)
    return load, save, kept[0].count_num_descendants()


def files(path):
    rounds = [(*apart(our_files, path), *apart(panda_files, os.path.dirname(path))) for _ in range(2)]
    load, save, objects, panda_load, panda_save, nodes = np.min(rounds, axis=0)
    assert abs(objects - nodes) <= 1
    yield Row("Load the level", load, "Panda3D", panda_load, 3)
    yield Row("Save it", save, "Panda3D", panda_save)


def moving(path):
    plain = gr.Scene()
    for index in range(ROOMS):
        room = plain.create(None, position=place_of(index))
        for _ in MODELS:
            room.create().create()
    times = []
    for scene in (gr.Scene.load(path), plain):
        rooms = list(scene.root.children)
        batch, ticks = scene.batch(rooms), count(1)
        places = np.array(batch.position)

        def together(batch=batch, places=places, ticks=ticks):
            batch.position = places + next(ticks)

        def one_by_one(rooms=rooms):
            for room in rooms:
                room.position.y += 1

        times.append((best_ms(together, 30), best_ms(one_by_one, 9)))
    for way, ours, theirs in zip(("through `batch`", "one by one"), *times, strict=True):
        yield Row(f"Move every room {way}", ours, "plain objects", theirs, 0.5)


def timed(work):
    start = perf_counter()
    work()
    return (perf_counter() - start) * 1000


def edit_and_undo(document, earlier_steps):
    """Median times of a move, of its undo, and of undoing some steps that were made before."""
    statues = [room["Statue"] for room in document.scene.root.children[:40]]

    def move(statue):
        with document.history.step("Move"):
            statue.position.x += 1

    edit = median(timed(lambda statue=statue: move(statue)) for statue in statues)
    undo = median(timed(document.undo) for _ in statues)
    earlier = [timed(document.undo) for _ in range(earlier_steps)]
    for statue in () if earlier else statues:
        move(statue)
    return edit, undo, *([median(earlier)] if earlier else [])


def editing(path):
    document = Document.open(path)
    journal, scene = Journal(document, print), document.scene
    before = edit_and_undo(document, 0)
    reloads, applies, room_path = [], [], os.path.join(os.path.dirname(path), "room.scene.json")
    for height in range(1, 4):
        room = gr.Scene.load(room_path)
        room["Wall"].position.y = height
        room.save()
        reloads.append(timed(lambda: (document.assets.forget(room_path), document.follow_sources())))
        assert scene["Room 99"]["Wall"].position.y == height
    after = edit_and_undo(document, 20)
    for height in range(4, 7):
        with document.history.step("Move"):
            scene["Room 1"]["Wall"].position.y = height
        applies.append(timed(lambda: prefabs.apply(document, scene["Room 1"]["Wall"], OBJECT, "position")))
        assert scene["Room 99"]["Wall"].position.y == height
    journal.close(keep=False)
    return min(applies), min(reloads), (*before, *after)


def edits(path, small):
    (apply, reload, many), (_, _, few) = editing(path), editing(small)
    yield budget("Apply a field to the room", apply, 200)
    yield budget("Reload the room from disk", reload, 200)
    works = "Move an object", "Undo that", "Move one after a reload", "Undo that", "Undo a move from before the reload"
    for work, ours, theirs in zip(works, many, few, strict=True):
        yield Row(f"{work}, with its journal entry", ours, "among 100 rooms", theirs, 0.5)


def unpack_ms(path):
    documents = []

    def unpack():
        with documents[-1].history.step("Unpack"):
            for room in documents[-1].scene.root.children:
                prefabs.unpack(documents[-1], room)

    return best_ms(unpack, 2, lambda: (documents.clear(), documents.append(Document.open(path)), gc.collect()))


def resolve_ms(path):
    """Both branches moved the statue in every room."""
    versions, documents = [Path(path).read_bytes()], []
    for x in (1, 2):
        scene = gr.Scene.load(path)
        for room in scene.root.children:
            room["Statue"].position.x = x * 10
        scene.save(branch := Path(path).with_name(f"branch {x}.scene.json"))
        versions.append(branch.read_bytes())
    merged = merge_files(*versions, path)
    assert len(merged.conflicts) == len(scene.root.children)
    branch.write_bytes(merged.content)
    return best_ms(
        lambda: conflicts.resolve_all(documents[-1], "theirs"),
        2,
        lambda: (documents.clear(), documents.append(Document.open(str(branch))), gc.collect()),
    )


def playing(path):
    document, copies = Document.open(path), []

    def play():
        copies.append(playing_copy(document))
        copies[0].scene.step()

    milliseconds = best_ms(play, 4, lambda: (copies.clear(), gc.collect()))
    assert copies[0].scene.raycast((0, 5, 0), (0, -1, 0)).object.name == "Floor"
    yield budget("Start Play and take a step, with 40,000 mesh colliders and 10,000 scripts", milliseconds, 1000)


def measure():
    warm_up(wait=True)
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, GREENROOM_HOME=folder):
        path, tenth, small = (write_level(f"{folder}/{rooms}", rooms) for rooms in (ROOMS, ROOMS // 10, 100))
        yield from files(path)
        yield from moving(path)
        yield from edits(path, small)
        yield Row("Unpack 10,000 rooms", unpack_ms(path), "1,000", unpack_ms(tenth), 1 / 15)
        yield Row("Resolve 10,000 conflicts", resolve_ms(path), "1,000", resolve_ms(tenth), 1 / 15)
        yield from playing(write_level(f"{folder}/playable", playable=True))
