// Shadow maps in one atlas, as shadows.py lays them out.

struct ShadowTile {
    mat4 clip;
    vec4 square;  // In the atlas: corner and size.
    vec4 texel;  // x: a texel's width in metres, for a lamp at one metre. y: the error of levels of detail, in pixels.
};

layout(std140) uniform Shadows {
    ShadowTile u_tiles[100];
};

uniform sampler2DShadow u_shadow_atlas;

float lit_at(vec2 spot, float depth) {
    return textureLod(u_shadow_atlas, vec3(spot, depth), 0.0);
}

// 1 in the light, 0 in shadow. `spread` is the distance to a lamp, or 1 for a directional light.
float let_through(ShadowTile tile, int taps, vec3 position, vec3 normal, vec3 to_light, float spread) {
    // Lifted off the surface by as much as the surface slopes under the filter, so that it does not shade itself.
    float facing = clamp(dot(normal, to_light), 0.0, 1.0);
    float lift = sqrt(1.0 - facing * facing) * (0.71 * float(taps) + 0.8) + 0.2;
    // A coarse level may lie inside the finer one that the map holds.
    float pixel = 2.0 * u_half_height / u_size.y * (u_orthographic > 0.5 ? 1.0 : dot(position, u_forward));
    position += normal * (pixel * tile.texel.y);
    vec4 clip = tile.clip * vec4(position + (normal * lift + to_light * 0.7) * (tile.texel.x * spread), 1.0);
    vec3 place = clamp(clip.xyz / clip.w * 0.5 + 0.5, 0.0, 1.0);
    vec2 pitch = 1.0 / vec2(textureSize(u_shadow_atlas, 0));
    vec2 margin = pitch * (0.5 * float(taps));
    vec2 corner = tile.square.xy + clamp(place.xy * tile.square.zw, margin, tile.square.zw - margin) - margin;
#ifdef BRANCHES
    if (taps <= 3) {
        // Four filtered taps, placed and weighted so that they sum the same texels as all of them would.
        vec2 first = corner / pitch, share = fract(first);
        vec2 near = 2.0 - share, far = float(taps - 2) + share;
        vec4 offsets = vec4(0.5 + 1.0 / near, 2.5 + float(taps - 2) * share / (1.0 + share));
        vec4 spots = (floor(first).xyxy + offsets) * pitch.xyxy;
        float depth = place.z - 2e-7;
        vec2 rows = vec2(lit_at(spots.xy, depth), lit_at(spots.xw, depth)) * near.x
            + vec2(lit_at(spots.zy, depth), lit_at(spots.zw, depth)) * far.x;
        return (rows.x * near.y + rows.y * far.y) / float(taps * taps);
    }
#endif
    float lit = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            lit += lit_at(corner + (vec2(x, y) + 0.5) * pitch, place.z - 2e-7);
        }
    }
    return lit / float(taps * taps);
}

// 1 well inside a cascade, falling to 0 over its rim.
float cover(ShadowTile tile, vec3 position) {
    vec2 place = abs((tile.clip * vec4(position, 1.0)).xy);
    return clamp((0.97 - max(place.x, place.y)) / 0.07, 0.0, 1.0);
}

// The first tiles are the sun's. Over a cascade's rim the next one fades in, and the last fades out.
float sun_let_through(int cascades, int taps, vec3 position, vec3 normal, vec3 to_light) {
#ifdef BRANCHES
    float shadow = 0.0, rest = 1.0;
    for (int cascade = 0; cascade < cascades && rest > 0.0; cascade++) {
        float here = cover(u_tiles[cascade], position) * rest;
        if (here > 0.0) shadow += here * (1.0 - let_through(u_tiles[cascade], taps, position, normal, to_light, 1.0));
        rest -= here;
    }
#else
    // This loop has fixed bounds, because a computed index is slow in software.
    ShadowTile finest = u_tiles[0], next = finest;
    float share = 0.0, next_share = 0.0;
    for (int cascade = 3; cascade >= 0; cascade--) {
        float here = cover(u_tiles[cascade], position);
        if (cascade < cascades && here > 0.0) {
            next = finest;
            next_share = (share + next_share) * (1.0 - here);
            finest = u_tiles[cascade];
            share = here;
        }
    }
    // A loop, because software renderers run both sides of an `if`. Only a rim goes round twice.
    float shadow = 0.0;
    while (share > 0.0) {
        shadow += share * (1.0 - let_through(finest, taps, position, normal, to_light, 1.0));
        finest = next;
        share = next_share;
        next_share = 0.0;
    }
#endif
    return 1.0 - shadow;
}

int cube_face(vec3 away) {
    vec3 size = abs(away);
    if (size.x >= size.y && size.x >= size.z) return away.x > 0.0 ? 0 : 1;
    if (size.y >= size.z) return away.y > 0.0 ? 2 : 3;
    return away.z > 0.0 ? 4 : 5;
}

// Any light but the sun has one tile, or six. `away` is 0 for a directional one.
float other_let_through(ivec2 tiles, int taps, vec3 position, vec3 normal, vec3 to_light, float away) {
    ShadowTile tile = u_tiles[tiles.x + (tiles.y == 6 ? cube_face(-to_light) : 0)];
    float lit = let_through(tile, taps, position, normal, to_light, away > 0.0 ? away : 1.0);
    return away > 0.0 ? lit : mix(1.0, lit, cover(tile, position));
}
