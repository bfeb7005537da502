"""A mesh with no name takes its file's, and its id follows that name."""

import pytest

import greenroom as gr
from greenroom.editor.model import recovery
from greenroom.editor.model.document import Document
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.moving import Moving
from support.moves import TRIANGLE, move_outside, write

FACET = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n"
)
MODELS = {"obj": TRIANGLE, "stl": FACET * 2, "ply": PLY}
SCENES = ("0.scene.json", "1.scene.json", "2.scene.json")


def mesh_of(scene):
    return next(obj for obj in scene.walk() if obj.get(gr.MeshRenderer))


def build(project, suffix="obj"):
    """Three scenes, each a prefab of the next. Each overrides the mesh, adds a child to it, and refers to it."""
    source = write(project / f"bolt.{suffix}", MODELS[suffix])
    for depth, path in enumerate(SCENES):
        (scene := gr.Scene()).instantiate(source)
        mesh = mesh_of(scene)
        mesh.tags |= {f"tag{depth}"}
        mesh.create(f"Child {depth}")
        scene.create(f"Mark {depth}", gr.Decal(only_on=mesh))
        scene.save(source := path)


def assert_whole(scene, depth):
    mesh = mesh_of(scene)
    assert scene.problems == []
    assert set(mesh.tags) == {f"tag{each}" for each in range(depth + 1)}
    assert len(mesh.children) == depth + 1
    assert [obj.get(gr.Decal).only_on for obj in scene.walk() if obj.get(gr.Decal)] == [mesh] * (depth + 1)


def assert_files_whole():
    for depth, path in enumerate(SCENES):
        assert_whole(gr.Scene.load(path), depth)


def rename(ui, project, old, new):
    ui.editor.later(lambda: ui.editor.service(Moving).move({(project / old).as_posix(): (project / new).as_posix()}))
    ui.settle()


@pytest.mark.parametrize("suffix", MODELS)
def test_nothing_is_lost_however_often_it_is_renamed_and_saved(cli, project, suffix):
    build(project, suffix)
    for old, new, saved in (("bolt", "pin", 2), ("pin", "nail", 0), ("nail", "bolt", 1)):
        assert cli("mv", f"{old}.{suffix}", f"{new}.{suffix}").code == 0
        assert_files_whole()
        gr.Scene.load(SCENES[saved]).save(SCENES[saved])
        assert_files_whole()


def test_repair_keeps_them_after_a_rename_outside(cli, project):
    build(project)
    move_outside(project, "bolt.obj", "pin.obj")
    assert cli("repair", "--use", "bolt.obj=pin.obj").code == 0
    assert_files_whole()


@pytest.mark.no_views
@pytest.mark.parametrize("depth", [0, 2])
def test_an_open_scene_keeps_its_edits_and_history(ui, project, depth):
    build(project)
    ui.editor.service(Files).show(level := Document.open(SCENES[depth]))
    ui.settle()
    with level.history.step("Before"):
        mesh_of(level.scene).position.x = 1
    rename(ui, project, "bolt.obj", "pin.obj")
    assert mesh_of(level.scene).name == "pin"
    with level.history.step("After"):
        mesh_of(level.scene).position.x = 2
    gr.Scene.load(SCENES[1]).save(SCENES[1])
    for key, x in (("Z", 1), ("Z", 1), ("Z", 0), ("Y", 1), ("Y", 1), ("Y", 2)):
        ui.press(f"Ctrl+{key}")
        assert_whole(level.scene, depth)
        assert_files_whole()
        assert mesh_of(level.scene).position.x == x
    ui.press("Ctrl+S")
    assert_files_whole()
    assert mesh_of(gr.Scene.load(SCENES[depth])).position.x == 2


@pytest.mark.no_views
@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("while_open", [True, False])
def test_unsaved_overrides_are_recovered(ui, cli, project, depth, while_open):
    build(project)
    ui.editor.service(Files).show(level := Document.open(SCENES[depth]))
    ui.settle()
    with level.history.step("Edit"):
        mesh_of(level.scene).position.x = 1
    if while_open:
        rename(ui, project, "bolt.obj", "pin.obj")
    ui.settle()
    ui.restart()
    if not while_open:
        assert cli("mv", "bolt.obj", "pin.obj").code == cli("mv", "pin.obj", "nail.obj").code == 0
    (leftover,) = recovery.leftovers()
    scene = recovery.recover(leftover).scene
    assert_whole(scene, depth)
    assert mesh_of(scene).position.x == 1
