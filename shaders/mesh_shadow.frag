#version 330 core
#ifdef CUTOUT
#include "include/mesh_color.glsl"
#include "include/layer_maps.glsl"

#ifdef METAL_MAP
uniform sampler2D u_metal_rough_map;
#endif

// The share of light that glass lets through, whatever its tint.
float transmitted() {
#if defined(LAYERS) && defined(GLASS)
    float metallic = table_floats(u_looks, v_record + 2).x;
    if (metallic < 0.0) metallic = u_metallic;
#ifdef METAL_MAP
    metallic *= read_map(u_metal_rough_map, u_mappings[1], v_uv).b;
#endif
    return u_transmission * layer_map(TRANSMISSION_MAP).r * (1.0 - metallic);
#else
    return 0.0;
#endif
}
#endif
#ifdef WIDE
noperspective in vec2 v_corner;
#endif

void main() {
#ifdef WIDE
    if (dot(v_corner, v_corner) > 1.0) discard;
#endif
#ifdef CUTOUT
    if (mesh_color().a < 0.5) discard;
    if (transmitted() > 0.5) discard;
#endif
}
