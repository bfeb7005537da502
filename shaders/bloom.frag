#version 330 core
// A tent filter, used on the way down through smaller pictures and on the way back up.

uniform sampler2D u_source;
uniform float u_threshold;
in vec2 v_uv;
out vec4 o_glow;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(u_source, 0));
    vec3 sum = vec3(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec3 light = textureLod(u_source, v_uv + vec2(x, y) * texel, 0.0).rgb;
            float peak = max(max(light.r, max(light.g, light.b)), 1e-6);
            // One very bright pixel would otherwise flash over half the picture.
            sum += light * (clamp(peak - u_threshold, 0.0, 256.0) / peak * float((2 - abs(x)) * (2 - abs(y))));
        }
    }
    o_glow = vec4(sum / 16.0, 1.0);
}
