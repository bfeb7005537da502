"""Small projects on disk: script files, and a scene that names them without ever importing them."""

import json
import textwrap


def write_scripts(folder, **sources):
    """`lib__util="..."` becomes lib/util.py. Every file begins with the import of Greenroom, on line 1."""
    for name, source in sources.items():
        path = folder / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("import greenroom as gr\n" + textwrap.dedent(source).lstrip("\n"), encoding="utf-8")


def write_scene(path, **objects):
    """Each keyword is an object below the root, with its components as the file spells them."""
    lines = [{"id": "1", "name": "Scene"}]
    for number, (name, components) in enumerate(objects.items(), 2):
        lines.append({"id": f"{number:x}", "parent": "1", "name": name, "components": components})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": "greenroom-scene", "version": 1, "objects": lines}), encoding="utf-8")
    return path
