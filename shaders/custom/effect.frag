#version 330 core
// Calls a user's effect function for each pixel of the finished picture.
#include "custom/interface.glsl"
#include "include/srgb.glsl"
#include "include/surfaces.glsl"

uniform sampler2D u_picture;
out vec4 o_color;

vec4 user_effect(user_Pixel p);

vec2 custom_pixel(vec2 uv) {
    return clamp(uv * u_size, vec2(0.0), u_size - 0.5);
}

vec4 user_color_at(vec2 uv) {
    vec4 color = textureLod(u_picture, uv, 0.0);
    return vec4(from_srgb(color.rgb / max(color.a, 1e-6)), color.a);
}

uvec2 user_id_at(vec2 uv) {
    return id_behind(custom_pixel(uv));
}

float user_depth_at(vec2 uv) {
    return min(depth_behind(custom_pixel(uv)), 1e9);
}

vec3 user_normal_at(vec2 uv) {
    return user_depth_at(uv) < 1e9 ? normal_behind(custom_pixel(uv)) : vec3(0.0);
}

void main() {
    vec2 uv = gl_FragCoord.xy / u_size;
    float depth = user_depth_at(uv);
    vec3 world = custom_world(position_at(gl_FragCoord.xy, depth));
    vec4 color = user_effect(user_Pixel(uv, user_color_at(uv), depth, user_normal_at(uv), user_id_at(uv), world));
    o_color = vec4(to_srgb(color.rgb), 1.0) * clamp(color.a, 0.0, 1.0);
}
