"""Converts MTL materials to metallic-roughness. Exporters differ, so the header comment selects the dialect."""

import os
import re
from dataclasses import replace
from math import isfinite, sqrt
from pathlib import PureWindowsPath
from typing import Any

from greenroom.core.errors import GreenroomError
from greenroom.scene.values import shown

from ..color import to_linear
from ..dependencies import Dependencies, readable
from ..image import PLACEHOLDER, Image
from ..material import PLAIN, Material, Texture
from . import maps
from .text import read_text, statements

_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz])(?=\s))+)\s+")
_EXPORTER = re.compile(r"#\s*(Blender(?: \d)?|3ds Max)")
_UNREAD_MAPS = ("map_ks", "map_ka", "map_ns", "map_refl", "refl", "map_ps", "map_tr", "disp", "map_disp", "decal")
_UNREAD_AMOUNTS = {"ps": "sheen", "pc": "clear coat", "aniso": "anisotropy"}


def read_library(path: str, dependencies: Dependencies) -> dict[str, Material]:
    text = read_text(path)
    exporter = found[1] if (found := _EXPORTER.match(text.lstrip())) else ""
    entries: dict[str, dict[str, str]] = {}
    entry: dict[str, str] = {}
    for _, keyword, rest in statements(text, lambda _done: None):
        if keyword.lower() == "newmtl":
            entries[rest] = entry = {}
        else:
            entry[keyword.lower()] = rest.removeprefix("-halo") if keyword.lower() == "d" else rest
    if all(re.fullmatch(r"0[.,]?0*", entry.get("d", "").strip()) for entry in entries.values()):
        # Nobody exports a wholly invisible model: this exporter has `d` the wrong way round.
        entries = {name: entry | {"d": "1"} for name, entry in entries.items()}
    return {
        name: _Entry(path, readable(name), entry, exporter, dependencies).material() for name, entry in entries.items()
    }


class _Entry:
    def __init__(self, path: str, name: str, lines: dict[str, str], exporter: str, dependencies: Dependencies) -> None:
        self._path, self._name, self._lines, self._dependencies = path, name, lines, dependencies
        self._exporter, self._is_blenders = exporter, exporter.startswith("Blender")
        self._read: set[str] = set()

    def material(self) -> Material:
        color_map, glow = self._texture("map_kd", stand_in=PLACEHOLDER), self._texture("map_ke", stand_in=PLACEHOLDER)
        color, emissive = self._color("kd", 1.0), self._color("ke", 1.0 if glow else 0.0)
        # In Blender, 3ds Max and Maya a texture takes the colour's place. Maya then writes black.
        if color_map and (self._exporter or not any(color)):
            color = (1.0, 1.0, 1.0)
        emissive = (1.0, 1.0, 1.0) if glow and not any(emissive) else emissive
        strength, alpha = max(1.0, *emissive), self._alpha()
        red, green, blue = (min(part, 1.0) for part in color)
        material = Material(
            name=self._name,
            base_color=(red, green, blue, alpha),
            base_color_texture=color_map,
            emissive=(emissive[0] / strength, emissive[1] / strength, emissive[2] / strength),
            emissive_strength=strength,
            emissive_texture=glow,
            alpha_mode="blend" if alpha < 1 else "opaque",
        )
        material = self._with_cutout(self._with_normals(self._with_finish(material)))
        self._note_unread()
        return material

    def _note(self, text: str) -> None:
        self._dependencies.note(f"The material {self._name!r} has {text}.")

    def _note_unread(self) -> None:
        lines = self._lines
        for keyword in _UNREAD_MAPS:
            # 3ds Max names the colour map again as the ambient one.
            if lines.get(keyword) and keyword not in self._read and lines[keyword] != lines.get("map_kd"):
                self._note(f"a {keyword} texture, which is not read")
        for keyword, what in _UNREAD_AMOUNTS.items():
            if self._share(keyword, 0.0):
                self._note(f"{what}, which is not read")

    def _alpha(self) -> float:
        clear = self._share("tr", 0.0)
        if "d" in self._lines:
            # With `Tr 0` beside it, `d 0` is the same statement from an exporter that has d the wrong way round.
            return self._share("d", 1.0) or float("tr" in self._lines and not clear)
        if "tr" in self._lines:
            # Nobody exports an invisible model: MeshLab and many scanners mean opacity by Tr.
            return 1 - clear or 1.0
        # Maya gives opacity as Tf alone.
        passed = sum(self._numbers(self._lines.get("tf", ""), 1, 1, 1)) / 3 if self._lines.get("illum") == "4" else 1
        return passed if 0 < passed < 1 else 1.0

    def _with_finish(self, material: Material) -> Material:
        metallic, roughness = 0.0, PLAIN.roughness
        if "ns" in self._lines:
            exponent = max(self._numbers(self._lines["ns"], 0.0)[0], 0)
            if self._is_blenders:
                # The older exporter, which gives no version, reaches 900.
                roughness = max(1 - sqrt(exponent / (900 if self._exporter == "Blender" else 1000)), 0)
            else:
                # The GGX lobe that is as wide as a Blinn-Phong one of this exponent.
                roughness = (2 / (exponent + 2)) ** 0.25
        if self._is_blenders and self._lines.get("illum") in ("3", "6"):
            metallic = self._share("ka", 0.0)
        rough_map = self._texture("map_pr", *["map_ns"] * self._is_blenders)
        metal_map = self._texture("map_pm", *["map_refl", "refl"] * self._is_blenders)
        material = replace(
            material,
            metallic=1.0 if metal_map else self._share("pm", metallic),
            roughness=1.0 if rough_map else self._share("pr", roughness),
        )
        if layout := rough_map or metal_map:
            packed = maps.metallic_roughness(*(each.image if each else None for each in (metal_map, rough_map)))
            return replace(material, metallic_roughness_texture=replace(layout, image=packed))
        return material

    def _with_normals(self, material: Material) -> Material:
        if normals := self._texture("norm", "map_kn"):
            return replace(material, normal_texture=normals)
        keyword = next((each for each in ("map_bump", "bump") if self._lines.get(each)), "")
        if not (keyword and (bump := self._texture(keyword)) and self._is_readable(bump.image)):
            return material
        if not maps.is_normal_map(bump.image):
            self._note("a height map as its bump texture, which is not read. Use a normal map")
            return material
        scale = self._numbers(self._options(self._lines[keyword])[0].get("bm", ""), 1.0)[0]
        return replace(material, normal_texture=bump, normal_scale=scale)

    def _with_cutout(self, material: Material) -> Material:
        if not ((mask := self._texture("map_d")) and self._is_readable(mask.image)):
            return material
        color = material.base_color_texture
        is_colour_map = color is not None and color.image is mask.image
        alpha = maps.opacity(mask.image, is_colour_map=is_colour_map)
        if not is_colour_map:
            image = maps.with_opacity(color.image if color else None, mask.image)
            material = replace(material, base_color_texture=replace(color or mask, image=image))
        if material.alpha_mode == "blend" or alpha.min() == 255:
            return material
        # Mostly binary alpha is a cutout, which needs no sorting. Mostly partial alpha, as in glass, is blended.
        is_outline = ((alpha > 15) & (alpha < 240)).sum() < (alpha >= 240).sum()
        return replace(material, alpha_mode="mask" if is_outline else "blend")

    def _is_readable(self, image: Image) -> bool:
        try:
            return bool(image.pixels.size)
        except GreenroomError as error:
            self._dependencies.note(f"A texture is left out: {error}")
            return False

    def _numbers(self, text: str, *defaults: float) -> list[float]:
        try:
            # Some exporters follow the system's decimal comma.
            numbers = [float(word.rstrip(",").replace(",", ".")) for word in text.split()[: len(defaults)]]
            if all(map(isfinite, numbers)):
                return [*numbers, *defaults[len(numbers) :]]
        except ValueError:
            pass
        self._note(f"{shown(text)} where numbers belong, which is left out")
        return list(defaults)

    def _share(self, keyword: str, default: float) -> float:
        return min(max(self._numbers(self._lines.get(keyword, ""), default)[0], 0.0), 1.0)

    def _color(self, keyword: str, default: float) -> tuple[float, float, float]:
        """A linear colour. Blender writes linear values, and other exporters write sRGB."""
        if (text := self._lines.get(keyword, "")).startswith(("spectral", "xyz")):
            self._note("a colour that is not RGB, which is left out")
            return default, default, default
        parts = self._numbers(text, default) * 3 if len(text.split()) < 3 else self._numbers(text, *[default] * 3)
        red, green, blue = [max(part, 0.0) for part in parts] if self._is_blenders else to_linear(parts).tolist()
        return red, green, blue

    @staticmethod
    def _options(text: str) -> tuple[dict[str, str], str]:
        """A texture statement's options, and its file. Maya puts `-bm` after the file."""
        options = {}
        while option := _OPTION.match(text):
            options[option[1]], text = option[2].strip(), text[option.end() :]
        if trailing := re.search(r"\s-bm\s+(\S+)$", text):
            options["bm"], text = trailing[1], text[: trailing.start()]
        return options, text.strip().strip('"')

    def _texture(self, *keywords: str, stand_in: Image | None = None) -> Texture | None:
        self._read.update(keywords)
        if not (text := next(filter(None, map(self._lines.get, keywords)), "")):
            return None
        options, file = self._options(text)
        if (image := self._image(file) or stand_in) is None:
            return None
        (u, v), (width, height) = self._numbers(options.get("o", ""), 0, 0), self._numbers(options.get("s", ""), 1, 1)
        wrap: Any = "clamp" if options.get("clamp") == "on" else "repeat"
        # OBJ counts v up from the bottom of the image.
        return Texture(image, offset=(u, 1 - height - v), scale=(width, height), wrap_u=wrap, wrap_v=wrap)

    def _image(self, written: str) -> Image | None:
        """Exporters often write a full path on the artist's machine, so the bare name is tried beside the library."""
        folder, name = os.path.dirname(self._path), PureWindowsPath(written).name
        moved = PureWindowsPath(written).root and os.path.isfile(os.path.join(folder, name))
        return self._dependencies.image(name if moved else written, folder)
