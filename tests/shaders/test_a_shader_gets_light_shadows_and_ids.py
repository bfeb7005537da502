import re
import shutil
import subprocess

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.assets.shaders.shader import EFFECT_EXAMPLES, MATERIAL_EXAMPLES
from greenroom.components.scenery import look_of
from greenroom.render.custom import library
from greenroom.render.custom.assembly import INTERFACE, Assembly, engine_names
from greenroom.render.programs import shader_source
from support.shaders import PAINT, SLIDE
from support.studio import encoded, pixel, square

RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]


def columns(frame, obj):
    """Its left and right edge, in metres."""
    found = np.nonzero(frame.ids == obj.id)[1]
    return approx((found.min() / 10 - 2, found.max() / 10 - 1.9))


def test_objects_share_a_draw_call_until_their_own_uniforms_differ(studio, write):
    material = gr.Material(shader=write("paint.glsl", PAINT), uniforms={"paint": "lime"})
    cubes = [studio.add(position=(x, 0, 0), material=material) for x in (-1.2, 0, 1.2)]
    calls = []
    studio.render()
    studio.renderer._pipelines[studio.scene].observer = lambda stats: calls.append(stats["mesh"].draw_calls)
    assert studio.color().tolist() == GREEN
    own = cubes[2].add(gr.Uniforms(paint="blue", level=0.5))
    frame = studio.render()
    assert [frame.color[pixel(x, 0)][:3].tolist() for x in (-1.2, 0)] == [GREEN, GREEN]
    assert frame.color[pixel(1.2, 0)][:3] == approx((0, 0, encoded(0.5)), abs=1)
    assert frame.object_at(*pixel(1.2, 0)[::-1]) is cubes[2]
    own.enabled, material.uniforms["paint"] = False, "red"
    assert studio.color(1.2, 0).tolist() == RED
    assert calls == [1, 2, 1]


@pytest.mark.parametrize("reach", ["", "#pragma reach slide\n"])
def test_what_a_shader_brings_into_view_is_drawn_whatever_makes_the_mesh(studio, write, reach):
    scene, material = studio.scene, gr.Material(shader=write("slide.glsl", SLIDE + reach))
    prefab = gr.Scene()
    prefab.create("Box", gr.MeshRenderer(material=material))
    prefab.save(item := write("item.scene.json", ""), overwrite=True)
    made = [
        studio.add(position=(-50, 1.5, 0), material=material),
        scene.create(None, gr.Solid(size=(1, 1, 1), material=material), position=(-50, 0, 0)),
        scene.create(None, gr.Scatter(), position=(-50, -0.8, 0)),
        scene.create(
            None,
            gr.Spline(points=[(-0.5, 0, 0), (0.5, 0, 0)]),
            gr.SplineSweep(profile="pipe", radius=0.2, material=material),
            position=(-50, -1.7, 0),
        ),
    ]
    (scatter := made[2].get(gr.Scatter)).add(scatter.add_item(item), [made[2].position])
    assert not studio.render().ids.any()
    for each in made:
        each.add(gr.Uniforms()).slide = 51
    frame = studio.render()
    assert [columns(frame, each) for each in made] == [(0.5, 1.5)] * 4
    triangles = []
    studio.renderer._pipelines[scene].observer = lambda stats: triangles.append(
        (stats["mesh"].triangles, stats["scatter"].triangles)
    )
    studio.add(position=(500, 0, 0))
    scene.create(None, gr.Scatter(items={"box": "builtin:cube"})).get(gr.Scatter).add("box", [(500, 0, 0)])
    studio.render()
    assert triangles == [(12, 12)]


def test_the_time_is_the_scenes_and_a_skin_comes_first(studio, write):
    material = gr.Material(shader=write("slide.glsl", SLIDE), uniforms={"speed": 2})
    skin = square(half=0.5, joints=[(0, 0, 0, 0)] * 4, weights=[(1, 0, 0, 0)] * 4)
    bone = studio.scene.create(position=(-1, 0, 0))
    flag = studio.add(Mesh((skin,), inverse_binds=np.eye(4)[None]), joints=[bone], material=material)
    studio.scene.step(0.25)
    snapshot, before = studio.scene.snapshot(), studio.render()
    studio.scene.step(0.5)
    assert (columns(before, flag), columns(studio.render(), flag)) == ((-1, 0), (0, 1))
    studio.scene.restore(snapshot)
    assert (studio.render().color == before.color).all()


def test_a_shadow_has_the_moved_vertices_and_the_holes(studio, write):
    holes = "void surface(inout Surface s) { if (s.local.y > 0.0) s.alpha = 0.0; }"
    studio.add(square(), roughness=1)
    material = gr.Material(shader=write("holes.glsl", SLIDE + holes), uniforms={"speed": 1})
    caster = studio.add(square(half=0.5), position=(-2, 0, 1), material=material)
    studio.light(rotation=(0, -45, 0), intensity=3, shadows=True)

    def dark():
        frame = studio.render()
        assert frame.ids[pixel(studio.scene.time - 1.8, 0.25)] != caster.id
        return [(x, y) for x in (-1, 0, 1) for y in (-0.25, 0.25) if frame.color[pixel(x, y)][0] < 30]

    assert dark() == dark() == [(-1, -0.25)]
    studio.scene.step(2)
    assert dark() == [(1, -0.25)]


def test_toon_has_as_many_levels_as_bands_and_an_outline_round_hard_edges(studio):
    uniforms = {"bands": 4, "softness": 0, "highlight": 0, "rim": 0, "outline_width": 0, "outline_color": "blue"}
    material = gr.Material(shader="builtin:toon", uniforms=uniforms)
    ball = studio.add("builtin:sphere", scale=(3, 3, 3), material=material)
    studio.light(rotation=(0, 70, 0), intensity=np.pi)
    levels, counts = np.unique(studio.render().color[..., 0], return_counts=True)
    assert levels[counts > 8] == approx(encoded(np.arange(4) / 3 * 0.85), abs=1.5)
    ball.destroy()
    cube = studio.add(material=material)
    material.uniforms["outline_width"] = 3 * 2**0.5
    frame = studio.render()
    assert columns(frame, cube) == (-0.8, 0.8)
    assert [frame.color[pixel(x, y)][:3].tolist() for x, y in ((0.65, 0), (0.65, 0.65), (-0.65, -0.65))] == [BLUE] * 3


def test_water_hides_a_deep_bed_and_foams_over_a_shallow_one(studio):
    studio.camera.position, studio.camera.rotation = (0, 10, 0), (-90, 0, 0)
    for x, depth in ((-1.3, 0.03), (0, 1), (1.3, 40)):
        studio.add("builtin:plane", position=(x, -depth, 0), scale=(1.3, 1, 4), material=gr.Material(unlit=True))
    uniforms = {"wave_height": 0, "ripples": 0, "caustics": 0, "shallow_color": "white", "foam_color": "black"}
    water = studio.add(
        "builtin:plane", scale=(4, 1, 4), material=gr.Material(shader="builtin:water", uniforms=uniforms)
    )
    studio.light(intensity=0)
    frame = studio.render()
    shallow, middle, deep = (np.median(frame.color[:, pixel(x, 0)[1], 0]) for x in (-1.3, 0, 1.3))
    assert (middle, deep) == approx((encoded(0.98 * np.exp(-1 / 3)), 0), abs=1.5)
    assert shallow < middle - 30
    assert (frame.ids == water.id).all()
    assert look_of(water.get(gr.MeshRenderer), studio.scene._assets) is None, "it would block indirect light"


def test_a_pattern_is_the_same_a_whole_number_of_tiles_away(studio, write):
    text = "void surface(inout Surface s) { s.color = vec3(noise(s.tiled.xy, 0.3).x); }"
    wall = studio.add(square(), material=gr.Material(shader=write("noise.glsl", text), unlit=True))
    near = studio.render().color.astype(int)
    wall.position.x = studio.camera.position.x = 4096 * 100_000
    assert np.ptp(near[..., 0]) > 100
    assert np.abs(studio.render().color - near).max() <= 1


def test_images_are_colours_or_data_and_follow_their_texture(studio, write):
    text = """uniform sampler2D picture;
    uniform sampler2D numbers;  // [data]
    uniform sampler2D unset;
    void surface(inout Surface s) {
        s.color = vec3(texture(picture, s.uv).r, texture(numbers, s.uv).r, texture(unset, s.uv).r);
    }"""
    grey = gr.Texture(np.full((2, 2, 4), (128, 0, 0, 255), np.uint8))
    material = gr.Material(shader=write("images.glsl", text), uniforms={"picture": grey}, unlit=True)
    studio.add(material=material).add(gr.Uniforms(numbers=grey))
    assert studio.color() == approx((128, encoded(128 / 255), 255), abs=1)
    grey.update(np.full((2, 2, 4), (0, 0, 0, 255), np.uint8))
    assert studio.color().tolist() == BLUE


def test_no_name_of_the_engines_is_in_a_users_way(studio, write):
    taken = engine_names(shader_source((*library.PICTURE.vertex, *library.PICTURE.fragment)))
    offered = {name.removeprefix("user_") for name in taken if name.startswith("user_")}
    fields = set(re.findall(r"(\w+);", "".join(re.findall(r"struct user_\w+ {[^}]*", shader_source(INTERFACE)))))
    assert {"shade", "u_clip", "CUTOUT", "main", "v_normal"} <= taken
    assert len(fields) > 15 and not fields & taken
    names = sorted(taken - offered)
    text = "".join(f"const float {name} = 1.0;\n" for name in names) + "#define position 7\n"
    text += f"void vertex(inout Vertex v) {{}}\nvoid surface(inout Surface s) {{ s.emission.g = {' * '.join(names)}; }}"
    studio.add(material=gr.Material(shader=write("names.glsl", text)))
    assert studio.color().tolist() == GREEN


def test_effects_read_colour_depth_normals_and_ids_and_run_in_order(studio, write):
    text = "vec4 effect(Pixel p) { return vec4(p.depth / 19.0, p.normal.z * p.color.r, p.id != uvec2(0u), 1.0); }"
    swap = "uniform float level = 1;\nvec4 effect(Pixel p) { return vec4(color_at(p.uv).bgr * level, 1.0); }"
    studio.add(material=gr.Material(base_color=(0.4, 0, 0), unlit=True))
    second = studio.scene.create("Second", gr.ScreenEffect(shader=write("swap.glsl", swap), order=1))
    studio.scene.create("First", gr.ScreenEffect(shader=write("show.glsl", text)))
    assert studio.color() == approx((255, 102, encoded(0.5)), abs=1)
    assert studio.color(1.5, 1.5).tolist() == BLUE
    studio.scene.tween(second, "ScreenEffect.level", 0, 1)
    studio.scene.step(1)
    assert studio.color().tolist() == BLACK
    assert studio.color(mode="unlit") == approx((102, 0, 0), abs=1)


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslangValidator (glslang-tools) is not installed")
def test_khronoss_reference_compiler_accepts_the_examples(write):
    paths, rich = [], ("DEFORMED", "COLOR_MAP", "CUSTOM_PROJECTED", "CUSTOM_COLORS")
    for name in MATERIAL_EXAMPLES + EFFECT_EXAMPLES:
        shader = Assets().shader(name)
        own = library.defines_of(shader)
        variants = [
            (library.PICTURE, (*own, *rich, "SHADOWS", "MORE_LIGHTS", "CUTOUT")),
            (library.PICTURE, (*own, "NO_LIGHT", "WIDE")),
            (library.SHADOW, (*own, "DEPTH_ONLY")),
            (library.CUT_SHADOW, (*own, *rich)),
            (library.HULL, (*own, "CUSTOM_HULL")),
        ]
        for stages, defines in [(library.EFFECT, ())] if name in EFFECT_EXAMPLES else variants:
            made = Assembly(shader, *stages, defines)
            paths += [write(f"{len(paths)}.vert", made.vertex), write(f"{len(paths)}.frag", made.fragment)]
    checked = subprocess.run(["glslangValidator", *paths], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
