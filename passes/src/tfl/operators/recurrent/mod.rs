//! Layers with a state that lasts from one time step, and one call, to the next.

mod float_lstm;
mod integer_lstm;
mod layer_norm;
mod lstm;
mod sequence;
mod squashing;
mod svdf;
mod weights;

use float_lstm::Float;
use integer_lstm::Integer;
use lstm::{Arithmetic, CELL_STATE, Lstm, OUTPUT_STATE};
use sequence::Sequence;
use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, Value};
use weights::Weights;

use super::{Operator, operator};
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("lstm", "f32 i8", "The full kernel, with gates of 16 bits.", |g| lstm(g, Sequence::step)),
    operator("rnn", "f32", "", |g| rnn(g, Sequence::step)),
    operator("svdf", "f32 i8", "Only TFLite Micro runs a state of 8 bits.", svdf::lower),
    operator(
        "unidirectional_sequence_lstm",
        "f32 i8 i16",
        "TFLite Micro has other gate functions and roundings. Only it runs i16; only LiteRT runs coupled gates, \
         peepholes, projections and layer normalization.",
        |g| lstm(g, Sequence::steps),
    ),
    operator("unidirectional_sequence_rnn", "f32", "", |g| rnn(g, Sequence::steps)),
];

/// Reads the input as one time step or as several.
type ReadSequence = fn(&mut Writer) -> Result<Sequence>;

fn lstm(g: &mut Writer, read_sequence: ReadSequence) -> Result<Vec<Value>> {
    g.refuse_hybrid(0, 2)?;
    if g.word("kernel_type", Some("FULL"))? != "FULL" {
        return Err("only the full kernel is supported".into());
    }
    let sequence = read_sequence(g)?;
    let lstm = Lstm::read(g, &sequence)?;
    let (arithmetic, cell_element): (&dyn Arithmetic, _) = match lstm.element {
        Scalar::F32 => (&Float(&lstm), Scalar::F32),
        _ => (&Integer::read(g, &lstm, &sequence)?, Scalar::I16),
    };
    let states = [
        state(g, OUTPUT_STATE, TensorType::new(&[sequence.batches, lstm.outputs], lstm.element))?,
        state(g, CELL_STATE, TensorType::new(&[sequence.batches, lstm.cells], cell_element))?,
    ];
    let terms = arithmetic.input_terms(g, sequence.rows)?;
    sequence.scan(g, terms, states, |g, terms, states| lstm.step(g, arithmetic, terms, states))
}

fn rnn(g: &mut Writer, read_sequence: ReadSequence) -> Result<Vec<Value>> {
    g.refuse_hybrid(0, 1)?;
    let sequence = read_sequence(g)?;
    let units = weights::rows(g, 1)?;
    let input = Weights::read(g, 1, &[units, sequence.depth], Scalar::F32)?;
    let recurrent = Weights::read(g, 2, &[units, units], Scalar::F32)?;
    let bias = Weights::read(g, 3, &[units], Scalar::F32)?;
    let state = state(g, 4, TensorType::new(&[sequence.batches, units], Scalar::F32))?;
    let terms = weights::sums(g, sequence.rows, 0, &input.values, Some(&bias.values))?;
    sequence.scan(g, terms, [state], |g, terms, [hidden]| {
        let fed_back = weights::sums(g, hidden, 0, &recurrent.values, None)?;
        let sums = g.binary(Op::Add, terms, fed_back)?;
        Ok([activate(g, sums)?])
    })
}

/// The fused activation of floats, which in these layers may also be a tanh.
fn activate(g: &mut Writer, x: Value) -> Result<Value> {
    match g.word("fused_activation_function", Some("NONE"))? {
        "TANH" => g.unary(Op::Tanh, x),
        _ => g.limit(x, g.activation()?),
    }
}

/// A variable, seen as a tensor of another shape.
struct State {
    name: String,
    stored: TensorType,
    first: Value,
}

/// The state in input `index`, which must have as many elements as `ty`.
fn state(g: &mut Writer, index: usize, ty: TensorType) -> Result<State> {
    let name = g.state(index)?;
    let value = g.read_variable(&name);
    let stored = g.ty(value).clone();
    if stored.element != ty.element || stored.count() != ty.count() {
        return Err(format!("input {index} must be a state of {ty}, found {stored}").into());
    }
    Ok(State { name, stored, first: g.reshape(value, &ty.shape)? })
}

impl State {
    fn keep(&self, g: &mut Writer, last: Value) -> Result<()> {
        let last = g.reshape(last, &self.stored.shape)?;
        g.write_variable(&self.name, last)
    }
}
