// glTF's transmission and volume: what is behind a surface, bent, blurred and tinted. Part of mesh.frag.
#include "include/behind.glsl"

in float v_scale;  // Of the object, across its surface.

// `light` is the surface's own, which comes on top of what it lets through. `way` is the metres inside it.
void write_glass(Surface surface, vec3 light, float alpha, float way, uvec2 id) {
    vec3 to_eye = towards_eye(surface.position);
    float nv = clamp(dot(surface.normal, to_eye), 1e-4, 1.0);
    Sight sight = Sight(to_eye, nv, textureLod(u_split_sum, (vec2(nv, surface.roughness) * 31.0 + 0.5) / 32.0, 0.0).xy);
    vec3 through = surface.color * exp(-u_absorption.rgb * way) * (1.0 - brightest(dielectric_albedo(sight.response)));
    through = clamp(through * (layers.transmission * (1.0 - surface.metallic) * under_layers(sight)), 0.0, 1.0);

    vec2 here = gl_FragCoord.xy / u_size;
    vec4 entry = to_clip(surface.position);
    vec4 exit = to_clip(surface.position + refract(-to_eye, surface.normal, 1.0 / u_ior) * way);
    vec2 there = here + (exit.xy / max(exit.w, 1e-6) - entry.xy / entry.w) * 0.5;
    // What stands in front of the glass is in the picture too, and must not show in it.
    if (distance_behind(there) < min(dot(surface.position, u_forward) - way, 5e4)) there = here;
    float blur = log2(u_size.x) * surface.roughness * clamp(u_ior * 2.0 - 2.0, 0.0, 1.0);
    vec4 behind = light_behind(there, blur);
    float plain = plain_behind(there, blur);

    // Over a transparent background, a highlight must cover something to be seen.
    through *= 1.0 - min(brightest(light), 1.0) * (1.0 - behind.a);
    float open = dot(through, vec3(1.0 / 3.0));
    // Light that goes straight on is left to blending, which also lets through what the copy of the picture lacks.
    float bent = min(blur + length((there - here) * u_size), 1.0);
    float straight = min(through.r, min(through.g, through.b)) * (1.0 - bent);
    float own = max(1.0 - open, 1e-3);
    write_fragment(vec4(light / own, own * alpha), 0.0, surface.position, surface.normal, id);
    o_light = vec4(o_light.rgb + (through - straight) * behind.rgb * alpha, (1.0 - straight) * alpha);
    o_plain = vec4(o_plain.r + (open - straight) * plain * alpha, o_plain.gb, o_light.a);
#ifdef UNCOVER
    vec2 covers = 1.0 - mix(vec2(1.0), vec2(open, straight), alpha) * (1.0 - behind.a);
    o_light.a = clamp(covers.x / max(covers.y, 1e-6), 0.0, 1.0);
#endif
}
