"""Khronos's glTF validator, from `npm install --prefix .tools gltf-validator`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

MODULES = Path(__file__).resolve().parents[2] / ".tools" / "node_modules"
needs_validator = pytest.mark.skipif(
    not (shutil.which("node") and (MODULES / "gltf-validator").is_dir()),
    reason="it needs Node.js and `npm install --prefix .tools gltf-validator`",
)


def validation_errors(paths):
    """By file, for those that have any."""
    command = ["node", Path(__file__).with_name("validate_gltf.cjs"), *paths]
    done = subprocess.run(command, env=os.environ | {"NODE_PATH": str(MODULES)}, capture_output=True, check=True)
    report = json.loads(done.stdout)
    assert len(report) == len(paths)
    return {Path(path).name: errors[:5] for path, errors in report.items() if errors}
