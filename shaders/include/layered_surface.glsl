// The light of the surroundings on a surface with layers. Part of lighting.glsl.

// Each layer is lit as a plain surface of its own, so it gets whatever light those get.
vec3 layered_ambient_light(Surface surface, Sight sight) {
    vec3 total = ambient_light(surface, sight) * under_layers(sight);
    Layers own = layers;
    surface.metallic = 0.0;
    layers.transmission = 0.0;
#ifdef SHEEN
    layers.f0 = vec3(0.0);
    layers.f90 = 0.0;
    surface.color = own.sheen * (sheen_albedo(own.sheen_roughness, sight.nv) * (1.0 - coat_share(sight)));
    total += ambient_light(surface, sight);
#endif
#ifdef CLEARCOAT
    layers.f0 = vec3(0.04);
    layers.f90 = 1.0;
    surface.color = vec3(0.0);
    surface.normal = own.coat_normal;
    surface.roughness = own.coat_roughness;
    sight.nv = clamp(dot(own.coat_normal, sight.to_eye), 1e-4, 1.0);
    sight.response = textureLod(u_split_sum, (vec2(sight.nv, own.coat_roughness) * 31.0 + 0.5) / 32.0, 0.0).xy;
    total += own.coat * ambient_light(surface, sight);
#endif
    layers = own;
    return total;
}
