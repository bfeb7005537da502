// The light that the Light2Ds cast on a point, whatever its Z. Get the program from `RenderContext.flat_program`.
#include "include/eye.glsl"

#ifndef LIGHT_2D
vec3 light_2d(vec3 position) {
    return vec3(1.0);
}
#else

const int MOST_LIGHTS_2D = 128;
const int GRID_2D = 24;

struct Light2D {
    vec4 place;  // x, y, 1 / range, falloff.
    vec4 color;  // And the width of a shadow's edge in turns, or -1 for no shadows.
    vec4 cone;  // The axis; the fade is smoothed from `angle * z + w`.
};

layout(std140) uniform Lights2D {
    vec4 u_global_light;  // And the number of the other lights.
    vec4 u_light_grid;  // Its least corner, and its cells a metre.
    Light2D u_lights_2d[MOST_LIGHTS_2D];
    uvec4 u_reaching_2d[GRID_2D * GRID_2D];  // A bit for each light that reaches the cell.
};

// A row a light, and a column a direction: the share of the range at which its shadow begins.
uniform sampler2DShadow u_shadows_2d;

float unshadowed_2d(int index, vec2 way, float reach, float width) {
    float turn = atan(way.y, way.x) / (2.0 * PI) + 0.5, row = (float(index) + 0.5) / float(MOST_LIGHTS_2D);
    // Each tap blends two columns.
    float taps = clamp(ceil(width * float(textureSize(u_shadows_2d, 0).x) * 0.5), 1.0, 24.0), sum = 0.0;
    for (float tap = 0.5; tap < taps; tap++) {
        sum += textureLod(u_shadows_2d, vec3(turn + (tap / taps - 0.5) * width, row, reach), 0.0);
    }
    return sum / taps;
}

vec3 light_2d(vec3 position) {
    vec3 sum = u_global_light.rgb;
    ivec2 cell = ivec2(clamp((position.xy - u_light_grid.xy) * u_light_grid.zw, 0.0, float(GRID_2D - 1)));
    uvec4 reaching = u_reaching_2d[cell.y * GRID_2D + cell.x];
    // Every pixel counts through the same numbers, which a software renderer reads much faster.
    for (int word = 0; word * 32 < int(u_global_light.w); word++) {
        uint bits = reaching[word];
        for (int index = word * 32; bits != 0u; index++, bits >>= 1) {
            if ((bits & 1u) == 0u) continue;
            Light2D light = u_lights_2d[index];
            vec2 way = (position.xy - light.place.xy) * light.place.z + vec2(1e-12, 0.0);
            float reach = length(way);
            if (reach >= 1.0) continue;
            float strength = pow(1.0 - reach, light.place.w);
            if (light.cone.z != 0.0) {
                float angle = abs(atan(light.cone.x * way.y - light.cone.y * way.x, dot(light.cone.xy, way)));
                strength *= smoothstep(0.0, 1.0, angle * light.cone.z + light.cone.w);
            }
            if (light.color.w >= 0.0 && strength > 0.0) strength *= unshadowed_2d(index, way, reach, light.color.w);
            sum += light.color.rgb * strength;
        }
    }
    return sum;
}
#endif
