import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from pycocotools import mask as masks
from pycocotools.coco import COCO

COMMAND = [sys.executable, Path(__file__).parents[2] / "examples/coco_dataset.py"]


def files(folder):
    """A kill may leave the hidden scratch file of a picture behind."""
    return {each.name: each.read_bytes() for each in (folder / "coco").iterdir() if not each.name.startswith(".")}


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_the_coco_example_resumes_to_the_same_files_and_pycocotools_reads_them(tmp_path):
    (whole := tmp_path / "whole").mkdir()
    (broken := tmp_path / "broken").mkdir()
    subprocess.run(COMMAND, cwd=whole, check=True, capture_output=True)
    one_worker = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    with subprocess.Popen(COMMAND, cwd=broken, env=one_worker, stderr=subprocess.PIPE) as killed:
        while killed.poll() is None and not (broken / "coco/00002.json").exists():
            time.sleep(0.005)
        killed.kill()
        # The pipe ends only when the workers have gone too.
        killed.communicate(timeout=30)
    finished = {each: each.with_suffix(".png").stat().st_mtime_ns for each in broken.glob("coco/*.json")}
    assert 3 <= len(finished) < 12
    subprocess.run(COMMAND, cwd=broken, check=True, capture_output=True)
    assert files(broken) == files(whole)
    assert {each: each.with_suffix(".png").stat().st_mtime_ns for each in finished} == finished

    coco = COCO(broken / "coco/annotations.json")
    assert len(coco.imgs) == 12 and 50 < len(coco.anns) <= 60
    assert {label["category_id"] for label in coco.anns.values()} == set(coco.cats)
    for label in coco.anns.values():
        assert masks.toBbox(coco.annToRLE(label)).tolist() == label["bbox"]
        assert coco.annToMask(label).sum() == label["area"]
    # The floor is grey and its shadows are bluish, so whatever is warm and vivid is a shape.
    picture = np.asarray(PIL.Image.open(broken / "coco" / coco.imgs[0]["file_name"])).astype(int)
    vivid = picture[..., 0] - picture[..., 1] > 60
    covered = sum(coco.annToMask(label) for label in coco.imgToAnns[0])
    assert covered.max() == 1 and vivid.sum() > 1000 and covered[vivid].mean() > 0.97
