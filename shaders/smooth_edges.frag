#version 330 core
// After Lottes's FXAA: find the way an edge runs from four corners, and blur along it alone.

uniform sampler2D u_source;
in vec2 v_uv;
out vec4 o_color;

vec4 near(vec2 pixels) {
    return textureLod(u_source, v_uv + pixels / vec2(textureSize(u_source, 0)), 0.0);
}

float brightness(vec4 color) {
    return dot(color, vec4(0.299, 0.587, 0.114, 0.25));
}

void main() {
    vec4 middle = texelFetch(u_source, ivec2(gl_FragCoord.xy), 0);
    vec4 corners = vec4(
        brightness(near(vec2(-0.5, -0.5))), brightness(near(vec2(0.5, -0.5))),
        brightness(near(vec2(-0.5, 0.5))), brightness(near(vec2(0.5, 0.5)))
    );
    float least = min(brightness(middle), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    float most = max(brightness(middle), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    vec2 along = vec2(dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4(1.0, -1.0, 1.0, -1.0)));
    if (most - least < max(0.04, most * 0.08) || dot(along, along) < 1e-8) {
        o_color = middle;
        return;
    }
    along = normalize(along);
    // The nearer an edge is to level or upright, the longer its steps.
    vec2 further = along * clamp(0.5 / max(min(abs(along.x), abs(along.y)), 1e-3), 1.0, 2.5);
    vec4 narrow = (near(along * 0.5) + near(along * -0.5)) * 0.5;
    vec4 wide = narrow * 0.5 + (near(further) + near(-further)) * 0.25;
    o_color = brightness(wide) < least || brightness(wide) > most ? narrow : wide;
}
