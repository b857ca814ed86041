// The bake's materials, for Godot 4. The import script puts this on every level.
shader_type spatial;

uniform sampler2D atlas : filter_linear, repeat_disable;

vec3 dunebake_atlas(vec2 uv) {
	return textureLod(atlas, uv, 0.0).rgb;
}

// SURFACE

// In the mesh's own space, so that the look stays on a prop that is moved.
varying vec3 mesh_position;
varying vec3 mesh_normal;
varying flat mat3 view_to_mesh;
varying vec4 slots;

// The surface on its way to light(), since a varying cannot be a struct.
varying mat3 lit_finish;
varying mat3 lit_spot;
varying vec3 lit_grains;

void vertex() {
	mesh_position = VERTEX;
	mesh_normal = NORMAL;
	view_to_mesh = inverse(mat3(MODELVIEW_MATRIX));
	slots = CUSTOM0;
}

void fragment() {
	vec3 to_eye = normalize(view_to_mesh * VIEW);
	dunebake_Surface it = dunebake_surface(mesh_position, mesh_normal, to_eye, dunebake_weights(slots), COLOR.a);
	// The Compatibility renderer takes an albedo as sRGB.
	ALBEDO = OUTPUT_IS_SRGB ? max(1.055 * pow(it.colour, vec3(1.0 / 2.4)) - 0.055, 0.0) : it.colour;
	AO = it.occlusion;
	NORMAL = normalize(it.normal * view_to_mesh);
	ROUGHNESS = it.roughness;
	METALLIC = it.metallic;

	lit_finish = mat3(it.colour, it.normal, vec3(it.occlusion, it.roughness, it.metallic));
	lit_spot = mat3(it.position, it.facing, it.to_eye);
	lit_grains = it.grains;
}

void light() {
	dunebake_Surface it = dunebake_Surface(
			lit_finish[0], lit_finish[2].x, lit_finish[1], lit_finish[2].y, lit_finish[2].z,
			lit_spot[0], lit_spot[1], lit_spot[2], lit_grains);
	vec3 to_light = normalize(view_to_mesh * LIGHT);
	vec3 share = dunebake_reflected(it, to_light) + dunebake_glint(it, to_light);
	// Godot would multiply DIFFUSE_LIGHT by the albedo once more.
	SPECULAR_LIGHT += share * LIGHT_COLOR * ATTENUATION / PI;
}
