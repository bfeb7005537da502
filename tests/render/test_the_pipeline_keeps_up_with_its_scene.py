import random
from functools import partial

import moderngl
import numpy as np
import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.engine import engine_of
from greenroom.render import render_pass
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.render.textures import TableTexture
from greenroom.scene.registry import registry
from greenroom.spatial.view import View
from support.scenes import copy_of
from support.studio import SIZE, Studio, encoded, square, texture


@pytest.fixture
def draw(graphics, studio):
    """Draws the studio, and gives the target and what the meshes cost."""
    pipeline, target = Pipeline(graphics, engine_of(studio.scene)), Target(graphics)

    def run(**options):
        stats = pipeline.draw(View.of_camera(studio.camera, SIZE), target, Options(**{"mode": "unlit"} | options))
        return target, (stats["mesh"].draw_calls, stats["mesh"].triangles)

    yield run
    pipeline.release()
    target.release()


def test_cubes_of_many_colours_take_one_call_and_those_out_of_view_none(studio, draw):
    for index in range(600):
        place = (index % 30 * 0.4 - 1.8, 1.8 - index // 30 * 0.4, 0)
        studio.add(position=place, scale=(0.2,) * 3, color=(index % 30 / 51, index // 30 / 51, 1))
    target, cost = draw()
    assert cost == (1, 100 * 12)
    assert np.array_equal(target.read_color()[2::4, 2::4, :2], np.indices((10, 10)).T * 5)
    studio.camera.position.x += 50
    assert draw()[1] == (0, 0)


def test_lone_objects_keep_their_own_looks_and_are_not_bound_again_as_others_leave_the_view(studio, draw, monkeypatch):
    for index, mesh in enumerate(("cube", "sphere", "cylinder", "capsule")):
        studio.add(f"builtin:{mesh}", position=(index - 1.5, 0, 0), scale=(0.6,) * 3, color=(index / 5, 0, 1))
    assert draw()[0].read_color()[20, 5::10, 0].tolist() == [0, 51, 102, 153]
    bound = []
    monkeypatch.setattr(moderngl.VertexArray, "bind", lambda *arguments: bound.append(arguments))
    studio.camera.position.x += 1
    target, cost = draw()
    assert target.read_color()[20, 5:30:10, 0].tolist() == [51, 102, 153]
    assert cost[0] == 3 and bound == []


def test_a_multisampled_view_keeps_the_normals_that_decals_and_occlusion_read(studio, draw):
    studio.environment.antialiasing = True
    studio.add(square(), rotation=(0, 30, 0))
    assert draw(quality="high")[0].read_surface(20, 20).normals[0, 0] == pytest.approx((0.5, 0, 0.866), abs=0.01)


def test_each_of_hundreds_of_materials_keeps_its_own_colour(studio):
    rows, columns = np.divmod(np.arange(400), 20)
    colors = (np.arange(400)[:, None] % 7 + 1) >> np.arange(3) & 1
    for row, column, color in zip(rows, columns, colors, strict=True):
        material = Material(base_color=(*color.tolist(), 1), unlit=True)
        studio.add(square(material, half=0.1), position=(column / 5 - 1.9, 1.9 - row / 5, 0))
    assert (studio.render().color[rows * 2, columns * 2, :3] // 250 == colors).all()


def test_a_still_scene_sends_nothing_and_one_edit_sends_one_record(studio, draw, monkeypatch):
    cubes, sent = [studio.add(scale=(0.1,) * 3) for _ in range(200)], []
    draw()
    monkeypatch.setattr(TableTexture, "upload", lambda _, records: sent.append(len(records)))
    monkeypatch.setattr(moderngl.Buffer, "orphan", lambda *_: sent.append("list"))
    studio.camera.position.x += 0.1
    draw()
    assert sent == []
    cubes[7].position.x = 1
    draw()
    assert sent == [1]


def test_after_random_edits_the_picture_is_that_of_a_fresh_copy(studio, renderer):
    chance, objects = random.Random(2), []

    def place():
        return [chance.uniform(-3, 3) for _ in range(3)]

    def edit(obj):
        shape = obj.get(gr.MeshRenderer) or obj.add(gr.MeshRenderer())
        chance.choice(
            [
                lambda: setattr(obj, "position", place()),
                lambda: setattr(obj, "scale", [chance.choice((-1, 1, 0.5)) for _ in range(3)]),
                lambda: setattr(obj, "active", not obj.active),
                lambda: setattr(shape, "enabled", not shape.enabled),
                lambda: setattr(shape, "mesh", chance.choice(("", "builtin:cone", "builtin:cube"))),
                lambda: setattr(shape, "color", (chance.random(), 1, chance.random())),
                lambda: obj.remove(shape),
                lambda: studio.scene.create().add_child(obj),
                obj.destroy,
            ]
        )()

    for _ in range(25):
        objects += [studio.add(position=place()) for _ in range(chance.choice((1, 2, 60)))]
        for _ in range(chance.choice((1, 3, 40))):
            edit(chance.choice([obj for obj in objects if obj.alive] or [studio.add()]))
        kept, fresh = studio.render(mode="unlit"), renderer.render(copy_of(studio.scene), SIZE, mode="unlit")
        assert np.array_equal(kept.ids, fresh.ids)
        assert np.array_equal(kept.color, fresh.color)
    assert len(np.unique(kept.ids)) > 10


def test_hidden_objects_are_left_out_and_selected_ones_marked(studio, draw):
    front, back, side = studio.add(position=(0, 0, 2)), studio.add(), studio.add(position=(1.5, 0, 0))
    target, _ = draw(hidden=frozenset({front.id}), selected=np.array([*range(1, 3000), side.id, 1 << 62]))
    assert target.read_surface(20, 20).ids.tolist() == [[back.id]]
    mask = np.frombuffer(target.selection.read(), np.uint8).reshape(SIZE)[::-1]
    assert np.array_equal(mask == 255, target.read_surface(-5, -5, 99, 99).ids == side.id)
    assert np.count_nonzero(mask) == 100
    draw(mode="ids")
    assert target.read_surface(20, 20).ids.tolist() == [[front.id]]
    assert not any(target.selection.read())


def test_a_new_pass_is_sorted_among_see_through_meshes(studio, draw, monkeypatch):
    seen = []

    class Probe(render_pass.Pass):
        def transparent(self, context):
            def look(chosen):
                light = np.frombuffer(context.target.light.read(), np.float16).reshape(40, 40, 4)
                seen.append((chosen.tolist(), light[20, 20, :3].tolist()))

            return render_pass.Sorted(np.array([9.5, 20, 30, 40]), look, np.array([0, 0, 0, 1]))

    monkeypatch.setattr(render_pass, "Probe", Probe, raising=False)
    monkeypatch.setattr(registry(), "passes", registry().passes)
    registry().add_pass(f"{render_pass.__name__}:Probe", serves="Camera")
    studio.add(square(), color=(1, 0, 0, 0.5))
    studio.add(square(), position=(0, 0, 1), color=(0, 1, 0, 0.5))
    target, _ = draw()
    assert seen == [([2, 1], [0, 0, 0]), ([0], [0.5, 0, 0]), ([3], [0.25, 0.5, 0])]
    assert target.read_color()[20, 20, :3] == pytest.approx(encoded(np.array([0.25, 0.5, 0])), abs=1)


def test_every_gl_object_is_freed_with_its_scene_or_its_asset(gl, renderer, monkeypatch):
    made = []
    Graphics(gl).release()

    def note(original, *arguments, **options):
        made.append(original(*arguments, **options))
        return made[-1]

    for maker in ("buffer", "texture", "texture3d", "depth_texture", "framebuffer", "vertex_array"):
        monkeypatch.setattr(gl, maker, partial(note, getattr(gl, maker)))

    def alive():
        return sum(not isinstance(each.mglo, moderngl.InvalidObject) for each in made)

    graphics, counts = Graphics(gl), []
    target = Target(graphics)
    for round_ in range(3):
        studio = Studio(renderer, intensity=1, sky_color=(round_ / 3, 0, 0))
        pipeline = Pipeline(graphics, engine_of(studio.scene))
        obj = studio.add(square(Material(base_color_texture=texture([[(round_, 0, 0, 255)]]))))
        pipeline.draw(pipeline.default_view((8 + round_, 8)), target)
        with_asset = alive()
        path, obj.get(gr.MeshRenderer).mesh = obj.get(gr.MeshRenderer).mesh, ""
        engine_of(studio.scene).assets.forget(path)
        pipeline.draw(pipeline.default_view((8 + round_, 8)), target)
        # The texture, the vertices, the indices, and an array each for picture and shadow. Materials share a buffer.
        assert alive() == with_asset - 5
        pipeline.release()
        counts.append(alive())
    target.release()
    graphics.release()
    assert (len(set(counts)), alive(), gl.error) == (1, 0, "GL_NO_ERROR")


@pytest.mark.parametrize("space", ["screen", "world"])
def test_a_label_is_drawn_with_no_gl_error(gl, studio, draw, space):
    studio.add(position=(0, 0, -2), color=(0, 0, 1))
    blank = draw()[0].read_color().copy()
    studio.scene.create("Label", gr.Text(text="M", space=space, anchor="center"))
    assert not np.array_equal(draw()[0].read_color(), blank)
    assert gl.error == "GL_NO_ERROR"


def test_a_windows_scissor_leaves_no_shadow_of_the_frame_before(graphics, draw, studio):
    def picture():
        window.scissor = (0, 0, 4, 4)
        window.use()
        return draw(mode="lit", quality="low")[0].color.read()

    window = graphics.ctx.simple_framebuffer((4, 4))
    studio.scene.create("Sun", gr.Light3D(), rotation=(0, 45, 0))
    studio.add(position=(0, 0, -1), scale=(4, 4, 0.1))
    cube = studio.add(position=(0.5, 0, 0), scale=0.5)
    first = picture()
    cube.position.y = 1
    assert picture() != first
    cube.position.y = 0
    assert picture() == first
    draw()
    window.release()
