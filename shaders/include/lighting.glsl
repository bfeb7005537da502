// glTF's metallic-roughness model, under the scene's lights and sky. Compile it with `drawing.defines`.
#include "include/output.glsl"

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

#ifndef NO_LIGHT
#include "include/panorama.glsl"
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

// Fdez-Aguera: light that bounces between facets several times, which one bounce alone would lose.
vec3 rebounds(vec3 f0, vec2 response) {
    float lost = 1.0 - response.x - response.y;
    vec3 mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * response.x + response.y) * mean_fresnel * lost / (1.0 - lost * mean_fresnel);
}

// What one lux from `to_light` sends to the eye.
vec3 reflected(Surface surface, vec3 to_light, vec3 to_eye, float nv) {
    float nl = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    vec3 halfway = unit_or(to_light + to_eye, surface.normal);
    float nh = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float grazing = 1.0 - clamp(dot(to_eye, halfway), 0.0, 1.0);
    vec3 f0 = mix(vec3(0.04), surface.color, surface.metallic);
    vec3 fresnel = mix(f0, vec3(1.0), grazing * grazing * grazing * grazing * grazing);
    vec3 diffuse = surface.color * (1.0 - surface.metallic) / PI;
    return nl * (diffuse + fresnel * microfacets(surface.roughness * surface.roughness, nl, nv, nh));
}

vec3 sunlight(Surface surface, vec3 to_eye, float nv) {
    Light sun = u_lights[0];
    vec3 light = sun.color.rgb * reflected(surface, sun.back.xyz, to_eye, nv);
#ifdef SHADOWS
    int cascades = int(sun.cone_and_tiles.w);
    light *= sun_let_through(cascades, int(u_shadow_taps), surface.position, surface.smooth_normal, sun.back.xyz);
#endif
    return light;
}

vec3 other_light(Light other, Surface surface, vec3 to_eye, float nv) {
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
    light *= reflected(surface, to_light, to_eye, nv);
#if defined(SHADOWS) && defined(MORE_SHADOWS)
    ivec2 tiles = ivec2(other.cone_and_tiles.zw);
    if (tiles.y > 0 && light != vec3(0.0)) {
        light *= other_let_through(tiles, int(u_shadow_taps), surface.position, surface.smooth_normal, to_light, away);
    }
#endif
    return light;
}

vec3 direct_light(Surface surface, vec3 to_eye, float nv) {
    vec3 total = sunlight(surface, to_eye, nv);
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
            total += other_light(u_lights[index & 127], surface, to_eye, nv);
        }
    }
#endif
    return total;
}

vec3 ambient_light(Surface surface, vec3 to_eye, float nv) {
    float roughness = surface.roughness;
    vec2 response = textureLod(u_split_sum, vec2(nv, roughness), 0.0).xy;
    vec3 f0 = mix(vec3(0.04), surface.color, surface.metallic);
    vec3 mirrored = f0 * response.x + response.y;
    vec3 scattered = mix(rebounds(vec3(0.04), response), rebounds(surface.color, response), surface.metallic);
    vec3 entering = 1.0 - (0.04 * response.x + response.y) - rebounds(vec3(0.04), response);
    // A rough lobe leans from the mirror direction towards the normal.
    float alpha = roughness * roughness;
    vec3 lobe = unit_or(mix(reflect(-to_eye, surface.normal), surface.normal, alpha * alpha), surface.normal);
    // Lagarde: occlusion hides less of a sharp reflection seen head on.
    float open = clamp(pow(nv + surface.occlusion, exp2(-16.0 * roughness - 1.0)) - 1.0 + surface.occlusion, 0.0, 1.0);
    vec3 diffuse = surface.color * (1.0 - surface.metallic) * entering * surface.occlusion;
    return sky_light(lobe, roughness) * mirrored * open + sky_light(surface.normal, 1.0) * (scattered * open + diffuse);
}

// Exposed light towards the eye.
vec3 shade(Surface surface) {
    vec3 to_eye = towards_eye(surface.position);
    float nv = clamp(dot(surface.normal, to_eye), 1e-4, 1.0);
    // Where the normal turns quickly from pixel to pixel, a sharp highlight would sparkle.
    vec3 turning = max(abs(dFdx(surface.smooth_normal)), abs(dFdy(surface.smooth_normal)));
    surface.roughness = min(max(surface.roughness, 0.0525) + max(max(turning.x, turning.y), turning.z), 1.0);
    return direct_light(surface, to_eye, nv) + ambient_light(surface, to_eye, nv) + surface.emission * u_exposure;
}
#else
vec3 shade(Surface surface) {
    return surface.color + surface.emission;
}
#endif

void write_lit(Surface surface, float alpha, uvec2 id) {
    write_fragment(vec4(shade(surface), alpha), 0.0, surface.position, surface.normal, id);
}
