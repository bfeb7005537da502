"""What a process holds: Python's objects and memory, and the objects of the current OpenGL context."""

import ctypes
import ctypes.util
import gc
import sys

import pytest

_KINDS = ("Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program", "Sampler", "Query")


def gl_objects(ctx):
    """Counted by asking the driver about each name, so that one whose Python object is gone counts too."""
    if sys.platform != "linux":
        pytest.skip("the driver is asked through libGL")
    gl = ctypes.CDLL(ctypes.util.find_library("GL"))
    # Drivers count names upwards, and most do not reuse them.
    made = ctx.buffer(reserve=4), ctx.texture((1, 1), 1)
    names = range(1, 2 * max(each.glo for each in made) + 2000)
    for each in made:
        each.release()
    return {kind: sum(map((1).__and__, map(getattr(gl, f"glIs{kind}"), names))) for kind in _KINDS}


def instances(cls):
    gc.collect()
    return sum(issubclass(type(each), cls) for each in gc.get_objects())


def python_blocks():
    gc.collect()
    return sys.getallocatedblocks()


def resident_megabytes():
    """Without the freed pages that glibc keeps, which come and go by 100 MB."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * 4096 / 1e6
