//! How one shape stands for many.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::{DATA_LIMIT, Input, Origin, Scatter, Shape, list};
use crate::error::{Result, Warning};

/// Where one copy of a shape stands. It is scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Placement {
    pub(crate) position: [f32; 3],
    pub(crate) rotation: [f32; 3],
    pub(crate) scale: [f32; 3],
}

/// How copies come to rest on the shapes before them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Landing {
    pub(crate) sink: f32,
    pub(crate) tilt: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Copies {
    pub listed: Option<Arc<[Placement]>>,
    pub file: Option<PathBuf>,
    pub scatter: Option<Box<Scatter>>,
    pub repeat: Option<Repeat>,
    pub mirror: [bool; 3],
    /// `Some(None)` keeps a scatter from being dropped.
    pub landing: Option<Option<Landing>>,
    /// What the others come to, once they have been scattered and dropped.
    pub settled: Option<Arc<[Instance]>>,
}

/// The copies of a CSV file.
#[derive(Clone)]
pub(super) struct Listed {
    file: PathBuf,
    placements: Arc<[Placement]>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    pub count: u32,
    pub step: [f32; 3],
    pub turn: f32,
    pub origin: Origin,
}

/// One copy of a placed shape, in its parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance {
    pub transform: DAffine3,
    /// What distances are multiplied by.
    pub unit: f64,
    /// Which of the variants it is, modulo their number.
    pub variant: u32,
}

impl Placement {
    /// At this position, unturned and unscaled.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, rotation: [0.0; 3], scale: [1.0; 3] }
    }

    /// Turns the copy by degrees about the fixed X, then Y, then Z axis.
    pub fn rotation(self, rotation: [f32; 3]) -> Self {
        Self { rotation, ..self }
    }

    /// Scales the copy. A negative factor mirrors.
    pub fn scale(self, scale: [f32; 3]) -> Self {
        Self { scale, ..self }
    }

    pub(crate) fn instance(self, variant: u32) -> Instance {
        let scale = Vec3::from(self.scale).as_dvec3();
        let linear = rotation(self.rotation.map(f64::from)) * DMat3::from_diagonal(scale);
        let transform = DAffine3::from_mat3_translation(linear, Vec3::from(self.position).as_dvec3());
        Instance { transform, unit: scale.abs().min_element(), variant }
    }
}

impl Landing {
    /// Upright, and on the surface.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lowers each copy by this many metres after it has landed.
    pub fn sink(self, sink: f32) -> Self {
        Self { sink, ..self }
    }

    /// Leans each copy with the ground: from 0 for upright to 1 for along its normal.
    pub fn tilt(self, tilt: f32) -> Self {
        Self { tilt, ..self }
    }
}

impl Instance {
    pub const ORIGINAL: Self = Self { transform: DAffine3::IDENTITY, unit: 1.0, variant: 0 };

    /// What stands so within this copy.
    pub fn around(self, inner: Self) -> Self {
        Self { transform: self.transform * inner.transform, unit: self.unit * inner.unit, ..self }
    }
}

impl Listed {
    pub fn read(input: &Input) -> Result<Self> {
        let list = list::COPIES.parse(&input.text(DATA_LIMIT)?, &input.path)?;
        let placements = list.rows.into_iter().map(list::placement).collect();
        Ok(Self { file: input.path.clone(), placements, warnings: list.warnings })
    }
}

impl Copies {
    /// Whether the shape may stand anywhere but where its own keys put it.
    pub fn are_given(&self) -> bool {
        self.listed.is_some() || self.scatter.is_some() || self.repeat.is_some() || self.mirror.contains(&true)
    }

    /// In the order of the fold. A scatter must have been settled.
    pub fn instances(&self) -> Arc<[Instance]> {
        let listed = |rows: &[Placement]| Vec::from_iter((0..).zip(rows).map(|(index, row)| row.instance(index)));
        let rows = || self.listed.as_deref().map_or_else(|| vec![Instance::ORIGINAL], listed);
        self.settled.clone().unwrap_or_else(|| self.multiplied(&rows()).into())
    }

    /// Repeats some rows, and then mirrors them.
    pub fn multiplied(&self, rows: &[Instance]) -> Vec<Instance> {
        let mut all = rows.to_vec();
        if let Some(Repeat { count, step, turn, .. }) = self.repeat {
            for index in 1..count {
                let times = f64::from(index);
                let turned = rotation([0.0, times * f64::from(turn), 0.0]);
                let moved = DAffine3::from_mat3_translation(turned, times * Vec3::from(step).as_dvec3());
                let repeated = |row: &Instance| Instance {
                    transform: moved * row.transform,
                    unit: row.unit,
                    variant: row.variant.wrapping_add(index),
                };
                all.extend(rows.iter().map(repeated));
            }
        }
        for axis in (0..3).filter(|&axis| self.mirror[axis]) {
            let mirror = DAffine3::from_scale(DVec3::ONE - 2.0 * DVec3::AXES[axis]);
            let images = Vec::from_iter(all.iter().map(|&it| Instance { transform: mirror * it.transform, ..it }));
            all.extend(images);
        }
        all
    }
}

impl Shape {
    /// Stands the placed shape at each of these, in its parent's space. Each copy is one step of the fold.
    pub fn copies(mut self, placements: impl IntoIterator<Item = Placement>) -> Self {
        (self.copies.listed, self.copies.file) = (Some(placements.into_iter().collect()), None);
        self
    }

    /// [`copies`](Self::copies) from a CSV file with the columns x, y and z, and if wanted rx, ry, rz and scale.
    pub fn copies_file(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(self.listed(Listed::read(&Input::on_disk(path))?))
    }

    /// Spreads copies by chance, instead of listing them. They are [dropped](Self::dropped) unless that is turned off.
    pub fn scatter(mut self, scatter: Scatter) -> Self {
        self.copies.scatter = Some(Box::new(scatter));
        self
    }

    /// Repeats the shape, or its copies: number i is turned by i × `turn` degrees about Y, and moved by i × `step`.
    pub fn repeat(mut self, count: u32, step: [f32; 3], turn: f32) -> Self {
        self.copies.repeat = Some(Repeat { count, step, turn, origin: Origin::default() });
        self
    }

    /// Adds the image of the shape and of its copies across x = 0, y = 0 and z = 0, for each that is true.
    pub fn mirror(mut self, axes: [bool; 3]) -> Self {
        self.copies.mirror = axes;
        self
    }

    /// Drops the shape, or each copy, onto the shapes before it. `None` leaves a scatter in the air.
    pub fn dropped(mut self, landing: impl Into<Option<Landing>>) -> Self {
        self.copies.landing = Some(landing.into());
        self
    }

    /// From the shape's own space to its parent's, before it is copied.
    pub(crate) fn placement(&self) -> Instance {
        Placement { position: self.position, rotation: self.rotation, scale: self.scale }.instance(0)
    }

    pub(super) fn listed(mut self, Listed { file, placements, warnings }: Listed) -> Self {
        (self.copies.listed, self.copies.file) = (Some(placements), Some(file));
        self.warnings.extend(warnings);
        self
    }
}

/// By degrees about the fixed X, then Y, then Z axis.
fn rotation(degrees: [f64; 3]) -> DMat3 {
    let [x, y, z] = degrees.map(sine_and_cosine);
    let about_x = DMat3::from_cols_array(&[1.0, 0.0, 0.0, 0.0, x.1, x.0, 0.0, -x.0, x.1]);
    let about_y = DMat3::from_cols_array(&[y.1, 0.0, -y.0, 0.0, 1.0, 0.0, y.0, 0.0, y.1]);
    let about_z = DMat3::from_cols_array(&[z.1, z.0, 0.0, -z.0, z.1, 0.0, 0.0, 0.0, 1.0]);
    about_z * about_y * about_x
}

/// Exact at right angles, so that a box that is turned by one keeps its faces on the lattice.
pub(crate) fn sine_and_cosine(degrees: f64) -> (f64, f64) {
    let (sine, cosine) = libm::sincos((degrees % 360.0).to_radians());
    if degrees % 90.0 == 0.0 { (sine.round(), cosine.round()) } else { (sine, cosine) }
}
