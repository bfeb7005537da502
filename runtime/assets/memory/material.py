"""Material: the fields of a material file, from keyword arguments."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, TypeVar, Unpack

from greenroom.core.errors import InvalidTypeError, InvalidValueError, UnknownFieldError, did_you_mean
from greenroom.scene.converted import ColorLike, Converted
from greenroom.scene.fields import Field
from greenroom.scene.memory import Content, MemoryAsset, MemoryHandle, MemoryRef, handle_of
from greenroom.scene.values import FrozenDict, shown

from .. import material as drawn
from ..cache import Assets
from ..image import Image
from ..material_fields import (
    MATERIAL_FIELDS,
    TEXTURE_FIELDS,
    is_texture,
    value_of,
    with_paths,
    with_texture,
    with_value,
)
from .loading import reference_to
from .texture import Texture

Map = Texture | str | os.PathLike[str] | Mapping[str, Any] | None
M = TypeVar("M", bound="Material")
_UNIFORM = "uniforms."
"""Starts the name of a part that is the value of a uniform."""
_UNRESOLVED = Image("", bytes)
"""Stands in a content for the image of a Texture, which can change by itself."""


class MaterialFields(TypedDict, total=False):
    base_color: ColorLike
    base_color_texture: Map
    metallic: float
    roughness: float
    metallic_roughness_texture: Map
    normal_texture: Map
    normal_scale: float
    occlusion_texture: Map
    occlusion_strength: float
    emissive: ColorLike
    emissive_strength: float
    emissive_texture: Map
    alpha_mode: Literal["opaque", "mask", "blend"]
    alpha_cutoff: float
    double_sided: bool
    unlit: bool
    transmission: float
    transmission_texture: Map
    thickness: float
    thickness_texture: Map
    attenuation_color: ColorLike
    attenuation_distance: float
    ior: float
    specular: float
    specular_texture: Map
    specular_color: ColorLike
    specular_color_strength: float
    specular_color_texture: Map
    clearcoat: float
    clearcoat_texture: Map
    clearcoat_roughness: float
    clearcoat_roughness_texture: Map
    clearcoat_normal_texture: Map
    clearcoat_normal_scale: float
    sheen_color: ColorLike
    sheen_color_texture: Map
    sheen_roughness: float
    sheen_roughness_texture: Map
    shader: str | os.PathLike[str] | None
    uniforms: Mapping[str, Any]


class MaterialContent(Content):
    def __init__(self, material: drawn.Material) -> None:
        super().__init__()
        self._material = material

    def resolved(self, handle: MemoryHandle) -> drawn.Material:
        """The material with its textures' present images."""
        if handle.derived is None or handle.derived[0] != handle.version:
            material = self._material
            for name, texture in material.textures.items():
                image = handle_of(handle.parts[name]).content.image
                material = with_texture(material, name, replace(texture, image=image))
            if images := {name: MemoryRef(part) for name, part in _uniform_parts(handle.parts).items()}:
                material = replace(material, uniforms=FrozenDict(material.uniforms | images))
            handle.derived = handle.version, material
        found: drawn.Material = handle.derived[1]
        return found

    def arguments(self) -> dict[str, Any]:
        """The fields that differ from their defaults. A texture is its settings, without the image."""
        return _changed(self._material, MATERIAL_FIELDS) | {
            name: _changed(texture, TEXTURE_FIELDS) for name, texture in self._material.textures.items()
        }

    def value(self, declared: Field) -> Any:
        return value_of(self._material, declared)

    def with_fields(
        self, parts: Mapping[str, MemoryAsset], fields: Mapping[str, Any]
    ) -> tuple[MaterialContent, dict[str, MemoryAsset]]:
        material, parts, former = self._material, dict(parts), self._material.uniforms | _uniform_parts(parts)
        for name, value in fields.items():
            if not is_texture(declared := _declared(MATERIAL_FIELDS, name, "Material")):
                material = with_value(material, declared, value)
                if name == "uniforms":
                    material, parts = _with_uniform_parts(material, parts)
            elif value is None or (isinstance(value, str) and not value):
                material = with_texture(material, name, None)
                parts.pop(name, None)
            else:
                settings = dict(value) if isinstance(value, Mapping) else {"image": value}
                parts[name] = _texture(settings.pop("image", parts.get(name)), name)
                sampling = material.textures.get(name) or drawn.Texture(_UNRESOLVED)
                for setting, each in settings.items():
                    sampling = with_value(sampling, _declared(TEXTURE_FIELDS, setting, name), each)
                material = with_texture(material, name, sampling)
        if "shader" in fields or "uniforms" in fields:
            material = with_paths(material, lambda path: reference_to(path, "Material"))
        if "uniforms" in fields and material.shader:
            # A value that it had already may be for a uniform that the file has lost since.
            given = material.uniforms | _uniform_parts(parts)
            fresh = {name: value for name, value in given.items() if former.get(name) != value}
            for refusal in Assets().shader(material.shader).refusals(fresh):
                raise InvalidValueError(refusal)
        return MaterialContent(material), parts


class Material(MemoryAsset):
    """A material, for any field that takes a material file. It has the fields of such a file, as attributes too.

    A texture field takes a Texture, the path of an image to read now, or a dict of "image" and sampling settings.
    """

    if not TYPE_CHECKING:
        # Hidden from mypy, which would otherwise reject every assignment to a field.
        __slots__ = ()
    _kind = "Material"

    if TYPE_CHECKING:
        base_color: Converted[tuple[float, ...], ColorLike]
        emissive: Converted[tuple[float, ...], ColorLike]
        metallic: float
        roughness: float
        normal_scale: float
        occlusion_strength: float
        emissive_strength: float
        alpha_mode: Literal["opaque", "mask", "blend"]
        alpha_cutoff: float
        double_sided: bool
        unlit: bool
        base_color_texture: Converted[Texture | None, Map]
        metallic_roughness_texture: Converted[Texture | None, Map]
        normal_texture: Converted[Texture | None, Map]
        occlusion_texture: Converted[Texture | None, Map]
        emissive_texture: Converted[Texture | None, Map]
        transmission: float
        transmission_texture: Converted[Texture | None, Map]
        thickness: float
        thickness_texture: Converted[Texture | None, Map]
        attenuation_color: Converted[tuple[float, ...], ColorLike]
        attenuation_distance: float
        ior: float
        specular: float
        specular_texture: Converted[Texture | None, Map]
        specular_color: Converted[tuple[float, ...], ColorLike]
        specular_color_strength: float
        specular_color_texture: Converted[Texture | None, Map]
        clearcoat: float
        clearcoat_texture: Converted[Texture | None, Map]
        clearcoat_roughness: float
        clearcoat_roughness_texture: Converted[Texture | None, Map]
        clearcoat_normal_texture: Converted[Texture | None, Map]
        clearcoat_normal_scale: float
        sheen_color: Converted[tuple[float, ...], ColorLike]
        sheen_color_texture: Converted[Texture | None, Map]
        sheen_roughness: float
        sheen_roughness_texture: Converted[Texture | None, Map]
        shader: Converted[str, str | os.PathLike[str] | None]
        uniforms: Converted[MutableMapping[str, Any], Mapping[str, Any]]
    else:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            if name == "uniforms":
                return _LiveUniforms(self)
            declared, handle = _declared(MATERIAL_FIELDS, name, "Material"), handle_of(self)
            return handle.parts.get(name) if is_texture(declared) else handle.content.value(declared)

        def __setattr__(self, name, value):
            super().__setattr__(name, value) if name.startswith("_") else self.update(**{name: value})

        def __dir__(self):
            return [*super().__dir__(), *MATERIAL_FIELDS]

    def __init__(self, **fields: Unpack[MaterialFields]) -> None:
        handle_of(self).hold(*MaterialContent(drawn.Material("Material")).with_fields({}, fields))

    def __repr__(self) -> str:
        handle = handle_of(self)
        fields = handle.content.arguments() | handle.parts
        return f"Material({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

    @classmethod
    def load(cls, path: str | os.PathLike[str] | Material) -> Self:
        """The fields and the images of a material file, or of one material of a model (`tree.glb#Bark`)."""
        if isinstance(path, Material):
            return remade(cls, **arguments_of(path))
        material = Assets().material(reference_to(path, "Material.load"))
        fields, textures = _changed(material, MATERIAL_FIELDS), material.textures
        images = {image: Texture(image.pixels) for image in {each.image for each in textures.values()}}
        for name, each in textures.items():
            fields[name] = {"image": images[each.image], **_changed(each, TEXTURE_FIELDS)}
        return remade(cls, **fields)

    def update(self, **fields: Unpack[MaterialFields]) -> None:
        """Change some fields for everything that uses the material. After an error, nothing has changed."""
        handle = handle_of(self)
        handle.hold(*handle.content.with_fields(handle.parts, fields))
        handle.announce()


def remade(cls: type[M], /, shader: str = "", **fields: Any) -> M:
    """A Material from saved fields, whose uniforms need not suit the shader as it is now."""
    (made := cls(**fields)).update(shader=shader)
    return made


def arguments_of(asset: MemoryAsset) -> dict[str, Any]:
    """The keyword arguments that make an equal Mesh, Texture or Material."""
    handle = handle_of(asset)
    arguments: dict[str, Any] = handle.content.arguments()
    if images := _uniform_parts(handle.parts):
        arguments = arguments | {"uniforms": arguments.get("uniforms", {}) | images}
    maps = {name: part for name, part in handle.parts.items() if not name.startswith(_UNIFORM)}
    return arguments | {name: {"image": part, **arguments[name]} for name, part in maps.items()}


class _LiveUniforms(MutableMapping[str, Any]):
    """The uniforms that a Material sets. A change here updates it."""

    def __init__(self, material: Material) -> None:
        self._material = material

    def _now(self) -> dict[str, Any]:
        return dict(arguments_of(self._material).get("uniforms", {}))

    def __getitem__(self, name: str) -> Any:
        return self._now()[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._material.update(uniforms=self._now() | {name: value})

    def __delitem__(self, name: str) -> None:
        del (uniforms := self._now())[name]
        self._material.update(uniforms=uniforms)

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __repr__(self) -> str:
        return repr(self._now())


def _uniform_parts(parts: Mapping[str, MemoryAsset]) -> dict[str, MemoryAsset]:
    return {name.removeprefix(_UNIFORM): part for name, part in parts.items() if name.startswith(_UNIFORM)}


def _with_uniform_parts(
    material: drawn.Material, parts: Mapping[str, MemoryAsset]
) -> tuple[drawn.Material, dict[str, MemoryAsset]]:
    """Move the Textures among its uniforms to the parts, since a content may hold nothing that can change."""
    plain = FrozenDict({name: value for name, value in material.uniforms.items() if type(value) is not MemoryRef})
    images = {_UNIFORM + name: value.asset for name, value in material.uniforms.items() if name not in plain}
    maps = {name: part for name, part in parts.items() if not name.startswith(_UNIFORM)}
    return replace(material, uniforms=plain), maps | images


def _changed(owner: drawn.Material | drawn.Texture, fields: dict[str, Field]) -> dict[str, Any]:
    values = {name: value_of(owner, each) for name, each in fields.items() if not is_texture(each)}
    return {name: value for name, value in values.items() if value != fields[name].default}


def _declared(fields: dict[str, Field], name: str, owner: str) -> Field:
    if name not in fields:
        raise UnknownFieldError(f"{owner} has no field {name!r}.{did_you_mean(str(name), fields)}")
    return fields[name]


def _texture(image: Any, name: str) -> Texture:
    if not isinstance(image, (Texture, str, os.PathLike)):
        raise InvalidTypeError(f"{name} takes a Texture or the path of an image, not {shown(image)}.")
    return image if isinstance(image, Texture) else Texture.load(image)
