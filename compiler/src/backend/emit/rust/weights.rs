//! The type by which a module takes its weights from a file.
//!
//! Some constants are offsets and indices, so only the very bytes that were compiled are safe to run on.

use sha2::{Digest, Sha256};

use super::put;
use crate::backend::Target;
use crate::backend::emit::alignment;
use crate::backend::emit::weights_file::WeightsFile;

pub fn define(out: &mut String, file: &WeightsFile, target: Target) {
    let (alignment, stamp, digest) = (alignment(target), file.stamp(), Sha256::digest(&file.bytes).to_vec());
    put!(
        out,
        "/// Room for the weights file, where it is read fastest: `static FILE: WeightsFile = WeightsFile(*include_bytes!(…));`
#[repr(C, align({alignment}))]
pub struct WeightsFile(pub [u8; WEIGHT_BYTES]);

/// The bytes of this compilation's weights file, wherever they lie.
#[derive(Clone, Copy)]
pub struct Weights<'a>(&'a [u8]);

impl<'a> Weights<'a> {{
    /// Reads every byte once, to know that they are the right ones. Their address must be a multiple of 8.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {{
        const DIGEST: [u8; 32] = {digest:?};
        // SAFETY: They are given out only if their hash is right.
        let weights = unsafe {{ Self::trusted(bytes)? }};
        if kernels::sha256::digest(bytes) == DIGEST {{ Ok(weights) }} else {{ Err(Error::WrongWeights) }}
    }}

    /// Checks only the size, the address, and the stamp at each end.
    ///
    /// # Safety
    ///
    /// The bytes between the stamps must be as they were written.
    pub unsafe fn trusted(bytes: &'a [u8]) -> Result<Self, Error> {{
        const STAMP: &[u8] = &{stamp:?};
        let is_whole = bytes.len() == WEIGHT_BYTES && bytes.starts_with(STAMP) && bytes.ends_with(STAMP);
        if is_whole && bytes.as_ptr().addr().is_multiple_of(8) {{ Ok(Self(bytes)) }} else {{ Err(Error::WrongWeights) }}
    }}
}}

impl core::fmt::Debug for Weights<'_> {{
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {{
        f.debug_struct(\"Weights\").finish_non_exhaustive()
    }}
}}
"
    );
}
