//! Compiles a piece of code once for each instruction set, and picks one at run time.

use std::cell::Cell;

/// Lanes in one AVX2 vector.
pub(super) const GROUP: usize = 8;

/// An instruction set that this processor has: only [`Simd::available`] makes one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simd(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    /// What every processor of the target has: NEON on AArch64, SSE2 on x86-64.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// Narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [
            (Level::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, is_x86_feature_detected!("avx512f")),
        ];
        levels.into_iter().filter_map(|(level, is_present)| is_present.then_some(Self(level)))
    }

    pub fn widest() -> Self {
        Self::available().last().unwrap_or(Self(Level::Baseline))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline if cfg!(target_arch = "aarch64") => "NEON",
            Level::Baseline => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "AVX-512",
        }
    }

    /// Only what is inlined into `work` gains, so it and all that it calls are `#[inline(always)]`.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            Level::Baseline => baseline(work),
            // SAFETY: `available` saw that the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: `available` saw that the processor has AVX-512F.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(work) },
        }
    }

    // The compiler does not find the best instructions for these two by itself.

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn is_uniform(self, group: &[Cell<u32>; GROUP]) -> bool {
        let words: [u32; GROUP] = std::array::from_fn(|lane| group[lane].get());
        match self.0 {
            Level::Baseline => words == [words[0]; GROUP],
            // SAFETY: a processor with AVX-512F has AVX2 too.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::is_uniform(words) },
        }
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    pub fn transpose(self, rows: [&[u32; 4]; GROUP]) -> [[u32; GROUP]; 4] {
        match self.0 {
            Level::Baseline => std::array::from_fn(|part| rows.map(|row| row[part])),
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::transpose(rows) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn is_uniform(words: [u32; 8]) -> bool {
        _mm256_movemask_epi8(_mm256_cmpeq_epi32(cast(words), _mm256_set1_epi32(words[0] as i32))) == -1
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn transpose(rows: [&[u32; 4]; 8]) -> [[u32; 8]; 4] {
        let pair = |lane: usize| _mm256_set_m128(cast(*rows[lane + 4]), cast(*rows[lane]));
        let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
        let (ab_xy, cd_xy) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let (ab_zw, cd_zw) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        let (x, y) = (_mm256_shuffle_ps::<0x44>(ab_xy, cd_xy), _mm256_shuffle_ps::<0xee>(ab_xy, cd_xy));
        let (z, w) = (_mm256_shuffle_ps::<0x44>(ab_zw, cd_zw), _mm256_shuffle_ps::<0xee>(ab_zw, cd_zw));
        cast([x, y, z, w])
    }
}

#[inline(never)]
fn baseline<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
#[inline(never)]
#[target_feature(enable = "avx2")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
#[inline(never)]
#[target_feature(enable = "avx512f")]
fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}
