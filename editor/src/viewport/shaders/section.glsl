// The inner faces just below the cut-off. They stand in for the tops of the walls that are cut open.
#ifdef VERTEX
void main() {
    offset = position - eye;
    // The underside of a wall must win over the floor that it stands on.
    gl_Position = in_front(offset, 0.0);
}
#else
uniform float depth;

void main() {
    if (offset.y + eye.y < cut_off - depth) discard;
    paint(color);
}
#endif
