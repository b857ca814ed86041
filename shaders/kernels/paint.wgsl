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
    // The same before any cover, and the occlusion without that of the materials' detail.
    bare: array<u32, 4>,
    openness: f32,
    sky: f32,
    level: f32,
}

fn bytes_of(weights: Weights) -> array<u32, 4> {
    return array(pack4x8unorm(weights[0]), pack4x8unorm(weights[1]), pack4x8unorm(weights[2]), pack4x8unorm(weights[3]));
}

fn answer(job: Job) -> Answer {
    let spot = Spot(vector(job.position), vector(job.normal), vec3f(), job.footprint);
    let bare = bare_weights(spot.position);
    let looks_up = any(spot.normal != vec3f());
    var sky = 1.0;
    if looks_up {
        sky = sky_over(spot, bare);
    }
    let weights = with_covers(bare, spot, sky);
    let finish = finish_at(spot, weights);
    var openness = 1.0;
    if looks_up && number(LOOK_ROW).x > 0.0 {
        openness = outlook_from(spot.position, spot.normal).openness;
    }
    let occlusion = finish.colour.a * openness;
    return Answer(
        array(pack2x16unorm(finish.colour.rg), pack2x16unorm(vec2f(finish.colour.b, occlusion)), pack2x16unorm(finish.gloss.xy)),
        bytes_of(weights),
        bytes_of(bare),
        openness,
        sky,
        greatest_met,
    );
}
