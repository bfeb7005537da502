#version 330 core
// From four samples of `surfaces` a pixel to one. A mean of ids would mean nothing.
#include "include/eye.glsl"

uniform usampler2DMS u_samples;
out uvec4 o_surface;

void main() {
    o_surface = texelFetch(u_samples, ivec2(gl_FragCoord.xy), 0);
    // A surface's depth holds at the pixel's centre, unlike that of the sample.
    float depth = uintBitsToFloat(o_surface.z);
    vec4 clip = to_clip(position_at(gl_FragCoord.xy, min(depth, 1e18)));
    gl_FragDepth = depth < 1e18 ? clip.z / clip.w * 0.5 + 0.5 : 1.0;
}
