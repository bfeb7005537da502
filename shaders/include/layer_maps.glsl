// The maps of glass, specular, clearcoat and sheen, which share one array texture. See meshes/layers.py.
#include "include/mesh_color.glsl"

const int TRANSMISSION_MAP = 0;
const int THICKNESS_MAP = 1;
const int SPECULAR_MAP = 2;
const int SPECULAR_COLOR_MAP = 3;
const int COAT_MAP = 4;
const int COAT_ROUGHNESS_MAP = 5;
const int COAT_NORMAL_MAP = 6;
const int SHEEN_COLOR_MAP = 7;
const int SHEEN_ROUGHNESS_MAP = 8;

#if defined(LAYERS) && defined(LAYER_MAPS)
uniform sampler2DArray u_layer_maps;

// White where the material has no such map.
vec4 layer_map(int which) {
    Mapping mapping = u_layer_mappings[which];
    if (mapping.flags.w < 0.5) return vec4(1.0);
    vec2 uv = mapped(mapping, v_uv);
    // The image's own size. A negative width means unsmoothed pixels, and a negative height no mipmaps.
    vec2 size = abs(vec2(mapping.across.w, mapping.down.w));
    float spread = mapping.down.w > 0.0 ? 1.0 : 0.0;
    vec2 along_x = dFdx(uv) * spread;
    vec2 along_y = dFdy(uv) * spread;
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(mapping.flags.xy, vec2(1.0)));
    vec2 margin = min(max(1.0 / size, 2.0 * max(abs(along_x), abs(along_y))) * 0.5, 0.5);
    uv = mix(uv, clamp(uv, margin, 1.0 - margin), greaterThan(mapping.flags.xy, vec2(0.5)));
    if (mapping.across.w < 0.0) uv = (floor(uv * size) + 0.5) / size;
    return textureGrad(u_layer_maps, vec3(uv, mapping.flags.w - 1.0), along_x, along_y);
}
#else
vec4 layer_map(int which) {
    return vec4(1.0);
}
#endif
