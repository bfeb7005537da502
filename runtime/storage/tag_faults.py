"""Finds a misspelt tag. A script or another level may bring any tag, so only a near miss is taken for a mistake."""

from difflib import get_close_matches
from string import digits
from typing import Any

from greenroom.scene import lookups
from greenroom.scene.graph import Graph
from greenroom.scene.internal import sorted_tags

from .scene_format import SUFFIX


def tag_fault(graph: Graph, tag: str) -> str:
    if not tag or lookups.find_all(graph.root, None, tag, None, with_top=True):
        return ""
    known = {each.lower(): each for obj in graph.objects.values() for each in sorted_tags(obj)}
    # "team1" is no slip for "team2".
    others = [each for each in known if each == tag.lower() or each.rstrip(digits) != tag.lower().rstrip(digits)]
    if not (near := get_close_matches(tag.lower(), others, 1, 0.8)):
        return ""
    engine: Any = graph.host
    for file in engine.dependencies():
        if file.endswith(SUFFIX) and any(tag in each.tags for each in engine.prefabs.get_or_stand_in(file).records):
            return ""
    return f"no object has the tag {tag!r}. Did you mean {known[near[0]]!r}?"
