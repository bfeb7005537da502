#version 330 core

uniform sampler2D image;

in vec2 v_uv;
in vec4 v_color;

out vec4 color;

void main() {
    color = v_color * texture(image, v_uv);
}
