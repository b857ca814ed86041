// What every stage knows about the frame, and the surfaces that stages hand to each other.

// The sky at this hour, in linear colour.
struct Air {
    to_sun: vec3f,
    // The share of the sky that they cover.
    clouds: f32,
    // To the sun by day, and to the moon by night.
    to_light: vec3f,
    // In metres along X.
    cloud_drift: f32,
    light: vec3f,
    has_shadows: u32,
    fog_colour: vec3f,
    // The optical depth of a metre.
    fog: f32,
    glow: vec3f,
    // What a storm adds to that.
    dust: f32,
    zenith: vec3f,
    horizon: vec3f,
    // The ambient light from there.
    above: vec3f,
    below: vec3f,
}

struct Storm {
    colours: array<vec4f, 3>,
    blocks: vec2f,
    thresholds: vec2f,
    opacity: f32,
    drift: f32,
}

struct Frame {
    eye: vec3f,
    view: u32,
    right: vec3f,
    shading: u32,
    up: vec3f,
    overlays: u32,
    forward: vec3f,
    step_limit: u32,
    size: vec2f,
    // Moves every sample within its pixel.
    jitter: vec2f,
    // A pixel's side in metres at the eye, and its growth for each metre ahead. One of the two is zero.
    pixel_at_eye: f32,
    pixel_growth: f32,
    // The depth buffer's range.
    near: f32,
    far: f32,
    // Rays end here, and the mesh begins there.
    ray_length: f32,
    mesh_from: f32,
    // Rays are marched left of this column.
    divider: f32,
    // How many pixels apart they are.
    stride: f32,
    epsilon: f32,
    slope: f32,
    // Whether each shape has a slope bound of its own.
    is_bounded: u32,
    // The step of a float at the far side of the bounds.
    grain: f32,
    heat_range: f32,
    contour_spacing: f32,
    tolerance: f32,
    dress: u32,
    // As they are displayed, so that legends match.
    heat_colours: array<vec4f, 6>,
    level_colours: array<vec4f, 6>,
    uncovered_colour: vec4f,
    air: Air,
    storm: Storm,
}

@group(1) @binding(0) var<uniform> frame: Frame;

// As `Dress` in `export/profile.rs`.
const SHADER: u32 = 1u;
const TEXTURES: u32 = 2u;
// Over any slot's value.
const SLOT_RANGE: f32 = 64.0;

struct Ray { origin: vec3f, direction: vec3f }

// `at` is in pixels from the top left corner.
fn ray_through(at: vec2f) -> Ray {
    let offset = at + frame.jitter - 0.5 * frame.size;
    let across = frame.right * offset.x - frame.up * offset.y;
    return Ray(frame.eye + across * frame.pixel_at_eye, normalize(frame.forward + across * frame.pixel_growth));
}

fn along(ray: Ray, depth: f32) -> vec3f {
    return ray.origin + ray.direction * depth;
}

fn pixel_size(depth: f32) -> f32 {
    return frame.pixel_at_eye + frame.pixel_growth * depth;
}

// What a pixel sees of the field or of the mesh.
struct Surface {
    // Metres along the ray. Zero where there is nothing.
    depth: f32,
    // Out of the solid.
    normal: vec3f,
    // From 0 on a triangle's edge to 1 at `EDGE_PIXELS` from it.
    edge: f32,
    is_mesh: bool,
    // Seen from within the solid, as under an open terrain.
    is_underside: bool,
    // For the field, the steps taken. For the mesh, 16 times the tile plus the level.
    tag: u32,
}

const EDGE_PIXELS: f32 = 4.0;

fn pack_surface(surface: Surface) -> vec4u {
    return vec4u(
        bitcast<u32>(surface.depth),
        pack2x16snorm(surface.normal.xy),
        pack2x16snorm(vec2f(surface.normal.z, surface.edge)),
        (surface.tag << 2u) | (u32(surface.is_mesh) << 1u) | u32(surface.is_underside),
    );
}

fn surface_at(surfaces: texture_2d<u32>, pixel: vec2i) -> Surface {
    let texel = textureLoad(surfaces, clamp(pixel, vec2i(), vec2i(textureDimensions(surfaces)) - 1), 0);
    let rest = unpack2x16snorm(texel.z);
    let normal = vec3f(unpack2x16snorm(texel.y), rest.x);
    return Surface(bitcast<f32>(texel.x), normal, rest.y, (texel.w & 2u) != 0u, (texel.w & 1u) != 0u, texel.w >> 2u);
}
