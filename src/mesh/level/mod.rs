//! Makes each level from the mesh before it: simplify, verify, and undo what was wrong.
//!
//! The mesh before it is valid, so an edit that fails costs triangles and never correctness.

mod answer;
mod trial;

use std::ops::Range;

use glam::Vec3;

use self::trial::Trials;
use super::context::{Context, Stage};
use super::editor::Editor;
use super::facets::Facets;
use super::fit::{Creases, sharpen, sharpen_corners};
use super::geometry::face_normal;
use super::patch::Limits;
use super::simplify::{Need, Simplifier};
use super::verify::{Fault, Verdict, Verifier, Witnesses};
use crate::error::Result;

/// Rounds of verifying after which what was undone is no longer simplified again. Each is a trip to the backend.
const RETRIES: usize = 8;
/// After the first round, it is only simplified again if more faces than this came back for each fault.
const RETRIED: usize = 6;
/// A tile that still has this many flipped faces by this round, and one more for so many of all, holds noise or a fractal.
/// Only its crossings and slivers are then mended. With fewer, a ragged wedge would be given up. With more, a fractal
/// would take several times as long, and few faults be cured.
const NOISE_ROUND: usize = 4;
const NOISE_FOR_ANY: usize = 150;
const NOISE_FACES: usize = 200;
/// In level 0's tolerances. From here on, level 0's vertices and a quarter of the others are witnesses enough: what lies between
/// them is within the margin of measuring.
const COARSE: f32 = 15.9;
/// The share of its reach in which a coarser level looks for an excuse. With more, a pebble's colour would stain the ground
/// for metres. With less, the level would keep most of level 0's borders of colour.
const COARSE_REACH: f32 = 0.6;
/// How many edges may be split: in any tile, and for each of its triangles and each tolerance in a voxel. A smooth surface
/// needs under half of that, and noise would take any number.
const SPLITS_FOR_ANY: f32 = 2000.0;
const SPLITS_PER_TRIANGLE: f32 = 0.125;
/// The cosine between a triangle and a corner's facet. On a curve they differ by less, and a chamfer differs by more.
const ASKEW: f32 = 0.85;

pub(super) struct Level {
    /// For each face that is alive, and some others.
    pub verdicts: Vec<Option<Verdict>>,
    pub error: f32,
    pub flaws: Vec<Vec3>,
    /// The witnesses that stand out from it by more than its faces were measured to be off.
    pub tips: Vec<u32>,
}

struct Maker<'a> {
    context: &'a Context<'a>,
    editor: &'a mut Editor,
    facets: &'a mut Facets,
    simplifier: Simplifier,
    level: usize,
    splits_left: usize,
    trials: Trials,
    /// The vertices that were put into the simplified mesh. Undoing those leads back to a finer one.
    late: Range<u32>,
}

/// `is_finest` says of each vertex whether level 0 has it. `verdicts` are those of the level before.
pub(super) fn next(
    context: &Context<'_>,
    editor: &mut Editor,
    facets: &mut Facets,
    is_finest: &[bool],
    verdicts: Vec<Option<Verdict>>,
    level: usize,
) -> Result<Level> {
    let limits = Limits::new(context, level);
    let faces = Vec::from_iter(editor.faces());
    let splits = SPLITS_FOR_ANY + SPLITS_PER_TRIANGLE * faces.len() as f32 * context.voxel() / limits.distance;
    let (simplifier, trials) = (Simplifier::new(context, &limits), Trials::default());
    let mut it = Maker { context, editor, facets, simplifier, level, splits_left: splits as usize, trials, late: 0..0 };
    context.enter(Stage::Simplify);
    it.facets.survey(limits.reach * if level == 0 { 1.0 } else { COARSE_REACH });
    it.simplifier.simplify(it.editor, it.facets, &faces);
    if level == 0 {
        it.sharpen()?;
    }
    let is_coarse = limits.distance >= COARSE * context.tile.lattice.tolerances[0];
    // Flat ground has few vertices at level 0, but has a look all over.
    let is_witness = |&vertex: &u32| !is_coarse || vertex % 4 == 0 || is_finest.get(vertex as usize) == Some(&true);
    let witnesses = Vec::from_iter((0..it.editor.vertices.len() as u32).filter(is_witness));
    let mut verifier = Verifier::new(context, level, &limits, verdicts, Witnesses::new(it.editor, &witnesses));
    let (mut is_noise, most_flipped) = (false, NOISE_FOR_ANY + it.editor.faces().count() / NOISE_FACES);

    let mut may_be_chipped = level == 0;
    for round in 0.. {
        context.enter(Stage::Verify);
        let mut faults = verifier.look(it.editor, it.facets)?;
        let flipped = faults.iter().filter(|&&(_, fault)| fault == Fault::Flipped).count();
        is_noise |= round >= NOISE_ROUND && flipped > most_flipped;
        if is_noise {
            faults.retain(|(_, fault)| matches!(fault, Fault::Crossing(_) | Fault::Sliver));
        } else {
            faults.extend(verifier.misses(it.editor, it.facets)?);
        }
        it.answer(&faults, &verifier, round)?;

        if it.editor.fresh.is_empty() && !is_noise && std::mem::take(&mut may_be_chipped) {
            it.restore_corners()?;
        }
        // Removing a crumb leaves nothing fresh.
        if it.editor.fresh.is_empty() && faults.iter().all(|&(face, _)| it.editor.is_alive(face)) {
            break;
        } else if round == 0 || (!is_noise && round < RETRIES && it.editor.fresh.len() > RETRIED * faults.len()) {
            it.simplify_fresh();
        }
    }
    if is_noise {
        verifier.misses(it.editor, it.facets)?;
    }
    let (error, flaws) = verifier.outcome(it.editor);
    Ok(Level { tips: verifier.tips(), verdicts: verifier.verdicts, error, flaws })
}

impl Maker<'_> {
    /// What was ragged is now a few straight strips, whose creases are easy to find.
    fn sharpen(&mut self) -> Result<()> {
        self.context.enter(Stage::Fit);

        self.editor.fresh.clear();
        let first = self.editor.vertices.len() as u32;
        sharpen(self.context, self.editor, self.facets, Creases::Sharp)?;
        self.late = first..self.editor.vertices.len() as u32;
        let changed = self.facets.dress_again(self.context, self.editor)?;
        self.editor.fresh.extend(changed);
        self.simplify_fresh();

        // A triangle can be left to cut across a crease, so that only a flip removes it.
        self.editor.fresh.clear();
        for face in Vec::from_iter(self.editor.faces().filter(|&face| self.is_askew(face))) {
            _ = self.editor.is_alive(face) && self.mend(face, Need::Tidy);
        }
        self.simplify_fresh();

        Ok(())
    }

    /// Undoing a collapse takes the later edits at that place with it, and so some corners.
    fn restore_corners(&mut self) -> Result<()> {
        let first = self.editor.vertices.len() as u32;
        sharpen_corners(self.context, self.editor, self.facets, 0..first)?;
        self.late = first..self.editor.vertices.len() as u32;
        self.simplify_fresh();
        Ok(())
    }

    fn simplify_fresh(&mut self) {
        self.context.enter(Stage::Simplify);
        let fresh = self.editor.fresh.clone();
        self.simplifier.simplify(self.editor, self.facets, &fresh);
    }

    fn mend(&mut self, face: u32, need: Need) -> bool {
        self.simplifier.mend(self.editor, self.facets, face, need)
    }

    fn is_askew(&self, face: u32) -> bool {
        let triangle = self.editor.triangle(face);
        let is_off = |&corner: &u32| self.facets.agreement(corner, face_normal(self.editor.corners(face))) < ASKEW;
        triangle.iter().any(|&it| self.facets.is_crease(it))
            && !self.editor.is_crowded(triangle)
            && triangle.iter().any(is_off)
    }
}
