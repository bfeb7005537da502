#version 330 core
// A rounded rectangle, an image in one, or letters. The result is premultiplied sRGB.
#include "include/srgb.glsl"

in vec2 v_pixel;
flat in vec4 v_box;
flat in vec4 v_clip;
flat in vec4 v_color;
flat in vec4 v_rim;
flat in vec4 v_form;
flat in vec4 v_region;
flat in vec4 v_edges;
flat in vec4 v_drawn;

uniform sampler2D u_letters;
uniform sampler2D u_image;

out vec4 o_color;

const int PLAIN = 0, CRISP_IMAGE = 2, LETTERS = 3;
const int RIM_SAMPLES = 12;

vec4 premultiplied(vec4 color) {
    return vec4(min(color.rgb, 1.0) * color.a, color.a);
}

float letter_at(vec2 texel) {
    ivec2 inside = clamp(ivec2(floor(texel)), ivec2(0), ivec2(v_region.zw) - 1);
    return texelFetch(u_letters, ivec2(v_region.xy) + inside, 0).r;
}

vec4 letters(vec2 size) {
    vec2 density = v_region.zw / size, texel = vec2(v_pixel.x - v_box.x, v_box.w - v_pixel.y) * density;
    float rim = 0.0;
    for (int index = 0; v_form.y > 0.0 && index < RIM_SAMPLES; index++) {
        float angle = radians(360.0) * (float(index) + 0.25) / float(RIM_SAMPLES);
        rim = max(rim, letter_at(texel + vec2(cos(angle), sin(angle)) * v_form.y * density));
    }
    return mix(premultiplied(v_rim) * rim, vec4(v_color.rgb, 1.0), letter_at(texel)) * v_color.a;
}

vec4 image(vec2 size, bool crisp) {
    vec2 at = v_pixel - v_box.xy, texels = vec2(textureSize(u_image, 0));
    // Along each axis the pixel is in the first edge, the middle or the last edge.
    vec2 past_first = step(v_drawn.xy, at), in_last = step(size - v_drawn.zw, at);
    vec2 start = mix(v_drawn.xy * past_first, size - v_drawn.zw, in_last);
    vec2 end = mix(mix(v_drawn.xy, size - v_drawn.zw, past_first), size, in_last);
    vec2 low = mix(v_region.xy + v_edges.xy * past_first, 1.0 - v_edges.zw, in_last);
    vec2 high = mix(mix(v_edges.xy, v_region.zw - v_edges.zw, past_first), vec2(1.0), in_last);
    vec2 rate = (high - low) / max(end - start, 1.0), uv = low + (at - start) * rate;
    // A stretched middle must not take on the colour of the edge beside it.
    uv = min(max(uv, low + 0.5 / texels), max(high - 0.5 / texels, low));
    if (crisp) uv = (floor(uv * texels) + 0.5) / texels;
    vec2 footprint = abs(rate) * texels;
    vec4 found = textureLod(u_image, uv, crisp ? 0.0 : log2(max(min(footprint.x, footprint.y), 1.0)));
    return premultiplied(vec4(to_srgb(found.rgb / max(found.a, 1e-4)), found.a) * v_color);
}

void main() {
    vec2 size = v_box.zw - v_box.xy;
    vec2 kept = clamp(min(v_pixel - v_clip.xy, v_clip.zw - v_pixel) + 0.5, 0.0, 1.0);
    int kind = int(v_form.w);
    if (min(size.x, size.y) <= 0.0) discard;
    if (kind == LETTERS) {
        o_color = letters(size) * kept.x * kept.y;
        return;
    }
    float radius = min(v_form.x, min(size.x, size.y) / 2.0);
    vec2 beyond = abs(v_pixel - v_box.xy - size / 2.0) - size / 2.0 + radius;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
    float cover = v_form.z > 0.0 ? 1.0 - smoothstep(-v_form.z, v_form.z, outside) : clamp(0.5 - outside, 0.0, 1.0);
    float light = 1.0 + v_drawn.x * (1.0 - 2.0 * (v_pixel.y - v_box.y) / size.y);
    vec4 fill = kind == PLAIN ? premultiplied(vec4(v_color.rgb * light, v_color.a)) : image(size, kind == CRISP_IMAGE);
    vec4 rim = premultiplied(v_rim) * clamp(0.5 + outside + v_form.y, 0.0, 1.0);
    o_color = (rim + fill * (1.0 - rim.a)) * cover * kept.x * kept.y;
}
