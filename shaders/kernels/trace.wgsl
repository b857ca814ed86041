// Marches a ray toward the place where it enters the solid, for a bounded number of steps.
//
// It stops only at multiples of half a voxel, so the hit does not depend on how far the field let it stride.

struct Job { origin: array<f32, 3>, direction: array<f32, 3>, start: f32, end: f32 }

// How far the ray got. Without a hit it may go on from there.
struct Answer { reached: f32, hit: u32 }

fn answer(job: Job) -> Answer {
    var air = -1.0;
    var solid = -1.0;
    var t = job.start;
    var halvings = 0u;
    for (var turn = 0u; halvings < 20u; turn++) {
        let p = clamp(vector(job.origin) + vector(job.direction) * t, lattice_low(), lattice_high());
        let value = field(p);
        if value >= 0.0 {
            air = t;
        } else if air >= 0.0 {
            solid = t;
        }
        if solid >= 0.0 {
            t = 0.5 * (air + solid);
            halvings++;
        } else if t >= job.end || turn == 128u {
            return Answer(t, 0u);
        } else {
            let pace = 0.5 * voxel();
            t = min((round(t / pace) + max(floor(abs(value) / (steepest_slope() * pace)), 1.0)) * pace, job.end);
        }
    }
    return Answer(t, 1u);
}
