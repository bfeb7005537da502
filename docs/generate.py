"""Writes the pages that are made from the source: `.venv/bin/python docs/generate.py`."""

import inspect
import json
import runpy
from pathlib import Path

from greenroom.scene import field_types
from greenroom.scene.component_state import class_info
from greenroom.scene.keyframe_types import KeysType
from greenroom.scene.registry import BUILT_IN
from greenroom.storage.schema import scene_schema
from greenroom.storage.value_format import write_value

INTRODUCTION = """# Component reference

Every component is made with keyword arguments, as in `gr.Camera(fov=45)`, and has `enabled`, `object` and `scene`.
Fields have the same names in Python, in the inspector and in the file. Colours are sRGB, from 0 to 1, `"#rrggbb"`,
`"#rgb"` or a CSS name such as `"tomato"`.

`docs/generate.py` makes this page from the declarations.
"""


def bounded(noun, limits):
    bounds = [f"{word} {limit:g}" for word, limit in (("from", limits.min), ("to", limits.max)) if limit is not None]
    return " ".join([noun, *bounds])


def described(kind):
    match kind:
        case field_types.NumberType():
            return bounded("whole number" if kind.whole else "number", kind.range)
        case field_types.VectorType():
            return bounded(f"{kind.size} numbers", kind.range)
        case field_types.ChoiceType():
            return ", ".join(f"`{json.dumps(choice)}`" for choice in kind.choices)
        case field_types.AssetType():
            return f"{kind.accepts} file".strip()
        case field_types.OptionalType():
            return f"{described(kind.inner)}, or None"
        case KeysType():
            return f"{kind.least} to {kind.most} pairs of time and {kind.item.noun}"
        case field_types.DictType():
            return f"by name: {described(kind.item)}"
        case field_types.ListType():
            return f"list: {described(kind.item)}"
    name = type(kind).__name__.removesuffix("Type").lower()
    return {"color": "colour", "reference": "object", "pointset": "point set"}.get(name, name)


def section(name, cls):
    yield f"\n## {name}\n\n{inspect.getdoc(cls)}\n\n| Field | Holds | Default | |\n|---|---|---|---|"
    for field in class_info(cls).fields.values():
        if field.name != "enabled":
            unit = f" ({field.declared.unit})" if field.declared.unit else ""
            default = json.dumps(write_value(field.default, "", tag_paths=False), ensure_ascii=False)
            yield f"| `{field.name}` | {described(field.field_type)}{unit} | `{default}` | {field.declared.help} |"


def pages():
    reference = [line for name, cls in sorted(BUILT_IN.items()) for line in section(name, cls)]
    return {
        "api.md": runpy.run_path(str(Path(__file__).with_name("api_reference.py")))["page"](),
        "components.md": INTRODUCTION + "\n".join(reference) + "\n",
        "examples.md": runpy.run_path(str(Path(__file__).with_name("gallery.py")))["page"](),
        "scene.schema.json": json.dumps(scene_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, "utf-8", newline="\n")
