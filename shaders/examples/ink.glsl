// A full-screen effect: lines where objects meet and where surfaces fold.

uniform vec4 color = vec4(0.08, 0.07, 0.1, 1.0);  // [color] Of the lines. Less alpha makes them fainter.
uniform float width = 1.0;  // [1, 8] In pixels.
uniform float crease = 35.0;  // [1, 180] A fold of more degrees than this gets a line.

vec4 effect(Pixel p) {
    float line = 0.0;
    for (int side = 0; side < 2; side++) {
        vec2 aside = vec2(side, 1 - side) * width / RESOLUTION;
        // The inverse of depth is linear across a flat surface, however steeply that is seen.
        float jump = abs(p.depth / depth_at(p.uv + aside) + p.depth / depth_at(p.uv - aside) - 2.0);
        bool folds = dot(p.normal, normal_at(p.uv + aside)) < cos(radians(crease));
        bool inside = all(equal(clamp(p.uv - aside, 0.0, 1.0), p.uv - aside)) && all(lessThan(p.uv + aside, vec2(1.0)));
        if (id_at(p.uv + aside) != p.id || (p.id != uvec2(0u) && (folds || (inside && jump > 0.1)))) line = color.a;
    }
    return mix(p.color, vec4(color.rgb, 1.0), line);
}
