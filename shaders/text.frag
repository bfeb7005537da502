#version 330 core
// Letters from the atlas, over a rim that is the letters again, moved all round a circle. Colours are sRGB.
#ifdef ON_SCREEN
out vec4 o_color;
#else
#include "include/output.glsl"
#endif

in vec2 v_texel;
in vec3 v_position;
flat in vec4 v_tile;
flat in vec4 v_color;
flat in vec4 v_outline_color;
flat in float v_outline;
flat in vec3 v_normal;
flat in uvec2 v_id;

uniform sampler2D u_atlas;

const int RIM_SAMPLES = 16;
const int MIP_LEVELS = 4;  // As in labels.py.

// Filtered here, in the tile's own texels. A sampler rounds differently from place to place in the atlas, so that a
// label's pixels would depend on which labels were drawn before it.
float bilinear(vec2 texel, int level) {
    vec2 place = texel / float(1 << level) - 0.5;
    ivec2 origin = ivec2(v_tile.xy) >> level, last = (ivec2(v_tile.zw) - 1) >> level, at = ivec2(floor(place));
    ivec2 low = origin + clamp(at, ivec2(0), last), high = origin + clamp(at + 1, ivec2(0), last);
    vec2 left = vec2(texelFetch(u_atlas, low, level).r, texelFetch(u_atlas, ivec2(low.x, high.y), level).r);
    vec2 right = vec2(texelFetch(u_atlas, ivec2(high.x, low.y), level).r, texelFetch(u_atlas, high, level).r);
    vec2 column = mix(left, right, fract(place.x));
    return mix(column.x, column.y, fract(place.y));
}

float coverage(vec2 texel, float level) {
#ifdef ON_SCREEN
    return bilinear(texel, 0);
#else
    level = min(level, float(MIP_LEVELS));
    int finer = clamp(int(level), 0, MIP_LEVELS - 1);
    return mix(bilinear(texel, finer), bilinear(texel, finer + 1), level - float(finer));
#endif
}

void main() {
    // Half a level sharper than GL would choose, as thin strokes fade otherwise.
    float level = max(log2(max(length(dFdx(v_texel)), length(dFdy(v_texel)))) - 0.5, 0.0);
    float letter = coverage(v_texel, level);
    float rim = v_outline > 0.0 ? letter : 0.0;
    for (int index = 0; v_outline > 0.0 && index < RIM_SAMPLES; index++) {
        float angle = radians(360.0) * float(index) / float(RIM_SAMPLES);
        rim = max(rim, coverage(v_texel + vec2(cos(angle), sin(angle)) * v_outline, level));
    }
    // The text's alpha fades the rim too.
    vec4 color = mix(vec4(v_outline_color.rgb, 1.0) * (rim * v_outline_color.a), vec4(v_color.rgb, 1.0), letter);
    color *= v_color.a;
    if (color.a < 0.004) discard;
#ifdef ON_SCREEN
    o_color = color;
#else
    write_unlit(vec4(from_srgb(color.rgb / color.a), color.a), v_position, v_normal, v_id);
#endif
}
