//! The operators that can be legalized, by topic.

use tosaka_ir::Value;

use super::{Result, Writer};

/// One builtin operator of TFLite. The manual's table is made from these.
pub struct Operator {
    /// The name of its op, without `tfl.`.
    pub name: &'static str,
    /// The element types of its main input that are supported.
    pub types: &'static str,
    /// What a user should know: its limits, and where TFLite Micro's results differ.
    pub note: &'static str,
    pub(super) lower: fn(&mut Writer) -> Result<Vec<Value>>,
}

const fn operator(
    name: &'static str,
    types: &'static str,
    note: &'static str,
    lower: fn(&mut Writer) -> Result<Vec<Value>>,
) -> Operator {
    Operator { name, types, note, lower }
}

pub fn operators() -> impl Iterator<Item = &'static Operator> {
    TOPICS.iter().copied().flatten()
}

mod activations;
mod arithmetic;
mod casts;
mod control;
mod convolution;
mod divide;
mod functions;
mod indexing;
mod layout;
mod logic;
mod matmul;
mod normalize;
mod padding;
mod pool;
mod rectifiers;
mod recurrent;
mod reduce;
mod resize;
mod shapes;
mod slicing;
mod softmax;
mod unary;
mod variables;
mod window;

const TOPICS: &[&[Operator]] = &[
    activations::OPERATORS,
    arithmetic::OPERATORS,
    casts::OPERATORS,
    control::OPERATORS,
    convolution::OPERATORS,
    divide::OPERATORS,
    functions::OPERATORS,
    indexing::OPERATORS,
    layout::OPERATORS,
    logic::OPERATORS,
    matmul::OPERATORS,
    normalize::OPERATORS,
    padding::OPERATORS,
    pool::OPERATORS,
    rectifiers::OPERATORS,
    recurrent::OPERATORS,
    reduce::OPERATORS,
    resize::OPERATORS,
    shapes::OPERATORS,
    slicing::OPERATORS,
    softmax::OPERATORS,
    variables::OPERATORS,
];
