#version 330 core
#include "include/srgb.glsl"
#include "include/tone_mapping.glsl"

#ifdef MULTISAMPLE
uniform sampler2DMS u_light;
uniform sampler2DMS u_plain;
#else
uniform sampler2D u_light;
uniform sampler2D u_plain;
#endif
uniform sampler2D u_glow;
uniform float u_bloom;
uniform float u_weight;
in vec2 v_uv;
out vec4 o_color;

vec4 developed(vec4 light, int index) {
#ifdef BLOOM
    vec3 glow = textureLod(u_glow, v_uv, 0.0).rgb * u_bloom;
    // Over a transparent background, a glow must cover something to be seen.
    light += vec4(glow, (1.0 - light.a) * min(max(glow.r, max(glow.g, glow.b)), 1.0));
#endif
    float cover = clamp(light.a, 1e-4, 1.0);
    vec3 color = clamp(light.rgb / cover, 0.0, 60000.0);
    float plain = min(texelFetch(u_plain, ivec2(gl_FragCoord.xy), index).r / cover, 1.0);
    color = mix(clamp(tone_mapped(color), 0.0, 1.0), min(color, 1.0), plain);
    return vec4(to_srgb(color), 1.0) * cover;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 first = texelFetch(u_light, pixel, 0);
    int count = 1;
#ifdef MULTISAMPLE
    // Each sample is tone mapped by itself, or one bright sample would fill its pixel. Most pixels have four alike.
    for (int index = 1; index < 4; index++) {
        if (texelFetch(u_light, pixel, index) != first) count = 4;
    }
#endif
    vec4 sum = developed(first, 0);
    for (int index = 1; index < count; index++) {
        sum += developed(texelFetch(u_light, pixel, index), index);
    }
    o_color = sum * (u_weight / float(count));
}
