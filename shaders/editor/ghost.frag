#version 330 core
// Objects as translucent shapes, with lines along their silhouettes and creases. The alpha is not premultiplied.

uniform usampler2D u_objects;  // ids in x and y, the packed normal in w
uniform sampler2D u_selection;  // 1 on the removed ones
uniform vec3 u_back;  // towards the eye, in the world
uniform vec3 u_moved_color;
uniform vec3 u_removed_color;
uniform float u_line_width;

out vec4 color;

vec3 unpacked(uint bits) {
    vec2 folded = vec2(int(bits << 16) >> 16, int(bits) >> 16) / 32767.0;
    vec3 normal = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    if (normal.z < 0.0) normal.xy = (1.0 - abs(folded.yx)) * (step(0.0, folded) * 2.0 - 1.0);
    return normalize(normal);
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    uvec4 own = texelFetch(u_objects, at, 0);
    if (own.xy == uvec2(0)) {
        color = vec4(0.0);
        return;
    }
    vec3 normal = unpacked(own.w);
    int reach = max(int(u_line_width + 0.5), 1);
    float line = 0.0;
    for (int side = 0; side < 4; side++) {
        ivec2 way = (side < 2 ? ivec2(reach, 0) : ivec2(0, reach)) * (side % 2 * 2 - 1);
        uvec4 other = texelFetch(u_objects, clamp(at + way, ivec2(0), textureSize(u_objects, 0) - 1), 0);
        line = max(line, other.xy != own.xy ? 1.0 : dot(normal, unpacked(other.w)) < 0.7 ? 0.45 : 0.0);
    }
    vec3 tint = texelFetch(u_selection, at, 0).r > 0.5 ? u_removed_color : u_moved_color;
    float light = 0.55 + 0.3 * abs(dot(normal, u_back)) + 0.15 * normal.y;
    color = mix(vec4(tint * light, 0.42), vec4(tint, 0.95), line);
}
