"""The page of examples. Run this file to take their pictures again."""

import ast
import subprocess
import sys
import tempfile
from pathlib import Path

import PIL.Image

DOCS = Path(__file__).parent
EXAMPLES = sorted(DOCS.parent.glob("examples/*.py"))
INTRODUCTION = """# Examples

Each program in `examples/` shows one idea in under 50 lines. It needs no window, and saves the picture beside its name
here into the working folder: `python examples/lidar.py`. The Gymnasium one needs `gymnasium` installed.

This page is written by `docs/generate.py`, and its pictures by `docs/gallery.py`.

| Picture | Program |
|---|---|
"""


def picture_of(example):
    return DOCS / "images/examples" / f"{example.stem}.jpg"


def run(example, folder):
    subprocess.run([sys.executable, example], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return PIL.Image.open(Path(folder, f"{example.stem}.png")).convert("RGB")


def page():
    rows = []
    for example in EXAMPLES:
        words = " ".join(ast.get_docstring(ast.parse(example.read_text("utf-8"))).split())
        picture = f"![What {example.name} saves]({picture_of(example).relative_to(DOCS).as_posix()})"
        rows.append(f"| {picture} | [`{example.name}`](../examples/{example.name})<br>{words} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    for each in EXAMPLES:
        with tempfile.TemporaryDirectory() as scratch:
            picture = run(each, scratch)
        picture.thumbnail((480, 480), PIL.Image.Resampling.LANCZOS)
        picture_of(each).parent.mkdir(exist_ok=True)
        picture.save(picture_of(each), quality=85)
