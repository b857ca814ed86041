//! Grey images, which shape the ground.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decode::{self, Pixel};
use crate::error::{Place, Result};

/// For all of a scene's images. As floats, beside the longest sphere list, they fit any adapter's binding.
pub(super) const MAX_PIXELS: usize = 20_000_000;

/// An image that lies on the ground about the origin, with its first row toward -Z.
#[derive(Clone)]
pub(crate) struct Image {
    pub columns: usize,
    /// Row after row. Black is 0 and white is 1.
    pub values: Arc<[f32]>,
    /// Along X and Z.
    pub size: [f32; 2],
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alpha {
    Ignored,
    /// What is transparent is black.
    Darkens,
}

impl Image {
    pub(super) fn new(columns: usize, values: impl IntoIterator<Item = f32>, size: [f32; 2]) -> Self {
        Self { columns, values: values.into_iter().collect(), size, file: None }
    }

    pub(super) fn read(path: &Path, size: [f32; 2], alpha: Alpha, named_at: Place) -> Result<Self> {
        let value = |pixel: Pixel| grey(pixel.colour) * if alpha == Alpha::Darkens { pixel.alpha } else { 1.0 };
        let (columns, values) = decode::read(path, MAX_PIXELS, named_at, value)?;
        Ok(Self { file: Some(path.to_owned()), ..Self::new(columns, values, size) })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("columns", &self.columns).field("file", &self.file).finish_non_exhaustive()
    }
}

/// By the weights of Rec. 709, and exact where the three agree.
fn grey([red, green, blue]: [f32; 3]) -> f32 {
    green + 0.2126 * (red - green) + 0.0722 * (blue - green)
}
