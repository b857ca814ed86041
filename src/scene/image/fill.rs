//! Fills the pixels that have no data with a smooth membrane over their neighbours.
//!
//! Each size starts from a filled one of half the side, as in the pull-push of Gortler et al., "The Lumigraph" (1996),
//! and is then relaxed toward Laplace's equation. So the time is in proportion to the pixels, however wide a hole is.

use super::Grid;

/// With fewer, a hole's rim shows as a step. More take long where half of a large image is sea.
const SWEEPS: usize = 8;

/// A bit for each pixel.
pub(super) struct Holes(Vec<u64>);

impl Holes {
    pub fn none(pixels: usize) -> Self {
        Self(vec![0; pixels.div_ceil(64)])
    }

    pub fn mark(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn has(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        let words = (0..).step_by(64).zip(&self.0).filter(|&(_, &word)| word != 0);
        words.flat_map(|(first, word)| (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| first + bit))
    }
}

/// Some pixel must have data.
pub(super) fn fill(grid: &mut Grid, holes: &Holes) {
    if holes.count() == 0 {
        return;
    }
    let (columns, rows, half) = (grid.columns, grid.rows(), halved(grid, holes));
    holes.indices().for_each(|at| grid.set(at, half.number(at / columns / 2 * half.columns + at % columns / 2)));
    for at in (0..SWEEPS).flat_map(|_| holes.indices()) {
        let (x, y) = (at % columns, at / columns);
        let across = [x.saturating_sub(1), (x + 1).min(columns - 1)].map(|x| y * columns + x);
        let along = [y.saturating_sub(1), (y + 1).min(rows - 1)].map(|y| y * columns + x);
        grid.set(at, across.into_iter().chain(along).map(|beside| grid.number(beside)).sum::<f32>() / 4.0);
    }
}

/// Each pixel is the mean of those of its four that have data, and the rest are filled.
fn halved(grid: &Grid, holes: &Holes) -> Grid {
    let (columns, rows) = (grid.columns, grid.rows());
    let mut half = Grid::blank(columns.div_ceil(2), rows.div_ceil(2), 32);
    let mut left = Holes::none(half.count);
    for at in 0..half.count {
        let (x, y) = (at % half.columns * 2, at / half.columns * 2);
        let four = (y..rows.min(y + 2)).flat_map(|y| (x..columns.min(x + 2)).map(move |x| y * columns + x));
        match four
            .filter(|&at| !holes.has(at))
            .fold((0.0, 0.0), |(sum, count), at| (sum + grid.number(at), count + 1.0))
        {
            (_, 0.0) => left.mark(at),
            (sum, count) => half.set(at, sum / count),
        }
    }
    fill(&mut half, &left);
    half
}
