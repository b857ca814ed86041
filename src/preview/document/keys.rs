//! The keys of a scene file that can be edited. The inspector and the writer both go by these lists.

use std::ops::RangeInclusive;

use crate::scene::{Edges, Kind, Noise, Op, Rule, Settings, Shape, Swing, Tile, TrailPath};

/// What a number may be dragged to.
#[derive(Clone, Copy)]
pub(in crate::preview) enum Limit {
    Any,
    Degrees,
    NotNegative,
    Positive,
    /// From 0 to 1.
    Share,
}

/// Where a key's value is held, and what form it has.
pub(in crate::preview) enum Slot<'a> {
    Number(&'a mut f32, Limit),
    List(&'a mut [f32], Limit),
    /// One number stands for all of them.
    PerAxis(&'a mut [f32], Limit),
    Whole(&'a mut u32, RangeInclusive<u32>),
    Choice(&'a mut dyn Choice),
    Material(&'a mut Option<String>),
    OptionalNumber(&'a mut Option<f32>),
    /// With the value that stands in for it.
    Defaulted(&'a mut Option<f32>, f32, Limit),
    Swing(&'a mut Swing),
    Path(&'a mut TrailPath),
    Lods(&'a mut Option<u32>),
    Tolerances(&'a mut Option<Vec<f32>>),
    Tile(&'a mut Option<Tile>),
    Bounds(&'a mut Option<[[f32; 3]; 2]>),
}

/// A value that is written as one of a few words.
pub(in crate::preview) trait Choice {
    fn words(&self) -> &'static [&'static str];
    fn index(&self) -> usize;
    fn choose(&mut self, index: usize);
}

macro_rules! choice {
    ($type:ty, $values:expr, $words:expr) => {
        impl Choice for $type {
            fn words(&self) -> &'static [&'static str] {
                &$words
            }

            fn index(&self) -> usize {
                *self as usize
            }

            fn choose(&mut self, index: usize) {
                *self = $values[index];
            }
        }
    };
}

choice!(Op, [Op::Add, Op::Subtract, Op::Intersect, Op::Paint], ["add", "subtract", "intersect", "paint"]);
choice!(Edges, [Edges::Open, Edges::Capped], ["open", "capped"]);
choice!(bool, [false, true], ["smooth", "ridged"]);

/// What is written as one table.
pub(in crate::preview) trait Keys: Clone {
    fn keys(&mut self) -> Vec<(&'static str, Slot<'_>)>;
}

impl Keys for Settings {
    fn keys(&mut self) -> Vec<(&'static str, Slot<'_>)> {
        vec![
            ("voxel", Slot::OptionalNumber(&mut self.voxel)),
            ("tolerance", Slot::Tolerances(&mut self.tolerances)),
            ("lods", Slot::Lods(&mut self.lods)),
            ("tile", Slot::Tile(&mut self.tile)),
            ("bounds", Slot::Bounds(&mut self.bounds)),
            ("edges", Slot::Choice(&mut self.edges)),
        ]
    }
}

impl Keys for Shape {
    fn keys(&mut self) -> Vec<(&'static str, Slot<'_>)> {
        use Limit::{Any, Degrees, NotNegative, Positive};
        use Slot::{Defaulted, List, Number, PerAxis, Whole};
        let presses = self.kind.presses();
        let mut keys = match &mut self.kind {
            Kind::Plane | Kind::Group { .. } | Kind::Variants { .. } | Kind::Metaballs { .. } => Vec::new(),
            Kind::Tube { .. } | Kind::Mesh(_) => Vec::new(),
            Kind::Road(road) => vec![
                ("width", Number(&mut road.width, Positive)),
                ("shoulder", Number(&mut road.shoulder, NotNegative)),
                ("grade", Number(&mut road.grade, Limit::Share)),
                ("bank", Number(&mut road.bank, Degrees)),
                ("depth", Slot::OptionalNumber(&mut road.depth)),
                ("path", Slot::Path(&mut road.path)),
            ],
            Kind::SandDrift(drift) => vec![
                ("height", Number(&mut drift.height, Positive)),
                ("wind", Number(&mut drift.wind, Degrees)),
                ("tail", Number(&mut drift.tail, Positive)),
            ],
            Kind::Primitive { primitive, size } => Vec::from_iter(primitive.values(size).map(|(key, numbers)| {
                let limit = if matches!(key.rule, Rule::Positive) { Positive } else { NotNegative };
                (key.name, if key.count == 1 { Number(&mut numbers[0], limit) } else { PerAxis(numbers, limit) })
            })),
            Kind::Mandelbulb(bulb) => vec![
                ("power", Slot::Swing(&mut bulb.power)),
                ("iterations", Whole(&mut bulb.iterations, 1..=12)),
                ("bailout", Number(&mut bulb.bailout, Positive)),
            ],
            Kind::Dunes { dunes, .. } => vec![
                ("spacing", Number(&mut dunes.spacing, Positive)),
                ("height", Number(&mut dunes.height, Positive)),
                ("wind", Number(&mut dunes.wind, Degrees)),
                ("sinuosity", Number(&mut dunes.sinuosity, Limit::Share)),
                ("seed", Whole(&mut dunes.seed, 0..=u32::MAX)),
            ],
            Kind::Heightmap { image, height } => {
                vec![("size", PerAxis(&mut image.size, Positive)), ("height", Number(height, Any))]
            }
            Kind::Imprint { mask, depth } => {
                vec![("size", PerAxis(&mut mask.size, Positive)), ("depth", Number(depth, Any))]
            }
            Kind::Trail(trail) => {
                let [depth, rim] = trail.depth_and_rim();
                vec![
                    ("radius", Number(&mut trail.radius, Positive)),
                    ("depth", Defaulted(&mut trail.depth, depth, Positive)),
                    ("rim", Defaulted(&mut trail.rim, rim, NotNegative)),
                    ("path", Slot::Path(&mut trail.path)),
                ]
            }
            Kind::Terrain { height, .. } => vec![("height", Number(height, Any))],
            Kind::Morph { amount, .. } => vec![("amount", Slot::Swing(amount))],
            Kind::Code(code) => vec![("lipschitz", Slot::OptionalNumber(&mut code.lipschitz))],
        };
        if !presses {
            keys.push(("material", Slot::Material(&mut self.material)));
            keys.extend([("op", Slot::Choice(&mut self.op)), ("blend", Number(&mut self.blend, NotNegative))]);
        }
        keys.extend([
            ("position", List(&mut self.position, Any)),
            ("rotation", List(&mut self.rotation, Degrees)),
            ("scale", PerAxis(&mut self.scale, Any)),
        ]);
        keys
    }
}

impl Keys for Noise {
    fn keys(&mut self) -> Vec<(&'static str, Slot<'_>)> {
        let longest = self.longest_wavelength();
        vec![
            ("kind", Slot::Choice(&mut self.ridged)),
            ("wavelength", Slot::PerAxis(&mut self.wavelength, Limit::Positive)),
            ("amplitude", Slot::Number(&mut self.amplitude, Limit::Any)),
            ("octaves", Slot::Whole(&mut self.octaves, 1..=32)),
            ("gain", Slot::Number(&mut self.gain, Limit::Any)),
            ("lacunarity", Slot::Number(&mut self.lacunarity, Limit::Positive)),
            ("seed", Slot::Whole(&mut self.seed, 0..=u32::MAX)),
            ("warp", Slot::Number(&mut self.warp, Limit::NotNegative)),
            ("warp_wavelength", Slot::Defaulted(&mut self.warp_wavelength, longest, Limit::Positive)),
        ]
    }
}
