#version 330 core
#ifdef CUTOUT
#include "include/mesh_color.glsl"
#endif

void main() {
#ifdef CUTOUT
    if (mesh_color().a < 0.5) discard;
#endif
}
