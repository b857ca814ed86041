//! A scene's field, ready for a backend.

use glam::IVec3;

use super::compose::Composer;
use super::extent::Extent;
use super::flatten::{Flattened, Part, flatten};
use super::form::{Forms, Library, Role};
use super::prune::{Index, Pruner};
use super::step::Run;
use super::{Lattice, Look, Memo, UNBOUNDED, bits, dent, thin};
use crate::error::{Error, Place, Result, Warning};
use crate::scene::Scene;

/// Pruning as if for voxels this much larger is several times as quick, and costs a GPU little.
const HARDWARE_COARSENESS: f32 = 4.0;
/// An index that does not fit its buffer is made coarser, up to this.
const MOST_COARSENESS: f32 = 256.0;
/// Every sample of an exported shader meets them all. More would be too slow to draw, and slow to compile.
const MAX_UNROLLED_STEPS: usize = 2048;
const MAX_UNROLLED_SPHERES: usize = 256;

/// What a program is made for. Near the surface the field is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// True values, anywhere.
    Asking,
    /// True values, within the lattice.
    Baking,
    /// Far from all shapes, values that fall short of the true ones.
    #[cfg_attr(not(feature = "preview"), allow(dead_code))]
    Drawing,
    /// Only `field` and `tangent`, with every step in the text.
    #[cfg_attr(not(feature = "shader"), allow(dead_code))]
    Exporting,
}

/// What will run a program.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub is_hardware: bool,
    /// In bytes.
    pub largest_buffer: u64,
}

impl Target {
    /// Its addresses have 31 bits.
    pub const CPU: Self = Self { is_hardware: false, largest_buffer: 1 << 32 };
}

pub(crate) struct Program {
    pub lattice: Lattice,
    /// Everything that a kernel needs to call `field`.
    pub wgsl: String,
    pub look: Look,
    /// The buffers of `shaders/data.wgsl`.
    pub numbers: Vec<[u32; 4]>,
    pub tables: Vec<[u32; 4]>,
    pub cells: Vec<u32>,
    pub(super) sections: Vec<Section>,
    /// Whether the slope has a bound, without which little can be culled.
    pub is_bounded: bool,
    pub warnings: Vec<Warning>,
    /// Where each `code` shape is defined, and its label.
    pub(super) shaders: Vec<(Place, String)>,
}

/// A stretch of the fold: one step that is written into the shader, or a run that is data.
pub(super) struct Section {
    pub run: Run,
    pub is_unrolled: bool,
    pub index: Option<Index>,
}

pub(super) struct Buffers {
    pub numbers: Vec<[u32; 4]>,
    pub tables: Vec<[u32; 4]>,
    pub cells: Vec<u32>,
}

impl Buffers {
    /// Appends to `numbers`, and returns the first row.
    pub fn number(&mut self, rows: impl IntoIterator<Item = [u32; 4]>) -> u32 {
        let first = self.numbers.len() as u32;
        self.numbers.extend(rows);
        first
    }

    /// Appends to `tables`, and returns the first row.
    pub fn table(&mut self, rows: impl IntoIterator<Item = [u32; 4]>) -> u32 {
        let first = self.tables.len() as u32;
        self.tables.extend(rows);
        first
    }
}

impl Program {
    /// The scene must have been [settled](crate::settle).
    pub fn new(scene: &Scene, purpose: Purpose, target: Target, memo: Option<&Memo>) -> Result<Self> {
        let lattice = Lattice::new(scene)?;
        let mut coarseness = if target.is_hardware { HARDWARE_COARSENESS } else { 1.0 };
        loop {
            let is_overrun = &Default::default();
            let most_words = (target.largest_buffer.min(Target::CPU.largest_buffer) / 4) as usize;
            let pruner = Pruner { lattice: &lattice, voxel: lattice.voxel, coarseness, most_words, is_overrun, memo };
            match Self::pruned_by(pruner, scene, purpose) {
                Err(_) if pruner.is_overrun() && coarseness < MOST_COARSENESS => coarseness *= 4.0,
                outcome => return outcome,
            }
        }
    }

    fn pruned_by(pruner: Pruner<'_>, scene: &Scene, purpose: Purpose) -> Result<Self> {
        let lattice = pruner.lattice;
        // A binding cannot be empty, and no list starts at zero.
        let mut buffers = Buffers { numbers: lattice_rows(lattice).into(), tables: vec![[0; 4]], cells: vec![0] };
        let look = Look::new(scene, lattice, &mut buffers);
        let mut forms = Forms { buffers: &mut buffers, pruner, time: scene.settings.time, library: Library::default() };
        let Flattened { parts, heights, mut slope, gain } = flatten(scene, &mut forms)?;
        let library = forms.library;
        let mut sections =
            Vec::from_iter(parts.into_iter().enumerate().map(|(index, part)| Section::new(part, index == 0)));

        let composer = Composer { lattice, library: &library, heights: &heights, buffers: &mut buffers };
        let (wgsl, run_rows) = match purpose {
            Purpose::Exporting => {
                check_unrolled(&sections, lattice).map(|()| (composer.unrolled(&sections), Vec::new()))?
            }
            _ => composer.with_buffers(&mut sections)?,
        };

        let [low, high] = lattice.walls.map(|wall| wall.as_dvec3());
        let domain = Extent { min: low, max: high }.grown(lattice.voxel.into());
        let dents = Vec::from_iter(sections.iter().map(|it| dent::deepest(&it.run.steps, domain).map(|it| it * gain)));
        slope += dents.iter().map(|[_, slope]| slope).sum::<f64>();
        // A value is cut off only past all that later joins and dents could bring down to the surface.
        let steps = sections.iter().flat_map(|section| &section.run.steps);
        let widest = steps.filter(|step| step.depth == 0).map(|step| step.blend()).fold(0.0, f32::max);
        let near =
            look.roam.max(lattice.voxel * 16.0).max(2.0 * widest + dents.iter().map(|it| it[0] as f32).sum::<f32>());
        let runs = sections.iter_mut().zip(dents).filter(|(section, _)| !section.is_unrolled);
        for ((section, [dent, dent_slope]), row) in runs.zip(run_rows) {
            let has_materials = look.materials.len() > 1;
            let index = pruner.index(
                &section.run,
                domain,
                near,
                has_materials,
                purpose == Purpose::Asking,
                &mut buffers.cells,
            )?;
            let [frame, mut tree, mut size] = index.rows;
            (tree[3], size[3]) = (index.only_step, (purpose != Purpose::Drawing).into());
            let mut presses = bits([dent as f32, dent_slope.min(UNBOUNDED) as f32, pruner.press_margin(), 0.0]);
            presses[3] = index.clear;
            buffers.numbers[row as usize..][..4].copy_from_slice(&[frame, tree, size, presses]);
            section.index = Some(index);
        }

        let Buffers { mut numbers, tables, cells } = buffers;
        numbers[0][3] = (slope.clamp(1e-9, UNBOUNDED).max(lattice.is_capped.into()) as f32).to_bits();
        let mut warnings = Vec::new();
        thin::warn(&scene.shapes, lattice.voxel.into(), &mut warnings);
        let (lattice, is_bounded, shaders) = (lattice.clone(), slope < UNBOUNDED, library.shaders);
        Ok(Self { lattice, wgsl, look, numbers, tables, cells, sections, is_bounded, warnings, shaders })
    }

    /// As in `shaders/data.wgsl`.
    #[cfg(any(test, feature = "preview"))]
    pub fn steepest_slope(&self) -> f32 {
        f32::from_bits(self.numbers[0][3])
    }

    /// About how many operations the dearest sample near the surface takes.
    #[cfg(any(test, feature = "gpu"))]
    pub fn cost(&self) -> f32 {
        let cost = |it: &Section| it.index.as_ref().map_or_else(|| it.whole_cost(), |index| index.greatest_cost);
        Self::OPERATIONS * self.sections.iter().map(cost).sum::<f32>()
    }

    /// The same for a point that no list is made for.
    pub fn greatest_cost(&self) -> f32 {
        Self::OPERATIONS * self.sections.iter().map(Section::whole_cost).sum::<f32>()
    }

    /// For a sphere of a list, in which costs are counted.
    const OPERATIONS: f32 = 12.0;

    /// What it holds in memory.
    pub fn bytes(&self) -> usize {
        let runs = self.sections.iter().map(|it| size_of_val(&it.run.steps[..]) + size_of_val(&it.run.items[..]));
        size_of_val(&self.numbers[..])
            + size_of_val(&self.tables[..])
            + size_of_val(&self.cells[..])
            + runs.sum::<usize>()
    }

    /// The error for a NaN from the shader with this number, counted from one.
    pub fn not_a_number(&self, shader: u32, position: [f32; 3]) -> Error {
        let (place, shape) = self.shaders.get((shader as usize).wrapping_sub(1)).cloned().unwrap_or_default();
        Error::NotANumber { place, shape, position }
    }
}

impl Section {
    fn new(part: Part, is_first: bool) -> Self {
        let (steps, is_unrolled) = match part {
            Part::Unrolled(step) => (vec![step], true),
            Part::Run(steps) => (steps, false),
        };
        Self { run: Run::new(steps, is_first), is_unrolled, index: None }
    }

    fn whole_cost(&self) -> f32 {
        self.run.items.iter().map(|item| f64::from(self.run.step(item).form.greatest_cost())).sum::<f64>() as f32
    }
}

/// The first five of `numbers`, but for the slope.
fn lattice_rows(lattice: &Lattice) -> [[u32; 4]; 5] {
    let index_row = |index: IVec3| index.extend(0).as_uvec4().to_array();
    [
        bits([lattice.voxel, lattice.gradient_step(), lattice.close_enough(), 0.0]),
        bits(lattice.walls[0].extend(0.0).into()),
        bits(lattice.walls[1].extend(0.0).into()),
        index_row(lattice.region.first),
        index_row(lattice.region.last),
    ]
}

fn check_unrolled(sections: &[Section], lattice: &Lattice) -> Result<()> {
    let forms = || sections.iter().flat_map(|section| &section.run.steps).map(|step| &step.form.role);
    let spheres: usize = forms().map(|role| if let Role::Spheres(spheres) = role { spheres.len() } else { 0 }).sum();
    let cause = match forms().count() {
        _ if spheres > MAX_UNROLLED_SPHERES => {
            format!("the lists have {spheres} spheres, and a shader can hold {MAX_UNROLLED_SPHERES}")
        }
        steps if steps > MAX_UNROLLED_STEPS => {
            format!("with its copies the scene has {steps} shapes, and a shader can hold {MAX_UNROLLED_STEPS}")
        }
        _ => return Ok(()),
    };
    Err(lattice.origin.file().too_large(format!("the scene is too large to be a shader: {cause}")))
}
