// Rows of dunes across the wind. Lengths are in spacings. `field/form/ground.rs` bounds the slope of these formulas.
//
//     wind ──▶      _ . - ╲  slip face
//           _ . - '        ╲
//     ─ ─ '─────────────────╲── toe
//
// Each row is a chain of bows, whose middles stand high and upwind, and whose ends trail off as horns.

// The tangent of the angle of repose, 34°.
const REPOSE: f32 = 0.6745085;
// How much of the height goes into rounding the hollows.
const FILLET: f32 = 0.2;

// From 0 to 1.
fn chance(index: f32, salt: u32) -> f32 {
    return f32(i32(scrambled(bitcast<u32>(i32(index)) * 0x8da6b343u ^ salt) >> 8u)) / 16777216.0;
}

// A smooth random curve from 0 to 1, and its derivative.
fn wander(t: f32, salt: u32) -> vec2f {
    let f = fract(t);
    let start = chance(floor(t), salt);
    let rise = chance(floor(t) + 1.0, salt) - start;
    return vec2f(start + rise * f * f * (3.0 - 2.0 * f), 6.0 * rise * f * (1.0 - f));
}

// A chain of bumps of random size, one in each unit, and its derivative.
fn bows(t: f32, salt: u32) -> vec2f {
    let across = 2.0 * fract(t) - 1.0;
    let arch = 1.0 - across * across;
    return (0.55 + 0.45 * chance(floor(t), salt)) * vec2f(arch * arch, -8.0 * across * arch);
}

// `place` is downwind of the row's line, and along it.
fn dune_row(place: vec2f, height: f32, sinuosity: f32, salt: u32) -> f32 {
    let width = 1.3 + 0.8 * chance(0.0, salt + 1u);
    let along = place.y + 64.0 * chance(0.0, salt + 2u);
    let bow = bows(along / width, salt + 3u) * vec2f(1.0, 1.0 / width);
    let drift = wander(along / 2.3, salt + 4u) * vec2f(1.0, 1.0 / 2.3);
    let toe = sinuosity * (0.9 * drift - 0.65 * bow - vec2f(0.125, 0.0));
    let upwind = toe.x - place.x;

    // The face falls at right angles to its toe, however that is turned.
    let slip_face = REPOSE * upwind / sqrt(1.0 + toe.y * toe.y);
    let climb = clamp((1.0 - upwind) / (1.0 - height / REPOSE), -0.4, 1.5);
    let stature = 1.0 - 0.4 * sinuosity * wander(along / 3.1, salt + 5u).x;
    let gap = 1.0 - bow.x;
    let windward = height * (stature * climb * (1.3 - 0.3 * climb) - sinuosity * sinuosity * gap * gap);
    return min(slip_face, windward);
}

// Two rows of `tables`: (the wind's x and z over the spacing, height in spacings, sinuosity) and (spacing, seed).
fn dune_height(xz: vec2f, row: u32) -> f32 {
    let form = table(row);
    let place = vec2f(dot(xz, form.xy), dot(xz, vec2f(-form.y, form.x)));
    let fillet = FILLET * form.z;
    var height = 0.0;
    // No other row reaches this far.
    for (var turn = 0u; turn < 3u; turn++) {
        let line = floor(place.x + 0.1) + f32(turn);
        let salt = scrambled(bitcast<u32>(i32(line)) ^ ((tables[row + 1u].y + 1u) * 0xcb1ab31fu));
        let dune = dune_row(place - vec2f(line, 0.0), form.z, form.w, salt);
        height = -add(-height, -dune, vec2f(fillet, 0.25 / fillet));
    }
    return height * table(row + 1u).x;
}
