//! PNG and JPEG files as a model's inputs.
//!
//! A [`Picture`] is first fitted to the input's shape as the model declares it, which gives the extents that are
//! open. Once there is a program, [`PixelArguments`] turn its pixels into values of the input's type.

mod picture;
mod values;

pub use picture::{Picture, Pixels};
pub use values::PixelArguments;
