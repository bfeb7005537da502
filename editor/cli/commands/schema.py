import json

from greenroom.storage.schema import scene_schema


def command() -> None:
    """Print the JSON Schema of scene files, with which a text editor completes and checks them."""
    print(json.dumps(scene_schema(), indent=1))
