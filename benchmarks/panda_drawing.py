"""Panda3D's side of `cases/drawing.py`: the same meshes, poses, sun and camera, a node an object.

It uses the fixed-function lighting that is Panda3D's default, which does far less for a pixel than Greenroom does.
Nodes share their mesh, and are neither flattened nor instanced by hand: either would stop them being separate objects.
"""

import statistics
import sys
from dataclasses import dataclass
from time import perf_counter

import numpy as np


@dataclass
class Stage:
    size: tuple[int, int]
    distance: float
    meshes: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
    """Positions, normals and indices: one for all objects, or one each."""
    matrices: np.ndarray


def _geom(core, positions, normals, indices):
    vertices = core.GeomVertexData("mesh", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    vertices.modify_array(0).modify_handle().copy_data_from(np.hstack([positions, normals]).astype(np.float32))
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.set_index_type(core.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(np.array(indices, np.uint32))
    geom = core.Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def frame_times(stage: Stage, turning: bool) -> tuple[list[float], np.ndarray]:
    """Milliseconds a frame, still and perhaps all turning, and which pixels the still picture covers."""
    from panda3d import core

    display = "load-display p3headlessgl" if sys.platform == "linux" else ""
    settings = f"{display}\nwindow-type offscreen\nwin-size {stage.size[0]} {stage.size[1]}\nsync-video 0"
    core.load_prc_file_data(
        "", f"{settings}\ncoordinate-system y-up-right\naudio-library-name null\nprint-pipe-types 0"
    )
    from direct.showbase.ShowBase import ShowBase

    base = ShowBase()
    base.disable_mouse()
    base.set_background_color(1, 0, 1)
    base.camera.set_pos(0, 0, stage.distance)
    base.camLens.set_min_fov(60)
    base.camLens.set_near_far(stage.distance / 10, stage.distance * 2)
    sun = base.render.attach_new_node(core.DirectionalLight("Sun"))
    sun.set_hpr(30, -40, 0)
    base.render.set_light(sun)
    geoms, nodes = [_geom(core, *mesh) for mesh in stage.meshes], []
    for index, matrix in enumerate(stage.matrices):
        nodes.append(node := base.render.attach_new_node(core.GeomNode("")))
        node.node().add_geom(geoms[index % len(geoms)])
        node.set_pos_quat_scale(*_parts(core, matrix))
        if len(geoms) > 1:
            material = core.Material()
            material.set_diffuse((index / len(geoms), 0.5, 0.5, 1))
            node.set_material(material)

    def median_ms(change):
        times = []
        for frame in range(8):
            start = perf_counter()
            change(frame)
            base.task_mgr.step()
            base.graphics_engine.sync_frame()
            times.append(perf_counter() - start)
        return statistics.median(times[3:]) * 1000

    found = [median_ms(lambda frame: None)]
    picture = np.frombuffer(base.win.get_screenshot().get_ram_image_as("RGB"), np.uint8)
    covered = (picture.reshape(stage.size[1], stage.size[0], 3)[::-1] != (255, 0, 255)).any(axis=2)
    if turning:
        turns = np.random.default_rng(0).normal(size=(3, len(nodes), 4))
        turns = [[core.Quat(*each) for each in rows] for rows in turns / np.linalg.norm(turns, axis=2, keepdims=True)]

        def turn(frame):
            for node, quaternion in zip(nodes, turns[frame % 3], strict=True):
                node.set_quat(quaternion)

        found.append(median_ms(turn))
    return found, covered


def _parts(core, matrix):
    state = core.TransformState.make_mat(core.Mat4(*matrix.T.ravel()))
    return state.get_pos(), state.get_quat(), state.get_scale()
