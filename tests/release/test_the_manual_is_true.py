"""The code in the manual runs, its links lead somewhere, and the pages made from the fields are up to date."""

import importlib.util
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import greenroom as gr
from support.corpus import CORPUS, needs_corpus
from support.models import Gltf

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ARCHITECTURE = ROOT / "docs/architecture.md"
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.S | re.M)


def text(page):
    return page.read_text("utf-8")


def python_of(page):
    return "\n\n".join(textwrap.dedent(code) for language, code in BLOCK.findall(text(page)) if language == "python")


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", text(page)), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def supply_models(code, cli):
    """The pages speak of a reader's own files."""
    if "Fox.glb" in code:
        shutil.copy(CORPUS / "gltf/khronos/Fox/Fox.glb", ".")
    if "tree.glb" in code:
        tree = Gltf(Path("tree.gltf").absolute())
        tree.node("Trunk", mesh=tree.mesh(name="Trunk", material=tree.add("materials", name="Bark")))
        cli("convert", tree.write(), "tree.glb")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[needs_corpus] if "Fox.glb" in code else [])
        for page in PAGES
        if (code := python_of(page)) and page != ARCHITECTURE
    ],
)
def test_the_python_on_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    supply_models(code := python_of(page), cli)
    (file := tmp_path / "example.py").write_text(code, "utf-8")
    spec = importlib.util.spec_from_file_location("example", file)
    monkeypatch.setitem(sys.modules, "example", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    for name, test in vars(module).items():
        if name.startswith("test_"):
            test()


def test_a_new_feature_is_the_one_folder_that_the_architecture_shows(tmp_path):
    package = tmp_path / "greenroom"
    shutil.copytree(Path(gr.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__", "scenes"))
    (package / "features/health").mkdir()
    component, registration = python_of(ARCHITECTURE).split("# __init__.py")
    (package / "features/health/health.py").write_text(component, "utf-8")
    (package / "features/health/__init__.py").write_text(registration, "utf-8")
    (listed := package / "features/__init__.py").write_text(
        listed.read_text().replace('"sprites",', '"sprites", "health",')
    )
    scene = gr.Scene()
    scene.create("Hero", gr.Camera(fov=50))
    scene.save(file := tmp_path / "level.scene.json")
    file.write_text(file.read_text().replace('"Camera":{"fov":50.0}', '"Health":{"points":7}'))
    use = "import greenroom; s = greenroom.Scene.load('level.scene.json'); print(s.problems, *s['Hero'].components)"
    shown = subprocess.run([sys.executable, "-c", use], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert shown.stdout == "[] Health(points=7)\n"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text(page))):
            target = page.parent / file if file else page
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append(f"{page.name}: {file}#{heading}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text(PAGES[0])] == []


def test_the_reference_and_the_schema_are_what_the_fields_declare():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    assert [name for name, made in pages.items() if text(ROOT / "docs" / name) != made] == [], "run docs/generate.py"
