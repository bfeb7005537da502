"""GL for tests: one context and one Renderer for the whole session, so that shaders are compiled once."""

import pytest

import greenroom as gr


@pytest.fixture(scope="session")
def gl():
    """A moderngl context. It stays current: a Renderer puts it back after every call."""
    from greenroom.render.context import headless_context

    ctx = headless_context()
    yield ctx
    ctx.release()


@pytest.fixture(scope="session")
def renderer():
    with gr.Renderer() as shared:
        yield shared
