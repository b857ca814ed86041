//! One vertex for each crossed cell of a brick, from fast-surface-nets.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SignedDistance, SurfaceNetsBuffer, surface_nets};
use glam::{IVec3, UVec3, Vec3A};

use crate::backend::{Brick, Sample};

/// Vertices keep away from lattice points, where those of several cells would coincide.
pub(super) const SPREAD: f32 = 0.9;

impl SignedDistance for Sample {
    fn is_negative(self) -> bool {
        self.0 >> 15 != 0
    }
}

/// A cell that the surface crosses.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    pub place: [u8; 3],
    /// One bit for each corner.
    pub inside: u8,
}

/// A cell's vertex before thinning, in voxels from the brick's origin.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub position: Vec3A,
    /// Zero keeps the cell from being merged.
    pub normal: Vec3A,
    pub cell: Crossed,
    /// The cell's place, [`interleaved`].
    pub code: u16,
}

/// In this order, each block of 2³ or 4³ cells is one run. Only the place's low three bits count.
pub(super) fn interleaved(place: IVec3) -> usize {
    let spread = |index: i32| [0, 1, 8, 9, 64, 65, 72, 73][index as usize & 7];
    spread(place.x) | spread(place.y) << 1 | spread(place.z) << 2
}

/// Memory that serves one brick after another.
#[derive(Default)]
pub(super) struct Scratch {
    net: SurfaceNetsBuffer,
    by_column: Vec<Draft>,
    by_code: Vec<Draft>,
}

impl Scratch {
    /// The drafts of the brick's first `size` cells, in the order of their codes.
    pub fn draft(&mut self, brick: &Brick, size: UVec3) -> &mut [Draft] {
        let mut signs = [[0; 9]; 9];
        for (signs, column) in signs.as_flattened_mut().iter_mut().zip(brick.samples.as_flattened()) {
            *signs = (0..9).fold(0, |signs, y| signs | u16::from(column[y].is_negative()) << y);
        }
        self.by_column.clear();
        for z in 0..size.z as usize {
            for x in 0..size.x as usize {
                let around = [signs[z][x], signs[z][x + 1], signs[z + 1][x], signs[z + 1][x + 1]];
                self.draft_column(brick, UVec3::new(x as u32, size.y, z as u32), around);
            }
        }
        self.sort()
    }

    /// Few cells are crossed, and the signs say which, so the library is spared the others.
    fn draft_column(&mut self, brick: &Brick, UVec3 { x, y: height, z }: UVec3, [a, b, c, d]: [u16; 4]) {
        let (any, all) = (a | b | c | d, a & b & c & d);
        let crossed = u32::from((any | any >> 1) & !(all & all >> 1)) & ((1 << height) - 1);
        if crossed == 0 {
            return;
        }
        // The library's fastest axis is our y.
        let (first, last) = ([crossed.trailing_zeros(), x, z], [crossed.ilog2() + 1, x + 1, z + 1]);
        let samples = brick.samples.as_flattened().as_flattened();
        surface_nets(samples, &ConstShape3u32::<10, 9, 9>, first, last, &mut self.net);

        let SurfaceNetsBuffer { surface_points, positions, normals, .. } = &self.net;
        for ((&[y, ..], position), normal) in surface_points.iter().zip(positions).zip(normals) {
            let pair = |signs: u16| (signs >> y & 1 | signs >> y << 1 & 4) as u8;
            let inside = pair(a) | pair(b) << 1 | pair(c) << 4 | pair(d) << 5;
            let place = UVec3::new(x, y, z).as_ivec3();
            let centre = place.as_vec3a() + 0.5;
            self.by_column.push(Draft {
                position: centre + (Vec3A::new(position[1], position[0], position[2]) - centre) * SPREAD,
                normal: Vec3A::new(normal[1], normal[0], normal[2]).normalize_or_zero(),
                cell: Crossed { place: [x as u8, y as u8, z as u8], inside },
                code: interleaved(place) as u16,
            });
        }
    }

    /// Codes are small and distinct, so a set of bits orders them.
    fn sort(&mut self) -> &mut [Draft] {
        let (mut present, mut index_of) = ([0_u64; 8], [0_u16; 512]);
        for (index, draft) in (0..).zip(&self.by_column) {
            present[usize::from(draft.code / 64)] |= 1 << (draft.code % 64);
            index_of[usize::from(draft.code)] = index;
        }
        self.by_code.clear();
        for (mut bits, indices) in present.into_iter().zip(index_of.as_chunks::<64>().0) {
            while bits != 0 {
                self.by_code.push(self.by_column[usize::from(indices[bits.trailing_zeros() as usize])]);
                bits &= bits - 1;
            }
        }
        &mut self.by_code
    }
}
