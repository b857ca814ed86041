//! What moves a surface that is already there: displacement, trails and imprints.

use super::{Composer, Distance, Frame, bits};
use crate::field::UNBOUNDED;
use crate::field::path::{self, Groove};
use crate::scene::{Image, Noise, Trail};

const DISPLACE: &str = include_str!("../../../shaders/displace.wgsl");
const TRAIL: &str = include_str!("../../../shaders/trail.wgsl");
/// The steepest that `solid_noise` can be: mid-cell along an axis, with the worst eight corners.
const NOISE_SLOPE: f64 = 4.625;
/// How far past its rims a path's distance is known, in voxels. Blocks further off are culled as if it were not there.
const PATH_MARGIN: f64 = 16.0;

impl Composer<'_> {
    /// `blend` names the row whose z is the shape's unit.
    pub(super) fn displaced(&mut self, plain: Distance, layers: &[Noise], frame: &Frame, blend: &str) -> Distance {
        if layers.is_empty() {
            return plain;
        }
        self.include(DISPLACE);
        let (first, mut slope) = (self.tables.len() as u32, plain.slope);
        for layer in layers {
            for (index, octave) in layer.terms().enumerate() {
                let ([x, y, z], steepness) = (octave.frequency, layer.steepness(&octave, NOISE_SLOPE));
                slope += steepness;
                self.tables.push(bits([x, y, z, octave.amplitude].map(|number| number as f32)));
                self.tables.push([octave.seed, layer.ridged.into(), (index == 0).into(), 0]);
                self.tables.push(bits([steepness.min(UNBOUNDED) as f32, layer.warp, layer.warp_frequency(), 0.0]));
            }
        }
        let (row, is_warped) = (self.numbers.len(), layers.iter().any(Noise::is_warped));
        self.numbers.push([first, self.tables.len() as u32, 0, 0]);
        let bumps = format!("displacement({}, {row}u, {is_warped}, {})", frame.point, self.own_reach(frame));
        self.step(&format!("{} - {bumps} * {blend}.z", plain.name), slope, &plain.weights)
    }

    pub(super) fn trail(&mut self, so_far: &Distance, trail: &Trail, frame: &Frame, blend: &str) -> Distance {
        self.include(TRAIL);
        let (radius, [depth, rim]) = (f64::from(trail.radius), trail.depth_and_rim().map(f64::from));
        let Groove { edge, crest, end, wall_slope, rounding } = Groove::new(trail);

        let (first, is_from_above) = (self.tables.len() as u32, trail.path.is_from_above);
        path::append_tree(&trail.path.points, trail.radius, &mut self.tables);
        let known = end + radius.max(PATH_MARGIN * f64::from(self.lattice.voxel) / frame.unit);
        let row = self.numbers.len();
        self.numbers.push([first, self.tables.len() as u32, (known as f32).to_bits(), 0]);
        self.row([radius, depth, rim, wall_slope]);
        self.row([edge, crest, end, rounding]);

        let away = match is_from_above {
            true => self.hoisted(format!("path_distance({} * vec3f(1.0, 0.0, 1.0), {row}u)", frame.point), frame),
            false => format!("path_distance({}, {row}u)", frame.point),
        };
        let groove = format!("groove({away}, {}u, {is_from_above}, {})", row + 1, self.own_reach(frame));
        let slope = so_far.slope + wall_slope.max(1.5 * rim / (end - crest));
        self.step(&format!("{} + {groove} * {blend}.z", so_far.name), slope, &so_far.weights)
    }

    pub(super) fn imprint(
        &mut self,
        so_far: &Distance,
        mask: &Image,
        depth: f32,
        frame: &Frame,
        blend: &str,
    ) -> Distance {
        let dent = self.image(mask, depth, true, frame);
        let (sunk, reach) = (self.hoisted(dent.formula, frame), self.own_reach(frame));
        let limits = self.row([depth.min(0.0).into(), depth.max(0.0).into(), dent.steepness.min(UNBOUNDED), 0.0]);
        let sunk = format!("clamp({sunk} + {limits}.z * {reach}, {limits}.x, {limits}.y)");
        self.step(&format!("{} + {sunk} * {blend}.z", so_far.name), so_far.slope + dent.steepness, &so_far.weights)
    }
}
