// Lets `cover` settle on `ground` as the normal's y goes through a range. Noise frays the edge, within the range.
// `with_covers` calls it for each pair, and is written for each scene.
fn settled(weights: Weights, ground: u32, cover: u32, spot: Spot) -> Weights {
    let it = material_numbered(ground);
    let level = saturate((spot.normal.y - it.cover_slope.x) / (it.cover_slope.y - it.cover_slope.x));
    var fray = 0.0;
    if level > 0.0 && level < 1.0 && weight(weights, ground) > 0.0 {
        fray = fractal(spot.position * it.form.x, 6.0, 5u, spot.footprint * it.form.x).w;
    }
    let share = smoothstep(0.0, 1.0, level + 6.0 * fray * level * (1.0 - level));
    return weights + (only(cover) - only(ground)) * (weight(weights, ground) * share);
}
