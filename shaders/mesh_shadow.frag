#version 330 core
#ifdef CUTOUT
#include "include/mesh_color.glsl"
#endif
#ifdef WIDE
noperspective in vec2 v_corner;
#endif

void main() {
#ifdef WIDE
    if (dot(v_corner, v_corner) > 1.0) discard;
#endif
#ifdef CUTOUT
    if (mesh_color().a < 0.5) discard;
#endif
}
