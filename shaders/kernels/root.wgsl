// Finds where the sign changes on the way from a start to one of two points, and gives the normal there.
//
// It goes by signs, so it holds for fields that are flat or jump, and passes by where one only touches zero, as it does
// between two boxes. The search is Dekker's: secants within a bracket, and halving where they fail or are slow.

// Secants find a smooth surface in three turns. After this many the field has a kink or a jump.
const SECANT_TURNS = 6u;

// `step` is that of the gradient. A job whose three points are the same only asks for the normal.
struct Job { start: array<f32, 3>, inside: array<f32, 3>, outside: array<f32, 3>, step: f32 }

struct Answer { position: array<f32, 3>, normal: array<f32, 3>, bend: f32, distance: f32, is_found: u32, level: f32 }

fn answer(job: Job) -> Answer {
    let start = vector(job.start);
    var way = vec3f();
    // Each is a share of the way, and the value there.
    var near = vec2f();
    var far = vec2f();
    var last = vec2f();
    var share = 0.0;
    var is_found = false;
    let turns = select(0u, 24u, any(vector(job.inside) != vector(job.outside)));
    for (var turn = 0u; turn < turns; turn++) {
        let here = vec2f(share, field(start + way * share));
        if turn == 0u {
            way = select(vector(job.inside), vector(job.outside), here.y <= 0.0) - start;
            near = here;
            last = here;
            share = 1.0;
            continue;
        }
        let is_across = (here.y <= 0.0) != (near.y <= 0.0);
        if turn == 1u && !is_across {
            share = 0.0;
            break;
        }
        near = select(here, near, is_across);
        far = select(far, here, is_across);
        let least = close_enough() / max(length(way), 1e-30);
        is_found = true;
        if far.x - near.x <= 1.01 * least {
            share = mix(near.x, far.x, saturate(near.y / (near.y - far.y)));
            break;
        }
        let rise = here.y - last.y;
        let secant = here.x - here.y * (here.x - last.x) / select(rise, 1e-30, rise == 0.0);
        let is_useful = turn < SECANT_TURNS && rise != 0.0 && secant >= near.x && secant <= far.x;
        // A step of the least length passes a root that is nearer, and so closes the bracket.
        share = select(0.5 * (near.x + far.x), min(max(secant, near.x + least), far.x - 0.5 * least), is_useful);
        last = here;
    }
    let p = start + way * share;
    let plane = tangent_over(job.step, p, true);
    return Answer(triple(p), triple(plane.normal), plane.bend, plane.distance, u32(is_found), greatest_met);
}
