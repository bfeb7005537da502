#version 330 core

uniform vec2 display_size;

in vec2 position;
in vec2 uv;
in vec4 color;

out vec2 v_uv;
out vec4 v_color;

void main() {
    v_uv = uv;
    v_color = color;
    gl_Position = vec4((position / display_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
