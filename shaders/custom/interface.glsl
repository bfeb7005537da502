// What a user's shader sees, as docs/shaders.md lists it. Its name X is user_X here: see render/custom/assembly.py.
#include "include/eye.glsl"

struct user_Vertex {
    vec3 local;
    vec3 world;
    vec3 tiled;
    vec3 origin;
    vec2 uv;
    vec3 to_eye;
    float pixel_size;
    vec4 color;
    vec3 normal;
    vec3 offset;
    vec4 custom;
};

struct user_Surface {
    vec3 local;
    vec3 world;
    vec3 tiled;
    vec2 uv;
    vec3 to_eye;
    float pixel_size;
    vec2 screen;
    float depth;
    vec4 custom;
    vec3 color;
    float alpha;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emission;
};

struct user_Pixel {
    vec2 uv;
    vec4 color;
    float depth;
    vec3 normal;
    uvec2 id;
    vec3 world;
};

uniform float user_TIME;
uniform vec2 user_RESOLUTION;
const float user_PI = PI;
const float user_TILE = 4096.0;

// The camera is not the Eye's origin while a shadow map is drawn.
uniform ivec3 u_camera_cell;
uniform vec3 u_camera_within_cell;
uniform ivec3 u_tile_cell;

vec3 custom_world(vec3 position) {
    return vec3(u_cell) * CELL + (u_within_cell + position);
}

vec3 custom_tiled(vec3 position) {
    return vec3(u_cell - u_tile_cell) * CELL + (u_within_cell + position);
}

vec3 custom_from_camera(vec3 position) {
    return position - from_cell(u_camera_cell, u_camera_within_cell);
}

vec3 custom_to_eye(vec3 position) {
    return u_orthographic > 0.5 ? -u_forward : unit_or(-custom_from_camera(position), -u_forward);
}

float custom_pixel_size(vec3 position) {
    float depth = u_orthographic > 0.5 ? 1.0 : max(dot(custom_from_camera(position), u_forward), 0.0);
    return 2.0 * u_half_height * depth / u_size.y;
}

float custom_hash(vec2 corner, float period) {
    uvec2 wrapped = uvec2(mod(corner + 0.5, period));
    uint bits = wrapped.x * 0x9E3779B1u ^ wrapped.y * 0x85EBCA77u;
    bits = (bits ^ (bits >> 15)) * 0x2C1B3C6Du;
    return float((bits ^ (bits >> 13)) & 0xFFFFu) / 65535.0;
}

// Value noise and its slope. A whole number of cells fits a tile, so it has no seam where the tile changes.
vec3 user_noise(vec2 point, float size) {
    float period = max(floor(user_TILE / size + 0.5), 1.0);
    point *= period / user_TILE;
    vec2 corner = floor(point);
    vec2 part = point - corner;
    vec2 eased = part * part * (3.0 - 2.0 * part);
    float a = custom_hash(corner, period);
    float b = custom_hash(corner + vec2(1.0, 0.0), period) - a;
    float c = custom_hash(corner + vec2(0.0, 1.0), period) - a;
    float d = custom_hash(corner + vec2(1.0, 1.0), period) - a - b - c;
    vec2 slope = 6.0 * part * (1.0 - part) * (vec2(b, c) + d * eased.yx);
    return vec3(a + b * eased.x + c * eased.y + d * eased.x * eased.y, slope);
}
