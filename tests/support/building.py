"""Projects to build."""

import greenroom as gr
from greenroom.scene.component import Placeholder, built
from greenroom.scene.component_state import component_record
from greenroom.storage.value_format import read_key


def add_script(project, key):
    """Put an object with the script `file.py:Class` into the first scene, without running the file."""
    scene = gr.Scene.load(project / "main.scene.json")
    record = component_record(read_key(key, project.as_posix()), Placeholder, {})
    scene.create(key.partition(":")[2], built(record))
    scene.save()
