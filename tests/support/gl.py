"""GL for tests: one context and one Renderer for the whole session, so that shaders are compiled once."""

import pytest

import greenroom as gr
from support.studio import Studio


def pytest_addoption(parser):
    parser.addoption("--without-gl", action="store_true", help="skip each test at the point where it asks for OpenGL")


@pytest.fixture(scope="session", autouse=True)
def gl_or_skip(request):
    """Only on request: otherwise a machine that lost its OpenGL would pass."""
    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("--without-gl"):
            patch.setattr("moderngl.create_context", lambda *_, **__: pytest.skip("it needs OpenGL 3.3"))
        yield


@pytest.fixture(scope="session")
def session_context():
    from greenroom.render.gl_context import current_context_kept, headless_context

    with current_context_kept():
        ctx = headless_context()
    yield ctx
    ctx.release()


@pytest.fixture
def gl(session_context):
    """A moderngl context that is current throughout the test."""
    with session_context:
        yield session_context
        # An error stays set until it is read, and would be blamed on a later test.
        assert session_context.error == "GL_NO_ERROR"


@pytest.fixture(scope="session")
def renderer():
    with gr.Renderer() as shared:
        yield shared


@pytest.fixture
def studio(renderer):
    return Studio(renderer)
