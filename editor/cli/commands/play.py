from typing import Annotated

import typer

from greenroom.core.paths import project_folder
from greenroom.core.user_data import data_folder
from greenroom.engine import absolute, engine_of
from greenroom.player.runs import Run
from greenroom.player.signals import unwinding_on_termination
from greenroom.prefabs.instancing import stem
from greenroom.render.options import Quality
from greenroom.scene.registry import registry
from greenroom.simulation.recording import MAX_STEPS, read_recording
from greenroom.storage.project import read_project

from ..arguments import DEFAULT_SIZE, Size, load_and_warn, read_size, scene_for

_HELP = "A scene file, a project's folder, a model, or a sample such as sample:orrery."


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help=_HELP)],
    headless: Annotated[bool, typer.Option("--headless", help="Step with no window, as fast as possible.")] = False,
    frames: Annotated[int | None, typer.Option(metavar="N", min=0, max=MAX_STEPS, help="Stop after N steps.")] = None,
    record: Annotated[str | None, typer.Option(metavar="OUT", help="Save the input, as OUT.replay.json.")] = None,
    replay: Annotated[str | None, typer.Option(metavar="IN", help="Take the input from a recording.")] = None,
    audio: Annotated[str | None, typer.Option(metavar="OUT.wav", help="Save the sound of the run.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=(1 << 63) - 1, help="The seed of scene.random, 0 by default.")
    ] = None,
    size: Size = DEFAULT_SIZE,
    quality: Annotated[Quality, typer.Option(help="How finely it is drawn.")] = "auto",
    debug: Annotated[bool, typer.Option("--debug", help="Show what scene.debug draws.")] = False,
) -> None:
    """Run a scene with its scripts. F3 shows frame statistics, F4 debug drawing, and F11 fills the screen.

    A replay exits with 1 if it differs from the run that was recorded.
    """
    if headless and frames is None and replay is None:
        raise typer.BadParameter("with no window to close, it needs --frames N or --replay.", param_hint="--headless")
    if record and replay:
        raise typer.BadParameter("a replay cannot be recorded again.", param_hint="--record")
    if seed is not None and replay:
        raise typer.BadParameter("a replay uses the seed that it was recorded with.", param_hint="--seed")
    shape = read_size(size)
    recording = read_recording(absolute(replay)) if replay else None
    scene = load_and_warn(found := scene_for(file))
    title = stem(file) if found == file else read_project(project_folder(absolute(file))).name
    saves = None if headless else data_folder(read_project(project_folder(engine_of(scene).graph.folder)).name)
    output = absolute(record) if record else None
    run = Run(scene, seed=seed or 0, record=output, replay=recording, steps=frames, saves=saves)
    if audio:
        audio = registry().service("mix target")(scene, absolute(audio), "")
    mix = registry().service("mix")(scene) if audio else None
    with unwinding_on_termination():
        try:
            if headless:
                while not run.finished:
                    run.step()
            else:
                from greenroom.player.player import play

                play(run, title, shape, quality, debug=debug)
        finally:
            run.end()
            if run.record and run.steps:
                print(f"Recorded {run.steps:,} steps in {run.record}", flush=True)
            if mix:
                mix.save(audio)
                print(f"Wrote {run.steps * run.dt:,.1f} s of sound to {audio}", flush=True)
    if recording:
        print(run.verdict)
