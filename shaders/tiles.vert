#version 330 core
// Two triangles over one chunk of a tile map.
#include "include/eye.glsl"

uniform vec3 u_origin;
uniform vec3 u_across;  // From one chunk to the next.
uniform vec3 u_upward;
uniform vec2 u_chunk;

out vec2 v_cell;
out vec3 v_position;
flat out vec3 v_normal;

const float CHUNK = 64.0;
const vec2 CORNERS[6] = vec2[6](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1));

void main() {
    vec2 corner = u_chunk + CORNERS[gl_VertexID];
    v_cell = CORNERS[gl_VertexID] * CHUNK;
    v_position = u_origin + u_across * corner.x + u_upward * corner.y;
    v_normal = unit_or(cross(u_across, u_upward), vec3(0.0, 0.0, 1.0));
    gl_Position = to_clip(v_position);
}
