#version 330 core
// The inside of a mesh that a user's function has blown up, in a plain colour.
#include "include/output.glsl"
#include "include/table.glsl"

uniform usampler2D u_looks;
flat in int v_record;
in vec3 v_position;
in vec4 v_custom;

void main() {
    if (v_custom.a < 0.5) discard;
    write_unlit(vec4(v_custom.rgb, 1.0), v_position, towards_eye(v_position), table_words(u_looks, v_record + 2).zw);
}
