#version 330 core
// Widens a point to a disc, and a line to a strip with round ends. Both face the viewer.
#include "include/eye.glsl"

#ifdef LINES
layout(lines) in;
layout(triangle_strip, max_vertices = 8) out;
const int LAST = 1;
#else
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
const int LAST = 0;
#endif

in float g_radius[];  // In pixels, or negated in metres.
noperspective out vec2 v_corner;  // The shape is where this is within the unit circle.
flat in int g_record[];
flat out int v_record;
#ifdef VERTEX_COLORS
in vec4 g_color[];
out vec4 v_color;
#endif
#ifdef COLOR_MAP
in vec4 g_uv[];
out vec4 v_uv;
#endif
#ifndef DEPTH_ONLY
in vec3 g_position[];
in vec3 g_normal[];
out vec3 v_position;
out vec3 v_normal;
#endif
#ifdef DETAIL_MAPS
in vec4 g_tangent[];
out vec4 v_tangent;
#endif

vec4 clip_at(float share) {
    return mix(gl_in[0].gl_Position, gl_in[LAST].gl_Position, share);
}

// The two vertices across the shape, `share` of the way along it and `beyond` radii further.
void emit_pair(float share, float beyond, vec2 along, vec2 radius) {
    vec4 centre = clip_at(share);
    radius *= g_radius[0] > 0.0 ? centre.w : 1.0;
    for (float side = 1.0; side > -2.0; side -= 2.0) {
        gl_Position = centre + vec4((along * beyond + vec2(-along.y, along.x) * side) * radius, 0.0, 0.0);
        v_corner = vec2(beyond, side);
        v_record = g_record[0];
#ifdef VERTEX_COLORS
        v_color = mix(g_color[0], g_color[LAST], share);
#endif
#ifdef COLOR_MAP
        v_uv = mix(g_uv[0], g_uv[LAST], share);
#endif
#ifndef DEPTH_ONLY
        v_position = mix(g_position[0], g_position[LAST], share);
        v_normal = mix(g_normal[0], g_normal[LAST], share);
#endif
#ifdef DETAIL_MAPS
        v_tangent = mix(g_tangent[0], g_tangent[LAST], share);
#endif
        EmitVertex();
    }
}

void main() {
    // Cut at the near plane: what lies behind the eye has no direction on the screen.
    vec2 ahead = vec2(clip_at(0.0).z + clip_at(0.0).w, clip_at(1.0).z + clip_at(1.0).w);
    if (max(ahead.x, ahead.y) < 0.0) return;
    float start = ahead.x < 0.0 ? ahead.x / (ahead.x - ahead.y) : 0.0;
    float end = ahead.y < 0.0 ? ahead.x / (ahead.x - ahead.y) : 1.0;
    // The lengths of the matrix's first rows are the size of a metre in clip space, for a light's view too.
    mat4 rows = transpose(u_clip);
    vec2 unit = g_radius[0] > 0.0 ? 2.0 / u_size : vec2(length(rows[0].xyz), length(rows[1].xyz));
    vec2 span = (clip_at(end).xy / clip_at(end).w - clip_at(start).xy / clip_at(start).w) / unit;
    vec2 along = unit_or(vec3(span, 0.0), vec3(1.0, 0.0, 0.0)).xy;
    vec2 radius = unit * abs(g_radius[0]);
    emit_pair(start, -1.0, along, radius);
#ifdef LINES
    emit_pair(start, 0.0, along, radius);
    emit_pair(end, 0.0, along, radius);
#endif
    emit_pair(end, 1.0, along, radius);
}
