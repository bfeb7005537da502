#version 330 core
// Looks each pixel's id up among the selected ones, which are in order.
#include "include/surfaces.glsl"
#include "include/table.glsl"

uniform usampler2D u_selected;
uniform int u_count;
out vec4 o_selected;

void main() {
    uvec2 id = id_behind(gl_FragCoord.xy);
    int low = 0;
    int high = u_count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        uvec2 other = table_words(u_selected, middle).xy;
        if (other.y < id.y || (other.y == id.y && other.x < id.x)) low = middle + 1;
        else high = middle;
    }
    o_selected = vec4(id != uvec2(0u) && table_words(u_selected, low).xy == id);
}
