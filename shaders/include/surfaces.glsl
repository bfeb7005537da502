// What the opaque passes left at a pixel. Only for a framebuffer that does not write it.

uniform usampler2D u_surfaces;

uvec2 id_behind(vec2 pixel) {
    return texelFetch(u_surfaces, ivec2(pixel), 0).xy;
}

// Infinite where there is nothing.
float depth_behind(vec2 pixel) {
    return uintBitsToFloat(texelFetch(u_surfaces, ivec2(pixel), 0).z);
}

vec3 normal_behind(vec2 pixel) {
    int halves = int(texelFetch(u_surfaces, ivec2(pixel), 0).w);
    vec2 folded = vec2((halves << 16) >> 16, halves >> 16) / 32767.0;
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded - sign(folded) * max(-z, 0.0), z));
}
