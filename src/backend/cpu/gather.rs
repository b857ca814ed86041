//! Loads from a buffer, at an address of each lane's own.
//!
//! Only idle lanes ask for words past the end, so they may as well get the last ones.

use std::cell::Cell;

use super::graph::Address;
use super::instructions::{load, store};
use super::simd::Simd;
use super::tape::BLOCK;

type Lanes<'a> = &'a [Cell<u32>];

pub(super) struct Gather<'a> {
    pub buffer: &'a [u32],
    pub address: Address,
    pub indices: Lanes<'a>,
}

impl Gather<'_> {
    /// Loads `N` neighbouring words for each lane, and deals them out to `N` registers.
    #[inline(never)]
    pub fn words<const N: usize>(&self, to: [Lanes<'_>; N]) {
        let Self { buffer, address, indices } = *self;
        let Some(last) = buffer.len().checked_sub(N) else { return };
        let to = to.map(|register| &register[..indices.len()]);
        for (lane, index) in indices.iter().enumerate() {
            let row = &buffer[address.word(index.get()).min(last)..][..N];
            to.iter().zip(row).for_each(|(register, &word)| register[lane].set(word));
        }
    }

    /// The same as [`Self::words`], for one word.
    #[inline(always)]
    pub fn word(&self, to: Lanes<'_>) {
        let Self { buffer, address, indices } = *self;
        let Some(last) = buffer.len().checked_sub(1) else { return };
        let last = last.try_into().unwrap_or(u32::MAX);
        for (indices, to) in indices.as_chunks::<BLOCK>().0.iter().zip(to.as_chunks::<BLOCK>().0) {
            let (indices, mut places, mut differences) = (load(indices), [0; BLOCK], 0);
            for (place, index) in places.iter_mut().zip(indices) {
                *place = (address.word(index) as u32).min(last);
                differences |= index ^ indices[0];
            }
            // Neighbouring lanes mostly share their list.
            if differences == 0 {
                store(to, [buffer[places[0] as usize]; BLOCK]);
            } else {
                to.iter().zip(places).for_each(|(to, place)| to.set(buffer[place as usize]));
            }
        }
    }

    /// The same as [`Self::words`]. Sphere lists spend half their time here, and the compiler cannot vectorise it.
    #[allow(unsafe_code)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn rows(&self, simd: Simd, to: [Lanes<'_>; 4]) {
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { self.rows_with_avx2(to) };
        }
        self.words(to);
    }

    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    #[target_feature(enable = "avx2")]
    fn rows_with_avx2(&self, to: [Lanes<'_>; 4]) {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        let Self { buffer, address, indices } = *self;
        let Some(last) = buffer.len().checked_sub(4) else { return };
        let splat = |word: u32| _mm256_set1_epi32(word as i32);
        let (stride, offset, last) =
            (splat(address.stride), splat(address.offset), splat(last.try_into().unwrap_or(u32::MAX)));
        let groups = indices.as_chunks::<8>().0;
        let (x, y, z, w) = (to[0].as_chunks().0, to[1].as_chunks().0, to[2].as_chunks().0, to[3].as_chunks().0);
        for ((((indices, x), y), z), w) in groups.iter().zip(x).zip(y).zip(z).zip(w) {
            let places =
                _mm256_min_epu32(_mm256_add_epi32(_mm256_mullo_epi32(cast(load(indices)), stride), offset), last);
            let lanes: [u32; 8] = cast(places);
            // SAFETY: no place is beyond `last`, from where there are four words.
            let row = |lane: usize| unsafe { buffer.as_ptr().add(lanes[lane] as usize).cast::<[u32; 4]>().read() };
            // The lanes of a brick's column mostly share their list.
            let parts: [[u32; 8]; 4] = if _mm256_movemask_epi8(_mm256_cmpeq_epi32(places, splat(lanes[0]))) == -1 {
                let [x, y, z, w] = row(0);
                [[x; 8], [y; 8], [z; 8], [w; 8]]
            } else {
                let pair = |lane| _mm256_set_m128(cast(row(lane + 4)), cast(row(lane)));
                let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
                let (ab_xy, cd_xy) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
                let (ab_zw, cd_zw) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
                let (x, y) = (_mm256_shuffle_ps::<0x44>(ab_xy, cd_xy), _mm256_shuffle_ps::<0xee>(ab_xy, cd_xy));
                let (z, w) = (_mm256_shuffle_ps::<0x44>(ab_zw, cd_zw), _mm256_shuffle_ps::<0xee>(ab_zw, cd_zw));
                cast([x, y, z, w])
            };
            store(x, parts[0]);
            store(y, parts[1]);
            store(z, parts[2]);
            store(w, parts[3]);
        }
    }
}
