// How far a small triangle strays from the surface, and which way the surface faces there.
//
// It is sampled on a grid, and the worst sample then climbs to the worst point nearby. Where
// the first four samples show an even field, the others need a gradient only if their value is suspicious.

// The least slope over the greatest, and the length of the mean normal.
const EVEN_SLOPES: f32 = 0.8;
const EVEN_NORMALS: f32 = 0.97;
// Under this, a triangle cuts across a corner, where climbing from four samples stops short. So even a small one gets the whole
// grid. With more, so would rough rock.
const CORNER_NORMALS: f32 = 0.85;

// Cosines between two steps' normals. Faces that are more opposed may never meet, and at a blunter edge steps converge anyway.
const WEDGE = vec2f(-0.985, 0.3);

// `step` is that of the gradient while climbing over an uneven field.
struct Job { a: array<f32, 3>, b: array<f32, 3>, c: array<f32, 3>, tolerance: f32, step: f32 }

struct Answer {
    distance: f32,
    // The worst point's weights for b and c, as two 16-bit fractions.
    worst: u32,
    // The normal at the centroid, and the mean over the samples that have one, each as signed bytes.
    // The first's last byte is how far any search went, as a share of the furthest that it can.
    // The second's is the exponent of `greatest_met`.
    centre_normal: u32,
    mean_normal: u32,
}

struct Gap {
    distance: f32,
    normal: vec3f,
    // 1 outside the solid, -1 inside.
    side: f32,
    // The gradient's length.
    slope: f32,
    // How far the search went, in its longest steps.
    roam: f32,
}

// The distance to a point of the surface that is found by Newton's method. `slope` is the greatest
// that was seen nearby, or zero for the first sample.
fn gap(start: vec3f, tolerance: f32, slope: f32, step: f32) -> Gap {
    var found = Gap(1e30, vec3f(), 0.0, 0.0, 0.0);
    let longest = max(tolerance, 0.5 * voxel());
    var stride = longest;
    var settled = min(0.6 * tolerance, 0.25 * voxel());
    var p = start;
    var side = 0.0;
    var estimate = 0.0;
    // The normal of the plane that the last step ended on, if it got there.
    var reached = vec3f();
    for (var turn = 0u; turn < 8u; turn++) {
        found.roam = max(found.roam, distance(start, p) / longest);
        var here = tangent_over(step, p, slope == 0.0);
        // Right on a sharp edge, one-sided differences can all be zero.
        here.distance = select(here.distance, 0.0, abs(here.distance) * here.slope < 0.125 * close_enough() * slope);
        let now = select(1.0, -1.0, here.distance < 0.0);
        if turn == 0u {
            found.normal = here.normal;
            found.side = now;
            found.slope = here.slope;
        } else if now != side {
            stride *= 0.5;
        }
        side = now;
        // Midway between two faces their gradients cancel, and would lead far astray.
        if turn == 0u && (here.bend > 2.0 || here.slope < 0.5 * slope) && abs(here.distance) >= settled {
            estimate = abs(here.distance);
            p = clamp(p + vec3f(0.9, 0.7, 0.5) * gradient_step(), lattice_low(), lattice_high());
            continue;
        }
        if side != found.side {
            // The surface lies between, whatever the later steps do.
            found.distance = min(found.distance, distance(start, p));
        }
        // Beyond the edge of a wedge, steps would zigzag between its faces and stop short. So this one goes to where they meet.
        let normal = here.normal;
        let cosine = dot(normal, reached);
        if side == found.side && cosine < WEDGE.y && cosine > WEDGE.x {
            let along = normal - reached * cosine;
            here.normal = along / length(along);
            here.distance /= length(along);
        }
        reached = select(vec3f(), normal, abs(here.distance) <= stride);
        if abs(here.distance) < settled {
            estimate = length(p - start - here.normal * here.distance);
            break;
        }
        estimate = distance(start, p) + min(abs(here.distance), 2.0 * stride);
        p = clamp(p - here.normal * clamp(here.distance, -stride, stride), lattice_low(), lattice_high());
        settled = max(0.125 * tolerance, close_enough());
    }
    found.distance = min(found.distance, estimate);
    return found;
}

// Weights of the corners: the centroid, the three midpoints, then the other nine quarter points.
fn grid_point(index: u32) -> vec3f {
    let ring = (index + 2u) / 3u;
    var weights = vec3f(1.0 / 3.0);
    weights = select(weights, vec3f(0.5, 0.5, 0.0), ring == 1u);
    weights = select(weights, vec3f(0.75, 0.25, 0.0), ring == 2u);
    weights = select(weights, vec3f(0.25, 0.75, 0.0), ring == 3u);
    weights = select(weights, vec3f(0.5, 0.25, 0.25), ring == 4u);
    let turn = index + 3u - 3u * ring;
    return select(select(weights, weights.yzx, turn == 1u), weights.zxy, turn == 2u);
}

// Moves weight from the corner where `heights` is lowest, of those that have any, to the highest.
fn uphill(weights: vec3f, heights: vec3f, amount: f32) -> vec3f {
    let giving = select(vec3f(1e30), heights, weights > vec3f());
    let lowest = corner_of_greatest(-giving);
    return weights + (corner_of_greatest(heights) - lowest) * min(amount, dot(weights, lowest));
}

fn corner_of_greatest(v: vec3f) -> vec3f {
    let y_or_z = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), v.y >= v.z);
    return select(y_or_z, vec3f(1.0, 0.0, 0.0), v.x >= max(v.y, v.z));
}

fn answer(job: Job) -> Answer {
    let a = vector(job.a);
    let ab = vector(job.b) - a;
    let ac = vector(job.c) - a;
    let small = max(length(ab), max(length(ac), distance(ab, ac))) < 2.5 * voxel();
    let first_grid = select(13u, 4u, small);
    var grid = first_grid;
    var climb = select(0.125, 0.25, small);

    var worst = Gap(-1.0, vec3f(), 0.0, 0.0, 0.0);
    var roam = 0.0;
    var worst_at = vec3f();
    var centre_normal = vec3f();
    var normals = vec4f();
    var least_slope = 1e30;
    var greatest_slope = 0.0;
    var is_even = false;
    for (var index = 0u; index < grid + 3u; index++) {
        var weights = grid_point(index);
        if index >= grid {
            if worst.distance < select(0.25, 0.7, is_even && !small) * job.tolerance {
                break;
            }
            weights = uphill(worst_at, vec3f(0.0, dot(worst.normal, ab), dot(worst.normal, ac)) * worst.side, climb);
            climb *= 0.5;
        }
        let p = clamp(a + (ab * weights.y + ac * weights.z), lattice_low(), lattice_high());
        if is_even && index < grid {
            if abs(field(p)) < least_slope * max(worst.distance, close_enough()) {
                continue;
            }
        }
        // The worst point is mostly as near to one face as to another. Differences that reach both make the field look
        // up to √3 times as steep, and the surface that much nearer.
        let step = select(job.step, gradient_step(), is_even || index < first_grid);
        let here = gap(p, job.tolerance, greatest_slope, step);
        roam = max(roam, here.roam);
        centre_normal = select(centre_normal, here.normal, index == 0u);
        normals += select(vec4f(), vec4f(here.normal, 1.0), index < select(first_grid, 4u, is_even));
        least_slope = min(least_slope, here.slope);
        greatest_slope = max(greatest_slope, here.slope);
        is_even = is_even || (index == 3u && least_slope > EVEN_SLOPES * greatest_slope && length(normals.xyz) > 4.0 * EVEN_NORMALS);
        if here.distance > worst.distance {
            worst = here;
            worst_at = weights;
        }
        if index == 3u && worst.distance >= 0.25 * job.tolerance && length(normals.xyz) < 4.0 * CORNER_NORMALS {
            grid = 13u;
            climb = 0.125;
        }
    }
    return Answer(
        worst.distance,
        pack2x16unorm(worst_at.yz),
        pack4x8snorm(vec4f(centre_normal, roam / 8.0)),
        pack4x8snorm(vec4f(normals.xyz / normals.w, 0.0)) | ((bitcast<u32>(greatest_met) >> 23u) << 24u),
    );
}
