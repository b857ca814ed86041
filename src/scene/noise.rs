//! The layers of a terrain.

use super::Origin;

/// One layer of a terrain's height: octaves of 2D gradient noise.
#[derive(Clone, Debug)]
#[must_use]
pub struct Noise {
    pub(crate) wavelength: [f32; 2],
    pub(crate) amplitude: f32,
    pub(crate) octaves: u32,
    pub(crate) gain: f32,
    pub(crate) lacunarity: f32,
    pub(crate) seed: u32,
    pub(crate) ridged: bool,
    pub(crate) origin: Origin,
}

/// One term of a layer's sum.
pub(crate) struct Octave {
    pub frequency: [f64; 2],
    pub amplitude: f64,
    pub seed: u32,
}

impl Noise {
    /// One smooth octave, with seed 0.
    pub fn new(wavelength: f32, amplitude: f32) -> Self {
        Self::stretched([wavelength; 2], amplitude)
    }

    /// Like [`new`](Self::new), with one wavelength along X and another along Z.
    pub fn stretched(wavelength: [f32; 2], amplitude: f32) -> Self {
        Self {
            wavelength,
            amplitude,
            octaves: 1,
            gain: 0.5,
            lacunarity: 2.0,
            seed: 0,
            ridged: false,
            origin: Origin::default(),
        }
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

    pub(crate) fn terms(&self) -> impl Iterator<Item = Octave> {
        let first = Octave {
            frequency: self.wavelength.map(|length| f64::from(length).recip()),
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
