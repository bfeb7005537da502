// A mesh's colour and cover, which its picture and its shadow share.
#include "include/material.glsl"

in vec4 v_color;
flat in vec4 v_tint;
#ifdef COLOR_MAP
in vec4 v_uv;
uniform sampler2D u_color_map;
#endif

// The alpha is 0 where a mask cuts the surface away.
vec4 mesh_color() {
    vec4 color = v_color;
#ifdef COLOR_MAP
    color *= read_map(u_color_map, u_mappings[0], v_uv);
#endif
    return vec4(color.rgb, u_blended > 0.5 ? color.a : step(u_cutoff, color.a)) * v_tint;
}
