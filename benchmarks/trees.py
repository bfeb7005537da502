"""One tree, eight children a node, in Greenroom and in each peer, written as that engine's users would.

Every node is named and offset from its parent. `tip` gives the last node's world position, in Greenroom's axes,
so that the engines can be checked against each other.
"""

import json
from math import radians
from pathlib import Path

import numpy as np

OFFSET = (1.0, 0.25, 0.5)
FAN = 8


def parent_of(index: int) -> int:
    return (index - 1) // FAN


class Greenroom:
    name = "Greenroom"

    def __init__(self) -> None:
        import greenroom

        self._gr = greenroom

    def build(self, count):
        self.scene = self._gr.Scene()
        self.nodes = nodes = [self.scene.create("n0", position=OFFSET)]
        for index in range(1, count):
            nodes.append(nodes[parent_of(index)].create(f"n{index}", position=OFFSET))
        self._batch = None

    def turn_root(self, degrees):
        self.nodes[0].rotation.y = degrees
        self.scene.update_transforms()

    @property
    def batch(self):
        self._batch = self._batch or self.scene.batch(self.nodes)
        return self._batch

    def tip(self):
        return tuple(self.nodes[-1].world_position)

    def save(self, folder: Path):
        self.scene.save(folder / "tree.scene.json")

    def load(self, folder: Path):
        return self._gr.Scene.load(folder / "tree.scene.json")


class Threepp:
    """`update_matrix_world` settles the tree in C++. It has no writer, so it loads the tree from glTF."""

    name = "threepp"

    def __init__(self) -> None:
        import threepp

        self._threepp = threepp

    def build(self, count):
        self.nodes = nodes = []
        for index in range(count):
            node = self._threepp.Group()
            node.name = f"n{index}"
            node.position.set(*OFFSET)
            if index:
                nodes[parent_of(index)].add(node)
            nodes.append(node)

    def turn_root(self, degrees):
        self.nodes[0].rotation.y = radians(degrees)
        self.nodes[0].update_matrix_world()

    def turn_all(self, degrees):
        angle = radians(degrees)
        for node in self.nodes:
            node.rotation.y = angle
        self.nodes[0].update_matrix_world()

    def tip(self):
        return tuple(self.nodes[-1].matrix_world.elements()[12:15])

    def write_gltf(self, folder: Path):
        nodes = [{"name": f"n{index}", "translation": OFFSET} for index in range(len(self.nodes))]
        for index in range(1, len(nodes)):
            nodes[parent_of(index)].setdefault("children", []).append(index)
        content = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes}
        (folder / "tree.gltf").write_text(json.dumps(content))

    def load(self, folder: Path):
        return self._threepp.GLTFLoader().load(str(folder / "tree.gltf"))


class Panda3D:
    """World transforms are lazy and cached, so settling is asking each node for its own. It saves as .bam."""

    name = "Panda3D"

    def __init__(self) -> None:
        from panda3d import core

        core.load_prc_file_data("", "coordinate-system y-up-right\nmodel-cache-dir")
        self._core = core

    def build(self, count):
        self.nodes = nodes = [self._core.NodePath("n0")]
        nodes[0].set_pos(*OFFSET)
        for index in range(1, count):
            node = nodes[parent_of(index)].attach_new_node(f"n{index}")
            node.set_pos(*OFFSET)
            nodes.append(node)

    def _settle(self):
        for node in self.nodes:
            node.get_net_transform()
        self._core.TransformState.garbage_collect()

    def turn_root(self, degrees):
        self.nodes[0].set_h(degrees)
        self._settle()

    def turn_all(self, degrees):
        for node in self.nodes:
            node.set_h(degrees)
        self._settle()

    def tip(self):
        return tuple(self.nodes[-1].get_net_transform().get_pos())

    def save(self, folder: Path):
        if not self.nodes[0].write_bam_file(self._core.Filename.from_os_specific(str(folder / "tree.bam"))):
            raise OSError("Panda3D did not save")

    def load(self, folder: Path):
        core = self._core
        file = core.Filename.from_os_specific(str(folder / "tree.bam"))
        return core.NodePath(
            core.Loader.get_global_ptr().load_sync(file, core.LoaderOptions(core.LoaderOptions.LF_no_cache))
        )


class Pygfx:
    """World matrices are lazy and cached, so settling is reading each."""

    name = "pygfx"

    def __init__(self) -> None:
        import pygfx

        self._pygfx = pygfx

    def build(self, count):
        self.nodes = nodes = []
        for index in range(count):
            node = self._pygfx.Group(name=f"n{index}")
            node.local.position = OFFSET
            if index:
                nodes[parent_of(index)].add(node)
            nodes.append(node)

    def turn_root(self, degrees):
        self.nodes[0].local.euler_y = radians(degrees)
        for node in self.nodes:
            _ = node.world.matrix

    def tip(self):
        return tuple(self.nodes[-1].world.position)


def agree(ours, peer_name, theirs):
    """Some peers compute in float32."""
    np.testing.assert_allclose(theirs, ours, atol=1e-4, err_msg=f"{peer_name} got another result")
