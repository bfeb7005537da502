#version 330 core
// Copies a view for include/reflections.glsl. Where there is nothing it puts the sky that lights the scene, since the
// background may be another, and the sun's disc is reflected as a light.
#undef NO_LIGHT
#include "include/lighting.glsl"

uniform sampler2D u_light;
uniform sampler2D u_depth;
uniform vec2 u_corner;
uniform vec2 u_near_and_far;

void main() {
    vec2 pixel = gl_FragCoord.xy - u_corner;
    vec3 light = texelFetch(u_light, ivec2(pixel), 0).rgb;
    float stored = texelFetch(u_depth, ivec2(pixel), 0).r;
    float nearness = u_orthographic > 0.5
        ? 1.0 / max(mix(u_near_and_far.x, u_near_and_far.y, stored), 1e-3)
        : (1.0 - stored) / u_near_and_far.x + stored / u_near_and_far.y;
    vec3 sky = sky_light(normalize(position_at(pixel, 1.0)), 0.1);
    o_light = stored < 1.0 ? vec4(light, clamp(nearness, 1e-4, BRIGHTEST)) : vec4(min(sky, BRIGHTEST), 0.0);
}
