"""mypy and Pyright pass the manual, the examples and the samples, and fail exactly the lines marked `# wrong`."""

import json
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import greenroom as gr
from greenroom.scene import field_types
from greenroom.scene.component_state import class_info
from greenroom.scene.registry import BUILT_IN
from support.validator import MODULES

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.S | re.M)
START = "from pathlib import Path\nfrom typing import Literal, assert_type\nimport numpy as np\nfrom pyglm import glm\n"
START += "import greenroom as gr\n"
BY_HAND = """
class Walker(gr.Script):
    speed: float = gr.field(3.0, min=0)
    lives: int = 3
    gait: Literal["walk", "run"] = "walk"
    tint: gr.Color = "#ff0000"
    shade: gr.Color = (0, 0, 0)
    palette: list[gr.Color] = []
    prefab: gr.Asset = ""
    target: gr.GameObject | None = None
    offset: gr.Vector3 = gr.field((0, 1, 0))
    reach: glm.dvec3 = gr.field((0, 1, 0))

    def start(self) -> None:
        self.timer: gr.Timer = self.after(1, self.object.destroy)
        self.tint, self.prefab, self.offset = "#00ff00", Path("a.scene.json"), (1, 2, 3)
        self.offset.x += self.reach.y * self.shade[0]
        assert_type(self.offset, glm.dvec3)
        self.gait = "fly"  # wrong
        self.offset = "up"  # wrong
        self.shade.upper()  # wrong

class Runner(Walker):
    stamina: float = 1.0

def paint(obj: gr.GameObject, color: gr.ColorLike, place: gr.VectorLike) -> None:
    obj.require(gr.MeshRenderer).color, obj.position = color, place

scene = gr.Scene()
obj = scene.create("A", Runner(speed=6, tint="red", palette=["red"], offset=(0, 0, 1), stamina=2, enabled=False))
obj.position = (1, 2, 3)
obj.position.x += 1
obj.position += (1, 0, 0)
assert_type(obj.position, glm.dvec3)
obj.position = np.zeros(3)
m = obj.add(gr.MeshRenderer())
m.color = "#00ff00"
assert_type(m.color, tuple[float, ...])
assert_type(obj.get(gr.Body), gr.Body | None)
assert_type(obj.require(Walker).speed, float)
given: tuple[gr.Input, gr.Batch, list[gr.Problem]] = scene.input, scene.batch([]), scene.problems
gr.ParticleSystem(color_over_life=((0, "#ffffff"), (1, (1, 0, 0, 0))), bursts=[(0, 30)])
gr.Collider3D(collides_with=("walls",)).size.x += 1
m.material = paper = gr.Material(base_color=np.ones(3))
paper.base_color, paper.normal_texture = "red", Path("a.png")
assert_type(paper.base_color, tuple[float, ...])
gr.Actions("hero.py:Idle", initial="Idle")
"""
MISTAKES = """
gr.MeshRenderer(colour="red")
gr.MeshRenderer("builtin:cube")
gr.Light3D(kind="sun")
gr.Camera(fov="wide")
gr.Collider3D(collides_with="walls")
gr.Actions(inital="Idle")
Walker(sped=6)
Runner(lives=1.5)
m.color = 5
m.colour = "red"
m.mesh = 3
paper.emissive = 5
obj.position = "up"
obj.get(gr.Body).velocity
scene.create("B", postion=(0, 0, 0))
"""


def uses_of_every_field():
    """Each built-in is made with no arguments, and each field is given what users would write, and something wrong."""
    for name, cls in BUILT_IN.items():
        if name not in gr.__all__:
            continue
        yield f"a_{name} = gr.{name}()"
        # A component that holds a shader's uniforms takes any name.
        takes_any = "no_such_field" in class_info(cls).fields
        yield f"gr.{name}(no_such_field=1)" + ("" if takes_any else "  # wrong")
        for key, field in class_info(cls).fields.items():
            match kind := field.field_type:
                case field_types.VectorType():
                    right = repr((1,) * kind.size)
                case field_types.ColorType():
                    right = "'#00ff00'"
                case field_types.AssetType():
                    right = "Path('a')"
                case field_types.ChoiceType() | field_types.NumberType() | field_types.BoolType():
                    right = repr(field.default)
                case _:
                    continue
            yield f"gr.{name}({key}={right}); a_{name}.{key} = {right}"
            yield f"gr.{name}({key}=1j)  # wrong"


@pytest.fixture
def project(tmp_path):
    files = {
        "by_hand": START + BY_HAND + MISTAKES.lstrip().replace("\n", "  # wrong\n"),
        "every_field": START + "\n".join(uses_of_every_field()),
        **{f"example_{file.stem}": file.read_text("utf-8") for file in ROOT.glob("examples/*.py")},
        **{f"new_{file.name[:-7]}": file.read_text("utf-8") for file in ROOT.glob("editor/model/new_project/*.py.txt")},
    }
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        found = BLOCK.findall(page.read_text("utf-8"))
        if page.stem == "library-tutorial":
            # Each block starts with the name of its file. Elsewhere, a `py` block is a fragment.
            files |= {code.split()[1].removesuffix(".py"): code for kind, code in found if kind == "py"}
        blocks = [textwrap.dedent(code) for kind, code in found if kind == "python"]
        # Each plug-in on a page is a file of its own, with its own `register`.
        blocks = [code.replace("def register(", f"def register_{at}(") for at, code in enumerate(blocks)]
        files["page_" + page.stem.replace("-", "_")] = "\n".join(blocks)
    for name, code in files.items():
        (tmp_path / f"{name}.py").write_text(code, "utf-8")
    return tmp_path


def mypy_errors(project):
    """`./run lint` covers the samples."""
    command = [sys.executable, "-m", "mypy", "--check-untyped-defs", "--disable-error-code=import-untyped", "-O=json"]
    cache = f"--cache-dir={ROOT / '.mypy_cache/users'}"
    done = subprocess.run([*command, cache, "."], cwd=project, capture_output=True, text=True)
    found = [json.loads(line) for line in done.stdout.splitlines() if line]
    return {(each["file"], each["line"]): each["message"] for each in found if each["severity"] == "error"}


def pyright_errors(project):
    if not (shutil.which("node") and (MODULES / "pyright").is_dir()):
        pytest.skip("it needs Node.js and `npm install --prefix .tools pyright`")
    for script in ROOT.glob("scenes/*/*.py"):
        (project / script.parent.name).mkdir(exist_ok=True)
        shutil.copy(script, project / script.parent.name)
    roots = [{"root": each.name} for each in project.iterdir() if each.is_dir()]
    (project / "pyrightconfig.json").write_text(json.dumps({"executionEnvironments": roots}))
    command = ["node", MODULES / "pyright/index.js", "--pythonpath", sys.executable, "--outputjson"]
    found = json.loads(subprocess.run(command, cwd=project, capture_output=True).stdout)["generalDiagnostics"]
    errors = [each for each in found if each["severity"] == "error"]
    return {(Path(each["file"]).name, each["range"]["start"]["line"] + 1): each["message"] for each in errors}


@pytest.mark.parametrize("errors_in", [mypy_errors, pyright_errors])
def test_valid_code_passes_and_each_mistake_fails(project, errors_in):
    wrong = {
        (file.name, number): line
        for file in project.glob("*.py")
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        if line.endswith("# wrong")
    }
    errors = errors_in(project)
    refused = [f"{file}:{line}: {message}" for (file, line), message in errors.items() if (file, line) not in wrong]
    assert not refused, "\n".join(['For a built-in field, see "Adding a feature" in architecture.md.', *refused])
    assert [line for place, line in wrong.items() if place not in errors] == []


def test_the_exported_annotations_declare_fields():
    class Follow(gr.Script):
        offset: gr.Vector3 = gr.field((0, 1, 0), max=5)
        corner: gr.Vector2 = gr.field()
        tint: gr.Color = "#00ff00"

    follow = Follow(offset=(1, 2, 3))
    follow.offset.x += 1
    assert (follow.offset, follow.corner, follow.tint) == ((2, 2, 3), (0, 0), (0, 1, 0, 1))
    with pytest.raises(gr.GreenroomError, match="at most 5"):
        follow.offset = (6, 0, 0)
