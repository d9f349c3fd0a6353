// Translucent triangles that lie on the floor: the navmesh, view cones and shadows.
#ifdef VERTEX
void main() {
    offset = position - eye;
    gl_Position = in_front(offset, 0.3);
}
#else
uniform vec4 color;

void main() {
    if (offset.y + eye.y > cut_off) discard;
    pixel = color;
}
#endif
