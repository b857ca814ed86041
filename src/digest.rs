//! Hashes of files, and of the values that decide a tile.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// SHA-256.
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

    pub fn of(value: impl Serialize) -> Self {
        Self::of_bytes(&bytes(value))
    }
}

/// Quick, for the many shapes of a scene.
pub(crate) fn short_hash(value: impl Serialize) -> u64 {
    xxh3_64(&bytes(value))
}

/// postcard's format is specified, has each float's bits, and is the same on every target. It fails only for lists that do
/// not know their length.
fn bytes(value: impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(&value).unwrap_or_default()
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
