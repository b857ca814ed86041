//! A trail's cross-section, and its path.
//!
//! The points become a smooth chain of segments, which have an index of their own in the trail's space. So a trail that
//! is laid from above needs cells in one plane only.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, DVec4, Vec3};
use xxhash_rust::xxh3::xxh3_64;

use super::{Form, Hull, Role};
use crate::error::Result;
use crate::field::extent::Extent;
use crate::field::prune::{Index, Need, Outside, Pruner, Window};
use crate::field::step::{Run, Step};
use crate::field::{Buffers, bits, wide};
use crate::scene::Trail;
use crate::scene::curve::{Fineness, curve};

/// How far a segment may stray from the curve, in radii of the ball.
const FLATNESS: f64 = 0.004;

/// As `shaders/trail.wgsl` draws it. `edge`, `crest` and `end` are distances from the path.
pub(super) struct Groove {
    pub edge: f64,
    pub crest: f64,
    pub end: f64,
    pub wall_slope: f64,
    pub rounding: f64,
}

impl Groove {
    pub fn new(trail: &Trail) -> Self {
        let (radius, [depth, rim]) = (f64::from(trail.radius), trail.depth_and_rim().map(f64::from));
        let edge = (depth * (2.0 * radius - depth)).sqrt();
        let (wall_slope, rounding) = (edge / (radius - depth), 0.9 * rim);
        let crest = edge + (rim + rounding) / wall_slope;
        Self { edge, crest, end: crest + edge.max(3.0 * rim), wall_slope, rounding }
    }
}

pub(in crate::field) struct Path {
    chain: Vec<DVec3>,
    is_from_above: bool,
    /// How far to its side the groove ends, with room for rounding.
    width: f64,
    pub extent: Extent,
    pub index: Index,
    pub hash: u64,
}

impl Path {
    /// Its distance will be true up to `known`.
    pub(super) fn new(trail: &Trail, known: f32, pruner: Pruner<'_>, buffers: &mut Buffers) -> Result<Self> {
        let points = Vec::from_iter(trail.path.points.iter().map(|&point| wide(point).extend(0.0)));
        let fineness = Fineness { sag: FLATNESS * f64::from(trail.radius), turn: f64::INFINITY, length: f64::INFINITY };
        let chain = Vec::from_iter(curve(&points, fineness).into_iter().map(DVec4::truncate));
        let is_from_above = trail.path.is_from_above;
        let first_row = buffers.table(chain.windows(2).flat_map(|ends| {
            let span = ends[1] - ends[0];
            [ends[0].extend(0.0), span.extend(span.length_squared().max(1e-30).recip())]
                .map(|row| bits(row.as_vec4().into()))
        }));
        let run = Run { first_row, rows_each: 2, ..Run::new(chain.windows(2).map(segment).collect(), true) };

        let (around, width) = (Extent::around(chain.iter().copied()), 1.01 * Groove::new(trail).end);
        let (mut domain, mut extent) = (around.grown(known.into()), around.grown(width));
        if is_from_above {
            (domain.min.y, domain.max.y) = (0.0, 0.0);
            (extent.min.y, extent.max.y) = (f64::NEG_INFINITY, f64::INFINITY);
        }
        let window = Window { high: known, ..Window::ALL };
        let need = Need { domain, outside: Outside::Empty, window, near: known, has_materials: false };
        let index = pruner.index(&run, need, &mut buffers.cells)?;
        let hash = xxh3_64(bytemuck::cast_slice(&chain));
        Ok(Self { chain, is_from_above, width, extent, index, hash })
    }

    pub fn reaches(&self, local: Extent, cells: &[u32]) -> bool {
        self.index.leaves(cells, self.flattened(local)).any(|(_, list)| f64::from(list.clear().high) < self.width)
    }

    /// The ends of the segments whose groove may reach into a box.
    pub fn near(&self, local: Extent) -> Vec<DVec3> {
        let local = self.flattened(local).grown(self.width);
        let is_near = |ends: &&[DVec3]| !Extent::around(ends.iter().copied()).is_apart_from(local);
        self.chain.windows(2).filter(is_near).flatten().copied().collect()
    }

    fn flattened(&self, mut local: Extent) -> Extent {
        if self.is_from_above {
            (local.min.y, local.max.y) = (0.0, 0.0);
        }
        local
    }
}

/// As pruning sees it: a box that has only a length.
fn segment(ends: &[DVec3]) -> Step {
    let (way, length) = (ends[1] - ends[0]).normalize_and_length();
    let hull = Hull::RoundBox { centre: Vec3::ZERO, core: Vec3::X * (length / 2.0) as f32, round: 0.0, slack: 0.0 };
    let form = Form { cost: 3.0, hash: length.to_bits(), ..Form::new(String::new(), [0; 4], Role::Solid(hull)) };
    // A segment is the same both ways, and half a turn would have no clear axis.
    let turn = DQuat::from_rotation_arc_colinear(DVec3::X, way);
    Step::new(&Arc::new(form), DAffine3::from_rotation_translation(turn, ends[0].midpoint(ends[1])), 1.0)
}
