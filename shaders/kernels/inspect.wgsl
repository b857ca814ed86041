// The field's tangent plane at a point, and whether the point lies within a hairline: a gap or a wall that is too thin
// to be meshed.

// The cosine between the normals of a hairline's two faces. The lattice can part a sample from the tip of any wedge that is
// sharper than a right angle, so with less, crumbs would be left on seams. With more, boxes would lose their edges.
const FACING: f32 = -0.05;
// A normal that turns by more within the step is a mix of two faces'.
const MIXED: f32 = 0.1;

// `step` is that of the gradient.
struct Job { point: array<f32, 3>, step: f32, hairline: f32 }

struct Answer { normal: array<f32, 3>, distance: f32, slope: f32, thickness: f32, facing: f32, level: f32 }

fn answer(job: Job) -> Answer {
    let start = vector(job.point);
    var p = start;
    var own = Tangent();
    var side = 0.0;
    var is_across = false;
    var thickness = 0.0;
    var facing = 0.0;
    // One call in a loop, because drivers inline each call of the whole field.
    for (var turn = 0u; turn < 5u; turn++) {
        let here = tangent_over(job.step, p, true);
        if is_across {
            facing = dot(here.normal, own.normal);
            let is_thin = here.distance * side < 0.0 && facing < FACING;
            thickness = select(0.0, max(job.hairline - abs(here.distance), 1e-30), is_thin);
            break;
        }
        side = select(side, select(1.0, -1.0, here.distance <= 0.0), turn == 0u);
        own = here;
        own.distance = side * max(abs(here.distance + dot(here.normal, start - p)), 1e-30);
        if here.bend > MIXED && turn < 3u {
            // Midway between two faces, a step along one of the axes leads to a clear one.
            p = start + vec3f(vec3u(turn) == vec3u(0u, 1u, 2u)) * (2.5 * job.step);
        } else if abs(own.distance) < 0.6 * job.hairline {
            p = start + own.normal * (side * job.hairline - own.distance);
            is_across = true;
        } else {
            break;
        }
        p = clamp(p, lattice_low(), lattice_high());
    }
    return Answer(triple(own.normal), own.distance, own.slope, thickness, facing, greatest_met);
}
