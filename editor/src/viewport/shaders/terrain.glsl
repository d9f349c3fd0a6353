// A heightmap: smooth shaded, with a faint grid, and a contour line at every ten meters of height.
#ifdef VERTEX
in vec3 normal;
out vec3 facing;

void main() {
    offset = position - eye;
    facing = normal;
    gl_Position = view * vec4(offset, 1.0);
}
#else
in vec3 facing;

void main() {
    // Slopes are exaggerated, because hills that agents can walk on are too gentle to show in plain light.
    vec3 normal = normalize(facing * vec3(2.5, 1.0, 2.5));
    float level = (offset.y + eye.y) / 10.0;
    float per_pixel = max(fwidth(level), 1e-5);
    float contour = 1.0 - min(abs(fract(level + 0.5) - 0.5) / per_pixel, 1.0);
    // Flat ground at the very height of a contour must not become one wide line.
    contour *= smoothstep(1e-5, 1e-4, per_pixel) * (1.0 - smoothstep(0.1, 0.3, per_pixel));
    float lines = max(max(grid(1.0), grid(10.0)) * 0.7, contour);
    paint(vec4(lit(color.rgb, normal) * (1.0 - 0.14 * lines), 1.0));
}
#endif
