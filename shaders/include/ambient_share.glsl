// The share of a pixel's red, green and blue that is ambient light, as 5, 6 and 5 bits in two bytes.

const vec3 SHARE_STEPS = vec3(31.0, 63.0, 31.0);

vec2 pack_share(vec3 share) {
    ivec3 steps = ivec3(clamp(share, 0.0, 1.0) * SHARE_STEPS + 0.5);
    return vec2(steps.r << 3 | steps.g >> 3, (steps.g & 7) << 5 | steps.b) / 255.0;
}

vec3 unpack_share(vec2 stored) {
    ivec2 bytes = ivec2(stored * 255.0 + 0.5);
    return vec3(bytes.x >> 3, (bytes.x & 7) << 3 | bytes.y >> 5, bytes.y & 31) / SHARE_STEPS;
}
