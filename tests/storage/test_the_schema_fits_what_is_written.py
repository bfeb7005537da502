import contextlib
import json
import random

import jsonschema
import pytest

import greenroom as gr
from greenroom.editor.model.samples import sample_names, sample_path
from greenroom.storage.schema import scene_schema
from support.random_edits import random_edit

SCHEMA = json.loads(json.dumps(scene_schema()))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def typed(**line):
    objects = [{"id": "1", "name": "Scene"}, {"id": "2", "parent": "1", "name": "Thing", **line}]
    return {"$schema": "scene.schema.json", "format": "greenroom-scene", "version": 1, "objects": objects}


def test_the_command_prints_a_valid_schema(cli):
    assert json.loads(cli("schema").out) == SCHEMA
    jsonschema.Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("seed", range(6))
def test_what_greenroom_writes_fits(seed, tmp_path):
    rng, sources = random.Random(seed), []
    for name in ("part", "level"):
        scene = gr.Scene()
        scene.create("A").create("B")
        for _ in range(150):
            with contextlib.suppress(gr.GreenroomError):
                random_edit(rng, scene, sources)
        scene.save(tmp_path / f"{name}.scene.json")
        sources.append(scene.path)
        VALIDATOR.validate(json.loads(scene.path.read_bytes()))


@pytest.mark.parametrize("name", sample_names())
def test_the_samples_fit(name):
    content = json.loads(sample_path(name).read_bytes())
    VALIDATOR.validate(content | {"objects": content["objects"][:300]})


MISTAKES = [
    {"postion": [0, 0, 0]},
    {"position": [0, 0]},
    {"rotation": [0, 0, 0], "quaternion": [0, 0, 0, 1]},
    {"components": {"Camra": {}}},
    {"components": {"Camera": {"fov": 200}}},
    {"components": {"Light3D": {"kind": "sun"}}},
    {"components": {"Light3D": {"color": "reddish"}}},
]


@pytest.mark.parametrize("line", [{"components": {"Light3D": {"color": "#ff0000"}}}, *MISTAKES])
def test_the_schema_and_the_loader_agree_on_a_typed_file(line, tmp_path, cli):
    (tmp_path / "typed.scene.json").write_text(json.dumps(typed(**line)))
    assert VALIDATOR.is_valid(typed(**line)) == (line not in MISTAKES)
    assert cli("check", tmp_path / "typed.scene.json").code == (line in MISTAKES)
