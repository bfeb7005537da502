"""A texture cache for a render pass, keyed by path. A texture is kept while a component refers to it."""

from collections.abc import Hashable

import moderngl

from greenroom.assets.cache import Assets
from greenroom.assets.image import Image
from greenroom.core.errors import GreenroomError

from .graphics import Resources
from .textures import WHITE, Sampling, upload_image

_SAMPLING = Sampling(repeat_u=False, repeat_v=False, premultiplied=True)


class NamedTextures:
    """Clamped textures with premultiplied alpha. An empty path gives white, and an unreadable one the placeholder."""

    def __init__(self, ctx: moderngl.Context, resources: Resources, assets: Assets) -> None:
        self._ctx, self._resources, self._assets = ctx, resources.part(), assets
        self._held: dict[str, tuple[Hashable, moderngl.Texture]] = {}
        self._versions: dict[str, int] = {}

    def use(self, path: str, unit: int, anisotropy: int = 1) -> None:
        version = self._assets.version_of(path)
        if self._versions.get(path, version) != version and path in self._held:
            self._resources.drop(self._held.pop(path)[0])
        if path not in self._held:
            image, self._versions[path] = self._image(path), version
            key = image, _SAMPLING, path
            self._held[path] = key, self._resources.shared(key, lambda: upload_image(self._ctx, image, _SAMPLING))
        self._held[path][1].anisotropy = anisotropy
        self._held[path][1].use(unit)

    def keep_only(self, paths: set[str]) -> None:
        for path in self._held.keys() - paths:
            del self._versions[path]
            self._resources.drop(self._held.pop(path)[0])

    def _image(self, path: str) -> Image | None:
        try:
            return self._assets.image(path) if path else WHITE
        except GreenroomError:
            return None
