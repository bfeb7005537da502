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

float coverage(vec2 texel, float level) {
    texel = clamp(texel, v_tile.xy + 0.5, v_tile.xy + v_tile.zw - 0.5);
    return textureLod(u_atlas, texel / vec2(textureSize(u_atlas, 0)), level).r;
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
