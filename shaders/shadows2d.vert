#version 330 core
// The directions that one side of an obstacle covers, in its light's row. A side that crosses the seam is drawn twice.
#include "include/eye.glsl"

in vec4 side;  // Its ends from the light, anticlockwise, in ranges.
in float row;

uniform vec2 u_map_size;

flat out vec4 v_side;

const vec2 CORNERS[6] = vec2[6](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1));

void main() {
    float start = atan(side.y, side.x) / PI, stop = atan(side.w, side.z) / PI;
    if (stop < start - 0.5) stop += 2.0;
    vec2 corner = CORNERS[gl_VertexID % 6];
    // A little wider, so that rounding leaves no gap between two sides.
    float spare = 0.1 / u_map_size.x;
    float x = mix(start - spare, stop + spare, corner.x) - float(gl_VertexID / 6) * 2.0;
    v_side = side;
    gl_Position = vec4(x, (row + corner.y) / u_map_size.y * 2.0 - 1.0, 0.0, 1.0);
}
