#version 330 core
// Lays the pictures that reach this pixel over each other, from the top row down and from left to right.
#include "include/output.glsl"
#include "include/lighting2d.glsl"
#include "include/table.glsl"

in vec2 v_cell;
in vec3 v_position;
flat in vec3 v_normal;

uniform usampler2D u_cells;
uniform sampler2D u_pictures;  // Premultiplied.
uniform usampler2D u_table;
#ifdef ANIMATED
uniform usampler2D u_frames;  // The tile that each number shows now.
#endif
uniform mat2 u_basis;  // From steps of the lattice to widths and heights of a cell.
uniform vec4 u_stagger;  // The shift, whether it is of columns, and the parity of those that have it.
uniform bool u_sixths;
uniform vec2 u_pixels;
uniform vec4 u_reach;
uniform int u_border;
uniform uint u_count;
uniform bool u_crisp;
uniform vec4 u_tint;
uniform uvec2 u_id;

const uint FLIP_X = 0x80000000u, FLIP_Y = 0x40000000u, FLIP_DIAGONAL = 0x20000000u, TURN_120 = 0x10000000u;
const float LAST = 63.9999;
const float SLACK = 1e-4;

// `point` is in pixels from the bottom left of the cell's box, and `blur` is how many one pixel of the view covers.
vec4 picture(uint tile, vec2 point, float blur) {
    uint number = tile & (TURN_120 - 1u);
    int record = number < u_count ? int(number) * 4 : 0;
    vec4 place = table_floats(u_table, record + 1);
    vec2 extra = table_floats(u_table, record + 2).xy;
    vec2 size = extra.y > 0.5 ? u_pixels : place.zw;
    bool swapped = !u_sixths && (tile & FLIP_DIAGONAL) != 0u;
    vec2 drawn = swapped ? size.yx : size;
    point -= place.xy + drawn * 0.5;
    if (u_sixths) {
        float angle = radians(((tile & FLIP_DIAGONAL) != 0u ? 60.0 : 0.0) + ((tile & TURN_120) != 0u ? 120.0 : 0.0));
        point = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * point;
    }
    // From the picture's middle, with y down as in the image.
    vec2 within = point / drawn * vec2((tile & FLIP_X) != 0u ? -1.0 : 1.0, (tile & FLIP_Y) != 0u ? 1.0 : -1.0);
    if (max(abs(within.x), abs(within.y)) > 0.5 + SLACK) return vec4(0.0);
#ifdef ANIMATED
    // A frame is stretched to the size of the tile that it stands for, as in Tiled.
    record = int(table_words(u_frames, record >> 4)[(record >> 2) & 3]) * 4;
    extra = table_floats(u_table, record + 2).xy;
#endif
    vec4 rectangle = table_floats(u_table, record);
    vec2 texel = ((swapped ? within.yx : within) + 0.5) * rectangle.zw;
    float level = clamp(log2(blur * rectangle.z / size.x), 0.0, extra.x);
    if (u_crisp && level < 0.25) {
        texel = floor(texel) + 0.5;
        level = 0.0;
    }
    // No filter may read past the picture's own square of the atlas.
    float inset = 0.5 * exp2(ceil(level));
    texel = clamp(texel, vec2(inset), vec2(exp2(extra.x) - inset));
    return textureLod(u_pictures, (rectangle.xy + texel) / vec2(textureSize(u_pictures, 0)), level);
}

void main() {
    float blur = max(length(u_basis * dFdx(v_cell) * u_pixels), length(u_basis * dFdy(v_cell) * u_pixels));
    vec2 here = clamp(v_cell, 0.0, LAST);
    ivec2 low = max(ivec2(floor(here - (u_reach.zw - 0.5))), -u_border);
    ivec2 high = min(ivec2(floor(here - (u_reach.xy + 0.5))), 63 + u_border);
    bool in_columns = u_stagger.z > 0.5;
    vec4 color = vec4(0.0);
    for (int y = high.y; y >= low.y; y--) {
        // Of a row of staggered columns, the cells that lie lower come last.
        for (int turn = 0; turn < (in_columns ? 2 : 1); turn++) {
            for (int x = low.x; x <= high.x; x++) {
                bool shifted = ((in_columns ? x : y) & 1) == int(u_stagger.w);
                uint tile = texelFetch(u_cells, ivec2(x, y) + u_border, 0).r;
                if (tile == 0u || (in_columns && shifted != (turn == 1))) continue;
                vec2 point = u_basis * (here - vec2(x, y) - 0.5) - (shifted ? u_stagger.xy : vec2(0.0));
                vec4 over = picture(tile, (point + 0.5) * u_pixels, blur);
                color = over + color * (1.0 - over.a);
            }
        }
    }
    if (color.a * u_tint.a < 0.004) discard;
    color = vec4(color.rgb / color.a * light_2d(v_position), color.a) * u_tint;
    write_unlit(color, v_position, faceforward(v_normal, -towards_eye(v_position), v_normal), u_id);
}
