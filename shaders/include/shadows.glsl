// Shadow maps in one atlas, as shadows.py lays them out.

struct ShadowTile {
    mat4 clip;
    vec4 square;  // In the atlas: corner and size.
    vec4 texel;  // x: a texel's width in metres, for a lamp at one metre.
};

layout(std140) uniform Shadows {
    ShadowTile u_tiles[96];
};

uniform sampler2DShadow u_shadow_atlas;

int cube_face(vec3 away) {
    vec3 size = abs(away);
    if (size.x >= size.y && size.x >= size.z) return away.x > 0.0 ? 0 : 1;
    if (size.y >= size.z) return away.y > 0.0 ? 2 : 3;
    return away.z > 0.0 ? 4 : 5;
}

// 1 in the light, 0 in shadow. `to_light` is a unit vector, and `distance_to_lamp` is 0 for a sun.
float light_let_through(int first, int count, int taps, vec3 position, vec3 normal, vec3 to_light, float distance_to_lamp) {
    int index = first;
    float strength = 1.0;
    if (distance_to_lamp > 0.0) {
        if (count == 6) index += cube_face(-to_light);
    } else {
        // The finest cascade that holds the point. Over its rim the next takes over, pixel by pixel.
        float grain = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
        for (int cascade = 0; cascade < count; cascade++) {
            index = first + cascade;
            vec2 place = abs((u_tiles[index].clip * vec4(position, 1.0)).xy);
            strength = clamp((0.97 - max(place.x, place.y)) / 0.07, 0.0, 1.0);
            if (cascade < count - 1 && strength > grain) {
                strength = 1.0;
                break;
            }
        }
    }
    vec4 square = u_tiles[index].square;
    float texel = u_tiles[index].texel.x * (distance_to_lamp > 0.0 ? distance_to_lamp : 1.0);
    // Lifted off the surface by as much as the surface slopes under the filter, so that it does not shade itself.
    float facing = clamp(dot(normal, to_light), 0.0, 1.0);
    float lift = sqrt(1.0 - facing * facing) * (0.71 * float(taps) + 0.8) + 0.2;
    vec4 clip = u_tiles[index].clip * vec4(position + (normal * lift + to_light * 0.7) * texel, 1.0);
    vec3 place = clamp(clip.xyz / clip.w * 0.5 + 0.5, 0.0, 1.0);
    vec2 pitch = 1.0 / vec2(textureSize(u_shadow_atlas, 0));
    vec2 margin = pitch * (0.5 * float(taps));
    vec2 middle = clamp(square.xy + place.xy * square.zw, square.xy + margin, square.xy + square.zw - margin);
    float lit = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            lit += textureLod(u_shadow_atlas, vec3(middle - margin + (vec2(x, y) + 0.5) * pitch, place.z - 2e-7), 0.0);
        }
    }
    return mix(1.0, lit / float(taps * taps), strength);
}
