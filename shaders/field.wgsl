// The field at a point. `column` and `fold` are written for each scene.

// The greatest size of any value that this job has met. A shape that could change only greater ones changes no answer,
// so kernels report it for the tiles' keys.
var<private> greatest_met: f32;

fn met(value: f32) -> f32 {
    greatest_met = max(greatest_met, abs(value));
    return value;
}

fn field_in(heights: Column, world: vec3f, reach: f32) -> f32 {
    return fold(heights, world, reach, false);
}

fn field(p: vec3f) -> f32 {
    return met(field_in(column(p), p, 0.0));
}
