//! Measures from triangles to the surface.

use glam::Vec3;
use rayon::prelude::*;

use crate::backend::{Gap, Probe, Root};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::editor::Editor;
use crate::mesh::facets::Facets;
use crate::mesh::geometry::{centroid, face_normal, least_height, longest_edge};
use crate::mesh::vertex::Triangle;
use crate::parallel::{self, PART};

/// At level 0, the longest edge of one probe, in voxels. Its samples are a quarter of that apart.
const PROBE_VOXELS: f32 = 8.0;
/// Beyond the edge of a wedge of 40°, the field is only a third of the distance. So a probe there settles for that much less.
/// With less, its steps would be too short to reach the surface from a coarse level.
const IN_WEDGE: f32 = 0.33;
/// About how many probes are made at once. With fewer, an ordinary tile would need more trips. With more, those of a tree's
/// upper nodes would take hundreds of megabytes.
const PROBES_AT_ONCE: f32 = (1 << 17) as f32;
/// Cosines between a triangle's normal and the field's, in the mean and at its centroid, under which it is flipped. A face
/// that closes a hairline stands across the field's normals, so zero would fail half of those, and its mean is noise.
const FLIPPED: [f32; 2] = [-0.15, -0.45];
/// The weights of two corners where signs are looked at: the centroid, three points near the corners, and three just within
/// the midpoints. On an edge that runs along a crease, the way off the triangle would run along the other face.
const SIGNED: [[f32; 2]; 7] =
    [[0.33, 0.33], [0.16, 0.16], [0.68, 0.16], [0.16, 0.68], [0.49, 0.02], [0.49, 0.49], [0.02, 0.49]];
/// The share of the way to the centroid that takes any point as far from the edges as those are.
const INSET: f32 = 0.06;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::mesh) struct Verdict {
    pub error: f32,
    /// Where on the triangle the error is.
    pub worst: Vec3,
    /// The field's mean normal over the triangle.
    pub normal: Vec3,
    pub is_flipped: bool,
}

/// A triangle that is in the mesh, or could be.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Placed {
    pub triangle: Triangle,
    pub corners: [Vec3; 3],
    /// False if the level before has it too.
    pub is_new: bool,
}

impl Placed {
    pub fn of(editor: &Editor, face: u32) -> Self {
        Self { triangle: editor.triangle(face), corners: editor.corners(face), is_new: editor.origin(face).is_some() }
    }
}

pub(super) struct Gauge<'a> {
    context: &'a Context<'a>,
    tolerance: f32,
    longest_probe: f32,
    pub is_finest: bool,
}

impl<'a> Gauge<'a> {
    pub fn new(context: &'a Context<'a>, level: usize) -> Self {
        let tolerances = &context.tile.lattice.tolerances;
        let tolerance = tolerances[level];
        // The error between samples grows with the square of their spacing.
        let longest_probe = PROBE_VOXELS * context.voxel() * (tolerance / tolerances[0]).max(1.0).sqrt();
        Self { context, tolerance, longest_probe, is_finest: level == 0 }
    }

    /// By Newton's method, and where that fails and may be wrong, by signs too.
    pub fn measure(&self, editor: &Editor, facets: &Facets, triangles: &[Placed], limit: f32) -> Result<Vec<Verdict>> {
        let (mut verdicts, mut rest) = (Vec::with_capacity(triangles.len()), triangles);
        while let Some(batch) = rest.split_off(..self.batch_length(rest)).filter(|batch| !batch.is_empty()) {
            verdicts.append(&mut self.by_newton(facets, batch)?);
        }
        // Newton's method also finds the zeros between faces that touch.
        if self.context.has_touching_faces {
            let passed =
                triangles.iter().zip(&mut verdicts).filter(|(it, verdict)| verdict.error <= limit && it.is_new);
            let passed = Vec::from_iter(passed);
            let slack = 4.0 * self.context.tile.lattice.close_enough();
            let near = passed.iter().map(|(it, verdict)| (**it, verdict.worst, 1.1 * verdict.error + slack));
            let confirmed = self.by_signs(facets, &Vec::from_iter(near))?;
            passed
                .into_iter()
                .zip(confirmed)
                .for_each(|((_, verdict), it)| verdict.error = it.map_or(limit.next_up(), |it| verdict.error.max(it)));
        }
        let is_doubted = |(placed, verdict): &(&Placed, &mut Verdict)| {
            let is_crowded = || editor.is_crowded(placed.triangle);
            // Along a steep crest, the gradient leads far down either side.
            let is_needle = || self.is_finest && least_height(placed.corners) < f64::from(limit);
            match self.context.program.has_users_code() {
                true => verdict.error > limit || verdict.is_flipped,
                false => verdict.error > limit && (self.context.has_touching_faces || is_crowded() || is_needle()),
            }
        };
        let doubted = Vec::from_iter(triangles.iter().zip(&mut verdicts).filter(is_doubted));
        let asked = doubted.iter().map(|(it, verdict)| (**it, verdict.worst, limit));
        let errors = self.by_signs(facets, &Vec::from_iter(asked))?;
        for ((_, verdict), error) in doubted.into_iter().zip(errors).filter_map(|(it, error)| Some((it, error?))) {
            // A gradient that has nothing to go by is straight up.
            (verdict.error, verdict.is_flipped) = (error, verdict.is_flipped && verdict.normal != Vec3::Y);
        }
        for (Placed { triangle, corners, .. }, verdict) in triangles.iter().zip(&mut verdicts) {
            // Beyond a knife's edge no way may lead to the surface, but no point is further than this from a corner.
            if verdict.error > limit && triangle.iter().all(|&corner| !editor.vertex(corner).is_loose) {
                verdict.error = verdict.error.min(longest_edge(*corners).1 / 3.0_f32.sqrt());
            }
        }
        Ok(verdicts)
    }

    /// At least one, if there is any.
    fn batch_length(&self, triangles: &[Placed]) -> usize {
        let parts = |it: &Placed| 1.0 + (longest_edge(it.corners).1 / self.longest_probe).powi(2);
        let before = triangles.iter().scan(0.0, |sum, it| Some(std::mem::replace(sum, *sum + parts(it))));
        before.take_while(|&probes| probes < PROBES_AT_ONCE).count()
    }

    fn by_newton(&self, facets: &Facets, triangles: &[Placed]) -> Result<Vec<Verdict>> {
        let &Self { tolerance, longest_probe, is_finest, .. } = self;
        let (step, voxel) = (self.context.tile.fine_step(), self.context.voxel());
        let parts = triangles.par_chunks(PART).map(|part| {
            let (mut probes, mut counts) = (Vec::with_capacity(2 * part.len()), Vec::with_capacity(part.len()));
            for &Placed { corners, triangle, .. } in part {
                let is_in_wedge = triangle.iter().any(|&corner| facets.is_knife_edge(corner));
                let (tolerance, before) = (if is_in_wedge { tolerance * IN_WEDGE } else { tolerance }, probes.len());
                if is_finest && !is_within(corners, longest_probe) {
                    probes.push(Probe { corners: [centroid(corners); 3], tolerance, step });
                }
                cut(corners, longest_probe, &mut |corners| probes.push(Probe { corners, tolerance, step }));
                counts.push(probes.len() - before);
            }
            (probes, counts)
        });
        let (probes, counts): (Vec<_>, Vec<_>) = parts.unzip();
        let next_span = |end: &mut usize, count: &usize| Some(std::mem::replace(end, *end + count)..*end);
        let (probes, spans) = (parallel::joined(probes), Vec::from_iter(counts.iter().flatten().scan(0, next_span)));
        let gaps = self.context.ask(&probes)?;
        let verdicts = triangles
            .par_iter()
            .zip(spans)
            .with_min_len(PART)
            .map(|(whole, span)| Verdict::new(whole.corners, &probes[span.clone()], &gaps[span], voxel, is_finest));
        Ok(verdicts.collect())
    }

    /// Each face's distance from a change of sign, along its normal or its corners', if that is within the reach given with it.
    /// The point given with it is looked at too: a verdict is only overruled at the place that led to it.
    ///
    /// The gradient leads nowhere where a field is flat or jumps, and astray between two near faces. Signs never do.
    fn by_signs(&self, facets: &Facets, faces: &[(Placed, Vec3, f32)]) -> Result<Vec<Option<f32>>> {
        let (mut jobs, mut counts, lattice) = (Vec::new(), Vec::new(), self.context.tile.lattice);
        for &(Placed { triangle, corners, .. }, worst, reach) in faces {
            let (mut points, mut ways) = (vec![worst.lerp(centroid(corners), INSET)], vec![face_normal(corners)]);
            for facet in triangle.into_iter().flat_map(|corner| facets.of(corner)) {
                ways.extend(ways.iter().all(|way| way.dot(facet.normal) < 0.9).then_some(facet.normal));
            }
            cut(corners, self.longest_probe, &mut |[a, b, c]| {
                points.extend(SIGNED.map(|[u, v]| a + ((b - a) * u + (c - a) * v)))
            });
            for point in &points {
                jobs.extend(ways.iter().map(|way| {
                    let [start, inside, outside] =
                        [0.0, -reach, reach].map(|it| (point + way * it).max(lattice.walls[0]).min(lattice.walls[1]));
                    Root { start, inside, outside, step: lattice.gradient_step() }
                }));
            }
            counts.push((points.len(), ways.len(), reach));
        }
        let hits = self.context.ask(&jobs)?;
        let mut distances = jobs
            .iter()
            .zip(hits)
            .map(|(job, hit)| if hit.is_found != 0 { job.start.distance(hit.position) } else { f32::INFINITY });
        let errors = counts.into_iter().map(|(points, ways, reach)| {
            let error =
                (0..points).map(|_| distances.by_ref().take(ways).fold(f32::INFINITY, f32::min)).fold(0.0, f32::max);
            error.is_finite().then(|| error.min(reach))
        });
        Ok(errors.collect())
    }
}

fn is_within([a, b, c]: [Vec3; 3], longest: f32) -> bool {
    let square = longest * longest;
    !((a.distance_squared(b) > square) | (b.distance_squared(c) > square) | (c.distance_squared(a) > square))
}

/// Halves a triangle until no edge is longer than this.
fn cut(corners @ [a, b, c]: [Vec3; 3], longest: f32, visit: &mut impl FnMut([Vec3; 3])) {
    if is_within(corners, longest) {
        return visit(corners);
    }
    let [a, b, c] = [[a, b, c], [b, c, a], [c, a, b]][longest_edge(corners).0];
    cut([a, a.midpoint(b), c], longest, visit);
    cut([a.midpoint(b), b, c], longest, visit);
}

impl Verdict {
    /// At level 0, the first probe has the triangle's own centroid.
    fn new(corners: [Vec3; 3], probes: &[Probe], gaps: &[Gap], voxel: f32, is_finest: bool) -> Self {
        let worst =
            (1..gaps.len()).fold(0, |worst, at| if gaps[at].distance > gaps[worst].distance { at } else { worst });
        let (normal, face) =
            (gaps.iter().map(Gap::mean_normal).sum::<Vec3>() / gaps.len() as f32, face_normal(corners));
        Self {
            error: gaps[worst].distance,
            worst: gaps[worst].worst_point(probes[worst].corners),
            normal,
            is_flipped: (face.dot(normal) < FLIPPED[0] && least_height(corners) > f64::from(voxel) / 4.0)
                || (is_finest && face.dot(gaps[0].centre_normal()) < FLIPPED[1]),
        }
    }
}
