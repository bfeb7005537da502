// Follows mesh.frag, and calls a user's surface and light functions.
#include "custom/surface.glsl"

user_Surface custom_surface;

void customize_surface(inout Surface surface, inout vec4 color, inout vec3 glow) {
    user_Surface s = custom_surface_at(surface.position, surface.normal, color);
    s.metallic = surface.metallic;
    s.roughness = surface.roughness;
    s.occlusion = surface.occlusion;
    s.emission = u_unlit > 0.5 ? glow : surface.emission;
#ifdef CUSTOM_SURFACE
    user_surface(s);
#endif
    s.normal = unit_or(s.normal, surface.normal);
    surface.color = color.rgb = max(s.color, 0.0);
    surface.normal = s.normal;
    surface.metallic = clamp(s.metallic, 0.0, 1.0);
    surface.roughness = clamp(s.roughness, 0.0, 1.0);
    surface.occlusion = clamp(s.occlusion, 0.0, 1.0);
    surface.emission = glow = s.emission;
#ifdef CUSTOM_FADES
    color.a = clamp(s.alpha, 0.0, 1.0);
#else
    // A mask's own edge may cover part of a pixel.
    if (s.alpha != color.a) color.a = step(0.5, s.alpha);
#endif
    custom_surface = s;
}

#ifdef CUSTOM_LIGHT
vec3 user_light(user_Surface s, vec3 to_light);

vec3 custom_light(vec3 to_light) {
    return user_light(custom_surface, to_light);
}
#endif
