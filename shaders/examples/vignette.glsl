// A full-screen effect: the picture fades to a colour towards its corners.

uniform float amount = 0.7;  // [0, 1] How much of the colour the corners get.
uniform float radius = 0.35;  // [0, 0.99] The part of the way to the corners that stays clear.
uniform vec3 color = vec3(0.0);  // [color]

vec4 effect(Pixel p) {
    float away = length(p.uv - 0.5) * sqrt(2.0);
    return vec4(mix(p.color.rgb, color, amount * smoothstep(radius, 1.0, away)), p.color.a);
}
