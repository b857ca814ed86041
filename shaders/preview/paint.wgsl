// Chooses each pixel's surface, and gives it its colour.

@group(2) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
@group(2) @binding(1) var marched: texture_2d<u32>;
@group(2) @binding(2) var meshed: texture_2d<u32>;
@group(2) @binding(3) var differences: texture_2d<u32>;
@group(2) @binding(4) var mesh_attributes: texture_2d<u32>;

// In the order of `View` and `Shading`, and as `Uniforms::new` sets the bits.
const RAYMARCH: u32 = 0u;
const SPLIT: u32 = 2u;
const DIFF: u32 = 3u;
const HYBRID: u32 = 4u;
const LIT: u32 = 0u;
const NORMALS: u32 = 1u;
const LIGHTS: u32 = 2u;
const STEPS: u32 = 3u;
const WIREFRAME: u32 = 1u;
const TILE_BORDERS: u32 = 2u;
const LEVEL_COLOURS: u32 = 4u;
const CONTOURS: u32 = 8u;

const INK: vec3f = vec3f(0.10, 0.06, 0.05);
const BORDER: vec3f = vec3f(0.1, 0.9, 1.0);

fn has(overlay: u32) -> bool {
    return (frame.overlays & overlay) != 0u;
}

fn chosen_surface(pixel: vec2i) -> Surface {
    let truth = surface_at(marched, pixel);
    let is_left = frame.view == SPLIT && f32(pixel.x) + 0.5 < frame.divider;
    if frame.view == RAYMARCH || is_left || (frame.view == HYBRID && truth.depth > 0.0) {
        return truth;
    }
    return surface_at(meshed, pixel);
}

fn colour_of(ray: Ray, surface: Surface, attributes: vec4u) -> vec3f {
    if frame.shading == STEPS && !surface.is_mesh {
        return step_heat(surface.tag);
    }
    if surface.depth == 0.0 {
        return displayed(sky(ray));
    }
    if frame.shading == NORMALS {
        return 0.5 + 0.5 * surface.normal;
    }
    if frame.shading == LIGHTS {
        return five_lights(surface.normal);
    }
    let level = 0.7 * from_srgb(frame.level_colours[surface.tag % 16u % 6u].rgb);
    let light = lit(ray, surface, attributes, vec4f(level, f32(surface.is_mesh && has(LEVEL_COLOURS))));
    return displayed(through_air(light, ray, surface.depth));
}

fn difference_colour(pixel: vec2i, surface: Surface) -> vec3f {
    let difference = textureLoad(differences, pixel, 0);
    if difference.y != 0u {
        return frame.uncovered_colour.rgb;
    }
    // A little relief shows the form under the heat.
    let relief = 0.85 + 0.15 * dot(surface.normal, vec3f(-0.91, 0.34, -0.24));
    return select(vec3f(0.07), heat(bitcast<f32>(difference.x) / frame.heat_range) * relief, surface.depth > 0.0);
}

fn with_lines(colour: vec3f, pixel: vec2i, surface: Surface) -> vec3f {
    var ink = 0.0;
    if surface.depth > 0.0 && has(CONTOURS) {
        ink = 0.9 * contour_cover(vec2f(pixel) + 0.5, surface);
    }
    if surface.is_mesh && has(WIREFRAME) {
        ink = max(ink, 0.6 * line_cover(surface.edge * EDGE_PIXELS, 0.5));
    }
    let is_border = surface.is_mesh && has(TILE_BORDERS) && is_tile_border(meshed, pixel, surface);
    return select(mix(colour, INK, ink), BORDER, is_border);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(vec2f(pixel) >= frame.size) {
        return;
    }
    let surface = chosen_surface(pixel);
    var colour: vec3f;
    if frame.view == DIFF {
        colour = difference_colour(pixel, surface);
    } else {
        colour = colour_of(ray_through(vec2f(pixel) + 0.5), surface, textureLoad(mesh_attributes, pixel, 0));
    }
    colour = with_lines(colour, pixel, surface);
    // False colours are measurements, which no weather may hide.
    if frame.view != DIFF && frame.shading == LIT {
        colour = in_storm(colour, vec2f(pixel) + 0.5);
    }
    textureStore(picture, pixel, vec4f(colour, 1.0));
}
