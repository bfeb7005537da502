from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache
from typing import Annotated, Literal

import typer

from greenroom.core.errors import GreenroomError, JobError
from greenroom.engine import engine_of
from greenroom.render.headless import PictureMode, Renderer
from greenroom.render.many import MOST_WORKERS, render_many
from greenroom.scene.objects import GameObject
from greenroom.snapshots.snapshot import Snapshot, take_now
from greenroom.spatial.view import View
from greenroom.storage.overwriting import ON_THE_COMMAND_LINE, check_output

from ..arguments import DEFAULT_SIZE, Overwrite, SceneFile, Size, load_and_warn, read_size
from ..filming import Clock, find_camera, start_clips, turntable, viewpoint
from ..pictures import ANIMATED, PASSES, Encoded, Output

MOST_FRAMES, MOST_SECONDS = 1_000_000, 86_400
TURNTABLE_FRAMES = 75
Shot = tuple[int, View | None, Snapshot | None]
"""A frame's number and view, and its moment if a worker has to be told of that."""
Draw = Callable[[Renderer, Shot], Encoded]


def command(
    file: SceneFile,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="OUT", help="An image. Several frames make one .gif or .webp, or numbered files."
        ),
    ],
    size: Size = DEFAULT_SIZE,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the scene's camera, or else a view that frames it.")
    ] = None,
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time that passes before the first frame.")
    ] = None,
    clip: Annotated[str | None, typer.Option(metavar="NAME", help="Play this on every animator that has it.")] = None,
    frames: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MOST_FRAMES, help="How many frames to render.")
    ] = None,
    fps: Annotated[float, typer.Option(help="Frames a second.")] = 25,
    turn: Annotated[bool, typer.Option("--turntable", help="Go once round the scene.")] = False,
    passes: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help=f"Also write any of {', '.join(PASSES)}, beside OUT.")
    ] = None,
    transparent: Annotated[bool, typer.Option("--transparent", help="Leave the background out.")] = False,
    quality: Annotated[Literal["low", "medium", "high", "ultra"], typer.Option(help="Shadows and edges.")] = "high",
    mode: Annotated[PictureMode, typer.Option(help="How surfaces are shown.")] = "lit",
    run_scripts: Annotated[
        bool, typer.Option("--run-scripts", help="Step the whole scene, and so run its code. Only for one you trust.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show what the scripts draw with scene.debug.")] = False,
    levels_of_detail: Annotated[
        bool, typer.Option("--levels-of-detail", help="Draw meshes with fewer triangles where they are small.")
    ] = False,
    jobs: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_WORKERS, help="Render the frames in this many processes.")
    ] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Render a picture, a sequence or a turntable, with no window. Runs no script unless told to."""
    from rich.console import Console
    from rich.progress import track

    shape, count = read_size(size), frames or (TURNTABLE_FRAMES if turn else 1)
    _hold(time or 0, 0, MOST_SECONDS, "--time")
    _hold(fps, 0.01, 50 if count > 1 and output.lower().endswith(ANIMATED) else 1000, "--fps")
    out = Output(output, shape, count, fps, _passes(passes or []), transparent)
    scene = load_and_warn(file)
    dependencies = cache(engine_of(scene).dependencies)
    for path in () if overwrite else out.files():
        check_output(path, dependencies, ON_THE_COMMAND_LINE)
    lens = None if camera is None else find_camera(scene, camera)
    timed = time is not None or (count > 1 and not turn)
    start_clips(scene, clip, first_of_a_model=timed)
    clock = Clock(scene, run_scripts)
    if timed or clip is not None or run_scripts or count > 1:
        clock.go_to(time or 0)
    view_at, workers = (turntable if turn else viewpoint)(scene, lens, shape), min(jobs, count)

    def shots() -> Iterator[Shot]:
        # Time passes here alone, so scripts run once and in order however many processes draw.
        for index in range(count):
            if index:
                clock.go_to((time or 0) + index / fps)
            view = view_at(index / count)
            moment = take_now(engine_of(scene)) if workers > 1 and index and clock.moves_anything else None
            yield index, View.of_camera(view, shape) if isinstance(view, GameObject) else view, moment

    def draw(renderer: "Renderer", shot: Shot) -> Encoded:
        index, view, moment = shot
        if moment is not None:
            scene.restore(moment)
        frame = renderer.render(
            scene,
            shape,
            view,
            transparent=transparent,
            quality=quality,
            mode=mode,
            debug=debug,
            levels_of_detail=levels_of_detail,
        )
        return out.encode(index, frame)

    with closing(_drawn(draw, shots(), workers)) as drawn:
        for each in track(drawn, "Rendering", total=count, console=Console(stderr=True), disable=count == 1):
            out.add(each)
    print(out.finish())


def _drawn(draw: Draw, shots: Iterator[Shot], workers: int) -> Generator[Encoded, None, None]:
    if workers == 1:
        with Renderer() as renderer:
            yield from (draw(renderer, shot) for shot in shots)
        return
    try:
        yield from render_many(draw, shots, workers=workers, progress=False)
    except JobError as error:
        reason = error.__cause__ if isinstance(error.__cause__, GreenroomError) else repr(error.__cause__)
        raise GreenroomError(f"Frame {error.index} was not rendered. {reason}") from error


def _hold(value: float, least: float, most: float, option: str) -> None:
    if not least <= value <= most:
        raise typer.BadParameter(f"it must be from {least:g} to {most:g}, not {value:g}.", param_hint=option)


def _passes(given: list[str]) -> list[str]:
    names = list(dict.fromkeys(" ".join(given).replace(",", " ").lower().split()))
    if unknown := [name for name in names if name not in PASSES]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of {', '.join(PASSES)}.", param_hint="--passes")
    return names
