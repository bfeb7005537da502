// Reflections of the surroundings: the mirror ray is marched through the picture so far, and then through a capture.
// render/reflections/atlas.py lays both out in one texture, with light in rgb and 1 / depth in alpha, 0 for the sky.

layout(std140) uniform Reflections {
    float u_face_side;
    float u_picture_row;  // In texels.
    float u_march_steps;
    float u_blur_taps;
    vec4 u_capture_centers[3];  // The first is the camera's. The others each serve the metal within a box.
    vec4 u_capture_lows[3];
    vec4 u_capture_highs[3];
};

uniform sampler2D u_reflections;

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

// How far a point is behind what the view shows there, as a share of the point's depth. Negative in front.
float sunk(int view, vec4 point) {
    Spot spot = spot_in(view, point);
    float nearness = texelFetch(u_reflections, ivec2(spot.corner + clamp(spot.texel, vec2(0.5), spot.size - 0.5)), 0).a;
    return nearness > 0.0 ? 0.998 - point.w / max(nearness * spot.depth, 1e-12) : -1.0;
}

// From `start` at 0 to infinity at 1, which moves about evenly across a view.
vec4 along(vec3 start, float away, vec3 direction, float part) {
    return vec4(mix(start / away, direction, part), (1.0 - part) / away);
}

struct Hit {
    float part;  // Where the ray came nearest to touching a surface, or where it ended.
    float miss;  // By how much, in thicknesses. Under 1 it touched.
    float clear;  // Up to here nothing hid the ray.
    bool ends_in_view;
};

Hit marched(int view, vec3 start, float away, vec3 direction, float first, float last, float steps) {
    Hit hit = Hit(last, 1e9, last, true);
    float done = 0.0;
    float before = first;
    bool is_behind = false;
    // A ray may pass behind a few things on its way.
    for (int attempt = 0; attempt < 4 && done < steps && hit.miss > 1.0; attempt++) {
        float after = before;
        bool crossed = false;
        while (!crossed && done < steps) {
            done += 1.0;
            before = after;
            after = mix(first, last, done / steps * mix(0.3, 1.0, done / steps));
            bool was_behind = is_behind;
            is_behind = sunk(view, along(start, away, direction, after)) > 0.0;
            crossed = is_behind && !was_behind;
        }
        if (!crossed) break;
        float beyond = after;
        for (int halving = 0; halving < 6; halving++) {
            float middle = (before + beyond) * 0.5;
            if (sunk(view, along(start, away, direction, middle)) > 0.0) beyond = middle;
            else before = middle;
        }
        // A view holds only the fronts of things, so each is taken to be about 20 cm thick, and more when far off.
        vec4 point = along(start, away, direction, beyond);
        float depth = length(point.xyz) / max(point.w, 1e-6);
        float thickness = 0.2 / depth + 0.02 + 2.0 * texel_angle(view, away) + (beyond - before) / (1.001 - beyond);
        float miss = sunk(view, point) / thickness;
        hit.clear = min(hit.clear, before);
        if (miss < hit.miss) {
            hit.part = beyond;
            hit.miss = miss;
        }
        before = after;
    }
    hit.ends_in_view = !is_behind;
    return hit;
}

// The mean light over the ellipse round `point` that has these two half axes.
vec3 blurred(int view, vec4 point, vec3 long_axis, vec3 short_axis, vec3 sky) {
    float reach = length(point.xyz);
    float texels = sqrt(length(long_axis) * length(short_axis) / u_blur_taps) / reach;
    float level = clamp(log2(2.5 * texels / texel_angle(view, reach / max(point.w, 1e-6)) + 1e-6), 0.0, COARSEST_LEVEL);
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
    float gloss = 1.0 - smoothstep(limit * 0.65, limit, surface.roughness);
    if (gloss <= 0.0) return otherwise;
    // A bump may not send the ray into its own surface.
    vec3 direction = reflect(-to_eye, surface.normal);
    direction = normalize(direction + surface.smooth_normal * max(0.02 - dot(direction, surface.smooth_normal), 0.0));
    vec3 sky = sky_light(direction, surface.roughness);
    // The lobe narrows from side to side as the view grazes.
    float spread = 2.5 * surface.roughness * surface.roughness;
    vec3 sideways = unit_or(cross(direction, surface.normal), unit_or(cross(direction, u_up), u_right));
    vec3 long_axis = cross(direction, sideways) * spread;
    vec3 short_axis = sideways * (spread * max(dot(surface.normal, to_eye), 0.2));

    // The ray starts a texel off the surface, so as not to meet it.
    float away = max(length(surface.position), 1e-4);
    vec3 start = surface.position + surface.smooth_normal * (0.75 * away * texel_angle(PICTURE, away));
    vec4 from = u_clip * along(start, away, direction, 0.0);
    vec4 to = u_clip * vec4(direction, 0.0);
    vec4 inside = max(vec4(from.ww + from.xy, from.ww - from.xy), 1e-9);
    vec4 exits = inside / max(inside - vec4(to.ww + to.xy, to.ww - to.xy), inside);
    float last = min(min(exits.x, exits.y), min(exits.z, exits.w));
    Hit hit = marched(PICTURE, start, away, direction, 0.0, last, u_march_steps);
    bool is_sky = last == 1.0 && hit.clear == 1.0;
    vec4 point = along(start, away, direction, hit.part);
    vec2 to_edge = 0.5 - abs(spot_in(PICTURE, point).texel / u_size - 0.5);
    float shown = (is_sky ? 1.0 : 1.0 - smoothstep(0.6, 1.0, hit.miss)) * smoothstep(0.0, 0.04, min(to_edge.x, to_edge.y));
    vec3 light = vec3(0.0);
    if (shown > 0.0) light = blurred(PICTURE, point, long_axis * hit.part, short_axis * hit.part, sky) * shown;

    if (shown < 1.0) {
        int view = 0;
        for (int own = 2; own > 0; own--) {
            bool within = clamp(surface.position, u_capture_lows[own].xyz, u_capture_highs[own].xyz) == surface.position;
            if (within && surface.metallic > 0.5 && u_capture_centers[own].w > 0.0) view = own;
        }
        float travelled = 0.7 * away * hit.clear / (1.001 - hit.clear);
        start = surface.position - u_capture_centers[view].xyz;
        away = max(length(start), 1e-4);
        start += surface.smooth_normal * (0.75 * away * texel_angle(view, away));
        hit = marched(view, start, away, direction, travelled / (travelled + away), 1.0, u_march_steps * 0.5);
        // A ray that comes out from behind something may have been stopped there, by a roof for one.
        float known = hit.clear == 1.0 ? 1.0 : 1.0 - smoothstep(1.0, hit.ends_in_view ? 2.0 : 8.0, hit.miss);
        point = along(start, away, direction, hit.part);
        vec3 captured = blurred(view, point, long_axis * hit.part, short_axis * hit.part, sky);
        light += mix(otherwise, captured, known) * (1.0 - shown);
    }
    return mix(otherwise, light, gloss);
}
