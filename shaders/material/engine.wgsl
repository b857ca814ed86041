// What an engine's shader calls, all in the bake's space. `export/look` adds the scene's materials as constants.

struct Surface {
    // The linear albedo.
    colour: vec3f,
    // Of ambient light alone.
    occlusion: f32,
    // With all relief.
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    // The rest is for `glint` and `reflected`. It is flat, since Godot hands no struct on to its lights.
    position: vec3f,
    facing: vec3f,
    to_eye: vec3f,
    // Glitter, rim and the pixel's side.
    grains: vec3f,
}

fn weights(slots: vec4f) -> Weights {
    return weights_in(slots);
}

// For the fragment stage alone, since it takes derivatives. `openness` is the alpha of the vertices' colour.
fn surface(position: vec3f, normal: vec3f, to_eye: vec3f, bare: Weights, openness: f32) -> Surface {
    let pixel = max(max(length(cross(dpdx(position), to_eye)), length(cross(dpdy(position), to_eye))), 1e-9);
    let spot = spot_seen(position, normalize(normal), to_eye, pixel);
    let finish = finish_at(spot, from_vertices(bare, spot));
    let occlusion = finish.colour.a * saturate(openness);
    let bent = with_relief(spot.normal, finish.slope);
    let colour = saturate(finish.colour.rgb);
    let gloss = finish.gloss;
    return Surface(colour, occlusion, bent, 1.0 - gloss.x, gloss.y, position, spot.normal, to_eye, vec3f(gloss.zw, pixel));
}

fn finish_of(it: Surface) -> Finish {
    return Finish(vec4f(it.colour, it.occlusion), vec4f(1.0 - it.roughness, it.metallic, it.grains.xy), vec3f(), vec3f());
}

// Glitter and rim light. Multiply it by the light's colour and its shadow.
fn glint(it: Surface, to_light: vec3f) -> vec3f {
    let spot = Spot(it.position, it.facing, it.to_eye, it.grains.z);
    return over_horizon(it.facing, to_light) * sparkle(finish_of(it), spot, it.grains.z, to_light);
}

// The rest of a light's share, for an engine in which a shader that adds to a light must do all of it.
fn reflected(it: Surface, to_light: vec3f) -> vec3f {
    return over_horizon(it.facing, to_light) * metallic_roughness(finish_of(it), it.normal, it.to_eye, to_light);
}

// Stands in for the engine's own, which gives the atlas' bytes with a bilinear filter.
fn atlas(uv: vec2f) -> vec3f {
    return vec3f(uv, 0.0);
}

// `place` is the corner and the size of a map's finest level. The others lie in a column beside it: see `atlas.rs`.
fn level_at(place: vec4u, level: u32, uv: vec2f) -> vec3f {
    var corner = place.xy;
    if level > 0u {
        corner += vec2u(place.z + 2u, place.w - (place.w >> (level - 1u)) + 3u * (level - 1u));
    }
    let size = vec2f(f32(max(place.z >> level, 1u)), f32(max(place.w >> level, 1u)));
    return atlas((vec2f(corner) + fract(uv) * size) / atlas_size());
}

fn map_at(map: u32, uv: vec2f, width: f32) -> vec3f {
    let place = place_in_atlas(map);
    let last = floor(log2(f32(max(place.z, place.w)) + 0.5));
    let depth = min(mip_level(place.zw, width), last);
    return mix(level_at(place, u32(depth), uv), level_at(place, u32(min(depth + 1.0, last)), uv), fract(depth));
}
