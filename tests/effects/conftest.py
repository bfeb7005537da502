import numpy as np
import PIL.Image
import pytest


@pytest.fixture
def quarters(tmp_path):
    """A picture that is red and green above, and blue and clear below."""
    texels = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]], np.uint8)
    PIL.Image.fromarray(texels.repeat(16, axis=0).repeat(16, axis=1)).save(tmp_path / "quarters.png")
    return tmp_path / "quarters.png"
