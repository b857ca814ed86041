// Which materials are at a spot: those that the fold leaves there, and those that settle on them.

fn bare_weights(position: vec3f) -> Weights {
    coats[0] = only(0u);
    if MATERIALS > 1u {
        let world = clamp(position, lattice_low(), lattice_high());
        fold(one_tap(column(world), world), 0.0, true);
    }
    return coats[0];
}

// Lets `cover` settle on `ground` as the normal's y goes through a range. Noise frays the edge, within the range.
fn settled(weights: Weights, ground: u32, cover: u32, spot: Spot) -> Weights {
    let range = number(material_row(ground) + 4u).zw;
    let level = saturate((spot.normal.y - range.x) / (range.y - range.x));
    var fray = 0.0;
    if level > 0.0 && level < 1.0 {
        let tiling = number(material_row(ground) + 1u).x;
        fray = fractal(spot.position * tiling, 6.0, 5u, spot.footprint * tiling).w;
    }
    let share = smoothstep(0.0, 1.0, level + 6.0 * fray * level * (1.0 - level));
    return weights + (only(cover) - only(ground)) * (weight(weights, ground) * share);
}
