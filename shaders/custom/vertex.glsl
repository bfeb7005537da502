// Follows mesh.vert, and calls a user's vertex and hull functions.
#include "custom/interface.glsl"

void user_vertex(inout user_Vertex v);
void user_hull(inout user_Vertex v);

#if !defined(DEPTH_ONLY) && !defined(WIDE)
out vec4 v_custom;
out vec3 v_custom_local;
out vec2 v_custom_uv;
#endif

vec3 customize_vertex(inout vec3 position, vec3 local, vec3 normal, mat3 axes, vec3 origin) {
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
#ifdef CUSTOM_HULL
    if (u_has_normals < 0.5) normal = a_normal;
#endif
    user_Vertex v;
    v.local = local;
    v.world = custom_world(position);
    v.tiled = custom_tiled(position);
    v.origin = custom_tiled(origin);
#ifdef CUSTOM_PROJECTED
    v.uv = projected(v.world, axes);
#else
    v.uv = a_uv0;
#endif
    v.to_eye = custom_to_eye(position);
    v.pixel_size = custom_pixel_size(position);
#ifdef CUSTOM_COLORS
    v.color = a_color;
#else
    v.color = vec4(1.0);
#endif
    v.normal = unit_or(cofactors * normal, vec3(0.0)) * (dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
    v.offset = vec3(0.0);
    v.custom = vec4(0.0);
#ifdef CUSTOM_VERTEX
    user_vertex(v);
#endif
#ifdef CUSTOM_HULL
    v.color = vec4(0.0, 0.0, 0.0, 1.0);
    user_hull(v);
    v.custom = v.color;
#endif
    position += v.offset;
#if !defined(DEPTH_ONLY) && !defined(WIDE)
    v_custom = v.custom;
    v_custom_local = local;
    v_custom_uv = v.uv;
#endif
    return v.normal;
}
