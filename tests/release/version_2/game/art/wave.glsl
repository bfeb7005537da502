#include "swell.glsl"
uniform float height = 0.1;  // [0, 1] In metres.
uniform vec3 tint = vec3(1, 0.5, 0);  // [color]
uniform sampler2D paper;
#pragma reach 2 * height
void vertex(inout Vertex v) { v.offset.y += height * swell(TIME); }
void surface(inout Surface s) { s.color = tint * texture(paper, s.uv).rgb; }
