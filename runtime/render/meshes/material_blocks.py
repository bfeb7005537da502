"""Material uniform blocks, packed many to a buffer: binding another range is cheaper than binding another buffer."""

import moderngl

from ..graphics import Graphics, Resources

BLOCK_BYTES = (21 + 32) * 16
"""The size of the Material block in include/material.glsl, with the rows that LAYERS adds."""
_IN_A_BUFFER = 256


class MaterialBlocks:
    def __init__(self, graphics: Graphics, resources: Resources) -> None:
        self._ctx, self._resources = graphics.ctx, resources
        alignment = int(graphics.ctx.info["GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT"])
        self._stride = -(-BLOCK_BYTES // alignment) * alignment
        self._count = 0
        self._spare: list[tuple[moderngl.Buffer, int]] = []

    def discard(self, place: tuple[moderngl.Buffer, int]) -> None:
        self._spare.append(place)

    def add(self, block: bytes) -> tuple[moderngl.Buffer, int]:
        """Store a block, and return its buffer and offset."""
        if self._spare:
            buffer, offset = self._spare.pop()
            buffer.write(block, offset)
            return buffer, offset
        offset = self._count % _IN_A_BUFFER * self._stride
        if not offset:
            self._buffer = self._resources.own(self._ctx.buffer(reserve=_IN_A_BUFFER * self._stride))
        self._buffer.write(block, offset)
        self._count += 1
        return self._buffer, offset
