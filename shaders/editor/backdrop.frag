#version 330 core
// The scene's picture, with the grid and the selection's outline over it. Positions are relative to the eye.

uniform sampler2D u_picture;
uniform sampler2D u_depth;
uniform sampler2D u_selection;
uniform usampler2D u_objects;  // ids in x and y, depth in z
#include "editor/lens.glsl"

uniform mat3 u_to_grid;      // from the eye's axes to the grid's two, and its normal
uniform vec3 u_eye_on_grid;  // less whole numbers of the widest cell, which keeps it small
uniform vec2 u_origin_on_grid;
uniform float u_cell;        // the finest
uniform float u_fineness;    // 1 when the finest lines are at full strength, 0 when they are gone
uniform float u_reach;
uniform vec3 u_first_axis_color;
uniform vec3 u_second_axis_color;
uniform vec3 u_outline_color;
uniform float u_line_width;

in vec2 v_uv;

out vec4 color;

const vec3 BACKDROP = vec3(0.21, 0.22, 0.24);

float lines(vec2 at, vec2 pixel, float cell) {
    vec2 away = abs(fract(at / cell + 0.5) - 0.5) * cell / pixel;
    // Lines that crowd to within a few pixels of each other would shimmer.
    vec2 cover = clamp(0.5 + 0.5 * u_line_width - away, 0.0, 1.0) * smoothstep(2.0, 9.0, cell / pixel);
    return max(cover.x, cover.y);
}

vec3 with_grid(vec3 under) {
    vec2 aside = (v_uv * 2.0 - 1.0) * u_half_extent;
    vec3 start = u_to_grid * (u_orthographic ? vec3(aside, 0.0) : vec3(0.0));
    vec3 direction = u_to_grid * (u_orthographic ? vec3(0.0, 0.0, -1.0) : vec3(aside, -1.0));
    float depth = -(u_eye_on_grid.z + start.z) / direction.z;
    vec2 offset = start.xy + direction.xy * depth;
    vec2 pixel = vec2(length(vec2(dFdx(offset.x), dFdy(offset.x))), length(vec2(dFdx(offset.y), dFdy(offset.y))));
    float stored = texture(u_depth, v_uv).r;
    // Tiles and sprites write no depth, but the surface that they leave has one.
    uvec3 surface = texture(u_objects, v_uv).xyz;
    float nearest = stored < 1.0 ? metres(stored) : u_far;
    if (surface.xy != uvec2(0)) nearest = min(nearest, uintBitsToFloat(surface.z));
    // A floor that lies in the grid's plane covers it.
    float slack = depth_slack(depth) + 0.25 * length(pixel) * (u_orthographic ? length(direction.xy) : 1.0);
    if (!(depth > u_near && depth < u_far) || (nearest < u_far && nearest < depth + slack)) {
        return under;
    }
    vec2 at = u_eye_on_grid.xy + offset;
    float fine = lines(at, pixel, u_cell) * 0.2 * u_fineness;
    float middling = lines(at, pixel, u_cell * 10.0) * mix(0.2, 0.38, u_fineness);
    float fade = u_orthographic ? 1.0 : 1.0 - smoothstep(0.1, 1.0, length(offset) / u_reach);
    vec3 ink = vec3(mix(0.85, 0.25, smoothstep(0.6, 0.7, dot(under, vec3(0.3, 0.6, 0.1)))));
    vec3 result = mix(under, ink, max(max(fine, middling), lines(at, pixel, u_cell * 100.0) * 0.38) * fade);
    vec2 axes = clamp(0.5 + 0.7 * u_line_width - abs(offset - u_origin_on_grid) / pixel, 0.0, 1.0) * 0.85 * fade;
    return mix(mix(result, u_first_axis_color, axes.y), u_second_axis_color, axes.x);
}

// How much of a band of this many pixels around the selection covers the pixel.
float band(float width) {
    vec2 reach = width * u_line_width / vec2(textureSize(u_selection, 0));
    float near = 0.0;
    float own = metres(textureLod(u_depth, v_uv, 0.0).r);
    float span = 2.0 * reach.y * u_half_extent.y * (u_orthographic ? 1.0 : own);
    for (int turn = 0; turn < 8; turn++) {
        float angle = float(turn) * 0.785398;
        vec2 there = v_uv + vec2(cos(angle), sin(angle)) * reach;
        float selected = textureLod(u_selection, there, 0.0).r;
        if (selected > 0.0) {
            // What stands in front of the selection would look selected too, with a line around it.
            float stored = textureLod(u_depth, there, 0.0).r;
            float gap = stored < 1.0 ? metres(stored) - own : 0.0;
            near += selected * (1.0 - smoothstep(4.0 * span, 6.0 * span, gap));
        }
    }
    return min(near * 0.55, 1.0) * (1.0 - texture(u_selection, v_uv).r);
}

// 1 where two selected objects meet, which the band around them all would not show.
float seam() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    ivec2 next = min(at + int(u_line_width + 0.5), textureSize(u_objects, 0) - 1);
    uvec2 own = texelFetch(u_objects, at, 0).xy;
    uvec2 beside = texelFetch(u_objects, ivec2(next.x, at.y), 0).xy;
    uvec2 above = texelFetch(u_objects, ivec2(at.x, next.y), 0).xy;
    return beside != own || above != own ? texelFetch(u_selection, at, 0).r : 0.0;
}

void main() {
    vec4 scene = texture(u_picture, v_uv);
    vec3 result = scene.rgb + BACKDROP * (1.0 - scene.a);
#ifdef GRID
    result = with_grid(result);
#endif
#ifdef OUTLINE
    // The dark rim keeps the outline apart from things of its own colour.
    result = mix(result * (1.0 - 0.45 * band(3.4)), u_outline_color, band(2.1));
    result = mix(result, u_outline_color * 0.85, 0.8 * seam());
#endif
    color = vec4(result, 1.0);
}
