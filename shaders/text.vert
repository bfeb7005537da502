#version 330 core
// One quad a label. With ON_SCREEN its corner and sides are in pixels from the bottom left of the view.
#include "include/eye.glsl"

in vec3 corner;
in vec3 across;
in vec3 upward;
in vec4 tile;
in vec4 color;
in vec4 outline_color;
in float outline;
in uvec2 id;

uniform vec2 u_view_size;

out vec2 v_texel;
out vec3 v_position;
flat out vec4 v_tile;
flat out vec4 v_color;
flat out vec4 v_outline_color;
flat out float v_outline;
flat out vec3 v_normal;
flat out uvec2 v_id;

void main() {
    vec2 along = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    v_position = corner + across * along.x + upward * along.y;
    v_texel = tile.zw * along;
    v_tile = tile;
    v_color = color;
    v_outline_color = outline_color;
    v_outline = outline;
    v_normal = unit_or(cross(across, upward), vec3(0.0, 0.0, 1.0));
    v_id = id;
#ifdef ON_SCREEN
    gl_Position = vec4(v_position.xy / u_view_size * 2.0 - 1.0, 0.0, 1.0);
#else
    gl_Position = to_clip(v_position);
#endif
}
