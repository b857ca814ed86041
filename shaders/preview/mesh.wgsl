// Rasterises tiles into surfaces. Each triangle fetches its own corners, so that it knows its edges.

@group(0) @binding(0) var<storage, read> positions: array<f32>;
@group(0) @binding(1) var<storage, read> normals: array<f32>;
@group(0) @binding(2) var<storage, read> indices: array<u32>;
// Two for each vertex. With textures they are its UV and its tangent. Otherwise they are its colour, and then its slots
// for a shader, or else the smoothness and the metallic of the file's one material.
@group(0) @binding(3) var<storage, read> attributes: array<vec4f>;

@group(2) @binding(0) var trilinear: sampler;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
@group(2) @binding(2) var orm_map: texture_2d<f32>;
@group(2) @binding(3) var normal_map: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) weights: vec3f,
    @location(3) @interpolate(flat) tag: u32,
    @location(4) first: vec4f,
    @location(5) second: vec4f,
}

struct Pixel {
    @location(0) surface: vec4u,
    @location(1) attributes: vec4u,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) tag: u32) -> Corner {
    let at = 3u * indices[corner];
    let from_eye = vec3f(positions[at], positions[at + 1u], positions[at + 2u]) - frame.eye;
    let normal = vec3f(normals[at], normals[at + 1u], normals[at + 2u]);

    // The inverse of `ray_through`. Depth falls with distance, where floats are densest.
    let ahead = dot(from_eye, frame.forward);
    let pixel = pixel_size(ahead);
    let across = vec2f(dot(from_eye, frame.right), dot(from_eye, frame.up)) - frame.jitter * vec2f(1.0, -1.0) * pixel;
    let depth = frame.pixel_growth * frame.near + frame.pixel_at_eye * (1.0 - ahead / frame.far);
    let weights = vec3f(vec3u(corner % 3u) == vec3u(0u, 1u, 2u));
    let own = 2u * indices[corner];
    let clip = vec4f(2.0 * across / frame.size, depth, pixel);
    return Corner(clip, from_eye, normal, weights, tag, attributes[own], attributes[own + 1u]);
}

fn packed(gloss: vec2f, second_word: u32, colour: vec4f) -> vec4u {
    return vec4u(pack2x16unorm(gloss), second_word, pack2x16unorm(colour.rg), pack2x16unorm(colour.ba));
}

// As glTF's metallic-roughness material reads them.
fn from_textures(uv: vec2f, normal: vec3f, tangent: vec4f) -> vec4u {
    let orm = textureSample(orm_map, trilinear, uv);
    let basis = mat3x3f(normalize(tangent.xyz), normalize(cross(normal, tangent.xyz)) * sign(tangent.w), normal);
    let mapped = normalize(basis * (2.0 * textureSample(normal_map, trilinear, uv).xyz - 1.0));
    let colour = vec4f(textureSample(albedo_map, trilinear, uv).rgb, orm.r);
    return packed(vec2f(1.0 - orm.g, orm.b), pack4x8snorm(vec4f(mapped, 0.0)), colour);
}

@fragment
fn fragment(in: Corner, @builtin(front_facing) is_front: bool) -> Pixel {
    let second = in.second / select(1.0, SLOT_RANGE, frame.dress == SHADER);
    var words = packed(second.xy, pack2x16unorm(second.zw), in.first);
    if frame.dress == TEXTURES {
        words = from_textures(in.first.xy, normalize(in.normal), in.second);
    }
    let to_edges = in.weights / max(fwidth(in.weights), vec3f(1e-9));
    let edge = min(to_edges.x, min(to_edges.y, to_edges.z)) / EDGE_PIXELS;
    let depth = select(dot(in.from_eye, frame.forward), length(in.from_eye), frame.pixel_growth > 0.0);
    if depth < frame.mesh_from {
        discard;
    }
    return Pixel(pack_surface(Surface(depth, normalize(in.normal), edge, true, !is_front, in.tag)), words);
}
