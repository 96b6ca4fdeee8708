//! Where calibration gets its inputs.

use crate::{Tensor, TensorType};

/// Inputs like those that the model will meet.
///
/// They are read several times over, in order, on a thread of the library's, and only a few are held at once.
///
/// A `Vec<Tensor>` is such a source, if it has for each input the samples stacked along the first axis.
pub trait Samples: Send {
    /// How many there are.
    fn count(&self) -> usize;

    /// A tensor for each input of the model. It has the input's shape, or is one row of it: without the first axis,
    /// or with 1 for that extent.
    fn read(&mut self, index: usize) -> Result<Vec<Tensor>, Box<dyn std::error::Error + Send + Sync>>;

    /// What messages call a sample.
    fn name(&self, index: usize) -> String {
        format!("sample {index}")
    }
}

impl Samples for Vec<Tensor> {
    fn count(&self) -> usize {
        self.iter().map(|stack| stack.ty().shape.first().copied().unwrap_or(0)).max().unwrap_or(0)
    }

    fn read(&mut self, index: usize) -> Result<Vec<Tensor>, Box<dyn std::error::Error + Send + Sync>> {
        let row = |(input, stack): (usize, &Tensor)| match &stack.ty().shape[..] {
            [count, shape @ ..] if index < *count => {
                let bytes = stack.as_bytes().len() / count;
                let ty = TensorType::new(stack.ty().element, shape);
                Ok(Tensor::from_bytes(ty, stack.as_bytes()[index * bytes..][..bytes].to_vec())?)
            }
            _ => Err(format!("the stack for input {input} ends before it").into()),
        };
        self.iter().enumerate().map(row).collect()
    }
}
