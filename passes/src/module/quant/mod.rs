//! The passes on quantized types and the quant dialect, and the formulas behind them.

mod constants;
mod fake_quant;
mod formulas;
mod normalize;
mod signatures;
mod unsigned;

use tosaka_ir::module::Operation;

pub(crate) use constants::convert_constants;
pub use fake_quant::convert_fake_quants;
pub(crate) use normalize::normalize_types;
pub(crate) use signatures::strip_signatures;
pub(crate) use unsigned::convert_unsigned;

/// The op's name within the quant dialect, or TensorFlow's copy of it.
fn quant_name(op: &Operation) -> Option<&str> {
    op.name.strip_prefix("quant.").or_else(|| op.name.strip_prefix("quantfork."))
}
