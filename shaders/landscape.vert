#version 330 core
#include "include/eye.glsl"

const int PATCH = 16;

in ivec2 a_point;
in ivec4 a_patch;  // Its first point, its level, and a bit for each side with a coarser neighbour.

uniform sampler2D u_heights;
uniform mat3 u_axes;  // Of a point along X, a metre of height, and a point along Z.
uniform ivec2 u_anchor;  // The point whose foot is at u_origin.
uniform vec3 u_origin;

out vec3 v_position;
out vec2 v_point;

void main() {
    // Beside a coarser patch every second point falls on the one before it. Both patches then have the very
    // same edge, with no junction in the middle of it to leak a pixel.
    ivec2 point = a_point;
    if ((point.x == 0 && (a_patch.w & 1) != 0) || (point.x == PATCH && (a_patch.w & 2) != 0)) point.y &= ~1;
    else if ((point.y == 0 && (a_patch.w & 4) != 0) || (point.y == PATCH && (a_patch.w & 8) != 0)) point.x &= ~1;
    point = a_patch.xy + (point << a_patch.z);
    vec2 along = vec2(point - u_anchor);
    v_position = u_origin + u_axes * vec3(along.x, texelFetch(u_heights, point, 0).x, along.y);
    v_point = vec2(point);
    gl_Position = to_clip(v_position);
}
