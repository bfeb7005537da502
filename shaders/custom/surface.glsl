// What a user's surface function starts from and can call, in the picture and in shadow maps.
#include "custom/interface.glsl"

void user_surface(inout user_Surface s);

#ifndef WIDE
in vec4 v_custom;
in vec3 v_custom_local;
in vec2 v_custom_uv;
#endif

#if defined(CUSTOM_BEHIND) && defined(NO_LIGHT)
// The picture is copied only in lit frames.
vec3 user_color_behind(vec2 screen) {
    return vec3(0.0);
}

float user_depth_behind(vec2 screen) {
    return 60000.0;
}
#elif defined(CUSTOM_BEHIND)
#include "include/behind.glsl"

vec3 user_color_behind(vec2 screen) {
    return behind_at(screen, 0.0, 0.0).rgb / max(u_exposure, 1e-20);
}

float user_depth_behind(vec2 screen) {
    return distance_behind(screen);
}
#endif

user_Surface custom_surface_at(vec3 position, vec3 normal, vec4 color) {
    user_Surface s;
#ifdef WIDE
    s.local = vec3(0.0);
    s.uv = vec2(0.0);
    s.custom = vec4(0.0);
#else
    s.local = v_custom_local;
    s.uv = v_custom_uv;
    s.custom = v_custom;
#endif
    s.world = custom_world(position);
    s.tiled = custom_tiled(position);
    s.to_eye = custom_to_eye(position);
    s.pixel_size = custom_pixel_size(position);
    s.screen = gl_FragCoord.xy / u_size;
    s.depth = dot(custom_from_camera(position), u_forward);
    s.color = color.rgb;
    s.alpha = color.a;
    s.normal = normal;
    s.metallic = 0.0;
    s.roughness = 1.0;
    s.occlusion = 1.0;
    s.emission = vec3(0.0);
    return s;
}
