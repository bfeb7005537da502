#version 330 core

#include "editor/lens.glsl"

uniform sampler2D u_depth;
uniform vec2 u_size;
uniform float u_line_width;

flat in vec4 v_color;
noperspective in float v_aside;
in float v_depth;

out vec4 color;

void main() {
    float stored = texture(u_depth, gl_FragCoord.xy / u_size).r;
    float pixel = 2.0 * u_half_extent.y / u_size.y * (u_orthographic ? 1.0 : v_depth);
    // A line that lies on a surface, as a collider's does, counts as in front of it.
    bool covered = stored < 1.0 && metres(stored) < v_depth - depth_slack(v_depth) - 6.0 * pixel;
    float cover = clamp((u_line_width + 1.0) / 2.0 - abs(v_aside), 0.0, 1.0);
    color = vec4(v_color.rgb, v_color.a * cover * (covered ? 0.25 : 1.0));
}
