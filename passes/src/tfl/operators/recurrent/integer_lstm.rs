//! An LSTM's arithmetic in integers. Sums and gates have 16 bits, held in `i32`.

use std::iter::repeat_n;

use tosaka_ir::module::{Attribute, QuantKind, Type};
use tosaka_ir::op::{Rescale, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::lstm::{Arithmetic, CELL_STATE, Gate, Lstm, OUTPUT_STATE, clip};
use super::sequence::{Order, Sequence};
use super::weights::{Weights, sums};
use super::{layer_norm, squashing};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::operators::unary::narrow;
use crate::tfl::quantized::Affine;
use crate::tfl::sigmoid::Stretch;
use crate::tfl::{Result, Runtime, Writer, math};

/// The fraction bits of what goes into a gate's function, and of what comes out.
const SUM_BITS: i64 = 12;
const GATE_BITS: i64 = 15;

/// The attributes with the scales of the gates' sums before normalization.
const SUM_TYPES: [&str; 4] = [
    "input_to_input_intermediate",
    "input_to_forget_intermediate",
    "input_to_cell_intermediate",
    "input_to_output_intermediate",
];

pub(super) struct Integer<'l> {
    lstm: &'l Lstm,
    input: Affine,
    /// Of the output gate's product, before any projection.
    hidden: Affine,
    state: Affine,
    cell_scale: f32,
    /// The fraction bits of the cell.
    cell_bits: i64,
    /// By role.
    sum_scales: [f32; 4],
    /// How many batches LiteRT takes through a step together.
    batches_at_once: usize,
}

impl<'l> Integer<'l> {
    pub fn read(g: &mut Writer, lstm: &'l Lstm, sequence: &Sequence) -> Result<Self> {
        let mut affine = |index, what| Affine::of(&g.input(index)?.encoding, what);
        let (input, state) = (affine(0, "the input")?, affine(OUTPUT_STATE, "the output state")?);
        let cell_scale = affine(CELL_STATE, "the cell state")?.scale;
        let cell_bits = -math::log2(cell_scale).round() as i64;
        let is_lite = lstm.runtime == Runtime::LiteRt;
        let least_bits = if is_lite { 9 } else { 4 };
        if !(least_bits..=15).contains(&cell_bits)
            || is_lite && (math::log2(cell_scale) + cell_bits as f32).abs() >= 1e-3
        {
            return Err(format!(
                "the cell state's scale must be a power of two from 2^-15 to 2^-{least_bits}, found {cell_scale}"
            )
            .into());
        }
        let mut sum_scales = [power_of_two(-SUM_BITS) as f32; 4];
        for gate in lstm.gates.iter().filter(|gate| gate.norm.is_some()) {
            sum_scales[gate.role as usize] = intermediate(g, SUM_TYPES[gate.role as usize])?.scale;
        }
        let hidden = if is_lite { intermediate(g, "effective_hidden_scale_intermediate")? } else { state };
        let batches_at_once = if sequence.order == Order::BatchMajor { 1 } else { sequence.batches };
        Ok(Self { lstm, input, hidden, state, cell_scale, cell_bits, sum_scales, batches_at_once })
    }

    fn is_micro(&self) -> bool {
        self.lstm.runtime == Runtime::Micro
    }

    /// Takes the products of `x` and each gate's `weights` to the scale of that gate's sums.
    fn rescale(
        &self,
        g: &mut Writer,
        sums: Value,
        x: Affine,
        weights: fn(&Gate) -> &Weights,
        to: Scalar,
    ) -> Result<Value> {
        let is_wide = g.ty(sums).element == Scalar::I48;
        let (mut multiplier, mut shift) = (Vec::new(), Vec::new());
        for gate in &self.lstm.gates {
            let (scale, sum) = (weights(gate).scale, self.sum_scales[gate.role as usize]);
            let exact = f64::from(scale) * f64::from(x.scale) / f64::from(sum);
            let factor = if self.is_micro() { exact } else { f64::from(scale * x.scale / sum) };
            let Multiplier { mantissa, exponent } = Multiplier::of(factor)?;
            let (mantissa, bits) =
                if is_wide { (((mantissa + 0x8000) >> 16).min(0x7fff), 15) } else { (mantissa, 31) };
            multiplier.extend(repeat_n(mantissa, self.lstm.cells));
            shift.extend(repeat_n(bits - exponent, self.lstm.cells));
        }
        let unit = Rescale::by(0, 0, if is_wide { RoundingMode::Single } else { RoundingMode::Double });
        let (multiplier, shift) = (multiplier.into(), shift.into());
        let rescale = Rescale { multiplier, shift, per_channel: true, scale32: !is_wide, ..unit };
        let scaled = g.op(Op::Rescale(rescale), &[sums], to)?;
        g.reshape(scaled, &[g.ty(sums).shape[0], self.lstm.gates.len() * self.lstm.cells])
    }

    /// `x` has `bits` fraction bits.
    fn tanh(&self, g: &mut Writer, x: Value, bits: i64) -> Result<Value> {
        if !self.is_micro() {
            return squashing::tanh(g, x, bits);
        }
        let stretch = Stretch { multiplier: 3 << (SUM_BITS - bits).max(0), shift: (bits - SUM_BITS).max(0) };
        g.interpolated_tanh(x, stretch).and_then(|y| g.cast(y, Scalar::I32))
    }

    /// The product of a gate and `x`, times `factor`, or for LiteRT the nearest power of two.
    fn gated(&self, g: &mut Writer, [gate, x]: [Value; 2], factor: f64) -> Result<Value> {
        let x = g.cast(x, Scalar::I32)?;
        let product = g.binary(Op::MUL, gate, x)?;
        if self.is_micro() {
            g.multiply(product, Multiplier::of(factor)?).and_then(|x| saturated(g, x))
        } else {
            g.shift_to_nearest_by(product, -libm::log2(factor).round() as i64)
        }
    }
}

impl Arithmetic for Integer<'_> {
    fn input_terms(&self, g: &mut Writer, rows: Value) -> Result<Value> {
        let sums = sums(g, rows, self.input.zero, &self.lstm.input_weights, self.lstm.biases.as_ref())?;
        self.rescale(g, sums, self.input, |gate| &gate.input, Scalar::I16)
    }

    fn add_recurrent(&self, g: &mut Writer, terms: Value, hidden: Value) -> Result<Value> {
        let sums = sums(g, hidden, self.state.zero, &self.lstm.recurrent_weights, None)?;
        let element = if self.is_micro() { Scalar::I16 } else { Scalar::I32 };
        let fed_back = self.rescale(g, sums, self.state, |gate| &gate.recurrent, element)?;
        saturating_add(g, terms, fed_back)
    }

    /// LiteRT walks over the cells as if each batch had only as many as the projection has outputs.
    fn add_peephole(
        &self,
        g: &mut Writer,
        sums: Value,
        gate: &Gate,
        weights: &Weights,
        cell: Value,
    ) -> Result<Value> {
        let (&Lstm { cells, outputs, .. }, batches) = (self.lstm, self.batches_at_once);
        if outputs > cells {
            return Err("with peepholes, a projection must not have more outputs than cells".into());
        }
        let row: Vec<i64> = weights.values.ints().take(outputs).collect();
        let walked =
            (0..batches * cells).map(|at| if at < batches * outputs { row[at % outputs] } else { 0 });
        let walked = Tensor::from_ints(TensorType::new(&[batches, cells], Scalar::I32), walked);
        let products = g.cast(cell, Scalar::I32).and_then(|cell| g.with_tensor(Op::MUL, cell, &walked))?;
        let factor =
            power_of_two(-self.cell_bits) as f32 * weights.scale / self.sum_scales[gate.role as usize];
        let seen = g.multiply(products, Multiplier::of(factor.into())?)?;
        saturating_add(g, sums, seen)
    }

    fn normalize(&self, g: &mut Writer, sums: Value, weights: &Weights, bias: &Tensor) -> Result<Value> {
        layer_norm::normalize(g, sums, weights, bias).and_then(|x| saturated(g, x))
    }

    fn sigmoid(&self, g: &mut Writer, sums: Value) -> Result<Value> {
        if !self.is_micro() {
            return squashing::sigmoid(g, sums, SUM_BITS);
        }
        g.interpolated_logistic(sums, Stretch { multiplier: 3, shift: 0 })
            .and_then(|y| g.cast(y, Scalar::I32))
    }

    fn candidate(&self, g: &mut Writer, sums: Value) -> Result<Value> {
        self.tanh(g, sums, SUM_BITS)
    }

    fn complement(&self, g: &mut Writer, gate: Value) -> Result<Value> {
        g.subtract_from(squashing::ONE, gate)
    }

    fn next_cell(&self, g: &mut Writer, kept: [Value; 2], added: [Value; 2]) -> Result<Value> {
        let kept = self.gated(g, kept, power_of_two(-GATE_BITS))?;
        let added = self.gated(g, added, power_of_two(-2 * GATE_BITS) / f64::from(self.cell_scale))?;
        let cell = saturating_add(g, kept, added).and_then(|cell| g.cast(cell, Scalar::I16))?;
        let limit = clip(g, "cell_clip")?.map(|clip| (clip / self.cell_scale) as i16);
        match limit.filter(|&limit| limit > 0 || self.is_micro()).map(i64::from) {
            Some(limit) => g.clamp(cell, (-limit, limit)),
            None => Ok(cell),
        }
    }

    fn output(&self, g: &mut Writer, gate: Value, cell: Value) -> Result<Value> {
        let squashed = g.cast(cell, Scalar::I32).and_then(|cell| self.tanh(g, cell, self.cell_bits))?;
        let (product, element) = (g.binary(Op::MUL, gate, squashed)?, self.lstm.element);
        let factor = power_of_two(-2 * GATE_BITS) / f64::from(self.hidden.scale);
        let factor = if self.is_micro() { factor } else { f64::from(factor as f32) };
        let Some((weights, bias)) = &self.lstm.projection else {
            return narrow(g, product, Multiplier::of(factor)?, self.hidden.zero, element);
        };
        // Here LiteRT takes the zero point with the other sign, which shows where the values saturate.
        let hidden = narrow(g, product, Multiplier::of(factor)?, -self.hidden.zero, element)?;
        let sums = sums(g, hidden, -self.hidden.zero, &weights.values, bias.as_ref())?;
        let factor = weights.scale * self.hidden.scale / self.state.scale;
        let projected = narrow(g, sums, Multiplier::of(factor.into())?, self.state.zero, element)?;
        let scale = Affine::of(&g.output(0)?.encoding, "the output")?.scale;
        match clip(g, "proj_clip")?.map(|clip| i64::from((clip / scale) as i8)) {
            Some(limit @ 1..) => g.clamp(projected, (-limit, limit)),
            _ => Ok(projected),
        }
    }
}

/// An intermediate is the type of an empty tensor, which is there only for its scale.
fn intermediate(g: &Writer, name: &str) -> Result<Affine> {
    if let Some(Attribute::Type(Type::Tensor(tensor))) = g.site.operation().attribute(name)
        && let Type::Quant(quant) = &tensor.element
        && let QuantKind::Uniform(uniform) = &quant.kind
        && let (&[scale], &[zero]) = (&uniform.scales[..], &uniform.zero_points[..])
    {
        return Ok(Affine { scale: scale as f32, zero });
    }
    Err(format!("'{name}' must be a type with one scale").into())
}

fn saturating_add(g: &mut Writer, a: Value, b: Value) -> Result<Value> {
    let (a, b) = (g.cast(a, Scalar::I32)?, g.cast(b, Scalar::I32)?);
    g.binary(Op::Add, a, b).and_then(|sum| saturated(g, sum))
}

fn saturated(g: &mut Writer, x: Value) -> Result<Value> {
    g.clamp(x, (i16::MIN.into(), i16::MAX.into()))
}

fn power_of_two(exponent: i64) -> f64 {
    2f64.powi(exponent as i32)
}
