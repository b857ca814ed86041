//! Measures triangles against the field.

use glam::Vec3;

use crate::backend::{Gap, Probe};
use crate::error::Result;
use crate::mesh::context::Context;
use crate::mesh::geometry::{area_vector, centroid, longest_edge};

/// At level 0, the longest edge of one probe, in voxels. Its samples are a quarter of that apart.
const PROBE_VOXELS: f32 = 8.0;
/// Leaves room for what lies between the samples.
const MARGIN: f32 = 0.96;
const PROBES_AT_ONCE: usize = 1 << 16;
/// At level 0, a triangle that faces the field's way less than this is mended if it can be.
const ASKEW: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Verdict {
    pub error: f32,
    /// Where on the triangle the error is.
    pub worst: Vec3,
    /// The field's mean normal over the triangle.
    pub normal: Vec3,
    /// The cosine between the triangle's normal and the field's.
    facing: f32,
    /// In square voxels.
    area: f32,
}

impl Verdict {
    pub fn is_flipped(&self) -> bool {
        self.facing < 0.0
    }
}

pub(super) struct Gauge<'a> {
    pub context: &'a Context<'a>,
    pub tolerance: f32,
    /// The error above which a triangle is mended.
    pub limit: f32,
    longest_probe: f32,
    pub is_finest: bool,
}

impl<'a> Gauge<'a> {
    pub fn new(context: &'a Context<'a>, level: usize) -> Self {
        let tolerances = &context.tile.lattice.tolerances;
        let tolerance = tolerances[level];
        // The error between samples grows with the square of their spacing.
        let longest_probe = PROBE_VOXELS * context.voxel() * (tolerance / tolerances[0]).max(1.0).sqrt();
        Self { context, tolerance, limit: MARGIN * tolerance, longest_probe, is_finest: level == 0 }
    }

    /// Zero for a triangle that faces the right way, and over two for one that is flipped. The area
    /// counts, so that a fold can be undone by degrees.
    pub fn fold(&self, verdict: &Verdict) -> f32 {
        match verdict.facing {
            ..0.0 => 2.0 - verdict.facing + 4.0 * verdict.area,
            ..ASKEW if self.is_finest => 0.5 - verdict.facing,
            _ => 0.0,
        }
    }

    /// Whether the triangle breaks a promise.
    pub fn fails(&self, verdict: &Verdict) -> bool {
        verdict.error > self.tolerance || verdict.is_flipped()
    }

    /// Whether it is worth mending.
    pub fn is_faulty(&self, verdict: &Verdict) -> bool {
        verdict.error > self.limit || self.fold(verdict) > 0.0
    }

    pub fn measure(&self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Result<Vec<Verdict>> {
        let mut triangles = triangles.into_iter().peekable();
        let mut verdicts = Vec::with_capacity(triangles.size_hint().0);
        let expected = verdicts.capacity().min(PROBES_AT_ONCE);
        let mut probes = Vec::with_capacity(2 * expected);
        let (mut starts, mut wholes) = (Vec::with_capacity(expected + 1), Vec::with_capacity(expected));
        while let Some(corners) = triangles.next() {
            starts.push(probes.len());
            wholes.push(corners);
            if self.fits_a_probe(corners) {
                probes.push(Probe { corners, tolerance: self.tolerance });
            } else {
                probes.extend(
                    self.is_finest.then(|| Probe { corners: [centroid(corners); 3], tolerance: self.tolerance }),
                );
                self.cut(corners, &mut probes);
            }
            if probes.len() >= PROBES_AT_ONCE || triangles.peek().is_none() {
                let gaps = self.context.ask(&probes)?;
                starts.push(probes.len());
                let verdict =
                    |(whole, &[from, to]): (_, &[usize; 2])| self.verdict(whole, &probes[from..to], &gaps[from..to]);
                verdicts.extend(wholes.drain(..).zip(starts.array_windows()).map(verdict));
                probes.clear();
                starts.clear();
            }
        }
        Ok(verdicts)
    }

    fn fits_a_probe(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let square = self.longest_probe * self.longest_probe;
        !((a.distance_squared(b) > square) | (b.distance_squared(c) > square) | (c.distance_squared(a) > square))
    }

    /// Halves a triangle until its parts are small enough for a probe.
    fn cut(&self, corners: [Vec3; 3], probes: &mut Vec<Probe>) {
        if !self.fits_a_probe(corners) {
            let start = longest_edge(corners).0;
            let (a, b, c) = (corners[start], corners[(start + 1) % 3], corners[(start + 2) % 3]);
            self.cut([a, a.midpoint(b), c], probes);
            self.cut([a.midpoint(b), b, c], probes);
        } else {
            probes.push(Probe { corners, tolerance: self.tolerance });
        }
    }

    /// At level 0, the first probe has the triangle's own centroid.
    fn verdict(&self, corners: [Vec3; 3], probes: &[Probe], gaps: &[Gap]) -> Verdict {
        let worst =
            (1..gaps.len()).fold(0, |worst, at| if gaps[at].distance > gaps[worst].distance { at } else { worst });
        let normal = gaps.iter().map(Gap::mean_normal).sum::<Vec3>().normalize_or_zero();
        let (face, doubled_area) = area_vector(corners).normalize_and_length();
        let (face, voxel) = (face.as_vec3(), f64::from(self.context.voxel()));
        // The centroid can lie across a crease from most of the triangle, so it gets some slack.
        let at_centre = if self.is_finest { face.dot(gaps[0].centre_normal()) + 0.4 } else { 1.0 };
        Verdict {
            error: gaps[worst].distance,
            worst: gaps[worst].worst_point(probes[worst].corners),
            normal,
            area: (doubled_area / (2.0 * voxel * voxel)) as f32,
            facing: if doubled_area == 0.0 { -1.0 } else { face.dot(normal).min(at_centre) },
        }
    }
}
