//! The microkernels of a matrix product. Which one serves follows from the form of the target's dot product.

mod across_vector;
mod broadcast;
mod by_element;
mod cursor;
mod dots;
mod dual16;
mod element_steps;
mod interface;
mod matrix_unit;
mod scalars;

use crate::backend::target::{DotForm, Product};
use across_vector::Across;
use broadcast::Broadcast;
use by_element::ByElement;
pub use dots::{Dots, Factors};
use dual16::Dual16;
pub use dual16::stack_weights;
pub use interface::{Microkernel, TileJob};
use matrix_unit::InMatrixUnit;
use scalars::Scalars;
pub use scalars::with_signed_weights;

pub fn microkernel(product: Product) -> &'static dyn Microkernel {
    match product.form {
        DotForm::Across => &Across,
        DotForm::Elements | DotForm::Blocks => &ByElement,
        DotForm::Lanes => &Broadcast,
        DotForm::Dual16 { .. } => &Dual16,
        DotForm::Scalars { .. } => &Scalars,
        DotForm::Matrices => &InMatrixUnit,
    }
}
