//! Recurrent layers, unrolled in time.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::integer::dynamic_matmul;
use super::{Operator, any};
use crate::onnx::formula::Term;
use crate::onnx::{Result, Results, Writer, all, require, unsupported};

const NOTE: &str = "Unrolled. The activations are `Sigmoid`, `Tanh` or `Relu`.";
const OF_LSTM: &str = "activations clip direction hidden_size input_forget layout";

pub(super) const OPERATORS: &[Operator] = &[
    any("GRU", "activations clip direction hidden_size layout linear_before_reset", |g| {
        layer(g, Cell::Gru, false)
    })
    .note(NOTE),
    any("LSTM", OF_LSTM, |g| layer(g, Cell::Lstm, false)).note(NOTE),
    any("RNN", "activations clip direction hidden_size layout", |g| layer(g, Cell::Plain, false)).note(NOTE),
    any("com.microsoft.DynamicQuantizeLSTM", OF_LSTM, |g| layer(g, Cell::Lstm, true)).note(NOTE),
];

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Plain,
    Gru,
    Lstm,
}

/// `[depth, units]`, with the scale and zero point of integers.
#[derive(Clone, Copy)]
struct Weights(Value, Option<[Value; 2]>);

impl Weights {
    fn multiply(self, g: &mut Writer, x: Value) -> Result<Value> {
        match self.1 {
            Some([scale, zero]) => dynamic_matmul(g, x, self.0, scale, Some(zero)),
            None => g.matmul(x, self.0),
        }
    }
}

#[derive(Clone, Copy)]
struct Activation {
    function: fn(Term) -> Term,
    clip: f64,
}

impl Activation {
    fn of(self, x: Term) -> Term {
        (self.function)(if self.clip.is_finite() { x.clamp(-self.clip, self.clip) } else { x })
    }
}

/// One direction of a layer.
struct Direction {
    recurrence: Weights,
    /// Of the recurrence, where it cannot join that of the input.
    bias: Option<Value>,
    peepholes: Option<Value>,
    activations: Vec<Activation>,
    hidden: usize,
}

fn layer(g: &mut Writer, cell: Cell, is_quantized: bool) -> Result<Results> {
    if g.flag("input_forget", false)? {
        return Err(unsupported("'input_forget'"));
    }
    let backwards: &[bool] = match g.word("direction", "forward")? {
        "forward" => &[false],
        "reverse" => &[true],
        "bidirectional" => &[false, true],
        other => return Err(unsupported(format!("the direction {other:?}"))),
    };
    let batch_first = g.flag("layout", false)?;
    let by_time = |g: &mut Writer, x: Value, what| {
        g.dims::<3>(x, what)?;
        g.move_axis(x, batch_first.into(), 0)
    };
    let x = g.input(0).and_then(|x| by_time(g, x, "the input"))?;
    let ([length, batch, _], element) = (g.dims(x, "the input")?, g.ty(x).element);
    let lengths = g.optional(4)?.filter(|&lengths| {
        g.site.known(lengths).is_none_or(|known| known.ints().any(|own| own != length as i64))
    });
    let lengths = lengths.map(|lengths| g.reshape(lengths, &[batch, 1])).transpose()?;

    let (mut sequences, mut last_states) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (index, &is_backwards) in backwards.iter().enumerate() {
        let (direction, inputs) = Direction::read(g, cell, index, is_quantized, x)?;
        let [hidden, memory] = [5, 6].map(|input| match g.optional(input)? {
            Some(given) => by_time(g, given, "a first state").and_then(|given| g.pick(given, 0, index)),
            None => g.filled(&[batch, direction.hidden], element, 0),
        });
        let (mut state, mut outputs) = ([hidden?, memory?], Vec::new());
        for step in (0..length).map(|step| if is_backwards { length - 1 - step } else { step }) {
            let input = g.pick(inputs, 0, step)?;
            let mut next = direction.step(g, cell, input, state)?;
            let mut output = next[0];
            if let Some(lengths) = lengths {
                let goes_on =
                    g.formula([lengths], |[lengths]| lengths.cast(Scalar::I32).above(step as f64))?;
                output = g.formula([goes_on, output], |[goes_on, new]| goes_on.select(new, 0.0))?;
                for (new, old) in next.iter_mut().zip(state) {
                    *new = g.formula([goes_on, *new, old], |[goes_on, new, old]| goes_on.select(new, old))?;
                }
            }
            outputs.push(output);
            state = next;
        }
        if is_backwards {
            outputs.reverse();
        }
        sequences.push(g.stack(&outputs, 0)?);
        last_states.iter_mut().zip(state).for_each(|(list, last)| list.push(last));
    }
    let sequence =
        g.stack(&sequences, 1).and_then(|all| g.move_axis(all, 2, if batch_first { 0 } else { 2 }))?;
    let [hidden, memory] = last_states.map(|list| g.stack(&list, batch_first.into()));
    Ok(all([sequence, hidden?, memory?]))
}

impl Direction {
    /// Also gives what the input `x` adds to the gates, at all steps.
    fn read(g: &mut Writer, cell: Cell, index: usize, is_quantized: bool, x: Value) -> Result<(Self, Value)> {
        let own = |g: &mut Writer, input: usize, rank: usize| {
            let all = g.optional(input)?;
            all.map(|all| g.ranked(all, rank, &format!("input {input}")).and_then(|_| g.pick(all, 0, index)))
                .transpose()
        };
        let [weights, recurrence] = [(1, 8), (2, 10)].map(|(input, scale)| -> Result<_> {
            let matrix = own(g, input, 3)?.ok_or("the weights are missing")?;
            if !is_quantized {
                return Ok(Weights(g.transposed(matrix)?, None));
            }
            let (scale, zero) =
                own(g, scale, 1)?.zip(own(g, scale + 1, 1)?).ok_or("a scale or zero point is missing")?;
            Ok(Weights(matrix, Some([scale, zero])))
        });
        let (weights, recurrence) = (weights?, recurrence?);
        let (gates, defaults): (usize, &[&str]) = match cell {
            Cell::Plain => (1, &["Tanh"]),
            Cell::Gru => (3, &["Sigmoid", "Tanh"]),
            Cell::Lstm => (4, &["Sigmoid", "Tanh", "Tanh"]),
        };
        let ([hidden, units], [_, given]) =
            (g.dims(recurrence.0, "a direction's weights")?, g.dims(weights.0, "a direction's weights")?);
        require(units == gates * hidden && given == units, "the weights do not fit the hidden size")?;
        let (mut inputs, mut bias) = (weights.multiply(g, x)?, None);
        if let Some(both) = own(g, 3, 2)? {
            let both = g.reshape(both, &[2, units])?;
            let (first, second) = (g.pick(both, 0, 0)?, g.pick(both, 0, 1)?);
            bias = g.flag("linear_before_reset", false)?.then_some(second);
            let joined = g.plus(first, Some(second).filter(|_| bias.is_none()))?;
            inputs = g.binary(Op::Add, inputs, joined)?;
        }
        let peepholes = own(g, 7, 2)?.map(|all| g.reshape(all, &[3, hidden])).transpose()?;
        let (named, clip) = (g.words("activations")?, g.float("clip", f64::INFINITY)?);
        let names =
            if named.is_empty() { Some(defaults) } else { named.chunks_exact(defaults.len()).nth(index) };
        let activation = |name: &&str| {
            let function: fn(Term) -> Term = match &*name.to_lowercase() {
                "sigmoid" => |x| x.apply(Op::Sigmoid),
                "tanh" => |x| x.apply(Op::Tanh),
                "relu" => |x| x.clamp(0.0, f64::INFINITY),
                _ => return Err(unsupported(format!("the activation {name:?}"))),
            };
            Ok(Activation { function, clip })
        };
        let activations =
            names.ok_or("there are too few activations")?.iter().map(activation).collect::<Result<_>>()?;
        Ok((Self { recurrence, bias, peepholes, activations, hidden }, inputs))
    }

    /// The next hidden state and memory. Only an LSTM changes the second.
    fn step(
        &self,
        g: &mut Writer,
        cell: Cell,
        input: Value,
        [hidden, memory]: [Value; 2],
    ) -> Result<[Value; 2]> {
        let gate = self.activations[0];
        if cell == Cell::Gru {
            return Ok([self.gated_step(g, input, hidden)?, memory]);
        }
        let sums = self.recurrence.multiply(g, hidden).and_then(|sums| g.binary(Op::Add, sums, input))?;
        if cell == Cell::Plain {
            return Ok([g.formula([sums], |[sums]| gate.of(sums))?, memory]);
        }
        let peeping = |g: &mut Writer, index: usize, memory: Value| {
            let own = self.gates(g, sums, index, 1)?;
            let Some(peepholes) = self.peepholes else { return Ok(own) };
            let weight = g.pick(peepholes, 0, index)?;
            g.formula([own, weight, memory], |[own, weight, memory]| own + weight * memory)
        };
        let operands = [peeping(g, 0, memory)?, peeping(g, 2, memory)?, self.gates(g, sums, 3, 1)?, memory];
        let memory = g.formula(operands, |[admit, keep, new, old]| {
            gate.of(keep) * old + gate.of(admit) * self.activations[1].of(new)
        })?;
        let emit = peeping(g, 1, memory)?;
        Ok([
            g.formula([emit, memory], |[emit, memory]| {
                gate.of(emit) * (self.activations[2].function)(memory)
            })?,
            memory,
        ])
    }

    fn gated_step(&self, g: &mut Writer, input: Value, hidden: Value) -> Result<Value> {
        let is_reset_last = g.flag("linear_before_reset", false)?;
        let weights = if is_reset_last { self.recurrence.0 } else { self.gates(g, self.recurrence.0, 0, 2)? };
        let sums = g.matmul(hidden, weights).and_then(|sums| g.plus(sums, self.bias))?;
        let operands = [self.gates(g, input, 0, 2)?, self.gates(g, sums, 0, 2)?];
        let both = g.formula(operands, |[input, sums]| self.activations[0].of(input + sums))?;
        let (keep, reset) = (self.gates(g, both, 0, 1)?, self.gates(g, both, 1, 1)?);
        let recalled = if is_reset_last {
            self.gates(g, sums, 2, 1).and_then(|sums| g.binary(Op::MUL, reset, sums))?
        } else {
            let (kept, weights) =
                (g.binary(Op::MUL, reset, hidden)?, self.gates(g, self.recurrence.0, 2, 1)?);
            g.matmul(kept, weights)?
        };
        let operands = [self.gates(g, input, 2, 1)?, recalled, keep, hidden];
        g.formula(operands, |[input, recalled, keep, old]| {
            (1.0 - keep) * self.activations[1].of(input + recalled) + keep * old
        })
    }

    /// The columns of `count` gates.
    fn gates(&self, g: &mut Writer, x: Value, first: usize, count: usize) -> Result<Value> {
        g.slice_axis(x, 1, first * self.hidden, count * self.hidden)
    }
}
