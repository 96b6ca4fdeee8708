//! Reads handwritten digits, with no dependency and no heap.

#![no_std]

mod model {
    include!(concat!(env!("OUT_DIR"), "/model.rs"));
}

pub use model::{Arena, Error};

/// The digit in an 8x8 image, in which paper is 0 and ink is 1.
pub fn read(arena: &mut Arena, image: &[f32; 64]) -> Result<usize, Error> {
    let input = image.map(|pixel| (pixel / model::INPUT_0_SCALE + 0.5) as i32 + model::INPUT_0_ZERO_POINT);
    let mut scores: model::Output0 = [0; 10];
    model::run(arena, &input.map(|stored| stored.clamp(-128, 127) as i8), &mut scores)?;
    Ok((0..10).max_by_key(|&digit| scores[digit]).unwrap_or_default())
}
