#version 330 core
// From four samples a pixel to one.

#ifdef SURFACES
// A mean of ids would mean nothing.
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
#else
uniform sampler2DMS u_light;
uniform sampler2DMS u_plain;
layout(location = 0) out vec4 o_light;
layout(location = 1) out vec4 o_plain;

void main() {
    o_light = o_plain = vec4(0.0);
    for (int each = 0; each < 4; each++) {
        o_light += texelFetch(u_light, ivec2(gl_FragCoord.xy), each) / 4.0;
        o_plain += texelFetch(u_plain, ivec2(gl_FragCoord.xy), each) / 4.0;
    }
}
#endif
