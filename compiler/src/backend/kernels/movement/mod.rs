//! Copies, gathers, scatters and resizes.

pub mod copy;
pub mod indexing;
pub mod resize;
