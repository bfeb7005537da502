"""Draws ImGui's triangles with moderngl."""

import ctypes
from collections.abc import Callable
from importlib.resources import files

import moderngl
from imgui_bundle import imgui

from greenroom import shaders


class Painter:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        folder = files(shaders) / "editor"
        vertex, fragment = ((folder / f"imgui.{stage}").read_text("utf-8") for stage in ("vert", "frag"))
        self._program = ctx.program(vertex_shader=vertex, fragment_shader=fragment)
        self._vertices, self._indices = ctx.buffer(reserve=4, dynamic=True), ctx.buffer(reserve=4, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "color")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._shown: dict[int, moderngl.Texture] = {}
        self._fills: list[Callable[[], object]] = []
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def ref(self, texture: moderngl.Texture, fill: Callable[[], object] | None = None) -> imgui.ImTextureRef:
        """A reference for `imgui.image`, valid for this frame. `fill` renders the texture if the frame is painted."""
        if fill:
            self._fills.append(fill)
        self._shown[texture.glo] = texture
        return imgui.ImTextureRef(texture.glo)

    def begin_frame(self) -> None:
        self._shown.clear()
        self._fills.clear()

    def update_atlases(self) -> None:
        for request in imgui.get_platform_io().textures:
            if request.status == imgui.ImTextureStatus.want_create:
                texture = self._ctx.texture((request.width, request.height), 4, request.get_pixels_array())
                self._atlases[texture.glo] = texture
                request.set_tex_id(texture.glo)
                request.set_status(imgui.ImTextureStatus.ok)
            elif request.status == imgui.ImTextureStatus.want_updates:
                self._atlases[request.tex_id].write(request.get_pixels_array())
                request.set_status(imgui.ImTextureStatus.ok)
            elif request.status == imgui.ImTextureStatus.want_destroy and request.unused_frames > 0:
                self._atlases.pop(request.tex_id).release()
                request.set_tex_id(0)
                request.set_status(imgui.ImTextureStatus.destroyed)

    def paint(self, framebuffer: moderngl.Framebuffer) -> None:
        for fill in self._fills:
            fill()
        ctx, data = self._ctx, imgui.get_draw_data()
        scale = data.framebuffer_scale
        width, height = round(data.display_size.x * scale.x), round(data.display_size.y * scale.y)
        framebuffer.viewport = framebuffer.scissor = (0, 0, width, height)
        framebuffer.use()
        framebuffer.clear(0, 0, 0, 1)
        ctx.enable_only(ctx.BLEND)
        ctx.clear_samplers(0, 1)
        ctx.blend_func = (ctx.SRC_ALPHA, ctx.ONE_MINUS_SRC_ALPHA, ctx.ZERO, ctx.ONE)  # type: ignore[assignment]
        self._program["display_size"] = (data.display_size.x, data.display_size.y)
        textures = self._atlases | self._shown
        for draw_list in data.cmd_lists:
            vertices, indices = draw_list.vtx_buffer, draw_list.idx_buffer
            if not indices.size():
                continue
            _upload(self._vertices, vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE)
            _upload(self._indices, indices.data_address(), indices.size() * imgui.INDEX_SIZE)
            for command in draw_list.cmd_buffer:
                left, top, right, bottom = command.clip_rect
                left, right = max(round(left * scale.x), 0), round(right * scale.x)
                top, bottom = round(top * scale.y), min(round(bottom * scale.y), height)
                texture = textures.get(command.get_tex_id())
                # A panel may have released a texture after showing it.
                if right > left and bottom > top and texture and not isinstance(texture.mglo, moderngl.InvalidObject):
                    framebuffer.scissor = (left, height - bottom, right - left, bottom - top)
                    texture.use(0)
                    self._array.render(vertices=command.elem_count, first=command.idx_offset)
        # Left on, the scissor test would clip the next clearing of any other framebuffer too.
        framebuffer.scissor = None  # type: ignore[assignment]

    def release(self) -> None:
        self._array.release()
        self._program.release()
        for each in (self._vertices, self._indices):
            each.release()
        for atlas in self._atlases.values():
            atlas.release()


def _upload(buffer: moderngl.Buffer, address: int, size: int) -> None:
    buffer.orphan(size)
    buffer.write((ctypes.c_char * size).from_address(address))
