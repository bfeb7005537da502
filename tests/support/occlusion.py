"""Ambient occlusion among boxes, by tracing rays."""

import numpy as np


def open_share(points, normals, boxes, radius, rays=128):
    """For each point, the cosine-weighted share of rays that meet no box (centre, size) within the radius."""
    index = np.arange(rays) + 0.5
    sine, turn = np.sqrt(index / rays), index * 2.399963
    across = np.cross(normals, (0.36, 0.48, 0.8))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    local = np.column_stack([sine * np.cos(turn), sine * np.sin(turn), np.sqrt(1 - sine**2)])
    inverse = (1 / (local @ np.stack([across, np.cross(normals, across), normals], axis=1))).astype(np.float32)
    starts, hit = (points + normals * 1e-3)[:, None].astype(np.float32), False
    for centre, size in np.array(boxes, np.float32):
        one, other = (centre - size / 2 - starts) * inverse, (centre + size / 2 - starts) * inverse
        enter, leave = np.minimum(one, other).max(axis=2), np.maximum(one, other).min(axis=2)
        hit = hit | ((enter < leave) & (leave > 0) & (enter < radius))
    return 1 - hit.mean(axis=1)
