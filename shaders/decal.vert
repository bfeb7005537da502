#version 330 core
// One box a decal, as a strip of 14 corners. decals/render.py lays out the attributes.
#include "include/eye.glsl"

layout(location = 0) in vec4 a_x;  // The rows of the matrix from a cube of side 1 to the camera's surroundings.
layout(location = 1) in vec4 a_y;
layout(location = 2) in vec4 a_z;
layout(location = 3) in vec4 a_color;
layout(location = 4) in vec3 a_fades;
layout(location = 5) in vec3 a_finish;
layout(location = 6) in uvec4 a_ids;

flat out mat3 v_into_box;
flat out vec3 v_centre;
flat out vec4 v_color;
flat out vec3 v_fades;
flat out vec3 v_finish;
flat out uvec4 v_ids;

void main() {
    mat3 axes = transpose(mat3(a_x.xyz, a_y.xyz, a_z.xyz));
    vec3 corner = vec3((ivec3(0x287A, 0x02AF, 0x31E3) >> gl_VertexID) & 1) - 0.5;
    v_into_box = inverse(axes);
    v_centre = vec3(a_x.w, a_y.w, a_z.w);
    v_color = a_color;
    v_fades = a_fades;
    v_finish = a_finish;
    v_ids = a_ids;
    // A mirrored box is turned inside out, and so is the opposite corner of each.
    gl_Position = to_clip(v_centre + axes * corner * sign(determinant(axes)));
}
