#version 330 core
// Stands in for an effect that never compiled: a magenta border, which leaves the picture fit to work in.
#include "include/eye.glsl"

uniform sampler2D u_picture;
out vec4 o_color;

void main() {
    vec2 to_edge = min(gl_FragCoord.xy, u_size - gl_FragCoord.xy);
    vec4 picture = texelFetch(u_picture, ivec2(gl_FragCoord.xy), 0);
    o_color = min(to_edge.x, to_edge.y) < 6.0 ? vec4(1.0, 0.0, 1.0, 1.0) : picture;
}
