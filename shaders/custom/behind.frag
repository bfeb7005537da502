#version 330 core
// The light and the depth of the opaque scene, in one texture that see-through surfaces can read.
#include "include/surfaces.glsl"

uniform sampler2D u_light;
out vec4 o_behind;

void main() {
    o_behind = vec4(texelFetch(u_light, ivec2(gl_FragCoord.xy), 0).rgb, min(depth_behind(gl_FragCoord.xy), 1e9));
}
