#version 330 core
// The shadow of a surface that a user's function cuts holes in.
#include "include/mesh_color.glsl"
#include "custom/surface.glsl"

in vec3 v_position;
in vec3 v_normal;

void main() {
    user_Surface s = custom_surface_at(v_position, unit_or(v_normal, vec3(0.0, 1.0, 0.0)), mesh_color());
    user_surface(s);
    if (s.alpha < 0.5) discard;
}
