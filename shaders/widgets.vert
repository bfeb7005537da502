#version 330 core
// One quad a mark, in pixels from the top left of the view. widget_pass.py writes the records.
#include "include/table.glsl"

uniform usampler2D u_quads;
uniform int u_first;
uniform vec2 u_view_size;

out vec2 v_pixel;
flat out vec4 v_box;
flat out vec4 v_clip;
flat out vec4 v_color;
flat out vec4 v_rim;
flat out vec4 v_form;    // Corner radius, rim width, blur and kind.
flat out vec4 v_region;  // Of the image, from 0 to 1, or of the letters' atlas, in texels.
flat out vec4 v_edges;   // A nine-slice image's edges, from 0 to 1.
flat out vec4 v_drawn;   // Those edges in pixels. With no image, x is the shading.

vec4 part(int index) {
    return table_floats(u_quads, (u_first + gl_InstanceID) * 8 + index);
}

void main() {
    v_box = part(0);
    v_clip = part(1);
    v_color = part(2);
    v_rim = part(3);
    v_form = part(4);
    v_region = part(5);
    v_edges = part(6);
    v_drawn = part(7);
    vec2 corner = mix(v_box.xy - v_form.z, v_box.zw + v_form.z, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    v_pixel = clamp(corner, vec2(0.0), u_view_size);
    gl_Position = vec4((v_pixel / u_view_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
