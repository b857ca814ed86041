// False colours and lines, in display colour.

fn heat(share: f32) -> vec3f {
    let place = saturate(share) * 5.0;
    let stop = min(u32(place), 4u);
    return mix(frame.heat_colours[stop].rgb, frame.heat_colours[stop + 1u].rgb, place - f32(stop));
}

fn step_heat(steps: u32) -> vec3f {
    return heat(log(f32(max(steps, 1u))) / log(f32(max(frame.step_limit, 2u))));
}

// +X red, -X pink, +Y green, +Z dark blue and -Z light blue.
fn five_lights(normal: vec3f) -> vec3f {
    let ahead = max(normal, vec3f());
    let behind = max(-normal, vec3f());
    return ahead.x * vec3f(1.0, 0.0, 0.0) + behind.x * vec3f(1.0, 0.5, 0.7) + ahead.y * vec3f(0.0, 0.8, 0.0)
        + ahead.z * vec3f(0.0, 0.0, 0.6) + behind.z * vec3f(0.45, 0.75, 1.0);
}

// How much of a pixel a line covers, from the distance to its middle and its width, both in pixels.
fn line_cover(gap: f32, width: f32) -> f32 {
    return saturate(0.5 * width + 0.5 - gap);
}

// Every fifth line is heavier. Lines fade where they would crowd.
fn contour_cover(at: vec2f, surface: Surface) -> f32 {
    let p = along(ray_through(at), surface.depth);
    let rise = vec2f(rise_in_plane(at + vec2f(1.0, 0.0), p, surface), rise_in_plane(at + vec2f(0.0, 1.0), p, surface));
    let pixels_apart = frame.contour_spacing / max(length(rise), 1e-20);
    let height = p.y / frame.contour_spacing;
    let weight = select(0.55, 1.0, round(height) % 5.0 == 0.0);
    // Level ground at a contour's very height would be all line.
    let is_sloped = length(surface.normal.xz) > 1e-3;
    let cover = line_cover(abs(height - round(height)) * pixels_apart, 1.4 * weight);
    return cover * weight * smoothstep(2.0, 6.0, pixels_apart) * f32(is_sloped);
}

// How much higher than `p` another pixel's ray meets the surface's plane there.
fn rise_in_plane(at: vec2f, p: vec3f, surface: Surface) -> f32 {
    let ray = ray_through(at);
    let offset = ray.origin - p + ray.direction * surface.depth;
    let facing = dot(ray.direction, surface.normal);
    return offset.y - ray.direction.y * dot(offset, surface.normal) / select(facing, 1e-6, abs(facing) < 1e-6);
}

// Whether a pixel next to this one shows another tile, on the same stretch of ground.
fn is_tile_border(meshed: texture_2d<u32>, pixel: vec2i, surface: Surface) -> bool {
    let p = along(ray_through(vec2f(pixel) + 0.5), surface.depth);
    var is_border = false;
    for (var side = 0; side < 4; side++) {
        let beside = pixel + select(vec2i(1, 0), vec2i(0, 1), side > 1) * (2 * (side & 1) - 1);
        let other = surface_at(meshed, beside);
        let gap = distance(along(ray_through(vec2f(beside) + 0.5), other.depth), p);
        is_border |= other.is_mesh && other.tag / 16u != surface.tag / 16u && gap < 24.0 * pixel_size(surface.depth);
    }
    return is_border;
}
