// Reflections of the surroundings: the mirror ray is marched through the picture so far, and then through a capture.
// render/reflections/atlas.py lays both out in one texture, with light in rgb and 1 / depth in alpha, 0 for the sky.

layout(std140) uniform Reflections {
    float u_face_side;
    float u_picture_row;  // In texels.
    float u_march_steps;
    float u_blur_taps;
    vec4 u_capture_centers[3];  // The first is the camera's. The others each serve one object.
    uvec4 u_capture_owners[3];
};

uniform sampler2D u_reflections;

// The id of the object that is being shaded.
uvec2 reflector = uvec2(0u);

const int PICTURE = -1;  // In place of a capture's number.
const vec2 GLOSS_LIMITS = vec2(0.35, 0.6);  // Of a dielectric and of a metal. Must match render/meshes/gloss.py.
const float COARSEST_LEVEL = 5.0;

struct Spot {
    vec2 corner;  // Of the picture or the face, in texels.
    vec2 size;
    vec2 texel;  // From that corner.
    float depth;  // Times the point's w.
};

// `point` is homogeneous, and relative to where the view was drawn from.
Spot spot_in(int view, vec4 point) {
    if (view == PICTURE) {
        vec4 clip = u_clip * point;
        vec2 texel = (clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * u_size;
        return Spot(vec2(0.0, u_picture_row), u_size, texel, dot(point.xyz, u_forward));
    }
    vec3 size = abs(point.xyz);
    float axis = size.x >= max(size.y, size.z) ? 0.0 : size.y >= size.z ? 1.0 : 2.0;
    vec3 turned = axis == 0.0 ? point.yzx : axis == 1.0 ? point.zxy : point.xyz;
    float depth = max(abs(turned.z), 1e-9);
    vec2 across = vec2(turned.z < 0.0 ? turned.x : -turned.x, turned.y) / depth;
    vec2 corner = vec2(axis * 2.0 + float(turned.z < 0.0), float(view)) * u_face_side;
    return Spot(corner, vec2(u_face_side), (across * 0.5 + 0.5) * u_face_side, depth);
}

// The angle that a texel spans, at most.
float texel_angle(int view, float away) {
    return view != PICTURE ? 2.0 / u_face_side : 2.0 * u_half_height / u_size.y / (u_orthographic > 0.5 ? away : 1.0);
}

// 1 / depth, of what a view shows at a point and of the point itself.
vec2 nearness(int view, vec4 point) {
    Spot spot = spot_in(view, point);
    float shown = texelFetch(u_reflections, ivec2(spot.corner + clamp(spot.texel, vec2(0.5), spot.size - 0.5)), 0).a;
    return vec2(shown, point.w / max(spot.depth, 1e-9) * 1.002);
}

// Zero where a point is on the surface that a capture shows. Along a ray towards a plane it is linear.
float gap_to_slope(int view, vec4 point) {
    Spot spot = spot_in(view, point);
    vec2 texel = spot.corner + clamp(spot.texel, vec2(0.5), spot.size - 0.5);
    return textureLod(u_reflections, texel / vec2(textureSize(u_reflections, 0)), 0.0).a * spot.depth - point.w;
}

// From `start` at 0 to infinity at 1, which moves about evenly across a view.
vec4 along(vec3 start, float away, vec3 direction, float part) {
    return vec4(mix(start / away, direction, part), (1.0 - part) / away);
}

// A ray starts a texel off its surface, so as not to meet it.
vec3 lifted(int view, vec3 position, float away, vec3 normal) {
    return position + normal * (0.75 * away * texel_angle(view, away));
}

// The part of a ray, as `along` counts, that is within the picture.
float leaves_picture(vec4 start, vec3 direction) {
    vec4 from = u_clip * start;
    vec4 to = u_clip * vec4(direction, 0.0);
    vec4 inside = max(vec4(from.ww + from.xy, from.ww - from.xy), 1e-9);
    vec4 outside = -vec4(to.ww + to.xy, to.ww - to.xy);
    vec4 exits = mix(vec4(1.0), inside / max(inside + outside, inside), greaterThan(outside, vec4(0.0)));
    return min(min(exits.x, exits.y), min(exits.z, exits.w));
}

struct Hit {
    float part;  // Where the ray came nearest to touching a surface, or where it ended.
    float miss;  // By how much, in thicknesses. Under 0.3 it surely touched.
    float clear;  // Up to here nothing hid the ray.
    bool ends_in_view;
};

Hit marched(int view, vec3 start, float away, vec3 direction, float first, float last, float steps) {
    Hit hit = Hit(last, 1e9, last, true);
    float done = 0.0;
    float after = first;
    vec2 here = vec2(0.0, 1.0);
    // A ray may pass behind a few things on its way.
    for (int attempt = 0; attempt < 5 && done < steps && hit.miss > 0.3; attempt++) {
        float before = after;
        float edge = 0.0;
        bool crossed = false;
        while (!crossed && done < steps) {
            done += 1.0;
            before = after;
            after = mix(first, last, done / steps * mix(0.3, 1.0, done / steps));
            vec2 former = here;
            here = nearness(view, along(start, away, direction, after));
            // A step that leaves a thing's outline may have cut through its corner.
            edge = here.x < former.x * 0.9 && here.x <= here.y ? former.x : 0.0;
            crossed = former.x <= former.y && max(here.x, edge) > here.y;
            // It comes out from behind one thing, already past the next. What it met is likely much like what is here.
            bool met_unseen = former.x > former.y && here.x > here.y && here.x < former.x * 0.9;
            float miss = 0.31 + (view > 0 ? 2.0 : 25.0) * (1.0 - here.y / max(here.x, 1e-9));
            if (met_unseen && miss < hit.miss) hit = Hit(after, miss, hit.clear, true);
        }
        if (!crossed) break;
        float beyond = after;
        for (int halving = 0; halving < 6; halving++) {
            float middle = (before + beyond) * 0.5;
            vec2 there = nearness(view, along(start, away, direction, middle));
            if (max(there.x, edge) > there.y) beyond = middle;
            else before = middle;
        }
        vec4 point = along(start, away, direction, beyond);
        vec2 there = nearness(view, point);
        if (there.x < there.y * 0.97) continue;
        // The texels of an outline are ragged and mixed with what is behind, so a few further in speak for them.
        float speed = max(length(cross(start / away, direction)), 1e-3) / dot(point.xyz, point.xyz);
        float inner = min(beyond + 3.0 * texel_angle(view, away) / speed, last);
        float within = nearness(view, along(start, away, direction, inner)).x;
        float outside = nearness(view, along(start, away, direction, before)).x;
        // A surface seen edge on also jumps from texel to texel, but it goes on doing so.
        bool is_slope = view != PICTURE && outside > 0.0 && within - there.x > 1.8 * abs(there.x - outside);
        bool is_outline = !is_slope && outside < there.x * 0.99 && within > there.x;
        if (is_outline) there.x = min(within, there.x * 1.1);
        // A view holds only the fronts of things, so their thickness is a guess. It is larger for what stands right
        // over the surface, such as the underside of a ball, which no view shows.
        float metres = mix(0.4, 0.1, min(away * beyond / (1.001 - beyond), 1.0));
        float thickness = metres * there.y + 0.02 + 4.0 * texel_angle(view, away);
        float sunk = is_slope ? 0.0 : 1.0 - there.y / max(there.x, 1e-9);
        float miss = sunk / (thickness + 3.0 * (beyond - before) / (1.001 - beyond));
        hit.clear = min(hit.clear, before);
        if (miss < hit.miss) {
            hit.part = is_outline ? inner : beyond;
            if (is_slope) {
                // Between its texels, so that their steps do not show.
                float gap = gap_to_slope(view, point);
                float rate = gap_to_slope(view, along(start, away, direction, inner)) - gap;
                hit.part = clamp(mix(beyond, inner, clamp(-gap / max(rate, 1e-9), -0.5, 0.5)), first, last);
            }
            hit.miss = miss;
        }
    }
    hit.ends_in_view = here.x <= here.y;
    if (!hit.ends_in_view || done < steps) hit.clear = min(hit.clear, after * 0.999);
    return hit;
}

// The mean light round where a ray ended, over a cone that has these two half axes at one metre.
vec3 blurred(int view, vec4 point, Hit hit, vec3 long_axis, vec3 short_axis, vec3 sky) {
    float reach = length(point.xyz);
    long_axis *= hit.part;
    short_axis *= hit.part;
    float texels = sqrt(length(long_axis) * length(short_axis) / u_blur_taps) / reach;
    float level = clamp(log2(2.5 * texels / texel_angle(view, reach / max(point.w, 1e-6)) + 1e-6), 0.0, COARSEST_LEVEL);
    // A ray that only came near found an outline, whose single texels would be drawn out into streaks.
    if (hit.miss < 1e8) level = max(level, 1.5 * smoothstep(0.05, 0.2, hit.miss));
    vec2 margin = vec2(exp2(ceil(level)) * (view == PICTURE && level > 0.0 ? 1.5 : 0.5));
    vec2 pitch = 1.0 / vec2(textureSize(u_reflections, 0));
    vec3 total = vec3(0.0);
    for (float tap = 0.5; tap < u_blur_taps; tap += 1.0) {
        // Opposite pairs on a golden spiral, denser in the middle.
        float pair = floor(tap * 0.5);
        float turn = pair * 2.399963 + tap * PI;
        vec3 aside = (long_axis * sin(turn) + short_axis * cos(turn)) * pow((pair * 2.0 + 1.0) / u_blur_taps, 0.75);
        Spot spot = spot_in(view, point + vec4(aside, 0.0));
        vec2 texel = max(min(spot.texel, spot.size - margin), min(margin, spot.size * 0.5));
        vec4 found = textureLod(u_reflections, (spot.corner + texel) * pitch, level);
        total += found.a > 0.0 ? found.rgb : sky;
    }
    return total / u_blur_taps;
}

// The light that a glossy lobe gathers. `otherwise` is for rough surfaces, and for what no view shows.
vec3 surroundings(Surface surface, vec3 to_eye, vec3 otherwise) {
    float limit = mix(GLOSS_LIMITS.x, GLOSS_LIMITS.y, surface.metallic);
    // What shade() added against sparkle blurs a reflection, but must not take it from the rim of a ball.
    vec3 turning = max(abs(dFdx(surface.smooth_normal)), abs(dFdy(surface.smooth_normal)));
    float gloss = 1.0 - smoothstep(limit * 0.65, limit, surface.roughness - brightest(turning));
    if (gloss <= 0.0) return otherwise;
    // A bump may not send the ray into its own surface.
    vec3 direction = reflect(-to_eye, surface.normal);
    direction = normalize(direction + surface.smooth_normal * max(0.02 - dot(direction, surface.smooth_normal), 0.0));
    vec3 sky = sky_light(direction, surface.roughness);
    // The lobe narrows from side to side as the view grazes.
    float spread = min(2.5 * surface.roughness * surface.roughness, 0.9);
    vec3 sideways = unit_or(cross(direction, surface.normal), unit_or(cross(direction, u_up), u_right));
    vec3 long_axis = cross(direction, sideways) * spread;
    vec3 short_axis = sideways * (spread * max(dot(surface.normal, to_eye), 0.2));

    int view = reflector == u_capture_owners[1].xy ? 1 : reflector == u_capture_owners[2].xy ? 2 : 0;
    vec3 light = vec3(0.0);
    float shown = 0.0;
    float travelled = 0.0;
    // A mirror's own capture holds nearly all that it shows, backs of things included, and so leaves no seams.
    if (view == 0) {
        float away = max(length(surface.position), 1e-4);
        vec3 start = lifted(PICTURE, surface.position, away, surface.smooth_normal);
        float last = leaves_picture(along(start, away, direction, 0.0), direction);
        Hit hit = marched(PICTURE, start, away, direction, 0.0, last, u_march_steps);
        vec4 point = along(start, away, direction, hit.part);
        vec2 to_edge = 0.5 - abs(spot_in(PICTURE, point).texel / u_size - 0.5);
        shown = hit.clear == 1.0 ? 1.0 : 1.0 - smoothstep(0.3, 1.2, hit.miss);
        shown *= smoothstep(0.0, 0.04, min(to_edge.x, to_edge.y));
        if (shown > 0.0) light = blurred(PICTURE, point, hit, long_axis, short_axis, sky) * shown;
        travelled = 0.7 * away * hit.clear / (1.001 - hit.clear);
    }
    if (shown < 1.0) {
        vec3 start = surface.position - u_capture_centers[view].xyz;
        float away = max(length(start), 1e-4);
        start = lifted(view, start, away, surface.smooth_normal);
        float steps = view == 0 ? max(u_march_steps * 0.5, 16.0) : u_march_steps;
        Hit hit = marched(view, start, away, direction, travelled / (travelled + away), 1.0, steps);
        // A ray that comes out from behind something may have been stopped there, by a roof for one.
        float doubtful = view > 0 && !hit.ends_in_view ? 4.0 : 1.5;
        float known = hit.clear == 1.0 ? 1.0 : 1.0 - smoothstep(0.3, doubtful, hit.miss);
        vec4 point = along(start, away, direction, hit.part);
        vec3 captured = blurred(view, point, hit, long_axis, short_axis, sky);
        light += mix(otherwise, captured, known) * (1.0 - shown);
    }
    return mix(otherwise, light, gloss);
}
