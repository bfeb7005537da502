import pytest


@pytest.fixture
def graphics(gl):
    from greenroom.render.graphics import Graphics

    made = Graphics(gl)
    yield made
    made.release()
