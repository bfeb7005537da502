"""The icon of each component and object."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.prefabs import is_placed_file
from greenroom.scene.component import is_script_key
from greenroom.scene.internal import components_of, is_actor
from greenroom.scene.objects import GameObject

from .registry import editor_registry


def component_icon(key: str) -> str:
    if traits := editor_registry().traits.get(key):
        return traits.icon
    return fa.ICON_FA_CODE if is_script_key(key) else fa.ICON_FA_PUZZLE_PIECE


def object_icon(obj: GameObject) -> str:
    if is_placed_file(obj):
        return fa.ICON_FA_BOX
    if known := editor_registry().traits_on(obj):
        return min((traits for _, traits in known), key=lambda each: each.rank).icon
    if components_of(obj):
        return component_icon(next(iter(components_of(obj))))
    return fa.ICON_FA_SITEMAP if is_actor(obj) else fa.ICON_FA_CIRCLE_DOT
