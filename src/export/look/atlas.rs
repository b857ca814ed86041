//! All maps of a scene in one image, since no engine binds the 64 that it may have.
//!
//! ```text
//! ┌───────┬───┐   Each map brings its own mip levels, and each of those a border of one texel that wraps around.
//! │       │ 1 │   So the engine only filters bilinearly, and shows what the preview shows.
//! │   0   ├─┬─┘   `level_at` in `shaders/material/engine.wgsl` finds them again.
//! │       │2│
//! └───────┴─┘
//! ```

use glam::USizeVec2 as Size;

use crate::output::marks;
use crate::scene::MipLevel;

type Map<'a> = &'a [MipLevel];

pub(super) struct Atlas<'a> {
    pub size: Size,
    /// Each with the first texel of its finest level.
    pub maps: Vec<(Map<'a>, Size)>,
}

impl<'a> Atlas<'a> {
    /// On shelves, the tallest first. A map that is given twice is kept once.
    pub fn new(given: impl Iterator<Item = Map<'a>>) -> Self {
        let mut maps: Vec<(Map<'a>, Size)> = Vec::new();
        for map in given {
            maps.extend(maps.iter().all(|(known, _)| *known != map).then_some((map, Size::ZERO)));
        }
        maps.sort_by_key(|(map, _)| std::cmp::Reverse(extent(map).y));
        let area: usize = maps.iter().map(|(map, _)| extent(map).element_product()).sum();
        let (mut size, mut next) = (Size::ONE, Size::ZERO);
        for (map, corner) in &mut maps {
            if next.x > area.isqrt() * 3 / 4 {
                next = Size::new(0, size.y);
            }
            *corner = next + 1;
            size = size.max(next + extent(map));
            next.x += extent(map).x;
        }
        Self { size, maps }
    }

    /// From 1.
    pub fn number_of(&self, map: Map<'_>) -> usize {
        self.maps.iter().position(|(known, _)| *known == map).map_or(0, |index| index + 1)
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut pixels = vec![[0; 3]; self.size.element_product()];
        for &(map, corner) in &self.maps {
            for (index, level) in map.iter().enumerate() {
                let (first, size) = (corner + offset(map, index) - 1, size_of(level));
                for (x, y) in (0..size.y + 2).flat_map(|y| (0..size.x + 2).map(move |x| (x, y))) {
                    let from = (Size::new(x, y) + size - 1) % size;
                    let [red, green, blue, _] = level.texels[from.y * size.x + from.x];
                    pixels[(first.y + y) * self.size.x + first.x + x] = [red, green, blue];
                }
            }
        }
        let mut bytes = Vec::new();
        marks::write_png(&mut bytes, self.size.as_uvec2().into(), pixels.as_flattened()).map(|()| bytes)
    }
}

fn size_of(level: &MipLevel) -> Size {
    Size::new(level.columns, level.rows())
}

fn offset(map: Map<'_>, level: usize) -> Size {
    let finest = size_of(&map[0]);
    level.checked_sub(1).map_or(Size::ZERO, |above| Size::new(finest.x + 2, finest.y - (finest.y >> above) + 3 * above))
}

/// With the borders.
fn extent(map: Map<'_>) -> Size {
    map.iter().enumerate().map(|(index, level)| offset(map, index) + size_of(level) + 2).fold(Size::ZERO, Size::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_lies_whole_in_its_place_with_a_border_that_wraps() {
        let mut rng = fastrand::Rng::with_seed(15);
        for _ in 0..40 {
            let maps = Vec::from_iter((0..rng.usize(1..9)).map(|_| {
                let [columns, rows] = [(); 2].map(|()| 1 + rng.usize(..90) / rng.usize(1..9));
                let texels = (0..columns * rows).map(|_| rng.u32(..1 << 24).to_le_bytes()).collect();
                Vec::from_iter(MipLevel { columns, texels }.with_halves(false))
            }));
            let atlas = Atlas::new(maps.iter().chain(&maps).map(Vec::as_slice));
            assert_eq!(atlas.maps.len(), maps.len());
            let image = image::load_from_memory(&atlas.png().unwrap()).unwrap().into_rgb8();
            for (map, corner) in atlas.maps {
                for (index, level) in map.iter().enumerate() {
                    let (first, size) = ((corner + offset(map, index)).as_ivec2(), size_of(level).as_ivec2());
                    for (x, y) in (-1..=size.x).flat_map(|x| (-1..=size.y).map(move |y| (x, y))) {
                        let texel = level.texels[(y.rem_euclid(size.y) * size.x + x.rem_euclid(size.x)) as usize];
                        assert_eq!(image.get_pixel((first.x + x) as u32, (first.y + y) as u32).0, texel[..3]);
                    }
                }
            }
        }
    }
}
