"""Preloads and decodes the assets that drawing some objects will need. Meant for a background thread."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import is_model
from greenroom.assets.image import Image
from greenroom.assets.model import Progress
from greenroom.core.errors import GreenroomError
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info
from greenroom.scene.field_types import AssetType

from .prefab_cache import PrefabCache


def _share(progress: Progress, start: float, size: float) -> Progress:
    return lambda done: progress(start + done * size)


def _asset_fields(cls: type[Component]) -> list[tuple[str, str]]:
    return [
        (name, each.field_type.accepts)
        for name, each in class_info(cls).fields.items()
        if isinstance(each.field_type, AssetType)
    ]


def preload(prefab_cache: PrefabCache, path: str, progress: Progress) -> None:
    """Preload a scene file or a model. Raises if it is unreadable, but leaves asset errors to `Scene.problems`."""
    if is_model(path):
        prefab_cache.assets.model(path, _share(progress, 0, 0.5))
        progress = _share(progress, 0.5, 0.5)
    components = (each for record in prefab_cache.get(path).records for each in record.components)
    preload_used(prefab_cache.assets, ((each.cls, each.values) for each in components), progress)


def preload_used(
    assets: Assets, components: Iterable[tuple[type[Component], dict[str, Any]]], progress: Progress
) -> None:
    """Preload the assets that components use. `components` yields the class and the stored values of each."""
    fields_of: Callable[..., list[tuple[str, str]]] = cache(_asset_fields)
    used = {
        (accepts, values[name]): None
        for cls, values in components
        for name, accepts in fields_of(cls)
        if values.get(name)
    }
    images: dict[Image, None] = {}
    for done, (accepts, reference) in enumerate(used):
        with suppress(GreenroomError):
            progress(0.25 * done / len(used))
            images |= dict.fromkeys(assets.images_of(reference, accepts))
    for done, image in enumerate(images):
        progress(0.25 + 0.75 * done / len(images))
        with suppress(GreenroomError):
            _ = image.pixels
    progress(1.0)
