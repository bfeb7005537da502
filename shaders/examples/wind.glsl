// Plants that lean in gusts and flutter. The mesh's origin stays put, so it belongs at the root.

uniform float strength = 0.25;  // [0, 10] How far the top leans in a gust, in metres.
uniform float height = 2.0;  // [0.01,] The height of the mesh before it is scaled. Higher parts lean no further.
uniform float direction = 30.0;  // Where the wind blows to, in degrees from +X towards -Z.
uniform float speed = 1.0;  // [0, 10] How quickly the gusts come.
uniform float flutter = 0.15;  // [0, 1] How much the leaves shake, as a part of the strength.

#pragma reach 3 * strength

void vertex(inout Vertex v) {
    vec2 along = vec2(cos(radians(direction)), -sin(radians(direction)));
    float time = TIME * speed;
    float gust = noise(v.origin.xz - along * time * 5.0, 14.0).x;
    float phase = noise(v.origin.xz, 0.7).x * 2.0 * PI;
    float bend = clamp(v.local.y / height, 0.0, 1.0);
    float lean = gust * (0.75 + 0.25 * sin(time * 2.1 + phase));
    vec2 sway = along * lean + vec2(-along.y, along.x) * 0.15 * sin(time * 1.3 + phase * 2.0);
    vec3 shake = sin(time * vec3(7.1, 9.3, 8.2) + dot(v.local, vec3(5.0, 3.0, 7.0)) + phase) * gust;
    v.offset += (vec3(sway.x, -0.1 * lean * lean, sway.y) * bend + shake * flutter) * bend * strength;
}
