"""GL for tests: one context and one Renderer for the whole session, so that shaders are compiled once."""

import pytest

import greenroom as gr


@pytest.fixture(scope="session")
def session_context():
    from greenroom.render.context import current_context_kept, headless_context

    with current_context_kept():
        ctx = headless_context()
    yield ctx
    ctx.release()


@pytest.fixture
def gl(session_context):
    """A moderngl context that is current throughout the test."""
    with session_context:
        yield session_context


@pytest.fixture(scope="session")
def renderer():
    with gr.Renderer() as shared:
        yield shared
