#version 330 core
// Copies the picture so far into the layout of include/behind.glsl.
#include "include/surfaces.glsl"

uniform sampler2D u_light;
#ifdef MULTISAMPLE
uniform sampler2DMS u_plain;
#else
uniform sampler2D u_plain;
#endif
uniform int u_rows;  // Of a half.
out vec4 o_color;

void main() {
    ivec2 size = textureSize(u_light, 0);
    ivec2 texel = ivec2(gl_FragCoord.xy);
    ivec2 pixel = min(ivec2(texel.x, texel.y % u_rows * max(size.y, u_rows) / u_rows), size - 1);
    if (texel.y < u_rows) {
        o_color = texelFetch(u_light, pixel, 0);
        return;
    }
    float depth = clamp(depth_behind(vec2(pixel)), -60000.0, 60000.0);
    // A half float holds the leading bits exactly, and another holds the rest.
    float leading = uintBitsToFloat(floatBitsToUint(depth) & 0xFFFFE000u);
    o_color = vec4(texelFetch(u_plain, pixel, 0).r, leading, depth - leading, 0.0);
}
