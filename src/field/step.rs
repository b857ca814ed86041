//! The fold as data: one step for each copy of each shape, placed straight in the world.
//!
//! A group's steps come first, one depth further in, and then a step that joins their fold to the one around it.

use std::sync::Arc;

use glam::{DAffine3, Mat3, Vec3};
use xxhash_rust::xxh3::xxh3_64;

use super::extent::Extent;
use super::form::{Form, Role};
use super::{UNBOUNDED, bits};
use crate::scene::Op;

/// Of `numbers`, for each step.
pub(super) const ROWS: usize = 6;
/// As many formulas as the flags of `shaders/step.wgsl` can tell apart.
pub(super) const MAX_KINDS: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Join {
    /// With its blend, in metres of the world.
    Smooth(Op, f32),
    /// The second side of a morph, with the amount.
    Mix(f32),
    /// A trail or an imprint, whose value is added.
    Press,
    /// With its blend. It changes the materials alone.
    Paint(f32),
}

/// What a step's faces are made of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coat {
    Own(u8),
    /// What was there, as in a cave.
    Kept,
    OfGroup,
}

#[derive(Clone)]
pub(super) struct Step {
    pub form: Arc<Form>,
    pub position: Vec3,
    /// From the world into the shape's space.
    pub unturn: Mat3,
    /// What its own distance is multiplied by.
    pub unit: f32,
    pub join: Join,
    pub coat: Coat,
    pub depth: u8,
    /// Whether a greater distance here makes the whole field smaller.
    pub is_inverted: bool,
}

/// What is pruned: a step, or one sphere of a step's list.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub step: u32,
    /// A sphere's row of `tables`, and its numbers.
    pub row: u32,
    pub ball: [f32; 4],
}

/// Steps that follow each other in the fold.
#[derive(Default)]
pub(super) struct Run {
    pub steps: Vec<Step>,
    pub items: Vec<Item>,
    /// For each step, its first item, and a hash of all its numbers but pixels, paths and spheres.
    pub first_items: Vec<u32>,
    pub hashes: Vec<u64>,
    /// Whether nothing comes before it.
    pub is_first: bool,
    /// Where the first step's rows are, and how many each takes.
    pub first_row: u32,
    pub rows_each: u32,
}

impl Step {
    /// A step that adds a shape where it stands, for others to start from.
    pub fn new(form: &Arc<Form>, to_world: DAffine3, unit: f64) -> Self {
        Self {
            form: Arc::clone(form),
            position: to_world.translation.as_vec3(),
            unturn: to_world.matrix3.inverse().as_mat3(),
            unit: unit as f32,
            join: Join::Smooth(Op::Add, 0.0),
            coat: Coat::Own(0),
            depth: 0,
            is_inverted: false,
        }
    }

    pub fn is_turned(&self) -> bool {
        self.unturn != Mat3::IDENTITY
    }

    /// The furthest that its displacement moves the surface.
    pub fn bumps(&self) -> f32 {
        self.form.bumps * self.unit
    }

    /// The most by which a trail or an imprint sinks or raises the surface.
    pub fn dent(&self) -> f32 {
        if let Role::Press(press) = &self.form.role { press.range[1].max(-press.range[0]) * self.unit } else { 0.0 }
    }

    pub fn blend(&self) -> f32 {
        if let Join::Smooth(_, blend) = self.join { blend } else { 0.0 }
    }

    pub fn cuts(&self) -> bool {
        matches!(self.join, Join::Smooth(Op::Subtract | Op::Intersect, _))
    }

    pub fn paints(&self) -> bool {
        matches!(self.join, Join::Paint(_))
    }

    pub fn unplacing(&self) -> DAffine3 {
        DAffine3::from_mat3(self.unturn.as_dmat3()) * DAffine3::from_translation(-self.position.as_dvec3())
    }

    /// A box in the shape's own space around one of the world.
    pub fn local(&self, world: Extent) -> Extent {
        world.moved(self.unplacing())
    }

    /// As `step_of` in `shaders/step.wgsl` reads them.
    pub fn rows(&self, kind: u32) -> [[u32; 4]; ROWS] {
        let Self { form, position, unturn, unit, .. } = self;
        let [x, y] = match self.join {
            Join::Smooth(_, k) => [k, if k > 1e-30 { (0.25 / f64::from(k)) as f32 } else { 0.0 }],
            Join::Mix(amount) => [1.0 - amount, amount],
            Join::Press => [1.0; 2],
            Join::Paint(_) => [1.0, 0.0],
        };
        let slope = match self.join {
            // Any steeper, and a reach times it would overflow.
            Join::Paint(k) => {
                if k > 1e-12 {
                    0.25 / k
                } else {
                    0.0
                }
            }
            _ => form.slope.min(UNBOUNDED) as f32 * if self.is_inverted { -1.0 } else { 1.0 },
        };
        let switches = [
            self.cuts(),
            matches!(self.join, Join::Smooth(Op::Intersect, _)),
            self.is_inverted,
            self.is_turned(),
            !matches!(self.join, Join::Smooth(..)),
            matches!(form.role, Role::Spheres(_)),
            self.paints(),
        ];
        let material = match self.coat {
            Coat::Own(material) => material.into(),
            Coat::Kept => 16,
            Coat::OfGroup => 17,
        };
        let switches =
            switches.into_iter().zip((0..32).rev()).fold(0, |all, (is_set, bit)| all | u32::from(is_set) << bit);
        let flags = switches | material << 19 | u32::from(self.depth) << 12 | kind;
        let row = |xyz: Vec3, w| bits(xyz.extend(w).into());
        [
            row(*position, *unit),
            row(unturn.row(0), x),
            row(unturn.row(1), y),
            row(unturn.row(2), slope),
            form.words,
            [flags, form.octaves[0], form.octaves[1], self.bumps().to_bits()],
        ]
    }

    /// It leaves out where things lie in the buffers, and the slope bound, which change no value.
    fn hash(&self) -> u64 {
        let mut rows = self.rows(0);
        rows[3][3] *= u32::from(self.paints());
        rows[4] = bytemuck::cast([self.form.hash, 0]);
        rows[5][1..3].fill(0);
        xxh3_64(bytemuck::cast_slice(&rows))
    }
}

impl Run {
    pub fn new(steps: Vec<Step>, is_first: bool) -> Self {
        let (mut items, mut first_items) = (Vec::new(), Vec::new());
        for (step, Step { form, .. }) in (0..).zip(&steps) {
            first_items.push(items.len() as u32);
            match &form.role {
                Role::Spheres(balls) => {
                    items.extend((form.words[0]..).zip(balls).map(|(row, &ball)| Item { step, row, ball }));
                }
                _ => items.push(Item { step, row: 0, ball: [0.0; 4] }),
            }
        }
        let hashes = steps.iter().map(Step::hash).collect();
        Self { steps, items, first_items, hashes, is_first, first_row: 0, rows_each: ROWS as u32 }
    }

    pub fn step(&self, item: &Item) -> &Step {
        &self.steps[item.step as usize]
    }

    /// Appends words that stand for some items, wherever they are in the run.
    pub fn describe(&self, members: impl IntoIterator<Item = u32>, words: &mut Vec<u32>) {
        let mut last = None;
        for Item { step, ball, .. } in members.into_iter().map(|member| self.items[member as usize]) {
            if last.replace(step) != Some(step) {
                // No sphere starts with these bits, which are a NaN's.
                words.push(u32::MAX);
                words.extend(bytemuck::cast::<_, [u32; 2]>(self.hashes[step as usize]));
            }
            words.extend(bits(ball));
        }
    }
}
