"""The JSON Schema of scene files, made from the components' field declarations."""

import inspect
from typing import Any

from greenroom.components.uniforms import OpenFields
from greenroom.scene import field_types
from greenroom.scene.colors import color_names
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info
from greenroom.scene.fields import Field
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.keyed_tracks import KEY_PATCH, KeyedTracksType
from greenroom.scene.keyframe_types import KeysType, KeyType
from greenroom.scene.own_fields import OWN_FIELDS, NameType, ScaleType, TagsType
from greenroom.scene.records import STATE
from greenroom.scene.registry import BUILT_IN

from .scene_format import FORMAT, VERSION
from .value_format import PATCH, write_value

Schema = dict[str, Any]


def _defined(name: str, description: str = "") -> Schema:
    return {"$ref": f"#/definitions/{name}"} | ({"description": description} if description else {})


def _object(properties: dict[str, Schema], *required: str) -> Schema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def _number(limits: field_types.Range, name: str = "number") -> Schema:
    bounds = {"minimum": limits.min, "maximum": limits.max}
    return {"type": name} | {key: value for key, value in bounds.items() if value is not None}


def _numbers(least: int, most: int, limits: field_types.Range | None = None) -> Schema:
    return {"type": "array", "items": _number(limits or field_types.Range()), "minItems": least, "maxItems": most}


def _of_kind(kind: field_types.FieldType) -> Schema:
    """The schema of a field type. A custom field type accepts anything."""
    match kind:
        case field_types.BoolType():
            return {"type": "boolean"}
        case field_types.NumberType():
            return _number(kind.range, "integer" if kind.whole else "number")
        case field_types.TextType() | field_types.AssetType():
            return {"type": "string"}
        case field_types.ChoiceType():
            return {"enum": list(kind.choices)}
        case ScaleType():
            return {"anyOf": [_numbers(3, 3), {"type": "number"}]}
        case field_types.VectorType():
            return _numbers(kind.size, kind.size, kind.range)
        case field_types.ColorType():
            return _defined("color")
        case field_types.ReferenceType():
            return _defined("reference")
        case NameType():
            return {"type": "string", "minLength": 1}
        case TagsType():
            return {"type": "array", "items": _of_kind(NameType())}
        case field_types.OptionalType():
            return {"anyOf": [_of_kind(kind.inner), {"type": "null"}]}
        case KeyType():
            return {"type": "array", "items": [_of_kind(kind.time), _of_kind(kind.value)], "minItems": 2, "maxItems": 2}
        case KeysType():
            return {"type": "array", "items": _of_kind(kind.item), "minItems": kind.least, "maxItems": kind.most}
        case field_types.ListType():
            return {"type": "array", "items": _of_kind(kind.item)}
        case ChunkedType():
            names = {"pattern": "^-?[0-9]+,-?[0-9]+$"}
            chunks = {"type": "object", "propertyNames": names, "additionalProperties": {"type": "string"}}
            return {"anyOf": [chunks, _object({PATCH: chunks}, PATCH)]}
        case KeyedTracksType():
            key = {"type": "array", "items": [{"type": "number", "minimum": 0}], "minItems": 1, "maxItems": 3}
            name, keys = {"type": "string"}, {"type": "array", "items": key}
            items = {"clip": name, "target": _defined("reference"), "field": name, "keys": keys}
            tracks = {"type": "array", "items": _object(items, *items)}
            return {"anyOf": [tracks, _object({KEY_PATCH: tracks}, KEY_PATCH)]}
    return {}


def _of_field(field: Field) -> Schema:
    unit = f" ({field.declared.unit})" if field.declared.unit else ""
    default = write_value(field.default, "", tag_paths=False)
    return _of_kind(field.field_type) | {"description": field.declared.help + unit, "default": default}


def _of_component(cls: type[Component]) -> Schema:
    fields = {name: _of_field(field) for name, field in class_info(cls).fields.items()}
    takes_uniforms = {"additionalProperties": True} if isinstance(class_info(cls).fields, OpenFields) else {}
    return {"description": inspect.getdoc(cls)} | _object(fields | {STATE: _defined("state")}) | takes_uniforms


def scene_schema() -> Schema:
    shared = {
        "parent": _defined("id", "The parent's id. Only the root has none."),
        "index": {"type": "integer", "minimum": 0, "description": "The place among siblings that a link provides."},
        **{name: _of_field(field) for name, field in OWN_FIELDS.items()},
        "quaternion": _numbers(4, 4) | {"description": "x, y, z, w, in place of rotation."},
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
                "anyOf": [
                    _numbers(3, 4, field_types.Range(0, 1)),
                    {"type": "string", "pattern": "^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})$"},
                    {"enum": color_names()},
                ]
            },
            "state": {"enum": ["added", "replaced", "removed"], "description": "In an override of a whole component."},
            "components": components | {"patternProperties": {":": {"type": "object", "description": "file.py:Class"}}},
        },
    }
