//! The two methods for a depthwise convolution with constant weights.

mod sliding;
mod staged;

pub use sliding::Sliding;
pub use staged::Staged;
