"""The editor's side of each feature: its tools, overlays and inspector sections."""

import importlib

from greenroom.editor.ui import built_in
from greenroom.editor.ui.registry import EditorRegistry
from greenroom.features import FEATURES


def register_all(registry: EditorRegistry) -> None:
    built_in.register(registry)
    for name in FEATURES:
        importlib.import_module(f"{__name__}.{name}").register(registry)
