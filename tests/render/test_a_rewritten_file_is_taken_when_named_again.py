import PIL.Image
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.spatial.view import View
from support.studio import SIZE, pixel

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


def paint(path, color):
    PIL.Image.new("RGB", (4, 4), tuple(color)).save(path)
    return path


def write_square(path, half):
    """It faces +Z."""
    corners = "".join(f"v {x * half} {y * half} 0\n" for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    path.write_text(corners + "f 1 2 3 4\n", "utf-8")
    return path


def colors(studio, *places):
    picture = studio.render(mode="unlit").color
    return [picture[pixel(x, 0)][:3].tolist() for x in places]


@pytest.mark.parametrize(
    "name_again",
    [
        lambda cube, path: setattr(cube.get(gr.MeshRenderer), "texture", path),
        lambda cube, path: cube.scene.create(None, gr.MeshRenderer(texture=path), position=(50, 0, 0)),
        lambda cube, path: cube.create(None, position=(50, 0, 0)).add(gr.Decal(texture=path)),
    ],
    ids=["assigned", "created", "added"],
)
def test_every_user_of_a_picture_follows(studio, tmp_path, name_again):
    path = paint(tmp_path / "wall.png", RED)
    cube = studio.add(position=(-1.5, 0, 0), texture=path)
    studio.add(texture=path)
    studio.scene.create(None, gr.Sprite(image=path, pixels_per_unit=4), position=(1.5, 0, 0))
    assert colors(studio, -1.5, 0, 1.5) == [RED] * 3
    paint(path, BLUE)
    assert colors(studio, -1.5, 0, 1.5) == [RED] * 3
    name_again(cube, path)
    assert colors(studio, -1.5, 0, 1.5) == [BLUE] * 3


def test_a_file_that_was_missing_is_taken_once_it_is_there(studio, tmp_path):
    cube = studio.add(texture=tmp_path / "late.png")
    assert colors(studio, 0) != [GREEN] and studio.scene.problems
    cube.get(gr.MeshRenderer).texture = paint(tmp_path / "late.png", GREEN)
    assert colors(studio, 0) == [GREEN] and not studio.scene.problems


def test_a_step_keeps_the_file_that_it_knows(studio, tmp_path):
    class Renamer(gr.Script):
        def update(self, dt):
            self.object.get(gr.MeshRenderer).texture = path

    path = paint(tmp_path / "wall.png", RED)
    studio.add(texture=path).add(Renamer())
    assert colors(studio, 0) == [RED]
    paint(path, BLUE)
    studio.scene.step()
    assert colors(studio, 0) == [RED]


def test_the_picture_colliders_and_instances_follow_a_model(studio, tmp_path):
    scene, path = studio.scene, write_square(tmp_path / "panel.obj", 0.5)
    scene.instantiate(path, "Placed", position=(-2, 0, 0))
    scene.create("Wall", gr.Collider3D(shape="mesh", mesh=path), position=(20, 0, 0))

    def reach():
        return colors(studio, -1.2) != [[0, 0, 0]], scene.raycast((20.8, 0.1, 5), (0, 0, -1)) is not None

    assert reach() == (False, False)
    scene.instantiate(write_square(path, 1.0), position=(50, 0, 0))
    assert reach() == (True, True)


def test_earlier_instances_follow_a_prefab_that_is_placed_again(tmp_path):
    prefab, scene = gr.Scene(), gr.Scene()
    bulb = prefab.create("Bulb", position=(0, 2, 0))
    prefab.save(tmp_path / "lamp.scene.json")
    first = scene.instantiate(prefab.path)["Bulb"]
    first.scale = (2, 2, 2)
    bulb.position.y = 3
    prefab.save()
    second = scene.instantiate(prefab.path)["Bulb"]
    assert (first.position.y, first.scale, second.position.y) == (3, (2, 2, 2), 3)


def test_only_that_files_texture_is_made_again(studio, graphics, tmp_path, monkeypatch):
    def draw():
        pipeline.draw(View.of_camera(studio.camera, SIZE), target, Options(mode="unlit"))
        return [target.read_color()[pixel(x, 0)][:3].tolist() for x in (-1.5, 0, 1.5)]

    def noting(kind, make):
        return lambda *given, **named: made.append(kind) or make(*given, **named)

    changing, other = paint(tmp_path / "changing.png", RED), paint(tmp_path / "other.png", GREEN)
    cube = studio.add(position=(-1.5, 0, 0), texture=changing)
    studio.add(str(write_square(tmp_path / "panel.obj", 0.5)), texture=other)
    studio.scene.create(None, gr.Sprite(image=other, pixels_per_unit=4), position=(1.5, 0, 0))
    pipeline, target, made = Pipeline(graphics, engine_of(studio.scene)), Target(graphics), []
    try:
        assert draw() == [RED, GREEN, GREEN]
        shared = dict(graphics.shared_objects)
        for kind in ("texture", "buffer", "program"):
            monkeypatch.setattr(graphics.ctx, kind, noting(kind, getattr(graphics.ctx, kind)))
        cube.get(gr.MeshRenderer).texture = paint(changing, BLUE)
        assert draw() == [BLUE, GREEN, GREEN]
        assert made == ["texture"]
        assert len(shared.keys() - graphics.shared_objects.keys()) == 1
    finally:
        pipeline.release()
        target.release()


def test_instantiating_a_prefab_again_takes_the_files_that_its_components_name(studio, tmp_path):
    prefab = gr.Scene()
    prefab.create(None, gr.MeshRenderer(texture=paint(tmp_path / "wall.png", RED)))
    prefab.save(tmp_path / "wall.scene.json")
    studio.scene.instantiate(prefab.path)
    assert colors(studio, 0) == [RED]
    paint(tmp_path / "wall.png", GREEN)
    studio.scene.instantiate(prefab.path, position=(1.5, 0, 0))
    assert colors(studio, 0, 1.5) == [GREEN, GREEN]


def test_a_refused_instantiate_leaves_the_instances_as_they_are(tmp_path):
    prefab, scene = gr.Scene(), gr.Scene()
    prefab.create("Part")
    prefab.save(path := tmp_path / "a.scene.json")
    part = scene.instantiate(path, "First")["Part"]
    path.unlink()
    with pytest.raises(FileNotFoundError):
        scene.instantiate(path)
    prefab["Part"].position.x = 3
    prefab.save(overwrite=True)
    with pytest.raises(gr.GreenroomError, match="First"):
        scene.instantiate(path, "First")
    assert part.position.x == 0
    scene.instantiate(path, "Second")
    assert part.position.x == 3
