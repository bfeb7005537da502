import numpy as np

import greenroom as gr
from support.studio import Studio


def test_the_shadow_of_long_eaves_is_smooth_from_end_to_end(renderer):
    studio = Studio(renderer)
    studio.add(position=(0, -0.5, 0), scale=(200, 1, 200))
    studio.add(position=(0, 1.5, -0.5), scale=(120, 3, 1))
    studio.add(position=(0, 3.1, -0.5), scale=(120, 0.2, 1.8))
    studio.light(rotation=(-45, 0, 0), shadows=True)
    studio.camera.get(gr.Camera).projection, studio.camera.position = "perspective", (0, 1.6, 18)
    under_eaves = studio.render((320, 120)).color[50:56, :, 1].astype(int)
    assert np.ptp(under_eaves, axis=1).max() > 40, "the cascades must differ here"
    steps = np.diff(under_eaves, axis=1)
    assert (steps[:, 1:] * steps[:, :-1]).min() > -100, "a pixel is far from both of its neighbours"
