"""Updating a mesh of 100,000 vertices and drawing it, beside threepp, to the moment the GPU has finished.

Both draw a rippling sheet with a standard material under one sun, with no shadows and no antialiasing. Each runs in a
process of its own, and they take turns, so that a busy machine slows both.
"""

import sys
from statistics import median
from time import perf_counter

import numpy as np

from ..harness import Row, apart, gl_finish

SIZE = (1280, 720)
ACROSS, DOWN = 400, 250
DISTANCE, FOV = 8.0, 45.0
FRAMES, ROUNDS = 20, 3


def ripples():
    """The faces, and the positions and normals of a few moments."""
    x, y = np.meshgrid(np.linspace(-4, 4, ACROSS), np.linspace(-2.5, 2.5, DOWN))
    corner = np.arange(ACROSS * DOWN).reshape(DOWN, ACROSS)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, 1, ACROSS, 1, ACROSS + 1, ACROSS])).reshape(-1, 3).astype(np.uint32)
    moments = []
    for phase in range(4):
        normals = np.dstack([-0.6 * np.cos(3 * x + phase), 0 * x, np.ones_like(x)])
        arrays = np.dstack([x, y, 0.2 * np.sin(3 * x + phase)]), normals / np.linalg.norm(normals, axis=2)[..., None]
        moments.append([each.reshape(-1, 3).astype(np.float32) for each in arrays])
    return faces, moments


def median_ms(frame, moments):
    times = []
    for index in range(FRAMES + 4):
        start = perf_counter()
        frame(*moments[index % len(moments)])
        times.append(perf_counter() - start)
    return median(times[4:]) * 1000


def ours(smooth):
    import greenroom as gr
    from greenroom.engine import engine_of
    from greenroom.render.gl_context import headless_context
    from greenroom.render.graphics import Graphics
    from greenroom.render.options import Options
    from greenroom.render.pipeline import Pipeline
    from greenroom.render.target import Target

    faces, moments = ripples()
    scene, mesh = gr.Scene(), gr.Mesh(moments[0][0], faces, "smooth" if smooth else moments[0][1])
    scene.root.add(gr.Environment(background="color", background_color=(0, 0, 0), antialiasing=False))
    scene.create("Sheet", gr.MeshRenderer(mesh=mesh))
    scene.create("Sun", gr.Light3D(shadows=False))
    scene.create("Camera", gr.Camera(fov=FOV), position=(0, 0, DISTANCE))
    graphics = Graphics(headless_context())
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)
    view, options = pipeline.default_view(SIZE), Options(quality="high")
    print(f"Drawing with {graphics.ctx.info['GL_RENDERER']}", file=sys.stderr)

    def frame(positions, normals):
        mesh.update(positions) if smooth else mesh.update(positions, normals=normals)
        pipeline.draw(view, target, options)
        graphics.ctx.finish()

    return median_ms(frame, moments), target.read()[0][..., :3].any(axis=2).sum()


def theirs(smooth):
    import threepp as tp

    faces, moments = ripples()
    context = tp.EglContext(*SIZE, require_hardware=False)
    renderer, scene, geometry = tp.GLRenderer(context, *SIZE), tp.Scene(), tp.BufferGeometry()
    geometry.set_attribute("position", moments[0][0]).set_attribute("normal", moments[0][1]).set_index(faces.ravel())
    sun, camera = tp.DirectionalLight(), tp.PerspectiveCamera(FOV, SIZE[0] / SIZE[1], 0.1, 1000)
    sun.position.set(0, 0, 1)
    camera.position.set(0, 0, DISTANCE)
    scene.add(sun)
    scene.add(tp.Mesh(geometry, tp.MeshStandardMaterial()))
    finish = gl_finish()

    def frame(positions, normals):
        geometry.update_attribute("position", positions)
        geometry.compute_vertex_normals() if smooth else geometry.update_attribute("normal", normals)
        renderer.render(scene, camera)
        finish()

    return median_ms(frame, moments), renderer.read_pixels()[..., :3].any(axis=2).sum()


def measure():
    for smooth, work in ((False, "positions and normals"), (True, "positions, with normals computed")):
        rounds = np.array([[apart(side, smooth) for side in (ours, theirs)] for _ in range(ROUNDS)])
        (our_ms, our_pixels), (their_ms, their_pixels) = rounds.min(axis=0)
        assert abs(our_pixels / their_pixels - 1) < 0.01, "The two pictures show different things."
        yield Row(f"Update 100,000 vertices and draw them: {work}", our_ms, "threepp", their_ms, 1)
