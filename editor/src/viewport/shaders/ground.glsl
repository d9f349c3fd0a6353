// A grid under the level that fades with distance.
// The middle of the grid, and how far it reaches.
uniform vec4 ground;

#ifdef VERTEX
void main() {
    offset = ground.xyz - eye + vec3(position.x * 2.0 - 1.0, 0.0, position.y) * ground.w;
    gl_Position = view * vec4(offset, 1.0);
}
#else
void main() {
    float fade = 1.0 - smoothstep(0.2, 1.0, length(offset + eye - ground.xyz) / ground.w);
    pixel = vec4(color.rgb, max(0.35 * grid(1.0), max(0.8 * grid(10.0), grid(100.0))) * fade);
}
#endif
