// A line of even width around an object.

uniform float outline_width = 2.5;  // [0, 16] In pixels. 0 draws no line.
uniform vec3 outline_color = vec3(0.08, 0.07, 0.1);  // [color] Shown as it is, whatever the light.

void hull(inout Vertex v) {
    // Only the part of the normal that lies across the view shows as width.
    vec3 across = v.normal - v.to_eye * dot(v.normal, v.to_eye);
    v.offset += across / max(length(across), 0.3) * outline_width * v.pixel_size;
    // A step back keeps the line from showing through folds of the surface.
    v.offset -= v.to_eye * v.pixel_size;
    v.color = vec4(outline_color, outline_width > 0.0 ? 1.0 : 0.0);
}
