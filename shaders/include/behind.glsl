// The picture as it was before this surface, from render/behind.py. `uv` is gl_FragCoord.xy / u_size.
// One texture holds it all: the light in its lower half, and the plain share and the depth in its upper half.
#include "include/eye.glsl"

uniform sampler2D u_behind;

// The texels that the picture takes of a half. Its top row is repeated over the rest.
vec2 behind_size() {
    return min(u_size, vec2(textureSize(u_behind, 0) / ivec2(1, 2)));
}

// `uv` spans one half.
vec4 behind_at(vec2 uv, float level, float upper) {
    float margin = exp2(level) / float(textureSize(u_behind, 0).y);
    return textureLod(u_behind, vec2(uv.x, (clamp(uv.y, margin, 1.0 - margin) + upper) * 0.5), level);
}

// A cubic B-spline from four taps, as the squares of a coarse level would show otherwise.
vec4 blurred_behind(vec2 uv, float blur, float upper) {
    vec2 size = vec2(textureSize(u_behind, 0) / ivec2(1, 2));
    float coarsest = max(floor(log2(min(u_size.x, u_size.y) + 0.5)) - 2.0, 0.0);
    blur = clamp(blur, 0.0, coarsest);
    uv = clamp(uv, 0.0, 1.0) * behind_size() / size;
    vec4 total = vec4(0.0);
    for (int above = 0; above < 2; above++) {
        float level = min(floor(blur) + float(above), coarsest);
        vec2 texels = max(floor(size / exp2(level)), 1.0);
        vec2 place = uv * texels - 0.5;
        vec2 f = fract(place);
        vec2 g = 1.0 - f;
        vec2 second = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
        vec2 early = g * g * g / 6.0 + second;
        vec2 low = (floor(place) - 0.5 + second / early) / texels;
        vec2 high = (floor(place) + 1.5 + f * f * f / 6.0 / (1.0 - early)) / texels;
        if (level == 0.0) low = high = uv;
        total += (above == 0 ? 1.0 - fract(blur) : fract(blur)) * mix(
            mix(behind_at(high, level, upper), behind_at(vec2(low.x, high.y), level, upper), early.x),
            mix(behind_at(vec2(high.x, low.y), level, upper), behind_at(low, level, upper), early.x),
            early.y
        );
    }
    return total;
}

// Exposed and premultiplied. Each step of `blur` doubles the blur's width, from one pixel.
vec4 light_behind(vec2 uv, float blur) {
    return blurred_behind(uv, blur, 0.0);
}

// The share of that light which is not tone mapped.
float plain_behind(vec2 uv, float blur) {
    return blurred_behind(uv, blur, 1.0).r;
}

// Metres along the view axis; 60,000 where there is nothing.
float distance_behind(vec2 uv) {
    ivec2 pixel = ivec2(clamp(uv * behind_size(), vec2(0.0), behind_size() - 1.0));
    vec4 texel = texelFetch(u_behind, pixel + ivec2(0, textureSize(u_behind, 0).y / 2), 0);
    return texel.g + texel.b;
}
