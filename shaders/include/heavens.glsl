// What the sky that follows the sun shows besides its colours: the sun's disc, the moon opposite it, and stars.

uniform float u_night;

const float MOON_RADIUS = 0.028;

vec3 scrambled(ivec3 cell) {
    uvec3 bits = uvec3(cell) * 1664525u + 1013904223u;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> 16u;
    bits += bits.yzx * bits.zxy;
    return vec3(bits >> 8u) / 16777216.0;
}

// Each cell of a cube round the sky may hold one star. None is drawn smaller than a pixel, where it would flicker.
vec3 stars(vec3 direction, float pixel) {
    vec3 size = abs(direction);
    vec3 on_cube = direction / max(size.x, max(size.y, size.z));
    vec3 face = step(0.99999, abs(on_cube));
    vec3 cell = mix(floor(on_cube * 32.0), sign(on_cube) * 32.0, face);
    vec3 place = scrambled(ivec3(cell)), kind = scrambled(ivec3(cell) + 100);
    float radius = clamp(pixel * 0.7, 0.0006, 0.003);
    float away = distance(direction, normalize(cell + (0.3 + 0.4 * place) * (1.0 - face))) / radius;
    float brightness = (0.04 + 1.2 * pow(kind.x, 8.0)) * step(0.7, kind.y) * min(0.002 / radius, 1.0);
    return mix(vec3(0.75, 0.85, 1.0), vec3(1.0, 0.88, 0.75), kind.z) * brightness * exp(-away * away);
}

// `sky` with all that is seen in it. `pixel` is a pixel's width in radians.
vec3 with_heavens(vec3 sky, vec3 direction, vec3 to_sun, vec3 sun_color, float pixel) {
    float risen = smoothstep(-pixel, pixel, direction.y);
    float from_sun = distance(direction, to_sun);
    float disc = 1.0 - smoothstep(0.019 - pixel, 0.019 + pixel, from_sun);
    float halo = 0.9 * exp(-from_sun * 22.0) + 0.12 * exp(-from_sun * 5.0);
    sky += sun_color * (30.0 * disc * risen + halo * smoothstep(-0.08, 0.0, direction.y));
    if (u_night <= 0.0) return sky;
    vec3 on_moon = (direction + to_sun) / MOON_RADIUS;
    float from_moon = length(on_moon) * MOON_RADIUS;
    float moon = 1.0 - smoothstep(MOON_RADIUS - pixel, MOON_RADIUS + pixel, from_moon);
    float seas = smoothstep(-0.2, 0.9, dot(sin(on_moon * 3.1 + 1.0), cos(on_moon.yzx * 4.3 + sin(on_moon.zxy * 5.0))));
    vec3 behind = stars(direction, pixel) * u_night * smoothstep(0.0, 0.2, direction.y);
    behind += vec3(0.05, 0.06, 0.085) * exp(-from_moon * 12.0);
    return sky + mix(behind, vec3(0.95, 0.95, 0.9) * (1.0 - 0.35 * seas), moon) * (risen * sqrt(u_night));
}
