#version 330 core
// How far the ray of this column goes before it meets the side.
#include "include/eye.glsl"

flat in vec4 v_side;

uniform vec2 u_map_size;

void main() {
    float angle = (gl_FragCoord.x / u_map_size.x * 2.0 - 1.0) * PI;
    vec2 start = v_side.xy, run = v_side.zw - start;
    float reach = (start.x * run.y - start.y * run.x) / max(cos(angle) * run.y - sin(angle) * run.x, 1e-20);
    gl_FragDepth = min(reach, min(max(length(start), length(v_side.zw)), 1.0));
}
