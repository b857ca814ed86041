// The field's derivatives at a point. `field_around` and `met` are those of `field.wgsl`, unless the
// shader is exported.

struct Tangent {
    // The unit gradient.
    normal: vec3f,
    // Signed, to first order: the value over the gradient's length.
    distance: f32,
    // Roughly the angle by which the normal turns within one gradient step. Central only.
    bend: f32,
    // The gradient's length.
    slope: f32,
}

fn tangent(p: vec3f, central: bool) -> Tangent {
    return tangent_over(gradient_step(), p, central);
}

// `h` is at most a gradient step. Differences are one-sided at the walls, because a user's shader may be undefined past them.
fn tangent_over(h: f32, p: vec3f, central: bool) -> Tangent {
    let at_high_wall = (p <= lattice_high()) & (p + h > lattice_high());
    let at_low_wall = (p >= lattice_low()) & (p - h < lattice_low());
    let two_sided = vec3(central) & !at_high_wall & !at_low_wall;
    let forth = select(p + h, p - h, at_high_wall);
    let back = select(p, p - h, two_sided);

    // One call in a loop, because drivers inline each call of the whole field.
    var here = 0.0;
    var ahead = vec3f();
    var behind = vec3f();
    for (var side = 0u; side < select(1u, 2u, central); side++) {
        let values = field_around(p, select(back, forth, side == 0u));
        here = select(here, values.x, side == 0u);
        ahead = select(ahead, values.yzw, side == 0u);
        behind = select(values.yzw, values.xxx, side == 0u);
    }
    met(abs(here) + length(max(abs(ahead - here), abs(behind - here))));

    let gradient = (ahead - behind) / (forth - back);
    let slope = max(length(gradient), 1e-18);
    let kink = select(vec3f(), (ahead - here) - (here - behind), two_sided);
    let normal = select(vec3f(0.0, 1.0, 0.0), gradient / slope, slope > 1e-18);
    return Tangent(normal, here / slope, length(kink) / (slope * h), slope);
}

// Jobs and answers hold points as arrays, which need no padding.
fn vector(a: array<f32, 3>) -> vec3f { return vec3f(a[0], a[1], a[2]); }
fn triple(v: vec3f) -> array<f32, 3> { return array(v.x, v.y, v.z); }
