class Renderer:
    pass


def render() -> None:
    raise NotImplementedError
