#version 330 core
#include "include/output.glsl"

#ifdef SKY
#include "include/panorama.glsl"
uniform sampler2D u_panorama;
uniform float u_strength;
uniform float u_turn;
uniform vec3 u_to_sun;
uniform vec3 u_sun_color;
#ifdef HEAVENS
#include "include/heavens.glsl"
#endif
#else
uniform vec4 u_color;
#endif

const uint INFINITY_BITS = 0x7F800000u;

void main() {
#ifdef SKY
    // Parallel rays would all meet one point of the sky, so an orthographic view shows it through an ordinary lens.
    vec3 direction = normalize(u_forward + aside(gl_FragCoord.xy) * (u_orthographic > 0.5 ? 0.5 / u_half_height : 1.0));
    vec3 light = textureLod(u_panorama, panorama_uv(direction, u_turn), 0.0).rgb;
#ifdef HEAVENS
    float pixel = max(length(dFdy(direction)), 1e-6);
    light = with_heavens(light, direction, u_to_sun, u_sun_color, pixel) * u_strength;
#else
    float from_sun = distance(direction, u_to_sun);
    float disc_and_halo = 8.0 * (1.0 - smoothstep(0.012, 0.016, from_sun)) + 0.2 * exp(-from_sun * 12.0);
    light = light * u_strength + u_sun_color * disc_and_halo * smoothstep(-0.01, 0.01, direction.y);
#endif
    // The fog is a layer round the camera: endless below the horizon, and thinner the higher one looks.
    float fog = 1.0 - exp(-u_fog_density * 20.0 / max(direction.y, 1e-4));
    o_light = vec4(mix(min(light, BRIGHTEST), u_fog_color, fog), 1.0);
    o_plain = vec4(fog, 0.0, 0.0, 1.0);
#else
    o_light = u_color;
    o_plain = vec4(u_color.a, 0.0, 0.0, u_color.a);
#endif
    o_surface = uvec4(0u, 0u, INFINITY_BITS, 0u);
}
