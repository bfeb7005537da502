import copy
import gc
import pickle
import subprocess
import sys
import weakref

import moderngl
import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.assets.memory.normals import _sum_and_normalize
from greenroom.engine import engine_of
from greenroom.scene.component_state import class_info

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
FACES = np.array([(0, 1, 2), (0, 2, 3)])
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def plain(color, side=16):
    return np.full((side, side, 3), color, np.uint8)


def stage():
    """Seen from the front, with 10 pixels to a metre."""
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(projection="orthographic", size=6.4), position=(0, 0, 5))
    scene.root.add(gr.Environment(antialiasing=False))
    return scene


@pytest.fixture(scope="module")
def renderer():
    with gr.Renderer() as made:
        yield made


@pytest.fixture
def draw(renderer):
    return lambda scene, mode="unlit": renderer.render(scene, (64, 64), quality="low", mode=mode)


def middle(frame):
    return tuple(frame.color[32, 32, :3].tolist())


def floor_height(scene):
    return scene.raycast((0.1, 0.2, 9), (0, 0, -1)).point.z


def floor(mesh):
    scene = stage()
    scene.create("Floor", gr.MeshRenderer(mesh=mesh), gr.Collider3D(shape="mesh"))
    return scene


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gr.Mesh(SQUARE.T), r"shape \(N, 3\), not \(3, 4\). Transpose"),
        (lambda: gr.Mesh(np.zeros((2, 2, 3))), "reshape"),
        (lambda: gr.Mesh([(0, 0, 0), (1, 1)]), "different lengths"),
        (lambda: gr.Mesh("tree.glb"), "array of real numbers"),
        (lambda: gr.Mesh([(0, 0, 0), (0, np.nan, 0)]), r"positions\[1, 1\] is nan"),
        (lambda: gr.Mesh([(0, 0, 1e300)]), "fit float32"),
        (lambda: gr.Mesh(SQUARE, [(0, 1, 4)]), r"faces\[0, 2\] is 4, which is out of range"),
        (lambda: gr.Mesh(SQUARE, [(0, -1, 2)]), "is -1"),
        (lambda: gr.Mesh(SQUARE, FACES * 1.0), "takes integers"),
        (lambda: gr.Mesh(SQUARE, [(0, 1)]), "mode is 'triangles'"),
        (lambda: gr.Mesh(SQUARE, FACES, uvs=UVS[:3]), "uvs has 3 rows, and positions has 4"),
        (lambda: gr.Mesh(SQUARE, colors=np.full((4, 3), 200.0)), "floats from 0 to 1"),
        (lambda: gr.Mesh(SQUARE, mode="line"), "lines"),
        (lambda: gr.Texture(np.zeros((3, 8, 8))), "channels last"),
        (lambda: gr.Texture(np.zeros((0, 8))), "from 1 to"),
        (lambda: gr.Texture([[np.inf]]), "finite"),
        (lambda: gr.Material(roughnes=1), "roughness"),
        (lambda: gr.Material(roughness=2), "at most 1"),
        (lambda: gr.MeshRenderer(mesh=gr.Texture([[0]])), "or a gr.Mesh, not Texture"),
        (lambda: gr.MeshRenderer(texture=plain(RED)), "or a gr.Texture, not ndarray"),
    ],
)
def test_bad_data_is_refused_with_its_cause(make, message):
    with pytest.raises(gr.GreenroomError, match=message):
        make()


def test_a_refused_update_changes_nothing():
    mesh = gr.Mesh(SQUARE, FACES)
    with pytest.raises(gr.GreenroomError, match="out of range"):
        mesh.update(positions=SQUARE[:3])
    assert np.array_equal(mesh.positions, SQUARE)


def test_the_callers_arrays_are_copied_and_the_assets_are_read_only():
    given = [SQUARE.copy(), FACES.astype(np.uint32), SQUARE.copy(), np.float32(UVS), np.ones((4, 4), np.float32)]
    mesh, texture = gr.Mesh(*given), gr.Texture(pixels := np.zeros((2, 2, 4), np.uint8))
    held = [mesh.positions, mesh.faces, mesh.normals, mesh.uvs, mesh.colors, texture.pixels]
    for theirs, ours in zip([*given, pixels], held, strict=True):
        assert np.array_equal(theirs, ours)
        assert theirs.flags.writeable
        assert not ours.flags.writeable
        assert not np.shares_memory(theirs, ours)


def test_textures_take_grey_floats_and_pil_images():
    assert gr.Texture([[0.5]]).pixels.tolist() == [[[128, 128, 128, 255]]]
    assert gr.Texture(PIL.Image.new("RGB", (3, 2), RED).convert("P")).pixels[1, 2].tolist() == [*RED, 255]


def test_smooth_normals_follow_the_positions():
    mesh = gr.Mesh(SQUARE, FACES, "smooth")
    assert mesh.normals.tolist() == [[0, 0, 1]] * 4
    mesh.update(positions=SQUARE[:, [2, 0, 1]])
    assert mesh.normals.tolist() == [[1, 0, 0]] * 4


def test_smooth_normals_have_the_same_bits_compiled_or_not():
    cone = gr.Mesh.load("builtin:cone")
    points, indices = cone.positions.astype(float).ravel(), cone.faces.flatten()
    results = np.zeros((2, len(points)), np.float32)
    for run, normals in zip((_sum_and_normalize.interpreted, _sum_and_normalize.compiled()), results, strict=True):
        run(points, indices, np.zeros(len(points)), normals)
    assert np.array_equal(*results)


def test_an_update_reaches_the_picture_the_colliders_and_the_bounds(draw):
    scene = floor(mesh := gr.Mesh(SQUARE, FACES, colors=[RED] * 4))
    other = gr.Scene()
    other.create("Own", gr.Collider3D(shape="mesh", mesh=mesh))
    assert (middle(draw(scene)), floor_height(scene), floor_height(other)) == (RED, 0, 0)
    assert np.count_nonzero(draw(scene).mask(scene["Floor"])) == 20 * 20
    mesh.update(positions=SQUARE * 2 + (0, 0, 1), colors=[(128, 64, 0)] * 4)
    assert (middle(draw(scene)), floor_height(scene), floor_height(other)) == ((128, 64, 0), 1, 1)
    assert np.count_nonzero(draw(scene).mask(scene["Floor"])) == 40 * 40
    assert np.allclose(scene["Floor"].bounds, [(-2, -2, 1), (2, 2, 1)])
    assert scene.problems == []


def test_an_update_marks_its_users_only_and_uploads_what_it_replaces(draw, renderer, monkeypatch):
    scene = floor(mesh := gr.Mesh(SQUARE, FACES, uvs=UVS))
    scene.create("Cube", gr.MeshRenderer())
    draw(scene)
    watcher, before = engine_of(scene).graph.watch(gr.MeshRenderer), set(renderer._graphics.shared_objects)
    watcher.changed()
    buffers = [each for key, each in renderer._graphics.shared_objects.items() if "memory:" in str(key)]
    written, write = [], moderngl.Buffer.write
    monkeypatch.setattr(moderngl.Buffer, "write", lambda *given: (written.append(given), write(*given)))
    mesh.update(positions=SQUARE * 2)
    draw(scene)
    assert watcher.changed() == [0]
    assert set(renderer._graphics.shared_objects) == before
    assert [data.tolist() for buffer, data, *_ in written if buffer in buffers] == [(SQUARE * 2).tolist()]


def test_scenes_that_share_a_mesh_or_a_copy_of_it_each_show_the_present_one(draw):
    mesh = gr.Mesh(SQUARE, FACES)
    scenes = floor(mesh), floor(mesh), floor(mesh.copy())

    def areas(*chosen):
        return [np.count_nonzero(draw(scenes[at]).mask(scenes[at]["Floor"])) for at in chosen]

    assert areas(0, 1, 2) == [400] * 3
    saved = scenes[0].snapshot()
    mesh.update(SQUARE * 2)
    assert areas(0, 2) == [1600, 400]
    scenes[0].restore(saved)
    assert areas(1, 0) == [400, 400]
    mesh.update(faces=np.array(FACES)[:1])
    assert 180 <= areas(0)[0] <= 220
    mesh.update(SQUARE * 2, FACES)
    assert areas(1, 0, 2) == [1600, 1600, 400]


def with_image(kind, texture):
    scene = stage()
    if kind == "mesh":
        scene.create("It", gr.MeshRenderer(texture=texture))
    elif kind == "material":
        scene.create("It", gr.MeshRenderer(material=gr.Material(base_color_texture=texture)))
    elif kind == "sprite":
        scene.create("It", gr.Sprite(image=texture, pixels_per_unit=8), gr.Animator2D())
    elif kind == "tiles":
        scene.create("It", tiles := gr.TileMap(tileset=texture), position=(-0.5, -0.5, 0))
        tiles.set_tile(0, 0, 1)
    elif kind == "decal":
        scene.create("Wall", gr.MeshRenderer())
        scene.create("It", gr.Decal(texture=texture, size=(3, 3, 3), fade_start=179, fade_end=180, depth_fade=0))
    elif kind == "particles":
        scene.create("It", gr.ParticleSystem(texture=texture, rate=600, speed=0, size=2, blend="alpha"))
        for _ in range(6):
            scene.step()
    else:
        scene.create("It", gr.Landscape(texture_0=texture, color_0=(1, 1, 1), resolution=33), rotation=(90, 0, 0))
    return scene


KINDS = ["mesh", "material", "sprite", "tiles", "decal", "particles", "landscape"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_image_field_shows_a_texture_its_updates_and_its_saved_file(kind, draw, tmp_path):
    scene = with_image(kind, texture := gr.Texture(plain(RED)))
    assert middle(draw(scene)) == RED
    saved = scene.snapshot()
    texture.update(plain(BLUE))
    assert middle(draw(scene)) == middle(draw(pickle.loads(pickle.dumps(scene)))) == BLUE
    scene.save(tmp_path / "a.scene.json")
    loaded = gr.Scene.load(tmp_path / "a.scene.json")
    for _ in range(6):
        loaded.step()
    assert (middle(draw(loaded)), loaded.problems, scene.problems) == (BLUE, [], [])
    scene.restore(saved)
    assert middle(draw(scene)) == RED


def test_a_materials_fields_can_be_read_and_changed(draw):
    scene, material = stage(), gr.Material(base_color="#ff0000")
    scene.create("It", gr.MeshRenderer(material=material))
    assert middle(draw(scene)) == RED
    material.base_color = (0, 1, 0)
    assert (middle(draw(scene)), material.base_color, material.roughness) == (GREEN, (0, 1, 0, 1), 0.6)


def test_a_saved_scene_draws_the_same_and_names_files_by_content(draw, tmp_path):
    scene, random = stage(), np.random.default_rng(0)
    material = gr.Material(
        roughness=0.2, base_color_texture={"image": gr.Texture(random.random((4, 4, 3))), "smooth_magnify": False}
    )
    for x in (-2, 2):
        mesh = gr.Mesh(SQUARE + np.eye(4, 3) / 3, FACES, "smooth", UVS, np.eye(4, 3))
        scene.create(None, gr.MeshRenderer(mesh=mesh, material=material), position=(x, 0, 0))
    scene.create("Line", gr.MeshRenderer(mesh=gr.Mesh(SQUARE, mode="lines"), line_width=3))
    scene.create("Dots", gr.MeshRenderer(mesh=gr.Mesh(random.random((9, 3))), point_size=4))
    scene.create("Nothing", gr.MeshRenderer(mesh=gr.Mesh([])))
    scene.save(tmp_path / "my level é.scene.json")
    files = {each: each.stat().st_mtime_ns for each in (tmp_path / "my level é.data").iterdir()}
    assert sorted(each.suffix for each in files) == [".glb"] * 4 + [".json", ".png"]
    scene.save()
    assert {each: each.stat().st_mtime_ns for each in (tmp_path / "my level é.data").iterdir()} == files
    loaded = gr.Scene.load(scene.path)
    assert loaded.problems == []
    assert np.array_equal(draw(loaded, "lit").color, draw(scene, "lit").color)


def test_a_save_keeps_a_data_file_that_was_edited(tmp_path):
    scene = with_image("mesh", gr.Texture(plain(RED)))
    scene.save(tmp_path / "a.scene.json")
    (file,) = (tmp_path / "a.data").iterdir()
    PIL.Image.new("RGB", (1, 1), BLUE).save(file)
    scene.save()
    assert gr.Texture.load(file).pixels[0, 0, 2] == 255
    assert gr.Texture.load(gr.Scene.load(scene.path)["It"].get(gr.MeshRenderer).texture).pixels[0, 0, 0] == 255


def test_overrides_clones_and_scripts_hold_memory_assets(tmp_path):
    (tmp_path / "kit.py").write_text(
        "import greenroom as gr\nclass Kit(gr.Script):\n    shapes: list[gr.Asset] = gr.field([], accepts='mesh')\n"
    )
    (tmp_path / "part.scene.json").write_text(
        '{"format":"greenroom-scene","version":1,"objects":[{"id":"1","name":"Part"},'
        '{"id":"2","parent":"1","name":"Body","components":{"MeshRenderer":{},"kit.py:Kit":{}}}]}'
    )

    def kit(owner):
        return next(each for each in owner["Part"]["Body"].components if class_info(each).name == "Kit")

    scene, mesh = gr.Scene(), gr.Mesh(SQUARE, FACES)
    scene.instantiate(tmp_path / "part.scene.json", "Part")["Body"].get(gr.MeshRenderer).mesh = mesh
    scene.step()
    kit(scene).shapes.append(mesh)
    assert scene["Part"].clone()["Body"].get(gr.MeshRenderer).mesh is mesh
    twin = scene.copy()
    assert kit(twin).shapes[0] is twin["Part"]["Body"].get(gr.MeshRenderer).mesh is not mesh
    scene.save(tmp_path / "level.scene.json")
    loaded = gr.Scene.load(scene.path)
    loaded.step()
    for path in (*kit(loaded).shapes, loaded["Part"]["Body"].get(gr.MeshRenderer).mesh):
        assert np.array_equal(gr.Mesh.load(path).positions, SQUARE)


def test_an_export_holds_the_data_and_load_reads_it_back(tmp_path):
    scene, mesh = gr.Scene(), gr.Mesh(SQUARE, FACES, uvs=UVS, colors=np.eye(4, 3) / 2)
    material = gr.Material(roughness=0.25, base_color_texture=gr.Texture(plain(GREEN)))
    scene.create("It", gr.MeshRenderer(mesh=mesh, material=material), position=(0, 3, 0))
    scene.export(tmp_path / "a.glb")
    part, read = gr.Mesh.load(f"{tmp_path}/a.glb#Mesh"), gr.Material.load(f"{tmp_path}/a.glb#Material")
    assert (part.faces.tolist(), part.uvs.tolist()) == (FACES.tolist(), mesh.uvs.tolist())
    assert np.allclose(part.colors[:, :3], mesh.colors, atol=1e-6)
    assert np.array_equal(gr.Mesh.load(tmp_path / "a.glb").positions - (0, 3, 0), SQUARE)
    assert (read.roughness, tuple(read.base_color_texture.pixels[0, 0, :3])) == (0.25, GREEN)


def test_a_restore_brings_the_content_back_and_a_copy_has_its_own(draw):
    scene = floor(mesh := gr.Mesh(SQUARE, FACES, colors=[RED] * 4))
    assert (floor_height(scene), middle(draw(scene))) == (0, RED)
    saved, twin = scene.snapshot(), copy.deepcopy(scene)
    mesh.update(positions=SQUARE - (0, 0, 1), colors=[BLUE] * 4)
    assert (floor_height(scene), middle(draw(scene)), floor_height(twin)) == (-1, BLUE, 0)
    twin["Floor"].get(gr.MeshRenderer).mesh.update(positions=SQUARE - (0, 0, 2))
    assert (floor_height(scene), floor_height(twin), middle(draw(twin))) == (-1, -2, RED)
    scene.restore(saved)
    assert (floor_height(scene), middle(draw(scene)), mesh.positions.tolist()) == (0, RED, SQUARE.tolist())


def test_a_pickle_carries_the_assets_to_another_process():
    scene = floor(gr.Mesh(SQUARE, FACES))
    assert floor_height(scene) == 0
    program = (
        "import pickle, sys, greenroom as gr; scene = pickle.load(sys.stdin.buffer);"
        "mesh = scene['Floor'].get(gr.MeshRenderer).mesh; mesh.update(mesh.positions + (0, 0, 2));"
        "print(scene.raycast((0.1, 0.2, 9), (0, 0, -1)).point.z)"
    )
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(scene), capture_output=True)
    assert done.stdout.strip() == b"2.0", done.stderr


@pytest.mark.parametrize("kind", ["shape", *KINDS])
def test_a_new_asset_at_every_step_leaks_nothing(kind, draw, renderer):
    scene = floor("builtin:cube") if kind == "shape" else with_image(kind, "")
    component = scene["Floor" if kind == "shape" else "It"].components[0]
    if kind == "sprite":
        component = scene["It"].get(gr.Sprite)
    names = {"shape": "mesh", "material": "material", "sprite": "image", "tiles": "tileset", "landscape": "texture_0"}
    made, counts = weakref.WeakSet(), []
    for step in range(12):
        asset = gr.Mesh(SQUARE * (step + 1), FACES) if kind == "shape" else gr.Texture(plain(step))
        made.add(asset := gr.Material(base_color_texture=asset) if kind == "material" else asset)
        setattr(component, names.get(kind, "texture"), asset)
        scene.step()
        scene.raycast((0.1, 0.2, 9), (0, 0, -1))
        draw(scene)
        counts.append(len(renderer._graphics.shared_objects))
    assert counts[-1] == counts[3]
    assert len(made) <= 2


def test_the_triangles_of_replaced_colliders_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("greenroom.features.physics.mesh_pool._SPARE", 500)
    scene = floor(mesh := gr.Mesh(SQUARE, FACES))
    scene.create("Ball", gr.Collider3D(shape="sphere"), gr.Body(gravity=0))
    for step in range(100):
        mesh.update(positions=SQUARE - (0, 0, step / 1000))
        scene.step()
    pools = [each for each in gc.get_objects() if type(each).__name__ == "MeshPool" and each._limit < 1 << 22]
    assert 0 < max(len(each.numbers) for each in pools) < 2000


@pytest.mark.parametrize(("unit", "size"), [("pixels", 20), ("metres", 2)])
def test_points_are_discs_and_lines_are_strips_of_their_size(unit, size, draw):
    scene = stage()
    look = gr.MeshRenderer(mesh=gr.Mesh([(0, 0, 0)]), point_size=size, line_width=size / 2, size_unit=unit)
    obj = scene.create("It", look, scale=(-1, 1, 1))
    y, x = np.indices((64, 64)) - 31.5
    assert np.array_equal(draw(scene).mask(obj), np.hypot(x, y) < 10)
    look.mesh = gr.Mesh([(-2, 0, 0), (2, 0, 0)], mode="lines")
    assert np.array_equal(draw(scene).mask(obj), np.hypot(np.maximum(abs(x) - 20, 0), y) < 5)


def test_a_wide_line_that_passes_behind_the_camera_is_cut_there(draw):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera())
    line = scene.create("It", gr.MeshRenderer(mesh=gr.Mesh([(0, -1, -50), (0, -1, 50)], mode="lines"), line_width=4))
    mask = draw(scene).mask(line)
    assert (mask[40:].sum(axis=1) == 4).all()
    assert not mask[:30].any()


def test_a_loaded_point_cloud_takes_a_size(draw, tmp_path):
    header = "ply\nformat ascii 1.0\nelement vertex 1\n" + "".join(f"property float {each}\n" for each in "xyz")
    (tmp_path / "dot.ply").write_text(header + "end_header\n0.05 0.05 0\n")
    scene = stage()
    obj = scene.create("It", look := gr.MeshRenderer(mesh=tmp_path / "dot.ply"))
    assert draw(scene).mask(obj).sum() == 1
    look.point_size = 3
    assert draw(scene).mask(obj).sum() == 9


def test_colours_of_only_whole_zeros_and_ones_are_refused_and_not_shown_black():
    for make in (lambda: gr.Mesh(SQUARE, colors=[(1, 0, 0)] * 4), lambda: gr.Texture(np.indices((8, 8)).sum(0) % 2)):
        with pytest.raises(ValueError, match="Give floats"):
            make()
    assert gr.Texture(np.ones((1, 1), np.uint8)).pixels.tolist() == [[[1, 1, 1, 255]]]


@pytest.mark.parametrize("top", [RED, GREEN])
def test_decals_stack_alike_after_a_save(draw, tmp_path, top):
    scene = stage()
    scene.create("Wall", gr.MeshRenderer())
    for color in (RED, GREEN):
        mark = gr.Decal(texture=gr.Texture(plain(color)), size=(3, 3, 3), depth_fade=0)
        scene.create("B" if color == top else "A", mark)
    scene.save(tmp_path / "a.scene.json")
    assert middle(draw(scene)) == middle(draw(gr.Scene.load(tmp_path / "a.scene.json"))) == top
