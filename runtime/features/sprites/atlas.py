"""Readers for texture atlas files: Starling and TexturePacker XML, and Aseprite JSON."""

import os
import re
from pathlib import PureWindowsPath
from typing import Annotated, Literal
from unicodedata import normalize
from xml.parsers import expat

import msgspec

from greenroom.assets.cache import Assets
from greenroom.assets.limits import read_asset
from greenroom.core.errors import FormatError
from greenroom.core.files import decode_json, refuse_conflict
from greenroom.core.paths import joined_path
from greenroom.scene.values import shown

from .sheet import MAX_FRAMES, MAX_PIXEL, Cell, Flipbook, Sheet, frame_name, numbered_runs

ATLAS_SUFFIXES = (".json", ".xml")
MAX_BYTES = 32 << 20


def is_atlas(path: str) -> bool:
    return path.lower().endswith(ATLAS_SUFFIXES)


def load_atlas(assets: Assets, path: str) -> Sheet:
    sheet = assets.load(path, read_atlas)
    assets.handle(path).dependencies[sheet.image] = os.path.dirname(path)
    return sheet


def note_dependencies(assets: Assets, path: str) -> None:
    if is_atlas(path):
        load_atlas(assets, path)


def read_atlas(path: str) -> Sheet:
    data = read_asset(path, MAX_BYTES)
    sheet = _XmlReader(path).read(data) if path.lower().endswith(".xml") else _read_json(path, data)
    if not sheet.cells:
        raise FormatError(f"{path} lists no frames.")
    return sheet


def _image_of(path: str, named: str) -> str:
    """Find the atlas's image. Exporters may write an absolute or outdated path, so look beside the atlas too."""
    folder, written = os.path.dirname(path), PureWindowsPath(named.replace("\0", ""))
    names = [written.name] if written.anchor else [written.as_posix(), written.name]
    places = [joined_path(folder, name) for name in names if written.name] + [os.path.splitext(path)[0] + ".png"]
    return next(filter(os.path.isfile, places), places[0])


def _too_many(path: str) -> FormatError:
    return FormatError(f"{path} is past the limit of {MAX_FRAMES:,} frames.")


_STYLES = {
    "SubTexture": ("name", "width", "height", "frameX", "frameY", "frameWidth", "frameHeight", "rotated", -1),
    "sprite": ("n", "w", "h", "oX", "oY", "oW", "oH", "r", 1),
}
"""Attribute names in the Starling (Kenney) and TexturePacker formats, then the sign of their trim offsets."""


class _XmlReader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._image: str | None = None
        self._cells: list[Cell] = []
        self._names: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._element
        self._parser.EntityDeclHandler = self._entity

    def read(self, data: bytes) -> Sheet:
        try:
            self._parser.Parse(data, True)
        except FormatError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            refuse_conflict(data.decode("utf-8", "replace"), self._path)
            raise FormatError(f"{self._path} is not XML that can be read: {error}.") from None
        names = tuple(self._names)
        image = _image_of(self._path, self._image or "")
        return Sheet(image, tuple(self._cells), names, clips=numbered_runs(names))

    def _fault(self, text: str) -> FormatError:
        return FormatError(f"{self._path}, line {self._parser.CurrentLineNumber}: {text}")

    def _entity(self, *_: object) -> None:
        raise self._fault("an atlas cannot declare entities. Take out the DOCTYPE.")

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        if self._image is None:
            if tag != "TextureAtlas":
                raise self._fault(f"an atlas starts with <TextureAtlas>, not with {shown(tag)}.")
            self._image = attributes.get("imagePath", "")
        elif tag in _STYLES:
            if len(self._cells) == MAX_FRAMES:
                raise _too_many(self._path)
            self._frame(tag, attributes)

    def _frame(self, tag: str, attributes: dict[str, str]) -> None:
        def number(key: str, least: float, default: float | None = None) -> float:
            if key not in attributes and default is None:
                raise self._fault(f"<{tag}> has no {key}.")
            try:
                value = float(attributes.get(key, default or 0))
            except ValueError:
                value = float("nan")
            if not least <= value <= MAX_PIXEL:
                raise self._fault(f"{key} must be from {least:,} to {MAX_PIXEL:,}, not {shown(attributes[key])}.")
            return value

        name, width, height, left, top, full_width, full_height, rotated, sign = _STYLES[tag]
        turned = attributes.get(rotated, "").lower() in ("y", "true", "1")
        size = number(width, 0), number(height, 0)
        upright = size[::-1] if turned else size
        trim = sign * number(left, -MAX_PIXEL, 0), sign * number(top, -MAX_PIXEL, 0)
        full = number(full_width, 0, 0) or upright[0], number(full_height, 0, 0) or upright[1]
        self._cells.append(Cell(number("x", 0), number("y", 0), *size, *trim, *full, turned))
        self._names.append(frame_name(attributes.get(name, "")))


_Pixels = Annotated[float, msgspec.Meta(ge=0, le=MAX_PIXEL)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_FRAMES)]


class _Box(msgspec.Struct):
    w: _Pixels
    h: _Pixels
    x: Annotated[float, msgspec.Meta(ge=-MAX_PIXEL, le=MAX_PIXEL)] = 0
    y: Annotated[float, msgspec.Meta(ge=-MAX_PIXEL, le=MAX_PIXEL)] = 0


class _Frame(msgspec.Struct, rename="camel"):
    frame: _Box
    filename: str = ""
    rotated: bool = False
    sprite_source_size: _Box | None = None
    source_size: _Box | None = None
    duration: Annotated[float, msgspec.Meta(ge=0.001, le=1e9)] | None = None

    def cell(self) -> Cell:
        box, trim, full = self.frame, self.sprite_source_size or _Box(0, 0), self.source_size or self.frame
        if trim.w and (padding := (box.w - trim.w) / 2) > 0 and box.h - trim.h == 2 * padding:
            # Aseprite's inner padding enlarges `frame` but not `spriteSourceSize`, so remove it.
            box = _Box(trim.w, trim.h, box.x + padding, box.y + padding)
        # Unlike the XML formats, JSON gives the size before rotation.
        size = (box.h, box.w) if self.rotated else (box.w, box.h)
        return Cell(box.x, box.y, *size, trim.x, trim.y, full.w, full.h, self.rotated)


class _Tag(msgspec.Struct):
    name: str
    first: _Count = msgspec.field(name="from")
    last: _Count = msgspec.field(name="to")
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: _Count = 0

    def frames(self) -> list[int]:
        """The frames in play order. Each pass of a ping-pong counts as one repeat, and end frames are not doubled."""
        run = list(range(self.first, self.last + 1))[:: -1 if self.direction.endswith("reverse") else 1]
        if not self.direction.startswith("pingpong"):
            return run * max(self.repeat, 1)
        if not self.repeat:
            return run + run[-2:0:-1]
        return run + [frame for way in range(1, self.repeat) for frame in (run[::-1] if way % 2 else run)[1:]]


class _Meta(msgspec.Struct, rename="camel"):
    image: str = ""
    frame_tags: list[_Tag] = []


class _JsonAtlas(msgspec.Struct):
    frames: list[_Frame] | dict[str, _Frame]
    meta: _Meta = msgspec.field(default_factory=_Meta)


def _read_json(path: str, data: bytes) -> Sheet:
    try:
        atlas = msgspec.convert(decode_json(data, path), _JsonAtlas, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError(f"{path} is not an atlas as Aseprite exports it: {error}.") from None
    if len(atlas.frames) > MAX_FRAMES:
        raise _too_many(path)
    named = atlas.frames.items() if isinstance(atlas.frames, dict) else [(each.filename, each) for each in atlas.frames]
    frames = [(frame_name(name), frame) for name, frame in named]
    timed = any(frame.duration for _, frame in frames)
    if timed and isinstance(atlas.frames, dict) and len(numbered_runs(tuple(name for name, _ in frames))) == 1:
        # Tags count frames in order, and a tool that sorts keys puts "hero 10" before "hero 2".
        frames.sort(key=lambda pair: (len(pair[0]), pair[0]))
    names = tuple(name for name, _ in frames)
    clips, notes = _tagged_clips(path, atlas.meta.frame_tags, names)
    return Sheet(
        _image_of(path, atlas.meta.image),
        tuple(frame.cell() for _, frame in frames),
        names,
        tuple(frame.duration and frame.duration / 1000 for _, frame in frames),
        clips if timed or atlas.meta.frame_tags else numbered_runs(names),
        notes,
    )


def _timeline(tags: list[_Tag], names: tuple[str, ...]) -> dict[int, int]:
    """Map Aseprite's timeline frame numbers to indices in the sheet.

    Aseprite lists every tag even when it exports only some frames. Frame names then end in the timeline number.
    """
    found = [re.search(r"(\d{1,9})\D*$", name) for name in names]
    numbers = {int(each[1]): place for place, each in enumerate(found) if each}
    is_part = len(numbers) == len(names) and any(tag.last >= len(names) for tag in tags)
    return numbers if is_part else {place: place for place in range(len(names))}


def _tagged_clips(path: str, tags: list[_Tag], names: tuple[str, ...]) -> tuple[dict[str, Flipbook], tuple[str, ...]]:
    clips: dict[str, Flipbook] = {}
    total, places, notes = 0, _timeline(tags, names), []
    for number, tag in enumerate(tags, 1):
        if (total := total + max(tag.last - tag.first + 1, 0) * max(tag.repeat, 1)) > MAX_FRAMES:
            raise _too_many(path)
        wanted = tag.frames()
        frames = tuple(places[each] for each in wanted if each in places)
        # Warn of missing frames, unless the whole tag lies outside a partial export that skips frame 0.
        if not wanted or (len(frames) < len(wanted) and (frames or 0 in places)):
            notes.append(
                f"{path}: the tag {tag.name!r} runs from frame {tag.first} to {tag.last}, and the sheet lacks some of "
                "those. Export it again, with its empty frames."
            )
        if frames:
            name = normalize("NFC", tag.name)
            name = f"{name} {number}" if name in clips or not name else name
            clips[name] = Flipbook(frames, loop=False if tag.repeat else None)
    return clips, tuple(notes)
