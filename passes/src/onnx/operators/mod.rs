//! The operators that can be legalized, by topic.

mod activations;
mod arithmetic;
mod attention;
mod blocks;
mod control;
mod convolution;
mod einsum;
mod fourier;
mod functions;
mod indexing;
mod integer;
mod layout;
mod matmul;
mod normalize;
mod pool;
mod quantized;
mod recurrent;
mod reduce;
mod resize;
mod sample;
mod shapes;
mod slicing;
mod window;

pub(super) use blocks::Blocked;
use tosaka_ir::Value;

use super::{Result, Results, Writer};

/// One operator of ONNX. The manual's table is made from these.
pub struct Operator {
    /// After its domain, unless that is ONNX's own.
    pub name: &'static str,
    /// Its limits.
    pub note: &'static str,
    /// Those that it may have in any opset, with spaces between them.
    pub(super) attributes: &'static str,
    pub(super) lower: Lower,
}

#[derive(Clone, Copy)]
pub(super) enum Lower {
    One(fn(&mut Writer) -> Result<Value>),
    /// With several results, or one that may be empty.
    Any(fn(&mut Writer) -> Result<Results>),
}

const fn one(
    name: &'static str,
    attributes: &'static str,
    lower: fn(&mut Writer) -> Result<Value>,
) -> Operator {
    Operator { name, note: "", attributes, lower: Lower::One(lower) }
}

const fn any(
    name: &'static str,
    attributes: &'static str,
    lower: fn(&mut Writer) -> Result<Results>,
) -> Operator {
    Operator { name, note: "", attributes, lower: Lower::Any(lower) }
}

impl Operator {
    const fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }
}

pub fn operators() -> impl Iterator<Item = &'static Operator> {
    TOPICS.iter().copied().flatten()
}

const TOPICS: &[&[Operator]] = &[
    shapes::OPERATORS,
    arithmetic::OPERATORS,
    layout::OPERATORS,
    activations::OPERATORS,
    attention::OPERATORS,
    blocks::OPERATORS,
    control::OPERATORS,
    convolution::OPERATORS,
    einsum::OPERATORS,
    fourier::OPERATORS,
    functions::OPERATORS,
    indexing::OPERATORS,
    integer::OPERATORS,
    matmul::OPERATORS,
    normalize::OPERATORS,
    pool::OPERATORS,
    quantized::OPERATORS,
    recurrent::OPERATORS,
    reduce::OPERATORS,
    resize::OPERATORS,
    sample::OPERATORS,
    slicing::OPERATORS,
];
