// Light in flat bands, with a hard highlight, a bright rim and an outline.
#include "builtin:outline"

uniform int bands = 3;  // [2, 8] How many levels of light there are, the shade included.
uniform float softness = 0.03;  // [0, 1] How gradually one band becomes the next.
uniform float highlight = 0.3;  // [0, 1] The size of the shiny spot.
uniform float rim = 0.25;  // [0, 1] The width of the bright edge on the lit side.

float edge(float at, float value) {
    return smoothstep(at, at + 0.002 + softness * 0.3, value);
}

void surface(inout Surface s) {
    // The sky then gives an even fill, with no reflections.
    s.roughness = 1.0;
    s.metallic = 0.0;
}

vec3 light(Surface s, vec3 to_light) {
    float facing = dot(s.normal, to_light);
    float steps = float(bands - 1);
    float level = 0.0;
    for (int band = 0; band < bands - 1; band++) level += edge(0.1 + float(band) / steps * 0.85, facing) / steps;
    float spot = edge(0.0, (dot(s.normal, normalize(to_light + s.to_eye)) - 1.0) * 10.0 + highlight * highlight * 2.0);
    float grazing = edge(1.0 - rim, 1.0 - abs(dot(s.normal, s.to_eye))) * edge(0.3, facing);
    return s.color * level * 0.85 + (spot * 0.45 + grazing * 0.2) * edge(0.1, facing);
}
