#version 330 core
#include "include/lighting.glsl"
#include "include/mesh_color.glsl"
#include "include/layer_maps.glsl"
#include "include/behind.glsl"
#if defined(LAYERS) && defined(GLASS) && !defined(NO_LIGHT)
#include "include/glass.glsl"
#endif
#if defined(PEEL) || defined(SLAB)
#include "include/peeling.glsl"
#endif

in vec3 v_position;
in vec3 v_normal;
#ifdef WIDE
noperspective in vec2 v_corner;
#endif

#ifdef DETAIL_MAPS
in vec4 v_tangent;
uniform sampler2D u_metal_rough_map;
uniform sampler2D u_normal_map;
uniform sampler2D u_occlusion_map;
uniform sampler2D u_emissive_map;

// `normal` is that of the front, whichever side is seen.
vec3 bumped(vec3 normal, Mapping mapping, vec3 texel, float strength) {
    // With no tangents, the ways in which u and v grow are found from the neighbouring pixels. A map's up is -v.
    vec2 uv = mapped(mapping, v_uv);
    vec3 along_x = cross(dFdy(v_position), normal);
    vec3 along_y = cross(normal, dFdx(v_position));
    vec3 tangent = along_x * dFdx(uv.x) + along_y * dFdy(uv.x);
    vec3 bitangent = -(along_x * dFdx(uv.y) + along_y * dFdy(uv.y));
    float scale = sign(dot(dFdx(v_position), along_x))
        * inversesqrt(max(max(dot(tangent, tangent), dot(bitangent, bitangent)), 1e-36));
    tangent *= scale;
    bitangent *= scale;
    if (u_has_tangents > 0.5) {
        tangent = unit_or(v_tangent.xyz, tangent);
        bitangent = unit_or(cross(normal, tangent) * v_tangent.w, bitangent);
    }
    vec3 bump = texel * 2.0 - 1.0;
    bump.xy *= strength;
    return mapping.flags.w > 0.5 ? unit_or(mat3(tangent, bitangent, normal) * bump, normal) : normal;
}
#endif

#ifdef CUSTOM
// In custom/fragment.glsl.
void customize_surface(inout Surface surface, inout vec4 color, inout vec3 glow);
#endif

#ifdef LAYERS
void read_layers(vec3 front, float side) {
    float head_on = (u_ior - 1.0) / (u_ior + 1.0);
    layers.f90 = u_specular.a * layer_map(SPECULAR_MAP).a;
    vec3 tint = from_srgb(layer_map(SPECULAR_COLOR_MAP).rgb);
    layers.f0 = min(head_on * head_on * u_specular.rgb * tint, 1.0) * layers.f90;
    layers.transmission = u_transmission * layer_map(TRANSMISSION_MAP).r;
    layers.sheen = u_sheen.rgb * from_srgb(layer_map(SHEEN_COLOR_MAP).rgb);
    layers.sheen_roughness = max(u_sheen.a * layer_map(SHEEN_ROUGHNESS_MAP).a, 0.07);
    layers.coat = u_coat.x * layer_map(COAT_MAP).r;
    layers.coat_roughness = u_coat.y * layer_map(COAT_ROUGHNESS_MAP).g;
#ifdef DETAIL_MAPS
    front = bumped(front, u_layer_mappings[COAT_NORMAL_MAP], layer_map(COAT_NORMAL_MAP).xyz, u_coat.z);
#endif
    layers.coat_normal = front * side;
}
#endif

void main() {
#ifdef SLAB
    if (is_quad_outside_slab()) discard;
#endif
    vec4 color = mesh_color();
    vec4 glow = table_floats(u_looks, v_record + 1);  // The object's own, and what multiplies the material's.
    uvec4 finish_and_id = table_words(u_looks, v_record + 2);
#if defined(REFLECTIONS) && !defined(NO_LIGHT)
    reflector = finish_and_id.zw;
#endif
    vec2 finish = uintBitsToFloat(finish_and_id.xy);
    finish = mix(finish, vec2(u_metallic, u_roughness), lessThan(finish, vec2(0.0)));
    vec3 to_eye = towards_eye(v_position);
    vec3 facet = unit_or(cross(dFdx(v_position), dFdy(v_position)), to_eye);
    float side = gl_FrontFacing || u_triangles < 0.5 ? 1.0 : -1.0;
    vec3 front = unit_or(v_normal, u_triangles > 0.5 ? facet * side : to_eye);
    Surface surface = Surface(
        v_position, front * side, front * side, color.rgb, finish.x, finish.y, 1.0, u_emission.rgb * glow.w
    );
#ifdef DETAIL_MAPS
    vec4 mapped_finish = read_map(u_metal_rough_map, u_mappings[1], v_uv);
    surface.metallic *= mapped_finish.b;
    surface.roughness *= mapped_finish.g;
    vec3 bump = read_map(u_normal_map, u_mappings[2], v_uv).xyz;
    surface.normal = bumped(front, u_mappings[2], bump, u_normal_scale) * side;
    surface.occlusion = max(mix(1.0, read_map(u_occlusion_map, u_mappings[3], v_uv).r, u_occlusion_strength), 0.0);
    surface.emission *= read_map(u_emissive_map, u_mappings[4], v_uv).rgb;
#endif
    surface.emission += glow.rgb;
#ifdef LAYERS
    read_layers(front, side);
    // With no light there is nothing to refract, so glass is only faded.
    if (u_mode == MODE_UNLIT) color.a *= 1.0 - 0.75 * layers.transmission * (1.0 - surface.metallic);
#endif
#ifdef CUSTOM
    customize_surface(surface, color, glow.rgb);
#endif
#if defined(MULTISAMPLE) && defined(INDIRECT)
    // Where a floor runs under a wall, the pixel's centre may lie behind the wall while one of its samples shows.
    // So it is lit no further off than its nearest sample can be.
    float nearer = 0.4 * fwidth(dot(v_position, u_forward)) / max(-dot(to_eye, u_forward), 0.1);
    surface.position += to_eye * min(nearer, 0.5 * length(v_position));
#endif
    vec3 light = u_unlit > 0.5 ? color.rgb + glow.rgb : shade(surface);
#if defined(LAYERS) && defined(GLASS) && !defined(NO_LIGHT)
    float way = u_thickness * layer_map(THICKNESS_MAP).g * v_scale;
#endif
#ifdef PEEL
    vec4 peeled = next_layer();
#elif defined(SLAB)
    if (!is_in_slab()) discard;
#endif
#ifdef WIDE
    if (dot(v_corner, v_corner) > 1.0) discard;
#endif
#ifdef CUTOUT
    if (color.a < 0.002) discard;
#else
    color.a = 1.0;
#endif
#if defined(MULTISAMPLE) && defined(CUTOUT)
    // Where nothing is blended, alpha picks the samples to cover, and each of those gets the whole colour.
    float cover = color.a;
    if (u_blended < 0.5 && table_floats(u_looks, v_record).a >= 1.0) color.a = 1.0;
#endif
    write_fragment(vec4(light, color.a), u_unlit, v_position, surface.normal, finish_and_id.zw);
#if defined(MULTISAMPLE) && defined(CUTOUT)
    o_light.a = cover;
#endif
#if defined(LAYERS) && defined(GLASS) && !defined(NO_LIGHT)
    write_glass(surface, light, color.a, way, finish_and_id.zw);
#endif
#ifdef PEEL
    o_light = peeled;
#endif
}
