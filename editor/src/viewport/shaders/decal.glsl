// Translucent triangles that lie on the floor: the navmesh, view cones and shadows.
#ifdef VERTEX
void main() {
    offset = position - eye;
    gl_Position = in_front(offset, 0.3);
}
#else
void main() {
    paint(color);
}
#endif
