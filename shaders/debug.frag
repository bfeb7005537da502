#version 330 core

#include "include/eye.glsl"
#include "include/surfaces.glsl"

uniform float u_line_width;

flat in vec4 v_color;
in float v_aside;
in vec2 v_depth;

out vec4 color;

void main() {
    float depth = v_depth.x / v_depth.y;
    float pixel = 2.0 * u_half_height / u_size.y * (u_orthographic > 0.5 ? 1.0 : depth);
    // A line that lies on a surface counts as in front of it.
    bool covered = depth_behind(gl_FragCoord.xy) < depth - 6.0 * pixel;
    float cover = clamp((u_line_width + 1.0) / 2.0 - abs(v_aside), 0.0, 1.0);
    color = vec4(v_color.rgb, 1.0) * v_color.a * cover * (covered ? 0.25 : 1.0);
}
