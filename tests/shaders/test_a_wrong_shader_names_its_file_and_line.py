import gc

import numpy as np
import PIL.Image
import pytest

import greenroom as gr
from greenroom.assets.cache import Assets
from greenroom.render.custom.assembly import fault_in
from support.leaks import gl_objects
from support.shaders import PAINT, material_text

MAIN = '// Paints.\n#include "parts/tint.glsl"\nvoid surface(inout Surface s) { s.emission = tint(); }\n'
TINT = "vec3 tint() {{\n    return {};\n}}\n"


def last_picture(studio):
    """What the editor and the player go on showing."""
    with studio.renderer._current():
        return studio.renderer._target.read_color()[20, 20, :3].tolist()


@pytest.mark.parametrize("in_file", [False, True])
def test_a_saved_include_reloads_and_the_last_good_version_stays(studio, write, in_file):
    part, main = write("parts/tint.glsl", TINT.format("nonsense")), write("main.glsl", MAIN)
    material = write("a.material.json", material_text("main.glsl")) if in_file else gr.Material(shader=main)
    studio.scene.create("Wall", gr.Solid(size=(2, 2, 2), material=material), position=(0, -0.5, 0))
    with pytest.raises(gr.ShaderError, match=r"parts/tint.glsl, line 2: .*nonsense"):
        studio.render()
    assert last_picture(studio) == [255, 0, 255]
    write("parts/tint.glsl", TINT.format("vec3(0, 1, 0)"))
    assert (studio.color().tolist(), studio.scene.problems) == ([0, 255, 0], [])
    write("parts/tint.glsl", "\n\n" + TINT.format("shade"))
    with pytest.raises(gr.ShaderError, match=r"parts/tint.glsl, line 4: .*\bshade"):
        studio.render()
    assert last_picture(studio) == [0, 255, 0]
    assert [f"{part}, line 4" in each.message for each in studio.scene.problems] == [True]
    write("parts/tint.glsl", TINT.format("vec3(0, 0, 1)"))
    assert (studio.color().tolist(), studio.scene.problems) == ([0, 0, 255], [])


def test_saving_a_shader_again_and_again_keeps_no_more_programs(studio, write):
    def save(times):
        for number in times:
            write("parts/tint.glsl", TINT.format(f"vec3(0, {number % 2}, 0)") + f"const int SAVE = {10**number};")
            write(
                "film.glsl",
                f"vec4 effect(Pixel p) {{ return vec4({number % 2}, p.color.gba) + 0.0 * {10**number}.0; }}",
            )
            assert studio.color().tolist() == [number % 2 * 255, number % 2 * 255, 0]
            gc.collect(1)
        with studio.renderer._current():
            return gl_objects(studio.renderer._pipelines[studio.scene]._graphics.ctx)

    studio.add(material=gr.Material(shader=write("main.glsl", MAIN)))
    studio.scene.create(None, gr.ScreenEffect(shader=write("film.glsl", "")))
    before, after = save(range(3)), save(range(3, 7))
    assert after["Program"] <= before["Program"] and after["VertexArray"] <= before["VertexArray"]


def test_a_broken_shader_raises_only_while_it_is_in_use(studio, write):
    box = studio.add(material=write("a.material.json", material_text("gone.glsl")))
    with pytest.raises(gr.ShaderError, match=r"gone\.glsl"):
        studio.render()
    box.get(gr.MeshRenderer).material = ""
    assert studio.color().tolist() == [0, 0, 0]
    studio.scene.root.add(gr.ScreenEffect(shader=write("a.glsl", "vec4 effect(Pixel p) {\n return 1.0 +;\n}")))
    with pytest.raises(gr.ShaderError, match=r"a\.glsl, line 2: "):
        studio.render()


@pytest.mark.parametrize(
    "log",
    [
        "0:7(1): warning: unused\n0:102(12): error: `user_light' undeclared\n0:103(1): error: more",
        '0(7) : warning C7022: unused\n0(102) : error C1503: undefined variable "user_light"',
        "WARNING: 0:7: unused\nERROR: 0:102: Use of undeclared identifier 'user_light'\nERROR: 1 compilation errors.",
    ],
    ids=["Mesa", "NVIDIA", "Apple"],
)
def test_each_drivers_log_gives_the_file_and_line(write, log):
    part = write("parts/tint.glsl", TINT.format("light"))
    fault = fault_in(f"GLSL Compiler failed\n\n{log}\n", Assets().shader(write("main.glsl", MAIN)), first_line=100)
    assert fault.startswith(f"{part}, line 2: ") and "light" in fault and "user_" not in fault


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("uniform mat4 turn;", "not mat4"),
        ("uniform float a, b;", "one uniform in a statement"),
        ("uniform float enabled;", "cannot be called"),
        ("uniform float a = 2.0 * PI;", "written out"),
        ("uniform float a = 3;  // [0, 1]", "at most 1"),
        ("uniform float a;  // [color]", "does not go with float"),
        ("uniform float a;  // [0 to 1]", "A hint is"),
        ("void vertex(Vertex v) {}", "inout Vertex"),
        ("void vertex(inout Vertex v) {", "never closed"),
        ("#pragma reach far", "A reach is"),
        ("const float größe = 1.0;", "only in a comment"),
        ("#include <tint.glsl>", "Write an include"),
        ('#include "gone.glsl"', "gone.glsl"),
        ('#include "notes.txt"', "must end in .glsl"),
        ('#include "builtin:watr"', "builtin:water"),
        ('#include "https://example.invalid/a.glsl"', "not a local path"),
    ],
)
def test_what_can_be_seen_without_opengl_is_a_problem(write, line, told):
    scene, path = gr.Scene(), write("a.glsl", f"/* Two\nlines. */\n{line}\n{PAINT}")
    scene.create("Box", gr.MeshRenderer(material=gr.Material(shader=path)))
    (problem,) = scene.problems
    assert f"{path}, line 3: " in problem.message and told in problem.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it_draws_the_same(studio, write, encoding):
    text = f'#version 330\n// Größe \\\n#include "é 1.glsl"\n{PAINT}'.replace("\n", "\r\n")
    text = text.replace('#include "é 1.glsl"', "") if encoding == "cp1252" else text
    studio.add(material=gr.Material(shader=(path := write("é 1.glsl", text.encode(encoding)))))
    assert studio.color().tolist() == [255, 0, 0]
    assert Assets().shader(path).uniforms["paint"].field.declared.help == "What it is painted with."


def test_wrong_values_are_refused_or_reported(studio, write):
    path = write("paint.glsl", PAINT)
    with pytest.raises(ValueError, match=r"no uniform 'levl'.*level"):
        gr.Material(shader=path, uniforms={"levl": 1})
    own = studio.add(material=write("a.material.json", material_text("paint.glsl", level=2))).add(gr.Uniforms())
    with pytest.raises(AttributeError, match="level"):
        own.levl = 1
    with pytest.raises(ValueError, match="paint takes"):
        own.paint = np.float32(3)
    with pytest.raises(gr.ShaderError, match="level must be at most 1"):
        studio.render()


def test_check_compiles_shaders_and_mv_follows_them(cli, write, tmp_path):
    write("greenroom.toml", "")
    write("parts/tint.glsl", TINT.format("nonsense"))
    write("main.glsl", MAIN + "uniform sampler2D map;\nuniform vec3 shine;  // [color]\n")
    PIL.Image.new("RGB", (1, 1)).save(tmp_path / "map.png")
    material = write("a.material.json", material_text("main.glsl", map="map.png", shine="#ff8800"))
    (scene := gr.Scene()).create("Box", gr.MeshRenderer(material=material), gr.Uniforms(map=tmp_path / "map.png"))
    scene.save(level := tmp_path / "level.scene.json")
    for each in (level, tmp_path / "main.glsl"):
        assert (checked := cli("check", each)).code == 1 and "tint.glsl, line 2: " in checked.out
    write("parts/tint.glsl", TINT.format("vec3(1)"))
    for old, new in (("parts/tint.glsl", "shared.glsl"), ("main.glsl", "parts/main.glsl"), ("map.png", "parts/b.png")):
        assert cli("mv", tmp_path / old, tmp_path / new).code == 0
    assert '#include "../shared.glsl"' in (tmp_path / "parts/main.glsl").read_text()
    assert (checked := cli("check", tmp_path)).code == 0, checked.out
