uniform float amount = 1.0;  // [0, 2]
vec4 effect(Pixel p) { return vec4(p.color.rgb * amount, p.color.a); }
