// Written by dunebake for Godot 4, and never overwritten.
// Adds close detail to a bake's vertex colours: maps that are projected along the world's axes, ripples and glitter.
shader_type spatial;

uniform sampler2D albedo_map : source_color, hint_default_white;
uniform sampler2D normal_map : hint_normal;
// Repeats in a metre.
uniform float tiling = 1.0;
uniform float sharpness : hint_range(1.0, 16.0) = 4.0;
uniform float normal_scale : hint_range(0.0, 4.0) = 1.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.8;
uniform float wind_degrees : hint_range(0.0, 360.0) = 0.0;
uniform float ripple_length = 0.35;
uniform float ripple_slope : hint_range(0.0, 1.0) = 0.15;
uniform float glitter : hint_range(0.0, 1.0) = 0.5;

varying vec3 place;
varying vec3 facing;

// How the relief rises along U and V. Only red and green survive Godot's compression.
vec2 map_slope(vec2 uv) {
	vec2 lean = texture(normal_map, uv).rg * 2.0 - 1.0;
	return vec2(-lean.x, lean.y) * inversesqrt(max(1.0 - dot(lean, lean), 0.04));
}

// They fade out on slip faces, and where they get finer than a pixel.
vec3 ripples(vec3 p, float level, float pixel) {
	vec2 wind = vec2(cos(radians(wind_degrees)), -sin(radians(wind_degrees)));
	vec2 q = vec2(dot(p.xz, wind), dot(p.xz, vec2(-wind.y, wind.x))) / ripple_length;
	float phase = 6.2832 * q.x + 2.1 * sin(0.83 * q.y + 1.7 * sin(0.31 * q.x)) + 5.0 * sin(0.19 * q.y);
	float share = smoothstep(0.84, 0.95, level) * clamp(0.25 * ripple_length / pixel - 0.5, 0.0, 1.0);
	return vec3(wind.x, 0.0, wind.y) * share * ripple_slope * (cos(phase) - 0.35 * cos(2.0 * phase));
}

// From 0 to 1, for each grain.
float grain(vec3 p) {
	uvec3 keys = uvec3(ivec3(floor(p))) * uvec3(ivec3(668265263, 374761393, 1103515245));
	uint key = keys.x ^ keys.y ^ keys.z;
	key = (key ^ (key >> uint(15))) * uint(2146121005);
	return float(key >> uint(16)) / 65535.0;
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = (MODEL_MATRIX * vec4(NORMAL, 0.0)).xyz;
}

void fragment() {
	vec3 n = normalize(facing);
	vec3 shares = pow(abs(n), vec3(sharpness));
	shares /= shares.x + shares.y + shares.z;
	// V runs down an image, so it runs down a wall.
	vec3 p = place * tiling * vec3(1.0, -1.0, 1.0);
	vec3 detail = shares.x * texture(albedo_map, p.zy).rgb + shares.y * texture(albedo_map, p.xz).rgb;
	detail += shares.z * texture(albedo_map, p.xy).rgb;

	vec3 slope = shares.x * vec3(0.0, map_slope(p.zy).yx) + shares.y * vec3(map_slope(p.xz), 0.0).xzy;
	slope = (slope + shares.z * vec3(map_slope(p.xy), 0.0)) * vec3(1.0, -1.0, 1.0) * normal_scale;
	float pixel = max(length(fwidth(place)), 0.00001);
	slope += ripples(place, n.y, pixel);
	NORMAL = normalize((VIEW_MATRIX * vec4(n - slope + n * dot(n, slope), 0.0)).xyz);

	// The bake has darkened its colours by the occlusion, and keeps that in alpha.
	ALBEDO = detail * COLOR.rgb / max(COLOR.a, 0.01);
	AO = COLOR.a;
	float sparkle = glitter * step(0.99, grain(place * 120.0)) * clamp(2.0 - 120.0 * pixel, 0.0, 1.0);
	ROUGHNESS = mix(roughness, 0.15, sparkle);
	SPECULAR = mix(0.3, 1.0, sparkle);
}
