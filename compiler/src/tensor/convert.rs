//! Stores an array of any width as a model's element type, if its values fit.

use std::borrow::Cow;
use std::fmt::Display;

use tosaka_ir::{self as ir, Scalar};

use crate::Tensor;
use crate::program::signature::storage_element;

/// The bytes of `tensor` as elements of type `scalar`. Both must be floats, or neither.
pub(crate) fn convert(tensor: &Tensor, scalar: Scalar) -> Result<Cow<'_, [u8]>, String> {
    if tensor.ty().element == storage_element(scalar) && scalar.fills_its_bytes() {
        return Ok(Cow::Borrowed(tensor.as_bytes()));
    }
    if scalar.is_float() { round_floats(tensor, scalar) } else { fit_integers(tensor, scalar) }
        .map(Cow::Owned)
}

fn fit_integers(tensor: &Tensor, scalar: Scalar) -> Result<Vec<u8>, String> {
    let (least, greatest) = (i128::from(scalar.min_int()), i128::from(scalar.max_int()));
    let mut bytes = Vec::new();
    for (position, element) in tensor.elements().enumerate() {
        let value = tensor.ty().element.to_integer(element);
        if !(least..=greatest).contains(&value) {
            let held = holds(tensor, position, value);
            return Err(format!("{held}, but {scalar} ranges from {least} to {greatest}"));
        }
        bytes.extend(&value.to_le_bytes()[..scalar.bytes()]);
    }
    Ok(bytes)
}

/// A float fits unless rounding makes it infinite.
fn round_floats(tensor: &Tensor, scalar: Scalar) -> Result<Vec<u8>, String> {
    let values = || tensor.elements().map(|element| tensor.ty().element.to_f64(element));
    let ty = ir::TensorType::new(&tensor.ty().shape, scalar);
    let bytes = ir::Tensor::from_numbers(ty, values().map(ir::Number::float)).to_bytes();
    let rounded = bytes.chunks_exact(scalar.bytes()).map(|element| storage_element(scalar).to_f64(element));
    match values()
        .zip(rounded)
        .enumerate()
        .find(|(_, (value, rounded))| value.is_finite() && !rounded.is_finite())
    {
        Some((position, (value, _))) => {
            Err(format!("{}, which is too large for {scalar}", holds(tensor, position, format!("{value:?}"))))
        }
        None => Ok(bytes),
    }
}

/// Names an element by its index, as NumPy would.
pub(crate) fn holds(tensor: &Tensor, mut position: usize, value: impl Display) -> String {
    let mut index = tensor.ty().shape.clone();
    for axis in index.iter_mut().rev() {
        (position, *axis) = (position / *axis, position % *axis);
    }
    format!("holds {value} at {index:?}")
}
