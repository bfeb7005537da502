import json
from collections import Counter
from typing import Annotated, Any

import typer

from greenroom.api import Scene
from greenroom.assets.file_kinds import is_model
from greenroom.engine import engine_of
from greenroom.scene.component import short_name
from greenroom.scene.component_state import state_of

from ..arguments import SceneFile, load


def command(file: SceneFile, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Count objects, triangles and components, give the bounds, and name a model's parts. Runs no script."""
    facts = _facts(load(file))
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    corners = facts["bounds"] and ["({:g}, {:g}, {:g})".format(*corner) for corner in facts["bounds"]]
    rows = {
        "Name": facts["name"],
        "Objects": f"{facts['objects']:,}",
        "Triangles": f"{facts['triangles']:,}",
        "Bounds": " to ".join(corners) if corners else "none",
        "Components": ", ".join(f"{count:,} {name}" for name, count in facts["components"].items()) or "none",
        **_model_rows(facts["model"]),
        "Links": "\n".join(facts["links"]) or "none",
        "Problems": "\n".join(facts["problems"]) or "none",
    }
    for label, text in rows.items():
        print(f"{label:<12}" + text.replace("\n", "\n" + " " * 12))


def _facts(scene: Scene) -> dict[str, Any]:
    stats = scene.stats()
    counts = Counter(short_name(state_of(component).key) for component in engine_of(scene).graph.tables.components())
    return {
        "name": scene.root.name,
        "objects": stats.objects,
        "triangles": stats.triangles,
        "bounds": stats.bounds and [list(corner) for corner in stats.bounds],
        "components": dict(sorted(counts.items())),
        "model": _model_facts(scene),
        "links": sorted({link.path for link in engine_of(scene).graph.instances.values()}),
        "problems": [str(problem) for problem in scene.problems],
    }


def _model_facts(scene: Scene) -> dict[str, Any] | None:
    """None for a scene file or a Tiled map."""
    if scene.path or not is_model(source := engine_of(scene).graph.instances[scene.root.id].path):
        return None
    model = engine_of(scene).assets.model(source)
    clips = {clip.name: clip.duration for clip in model.clips}
    return {"meshes": list(model.meshes), "materials": list(model.materials), "clips": clips}


def _model_rows(model: dict[str, Any] | None) -> dict[str, str]:
    if model is None:
        return {}
    clips = [f"{name} ({seconds:.3g} s)" for name, seconds in model["clips"].items()]
    names = {"Meshes": model["meshes"], "Materials": model["materials"], "Clips": clips}
    return {label: ", ".join(each) or "none" for label, each in names.items()}
