#version 330 core
// A segment as a strip of even width on the screen. Its six vertices each hold both ends.

#include "editor/lens.glsl"

uniform vec2 u_size;
uniform float u_line_width;

in vec3 a_start;
in vec3 a_end;
in vec4 a_right;  // the rows of an instance's matrix into the eye's space
in vec4 a_up;
in vec4 a_back;
in vec4 a_color;

flat out vec4 v_color;
noperspective out float v_aside;
out float v_depth;

vec3 from_eye(vec3 point) {
    return vec4(point, 1.0) * mat3x4(a_right, a_up, -a_back);
}

float spread(vec3 point) {
    return u_orthographic ? 1.0 : point.z;
}

// Where the way from `point` to `other` passes the near plane, if `point` lies before that.
vec3 past_near(vec3 point, vec3 other) {
    return point.z < u_near ? vec3(mix(point.xy, other.xy, (u_near - point.z) / (other.z - point.z)), u_near) : point;
}

void main() {
    vec3 first = from_eye(a_start);
    vec3 second = from_eye(a_end);
    if (max(first.z, second.z) <= u_near) {
        gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
        return;
    }
    vec3 start = past_near(first, second);
    vec3 end = past_near(second, first);
    int corner = gl_VertexID % 6;
    vec3 point = corner == 1 || corner == 2 || corner == 4 ? end : start;
    vec2 run = (end.xy / spread(end) - start.xy / spread(start)) / u_half_extent * u_size;
    v_aside = (corner == 2 || corner == 4 || corner == 5 ? 1.0 : -1.0) * (u_line_width + 1.0) / 2.0;
    vec2 shift = vec2(-run.y, run.x) / max(length(run), 1e-9) * v_aside * 2.0 / u_size;
    gl_Position = vec4(point.xy / u_half_extent + shift * spread(point), 0.0, spread(point));
    v_color = a_color;
    v_depth = point.z;
}
