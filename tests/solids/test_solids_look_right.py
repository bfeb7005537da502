"""Pictures of Solids: ids, shadows, decals, mapping, and what export and conversion keep."""

import numpy as np
import pytest

import greenroom as gr
from greenroom.render.meshes import merging

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def flat(color):
    return gr.Material(base_color=np.array(color) / 255, unlit=True)


def quarters():
    """Red and green above blue and white."""
    pixels = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(16, 0).repeat(16, 1)
    return gr.Material(base_color_texture=gr.Texture(pixels), unlit=True)


def stage():
    scene = gr.Scene()
    scene.root.add(gr.Environment(background="color", background_color=(0, 0, 0), antialiasing=False))
    scene.create("Camera", gr.Camera(projection="orthographic", size=8), position=(0, 0, 20))
    return scene


def picture(scene):
    return gr.render(scene, size=(160, 160))


def color_at(frame, x, y):
    return tuple((np.asarray(frame.image)[int(80 - y * 20), int(80 + x * 20), :3] > 127) * 255)


def test_masks_follow_a_cutter_and_tell_added_solids_apart():
    scene = stage()
    wall = scene.create("Wall", gr.Solid(size=(4, 3, 0.2)))
    hole = wall.create("Hole", gr.Solid(size=(1, 2, 0.2), operation="subtract"))
    trim = wall.create("Trim", gr.Solid(size=(1, 1, 0.2)), position=(-1.5, 1, 0))
    with gr.Renderer() as renderer:
        assert renderer.render(scene, size=(160, 160)).mask(wall).sum() == 10 * 400
        hole.position = 2, 0, 0
        frame = renderer.render(scene, size=(160, 160))
    assert [frame.mask(each).sum() for each in (wall, trim, hole)] == [11 * 400, 400, 0]


@pytest.mark.parametrize("pose", [{}, {"scale": (-2, 1, 1)}, {"rotation": (0, 180, 0)}, {"rotation": (90, 0, 0)}])
def test_world_mapping_ignores_where_a_solid_is(pose):
    scene = stage()
    scene.create("Wall", gr.Solid(size=(5, 5, 5), material=quarters(), texture_size=2), position=(0.3, -0.2, 0), **pose)
    frame = picture(scene)
    assert [color_at(frame, x, y) for y in (-0.5, -1.5) for x in (0.5, 1.5)] == [RED, GREEN, BLUE, WHITE]


def test_object_mapping_moves_with_it():
    scene = stage()
    solid = gr.Solid(size=(5, 5, 1), material=quarters(), texture_size=2, mapping="object")
    scene.create("Wall", solid, position=(1, 0, 0))
    assert color_at(picture(scene), 1.5, -0.5) == RED


def test_the_grid_has_a_line_at_each_metre():
    scene = stage()
    scene.create("Wall", gr.Solid(size=(9, 9, 1)), position=(0.37, 0, 0))
    row = np.asarray(gr.render(scene, size=(800, 800)).image)[350, :, 0].astype(int)
    assert row[[99, 100, 299, 300]].max() < row[[112, 137, 362]].min() - 10


def painted():
    scene = stage()
    wall = scene.create("Wall", gr.Solid(size=(6, 6, 1), material=quarters(), texture_size=2), position=(0.3, 0, 0))
    wall.create("Plain", gr.Solid(operation="subtract"), position=(-2, 2, 0.5))
    wall.create("Own", gr.Solid(operation="subtract", face_materials={"back": flat(BLUE)}), position=(0, 2, 0.5))
    wall.create("Hole", gr.Solid(shape="cylinder", size=(1, 2, 1), operation="subtract"), rotation=(90, 0, 0))
    block = gr.Solid(material=flat(RED), face_materials={"front": flat(WHITE)}, color=(0, 1, 0))
    wall.create("Block", block, position=(2, 2, 1), scale=(-1, 1, 1))
    return scene


def test_a_face_has_its_own_material_and_a_cutter_else_that_of_its_wall():
    frame = picture(painted())
    assert [color_at(frame, x, 1.75) for x in (-1.7, 0.3, 2.3)] == [RED, BLUE, GREEN]


@pytest.mark.parametrize("how", ["export", "convert"])
def test_as_meshes_they_look_the_same(how, tmp_path):
    scene = painted()
    before = np.asarray(picture(scene).image).astype(int)
    if how == "export":
        scene.export(tmp_path / "level.glb")
        scene = stage()
        scene.create("Model", gr.MeshRenderer(mesh=tmp_path / "level.glb"))
    else:
        scene.find("Wall").get(gr.Solid).convert_to_mesh()
        scene.save(tmp_path / "level.scene.json")
        scene = gr.Scene.load(tmp_path / "level.scene.json")
        assert not scene.find_all(component=gr.Solid)
        assert [scene.raycast((x, 0, 5), (0, 0, -1)) is None for x in (0.3, 2)] == [True, False]
    assert (np.abs(np.asarray(picture(scene).image) - before) > 8).any(axis=2).mean() < 0.002


def test_light_falls_through_an_opening_and_a_decal_lies_on_the_wall():
    scene = stage()
    scene.create("Sun", gr.Light3D(), rotation=(0, 45, 0))
    back = scene.create("Back", gr.Solid(size=(8, 8, 0.2)), position=(0, 0, -0.1))
    front = scene.create("Front", gr.Solid(size=(3, 6, 0.1)), position=(2, 0, 3))
    front.create("Window", gr.Solid(size=(1, 1, 1), operation="subtract"))
    scene.create("Mark", gr.Decal(color=(1, 0, 0), only_on=back, glow=1), position=(-3.3, 0, 0))
    frame = picture(scene)
    pixels = np.asarray(frame.image).astype(int)
    assert pixels[80, 60, 0] > pixels[40, 60, 0] + 40
    assert color_at(frame, -3.3, 0) == RED


def test_a_changed_material_shows_on_the_wall_that_a_cutter_lines():
    scene, lining = stage(), flat(RED)
    wall = scene.create("Wall", gr.Solid(size=(6, 6, 1)))
    wall.create("Niche", gr.Solid(operation="subtract", face_materials={"back": lining}), position=(0, 0, 0.5))
    assert color_at(picture(scene), 0, 0) == RED
    lining.update(base_color=(0, 0, 1))
    assert color_at(picture(scene), 0, 0) == BLUE


def test_many_distinct_solids_are_drawn_together_and_stay_themselves(monkeypatch):
    scene, blue = stage(), flat(BLUE)
    scene.create("Sun", gr.Light3D(), rotation=(-30, 30, 0))
    solids = [
        scene.create(
            None,
            gr.Solid(
                size=(0.4, 0.4, 1 + index / 100),
                color=(1, index / 200, 0),
                face_materials={"front": blue} if index % 7 == 0 else {},
            ),
            position=(index % 20 / 2 - 4.75, index // 20 / 2 - 2.25, 0),
            scale=(-1 if index % 11 == 0 else 1, 1, 1),
        )
        for index in range(200)
    ]
    with gr.Renderer() as renderer:
        renderer.render(scene, size=(160, 160))
        solids[45].get(gr.Solid).size, solids[46].active, solids[47].position = (0.2, 0.4, 1), False, (0, 3, 0)
        solids[48].destroy()
        merged = renderer.render(scene, size=(160, 160))
    assert [merged.mask(solids[index]).sum() for index in (43, 44, 45, 46, 47)] == [64, 64, 32, 0, 64]
    monkeypatch.setattr(merging, "_FEWEST_CALLS", 10**9)
    assert np.array_equal(merged.image, picture(scene).image)


def test_edits_among_many_packed_solids_show_at_once():
    scene = gr.Scene()
    scene.create("Eye", gr.Camera(projection="orthographic", size=10), position=(4.5, 4.5, 9))
    boxes = [
        scene.create(None, gr.Solid(size=(0.8, 0.8, 1 + index / 100)), position=(index % 10, index // 10, 0))
        for index in range(100)
    ]

    def covered():
        return int((np.asarray(gr.render(scene, size=(100, 100)).ids) != 0).sum())

    assert covered() == 6400
    for count, box in enumerate(boxes[10:15], 1):
        box.get(gr.Solid).size = (0.4, 0.4, count)
        assert covered() == 6400 - 48 * count
    boxes[20].destroy()
    assert covered() == 6160 - 64
    scene.create(None, gr.Solid(size=(0.2, 0.2, 1)), position=(0, 2, 0))
    assert covered() == 6160 - 60
