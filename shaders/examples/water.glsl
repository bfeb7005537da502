// A level water surface with waves, colour by depth, foam at the shore, and a bed that wavers.
// It ignores the material's own colour, which is left to stand for the water in an export.

uniform vec3 shallow_color = vec3(0.45, 0.85, 0.8);  // [color] Tints what is seen through the water.
uniform vec3 deep_color = vec3(0.04, 0.25, 0.34);  // [color] The water's own colour, where the bed is lost.
uniform float clarity = 3.0;  // [0.01, 1000] How many metres one can see through it.
uniform float wave_height = 0.06;  // [0, 10] How far the vertices rise and fall, in metres.
uniform float wave_length = 6.0;  // [0.1, 500] Of the longest waves, in metres.
uniform float ripples = 0.5;  // [0, 2] How steep the small waves are.
uniform float speed = 1.0;  // [0, 10] How quickly everything moves.
uniform float refraction = 0.5;  // [0, 2] How much the waves bend the view of the bed.
uniform float caustics = 0.4;  // [0, 2] How strongly light plays on the bed.
uniform float foam_depth = 0.35;  // [0, 10] Foam forms in water that is shallower than this, in metres.
uniform vec3 foam_color = vec3(0.95, 0.97, 0.97);  // [color]

#pragma reach wave_height

// The height of one wave and its slope. A whole number of its crests fits a tile.
vec3 wave(vec2 point, vec2 heading, float size) {
    vec2 k = floor(heading * TILE / size + 0.5) * 2.0 * PI / TILE;
    float phase = dot(k, point) - sqrt(9.8 * length(k)) * TIME * speed * 0.5;
    return vec3(sin(phase), k * cos(phase));
}

vec3 swell(vec2 point) {
    return wave_height * (0.5 * wave(point, vec2(0.8, 0.6), wave_length)
        + 0.3 * wave(point, vec2(-0.28, 0.96), wave_length * 0.63)
        + 0.2 * wave(point, vec2(0.96, -0.28), wave_length * 0.41));
}

void vertex(inout Vertex v) {
    v.offset.y += swell(v.tiled.xz).x;
}

// How much of a pattern of this size is left before it gets too fine for the pixels, and would glitter.
float sharp(Surface s, float size) {
    return 1.0 - smoothstep(0.15, 1.0, s.pixel_size / (size * sqrt(max(abs(s.to_eye.y), 0.01))));
}

void surface(inout Surface s) {
    vec2 point = s.tiled.xz;
    float time = TIME * speed;
    // Turning by whole numbers hides the noise's grid, and keeps it repeating with the tile.
    mat2 turn = mat2(2.0, 1.0, -1.0, 2.0);
    vec3 broad = noise(point + vec2(0.35, 0.2) * time, wave_length * 0.45);
    vec3 middle = noise(turn * (point + vec2(-0.25, 0.15) * time) + broad.yz * 0.3, wave_length * 0.36);
    vec3 fine = noise((point + vec2(0.1, -0.22) * time) * turn + middle.yz * 0.12, wave_length * 0.13);
    vec2 slope = swell(point + broad.x * wave_length * 0.6).yz * sharp(s, wave_length * 0.2) + ripples * (
        0.1 * broad.yz * sharp(s, wave_length * 0.45)
        + 0.05 * (middle.yz * turn) * sharp(s, wave_length * 0.16)
        + 0.035 * (turn * fine.yz) * sharp(s, wave_length * 0.06));
    s.normal = normalize(vec3(-slope.x, 1.0, -slope.y)) * (s.normal.y < 0.0 ? -1.0 : 1.0);

    // Look aside through the slope, unless that would find something in front of the water.
    float straight = max(depth_behind(s.screen) - s.depth, 0.0);
    vec2 seen = s.screen + slope * refraction * min(straight, 1.5) / (s.pixel_size * RESOLUTION);
    if (depth_behind(seen) < s.depth) seen = s.screen;
    float through = max(depth_behind(seen) - s.depth, 0.0);
    float clear = exp(-through / clarity);
    vec3 bed = color_behind(seen) * pow(max(shallow_color, 1e-3), vec3(min(through / clarity * 1.5, 4.0)));

    float depth = straight * abs(s.to_eye.y);
    // The ripples gather light into a net of lines on the bed.
    float net = 1.0 - smoothstep(0.0, 0.16, abs(middle.x * 0.7 + fine.x * 0.3 - 0.5));
    bed *= 1.0 + caustics * (net * net - 0.25) * smoothstep(0.0, 0.5, depth) * sharp(s, wave_length * 0.03);

    float shore = 1.0 - clamp(depth / max(foam_depth, 1e-6), 0.0, 1.0);
    float lapping = 0.5 + 0.5 * sin(shore * 9.0 - time * 1.6 + broad.x * 6.0);
    float froth = mix(0.5, fine.x * 0.6 + middle.x * 0.4, sharp(s, wave_length * 0.06));
    float foam = smoothstep(0.0, 0.2, shore * (0.75 + 0.35 * lapping) - froth * 0.9 - 0.08) * 0.9;

    float fresnel = 0.02 + 0.98 * pow(1.0 - clamp(dot(s.normal, s.to_eye), 0.0, 1.0), 5.0);
    s.color = mix(deep_color * (1.0 - clear) * max(1.0 + 1.5 * dot(slope, vec2(0.8, 0.6)), 0.0), foam_color, foam);
    s.emission += bed * clear * (1.0 - fresnel) * (1.0 - foam);
    s.roughness = mix(mix(0.16, 0.06, sharp(s, wave_length * 0.16)), 0.9, foam);
    s.metallic = 0.0;
    s.alpha = smoothstep(0.0, 0.02, depth);
}
