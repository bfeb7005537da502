import itertools
import re
import shutil
import subprocess
from importlib.resources import files

import pytest

from greenroom.render.programs import shader_source

FOLDER = files("greenroom.shaders")
NAMES = sorted(
    f"{folder}{entry.name}"
    for folder in ("", "editor/")
    for entry in FOLDER.joinpath(folder).iterdir()
    if entry.name.endswith((".vert", ".geom", ".frag"))
)


def variants(name):
    """No define, each by itself, and all of them. Detail maps and world mapping come with a colour map."""
    switches = sorted(set(re.findall(r"(?:#ifn?def |defined\()(\w+)", shader_source(name))))
    for chosen in (
        [],
        *([each] for each in switches),
        [each for each in switches if each not in ("NO_LIGHT", "DEPTH_ONLY")],
    ):
        if {"DETAIL_MAPS", "WORLD_MAPPING"} & {*chosen} and "COLOR_MAP" not in chosen:
            chosen.append("COLOR_MAP")
        yield shader_source(name, chosen)


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslangValidator (glslang-tools) is not installed")
def test_khronoss_reference_compiler_accepts_every_variant(tmp_path):
    numbers, paths = itertools.count(), []
    for name in NAMES:
        for source in variants(name):
            paths.append(tmp_path / f"{next(numbers)}-{name.replace('/', '-')}")
            paths[-1].write_text(source)
    checked = subprocess.run(["glslangValidator", *paths], capture_output=True, text=True)
    assert len(paths) > 30
    assert checked.returncode == 0, checked.stdout


def test_no_stage_can_need_more_than_sixteen_samplers():
    def samplers(suffix):
        sources = [shader_source(name) for name in NAMES if name.endswith(suffix)]
        return max(len(re.findall(r"uniform [ui]?sampler", source)) for source in sources)

    # OpenGL 3.3 promises that many to each stage.
    assert samplers(".vert") <= 16
    assert samplers(".frag") <= 16
