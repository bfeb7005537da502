// What a fragment of the world writes. Colours come in linear and not premultiplied; an id is its low and high word.
#include "include/eye.glsl"
#include "include/srgb.glsl"
#include "include/ambient_share.glsl"

layout(location = 0) out vec4 o_light;
layout(location = 1) out vec4 o_plain;
layout(location = 2) out uvec4 o_surface;

const vec3 WIRE_COLOR = vec3(0.7);
const float BRIGHTEST = 60000.0;  // A half float holds little more.

// How much of this fragment's light ambient occlusion may take away.
vec3 ambient_part = vec3(0.0);

// An octahedron with its lower half folded out, in two signed 16-bit numbers.
uint pack_normal(vec3 normal) {
    normal /= max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-20);
    vec2 side = vec2(normal.x < 0.0 ? -1.0 : 1.0, normal.y < 0.0 ? -1.0 : 1.0);
    vec2 folded = normal.z < 0.0 ? (1.0 - abs(normal.yx)) * side : normal.xy;
    uvec2 halves = uvec2(ivec2(floor(folded * 32767.0 + 0.5))) & 0xFFFFu;
    return halves.x | (halves.y << 16);
}

float fog_at(vec3 position) {
    return u_mode == MODE_LIT ? 1.0 - exp(-u_fog_density * max(length(position) - u_fog_start, 0.0)) : 0.0;
}

// `plain` is 1 for a colour to be shown as it is, and 0 for exposed light that is to be tone mapped.
void write_fragment(vec4 color, float plain, vec3 position, vec3 normal, uvec2 id) {
    if (u_mode == MODE_WIREFRAME) color = vec4(WIRE_COLOR, 1.0);
    if (u_mode == MODE_NORMALS) color.rgb = from_srgb(normal * 0.5 + 0.5);
    float fog = fog_at(position);
    o_light = vec4(mix(clamp(color.rgb, 0.0, BRIGHTEST), u_fog_color, fog) * color.a, color.a);
    o_plain = vec4(mix(u_mode == MODE_LIT ? plain : 1.0, 1.0, fog) * color.a, 0.0, 0.0, color.a);
#ifdef AMBIENT_OCCLUSION
    o_plain.gb = pack_share(ambient_part * ((1.0 - fog) * (1.0 - plain)) / max(o_light.rgb, 1e-9));
#endif
    o_surface = uvec4(id, floatBitsToUint(dot(position, u_forward)), pack_normal(normal));
}

void write_unlit(vec4 color, vec3 position, vec3 normal, uvec2 id) {
    write_fragment(color, 1.0, position, normal, id);
}
