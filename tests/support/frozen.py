"""The frozen projects, and what a scene holds as plain data."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import greenroom as gr
from greenroom.assets.material_fields import MATERIAL_FIELDS
from greenroom.features.reactions.parts import Condition
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.registry import BUILT_IN, registry, resolve
from greenroom.simulation.bindings import DEFAULTS
from greenroom.storage.value_format import write_value

VERSION_1 = Path(__file__).parents[1] / "release/version_1"
VERSION_2 = VERSION_1.with_name("version_2")


def copy_of_version_1(folder):
    """Gives the path of its main scene."""
    shutil.copytree(VERSION_1, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    return folder / "courtyard.scene.json"


def copy_of_version_2(folder):
    """Gives the path of its level, which has every component."""
    shutil.copytree(VERSION_2 / "game", folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    return folder / "levels/keep.scene.json"


def move_journal(file, folder, inside=""):
    """A journal names its files by full paths. `inside` leads from the project's folder to the scene's."""
    with closing(sqlite3.connect(file)) as connection, connection:
        row = connection.execute("SELECT header, sources FROM start").fetchone()
        folders = json.loads(row[0])["folder"].removesuffix(inside), folder.as_posix()
        old, new = (json.dumps(each)[:-1].encode() for each in folders)
        connection.execute("UPDATE start SET header = ?, sources = ?", [each.replace(old, new) for each in row])
        for number, entries in connection.execute("SELECT rowid, entries FROM steps").fetchall():
            connection.execute("UPDATE steps SET entries = ? WHERE rowid = ?", (entries.replace(old, new), number))


def defaults():
    """All that a file leaves out, by what it belongs to."""
    owners = {name: class_info(cls).fields for name, cls in BUILT_IN.items()}
    owners |= {"material": MATERIAL_FIELDS, "if": Condition.fields}
    for word, parts in (("when", registry().whens), ("do", registry().dos)):
        owners |= {f"{word} {name}": resolve(target).fields for name, target in parts.items()}
    found = {
        owner: {name: write_value(each.default, "/", tag_paths=False) for name, each in fields.items()}
        for owner, fields in owners.items()
    }
    return json.loads(json.dumps(found | {"bindings": DEFAULTS}))


def described(obj):
    """An object's place, and the values that its components hold."""
    folder = obj.scene.path.parent.as_posix()
    found = {
        "id": f"{obj.id:016x}",
        "name": obj.name,
        "parent": obj.parent and obj.parent.name,
        "active": obj.active,
        "tags": sorted(obj.tags),
        "world": [round(each, 6) + 0 for column in obj.world_matrix for each in column.xyz],
    }
    for state in map(state_of, obj.components):
        found[state.key.rpartition(":")[2]] = {
            name: write_value(each, folder, tag_paths=False) for name, each in state.data().items()
        }
    return json.loads(json.dumps(found))


def plain(value, folder):
    if isinstance(value, gr.GameObject):
        return {"object": value.name}
    if isinstance(value, str):
        return value.replace(f"{os.fspath(folder).replace(os.sep, '/')}/", "")
    if value is None or isinstance(value, int | float):
        return value
    return [plain(each, folder) for each in value]
