//! What moves a surface that is already there: displacement, trails and imprints.

use glam::{DVec2, DVec3};

use super::ground::IMAGE_COST;
use super::path::{Groove, Path};
use super::{Form, Forms, Role, STEP_COST};
use crate::error::Result;
use crate::field::extent::Extent;
use crate::field::{UNBOUNDED, bits};
use crate::scene::{Image, Noise, Trail};

const TRAIL: &str = include_str!("../../../shaders/trail.wgsl");
/// The steepest that `solid_noise` can be: mid-cell along an axis, with the worst eight corners.
const NOISE_SLOPE: f64 = 4.625;
/// In pixels. A mask's soft edge spreads this far past it.
const SOFT_EDGE: f64 = 2.0;

/// A trail or an imprint, in its own space.
pub(in crate::field) struct Press {
    /// The least and the greatest by which it sinks the surface.
    pub range: [f32; 2],
    /// Outside this it does nothing.
    pub extent: Extent,
    pub path: Option<Path>,
}

impl Press {
    /// Whether it may do anything in a box.
    pub fn reaches(&self, local: Extent, cells: &[u32]) -> bool {
        !self.extent.is_apart_from(local) && self.path.as_ref().is_none_or(|path| path.reaches(local, cells))
    }
}

impl Forms<'_> {
    pub(super) fn displaced(&mut self, plain: Form, layers: &[Noise]) -> Form {
        let (mut rows, mut roughness, mut bumps) = (Vec::new(), 0.0, 0.0);
        for layer in layers {
            for (index, octave) in layer.terms().enumerate() {
                let ([x, y, z], steepness) = (octave.frequency, layer.steepness(&octave, NOISE_SLOPE));
                roughness += steepness;
                // With room for the rounding of their sum.
                bumps += 1.001 * octave.amplitude.abs() as f32;
                rows.push(bits([x, y, z, octave.amplitude].map(|number| number as f32)));
                rows.push([octave.seed, layer.ridged.into(), (index == 0).into(), 0]);
                rows.push(bits([steepness.min(UNBOUNDED) as f32, layer.warp, layer.warp_frequency(), 0.0]));
            }
        }
        let (count, is_warped) = (rows.len() as u32, layers.iter().any(Noise::is_warped));
        let first = self.buffers.table(rows);
        Form { octaves: [first, first + count], bumps, roughness, is_warped, ..plain }
    }

    pub(super) fn trail(&mut self, trail: &Trail, unit: f64) -> Result<Form> {
        self.library.files.insert(TRAIL);
        let (radius, [depth, rim]) = (f64::from(trail.radius), trail.depth_and_rim().map(f64::from));
        let Groove { edge, crest, end, wall_slope, rounding } = Groove::new(trail);
        let known = (end + radius.max(f64::from(self.pruner.press_margin()) / unit)) as f32;
        let path = Path::new(trail, known, self.pruner.scaled(unit), self.buffers)?;

        let rows = [[radius, depth, rim, wall_slope], [edge, crest, end, rounding]];
        let groove = self.buffers.table(rows.map(|row| bits(row.map(|number| number as f32))));
        let words = [self.buffers.table(path.index.rows), groove, known.to_bits(), trail.path.is_from_above.into()];
        let cost = 3.0 * STEP_COST + path.index.greatest_cost;
        let press = Press { range: [-rim, depth].map(|end| 1.001 * end as f32), extent: path.extent, path: Some(path) };
        let form =
            Form::new("trail(p, it.form, own_reach(it, reach)) * it.unit".into(), words, Role::Press(Box::new(press)));
        Ok(Form { slope: wall_slope.max(1.5 * rim / (end - crest)), cost, ..form })
    }

    pub(super) fn imprint(&mut self, mask: &Image, depth: f32) -> Form {
        let (row, slope) = self.image(mask, depth, true);
        let range @ [least, greatest] = [depth.min(0.0), depth.max(0.0)];
        let mut words = bits([least, greatest, slope.min(UNBOUNDED) as f32, 0.0]);
        words[3] = row;
        let pixels = DVec2::new(mask.grid.columns as f64, mask.grid.rows() as f64);
        let half = DVec2::from(mask.size.map(f64::from)) * (0.5 + SOFT_EDGE / pixels);
        let corner = DVec3::new(half.x, f64::INFINITY, half.y);
        let role = Role::Press(Box::new(Press { range, extent: Extent { min: -corner, max: corner }, path: None }));
        let formula = "imprint(p.xz, it.form.w, bitcast<vec3f>(it.form.xyz), own_reach(it, reach)) * it.unit";
        Form { slope, cost: STEP_COST + IMAGE_COST, ..Form::new(formula.into(), words, role) }
    }
}
