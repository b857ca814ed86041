// The look of the surface at a point, for vertex colours and textures.

struct Job {
    position: array<f32, 3>,
    normal: array<f32, 3>,
    footprint: f32,
}

struct Answer {
    // Sixteen bits each: red, green, blue, occlusion, smoothness and metallic.
    finish: array<u32, 3>,
    // Eight bits each.
    weights: array<u32, 4>,
    level: f32,
}

fn answer(job: Job) -> Answer {
    let spot = Spot(vector(job.position), vector(job.normal), vec3f(), job.footprint);
    let weights = weights_at(spot);
    let finish = finish_at(spot, weights);
    var occlusion = finish.colour.a;
    if number(LOOK_ROW).x > 0.0 {
        occlusion *= outlook_from(spot.position, spot.normal).openness;
    }
    return Answer(
        array(pack2x16unorm(finish.colour.rg), pack2x16unorm(vec2f(finish.colour.b, occlusion)), pack2x16unorm(finish.gloss.xy)),
        array(pack4x8unorm(weights[0]), pack4x8unorm(weights[1]), pack4x8unorm(weights[2]), pack4x8unorm(weights[3])),
        greatest_met,
    );
}
