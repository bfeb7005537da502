// A mesh's colour and cover, which its picture and its shadow share.
#include "include/material.glsl"
#include "include/table.glsl"

uniform usampler2D u_looks;
flat in int v_record;  // Where the object's texels start, as meshes/instances.py lays them out.
#ifdef VERTEX_COLORS
in vec4 v_color;
#endif
#ifdef COLOR_MAP
in vec4 v_uv;
uniform sampler2D u_color_map;
#endif

// The alpha is 0 where a mask cuts the surface away.
vec4 mesh_color() {
    vec4 color = u_base_color;
#ifdef VERTEX_COLORS
    color *= v_color;
#endif
#ifdef COLOR_MAP
    color *= read_map(u_color_map, u_mappings[0], v_uv);
#endif
#if defined(MULTISAMPLE) && defined(CUTOUT)
    // The share of the pixel that lies inside the mask's edge.
    float kept = clamp((color.a - u_cutoff + 1e-6) / max(fwidth(color.a), 1e-6) + 0.5, 0.0, 1.0);
    // In whole samples, as drivers round or dither the rest in ways of their own.
    kept = u_cutoff > 0.0 ? round(kept * 4.0) / 4.0 : 1.0;
#else
    float kept = step(u_cutoff, color.a);
#endif
    return vec4(color.rgb, u_blended > 0.5 ? color.a : kept) * table_floats(u_looks, v_record);
}
