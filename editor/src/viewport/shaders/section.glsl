// The inner faces just below the cut-off. They stand in for the tops of the walls that are cut open.
#ifdef VERTEX
void main() {
    offset = position - eye;
    gl_Position = view * vec4(offset, 1.0);
}
#else
void main() {
    if (offset.y + eye.y < cut_off - 0.7) discard;
    paint(color);
}
#endif
