#version 330 core
// The steps of ambient occlusion, in order: DEPTHS, SEARCH, BLUR along each axis, and APPLY.
#include "include/occlusion.glsl"
#include "include/surfaces.glsl"

out vec4 o_color;

const float NOTHING = 1e18;  // The depth of the sky. Its square still fits a float.

#if defined(DEPTHS)
void main() {
    o_color = vec4(0.0, min(depth_behind(vec2(ivec2(gl_FragCoord.xy) * grid_step())), NOTHING), 0.0, 0.0);
}

#elif defined(SEARCH)
// After Jimenez's GTAO: find the horizon on each side of some slices through the view ray, and integrate below it.
uniform int u_sides;
uniform float u_radius;
uniform float u_strength;

const int STEPS = 4;
const float LEVEL = 0.05;  // The sine of a horizon too low to count: the next facet of a smooth hollow.
const float WIDEST = 0.3;  // Of the picture's height.

// In the camera's axes, with z forwards.
vec3 seen_at(ivec2 point) {
    point = clamp(point, ivec2(0), textureSize(u_occlusion, 0) - 1);
    float depth = texelFetch(u_occlusion, point, 0).y;
    vec2 screen = (vec2(point * grid_step()) + 0.5) / u_size * 2.0 - 1.0 - u_shift;
    return vec3(screen * vec2(u_half_width, u_half_height) * (u_orthographic > 0.5 ? 1.0 : depth), depth);
}

// The way to whichever neighbour lies on the same face.
vec3 along_face(ivec2 point, ivec2 axis, vec3 here, vec3 shading) {
    vec3 ahead = seen_at(point + axis) - here, behind = here - seen_at(point - axis);
    bool first = dot(vec2(point), vec2(axis)) == 0.0;
    bool last = any(greaterThanEqual(point + axis, textureSize(u_occlusion, 0)));
    return unit_or(first || (!last && abs(dot(ahead, shading)) < abs(dot(behind, shading))) ? ahead : behind, shading);
}

void main() {
    ivec2 point = ivec2(gl_FragCoord.xy);
    vec3 here = seen_at(point);
    o_color = vec4(0.0, here.z, 0.0, 0.0);
    if (here.z >= NOTHING) return;
    vec3 to_eye = u_orthographic > 0.5 ? vec3(0.0, 0.0, -1.0) : normalize(-here);
    // Against a smoothed or mapped normal, a surface would seem to rise above itself. So take the face's own.
    vec3 shading = normal_behind(vec2(point * grid_step())) * mat3(u_right, u_up, u_forward);
    vec3 normal = cross(along_face(point, ivec2(0, 1), here, shading), along_face(point, ivec2(1, 0), here, shading));
    normal = unit_or(normal, shading);
    if (dot(normal, shading) < 0.5) normal = shading;
    float facing = max(dot(normal, to_eye), 0.0);
    float reach = min(u_radius / grid_spacing(here.z), WIDEST * u_size.y / float(grid_step()));

    // The sixteen points of a tile search in different ways, and the blur takes the mean of exactly one tile.
    ivec2 tile = point & 3;
    // These are Latin squares, so that a single row or column, as along an edge, has its fair part of every way.
    ivec3 squares = tile.x ^ ivec3(tile.y, ivec4(0, 2, 3, 1)[tile.y], ivec4(0, 3, 1, 2)[tile.y]);
    float turn = (float(squares.y * 4 + squares.x) + 0.5) / 16.0;
    float start = (float(squares.z * 4 + squares.y) + 0.5) / 16.0;
    float hidden = 0.0;
    for (int side = 0; side < u_sides; side++) {
        float angle = (float(side) + turn) * (2.0 * PI / float(u_sides));
        vec2 way = vec2(cos(angle), sin(angle));
        float leaning = dot(normal, normalize(vec3(way, 0.0) - to_eye * dot(way, to_eye.xy)));
        float horizon = 0.0;
        for (int each = 0; each < STEPS; each++) {
            float share = (float(each) + start) / float(STEPS);
            vec3 offset = seen_at(point + ivec2(round(way * (1.0 + share * (0.4 + 0.7 * share) * reach)))) - here;
            float away = max(length(offset), 1e-9);
            // At an outline the face's normal is a guess, so the other must agree.
            float rise = min(dot(offset, normal), 2.0 * dot(offset, shading)) / away;
            rise *= clamp(4.0 - 2.5 * away / u_radius, 0.0, 1.0);
            // Something thin hides less than a wall would, so the horizon sinks again behind it.
            horizon = max(rise, away < u_radius ? mix(horizon, rise, 0.2) : horizon);
        }
        float sine = (horizon - LEVEL) / (1.0 - LEVEL) * inversesqrt(max(facing * facing + leaning * leaning, 1e-4));
        sine = clamp(sine, 0.0, 1.0);
        hidden += max(facing * sine * sine + leaning * (asin(sine) - sine * sqrt(1.0 - sine * sine)), 0.0);
    }
    // Where the radius is only a point or two of the grid, the result would flicker.
    o_color.x = hidden / float(u_sides) * u_strength * clamp(reach - 1.0, 0.0, 1.0);
}

#elif defined(BLUR)
uniform ivec2 u_axis;

void main() {
    ivec2 point = ivec2(gl_FragCoord.xy);
    vec2 here = grid_point(point);
    vec2 a = grid_point(point - 2 * u_axis), b = grid_point(point - u_axis);
    vec2 c = grid_point(point + u_axis), d = grid_point(point + 2 * u_axis);
    float before = here.y - b.y, after = c.y - here.y;
    float slope = before * after < 0.0 ? 0.0 : abs(before) < abs(after) ? before : after;
    vec4 beyond = vec4(a.y, b.y, c.y, d.y) - here.y - slope * vec4(-2.0, -1.0, 1.0, 2.0);
    // The two sides of a corner are about as dark as each other, but those of an outer edge are not.
    vec4 apart = max(beyond * 3.0, -beyond);
    vec4 weights = vec4(0.5, 1.0, 1.0, 0.5) * clamp(2.0 - apart / (4.0 * grid_spacing(here.y) + abs(slope)), 0.0, 1.0);
    float mean = (here.x + dot(weights, vec4(a.x, b.x, c.x, d.x))) / (1.0 + dot(weights, vec4(1.0)));
    o_color = vec4(mean, here.y, 0.0, 0.0);
}

#else
// What multiplies the light at a pixel. Only the share that came from the sky is dimmed.
#include "include/ambient_share.glsl"
#ifdef MULTISAMPLE
uniform sampler2DMS u_plain;
const int SAMPLES = 4;
#else
uniform sampler2D u_plain;
const int SAMPLES = 1;
#endif

void main() {
    float hidden = min(occlusion_at(gl_FragCoord.xy, min(depth_behind(gl_FragCoord.xy), NOTHING)), 1.0);
    if (hidden < 0.002) discard;
    // The least of the samples, so that the edge of something that glows or is unlit stays clean.
    vec3 share = vec3(1.0);
    for (int each = 0; each < SAMPLES; each++) {
        share = min(share, unpack_share(texelFetch(u_plain, ivec2(gl_FragCoord.xy), each).gb));
    }
    o_color = vec4(1.0 - share * hidden, 1.0);
}
#endif
