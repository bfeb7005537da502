import pytest

from support.studio import Studio


@pytest.fixture
def studio(renderer):
    return Studio(renderer)


@pytest.fixture
def graphics(gl):
    from greenroom.render.graphics import Graphics

    made = Graphics(gl)
    yield made
    made.release()
