import pytest


@pytest.fixture
def view(ui):
    from support.viewport import ViewportDriver

    return ViewportDriver(ui)
