import json
from collections import Counter
from typing import Annotated, Any

import typer

from ....api import Scene
from ....scene.component import short_name
from ..arguments import SceneFile, load


def command(file: SceneFile, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Count a scene's objects, triangles and components, and give its bounds. Runs no script."""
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
        "Links": "\n".join(facts["links"]) or "none",
        "Problems": "\n".join(facts["problems"]) or "none",
    }
    for label, text in rows.items():
        print(f"{label:<12}" + text.replace("\n", "\n" + " " * 12))


def _facts(scene: Scene) -> dict[str, Any]:
    stats = scene.stats()
    counts = Counter(short_name(component._key) for component in scene._graph.tables.components())
    return {
        "name": scene.root.name,
        "objects": stats.objects,
        "triangles": stats.triangles,
        "bounds": stats.bounds and [list(corner) for corner in stats.bounds],
        "components": dict(sorted(counts.items())),
        "links": sorted({link.source for link in scene._graph.links.values()}),
        "problems": [str(problem) for problem in scene.problems],
    }
