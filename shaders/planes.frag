#version 330 core
// Turns a picture top row first and takes its surfaces apart, so that each is read back as the array that users get.

uniform sampler2D u_color;
uniform usampler2D u_surfaces;

layout(location = 0) out vec4 o_color;
layout(location = 1) out uvec2 o_id;
layout(location = 2) out uint o_depth;
layout(location = 3) out uint o_normal;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.x, textureSize(u_color, 0).y - 1 - int(gl_FragCoord.y));
    uvec4 surface = texelFetch(u_surfaces, pixel, 0);
    o_color = texelFetch(u_color, pixel, 0);
    o_id = surface.xy;
    o_depth = surface.z;
    o_normal = surface.w;
}
