//! Arm's M profile with no extension: eight handy registers, and products of 32 bits.

use crate::backend::target::portable::scalar::Extension;

pub struct Thumb;

impl Extension for Thumb {
    fn is_single_issue(&self) -> bool {
        true
    }
}
