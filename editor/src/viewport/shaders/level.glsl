// The level: flat shaded, with a faint meter grid on its floors.
#ifdef VERTEX
void main() {
    offset = position - eye;
    gl_Position = view * vec4(offset, 1.0);
}
#else
void main() {
    vec3 normal = normalize(cross(dFdx(offset), dFdy(offset)));
    float lines = max(grid(1.0), grid(10.0)) * smoothstep(0.6, 0.8, normal.y);
    paint(vec4(lit(color.rgb, normal) * (1.0 - 0.12 * lines), 1.0));
}
#endif
