#version 330 core
// One quad a sprite.
#include "include/eye.glsl"

in ivec3 cell;
in vec3 corner;
in vec3 across;
in vec3 upward;
in vec4 diagonal;  // Where `corner` and the opposite one are in the image, in pixels from its top left.
in vec4 tint;
in uvec2 id;
in uint flags;
in uint unit;

#ifdef REPEATS
in vec4 copies;  // At `corner` and the opposite one, counted in whole frames.
in vec4 trim;  // The part of a whole frame that is drawn: its corner and its size, from 0 to 1.
out vec2 v_copy;
flat out vec4 v_copies;
flat out vec4 v_trim;
flat out vec4 v_diagonal;
#endif

uniform vec2 u_sizes[8];

out vec2 v_texel;
out vec3 v_position;
flat out vec4 v_frame;
flat out vec2 v_size;
flat out vec4 v_tint;
flat out vec3 v_normal;
flat out uvec4 v_facts;

const uint TURNED = 4u;

void main() {
    vec2 along = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    v_position = from_cell(cell, corner) + across * along.x + upward * along.y;
#ifdef REPEATS
    v_copy = mix(copies.xy, copies.zw, along);
    v_copies = copies;
    v_trim = trim;
    v_diagonal = diagonal;
    along = v_copy / trim.zw;
#endif
    v_texel = mix(diagonal.xy, diagonal.zw, (flags & TURNED) != 0u ? along.yx : along);
    v_frame = vec4(min(diagonal.xy, diagonal.zw), max(diagonal.xy, diagonal.zw));
    v_size = u_sizes[unit];
    v_tint = tint;
    v_normal = unit_or(cross(across, upward), vec3(0.0, 0.0, 1.0));
    v_facts = uvec4(id, flags, unit);
    gl_Position = to_clip(v_position);
}
