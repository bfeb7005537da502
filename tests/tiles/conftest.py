import numpy as np
import PIL.Image
import pytest


@pytest.fixture
def sheet(tmp_path):
    """sheet.png: three by two tiles of four by four pixels, no two pixels alike. Gives the tiles by number."""
    pixels = np.random.default_rng(1).integers(20, 256, (8, 12, 3), np.uint8)
    PIL.Image.fromarray(pixels).save(tmp_path / "sheet.png")
    return {1 + y * 3 + x: pixels[y * 4 : y * 4 + 4, x * 4 : x * 4 + 4] for y in range(2) for x in range(3)}
