"""The components whose fields are a shader's uniforms: Uniforms and ScreenEffect."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

from greenroom.assets.cache import Assets
from greenroom.assets.material import Material
from greenroom.assets.shaders.faults import image_faults, shader_faults
from greenroom.assets.shaders.shader import Shader
from greenroom.assets.shaders.uniforms import NAME, RESERVED, UniformType
from greenroom.core.errors import GreenroomError, UnknownFieldError, did_you_mean
from greenroom.scene.component import Component
from greenroom.scene.component_state import C, ComponentState, class_info, state_of
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import Declaration, Field, field
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.values import FrozenDict


@lru_cache(maxsize=4096)
def _untyped(name: str) -> Field:
    return Field("uniform", name, UniformType(), Declaration())


@lru_cache(maxsize=4096)
def _with_default(declared: Field, default: Any) -> Field:
    try:
        return Field("uniform", declared.name, declared.field_type, replace(declared.declared, default=default))
    except GreenroomError:
        return declared


class OpenFields(dict[str, Field]):
    """A class's fields, and one more for any name that a uniform may have. Only the former are listed.

    So each uniform is undone, overridden, merged and keyed by itself, and keeps its value while its shader is broken.
    """

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or (type(name) is str and bool(NAME.fullmatch(name)) and name not in RESERVED)

    def __missing__(self, name: str) -> Field:
        if name not in self:
            raise KeyError(name)
        return _untyped(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(name) or (_untyped(name) if name in self else default)


class UniformsHolderState(ComponentState[C]):
    def shaders(self, assets: Assets) -> list[tuple[Shader, FrozenDict]]:
        """The shaders that take its values, each with the values that it has otherwise."""
        raise NotImplementedError

    def given(self) -> dict[str, Any]:
        """The uniforms that it sets."""
        return {name: value for name, value in self.values.items() if name not in RESERVED and value is not None}

    def _shaders(self) -> list[tuple[Shader, FrozenDict]]:
        return [] if self.slot < 0 else self.shaders(graph_of(self.component.object).host.simulation.assets)

    def _uniform(self, name: str) -> Field | None:
        for shader, inherited in self._shaders() if name not in RESERVED else ():
            if name in shader.uniforms:
                declared = shader.uniforms[name].field
                return _with_default(declared, inherited[name]) if name in inherited else declared
        return None

    def declarations(self) -> dict[str, Field]:
        names = [*(name for shader, _ in self._shaders() for name in shader.uniforms), *self.given()]
        found = {**self.info.fields, **{name: self._uniform(name) or _untyped(name) for name in names}}
        # A value that does not suit its uniform can only be shown and reset.
        return found | {name: _untyped(name) for name, value in self.given().items() if not found[name].accepts(value)}

    def declaration(self, name: str) -> Field:
        declared = self._uniform(name)
        if declared is None and name not in RESERVED and name not in self.values:
            shaders = [shader for shader, _ in self._shaders()]
            if self.slot >= 0 and not any(each.fault for each in shaders):
                raise UnknownFieldError(self._unknown(name, shaders))
        return declared or self.info.field(name)

    def _unknown(self, name: str, shaders: list[Shader]) -> str:
        hint = did_you_mean(name, [known for each in shaders for known in each.uniforms])
        return f"No shader of {self.component.object.name!r} has a uniform {name!r}.{hint}"

    def stored(self, name: str) -> Any:
        """A uniform that it does not set reads as the material's value, or else as the shader's default."""
        value = super().stored(name)
        if declared := self._uniform(name):
            with suppress(GreenroomError):
                return declared.default if value is None else declared.field_type.check(value, name)
        return value


class UniformsHolder(Component, abstract=True):
    __slots__ = ()
    __greenroom__: ClassVar[UniformsHolderState[Any]]

    def __init_subclass__(cls, *, abstract: bool = False) -> None:
        super().__init_subclass__(abstract=abstract)
        class_info(cls).fields = OpenFields(class_info(cls).fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in RESERVED:
            raise AttributeError(name)
        state = state_of(self)
        if state.slot < 0 and name not in state.values:
            raise UnknownFieldError(f"This {type(self).__name__} is in no scene, and does not set {name!r}.")
        state.declaration(name)
        return UniformType().present(state.stored(name), state, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name in RESERVED:
            super().__setattr__(name, value)
        elif value is None:
            state_of(self).reset(name)
        else:
            state = state_of(self)
            state.assign(state.info.field(name), state.declaration(name).field_type.check(value, name))


class UniformsState(UniformsHolderState["Uniforms"]):
    def shaders(self, assets: Assets) -> list[tuple[Shader, FrozenDict]]:
        materials: list[Material] = []
        for component in components_of(self.component.object).values():
            with suppress(GreenroomError):
                materials += state_of(component).materials(assets)
        return [(assets.shader(each.shader), each.uniforms) for each in dict.fromkeys(materials) if each.shader]

    def problems(self, assets: Assets) -> Iterable[str]:
        shaders, given = [shader for shader, _ in self.shaders(assets)], self.given()
        for shader in shaders:
            yield from shader.refusals(given, unknown=False)
        for name in given:
            if not any(each.fault or name in each.uniforms for each in shaders):
                yield self._unknown(name, shaders)
        yield from image_faults(assets, given)


class Uniforms(UniformsHolder, Component):
    """This object's own values for the uniforms of its materials' shaders. Each uniform is a field.

    One that is not set, or is set to None, has the material's value.
    """

    __slots__ = ()
    __greenroom__: ClassVar[UniformsState]

    if TYPE_CHECKING:

        def __init__(self, *, enabled: bool = True, **uniforms: Any) -> None: ...


class ScreenEffectState(UniformsHolderState["ScreenEffect"]):
    def shaders(self, assets: Assets) -> list[tuple[Shader, FrozenDict]]:
        return [(assets.shader(path), FrozenDict())] if (path := self.values.get("shader")) else []

    def problems(self, assets: Assets) -> Iterable[str]:
        return shader_faults(assets, self.stored("shader"), self.given(), as_effect=True)


class ScreenEffect(UniformsHolder, Component):
    """Passes the finished picture through a shader. Each of the shader's uniforms is a field."""

    __slots__ = ()
    __greenroom__: ClassVar[ScreenEffectState]

    shader: Asset = field("", accepts="shader", help="A GLSL file with an effect function, or a built-in one.")
    order: int = field(0, help="Effects with a lower order run first. Equal ones run as the hierarchy lists them.")

    if TYPE_CHECKING:

        def __init__(
            self, *, enabled: bool = True, shader: str | PathLike[str] = "", order: int = 0, **uniforms: Any
        ) -> None: ...
