"""Reads a .gltf or .glb file as a Model."""

from greenroom.core.errors import FileError, FormatError, InvalidValueError, MissingFileError

from ..dependencies import Dependencies
from ..limits import read_asset
from ..model import Model, Progress, identify, named_materials
from .accessors import Accessors
from .clips import read_clips
from .container import SUPPORTED, parse
from .materials import Materials
from .meshes import Meshes
from .nodes import Nodes
from .schema import Gltf


def read_gltf(dependencies: Dependencies, progress: Progress) -> Model:
    gltf, binary = parse(read_asset(dependencies.model), dependencies.model)
    try:
        return _model(gltf, binary, dependencies, progress)
    except MissingFileError as error:
        raise MissingFileError(f"{dependencies.model} needs a buffer: {error}") from None
    except (FileError, FormatError, InvalidValueError) as error:
        raise FormatError(f"{dependencies.model}: {error}") from None


def _model(gltf: Gltf, binary: memoryview | None, dependencies: Dependencies, progress: Progress) -> Model:
    for name in gltf.extensions_used:
        if name not in SUPPORTED:
            dependencies.note(f"The optional extension {name} is not supported, and is ignored.")
    accessors = Accessors(gltf, binary, dependencies)
    materials = Materials(gltf, accessors, dependencies)
    meshes = Meshes(gltf, accessors, materials, progress)
    nodes = Nodes(gltf, accessors, meshes)
    identify(nodes.all)
    clips, targets = read_clips(gltf, accessors, nodes)
    return Model(nodes.all, meshes.by_name, named_materials(materials.all), clips, targets, tuple(dependencies.notes))
