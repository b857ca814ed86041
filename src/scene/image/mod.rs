//! Grey images, which shape the ground.

mod fill;
mod grid;
mod height_file;
mod read;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::grid::Grid;
pub use self::height_file::{Channel, HeightFile};
use self::read::Purpose;
use super::Input;
use crate::error::Result;

/// For all of a scene's images: one of 16,385², and a little more. As floats they take 1.2 GB.
pub(super) const MAX_PIXELS: usize = 300_000_000;

/// An image that lies on the ground about the origin, with its first row toward -Z.
#[derive(Clone)]
pub(crate) struct Image {
    pub grid: Arc<Grid>,
    /// Along X and Z.
    pub size: [f32; 2],
    pub file: Option<PathBuf>,
    /// What the user should know of how the file was read.
    pub remarks: Vec<String>,
    pub extremes: Extremes,
}

/// Found once, since an edit of the scene should not go through every pixel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extremes {
    /// The least and the greatest value. They are NaN if any is.
    pub range: [f32; 2],
    /// The largest difference of neighbours, along X and along Z.
    pub steps: [f32; 2],
    /// The greatest value at the ends of the rows, and of the columns.
    pub rim: [f32; 2],
}

impl Image {
    pub fn new(columns: usize, values: impl IntoIterator<Item = f32>, size: [f32; 2]) -> Self {
        Self::of(Grid::of_floats(columns, values), size)
    }

    /// What is transparent is black.
    pub(super) fn read_mask(input: &Input, size: [f32; 2]) -> Result<Self> {
        Ok(HeightFile { input: input.clone(), ..HeightFile::new("").size(size) }.image(Purpose::Mask)?.0)
    }

    /// With its values held to 0 to 1.
    pub(super) fn clamped(self) -> Self {
        if self.extremes.range.iter().all(|end| (0.0..=1.0).contains(end)) {
            return self;
        }
        let values = (0..self.grid.count).map(|index| self.grid.value(index).clamp(0.0, 1.0));
        Self { file: self.file, remarks: self.remarks, ..Self::new(self.grid.columns, values, self.size) }
    }

    fn of(grid: Grid, size: [f32; 2]) -> Self {
        Self { extremes: Extremes::of(&grid), grid: Arc::new(grid), size, file: None, remarks: Vec::new() }
    }
}

impl Extremes {
    fn of(grid: &Grid) -> Self {
        let most = |values: &[f32]| values.iter().fold(f32::NEG_INFINITY, |most, &value| most.max(value));
        let step = |a: &[f32], b: &[f32]| a.iter().zip(b).fold(0.0_f32, |most, (a, b)| most.max((a - b).abs()));
        let mut found = Self { range: [f32::INFINITY, f32::NEG_INFINITY], ..Self::default() };
        let (Self { range: [low, high], steps, rim }, mut above, mut has_nan) = (&mut found, Vec::new(), false);
        for y in 0..grid.rows() {
            let row = Vec::from_iter(grid.values(y, 0..grid.columns));
            (*low, *high) = (row.iter().fold(*low, |low, &value| low.min(value)), high.max(most(&row)));
            has_nan |= row.iter().fold(false, |any, value| any | value.is_nan());
            *steps = [steps[0].max(step(&row, &row[1..])), steps[1].max(step(&row, &above))];
            rim[0] = most(&[rim[0], row[0], row[row.len() - 1]]);
            rim[1] = if y == 0 || y + 1 == grid.rows() { rim[1].max(most(&row)) } else { rim[1] };
            above = row;
        }
        if has_nan { Self { range: [f32::NAN; 2], ..found } } else { found }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("columns", &self.grid.columns).field("file", &self.file).finish_non_exhaustive()
    }
}
