"""The JSON Schema of scene files, made from the components' field declarations."""

import inspect
from typing import Any

from ..components import BUILT_IN
from ..scene import kinds
from ..scene.component import Component
from ..scene.fields import Field
from ..scene.grid_kind import GridKind
from ..scene.key_kinds import KeyKind, KeysKind
from ..scene.records import STATE
from .scene_format import FORMAT, VERSION
from .value_format import PATCH, write_value

Schema = dict[str, Any]


def _defined(name: str, description: str = "") -> Schema:
    return {"$ref": f"#/definitions/{name}"} | ({"description": description} if description else {})


def _object(properties: dict[str, Schema], *required: str) -> Schema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def _number(limits: kinds.Range, name: str = "number") -> Schema:
    bounds = {"minimum": limits.min, "maximum": limits.max}
    return {"type": name} | {key: value for key, value in bounds.items() if value is not None}


def _numbers(least: int, most: int, limits: kinds.Range | None = None) -> Schema:
    return {"type": "array", "items": _number(limits or kinds.Range()), "minItems": least, "maxItems": most}


def _of_kind(kind: kinds.Kind) -> Schema:
    """A kind that is a component's own may hold anything, as far as a text editor can tell."""
    match kind:
        case kinds.FlagKind():
            return {"type": "boolean"}
        case kinds.NumberKind():
            return _number(kind.range, "integer" if kind.whole else "number")
        case kinds.TextKind() | kinds.AssetKind():
            return {"type": "string"}
        case kinds.ChoiceKind():
            return {"enum": list(kind.choices)}
        case kinds.VectorKind():
            return _numbers(kind.size, kind.size, kind.range)
        case kinds.ColorKind():
            return _defined("color")
        case kinds.ReferenceKind():
            return _defined("reference")
        case kinds.OptionalKind():
            return {"anyOf": [_of_kind(kind.inner), {"type": "null"}]}
        case KeyKind():
            return {"type": "array", "items": [_of_kind(kind.time), _of_kind(kind.value)], "minItems": 2, "maxItems": 2}
        case KeysKind():
            return {"type": "array", "items": _of_kind(kind.item), "minItems": kind.least, "maxItems": kind.most}
        case kinds.ListKind():
            return {"type": "array", "items": _of_kind(kind.item)}
        case GridKind():
            names = {"pattern": "^-?[0-9]+,-?[0-9]+$"}
            chunks = {"type": "object", "propertyNames": names, "additionalProperties": {"type": "string"}}
            return {"anyOf": [chunks, _object({PATCH: chunks}, PATCH)]}
    return {}


def _of_field(field: Field) -> Schema:
    unit = f" ({field.declared.unit})" if field.declared.unit else ""
    default = write_value(field.default, "", tag_paths=False)
    return _of_kind(field.kind) | {"description": field.declared.help + unit, "default": default}


def _of_component(cls: type[Component]) -> Schema:
    fields = {name: _of_field(field) for name, field in cls._fields.items()}
    return {"description": inspect.getdoc(cls)} | _object(fields | {STATE: _defined("state")})


def scene_schema() -> Schema:
    vector = _numbers(3, 3)
    shared = {
        "parent": _defined("id", "The parent's id. Only the root has none."),
        "index": {"type": "integer", "minimum": 0, "description": "The place among siblings that a link provides."},
        "name": {"type": "string", "minLength": 1, "description": "Unique within the nearest Actor above."},
        "active": {"type": "boolean", "default": True},
        "tags": {"type": "array", "items": {"type": "string", "minLength": 1}},
        "position": vector | {"description": "Metres from the parent.", "default": [0, 0, 0]},
        "rotation": vector | {"description": "Degrees, about Z, then X, then Y.", "default": [0, 0, 0]},
        "quaternion": _numbers(4, 4) | {"description": "x, y, z, w, in place of rotation."},
        "scale": vector | {"default": [1, 1, 1]},
        "shear": vector | {"description": "xy, xz, yz.", "default": [0, 0, 0]},
        "components": _defined("components"),
    }
    one_rotation = {"not": {"required": ["rotation", "quaternion"]}}
    own = {
        "id": _defined("id"),
        "under": _defined("id", "The real parent is this object of the file that `parent` links to."),
        "actor": {"type": "boolean", "description": "Whether the object opens a name scope of its own."},
        "link": {"type": "string", "description": "A scene file or a model that provides this Actor's objects."},
        "overrides": {
            "type": "object",
            "description": "By the object's id in the linked file.",
            "additionalProperties": _object(shared | {"removed": {"type": "boolean"}}) | one_rotation,
        },
        "aliases": {
            "type": "object",
            "additionalProperties": {"type": "string"},
            "description": "By their former ids, objects that got new ones. Scenes that use this one follow them.",
        },
        "conflicts": {"type": "array", "description": "What a merge could not settle."},
    }
    components = _object({name: _of_component(cls) for name, cls in sorted(BUILT_IN.items())})
    top: dict[str, Schema] = {
        "$schema": {"type": "string"},
        "format": {"const": FORMAT},
        "version": {"const": VERSION},
        "objects": {"type": "array", "minItems": 1, "items": _object(own | shared, "id", "name") | one_rotation},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Greenroom scene",
        **_object(top, "format", "version", "objects"),
        "definitions": {
            "id": {"type": ["string", "integer"], "pattern": "^[0-9a-fA-F]{1,16}$", "minimum": 1},
            "reference": {"anyOf": [_object({"object": _defined("id")}, "object"), {"type": "null"}]},
            "color": {
                "anyOf": [_numbers(3, 4, kinds.Range(0, 1)), {"type": "string", "pattern": "^#([0-9a-fA-F]{2}){3,4}$"}]
            },
            "state": {"enum": ["added", "replaced", "removed"], "description": "In an override of a whole component."},
            "components": components | {"patternProperties": {":": {"type": "object", "description": "file.py:Class"}}},
        },
    }
