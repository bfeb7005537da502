import os
from functools import partial
from typing import Annotated

import typer

from greenroom.components.environment import Environment
from greenroom.core.errors import InvalidValueError
from greenroom.engine import absolute, engine_of
from greenroom.scene.snapshots import snapshot
from greenroom.storage.dependencies import dependencies_of_records
from greenroom.storage.overwriting import ON_THE_COMMAND_LINE, check_no_file, check_output
from greenroom.storage.scene_format import SUFFIX

from ..arguments import SCENE_HELP, load

Prefab = Annotated[str, typer.Argument(metavar="IN", help=SCENE_HELP)]
Target = Annotated[str, typer.Argument(metavar="OUT", help=f"A .glb file, or a {SUFFIX} file that links to a model.")]

_OVERWRITE_HELP = "Replace even a scene, a file of another kind, or one that IN is made from."
_OUTSIDE_HELP = "Pack buffers and pictures from outside the project and the folder of the file that names them."


def command(
    source: Prefab,
    target: Target,
    overwrite: Annotated[bool, typer.Option("--overwrite", help=_OVERWRITE_HELP)] = False,
    allow_outside: Annotated[bool, typer.Option("--allow-outside", help=_OUTSIDE_HELP)] = False,
) -> None:
    """Write a scene or a model as GLB, and list what glTF cannot carry. Runs no script."""
    from greenroom.storage.export.glb import SUFFIX as GLB
    from greenroom.storage.export.glb import export_glb
    from greenroom.storage.export.outside import OutsideFilesError

    if not target.lower().endswith((GLB, SUFFIX)):
        raise typer.BadParameter(f"its name must end in {GLB} or {SUFFIX}.", param_hint="OUT")
    scene, path, losses = load(source), absolute(target), []
    if target.lower().endswith(GLB):
        if scene.path is None and scene.root.get(Environment):
            # Loading a model adds this Environment for viewing. Remove it, so it is not listed as a loss.
            scene.root.remove(Environment)
        records, folder = snapshot(scene.root), os.path.dirname(engine_of(scene).graph.path or absolute(source))
        if not overwrite:
            check_output(path, partial(dependencies_of_records, records, engine_of(scene).assets), ON_THE_COMMAND_LINE)
        try:
            losses = export_glb(
                records, engine_of(scene).assets, path, scene_folder=folder, allow_outside=allow_outside
            )
        except OutsideFilesError as error:
            raise InvalidValueError(f"{error}\nTo pack them all the same, pass --allow-outside.") from None
    else:
        if not overwrite:
            check_no_file(path, ON_THE_COMMAND_LINE)
        scene.save(path, overwrite=overwrite)
    print(f"Wrote {target}" + (", without:" if losses else ""))
    for line in losses:
        print(f"  {line}")
