// Puts the faces of see-through meshes in order at each pixel. See meshes/peeling.py.

uniform sampler2D u_peeled;  // The depths of the nearest three layers.

layout(std140) uniform Peeling {
    ivec4 u_peeled_box;  // The pixels that were peeled: left, bottom, right, top.
    int u_peels;  // How many layers are known.
    int u_slab;  // 0 is the nearest. The last takes all that lies behind the known layers.
};

const float NO_LAYER = 4.0;

vec3 layers_at(ivec2 pixel) {
    bool known = all(greaterThanEqual(pixel, u_peeled_box.xy)) && all(lessThan(pixel, u_peeled_box.zw));
    return known && u_peels > 0 ? texelFetch(u_peeled, pixel, 0).rgb : vec3(NO_LAYER);
}

// Faces this close are one layer, and keep the order in which the mesh lists them.
float layer_thickness() {
    return 2.5e-7 + 0.03 * fwidth(gl_FragCoord.z);
}

// The known layers, and this fragment as the next if it lies behind them. Blending keeps the least.
vec4 next_layer() {
    vec3 layers = layers_at(ivec2(gl_FragCoord.xy));
    float last = layers[max(u_peels - 1, 0)] + layer_thickness();
    layers[u_peels] = u_peels == 0 || gl_FragCoord.z > last ? gl_FragCoord.z : NO_LAYER;
    return vec4(layers, 0.0);
}

// Slabs meet halfway between layers and leave no gap, so rounding can neither drop a fragment nor draw it twice.
vec2 slab_at(ivec2 pixel, float thickness) {
    vec3 layers = layers_at(pixel);
    vec3 ends = vec3((layers.xy + layers.yz) * 0.5, NO_LAYER);
    ends[max(u_peels - 1, 0)] = layers[max(u_peels - 1, 0)] + thickness;
    return vec2(u_slab == 0 ? -1.0 : ends[max(u_slab - 1, 0)], u_slab == u_peels ? 9.0 : ends[min(u_slab, 2)]);
}

bool is_in_slab() {
    vec2 slab = slab_at(ivec2(gl_FragCoord.xy), layer_thickness());
    return gl_FragCoord.z >= slab.x && gl_FragCoord.z < slab.y;
}

// Derivatives need all four pixels of a quad, so shading is skipped only if none of them is in the slab.
bool is_quad_outside_slab() {
    ivec2 corner = ivec2(gl_FragCoord.xy) & ~1;
    float thickness = layer_thickness();
    float reach = 2.0 * fwidth(gl_FragCoord.z) + thickness;
    bool outside = true;
    for (int each = 0; each < 4; each++) {
        vec2 slab = slab_at(corner + ivec2(each & 1, each >> 1), thickness);
        outside = outside && (gl_FragCoord.z + reach < slab.x || gl_FragCoord.z - reach >= slab.y);
    }
    return outside;
}
