// glTF's metallic-roughness model, under the scene's lights and sky. Compile it with `context.defines`.
#include "include/output.glsl"
#include "include/table.glsl"

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 smooth_normal;  // Before any normal map: shadows are offset along it.
    vec3 color;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emission;
};

// What a material adds to that model. Only one that is compiled with LAYERS changes these.
struct Layers {
    vec3 f0;  // What the part that is not metal reflects head on, and then at a grazing angle.
    float f90;
    float transmission;
    vec3 sheen;
    float sheen_roughness;
    float coat;
    float coat_roughness;
    vec3 coat_normal;
};

Layers layers = Layers(vec3(0.04), 1.0, 0.0, vec3(0.0), 1.0, 0.0, 1.0, vec3(0.0));

float brightest(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

#ifndef NO_LIGHT
#include "include/panorama.glsl"
#ifdef INDIRECT
#include "include/indirect.glsl"
#endif
#ifdef SHADOWS
#include "include/shadows.glsl"
#endif

struct Light {
    vec4 position;  // w: 0 for a directional light.
    vec4 color;  // Exposed. w: the range.
    vec4 back;
    vec4 cone_and_tiles;  // The cone's scale and offset; the first shadow tile and how many.
};

layout(std140) uniform Lights {
    float u_sky_strength;
    float u_sky_turn;
    float u_light_count;
    float u_shadow_taps;
    Light u_lights[128];  // The first is the sun, which is black if there is none.
    uvec4 u_light_cells[256];  // For each of 16 x 16 parts of the picture, a bit for each light that reaches it.
};

uniform sampler3D u_environment;
uniform sampler2D u_split_sum;

vec3 sky_light(vec3 direction, float roughness) {
    vec3 place = vec3(panorama_uv(direction, u_sky_turn), (roughness * 10.0 + 0.5) / 11.0);
    return textureLod(u_environment, place, 0.0).rgb * u_sky_strength;
}

// D * V: the GGX distribution, and Smith's height-correlated visibility.
float microfacets(float alpha, float nl, float nv, float nh) {
    float alpha2 = alpha * alpha;
    float spread = (1.0 - nh * nh) + nh * nh * alpha2;
    float masking = nl * sqrt(nv * nv * (1.0 - alpha2) + alpha2) + nv * sqrt(nl * nl * (1.0 - alpha2) + alpha2);
    return alpha2 / (PI * spread * spread) * 0.5 / max(masking, 1e-6);
}

// How a surface is seen, which is the same for every light.
struct Sight {
    vec3 to_eye;
    float nv;
    vec2 response;  // Under an even sky, one bounce off the facets gives f0 * x + y.
};

#ifdef CUSTOM_LIGHT
// In custom/fragment.glsl.
vec3 custom_light(vec3 to_light);
#endif

#ifdef LAYERS
#include "include/layers.glsl"
#endif

// What one lux from `to_light` sends to the eye.
vec3 reflected(Surface surface, Sight sight, vec3 to_light) {
#ifdef CUSTOM_LIGHT
    return custom_light(to_light) / PI;
#endif
    float nl = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    vec3 halfway = unit_or(to_light + sight.to_eye, surface.normal);
    float nh = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float grazing = 1.0 - clamp(dot(sight.to_eye, halfway), 0.0, 1.0);
    float schlick = grazing * grazing * grazing * grazing * grazing;
    vec3 f0 = mix(layers.f0, surface.color, surface.metallic);
    vec3 fresnel = mix(f0, vec3(mix(layers.f90, 1.0, surface.metallic)), schlick);
    vec3 specular = fresnel * microfacets(surface.roughness * surface.roughness, nl, sight.nv, nh);
    // Turquin: give back what bounces between facets more than once.
    specular *= 1.0 + f0 * (1.0 / (sight.response.x + sight.response.y) - 1.0);
    float scattered = (1.0 - mix(brightest(layers.f0), layers.f90, schlick)) * (1.0 - layers.transmission);
    vec3 total = nl * (specular + surface.color * ((1.0 - surface.metallic) * scattered / PI));
#ifdef LAYERS
    total = with_layers(total, surface, sight, to_light);
#endif
    return total;
}

vec3 sunlight(Surface surface, Sight sight) {
    Light sun = u_lights[0];
#if defined(BRANCHES) && !defined(LAYERS) && !defined(CUSTOM_LIGHT)
    if (dot(surface.normal, sun.back.xyz) <= 0.0) return vec3(0.0);
#endif
    vec3 light = sun.color.rgb * reflected(surface, sight, sun.back.xyz);
#ifdef SHADOWS
    int cascades = int(sun.cone_and_tiles.w);
    light *= sun_let_through(cascades, int(u_shadow_taps), surface.position, surface.smooth_normal, sun.back.xyz);
#endif
    return light;
}

vec3 other_light(Light other, Surface surface, Sight sight) {
    vec3 to_light = other.back.xyz;
    vec3 light = other.color.rgb;
    float away = 0.0;
    if (other.position.w > 0.5) {
        away = max(distance(other.position.xyz, surface.position), 1e-4);
        to_light = (other.position.xyz - surface.position) / away;
        float part = away * away / (other.color.w * other.color.w);
        float cone = clamp(dot(other.back.xyz, to_light) * other.cone_and_tiles.x + other.cone_and_tiles.y, 0.0, 1.0);
        light *= cone * cone * clamp(1.0 - part * part, 0.0, 1.0) / (away * away);
    }
#ifdef BRANCHES
    if (light == vec3(0.0)) return light;
#endif
    light *= reflected(surface, sight, to_light);
#if defined(SHADOWS) && defined(MORE_SHADOWS)
    ivec2 tiles = ivec2(other.cone_and_tiles.zw);
    if (tiles.y > 0 && light != vec3(0.0)) {
        light *= other_let_through(tiles, int(u_shadow_taps), surface.position, surface.smooth_normal, to_light, away);
    }
#endif
    return light;
}

vec3 direct_light(Surface surface, Sight sight) {
    vec3 total = sunlight(surface, sight);
#ifdef MORE_LIGHTS
    ivec2 cell = min(ivec2(gl_FragCoord.xy / u_size * 16.0), ivec2(15));
    uvec4 reaching = u_light_cells[cell.y * 16 + cell.x];
    for (int index = 1; index < int(u_light_count); index++) {
        uint bits = reaching[index >> 5] >> uint(index & 31);
        if (bits == 0u) {
            index |= 31;
        } else {
            // On to the lowest bit that is set, by the exponent of it as a float.
            index += (floatBitsToInt(float(bits & (~bits + 1u))) >> 23) - 127;
            total += other_light(u_lights[index & 127], surface, sight);
        }
    }
#endif
    return total;
}

// Fdez-Aguera: the part of an even sky that the facets reflect, after any number of bounces.
vec3 specular_albedo(vec3 f0, vec2 response) {
    vec3 mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * response.x + response.y) / (1.0 - (1.0 - response.x - response.y) * mean_fresnel);
}

// Likewise for the part that is not metal. `f90` scales the whole of its curve.
vec3 dielectric_albedo(vec2 response) {
    return specular_albedo(layers.f0 / max(layers.f90, 1e-6), response) * layers.f90;
}

// Jimenez: a crevice in a bright surface lights itself.
vec3 with_bounces(float open, vec3 albedo) {
    vec3 fitted = ((2.0404 * albedo - 0.3324) * open + (0.6417 - 4.7951 * albedo)) * open + (2.7552 * albedo + 0.6903);
    return open * max(fitted, 1.0);
}

#ifdef REFLECTIONS
#include "include/reflections.glsl"
#endif

vec3 ambient_light(Surface surface, Sight sight) {
    vec3 coat = dielectric_albedo(sight.response);
    vec3 specular = mix(coat, specular_albedo(surface.color, sight.response), surface.metallic);
    vec3 diffuse = surface.color * (1.0 - surface.metallic);
    // A rough lobe leans from the mirror direction towards the normal.
    float alpha = surface.roughness * surface.roughness;
    vec3 lobe = unit_or(mix(reflect(-sight.to_eye, surface.normal), surface.normal, alpha * alpha), surface.normal);
    // Lagarde: occlusion hides less of a sharp reflection seen head on.
    float open = pow(sight.nv + surface.occlusion, exp2(-16.0 * surface.roughness - 1.0)) - 1.0 + surface.occlusion;
    specular *= with_bounces(clamp(open, 0.0, 1.0), mix(layers.f0, surface.color, surface.metallic));
    diffuse *= (1.0 - brightest(coat)) * (1.0 - layers.transmission) * with_bounces(surface.occlusion, diffuse);
    vec3 mirrored = sky_light(lobe, surface.roughness);
#ifdef INDIRECT
    // One lookup serves both terms: a metal has no diffuse light, and anything else reflects little.
    vec3 facing = unit_or(mix(surface.normal, lobe, surface.metallic), surface.normal);
    vec3 open_sky = sky_light(facing, 1.0);
    vec4 around = indirect_light(surface.position, surface.smooth_normal, facing, open_sky);
    vec3 scattered = around.rgb;
    // The sky's detail shows as far as the sky is open. On open ground, a wall has half of it.
    float share = min(around.a / (0.5 + 0.5 * max(facing.y, 0.0)), 1.0);
    mirrored = max(scattered + (mirrored - open_sky) * share, 0.0);
#else
    vec3 scattered = sky_light(surface.normal, 1.0);
#endif
#ifdef REFLECTIONS
    mirrored = surroundings(surface, sight.to_eye, mirrored);
#endif
    return mirrored * specular + scattered * diffuse;
}

#ifdef LAYERS
#include "include/layered_surface.glsl"
#endif

// Exposed light towards the eye.
vec3 shade(Surface surface) {
    vec3 to_eye = towards_eye(surface.position);
    float nv = clamp(dot(surface.normal, to_eye), 1e-4, 1.0);
    // Where the normal turns quickly from pixel to pixel, a sharp highlight would sparkle.
    vec3 turning = max(abs(dFdx(surface.smooth_normal)), abs(dFdy(surface.smooth_normal)));
    surface.roughness = min(max(surface.roughness, 0.045) + max(max(turning.x, turning.y), turning.z), 1.0);
    Sight sight = Sight(to_eye, nv, textureLod(u_split_sum, (vec2(nv, surface.roughness) * 31.0 + 0.5) / 32.0, 0.0).xy);
#ifdef LAYERS
    layers.coat_roughness = min(max(layers.coat_roughness, 0.045) + brightest(turning), 1.0);
    vec3 ambient = layered_ambient_light(surface, sight);
    surface.emission *= 1.0 - coat_share(sight);
#else
    vec3 ambient = ambient_light(surface, sight);
#endif
    // A mirror shows what is round it, however narrow its corner.
    ambient_part = ambient * mix(1.0, smoothstep(0.0, 0.6, surface.roughness), surface.metallic);
    return direct_light(surface, sight) + ambient + surface.emission * u_exposure;
}
#else
vec3 shade(Surface surface) {
    return surface.color + surface.emission;
}
#endif

void write_lit(Surface surface, float alpha, uvec2 id) {
    write_fragment(vec4(shade(surface), alpha), 0.0, surface.position, surface.normal, id);
}
