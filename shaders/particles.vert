#version 330 core
// One quad a particle, facing the camera. particles/looks.py and mirror.py lay out the tables.
#include "include/eye.glsl"
#include "include/srgb.glsl"
#include "include/table.glsl"

layout(location = 0) in int a_particle;

uniform usampler2D u_looks;
uniform usampler2D u_spaces;
uniform usampler2D u_paths;
uniform usampler2D u_tags;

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

void main() {
    vec4 start = table_floats(u_paths, a_particle * 2);
    vec4 launch = table_floats(u_paths, a_particle * 2 + 1);
    uvec4 tags = table_words(u_tags, a_particle);
    int space = int(tags.x) * 5;
    mat3x4 frame = mat3x4(
        table_floats(u_spaces, space), table_floats(u_spaces, space + 1), table_floats(u_spaces, space + 2)
    );
    vec4 forces = table_floats(u_spaces, space + 3);
    vec2 now_and_size = table_floats(u_spaces, space + 4).xy;
    vec3 moved = motion(forces.w, max(now_and_size.x - start.w, 0.0));
    vec3 centre = vec4(start.xyz + launch.xyz * moved.y + forces.xyz * moved.z, 1.0) * frame;
    float age = max(now_and_size.x - launch.w, 0.0);
    float life = min(age / uintBitsToFloat(tags.z), 1.0);

    int look = int(tags.x) * 128;
    vec4 form = table_floats(u_looks, look + 1);
    vec4 sheet = table_floats(u_looks, look + 2);
    uvec4 rest = table_words(u_looks, look + 3);
    int hundredth = min(int(life * 100.0), 99);
    float between = life * 100.0 - float(hundredth);
    uvec4 before = table_words(u_looks, look + 4 + hundredth);
    uvec4 after = table_words(u_looks, look + 5 + hundredth);
    vec4 color = mix(color_of(before), color_of(after), between);
    float size = mix(uintBitsToFloat(before.z), uintBitsToFloat(after.z), between) * now_and_size.y;
    size *= 1.0 - form.x * float(tags.y & 0xFFFFu) / 65535.0;

    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec3 across;
    vec3 upward;
    vec3 tail = vec3(0.0);
    if (form.w > 0.0) {
        vec3 to_eye = towards_eye(centre);
        vec3 velocity = vec4(launch.xyz * moved.x + forces.xyz * moved.y, 0.0) * frame;
        tail = (to_eye * dot(velocity, to_eye) - velocity) * form.w;
        upward = unit_or(-tail, u_up);
        across = unit_or(cross(upward, to_eye), u_right);
    } else {
        float way = form.z > 0.5 && (tags.y & 0x10000u) != 0u ? -1.0 : 1.0;
        float angle = mod(age * form.y * way, 2.0 * PI) + form.z * float(tags.y >> 17) * (2.0 * PI / 32768.0);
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
