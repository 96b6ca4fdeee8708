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
use lstm::{Arithmetic, Lstm, Places};
use sequence::Sequence;
use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, Value};
use weights::{Weights, float_sums};

use super::{Operator, operator};
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "bidirectional_sequence_lstm",
        "f32 hybrid",
        "LiteRT reads past its state if it merges outputs with batches first, which is not copied.",
        |g| {
            both_ways(g, [39, 41], |g, sequence, auxiliary, way| {
                let places = Places {
                    shift: 17 * way,
                    state: 35 + 2 * way,
                    norms: None,
                    auxiliary: Some(40 + 4 * way),
                };
                lstm(g, sequence, auxiliary, places)
            })
        },
    ),
    operator(
        "bidirectional_sequence_rnn",
        "f32 hybrid",
        "The way back takes a second input that has no weights. LiteRT does so only with time first, where its hybrid kernel repeats the whole sequence, which is not copied.",
        |g| {
            both_ways(g, [9, 10], |g, sequence, auxiliary, way| {
                rnn(g, sequence, auxiliary.map(|x| (x, 10 + way)), 4 * way)
            })
        },
    ),
    operator("lstm", "f32 i8 hybrid", "The full kernel, with gates of 16 bits.", |g| {
        Sequence::step(g).and_then(|step| Ok(vec![lstm(g, &step, None, Places::ONE_WAY)?]))
    }),
    operator("rnn", "f32 hybrid", "", |g| {
        Sequence::step(g).and_then(|step| Ok(vec![rnn(g, &step, None, 0)?]))
    }),
    operator("svdf", "f32 i8 hybrid", "Only TFLite Micro runs a state of 8 bits.", svdf::lower),
    operator(
        "unidirectional_sequence_lstm",
        "f32 i8 i16 hybrid",
        "TFLite Micro has other gate functions and roundings. Only it runs i16; only LiteRT runs coupled gates, \
         peepholes, projections and layer normalization.",
        |g| Sequence::steps(g).and_then(|steps| Ok(vec![lstm(g, &steps, None, Places::ONE_WAY)?])),
    ),
    operator("unidirectional_sequence_rnn", "f32 hybrid", "", |g| {
        Sequence::steps(g).and_then(|steps| Ok(vec![rnn(g, &steps, None, 0)?]))
    }),
];

/// Runs `layer` forwards, as way 0, and backwards. If the `second` input has `weights` of its own, both ways take
/// it as well as the first. If not, the way back takes it instead.
fn both_ways(
    g: &mut Writer,
    [second, weights]: [usize; 2],
    layer: fn(&mut Writer, &Sequence, Option<&Sequence>, usize) -> Result<Value>,
) -> Result<Vec<Value>> {
    if g.input(0)?.ty.element != Scalar::F32 {
        return Err("the input must be f32".into());
    }
    let (has_second, has_weights) =
        (g.optional_input(second)?.is_some(), g.optional_input(weights)?.is_some());
    let mut outputs = Vec::new();
    for (way, input) in [0, if has_second && !has_weights { second } else { 0 }].into_iter().enumerate() {
        let sequence = Sequence::of(g, input, way == 1)?;
        let auxiliary = has_weights.then(|| Sequence::of(g, second, way == 1)).transpose()?;
        outputs.push(layer(g, &sequence, auxiliary.as_ref(), way)?);
    }
    Ok(if g.flag("merge_outputs")? { vec![g.concat(&outputs, 2)?] } else { outputs })
}

fn lstm(g: &mut Writer, sequence: &Sequence, auxiliary: Option<&Sequence>, places: Places) -> Result<Value> {
    if g.word("kernel_type", Some("FULL"))? != "FULL" {
        return Err("only the full kernel is supported".into());
    }
    let lstm = Lstm::read(g, sequence, places)?;
    let (arithmetic, cell_element): (&dyn Arithmetic, _) = match lstm.element {
        Scalar::F32 => (&Float(&lstm), Scalar::F32),
        _ => (&Integer::read(g, &lstm, sequence)?, Scalar::I16),
    };
    let states = [
        state(g, places.state, TensorType::new(&[sequence.batches, lstm.outputs], lstm.element))?,
        state(g, places.state + 1, TensorType::new(&[sequence.batches, lstm.cells], cell_element))?,
    ];
    let mut terms = arithmetic.input_terms(g, sequence.rows)?;
    if let Some((auxiliary, first)) = auxiliary.zip(places.auxiliary) {
        let inputs: Vec<usize> = lstm.gates.iter().map(|gate| first + gate.role as usize).collect();
        terms = add_auxiliary(g, terms, auxiliary, &inputs, lstm.cells)?;
    }
    sequence.scan(g, terms, states, |g, terms, states| lstm.step(g, arithmetic, terms, states))
}

/// Its operands come `shift` later than those of a layer with one direction. A second input comes with the place of its weights.
fn rnn(
    g: &mut Writer,
    sequence: &Sequence,
    auxiliary: Option<(&Sequence, usize)>,
    shift: usize,
) -> Result<Value> {
    let units = weights::rows(g, shift + 1)?;
    let input = Weights::read(g, shift + 1, &[units, sequence.depth], Scalar::F32)?;
    let recurrent = Weights::read(g, shift + 2, &[units, units], Scalar::F32)?;
    let bias = Weights::read(g, shift + 3, &[units], Scalar::F32)?;
    let state = state(g, shift + 4, TensorType::new(&[sequence.batches, units], Scalar::F32))?;
    let mut terms = float_sums(g, sequence.rows, &[&input], Some(&bias.values))?;
    if let Some((auxiliary, weights)) = auxiliary {
        terms = add_auxiliary(g, terms, auxiliary, &[weights], units)?;
    }
    sequence.scan(g, terms, [state], |g, terms, [hidden]| {
        let fed_back = float_sums(g, hidden, &[&recurrent], None)?;
        let sums = g.binary(Op::Add, terms, fed_back)?;
        Ok([activate(g, sums)?])
    })
}

/// `terms` plus the products of `x` with the weights in these `inputs`, of so many `units` each.
fn add_auxiliary(
    g: &mut Writer,
    terms: Value,
    x: &Sequence,
    inputs: &[usize],
    units: usize,
) -> Result<Value> {
    let parts = inputs.iter().map(|&index| Weights::read(g, index, &[units, x.depth], Scalar::F32));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let more = float_sums(g, x.rows, &Vec::from_iter(&parts), None)?;
    g.binary(Op::Add, terms, more)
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
