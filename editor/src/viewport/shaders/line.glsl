// Lines of one width on the screen, each a ribbon that faces the eye.
#ifdef VERTEX
in vec3 from;
in vec3 to;
uniform float half_width;

void main() {
    offset = mix(from - eye, to - eye, position.x);
    vec3 across = normalize(cross(to - from, offset));
    gl_Position = in_front(offset + across * position.y * half_width * length(offset), 0.32);
}
#else
void main() {
    paint(color);
}
#endif
