//! The layers of a terrain, or of a displacement.

use super::Origin;

/// Octaves of gradient noise: one layer of a terrain's height in 2D, or of a shape's displacement in 3D.
#[derive(Clone, Debug)]
#[must_use]
pub struct Noise {
    /// Along X and Z, or along X, Y and Z.
    pub(crate) wavelength: Vec<f32>,
    pub(crate) amplitude: f32,
    pub(crate) octaves: u32,
    pub(crate) gain: f32,
    pub(crate) lacunarity: f32,
    pub(crate) seed: u32,
    pub(crate) ridged: bool,
    pub(crate) warp: f32,
    pub(crate) warp_wavelength: Option<f32>,
    pub(crate) origin: Origin,
}

/// One term of a layer's sum.
pub(crate) struct Octave {
    pub frequency: [f64; 3],
    pub amplitude: f64,
    pub seed: u32,
}

impl Noise {
    /// One smooth octave, with seed 0.
    pub fn new(wavelength: f32, amplitude: f32) -> Self {
        Self::stretched([wavelength; 2], amplitude)
    }

    /// Like [`new`](Self::new), with one wavelength along X and another along Z. Y takes the shorter.
    pub fn stretched(wavelength: [f32; 2], amplitude: f32) -> Self {
        Self {
            wavelength: wavelength.into(),
            amplitude,
            octaves: 1,
            gain: 0.5,
            lacunarity: 2.0,
            seed: 0,
            ridged: false,
            warp: 0.0,
            warp_wavelength: None,
            origin: Origin::default(),
        }
    }

    /// Like [`new`](Self::new), with a wavelength along each axis. A terrain ignores the one along Y.
    pub fn stretched_3d(wavelength: [f32; 3], amplitude: f32) -> Self {
        Self { wavelength: wavelength.into(), ..Self::new(1.0, amplitude) }
    }

    /// Sets how many octaves are summed.
    pub fn octaves(self, octaves: u32) -> Self {
        Self { octaves, ..self }
    }

    /// Sets each octave's amplitude relative to the one before. The default is 0.5.
    pub fn gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    /// Sets each octave's frequency relative to the one before. The default is 2.
    pub fn lacunarity(self, lacunarity: f32) -> Self {
        Self { lacunarity, ..self }
    }

    /// Picks another pattern. Octave `i` uses `seed + i`.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Folds each octave into `1 - 2|n|`, which has sharp crests.
    pub fn ridged(self) -> Self {
        Self { ridged: true, ..self }
    }

    /// Bends the pattern: a second noise moves each point by up to this far along each axis.
    pub fn warp(self, warp: f32) -> Self {
        Self { warp, ..self }
    }

    /// Sets the wavelength of the [`warp`](Self::warp). The default is the layer's longest.
    pub fn warp_wavelength(self, wavelength: f32) -> Self {
        Self { warp_wavelength: Some(wavelength), ..self }
    }

    /// With a wavelength along X and Z only.
    pub(super) fn flat(self) -> Self {
        let [x, _, z] = self.wavelengths();
        Self { wavelength: vec![x, z], ..self }
    }

    /// With a wavelength along each axis.
    pub(crate) fn solid(self) -> Self {
        Self { wavelength: self.wavelengths().into(), ..self }
    }

    fn wavelengths(&self) -> [f32; 3] {
        let (x, z) = (self.wavelength[0], self.wavelength[self.wavelength.len() - 1]);
        [x, if self.wavelength.len() == 3 { self.wavelength[1] } else { x.min(z) }, z]
    }

    pub(crate) fn longest_wavelength(&self) -> f32 {
        self.wavelength.iter().copied().fold(0.0, f32::max)
    }

    pub(crate) fn is_warped(&self) -> bool {
        self.warp != 0.0
    }

    pub(crate) fn warp_frequency(&self) -> f32 {
        self.warp_wavelength.unwrap_or_else(|| self.longest_wavelength()).recip()
    }

    /// Bounds an octave's slope, given that of the plain noise.
    pub(crate) fn steepness(&self, octave: &Octave, noise_slope: f64) -> f64 {
        let frequency = octave.frequency.into_iter().fold(0.0, f64::max);
        let axes = self.wavelength.len() as f64;
        let squeeze = f64::from(self.warp) * f64::from(self.warp_frequency()) * noise_slope * axes.sqrt();
        octave.amplitude.abs() * frequency * noise_slope * if self.ridged { 2.0 } else { 1.0 } * (1.0 + squeeze)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = Octave> {
        let first = Octave {
            frequency: self.wavelengths().map(|length| f64::from(length).recip()),
            amplitude: self.amplitude.into(),
            seed: self.seed,
        };
        let next = |last: &Octave| {
            Some(Octave {
                frequency: last.frequency.map(|frequency| frequency * f64::from(self.lacunarity)),
                amplitude: last.amplitude * f64::from(self.gain),
                seed: last.seed.wrapping_add(1),
            })
        };
        std::iter::successors(Some(first), next).take(self.octaves as usize)
    }
}
