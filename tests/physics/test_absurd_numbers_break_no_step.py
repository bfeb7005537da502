import contextlib
import itertools

import pytest

import greenroom as gr

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
FIELDS = ["position", "scale", "size", "center", "velocity", "gravity", "step_height"]


@pytest.mark.parametrize(("collider", "ground"), [(gr.Collider3D, gr.Landscape), (gr.Collider2D, gr.TileMap)])
@pytest.mark.parametrize("value", [1e-320, 1e30, 1e300, 1.7e308])
def test_a_step_goes_on_or_says_what_is_wrong(collider, ground, value):
    for fields in itertools.combinations_with_replacement([*FIELDS, "ground"], 2):
        scene = gr.Scene()
        floor = scene.create("Floor", gr.Landscape(resolution=33) if ground is gr.Landscape else gr.TileMap())
        if ground is gr.TileMap:
            floor.get(ground).fill(-3, -1, 6, 1, 1)
        faller = scene.create("Faller", collider(fast=True), gr.Body(), position=(0, 0.6, 0))
        for field in fields:
            holders = [faller, *faller.components] if field != "ground" else [floor]
            field = field.replace("ground", "scale")
            holder = next(each for each in holders if hasattr(each, field))
            former = getattr(holder, field)
            setattr(holder, field, value if isinstance(former, float) else [value] * len(former))
        with contextlib.suppress(gr.GreenroomError):
            for _ in range(2):
                scene.step()
            scene.raycast((0, value, 0), (0, -1, 0))
        assert faller.alive and not scene._simulation.stepping, fields
