#version 330 core
#include "include/srgb.glsl"
#include "include/tone_mapping.glsl"

uniform sampler2D u_light;
uniform sampler2D u_plain;
uniform sampler2D u_glow;
uniform float u_bloom;
uniform float u_weight;
in vec2 v_uv;
out vec4 o_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 light = texelFetch(u_light, pixel, 0);
#ifdef BLOOM
    vec3 glow = texture(u_glow, v_uv).rgb * u_bloom;
    // Over a transparent background, a glow must cover something to be seen.
    light += vec4(glow, (1.0 - light.a) * min(max(glow.r, max(glow.g, glow.b)), 1.0));
#endif
    float cover = clamp(light.a, 1e-4, 1.0);
    vec3 color = clamp(light.rgb / cover, 0.0, 60000.0);
    float plain = min(texelFetch(u_plain, pixel, 0).r / cover, 1.0);
    color = mix(clamp(tone_mapped(color), 0.0, 1.0), min(color, 1.0), plain);
    o_color = vec4(to_srgb(color), 1.0) * (cover * u_weight);
}
