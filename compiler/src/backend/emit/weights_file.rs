//! The file that holds a model's constants when its source does not.

use sha2::{Digest, Sha256};
use tosaka_ir::Tensor;

use super::File;

pub const MAGIC: &[u8] = b"TSKW";
/// The magic and then a hash. A file ends with its stamp too, which shows that it was written to its end.
pub const STAMP_BYTES: usize = 16;

pub struct WeightsFile {
    pub bytes: Vec<u8>,
    /// Of each constant.
    pub offsets: Vec<usize>,
}

impl WeightsFile {
    pub fn of<'t>(constants: impl IntoIterator<Item = &'t Tensor>, alignment: usize) -> Self {
        let (mut bytes, mut offsets) = (vec![0; STAMP_BYTES], Vec::new());
        let pad = |bytes: &mut Vec<u8>| bytes.resize(bytes.len().next_multiple_of(alignment), 0);
        for constant in constants {
            pad(&mut bytes);
            offsets.push(bytes.len());
            bytes.extend(constant.to_bytes());
        }
        // A multiple of the alignment, as `aligned_alloc` wants, and so that files can follow each other.
        bytes.extend([0; STAMP_BYTES]);
        pad(&mut bytes);
        let stamp = &[MAGIC, &Sha256::digest(&bytes)].concat()[..STAMP_BYTES];
        let end = bytes.len() - STAMP_BYTES;
        bytes[..STAMP_BYTES].copy_from_slice(stamp);
        bytes[end..].copy_from_slice(stamp);
        Self { bytes, offsets }
    }

    pub fn stamp(&self) -> &[u8] {
        &self.bytes[..STAMP_BYTES]
    }

    pub fn named(self, name: &str) -> File {
        (format!("{name}_weights.bin"), self.bytes)
    }
}
