//! SHA-256, for files and for what decides a tile.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(#[serde(with = "hex")] [u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// For long arrays, which go through a quicker hash first.
    pub fn of_values<T: bytemuck::Pod>(values: &[T]) -> Self {
        Self::of_bytes(&xxh3_128(bytemuck::cast_slice(values)).to_le_bytes())
    }

    /// Of a value as `Debug` prints it, which is exact for floats.
    pub fn of(value: impl fmt::Debug) -> Self {
        Self::of_bytes(format!("{value:?}").as_bytes())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
