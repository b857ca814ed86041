//! A scene's field, ready for a backend.

use std::sync::Arc;

use glam::IVec3;

use super::code::Shader;
use super::compose::Composer;
use super::extent::Extent;
use super::flatten::{Flattened, Part, flatten};
use super::form::{Form, Forms, Library, Role};
use super::precision::Allowance;
use super::prune::{self, Demand, Index, Need, Outside, Pruner, Window};
use super::step::Run;
use super::{Lattice, Look, Memo, UNBOUNDED, bits, dent, surprise, thin};
use crate::error::{Result, Warning};
use crate::scene::{Grid, Kind, Op, Scene};

/// An index that does not fit its buffer is made coarser, up to this.
const MOST_COARSENESS: f32 = 256.0;
/// In voxels, the values that a bake needs even without occlusion: those of a brick and of a search around it.
const LEAST_NEEDED: f32 = 16.0;
/// In the above, or in reaches of occlusion: a run that changes only greater values is left out of a bake. With less, it
/// could have shaded steep ground.
const FAR: f32 = 16.0;
/// Every sample of an exported shader meets them all. More would be too slow to draw, and slow to compile.
const MAX_UNROLLED_STEPS: usize = 2048;
const MAX_UNROLLED_SPHERES: usize = 256;

/// What a program is made for. Near the surface the field is the same, but for the [`Allowance`] of a dense mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// True values, anywhere.
    Asking,
    /// True values within the lattice, but for shapes that are all far outside it.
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
    /// Prunes as if for voxels this much larger, which is quicker. At 4, a GPU's samples take up to twice as long.
    pub coarseness: f32,
    /// In bytes.
    pub largest_buffer: u64,
}

impl Target {
    /// Its addresses have 31 bits.
    pub const CPU: Self = Self { coarseness: 1.0, largest_buffer: 1 << 32 };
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
    pixels: Option<Arc<Grid>>,
    pub(super) sections: Vec<Section>,
    /// Whether the slope has a bound, without which little can be culled.
    pub is_bounded: bool,
    /// Whether materials can change where the surface does not.
    pub has_paint: bool,
    pub warnings: Vec<Warning>,
    pub(super) shaders: Vec<Shader>,
}

/// A stretch of the fold: one step that is written into the shader, or a run that is data.
pub(super) struct Section {
    pub run: Run,
    pub is_unrolled: bool,
    /// For a run: where in `numbers` it is described, and its lists.
    pub row: u32,
    pub index: Option<Index>,
}

pub(super) struct Buffers {
    pub numbers: Vec<[u32; 4]>,
    pub tables: Vec<[u32; 4]>,
    pub cells: Vec<u32>,
    /// The largest image is a buffer of its own, so that it need not be copied. The others go into `tables`.
    pub pixels: Option<Arc<Grid>>,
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
        let mut coarseness = target.coarseness;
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
        let grids = scene.all_shapes().into_iter().filter_map(|shape| Some(&shape.kind.image()?.grid));
        let pixels = grids.max_by_key(|grid| grid.words.len()).cloned();
        // A binding cannot be empty, and no list starts at zero.
        let mut buffers =
            Buffers { numbers: lattice_rows(lattice).into(), tables: vec![[0; 4]], cells: vec![0], pixels };
        let look = Look::new(scene, lattice, &mut buffers);
        let mut forms = Forms { buffers: &mut buffers, pruner, time: scene.settings.time, library: Library::default() };
        let Flattened { parts, heights, mut slope, gain } =
            flatten(scene, &mut forms, Allowance::of(purpose, lattice))?;
        let library = forms.library;
        let is_shader = matches!(purpose, Purpose::Drawing | Purpose::Exporting);
        if let Some(Shader { label, place, .. }) = library.shaders.iter().find(|it| is_shader && it.closure.is_some()) {
            return Err(place.clone().invalid(format!("{label} is a closure, which no shader can call")));
        }
        let mut sections =
            Vec::from_iter(parts.into_iter().enumerate().map(|(index, part)| Section::new(part, index == 0)));
        let [low, high] = lattice.walls.map(|wall| wall.as_dvec3());
        let domain = Extent { min: low, max: high }.grown(lattice.voxel.into());
        let (needed, has_materials) = (look.roam.max(LEAST_NEEDED * lattice.voxel), look.materials.len() > 1);
        if matches!(purpose, Purpose::Baking | Purpose::Drawing) {
            // The mere code of a run slows a GPU's samples.
            let window = Window { low: -FAR * needed, high: FAR * needed };
            let mut demand = Demand { window, has_materials, is_cut_open: false };
            sections.reverse();
            sections.retain(|it| {
                prune::matters(&it.run, &buffers.cells, domain, &mut demand) || it.is_unrolled || it.run.is_first
            });
            sections.reverse();
        }

        let composer = Composer { lattice, library: &library, heights: &heights, buffers: &mut buffers };
        let wgsl = match purpose {
            Purpose::Exporting => check_unrolled(&sections, lattice).map(|()| composer.unrolled(&sections))?,
            _ => composer.with_buffers(&mut sections)?,
        };

        let dents = Vec::from_iter(sections.iter().map(|it| dent::deepest(&it.run.steps, domain).map(|it| it * gain)));
        slope += dents.iter().map(|[_, slope]| slope).sum::<f64>();
        let need = Need {
            domain,
            near: greatest_needed(&sections, &dents, needed),
            has_materials,
            outside: if purpose == Purpose::Asking { Outside::Whole } else { Outside::Unused },
            window: Window::ALL,
        };
        let is_indexed = |(section, _): &(&mut Section, _)| !section.is_unrolled && purpose != Purpose::Exporting;
        for (section, [dent, dent_slope]) in sections.iter_mut().zip(dents).filter(is_indexed) {
            let index = pruner.index(&section.run, need, &mut buffers.cells)?;
            // As `run` in `shaders/run.wgsl` reads them.
            let [frame, mut tree, mut size] = index.rows;
            let mut presses = bits([dent as f32, dent_slope.min(UNBOUNDED) as f32, pruner.press_margin(), 0.0]);
            let tiers = u32::from(index.has_tiers) * if purpose == Purpose::Drawing { 2 } else { 1 };
            (tree[3], size[3], presses[3]) = (index.only_step, tiers, index.clear);
            buffers.numbers[section.row as usize..][..4].copy_from_slice(&[frame, tree, size, presses]);
            section.index = Some(index);
        }

        let Buffers { mut numbers, tables, cells, pixels } = buffers;
        numbers[0][3] = (slope.clamp(1e-9, UNBOUNDED).max(lattice.is_capped.into()) as f32).to_bits();
        let mut thin = Vec::new();
        thin::warn(&scene.shapes, lattice.voxel.into(), &mut thin);
        let [of_code, thin] = [library.warnings, thin].map(|all| surprise::few(all.into_iter()));
        let warnings = [surprise::warnings(scene, lattice), of_code, thin].concat();
        let (lattice, is_bounded, shaders) = (lattice.clone(), slope < UNBOUNDED, library.shaders);
        let has_paint = scene.all_shapes().iter().any(|it| it.op == Op::Paint || matches!(it.kind, Kind::Road(_)));
        Ok(Self {
            lattice,
            wgsl,
            look,
            numbers,
            tables,
            cells,
            pixels,
            sections,
            is_bounded,
            has_paint,
            warnings,
            shaders,
        })
    }

    /// In the order of their bindings.
    pub fn buffers(&self) -> [&[u32]; 4] {
        let pixels = self.pixels.as_ref().map_or(&[0][..], |grid| &grid.words);
        [self.numbers.as_flattened(), self.tables.as_flattened(), &self.cells, pixels]
    }

    /// Whether it has neither a user's code nor a fractal, which can be finer than any lattice.
    pub fn is_exact(&self) -> bool {
        self.is_bounded && !self.has_users_code()
    }

    pub fn has_users_code(&self) -> bool {
        !self.shaders.is_empty()
    }

    /// As in `shaders/data.wgsl`.
    pub fn steepest_slope(&self) -> f32 {
        f32::from_bits(self.numbers[0][3])
    }

    /// About how many operations the dearest sample near the surface takes.
    #[cfg(any(test, feature = "gpu"))]
    pub fn cost(&self) -> f32 {
        let cost = |it: &Section| it.index.as_ref().map_or_else(|| it.whole_cost(), |index| index.greatest_cost);
        Form::OPERATIONS * self.sections.iter().map(cost).sum::<f32>()
    }

    /// The same for a point that no list is made for.
    pub fn greatest_cost(&self) -> f32 {
        Form::OPERATIONS * self.sections.iter().map(Section::whole_cost).sum::<f32>()
    }

    /// The copies that can matter at a point: for each, its shape's ordinal, the point in its own space, and its unit.
    pub fn copies_at(&self, point: glam::Vec3) -> Vec<(usize, glam::Vec3, f32)> {
        let point = point.clamp(self.lattice.walls[0], self.lattice.walls[1]);
        let steps = self.sections.iter().flat_map(|Section { run, index, .. }| {
            let members = index.as_ref().map_or(vec![0], |index| index.members_at(run, &self.cells, point));
            let mut steps = Vec::from_iter(members.into_iter().map(|member| run.items[member as usize].step));
            steps.dedup();
            steps.into_iter().map(|step| &run.steps[step as usize])
        });
        steps.filter_map(|it| Some((it.form.ordinal?, it.unturn * (point - it.position), it.unit))).collect()
    }

    /// Makes a program that is for asking fold every step at every point.
    #[cfg(test)]
    pub fn unpruned(mut self) -> Self {
        for section in self.sections.iter().filter(|section| section.index.is_some()) {
            let tree = &mut self.numbers[section.row as usize + 1];
            tree[2] = self.cells[tree[0] as usize] & !(1 << 31);
        }
        self
    }

    /// What it holds in memory.
    pub fn bytes(&self) -> usize {
        let runs = self.sections.iter().map(|it| size_of_val(&it.run.steps[..]) + size_of_val(&it.run.items[..]));
        self.buffers().into_iter().map(size_of_val).chain(runs).sum()
    }
}

impl Section {
    fn new(part: Part, is_first: bool) -> Self {
        let (steps, is_unrolled) = match part {
            Part::Unrolled(step) => (vec![step], true),
            Part::Run(steps) => (steps, false),
        };
        Self { run: Run::new(steps, is_first), is_unrolled, row: 0, index: None }
    }

    fn whole_cost(&self) -> f32 {
        self.run.items.iter().map(|item| f64::from(self.run.step(item).form.greatest_cost())).sum::<f64>() as f32
    }
}

/// About the greatest value of a run that matters: that of an occlusion tap, or one that later joins and dents could
/// still bring down to the surface.
fn greatest_needed(sections: &[Section], dents: &[[f64; 2]], tap: f32) -> f32 {
    let steps = sections.iter().flat_map(|section| &section.run.steps).filter(|step| step.depth == 0);
    let widest = steps.map(|step| step.blend()).fold(0.0, f32::max);
    tap.max(2.0 * widest + dents.iter().map(|&[depth, _]| depth as f32).sum::<f32>())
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
