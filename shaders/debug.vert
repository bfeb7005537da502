#version 330 core
// One instance is a segment, drawn as a strip of even width on the screen.

#include "include/eye.glsl"

uniform float u_line_width;

in vec3 a_start;
in vec3 a_end;
in vec4 a_color;

flat out vec4 v_color;
out float v_aside;
out vec2 v_depth;  // The depth and 1, both over w.

// Positive beyond the near plane.
float past_near(vec3 position) {
    vec4 clip = to_clip(position);
    return clip.z + clip.w;
}

void main() {
    float first = past_near(a_start);
    float second = past_near(a_end);
    if (max(first, second) <= 0.0) {
        gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
        return;
    }
    vec3 start = first < 0.0 ? mix(a_start, a_end, first / (first - second)) : a_start;
    vec3 end = second < 0.0 ? mix(a_end, a_start, second / (second - first)) : a_end;
    vec4 from = to_clip(start);
    vec4 to = to_clip(end);
    vec2 run = (to.xy / to.w - from.xy / from.w) * u_size;
    bool at_end = gl_VertexID >= 2;
    vec4 clip = at_end ? to : from;
    v_aside = (gl_VertexID % 2 == 0 ? 0.5 : -0.5) * (u_line_width + 1.0);
    vec2 shift = vec2(-run.y, run.x) / max(length(run), 1e-9) * v_aside * 2.0 / u_size;
    // The division is done here, because Mesa gets `noperspective` values wrong where it clips a triangle.
    gl_Position = vec4(clip.xy / clip.w + shift, 0.0, 1.0);
    v_color = a_color;
    v_depth = vec2(dot(at_end ? end : start, u_forward), 1.0) / clip.w;
}
