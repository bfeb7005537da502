// Indirect light, from an octree with an irradiance probe at each corner of a leaf. See render/indirect/field.py.
#include "include/table.glsl"

layout(std140) uniform Probes {
    ivec3 u_probe_cell;  // The camera is at u_probe_cell + u_probe_within, in the finest cells.
    int u_probe_root;  // The side of a root, in those.
    ivec3 u_probe_roots;
    int u_probe_depth_row;
    vec3 u_probe_within;
    float u_probe_finest;  // In metres.
    float u_probe_tolerance;
    float u_probe_scale;
};

uniform usampler2D u_probe_table;
uniform sampler2D u_probe_maps;

// From 0 to 1 over an octahedral map.
vec2 probe_place(vec3 direction) {
    vec3 folded = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z) + 1e-20);
    vec2 below = (1.0 - abs(folded.zx)) * (step(0.0, folded.xz) * 2.0 - 1.0);
    return (folded.y < 0.0 ? below : folded.xz) * 0.5 + 0.5;
}

vec4 probe_map(int tile, int side, int first_row, vec2 place, vec2 texel) {
    int across = 2048 / side;
    int row = int((float(tile) + 0.5) / float(across));
    vec2 corner = vec2((tile - row * across) * side, first_row + row * side) + 0.5;
    return textureLod(u_probe_maps, (corner + place * float(side - 1)) * texel, 0.0);
}

// Whether a probe sees the point at an offset from it. Its map holds 1 / distance in the octahedron's norm.
float probe_sees(int probe, vec3 offset, vec2 texel) {
    vec4 four = probe_map(probe >> 2, 13, u_probe_depth_row, probe_place(offset), texel);
    float times = dot(four, vec4(equal(ivec4(probe & 3), ivec4(0, 1, 2, 3)))) * dot(abs(offset), vec3(1.0));
    float seen = max(1.0 - length(offset) * (1.0 - 1.0 / max(times, 1.0)) / u_probe_tolerance, 0.0);
    // It starts to fade well before that, so that the edge of what a probe sees draws no line.
    return seen * seen * (1.0 - 0.9 * smoothstep(0.4, 1.1, times));
}

// Exposed irradiance over pi towards `facing`, and the share of open sky there. Beyond the grid it is `open_sky`.
vec4 indirect_light(vec3 position, vec3 normal, vec3 facing, vec3 open_sky) {
    vec3 near = clamp(position / u_probe_finest + normal * 0.2 + u_probe_within, -1e9, 1e9);
    ivec3 cell = ivec3(floor(near)) + u_probe_cell;
    vec3 in_roots = (vec3(cell) + fract(near)) / float(u_probe_root);
    vec3 margins = min(in_roots, vec3(u_probe_roots) - in_roots);
    float inside = clamp(min(min(margins.x, margins.y), margins.z) * 2.5, 0.0, 1.0);
    cell = clamp(cell, ivec3(0), u_probe_roots * u_probe_root - 1);

    int side = u_probe_root;
    ivec3 root = ivec3(vec3(cell) / float(side));
    uvec4 node = table_words(u_probe_table, (root.x * u_probe_roots.y + root.y) * u_probe_roots.z + root.z);
    while (node.y == 0u && side > 1) {
        side >>= 1;
        ivec3 upper = min(cell & side, 1);
        node = table_words(u_probe_table, int(node.x) + upper.x + upper.y * 2 + upper.z * 4);
    }

    vec3 within = (vec3(cell & (side - 1)) + fract(near)) / float(side);
    vec2 place = probe_place(facing);
    vec2 texel = 1.0 / vec2(textureSize(u_probe_maps, 0));
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int corner = 0; corner < 8; corner++) {
        uvec4 words = table_words(u_probe_table, int(node.x) + corner);
#ifdef BRANCHES
        if (int(words.w) < 0) continue;
#endif
        int probe = max(int(words.w), 0);
        vec3 from_corner = within - vec3(corner & 1, corner >> 1 & 1, corner >> 2);
        vec3 shares = 1.0 - abs(from_corner);
        vec3 offset = from_corner * (float(side) * u_probe_finest) - uintBitsToFloat(words.xyz);
        float seen = int(words.w) < 0 ? 0.0 : probe_sees(probe, offset, texel);
#ifdef BRANCHES
        if (seen <= 0.0) continue;
#endif
        // A probe behind the surface, which sees it round an edge, has the light of another place.
        float height = 0.2 * u_probe_finest - dot(offset, normal);
        float in_front = smoothstep(-0.2, 0.2, height / max(length(offset), u_probe_finest));
        float weight = shares.x * shares.y * shares.z * seen * (in_front + 0.02 * seen);
        sum += probe_map(probe, 5, 0, place, texel) * weight;
        total += weight;
    }
    // Where no corner sees the point, a probe that is known to be dark enough stands in.
    float rest = max(0.0001 - total, 0.0);
    sum += probe_map(max(int(node.z), 0), 5, 0, place, texel) * rest;
    sum /= total + rest;
    vec4 found = vec4(sum.rgb * (u_probe_scale * u_exposure), sum.a);
    return mix(vec4(open_sky, 1.0), found, int(node.z) < 0 ? 0.0 : inside);
}
