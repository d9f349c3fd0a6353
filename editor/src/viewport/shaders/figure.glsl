// Agents, all in one draw.
#ifdef VERTEX
in vec4 normal_and_shade;
in vec4 feet_and_yaw;
in vec4 color_and_radius;
in float height_scale;
out vec3 normal;
out vec3 tint;

void main() {
    float c = cos(feet_and_yaw.w), s = sin(feet_and_yaw.w);
    mat3 turn = mat3(c, 0.0, -s, 0.0, 1.0, 0.0, s, 0.0, c);
    normal = turn * normal_and_shade.xyz;
    tint = color_and_radius.rgb * normal_and_shade.w;
    offset = feet_and_yaw.xyz - eye + turn * (position * vec3(1.0, height_scale, 1.0)) * color_and_radius.a;
    gl_Position = view * vec4(offset, 1.0);
}
#else
in vec3 normal;
in vec3 tint;

void main() {
    pixel = vec4(lit(tint * 1.3, normalize(normal)), 1.0);
}
#endif
