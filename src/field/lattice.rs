//! The bake settings with their defaults filled in: where samples lie, and how they are tiled.

use glam::{DVec3, IVec3, Vec3};

use super::extent;
use crate::error::{Error, Result};
use crate::scene::{Edges, Kind, Origin, Scene, Tile};

/// Past this many voxels from the origin, a voxel is under 16 steps of a float32.
const MAX_INDEX: f32 = (1 << 19) as f32;
const MAX_TILES: u64 = 1 << 20;
const MIN_TILE_VOXELS: f64 = 4.0;
const MAX_VOXEL_PER_TOLERANCE: f32 = 1000.0;
/// Of quantized positions. With fewer, rounding would use up the tolerance, or leave no room within the finest cells.
const STEPS_PER_TOLERANCE: f32 = 16.0;
const STEPS_PER_VOXEL: f32 = 32.0;
/// In voxels, how far below its lattice plane a seam lies. With less, the faces of round boxes would lie in seams, or on the
/// first eighth of the cell beside one. More would stretch that cell, whose samples could then miss a wall of a quarter voxel.
const SEAM_SHIFT: f32 = 0.23;
/// In voxels. A narrower cell at a wall joins its neighbour, so that a seam beside it still has room.
const NARROWEST_CELL: f64 = 0.4;
/// In voxels. Every point of a cell is nearly this close to a corner, so a greater value there hides no wall.
const NEAR: f32 = 0.75;

/// The cells between two lattice points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub first: IVec3,
    pub last: IVec3,
}

impl Region {
    pub fn size(self) -> IVec3 {
        self.last - self.first
    }

    pub fn cells(self) -> f64 {
        self.size().as_dvec3().element_product()
    }

    pub fn holds(self, cell: IVec3) -> bool {
        (cell.cmpge(self.first) & cell.cmplt(self.last)).all()
    }

    /// That one of its [`blocks`](Self::blocks) which holds a cell.
    pub fn block_at(self, cell: IVec3, side: i32) -> Self {
        let first = self.first + (cell - self.first) / side * side;
        Self { first, last: (first + side).min(self.last) }
    }

    /// With one more cell on every side, as far as `whole` has any.
    pub fn with_apron(self, whole: Self) -> Self {
        Self { first: (self.first - 1).max(whole.first), last: (self.last + 1).min(whole.last) }
    }

    /// Cubes with this side from the first corner on, cut off at the last.
    pub fn blocks(self, side: i32) -> impl Iterator<Item = Self> {
        points(IVec3::ZERO, (self.size() - 1) / side).map(move |index| {
            let first = self.first + index * side;
            Self { first, last: (first + side).min(self.last) }
        })
    }
}

/// Every whole point of a box, with both corners. Y runs fastest, so columns stay together.
fn points(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| IVec3::new(x, y, z))))
}

#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    pub voxel: f32,
    /// One for each level.
    pub tolerances: Vec<f32>,
    /// As given, or as fitted.
    pub bounds: [Vec3; 2],
    pub is_capped: bool,
    /// The most for level 0. A job turns it into tolerances.
    pub triangles: Option<usize>,
    /// All that is sampled. Unless the mesh is to end on the bounds, this reaches past them.
    pub region: Region,
    /// Where the region's first and last samples lie.
    pub walls: [Vec3; 2],
    /// The step of a float32 at the coordinate furthest from the origin.
    pub grain: f32,
    /// The step of a grid that all vertices must lie on.
    pub grid: Option<f32>,
    /// How far interpolated normals may be off, in degrees, and weights and occlusion.
    pub shading: [f32; 2],
    /// In voxels. Infinite along an axis that is not cut.
    pub tile_size: DVec3,
    pub origin: Origin,
    /// A blend that is most of the reason why fitted bounds are as large as they are.
    swelling_blend: Option<f32>,
}

impl Lattice {
    pub fn new(scene: &Scene) -> Result<Self> {
        let settings = &scene.settings;
        let [min, max] = match settings.bounds {
            Some(given) => given.map(Vec3::from),
            None => fitted_bounds(scene)?,
        };
        let voxel = settings.voxel.unwrap_or_else(|| power_of_two_below((max - min).max_element() / 256.0));
        let furthest = min.abs().max(max.abs()).max_element();
        if !(furthest / voxel).is_finite() || furthest / voxel > MAX_INDEX {
            return Err(settings.origin.key("voxel").too_large(format!(
                "a voxel of {voxel:?} is too fine for float32 coordinates {furthest:?} m from the origin: \
                 use at least {:.2e}, or move the scene nearer the origin",
                furthest / MAX_INDEX * 1.01
            )));
        }

        let is_capped = settings.bounds.is_some() && settings.edges == Edges::Capped;
        let (low, high) = (min.as_dvec3() / f64::from(voxel), max.as_dvec3() / f64::from(voxel));
        let (region, walls) = if settings.bounds.is_some() && !is_capped {
            let first = (low + NARROWEST_CELL).floor().as_ivec3();
            (Region { first, last: (high - NARROWEST_CELL).ceil().as_ivec3().max(first + 1) }, [min, max])
        } else {
            let region = Region { first: low.floor().as_ivec3() - 1, last: high.ceil().as_ivec3() + 1 };
            (region, [region.first.as_vec3() * voxel, region.last.as_vec3() * voxel])
        };
        let tile_size = match settings.tile {
            None => DVec3::INFINITY,
            Some(Tile::Columns(side)) => DVec3::new(side.into(), f64::INFINITY, side.into()),
            Some(Tile::Boxes(size)) => Vec3::from(size).as_dvec3(),
        };
        let lattice = Self {
            voxel,
            tolerances: tolerances(scene, voxel),
            bounds: [min, max],
            is_capped,
            triangles: settings.triangles,
            region,
            walls,
            grain: power_of_two_below(walls[0].abs().max(walls[1].abs()).max_element()) * f32::EPSILON,
            grid: None,
            shading: [settings.normal_tolerance.unwrap_or(8.0), settings.weight_tolerance.unwrap_or(0.15)],
            tile_size: tile_size / f64::from(voxel),
            origin: settings.origin.clone(),
            swelling_blend: (scene.all_shapes().iter().map(|shape| shape.blend).reduce(f32::max))
                .filter(|&blend| settings.bounds.is_none() && blend > (max - min).max_element() / 4.0),
        };
        lattice.check_limits().map(|()| lattice)
    }

    fn check_limits(&self) -> Result<()> {
        let voxel = self.voxel;
        let finest = (voxel / MAX_VOXEL_PER_TOLERANCE).max(2.0 * self.grain);
        if self.tolerances[0] < finest * 0.999 {
            return Err(self.origin.key("tolerance").too_large(format!(
                "a tolerance of {:?} is too fine for this voxel and float32 coordinates: use at least {:.2e}",
                self.tolerances[0],
                finest * 1.01
            )));
        }
        if (self.bounds[1] - self.bounds[0]).min_element() < voxel / 4.0 && self.walls == self.bounds {
            return Err(self.origin.key("bounds").invalid(format!("the bounds are too thin for a voxel of {voxel:?}")));
        }
        if self.tile_size.min_element().round() < MIN_TILE_VOXELS {
            let cause = format!("`tile` is in metres, and must span at least {MIN_TILE_VOXELS} voxels of {voxel:?}");
            return Err(self.origin.key("tile").invalid(cause));
        }
        let [low, high] = self.tile_range();
        let tiles = (high - low + 1).as_u64vec3().element_product();
        if tiles > MAX_TILES {
            let cause = format!("the bounds hold {tiles} tiles, over the limit of {MAX_TILES}: use a larger `tile`");
            return Err(self.origin.key("tile").too_large(cause));
        }
        Ok(())
    }

    /// The finest that every profile can hold, and one at which no more could be left out.
    pub fn useful_tolerances(&self) -> [f32; 2] {
        let finest = (self.voxel / MAX_VOXEL_PER_TOLERANCE).max(16.0 * self.grain);
        [finest, self.bounds[0].distance(self.bounds[1]).max(finest)]
    }

    /// The same samples, but only some of them, with walls all around.
    pub fn part(&self, region: Region) -> Self {
        Self { region, walls: [region.first, region.last].map(|corner| self.point(corner)), ..self.clone() }
    }

    pub fn on_grid(&self, grid: Option<f32>) -> Self {
        Self { grid, ..self.clone() }
    }

    /// The coarsest step for quantized positions. It is a power of two, and no finer than a float32 anywhere in the bounds.
    pub fn grid_step(&self) -> Result<f32> {
        let (tolerance, least) = (self.tolerances[0], self.grain * STEPS_PER_TOLERANCE);
        if tolerance < least {
            return Err(self.origin.key("tolerance").too_large(format!(
                "a tolerance of {tolerance:?} is too fine to quantize so far from the origin: use at least {:.2e}, \
                 or keep the bounds within {} m of it",
                least * 1.01,
                2.0 * power_of_two_below(tolerance / STEPS_PER_TOLERANCE / f32::EPSILON) * (1.0 - 1.0 / 1024.0)
            )));
        }
        Ok(power_of_two_below((tolerance / STEPS_PER_TOLERANCE).min(self.voxel / STEPS_PER_VOXEL)).max(self.grain))
    }

    /// A multiple of the voxel, or a point of a wall.
    pub fn point(&self, index: IVec3) -> Vec3 {
        self.or_on_walls(index, index.as_vec3() * self.voxel)
    }

    /// Where the mesher samples a point, given the indices of a tile's low and high seams. The host's side of
    /// `sample_point` in `shaders/gpu/sample.wgsl`.
    pub fn sample(&self, index: IVec3, [low, high]: [IVec3; 2]) -> Vec3 {
        let shift = Vec3::select(index.cmpeq(low) | index.cmpeq(high), Vec3::splat(self.seam_shift()), Vec3::ZERO);
        self.or_on_walls(index, index.as_vec3() * self.voxel + (self.offset() - shift))
    }

    fn or_on_walls(&self, index: IVec3, regular: Vec3) -> Vec3 {
        let regular = Vec3::select(index.cmple(self.region.first), self.walls[0], regular);
        Vec3::select(index.cmpge(self.region.last), self.walls[1], regular)
    }

    /// The one rule for zero: every sign is taken this far from its point. So faces that touch are one solid, and a cut
    /// that ends on a face leaves no skin. It is oblique to the axes and their diagonals.
    pub fn offset(&self) -> Vec3 {
        Vec3::new(3.0, 5.0, 7.0) * power_of_two_below(self.voxel / 128.0)
    }

    /// How far a vertex keeps from the faces of its cell: above the field's rounding, and below what could be seen.
    pub fn margin(&self) -> f32 {
        power_of_two_below(self.voxel / 8192.0).max(self.grain)
    }

    pub fn seam_shift(&self) -> f32 {
        SEAM_SHIFT * self.voxel
    }

    /// A brick with a sample of less than this size may hold surface, even if its sign never changes.
    pub fn near(&self) -> f32 {
        NEAR * self.voxel
    }

    pub fn is_tiled(&self) -> bool {
        self.tile_size.is_finite_mask().any()
    }

    /// No triangle is thinner. Physics engines and lightmappers reject slivers.
    pub fn least_height(&self) -> f32 {
        self.tolerances[0].min(self.voxel) / 100.0
    }

    /// A sixteenth of a voxel, so that creases and wedges look alike at every scale. It has few bits, so that adding it to a
    /// coordinate seldom rounds.
    pub fn gradient_step(&self) -> f32 {
        let unit = power_of_two_below(self.voxel / 1024.0).max(self.grain);
        (self.voxel / 16.0 / unit).floor().max(4.0) * unit
    }

    /// Nearer than this, a point counts as on the surface.
    pub fn close_enough(&self) -> f32 {
        (self.voxel / 128.0).min(self.tolerances[0] / 16.0).max(self.grain)
    }

    /// Every tile that the lattice touches, with its cells.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec3, Region)> {
        let [low, high] = self.tile_range();
        points(low, high).map(|tile| (tile, self.tile(tile))).filter(|(_, region)| region.size().min_element() > 0)
    }

    /// The cells of the tile that holds a cell.
    pub fn tile_at(&self, cell: IVec3) -> Region {
        let guess = ((cell.as_dvec3() + 0.5) / self.tile_size).floor().as_ivec3();
        let Region { first, last } = self.tile(guess);
        self.tile(guess + IVec3::from(cell.cmpge(last)) - IVec3::from(cell.cmplt(first)))
    }

    fn tile(&self, index: IVec3) -> Region {
        let (cut, Region { first, last }) = (self.tile_size.is_finite_mask(), self.region);
        // Each start is rounded on its own, so that tiles do not drift from their nominal places.
        let start = |tile: IVec3, uncut| {
            let start = IVec3::select(cut, (tile.as_dvec3() * self.tile_size).round().as_ivec3(), uncut);
            // The cell beyond the bounds is no tile of its own, which would hold nothing but a cap.
            let padding = i32::from(self.walls != self.bounds);
            IVec3::select(start.cmpge(last - padding), last, IVec3::select(start.cmple(first + padding), first, start))
        };
        Region { first: start(index, first), last: start(index + 1, last) }
    }

    /// Ends the advice for a bake that is too large.
    pub fn or_smaller_bounds(&self) -> String {
        let side = (self.bounds[1] - self.bounds[0]).max_element();
        match self.swelling_blend {
            Some(blend) => format!(", or a smaller `blend`: one of {blend} swells the shapes to {side:.0} m across"),
            None => " or smaller bounds".into(),
        }
    }

    fn tile_range(&self) -> [IVec3; 2] {
        let holding = |cell: IVec3| (cell.as_dvec3() + 0.5) / self.tile_size;
        let [low, high] = [holding(self.region.first).ceil() - 1.0, holding(self.region.last - 1).floor()];
        [low, high].map(|tile| IVec3::select(self.tile_size.is_finite_mask(), tile.as_ivec3(), IVec3::ZERO))
    }
}

fn fitted_bounds(scene: &Scene) -> Result<[Vec3; 2]> {
    let fitted = extent::fit(&scene.shapes).map_err(|shape| {
        let bounds = match &shape.kind {
            Kind::Heightmap { image, height } => {
                let ([x, z], [a, b]) = (image.size.map(|side| side / 2.0), image.extremes.range.map(|it| it * height));
                // The curve between pixels overshoots them a little.
                let margin = 0.05 * (a - b).abs() + 1.0;
                format!("{:?}", [[-x, (a.min(b) - margin).floor(), -z], [x, (a.max(b) + margin).ceil(), z]])
            }
            _ => "[[x, y, z], [x, y, z]]".into(),
        };
        let cause = format!("{} has no known end, so [bake] needs `bounds = {bounds}`", shape.label());
        shape.origin.table().invalid(cause)
    })?;
    if fitted.is_empty() {
        return Err(Error::NoSurface { place: scene.settings.origin.file() });
    }
    Ok([fitted.min.as_vec3(), fitted.max.as_vec3()])
}

fn tolerances(scene: &Scene, voxel: f32) -> Vec<f32> {
    let mut list = scene.settings.tolerances.clone().unwrap_or_else(|| vec![voxel / 4.0]);
    let levels = scene.settings.lods.map_or(list.len(), |lods| lods as usize);
    while list.len() < levels {
        list.push(list[list.len() - 1] * 4.0);
    }
    list.truncate(levels);
    list
}

pub(crate) fn power_of_two_below(value: f32) -> f32 {
    f32::from_bits(value.to_bits() & f32::INFINITY.to_bits())
}
