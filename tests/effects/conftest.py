import numpy as np
import PIL.Image
import pytest

from support.studio import Studio


@pytest.fixture
def studio(renderer):
    return Studio(renderer)


@pytest.fixture
def view(ui):
    from support.viewport import ViewportDriver

    return ViewportDriver(ui)


@pytest.fixture
def quarters(tmp_path):
    """A picture that is red and green above, and blue and clear below."""
    texels = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]], np.uint8)
    PIL.Image.fromarray(texels.repeat(16, axis=0).repeat(16, axis=1)).save(tmp_path / "quarters.png")
    return tmp_path / "quarters.png"
