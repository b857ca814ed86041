// What only the field can say about a spot. A mesh carries it in its vertices.

// The materials that the fold leaves there, before any cover.
fn bare_weights(position: vec3f) -> Weights {
    coats[0] = only(0u);
    if MATERIALS > 1u {
        let world = clamp(position, lattice_low(), lattice_high());
        fold(one_tap(column(world), world), 0.0, true);
    }
    return coats[0];
}

// 1 if nothing is straight above, down to 0 under a roof that is two voxels thick. It is 1 if no cover could settle here.
fn sky_over(spot: Spot, bare: Weights) -> f32 {
    var least = 0.0;
    if may_be_covered(bare) {
        var p = clamp(spot.position + spot.normal * voxel(), lattice_low(), lattice_high());
        let heights = column(p);
        for (var turn = 0u; turn < 128u && p.y < lattice_high().y && least > -voxel(); turn++) {
            // Greater values change no step, so no shape that only makes those is in a tile's key.
            let value = met(min(field_in(heights, p, 0.0), 16.0 * voxel()));
            least = min(least, value);
            // Beside a wall the values stay small, so the steps must grow by themselves.
            p.y += max(value, max(0.5, f32(turn) / 8.0) * voxel());
        }
    }
    return saturate(1.0 + least / voxel());
}

// What the field says about the space over a point of the surface.
struct Outlook {
    // How much of the sky it sees.
    openness: f32,
    // The field there, which a mesh does not quite bring to zero, and its growth along the normal.
    value: f32,
    slope: f32,
}

// Over open ground the field keeps growing as it began. What it falls short by is hidden.
fn outlook_from(p: vec3f, normal: vec3f) -> Outlook {
    let reach = number(LOOK_ROW).x;
    let first = max(reach / 32.0, gradient_step());
    var outlook = Outlook(1.0, 0.0, 1.0);
    // A user's field may be clamped, and then says nothing where it is at its ceiling. A sixth tap, beside the fifth, finds that.
    var values = vec3f();
    var hidden = vec3f();
    // One call in a loop, because drivers inline each call of the whole field.
    for (var turn = 0u; turn < select(2u, 5u + u32(HAS_CODE), reach > 0.0); turn++) {
        let tap = min(turn, 4u);
        let height = select(f32(tap) * first, reach * exp2(1.25 * (f32(tap) - 4.0)), tap > 1u) * select(1.0, 0.9, turn == 5u);
        // The further taps lean uphill and downhill in turn, to find what a ray along a crevice would miss.
        let lean = select(0.0, 0.9 - 1.8 * f32(tap & 1u), tap > 1u);
        let over = p + (normal + lean * (vec3f(0.0, 1.0, 0.0) - normal * normal.y)) * height + select(vec3f(), vec3f(0.03, 0.05, 0.07) * reach, turn == 5u);
        // A user's shader may be undefined past the bounds, and nothing stands there.
        let within = clamp(over, lattice_low(), lattice_high());
        let own = field(within);
        let value = own + distance(over, within) * outlook.slope;
        let growth = (value - outlook.value) / max(height, 1e-20);
        outlook.value = select(outlook.value, value, tap == 0u);
        outlook.slope = select(outlook.slope, max(growth, 1e-3), tap == 1u);
        let is_own = vec3u(turn) == vec3u(2u, 3u, 4u);
        values = select(values, vec3f(own), is_own);
        hidden = select(hidden, vec3f(0.3 * saturate(1.0 - growth / outlook.slope)), is_own);
        hidden = select(hidden, vec3f(), vec3(turn == 5u && own > 0.0) & (values == vec3f(own)));
    }
    outlook.openness -= hidden.x + hidden.y + hidden.z;
    return outlook;
}
