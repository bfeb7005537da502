#version 330 core

uniform mat4 u_clip;
in vec3 a_position;
in mat4 a_world;

void main() {
    gl_Position = u_clip * (a_world * vec4(a_position, 1.0));
}
