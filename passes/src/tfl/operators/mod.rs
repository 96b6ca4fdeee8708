//! The operators that can be legalized, by topic.

use tosaka_ir::Value;

pub(super) use slicing::OpenSlice;

use super::{Result, Writer};

/// One operator of TFLite. The manual's table is made from these.
pub struct Operator {
    /// The name of its op without `tfl.`, or else the code of a custom operator.
    pub name: &'static str,
    /// The element types of its main input that are supported.
    pub types: &'static str,
    /// What a user should know: its limits, and where TFLite Micro's results differ.
    pub note: &'static str,
    pub(super) lower: fn(&mut Writer) -> Result<Vec<Value>>,
}

impl Operator {
    pub fn is_custom(&self) -> bool {
        self.name.contains(char::is_uppercase)
    }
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
mod circular_buffer;
mod control;
mod convolution;
mod detection;
mod diagonals;
mod divide;
mod fourier;
mod functions;
mod indexing;
mod layout;
mod logic;
mod matmul;
mod mediapipe;
mod normalize;
mod padding;
mod pool;
mod ranking;
mod rectifiers;
mod recurrent;
mod reduce;
mod resize;
mod scatter;
mod shapes;
mod slicing;
mod softmax;
mod transposed;
mod unary;
mod variables;
mod window;

const TOPICS: &[&[Operator]] = &[
    activations::OPERATORS,
    arithmetic::OPERATORS,
    casts::OPERATORS,
    circular_buffer::OPERATORS,
    control::OPERATORS,
    convolution::OPERATORS,
    detection::OPERATORS,
    diagonals::OPERATORS,
    divide::OPERATORS,
    fourier::OPERATORS,
    functions::OPERATORS,
    indexing::OPERATORS,
    layout::OPERATORS,
    logic::OPERATORS,
    matmul::OPERATORS,
    mediapipe::OPERATORS,
    normalize::OPERATORS,
    padding::OPERATORS,
    pool::OPERATORS,
    ranking::OPERATORS,
    rectifiers::OPERATORS,
    recurrent::OPERATORS,
    reduce::OPERATORS,
    resize::OPERATORS,
    scatter::OPERATORS,
    shapes::OPERATORS,
    slicing::OPERATORS,
    softmax::OPERATORS,
    transposed::OPERATORS,
    variables::OPERATORS,
];
