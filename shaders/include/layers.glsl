// glTF's specular, IOR, clearcoat and sheen, as layers over lighting.glsl's surface. Part of that file.

// Estevez and Kulla's "Charlie" fibres, with Neubelt and Pettineo's visibility.
float fibres(float roughness, float nl, float nv, float nh) {
    float sharpness = 1.0 / (roughness * roughness);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - nh * nh, 1e-4), sharpness * 0.5) / (2.0 * PI);
    return distribution * min(0.25 / (nl + nv - nl * nv), 1.0);
}

// The part of an even sky that white fibres reflect: a fit to the integral of the above.
float sheen_albedo(float roughness, float nv) {
    vec3 powers = vec3(1.0, roughness, 1.0 / roughness);
    vec3 terms = powers * mat3(0.3317, -1.1461, 0.0310, -1.9627, 1.8961, -0.6563, 1.5018, -1.1859, -0.7595);
    return min(exp(terms.x + (terms.y + terms.z * nv) * nv), 1.0);
}

// What the clearcoat reflects, and so keeps from all that is under it.
float coat_share(Sight sight) {
#ifdef CLEARCOAT
    float grazing = 1.0 - clamp(dot(layers.coat_normal, sight.to_eye), 0.0, 1.0);
    return layers.coat * (0.04 + 0.96 * grazing * grazing * grazing * grazing * grazing);
#else
    return 0.0;
#endif
}

// What gets through the sheen and the clearcoat.
float under_layers(Sight sight) {
    float through = 1.0 - coat_share(sight);
#ifdef SHEEN
    through *= 1.0 - brightest(layers.sheen) * sheen_albedo(layers.sheen_roughness, sight.nv);
#endif
    return through;
}

// `base` is what the surface under the layers sends to the eye, of one lux from `to_light`.
vec3 with_layers(vec3 base, Surface surface, Sight sight, vec3 to_light) {
    vec3 total = base * under_layers(sight);
    vec3 halfway = unit_or(to_light + sight.to_eye, surface.normal);
#ifdef SHEEN
    float nl = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    float sheen = nl * fibres(layers.sheen_roughness, nl, sight.nv, clamp(dot(surface.normal, halfway), 0.0, 1.0));
    total += layers.sheen * (sheen * (1.0 - coat_share(sight)));
#endif
#ifdef CLEARCOAT
    vec3 cosines = clamp(layers.coat_normal * mat3(to_light, sight.to_eye, halfway), 0.0, 1.0);
    float alpha = layers.coat_roughness * layers.coat_roughness;
    total += coat_share(sight) * cosines.x * microfacets(alpha, cosines.x, max(cosines.y, 1e-4), cosines.z);
#endif
    return total;
}
