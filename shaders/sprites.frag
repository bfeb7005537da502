#version 330 core
#include "include/output.glsl"
#include "include/lighting2d.glsl"

in vec2 v_texel;
in vec3 v_position;
flat in vec4 v_frame;
flat in vec2 v_size;
flat in vec4 v_tint;
flat in vec3 v_normal;
flat in uvec4 v_facts;  // The id's two words, the flags, and which image.

#ifdef REPEATS
in vec2 v_copy;
flat in vec4 v_copies;
flat in vec4 v_trim;
flat in vec4 v_diagonal;
#endif

// Premultiplied. GLSL 3.3 cannot index an array of samplers by a variable.
uniform sampler2D u_image0, u_image1, u_image2, u_image3, u_image4, u_image5, u_image6, u_image7;

const uint CRISP = 1u, LIT = 2u, TURNED = 4u;

vec4 picture(vec2 uv, float level) {
#ifdef MANY_IMAGES
    switch (v_facts.w) {
        case 1u: return textureLod(u_image1, uv, level);
        case 2u: return textureLod(u_image2, uv, level);
        case 3u: return textureLod(u_image3, uv, level);
        case 4u: return textureLod(u_image4, uv, level);
        case 5u: return textureLod(u_image5, uv, level);
        case 6u: return textureLod(u_image6, uv, level);
        case 7u: return textureLod(u_image7, uv, level);
    }
#endif
    return textureLod(u_image0, uv, level);
}

void main() {
    vec2 span = v_frame.zw - v_frame.xy, texel = v_texel;
    float blur = max(length(dFdx(texel)), length(dFdy(texel)));
    float level = max(log2(min(blur, min(span.x, span.y))), 0.0);
#ifdef REPEATS
    // The level comes from texels that run on unbroken, or it would jump at each seam.
    vec2 copy = clamp(v_copy, v_copies.xy, v_copies.zw * (1.0 - 1e-6));
    vec2 along = (fract(copy) - v_trim.xy) / v_trim.zw;
    if (min(along.x, along.y) < 0.0 || max(along.x, along.y) > 1.0) discard;
    texel = mix(v_diagonal.xy, v_diagonal.zw, (v_facts.z & TURNED) != 0u ? along.yx : along);
#endif
    if ((v_facts.z & CRISP) != 0u && level < 0.25) {
        texel = floor(texel) + 0.5;
        level = 0.0;
    }
    // The filter is kept off the neighbouring frames of a sheet.
    vec2 inset = min(vec2(exp2(ceil(level))), span) * 0.5;
    vec4 color = picture(clamp(texel, v_frame.xy + inset, v_frame.zw - inset) / v_size, level);
    if (color.a * v_tint.a < 0.004) discard;
    color = vec4(color.rgb / color.a, color.a) * v_tint;
    if ((v_facts.z & LIT) != 0u) color.rgb *= light_2d(v_position);
    write_unlit(color, v_position, faceforward(v_normal, -towards_eye(v_position), v_normal), v_facts.xy);
}
