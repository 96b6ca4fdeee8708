//! An LSTM's arithmetic in floats.

use tosaka_ir::op::Axis;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, Value};

use super::activate;
use super::lstm::{Arithmetic, Gate, Lstm, clip};
use super::weights::{Weights, float_sums};
use crate::tfl::{Result, Runtime, Writer};

/// Keeps a normalization from dividing by zero.
const LEAST_VARIANCE: f64 = 1e-8;

pub(super) struct Float<'l>(pub &'l Lstm);

impl Arithmetic for Float<'_> {
    fn input_terms(&self, g: &mut Writer, rows: Value) -> Result<Value> {
        float_sums(
            g,
            rows,
            &Vec::from_iter(self.0.gates.iter().map(|gate| &gate.input)),
            self.0.biases.as_ref(),
        )
    }

    fn add_recurrent(&self, g: &mut Writer, terms: Value, hidden: Value) -> Result<Value> {
        let fed_back =
            float_sums(g, hidden, &Vec::from_iter(self.0.gates.iter().map(|gate| &gate.recurrent)), None)?;
        g.binary(Op::Add, terms, fed_back)
    }

    fn add_peephole(
        &self,
        g: &mut Writer,
        sums: Value,
        _: &Gate,
        weights: &Weights,
        cell: Value,
    ) -> Result<Value> {
        let seen = g.with_tensor(Op::MUL, cell, &weights.real())?;
        g.binary(Op::Add, sums, seen)
    }

    fn normalize(&self, g: &mut Writer, sums: Value, weights: &Weights, bias: &Tensor) -> Result<Value> {
        let mean = |g: &mut Writer, x| {
            let total = g.unary(Op::ReduceSum(Axis { axis: 1 }), x)?;
            g.with_float(Op::MUL, total, 1.0 / self.0.cells as f64)
        };
        let centred = mean(g, sums).and_then(|mean| g.binary(Op::Sub, sums, mean))?;
        let variance = g.binary(Op::MUL, centred, centred).and_then(|squares| mean(g, squares))?;
        let inverse = g.with_float(Op::Add, variance, LEAST_VARIANCE).and_then(|x| g.unary(Op::Rsqrt, x))?;
        let normal = g.binary(Op::MUL, centred, inverse)?;
        let weighted = g.with_tensor(Op::MUL, normal, &weights.real())?;
        g.with_tensor(Op::Add, weighted, bias)
    }

    fn sigmoid(&self, g: &mut Writer, sums: Value) -> Result<Value> {
        g.unary(Op::Sigmoid, sums)
    }

    fn candidate(&self, g: &mut Writer, sums: Value) -> Result<Value> {
        activate(g, sums)
    }

    fn complement(&self, g: &mut Writer, gate: Value) -> Result<Value> {
        let one = g.scalar(Scalar::F32, Number::float(1.0));
        g.binary(Op::Sub, one, gate)
    }

    fn next_cell(&self, g: &mut Writer, kept: [Value; 2], added: [Value; 2]) -> Result<Value> {
        let [kept, added] = [kept, added].map(|[gate, x]| g.binary(Op::MUL, gate, x));
        let cell = g.binary(Op::Add, kept?, added?)?;
        clipped(g, cell, "cell_clip")
    }

    fn output(&self, g: &mut Writer, gate: Value, cell: Value) -> Result<Value> {
        let squashed =
            if self.0.runtime == Runtime::Micro { g.unary(Op::Tanh, cell) } else { activate(g, cell) }?;
        let hidden = g.binary(Op::MUL, gate, squashed)?;
        let Some((weights, bias)) = &self.0.projection else { return Ok(hidden) };
        let projected = float_sums(g, hidden, &[weights], bias.as_ref())?;
        clipped(g, projected, "proj_clip")
    }
}

fn clipped(g: &mut Writer, x: Value, option: &str) -> Result<Value> {
    clip(g, option)?.map_or(Ok(x), |clip| g.limit(x, [-clip, clip]))
}
