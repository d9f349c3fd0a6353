// Comes before every shader. Each is compiled twice, with VERTEX or FRAGMENT defined.
uniform mat4 view;
uniform vec3 eye;
uniform float cut_off;

#ifdef VERTEX
in vec3 position;
// From the eye, which keeps levels far from the origin precise.
out vec3 offset;

// Overlays are drawn a little nearer than they are, so that the floor under them never shows through.
vec4 in_front(vec3 point, float meters) {
    return view * vec4(point * max(0.5, 0.998 - meters / length(point)), 1.0);
}
#else
in vec3 offset;
layout (location = 0) out vec4 pixel;
uniform vec4 color;

void paint(vec4 shade) {
    if (offset.y + eye.y > cut_off) discard;
    pixel = shade;
}

vec3 lit(vec3 base, vec3 normal) {
    vec3 sky = mix(vec3(0.20, 0.20, 0.24), vec3(0.44, 0.46, 0.52), normal.y * 0.5 + 0.5);
    float sun = max(dot(normal, normalize(vec3(0.45, 0.75, 0.5))), 0.0);
    float headlight = max(dot(normal, -normalize(offset)), 0.0);
    return base * (sky + vec3(0.36, 0.34, 0.30) * sun + 0.10 * headlight);
}

// 1 on the lines of a grid and 0 between them, fading out before the lines crowd together.
float grid(float spacing) {
    vec2 cells = (offset.xz + mod(eye.xz, spacing)) / spacing;
    vec2 per_pixel = fwidth(cells);
    vec2 away = abs(fract(cells + 0.5) - 0.5) / max(per_pixel, vec2(1e-6));
    return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - smoothstep(0.06, 0.2, max(per_pixel.x, per_pixel.y)));
}
#endif
