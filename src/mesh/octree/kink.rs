//! Finds the samples near the surface at which the field bends sharply, four of a column at a time.

use std::ops::Sub;

use glam::{IVec3, Vec4};

use super::bricks::Bricks;
use crate::backend::{BRICK, Brick, Sample};

/// A second difference, in gradients. A wall of a quarter voxel gives at least 0.25 at the nearest sample that has one. At
/// half of this, ordinary dunes would be suspects all over.
pub(super) const KINK: f32 = 0.23;

/// For each of a brick's columns, by z and x, one bit for each sample.
type Marks = [[u16; 9]; 9];
/// It has room to read four values from any place.
type Column = [f32; 16];

/// A brick's values by z, x and y, with one more layer beyond each face.
pub(super) struct Padded([[Column; 11]; 11]);

/// A value beyond the first of three in a row, which gives that the bend of the second. Of two, it gives none.
#[inline(always)]
fn continued<T: Copy + Sub<Output = T>>([first, second, third]: [T; 3], cells: usize) -> T {
    first - if cells > 1 { third - second } else { second - first }
}

#[inline(always)]
fn widened(to: &mut Column, samples: &[Sample; 10]) {
    to[1..].iter_mut().zip(samples).for_each(|(to, &sample)| *to = sample.into());
}

impl Padded {
    pub fn new() -> Self {
        Self([[[0.0; 16]; 11]; 11])
    }

    /// `size` is in cells.
    pub fn fill(&mut self, bricks: &Bricks<'_>, brick: &Brick, size: IVec3) {
        let [[west, east], [below, above], [north, south]] = IVec3::AXES.map(|way| {
            [-BRICK, BRICK].map(|step| bricks.holding(brick.origin + way * step).map(|(it, _)| &bricks.all[it].samples))
        });
        let [width, height, depth] = size.to_array().map(|cells| cells.clamp(1, BRICK) as usize);
        for z in 0..=depth {
            for x in 0..=width {
                let own = &mut self.0[z + 1][x + 1];
                widened(own, &brick.samples[z][x]);
                let beyond = |ys: [usize; 3]| continued(ys.map(|y| own[y]), height);
                (own[0], own[height + 2]) = (
                    below.map_or_else(|| beyond([1, 2, 3]), |other| other[z][x][7].into()),
                    above.map_or_else(|| beyond([height + 1, height, height - 1]), |other| other[z][x][1].into()),
                );
            }
        }
        // `row` has the places of the column beyond a face, and of the next three inward.
        let mut pad = |row: [[usize; 2]; 4], other: Option<&[_; 10]>, cells: usize| {
            let [z, x] = row[0];
            match other {
                Some(samples) => widened(&mut self.0[z][x], samples),
                None => {
                    for y in [1, 5, 9] {
                        let four = |[z, x]: [usize; 2]| Vec4::from_slice(&self.0[z][x][y..]);
                        continued([four(row[1]), four(row[2]), four(row[3])], cells)
                            .write_to_slice(&mut self.0[z][x][y..]);
                    }
                }
            }
        };
        for z in 0..=depth {
            pad([0, 1, 2, 3].map(|x| [z + 1, x]), west.map(|other| &other[z][7]), width);
            pad([0, 1, 2, 3].map(|x| [z + 1, width + 2 - x]), east.map(|other| &other[z][1]), width);
        }
        for x in 0..=width {
            pad([0, 1, 2, 3].map(|z| [z, x + 1]), north.map(|other| &other[7][x]), depth);
            pad([0, 1, 2, 3].map(|z| [depth + 2 - z, x + 1]), south.map(|other| &other[1][x]), depth);
        }
    }

    /// The samples whose size is under `near`, and those of them that have a kink.
    pub fn close_and_kinked(&self, size: IVec3, near: f32) -> [Marks; 2] {
        let [mut close, mut kinked] = [Marks::default(); 2];
        for z in 0..=size.z.min(BRICK) as usize {
            for x in 0..=size.x.min(BRICK) as usize {
                let four = |y: usize| Vec4::from_slice(&self.0[z + 1][x + 1][y + 1..]).abs().cmplt(Vec4::splat(near));
                let mut left =
                    (four(0).bitmask() | four(4).bitmask() << 4 | four(8).bitmask() << 8) & ((2 << size.y) - 1);
                close[z][x] = left as u16;
                while left != 0 {
                    let y = left.trailing_zeros().min(8);
                    kinked[z][x] |= (self.kinks(z, x, y as usize) << y & left) as u16;
                    left &= !(15 << y);
                }
            }
        }
        [close, kinked]
    }

    /// One bit for a sample, and for each of the three above it.
    #[inline(always)]
    fn kinks(&self, z: usize, x: usize, y: usize) -> u32 {
        let four = |z: usize, x: usize, y: usize| Vec4::from_slice(&self.0[z][x][y..]);
        let (own, mut slope, mut bend) = (four(z + 1, x + 1, y + 1), Vec4::ZERO, Vec4::ZERO);
        for [from, to] in [
            [four(z + 1, x, y + 1), four(z + 1, x + 2, y + 1)],
            [four(z + 1, x + 1, y), four(z + 1, x + 1, y + 2)],
            [four(z, x + 1, y + 1), four(z + 2, x + 1, y + 1)],
        ] {
            let (before, after) = (own - from, to - own);
            slope += (before * before).max(after * after);
            bend = bend.max((after - before).abs());
        }
        (bend * bend).cmpgt(KINK * KINK * slope).bitmask()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The marks of a brick of 8³ cells whose values are known beyond it too.
    fn marks(field: impl Fn(f32, f32, f32) -> f32) -> [Marks; 2] {
        use std::array::from_fn;
        let values = from_fn(|z| from_fn(|x| from_fn(|y| field(x as f32 - 1.0, y as f32 - 1.0, z as f32 - 1.0))));
        Padded(values).close_and_kinked(IVec3::splat(BRICK), 1.0)
    }

    #[test]
    fn a_tilted_plane_has_no_kink_and_a_wall_has_one_along_its_middle() {
        let [close, kinked] = marks(|x, y, z| 0.8 * y + 0.6 * x + 0.01 * z - 5.0);
        assert!(close.as_flattened().iter().all(|&bits| bits != 0) && kinked == Marks::default());
        for middle in 0..=8 {
            assert_eq!(marks(|_, y, _| (y - middle as f32).abs() - 0.1)[1], [[1 << middle; 9]; 9]);
            let upright = marks(|x, _, _| (x - middle as f32).abs() - 0.1)[1];
            assert_eq!(upright, [std::array::from_fn(|x| if x == middle { 0x1ff } else { 0 }); 9]);
        }
    }
}
