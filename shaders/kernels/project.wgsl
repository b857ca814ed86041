// Moves a point onto the surface by Newton's method, and gives the normal there.

struct Job {
    start: array<f32, 3>,
    // The longest step. Zero only asks for the normal.
    stride: f32,
    // One bit for each axis along which the point must not move.
    pinned: u32,
}

// `reached` holds the upper halves of two floats: how far from the start the search went, and `greatest_met`.
struct Answer { position: array<f32, 3>, normal: array<f32, 3>, bend: f32, reached: u32 }

fn answer(job: Job) -> Answer {
    let free = (vec3u(job.pinned) & vec3u(1u, 2u, 4u)) == vec3u();
    var stride = job.stride;
    var p = vector(job.start);
    var best = p;
    var plane = Tangent();
    var roam = 0.0;
    for (var turn = 0u; turn < 12u; turn++) {
        roam = max(roam, distance(p, vector(job.start)));
        let here = tangent(p, true);
        if turn == 0u || abs(here.distance) < abs(plane.distance) {
            best = p;
            plane = here;
        } else {
            stride = min(stride, distance(p, best)) * 0.4;
        }
        let way = select(vec3f(), plane.normal, free);
        let grip = max(length(way), 1e-6);
        let needed = plane.distance / grip;
        let moved = clamp(best - way * (clamp(needed, -stride, stride) / grip), lattice_low(), lattice_high());
        p = select(best, moved, free & vec3(stride > 0.0));
        if abs(needed) < close_enough() {
            best = p;
        }
        if min(abs(needed), stride) < close_enough() {
            break;
        }
    }
    return Answer(triple(best), triple(plane.normal), plane.bend, (bitcast<u32>(roam) >> 16u) | (bitcast<u32>(greatest_met) & 0xffff0000u));
}
