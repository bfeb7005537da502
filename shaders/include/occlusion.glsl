// Ambient occlusion, which occlusion.py works out on a grid coarser than the picture.
#include "include/eye.glsl"

uniform sampler2D u_occlusion;  // The share of ambient light that is hidden, and the depth where that holds.

// How many pixels lie between two points of the grid. The first point is the first pixel.
int grid_step() {
    return int(ceil(u_size.y / float(textureSize(u_occlusion, 0).y) - 1e-4));
}

// The distance in metres between two points of the grid.
float grid_spacing(float depth) {
    return 2.0 * u_half_height / u_size.y * float(grid_step()) * (u_orthographic > 0.5 ? 1.0 : depth);
}

vec2 grid_point(ivec2 point) {
    return texelFetch(u_occlusion, clamp(point, ivec2(0), textureSize(u_occlusion, 0) - 1), 0).xy;
}

// Points at another depth lie on another surface, and do not count. With none at this depth, nothing is hidden.
float occlusion_at(vec2 pixel, float depth) {
    vec2 place = floor(pixel) / float(grid_step());
    ivec2 first = ivec2(place);
    vec2 far = max(place - vec2(first), 0.02), near = 1.0 - far;
    vec2 a = grid_point(first), b = grid_point(first + ivec2(1, 0));
    vec2 c = grid_point(first + ivec2(0, 1)), d = grid_point(first + 1);
    vec4 apart = min(abs(vec4(a.y, b.y, c.y, d.y) - depth) / (6.0 * grid_spacing(depth)), 1e4);
    apart *= apart;
    vec4 weights = vec4(near.x * near.y, far.x * near.y, near.x * far.y, far.x * far.y) / (1.0 + apart * apart);
    return dot(weights, vec4(a.x, b.x, c.x, d.x)) / (dot(weights, vec4(1.0)) + 1e-4);
}
