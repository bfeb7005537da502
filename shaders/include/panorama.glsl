#include "include/eye.glsl"

// The middle of the picture lies along +X until it is turned, as in three.js.
vec2 panorama_uv(vec3 direction, float turn) {
    float longitude = atan(direction.z, direction.x == 0.0 ? 1e-9 : direction.x) + turn;
    return vec2(longitude / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}
