// The bake's materials, for dunebake.js or for a GLSL ES 3.00 fragment shader of your own.
uniform sampler2D dunebakeAtlas;

vec3 dunebake_atlas(vec2 uv) {
    return textureLod(dunebakeAtlas, uv, 0.0).rgb;
}

// SURFACE
