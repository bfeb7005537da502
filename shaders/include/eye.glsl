// The view. Every position here is a world position minus the camera's.

const float PI = 3.14159265359;
const float CELL = 64.0;
const int MODE_LIT = 0;
const int MODE_UNLIT = 1;
const int MODE_WIREFRAME = 2;
const int MODE_NORMALS = 3;

layout(std140) uniform Eye {
    mat4 u_clip;
    vec3 u_right;
    float u_half_width;  // At one metre, or at any distance if orthographic.
    vec3 u_up;
    float u_half_height;
    vec3 u_forward;
    float u_orthographic;
    ivec3 u_cell;  // The camera is at u_cell * CELL + u_within_cell.
    int u_mode;
    vec3 u_within_cell;
    float u_exposure;
    vec2 u_size;
    vec2 u_shift;  // Of this sample, in clip space.
    vec3 u_fog_color;
    float u_fog_density;
    float u_fog_start;
};

vec4 to_clip(vec3 position) {
    return u_clip * vec4(position, 1.0);
}

// Cells are subtracted as integers, which is exact however far from the origin both are.
vec3 from_cell(ivec3 cell, vec3 within) {
    return vec3(cell - u_cell) * CELL + (within - u_within_cell);
}

vec3 towards_eye(vec3 position) {
    return u_orthographic > 0.5 ? -u_forward : normalize(-position);
}

// Where a pixel is at one metre along the view axis, to the side of that axis.
vec3 aside(vec2 pixel) {
    vec2 screen = pixel / u_size * 2.0 - 1.0 - u_shift;
    return u_right * (screen.x * u_half_width) + u_up * (screen.y * u_half_height);
}

vec3 position_at(vec2 pixel, float depth) {
    return u_forward * depth + aside(pixel) * (u_orthographic > 0.5 ? 1.0 : depth);
}

vec3 unit_or(vec3 vector, vec3 otherwise) {
    float squared = dot(vector, vector);
    return squared > 1e-36 ? vector * inversesqrt(squared) : otherwise;
}
