// The least and the greatest value that the field can take in a ball.

struct Job { centre: array<f32, 3>, radius: f32 }
struct Answer { least: f32, greatest: f32 }

fn answer(job: Job) -> Answer {
    let p = vector(job.centre);
    let heights = column(p);
    var range = Answer();
    for (var side = 0u; side < select(1u, 2u, job.radius > 0.0); side++) {
        range.greatest = field_in(heights, p, select(job.radius, -job.radius, side == 0u));
        range.least = select(range.least, range.greatest, side == 0u);
    }
    return range;
}
