import tomllib

import PIL.Image
import pytest

import greenroom as gr
from greenroom.editor.features.physics.solid_models import SolidModels
from greenroom.editor.ui.services.files import Files

WALL = "v 0 0 0\nv 4 0 0\nv 4 2 -1\nv 0 2 -1\nf 1 2 3 4\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "greenroom.toml").write_bytes(b'\xef\xbb\xbf# Mine\r\nname = "Game"\r\n\r\n[mine]\r\nsolid = 1\r\n')
    (tmp_path / "mür.obj").write_text(WALL)
    return tmp_path


def stops_a_ray(scene, x=1):
    return scene.raycast((x, 1, 5), (0, 0, -1)) is not None


def test_an_added_collider_fits_in_one_step_and_fit_follows_a_new_shape(ui, view, project):
    scene = gr.Scene()
    wall = scene.instantiate(project / "mür.obj")
    view.load(scene)
    ui.select(wall)
    ui.click("Add component", "Inspector")
    ui.type("Collider3D")
    ui.press("Enter")
    collider = wall.get(gr.Collider3D)
    assert (*collider.center, *collider.size, len(view.steps)) == (2, 1, -0.5, 4, 2, 1, 1)
    with ui.document.history.step("Shape"):
        collider.shape = "cylinder"
    ui.frames(2)
    ui.click("Fit", "Inspector")
    assert (collider.radius, view.steps[-1]) == (2, "Fit the collider")
    ui.press("Ctrl+Z")
    assert collider.radius == 0.5


def test_make_solid_gives_each_thing_in_the_selection_one_collider(ui, view, project):
    image = PIL.Image.new("RGBA", (20, 20), "red")
    image.paste((0, 0, 0, 0), (0, 0, 10, 10))
    image.save(project / "step.png")
    scene = gr.Scene()
    group = scene.create("Group")
    wall, crate = group.instantiate(project / "mür.obj"), group.create("Crate", gr.MeshRenderer())
    zone = group.create("Zone", gr.MeshRenderer(), gr.Collider3D(shape="sphere", solid=False))
    step, block = scene.create("Step", gr.Sprite(image=project / "step.png")), scene.create("Block", gr.Sprite())
    scene.create("Other", gr.MeshRenderer())
    view.load(scene)
    ui.select(group, step, block)

    def shapes():
        return {
            obj: each.shape for obj in scene.root.walk() for each in obj.components if isinstance(each, gr.Collider)
        }

    for _ in range(2):
        ui.menu("Object", "Make solid")
        assert shapes() == {wall: "mesh", crate: "box", zone: "sphere", step: "polygon", block: "rectangle"}
    assert stops_a_ray(scene) and len(step.get(gr.Collider2D).points) == 6
    ui.press("Ctrl+Z")
    assert shapes() == {zone: "sphere"}


def test_a_polygons_points_are_dragged_added_and_removed(ui, view):
    scene, collider = gr.Scene(), gr.Collider2D(shape="polygon", points=[(-1, -1), (1, -1), (0, 1)])
    scene.create("Rock", collider, scale=(2, 2, 1))
    view.load(scene, yaw=0.0, pitch=0.0, orthographic=True)
    ui.select(collider.object)
    ui.press("Shift+R")
    view.pull("Point 3", (0, 2, 0), (2, 2, 0), keys="Ctrl")
    view.pull("Side 3", (0, 0, 0), (-2, 2, 0), keys="Ctrl")
    assert list(map(tuple, collider.points)) == [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    green = view.picture()(-2, 1, 0, reach=2)
    assert (green[:, 1] - green[:, 0]).max() > 50
    ui.click(view.handles["Point 1"], keys="Ctrl")
    assert (len(collider.points), len(view.steps)) == (3, 3)
    ui.click(view.handles["Point 1"], keys="Ctrl")
    assert "three points" in ui.take_errors()[0]
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert list(map(tuple, collider.points)) == [(-1, -1), (1, -1), (0, 1)]


def test_a_marked_model_is_solid_in_every_copy_and_after_a_move(ui, view, project, cli, monkeypatch):
    (room := gr.Scene()).instantiate(project / "mür.obj")
    room.save(project / "room.scene.json")
    (scene := gr.Scene()).instantiate(project / "room.scene.json")
    scene.instantiate(project / "mür.obj", position=(10, 0, 0)).add(gr.Collider3D(group="own"))
    scene.save(level := project / "level.scene.json")
    before = (project / "greenroom.toml").read_bytes()
    ui.editor.service(Files).open(str(level))
    ui.settle()
    ui.click("The project's folder", "Assets")

    def choose(label):
        ui.click(ui.find("mür.obj", "Assets"), button=1)
        ui.click(label)
        ui.frames(2)

    assert not stops_a_ray(ui.scene)
    choose("Make solid everywhere")
    assert stops_a_ray(ui.scene)
    for each in (ui.scene, gr.Scene.load(level)):
        assert [one.group for one in (obj.get(gr.Collider3D) for obj in each.root.walk()) if one] == ["default", "own"]
        assert not stops_a_ray(each, 13) and not each.problems
    marked = (project / "greenroom.toml").read_bytes()
    assert tomllib.loads(marked.decode("utf-8-sig")) == {"name": "Game", "solid": ["mür.obj"], "mine": {"solid": 1}}
    choose("Stop being solid everywhere")
    assert not stops_a_ray(ui.scene)
    assert (project / "greenroom.toml").read_bytes().split() == before.split()
    (project / "greenroom.toml").write_bytes(marked)
    ui.editor.service(SolidModels).poll()
    assert stops_a_ray(ui.scene)
    monkeypatch.chdir(project)
    assert cli("mv", "mür.obj", "kit/wall.obj").code == 0
    assert stops_a_ray(gr.Scene.load(level))


def test_a_mistyped_list_is_named_and_the_model_still_loads(project):
    (project / "greenroom.toml").write_text('solid = "mür.obj"', "utf-8")
    (scene := gr.Scene()).instantiate(project / "mür.obj")
    assert "solid must be a list" in str(scene.problems[0])
    assert scene.stats().triangles == 2
