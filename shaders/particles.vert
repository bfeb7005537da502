#version 330 core
// One quad a particle, facing the camera. particles/render/styles.py and gpu_pool.py lay out the tables.
#include "include/eye.glsl"
#include "include/srgb.glsl"
#include "include/table.glsl"

layout(location = 0) in int a_particle;

uniform usampler2D u_looks;
uniform usampler2D u_spaces;
uniform usampler2D u_paths;
uniform usampler2D u_tags;
uniform usampler2D u_eddies;
uniform usampler2D u_paces;

out vec3 v_position;
out vec2 v_corner;
out vec3 v_outwards;
out vec2 v_uv;
flat out vec4 v_color;
flat out vec3 v_manner;  // Whether it is additive, its softness, and whether it has a texture.
flat out uvec2 v_id;

vec4 color_of(uvec4 texel) {
    return vec4(texel.x & 0xFFFFu, texel.x >> 16, texel.y & 0xFFFFu, texel.y >> 16) / 65535.0;
}

// As in the simulation: velocity is x * v + y * g, and the way gone is y * v + z * g.
vec3 motion(float drag, float time) {
    float decay = drag * time;
    float reach = decay < 0.05 ? time * (1.0 - decay / 2.0 + decay * decay / 6.0) : (1.0 - exp(-decay)) / drag;
    float fall = decay < 0.05 ? time * time * (0.5 - decay / 6.0 + decay * decay / 24.0) : (time - reach) / drag;
    return vec3(1.0 - drag * reach, reach, fall);
}

// The share of a lifetime's path that is covered at this share of the life, and the speed's factor there.
vec2 progress(int emitter, float life) {
    float place = clamp(life, 0.0, 1.0) * 100.0;
    int part = min(int(place), 99);
    float before = table_floats(u_paces, emitter * 26 + part / 4)[part % 4];
    float after = table_floats(u_paces, emitter * 26 + (part + 1) / 4)[(part + 1) % 4];
    return vec2(mix(before, after, place - float(part)), (after - before) * 100.0);
}

// The simulation's eddy, before its waves are taken. It is linear, so it turns velocities into rates as well.
mat2x3 phases(vec4 at) {
    return mat2x3(
        dot(at, vec4(0, 7, 4, -7)), dot(at, vec4(-5, 0, 6, 8)), dot(at, vec4(5, 6, 0, -9)),
        dot(at, vec4(0, -11, 13, 12)), dot(at, vec4(14, 0, 9, -13)), dot(at, vec4(-10, 15, 0, 11))
    );
}

// Displace a particle by turbulence that has grown to `push` metres, and grows by `growth` a second.
void swirl(int emitter, float push, float growth, inout vec3 place, inout vec3 velocity) {
    vec3 form = table_floats(u_eddies, emitter * 2 + 1).xyz;
    mat2x3 turns = phases(table_floats(u_eddies, emitter * 2) + vec4(place * form.x, 0.0));
    mat2x3 rates = phases(vec4(velocity * form.x, form.y));
    vec3 large = 2.0 * fract(turns[0] + vec3(0.0, 0.6, 0.8)) - 1.0;
    vec3 small = 2.0 * fract(turns[1] + vec3(0.3, 0.1, 0.4)) - 1.0;
    vec3 eddy = 4.0 * (0.65 * large * (1.0 - abs(large)) + 0.35 * small * (1.0 - abs(small)));
    vec3 change = 8.0 * (0.65 * rates[0] * (1.0 - 2.0 * abs(large)) + 0.35 * rates[1] * (1.0 - 2.0 * abs(small)));
    place += vec3(1.0, 1.0, form.z) * eddy * push;
    velocity += vec3(1.0, 1.0, form.z) * (eddy * growth + change * push);
}

void main() {
    vec4 start = table_floats(u_paths, a_particle * 2);
    vec4 launch = table_floats(u_paths, a_particle * 2 + 1);
    uvec4 tags = table_words(u_tags, a_particle);
    int space = int(tags.x) * 5;
    mat3x4 frame = mat3x4(
        table_floats(u_spaces, space), table_floats(u_spaces, space + 1), table_floats(u_spaces, space + 2)
    );
    vec4 forces = table_floats(u_spaces, space + 3);
    vec4 emitter = table_floats(u_spaces, space + 4);  // Its time, size, whether it is paced, and its turbulence.
    float lifetime = uintBitsToFloat(tags.z);
    float life = clamp((emitter.x - launch.w) / lifetime, 0.0, 1.0);
    vec2 pace = vec2(emitter.x - start.w, 1.0);
    if (emitter.z > 0.0) {
        pace = progress(int(tags.x), life);
        pace.x = (pace.x - progress(int(tags.x), (start.w - launch.w) / lifetime).x) * lifetime;
    }
    vec3 moved = motion(forces.w, max(pace.x, 0.0));
    vec3 place = start.xyz + launch.xyz * moved.y + forces.xyz * moved.z;
    vec3 heading = (launch.xyz * moved.x + forces.xyz * moved.y) * pace.y;
    if (emitter.w > 0.0) swirl(int(tags.x), emitter.w * life, emitter.w / lifetime, place, heading);
    vec3 centre = vec4(place, 1.0) * frame;

    int look = int(tags.x) * 128;
    vec4 form = table_floats(u_looks, look + 1);
    vec4 sheet = table_floats(u_looks, look + 2);
    uvec4 rest = table_words(u_looks, look + 3);
    int hundredth = min(int(life * 100.0), 99);
    float between = life * 100.0 - float(hundredth);
    uvec4 before = table_words(u_looks, look + 4 + hundredth);
    uvec4 after = table_words(u_looks, look + 5 + hundredth);
    vec4 color = mix(color_of(before), color_of(after), between);
    float size = mix(uintBitsToFloat(before.z), uintBitsToFloat(after.z), between) * emitter.y;
    size *= 1.0 - form.x * float(tags.y & 0xFFFFu) / 65535.0;

    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec3 across;
    vec3 upward;
    vec3 tail = vec3(0.0);
    if (form.w > 0.0) {
        vec3 to_eye = towards_eye(centre);
        vec3 velocity = vec4(heading, 0.0) * frame;
        tail = (to_eye * dot(velocity, to_eye) - velocity) * form.w;
        upward = unit_or(-tail, u_up);
        across = unit_or(cross(upward, to_eye), u_right);
    } else {
        float way = form.z > 0.5 && (tags.y & 0x10000u) != 0u ? -1.0 : 1.0;
        float turning = mix(uintBitsToFloat(before.w), uintBitsToFloat(after.w), between) * lifetime;
        float angle = mod(turning * form.y * way, 2.0 * PI) + form.z * float(tags.y >> 17) * (2.0 * PI / 32768.0);
        across = u_right * cos(angle) + u_up * sin(angle);
        upward = u_up * cos(angle) - u_right * sin(angle);
    }
    v_outwards = across * v_corner.x + upward * v_corner.y;
    v_position = centre + v_outwards * (size / 2.0) + tail * step(v_corner.y, 0.0);
    ivec2 cells = ivec2(sheet.xy);
    int cell = min(int(life * sheet.x * sheet.y), cells.x * cells.y - 1);
    v_uv = (vec2(cell % cells.x, cell / cells.x) + 0.5 + v_corner * vec2(0.5, -0.5)) / sheet.xy;
    v_color = vec4(from_srgb(color.rgb), color.a) * table_floats(u_looks, look);
    v_manner = vec3(sheet.zw, uintBitsToFloat(rest.z));
    v_id = rest.xy;
    gl_Position = to_clip(v_position);
}
