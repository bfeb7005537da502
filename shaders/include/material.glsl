// One primitive's material, as meshes/submeshes.py packs it. Flags are 0 or 1.

struct Mapping {
    vec4 across;  // The two rows of the texture's transform.
    vec4 down;
    vec4 flags;  // Mirrored across, mirrored down, on the second UV set, present.
};

layout(std140) uniform Material {
    vec4 u_base_color;
    vec4 u_emission;
    float u_metallic;
    float u_roughness;
    float u_normal_scale;
    float u_occlusion_strength;
    float u_cutoff;
    float u_blended;
    float u_unlit;
    float u_triangles;
    float u_has_normals;
    float u_has_tangents;
    float u_has_joints;
    float u_vertex_count;
    float u_target_count;
    Mapping u_mappings[5];
#ifdef LAYERS
    float u_transmission;
    float u_thickness;
    float u_ior;
    vec4 u_absorption;  // In each metre.
    vec4 u_specular;  // The colour, then the amount.
    vec4 u_sheen;  // The colour, then the roughness.
    vec4 u_coat;  // The amount, the roughness, and the scale of the normal map.
    Mapping u_layer_mappings[9];
#endif
};

vec2 mapped(Mapping mapping, vec4 both_sets) {
    vec3 uv = vec3(mapping.flags.z > 0.5 ? both_sets.zw : both_sets.xy, 1.0);
    return vec2(dot(mapping.across.xyz, uv), dot(mapping.down.xyz, uv));
}

// White where the material has no such map. moderngl cannot ask GL to mirror, so that is done here.
vec4 read_map(sampler2D map, Mapping mapping, vec4 both_sets) {
    if (mapping.flags.w < 0.5) return vec4(1.0);
    vec2 uv = mapped(mapping, both_sets);
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), greaterThan(mapping.flags.xy, vec2(0.5)));
    return texture(map, uv);
}
