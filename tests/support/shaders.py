"""Small shaders whose pictures can be worked out by hand."""

import json

PAINT = """\
uniform vec3 paint = vec3(1, 0, 0);  // [color] What it is painted with.
uniform float level = 1.0;  // [0, 1]

void surface(inout Surface s) {
    s.color = vec3(0.0);
    s.emission = paint * level;
}
"""
SLIDE = """\
uniform float slide = 0.0;
uniform float speed = 0.0;
void vertex(inout Vertex v) { v.offset.x += slide + speed * TIME; }
"""


def material_text(shader, **uniforms):
    return json.dumps({"format": "greenroom-material", "version": 1, "shader": shader, "uniforms": uniforms})
