// Materials that take each other's place by slope and height. `zoned` and `covered` are written for each scene.

struct Zone {
    // The least and the greatest slope in degrees, and the same of the height.
    range: vec4f,
    // In degrees and in metres.
    fade: vec2f,
}

// Eases a level from 0 to 1, and lets noise fray it in between.
fn frayed(unbounded: f32, ground: u32, spot: Spot) -> f32 {
    let level = saturate(unbounded);
    var fray = 0.0;
    if level > 0.0 && level < 1.0 {
        let tiling = material_numbered(ground).form.x;
        fray = fractal(spot.position * tiling, 6.0, 5u, spot.footprint * tiling).w;
    }
    return smoothstep(0.0, 1.0, level + 6.0 * fray * level * (1.0 - level));
}

// How much of a ground's weight a zone takes.
fn in_zone(there: f32, ground: u32, index: u32, spot: Spot) -> f32 {
    let zone = zone_numbered(index);
    let place = vec2f(degrees(acos(clamp(spot.normal.y, -1.0, 1.0))), spot.position.y);
    let within = min(place - zone.range.xz, zone.range.yw - place) / zone.fade;
    return there * frayed(select(0.0, 0.5 + 0.5 * min(within.x, within.y), there > 0.0), ground, spot);
}

// Lets `cover` settle on `ground` as the normal's y goes through a range.
fn settled(weights: Weights, ground: u32, cover: u32, spot: Spot) -> Weights {
    let range = material_numbered(ground).cover_slope;
    let there = weight(weights, ground);
    let share = frayed(select(0.0, (spot.normal.y - range.x) / (range.y - range.x), there > 0.0), ground, spot);
    return weights + (only(cover) - only(ground)) * (there * share);
}

// `sky` is 1 in the open, and 0 under a roof.
fn with_covers(bare: Weights, spot: Spot, sky: f32) -> Weights {
    let ground = zoned(bare, spot);
    return ground * (1.0 - sky) + covered(ground, spot) * sky;
}

// A vertex' weights add up to 1 in the open, and to a half under a roof. Eight bits hold neither sum exactly.
fn from_vertices(carried: Weights, spot: Spot) -> Weights {
    let sum = max(dot(carried * vec4f(1.0), vec4f(1.0)), 1e-6);
    return with_covers(carried * (1.0 / sum), spot, saturate((sum - 0.52) / 0.46));
}
