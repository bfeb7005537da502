#version 330 core
#include "include/lighting.glsl"

in vec3 v_position;
in vec2 v_point;

uniform mat3 u_axes;
uniform sampler2D u_slopes;  // Metres a point, along X and Z. The light thus stays as it is when the detail changes.
uniform sampler2D u_weights;
uniform sampler2D u_fine;  // A square table of where each chunk of fine paint is, and below it the chunks.
uniform int u_fine_side;  // The table's side, or 0 without fine paint.
uniform sampler2D u_layer_0;
uniform sampler2D u_layer_1;
uniform sampler2D u_layer_2;
uniform sampler2D u_layer_3;
uniform vec4 u_looks[4];  // A layer's colour, and how many times its texture repeats from one point to the next.
uniform float u_roughness;
uniform uvec2 u_id;

vec3 layer(sampler2D map, vec4 look, vec2 from_middle, float weight) {
    vec2 uv = from_middle * look.w;
#ifdef BRANCHES
    // Most places have one or two layers, and an anisotropic lookup is dear. Derivatives must be taken before a branch.
    vec2 across = dFdx(uv), down = dFdy(uv);
    if (weight <= 0.0) return vec3(0.0);
    return textureGrad(map, uv, across, down).rgb * look.rgb * weight;
#else
    return texture(map, uv).rgb * look.rgb * weight;
#endif
}

// Points count from the table's corner. Where there is no fine paint, alpha and the weights are 0.
vec4 fine_point(ivec2 point) {
    vec4 entry = texelFetch(u_fine, clamp(point >> 6, 0, u_fine_side - 1), 0);
    if (entry.a == 0.0) return vec4(0.0);
    return texelFetch(u_fine, ivec2(entry.xy * 255.0 + 0.5) * 64 + (point & 63) + ivec2(0, u_fine_side), 0);
}

// Neighbouring chunks lie apart in the atlas, so the filtering is done here.
vec4 fine_paint(vec2 from_middle) {
    vec2 place = from_middle * 4.0;
    ivec2 first = ivec2(floor(place)) + u_fine_side / 2 * 64;
    vec2 share = fract(place);
    vec4 near = mix(fine_point(first), fine_point(first + ivec2(1, 0)), share.x);
    return mix(near, mix(fine_point(first + ivec2(0, 1)), fine_point(first + ivec2(1, 1)), share.x), share.y);
}

void main() {
    vec2 points = vec2(textureSize(u_slopes, 0));
    vec2 place = (v_point + 0.5) / points;
    vec2 from_middle = v_point - (points - 1.0) / 2.0;
    vec3 painted = textureLod(u_weights, place, 0.0).xyz;
    if (u_fine_side > 0) {
        vec4 fine = fine_paint(from_middle);
        painted = painted * (1.0 - fine.a) + fine.xyz;
    }
    float total = painted.x + painted.y + painted.z;
    vec4 weights = vec4(max(1.0 - total, 0.0), painted) / max(total, 1.0);
    vec3 color = layer(u_layer_0, u_looks[0], from_middle, weights.x)
        + layer(u_layer_1, u_looks[1], from_middle, weights.y)
        + layer(u_layer_2, u_looks[2], from_middle, weights.z)
        + layer(u_layer_3, u_looks[3], from_middle, weights.w);

    vec2 slope = textureLod(u_slopes, place, 0.0).xy;
    vec3 normal = unit_or(cross(u_axes[2] + u_axes[1] * slope.y, u_axes[0] + u_axes[1] * slope.x), vec3(0.0, 1.0, 0.0));
    normal *= determinant(u_axes) < 0.0 ? -1.0 : 1.0;
    write_lit(Surface(v_position, normal, normal, color, 0.0, u_roughness, 1.0, vec3(0.0)), 1.0, u_id);
}
