#version 330 core
// Shades the surface that is seen at this pixel once more, in the decal's colours, if it lies in the decal's box.
#include "include/lighting.glsl"
#include "include/surfaces.glsl"
#ifdef AMBIENT_OCCLUSION
#include "include/occlusion.glsl"
#endif

flat in mat3 v_into_box;
flat in vec3 v_centre;
flat in vec4 v_color;
flat in vec3 v_fades;  // The angles at which fading starts and ends, and the share of the depth that fades.
flat in vec3 v_finish;  // Metallic, roughness and glow.
flat in uvec4 v_ids;  // Its own, and that of the only object that takes it, or 0.

uniform sampler2D u_picture;  // Premultiplied.

// How the picture's coordinates change towards the next pixel, along the surface. Taken from the neighbour's own
// depth, they would jump at the edge of whatever is in front, and draw a blurred line round it.
vec2 uv_step(vec2 next_pixel, vec3 position, float depth, vec3 normal) {
    vec3 sideways = position_at(next_pixel, depth) - position;
    vec3 ray = towards_eye(position);
    return (v_into_box * (sideways - ray * (dot(sideways, normal) / max(dot(ray, normal), 0.02)))).xy * vec2(1.0, -1.0);
}

void main() {
    vec2 pixel = gl_FragCoord.xy;
    float depth = min(depth_behind(pixel), 1e12);
    vec3 position = position_at(pixel, depth);
    vec3 normal = normal_behind(pixel);
    vec3 place = v_into_box * (position - v_centre);
    vec2 along_x = uv_step(pixel + vec2(1.0, 0.0), position, depth, normal);
    vec2 along_y = uv_step(pixel + vec2(0.0, 1.0), position, depth, normal);
    vec4 texel = textureGrad(u_picture, 0.5 + place.xy * vec2(1.0, -1.0), along_x, along_y);
    vec4 color = v_color * vec4(texel.rgb / max(texel.a, 1e-4), texel.a);

    vec3 back = normalize(transpose(v_into_box)[2]);
    float angle = acos(clamp(dot(normal, back), -1.0, 1.0));
    color.a *= clamp((v_fades.y - angle) / max(v_fades.y - v_fades.x, 1e-4), 0.0, 1.0);
    color.a *= clamp((1.0 - 2.0 * abs(place.z)) / max(v_fades.z, 1e-6), 0.0, 1.0);
    bool taken = all(lessThanEqual(abs(place), vec3(0.5))) && (v_ids.zw == uvec2(0u) || v_ids.zw == id_behind(pixel));
    vec3 glow = color.rgb * v_finish.z;
    vec3 light = shade(Surface(position, normal, normal, color.rgb, v_finish.x, v_finish.y, 1.0, glow));
#ifdef AMBIENT_OCCLUSION
    light -= ambient_part * min(occlusion_at(pixel, depth), 1.0);
#endif
    // Not sooner, as shading looks at the neighbouring pixels.
#ifdef PICKING
    if (!taken || color.a < 0.1) discard;
#else
    if (!taken || color.a < 0.002) discard;
#endif
    write_fragment(vec4(light, color.a), 0.0, position, normal, v_ids.xy);
}
