#version 330 core
#include "include/eye.glsl"
#include "include/material.glsl"
#include "include/table.glsl"

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_tangent;
layout(location = 3) in vec2 a_uv0;
layout(location = 4) in vec2 a_uv1;
layout(location = 5) in vec4 a_color;
layout(location = 6) in vec4 a_joints;
layout(location = 7) in vec4 a_weights;
layout(location = 8) in int a_slot;
layout(location = 9) in vec3 a_projection;

uniform usampler2D u_placements;
uniform usampler2D u_looks;

#ifdef WIDE
// mesh.geom stands between this and the fragment shader.
#define v_record g_record
#define v_color g_color
#define v_uv g_uv
#define v_position g_position
#define v_normal g_normal
#define v_tangent g_tangent
out float g_radius;
#endif

// Each output costs time at every triangle, so a fragment looks up for itself what is the same all over its object.
#if !defined(DEPTH_ONLY) || defined(CUTOUT) || defined(WIDE)
flat out int v_record;
#endif
#ifdef VERTEX_COLORS
out vec4 v_color;
#endif
#ifdef COLOR_MAP
out vec4 v_uv;
#endif
#ifndef DEPTH_ONLY
out vec3 v_position;
out vec3 v_normal;
#ifdef GLASS
out float v_scale;
#endif
#endif
#ifdef DETAIL_MAPS
out vec4 v_tangent;
#endif

// The columns of a mat3x4 here are the rows of the world matrix.
mat3x4 matrix_at(usampler2D table, int texel) {
    return mat3x4(table_floats(table, texel), table_floats(table, texel + 1), table_floats(table, texel + 2));
}

#ifdef DEFORMED
uniform usampler2D u_poses;
uniform usampler2D u_morphs;

void morph(int first_weight, inout vec3 position, inout vec3 normal) {
    for (int target = 0; target < int(u_target_count); target++) {
        float weight = table_floats(u_poses, first_weight + target).x;
        if (weight != 0.0) {
            int texel = (target * int(u_vertex_count) + gl_VertexID) * 2;
            position += weight * table_floats(u_morphs, texel).xyz;
            normal += weight * table_floats(u_morphs, texel + 1).xyz;
        }
    }
}

mat3x4 skin(int first_joint) {
    vec4 weights = a_weights / max(dot(a_weights, vec4(1.0)), 1e-9);
    mat3x4 blended = mat3x4(0.0);
    for (int each = 0; each < 4; each++) {
        if (weights[each] > 0.0) blended += weights[each] * matrix_at(u_poses, first_joint + int(a_joints[each]) * 3);
    }
    return blended;
}
#endif

#if defined(WORLD_MAPPING) || defined(CUSTOM_PROJECTED)
// As assets/world_mapping.py does it.
vec2 projected(vec3 point, mat3 axes) {
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    vec3 normal = unit_or(cofactors * a_projection, vec3(0.0, 1.0, 0.0)) * sign(dot(axes[0], cofactors[0]));
    vec3 across = length(normal.xz) > 1e-3 ? normalize(vec3(normal.z, 0.0, -normal.x)) : vec3(1.0, 0.0, 0.0);
    return vec2(dot(point, across), dot(point, cross(across, normal))) * length(a_projection);
}
#endif

#ifdef CUSTOM
// In custom/vertex.glsl. Returns the normal.
vec3 customize_vertex(inout vec3 position, vec3 local, vec3 normal, mat3 axes, vec3 origin);
#endif

void main() {
    int record = a_slot * 4;
    mat3x4 matrix = matrix_at(u_placements, record);
    ivec3 cell = ivec3(table_words(u_placements, record + 3).xyz);
    vec3 origin = from_cell(cell, vec3(matrix[0].w, matrix[1].w, matrix[2].w));
    vec3 position = a_position;
    vec3 normal = u_has_normals > 0.5 ? a_normal : vec3(0.0);
#ifdef DEFORMED
    ivec2 starts = ivec2(table_words(u_looks, record + 3).xy);
    morph(starts.y, position, normal);
    if (u_has_joints > 0.5 && starts.x >= 0) {
        matrix = skin(starts.x);
        origin += vec3(matrix[0].w, matrix[1].w, matrix[2].w);
    }
#endif
    mat3 axes = transpose(mat3(matrix));
    vec3 local = position;
    position = axes * position + origin;
#ifdef CUSTOM
    vec3 custom_normal = customize_vertex(position, local, normal, axes, origin);
#endif
    gl_Position = to_clip(position);

#ifdef WIDE
    vec2 sizes = table_floats(u_looks, record + 3).zw;
#ifdef LINES
    g_radius = sizes.y / 2.0;
#else
    g_radius = sizes.x / 2.0;
#endif
    if (g_radius < 0.0) g_radius *= max(length(axes[0]), max(length(axes[1]), length(axes[2])));
#endif
#if !defined(DEPTH_ONLY) || defined(CUTOUT) || defined(WIDE)
    v_record = record;
#endif
#ifdef VERTEX_COLORS
    v_color = a_color;
#endif
#ifdef WORLD_MAPPING
    v_uv = projected(axes * a_position + vec3(cell) * CELL + vec3(matrix[0].w, matrix[1].w, matrix[2].w), axes).xyxy;
#elif defined(COLOR_MAP)
    v_uv = vec4(a_uv0, a_uv1);
#endif
#ifndef DEPTH_ONLY
    // Cofactors carry normals through any scale or shear, and need no inverse.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_position = position;
#ifdef GLASS
    float volume = abs(dot(axes[0], cofactors[0]));
    float area = length(cofactors * unit_or(normal, vec3(0.0)));
    v_scale = area > 0.0 ? volume / area : pow(volume, 1.0 / 3.0);
#endif
    v_normal = unit_or(cofactors * normal, vec3(0.0)) * (handedness * u_has_normals);
#ifdef CUSTOM
    v_normal = custom_normal;
#endif
#endif
#ifdef DETAIL_MAPS
    v_tangent = vec4(unit_or(axes * a_tangent.xyz, vec3(0.0)), a_tangent.w * handedness);
#endif
}
