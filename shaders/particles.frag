#version 330 core
#include "include/output.glsl"
#ifndef UNLIT
#include "include/lighting.glsl"
#endif
#include "include/surfaces.glsl"

in vec3 v_position;
in vec2 v_corner;
in vec3 v_outwards;
in vec2 v_uv;
flat in vec4 v_color;
flat in vec3 v_manner;
flat in uvec2 v_id;

uniform sampler2D u_picture;  // Premultiplied.
uniform bool u_over_nothing;  // Whether the background is left out.

void main() {
    vec4 texel = texture(u_picture, v_uv);
    vec4 color = v_color * vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
    float inwards = max(1.0 - dot(v_corner, v_corner), 0.0);
    if (v_manner.z < 0.5) color.a *= inwards * inwards;
#ifdef PICKING
    if (color.a < 0.1) discard;
    write_unlit(color, v_position, -u_forward, v_id);
#else
    float behind = depth_behind(gl_FragCoord.xy);
    if (v_manner.y > 0.0) color.a *= clamp((min(behind, 1e30) - dot(v_position, u_forward)) / v_manner.y, 0.0, 1.0);
#ifdef UNLIT
    write_unlit(color, v_position, -u_forward, v_id);
    if (v_manner.x > 0.5 && u_mode <= MODE_UNLIT) {
        // Light that hides nothing. Where there is nothing behind it, it must cover something to be seen.
        vec3 light = min(color.rgb * color.a * (1.0 - fog_at(v_position)), BRIGHTEST);
        o_light = vec4(light, u_over_nothing && isinf(behind) ? min(max(light.r, max(light.g, light.b)), 1.0) : 0.0);
        o_plain = vec4(0.0);
    }
#else
    // Shaded as a matt ball that leans towards the sky, so that a puff has a light side and a dark one.
    vec3 normal = unit_or(towards_eye(v_position) * 0.7 + vec3(0.0, 0.6, 0.0) + v_outwards * 0.4, u_up);
    write_lit(Surface(v_position, normal, normal, color.rgb, 0.0, 1.0, 1.0, vec3(0.0)), color.a, v_id);
#endif
#endif
}
