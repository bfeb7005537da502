"""Landscapes whose shape is a formula."""

import numpy as np

import greenroom as gr


def places(landscape):
    """The x and z of every point, as `get_heights` orders them."""
    across = (np.arange(landscape.resolution) - landscape.resolution // 2) * landscape.spacing
    return np.meshgrid(across, across)


def hills(x, z):
    return 2 * np.sin(x / 7) * np.cos(z / 5) + x / 20


def ground(shape=None, scene=None, place=(), **fields):
    """The Landscape of a new object "Ground". `place` holds its transform."""
    landscape = gr.Landscape(**{"resolution": 65} | fields)
    (scene or gr.Scene()).create("Ground", landscape, **dict(place))
    if shape:
        landscape.set_heights(shape(*places(landscape)))
    return landscape
