//! Any elementwise function of one quantized tensor is a lookup.

use std::collections::HashMap;

use egg::Id;
use tosaka_ir::op::{Category, Encoding, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, evaluate};

use super::{Stored, Wanted, full_range};
use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

/// The most ops and constants in one function. GELU, spelled out, has under 20.
const MAX_OPS: usize = 48;
/// A 16-bit table has an entry for every so many inputs, and its results are so many times finer.
const SEGMENT: usize = 128;

pub(super) const RULES: &[Rule] = &[rule! {
    /// Elementwise ops on one quantized tensor and scalars are a table of their values.
    Lowering "quantize-table": "(qcast ?to ?real)" => |g, to: Wanted, real: Value| {
        to.encoding.single()?;
        (to.element.bits() <= 16 && !has_own_rule(g, real)).then_some(())?;
        let mut function = Function { input: None, values: HashMap::new(), fuel: MAX_OPS };
        let reals = function.sample(g, real)?;
        let x = function.input?.value;
        (g.ty(x).shape == g.result().shape).then_some(())?;
        let entries: Vec<i64> = reals.floats().map(|real| to.encoding.stored(0, real)).collect();
        match (g.ty(x).element, to.element) {
            (Scalar::I8, Scalar::I8) => look_up(g, x, &entries, Scalar::I8, Scalar::I8),
            (Scalar::I16, _) => match knots(&entries) {
                Some(knots) => interpolate(g, x, &knots, &to),
                None => gather(g, x, &entries, to.element),
            },
            _ => gather(g, x, &entries, to.element),
        }
    }
}];

/// Whether `real`, under any clamps, is one op that another rule computes as runtimes do.
fn has_own_rule(g: &Builder, mut real: Value) -> bool {
    for _ in 0..MAX_OPS {
        let Some((step, operands)) = g.definitions(real).next() else { break };
        match step.op {
            _ if Stored::behind(g, real).is_some() => return true,
            Op::Clamp(_) => real = operands[0],
            Op::Add | Op::Sub | Op::Mul(_) | Op::Negate(_) | Op::Abs => {
                return operands.iter().all(|&operand| Stored::behind(g, operand).is_some());
            }
            _ => break,
        }
    }
    false
}

/// Evaluates an expression in `f64`, at every value that its one input can store.
struct Function {
    input: Option<Stored>,
    values: HashMap<Id, Tensor>,
    fuel: usize,
}

impl Function {
    fn sample(&mut self, g: &Builder, x: Value) -> Option<Tensor> {
        if let Some(known) = self.values.get(&x.0) {
            return Some(known.clone());
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let values = match Stored::behind(g, x) {
            Some(stored) => self.leaf(g, stored)?,
            None => self.op(g, x)?,
        };
        self.values.insert(x.0, values.clone());
        Some(values)
    }

    fn leaf(&mut self, g: &Builder, x: Stored) -> Option<Tensor> {
        x.encoding.single()?;
        let reals = |stored: &[i64]| {
            let ty = TensorType::new(&[stored.len()], Scalar::F64);
            Tensor::from_floats(ty, stored.iter().map(|&stored| x.encoding.real(0, stored)))
        };
        if g.is_constant(x.value) {
            return Some(reals(&[self.sample(g, x.value)?.get(0).to_i64()]));
        }
        let element = g.ty(x.value).element;
        let is_the_input = self.input.get_or_insert_with(|| x.clone()).value == x.value;
        (is_the_input && matches!(element, Scalar::I8 | Scalar::I16))
            .then(|| reals(&(element.min_int()..=element.max_int()).collect::<Vec<_>>()))
    }

    fn op(&mut self, g: &Builder, x: Value) -> Option<Tensor> {
        let (step, operands) = g.definitions(x).next()?;
        let element = if step.result.element.is_float() { Scalar::F64 } else { step.result.element };
        match &step.op {
            Op::Const(literal) => {
                Some(Tensor::splat(TensorType::new(&[1], element), literal.values.as_splat()?))
            }
            Op::Reshape(_) if g.is_constant(x) => self.sample(g, operands[0]),
            Op::Table | Op::Rescale(_) | Op::Quantize(_) if !g.is_constant(x) => None,
            op if *op != Op::Table
                && matches!(op.kind().category(), Category::Elementwise | Category::Conversion) =>
            {
                let operands: Vec<Tensor> =
                    operands.iter().map(|&x| self.sample(g, x)).collect::<Option<_>>()?;
                let count = operands.iter().map(|operand| operand.ty().count()).max()?;
                let has_channels = matches!(op, Op::Rescale(rescale) if rescale.per_channel)
                    || matches!(op, Op::Quantize(to) if to.encoding.axis().is_some())
                    || matches!(op, Op::Dequantize(from) if from.axis().is_some());
                let ty = TensorType::new(&[count], element);
                (!has_channels).then(|| evaluate(op, &operands.iter().collect::<Vec<_>>(), &ty).ok())?
            }
            _ => None,
        }
    }
}

fn look_up(g: &mut Builder, x: Value, entries: &[i64], entry: Scalar, result: Scalar) -> Option<Value> {
    let table =
        g.constant(Tensor::from_ints(TensorType::new(&[entries.len()], entry), entries.iter().copied()));
    g.op(Op::Table, &[x, table], result)
}

/// The entries of a 16-bit table, if interpolating between them comes within a step of every one of `entries`.
fn knots(entries: &[i64]) -> Option<Vec<i64>> {
    let knots: Vec<i64> = entries.iter().step_by(SEGMENT).chain(entries.last()).copied().collect();
    let is_close = entries.chunks(SEGMENT).zip(knots.windows(2)).all(|(segment, ends)| {
        let (slope, length) = (ends[1] - ends[0], SEGMENT as i64);
        let line = (0..).map(|offset| ends[0] + (slope * offset + length / 2).div_euclid(length));
        i16::try_from(slope).is_ok()
            && segment.iter().zip(line).all(|(exact, near)| (exact - near).abs() <= 1)
    });
    is_close.then_some(knots)
}

/// The knots are stored values already, so only the bits that interpolation adds are scaled away.
fn interpolate(g: &mut Builder, x: Value, knots: &[i64], to: &Wanted) -> Option<Value> {
    let value = look_up(g, x, knots, Scalar::I16, Scalar::I32)?;
    let (least, greatest) = full_range(Scalar::I16);
    let fine = Encoding::per_tensor(1.0, 0, (least * SEGMENT as i64, greatest * SEGMENT as i64));
    let whole =
        Wanted { encoding: Encoding::per_tensor(SEGMENT as f64, 0, full_range(to.element)), ..to.clone() };
    g.requantize(&Stored { value, encoding: fine }, &whole, RoundingMode::Single)
}

/// An exact lookup, at any widths.
fn gather(g: &mut Builder, x: Value, entries: &[i64], element: Scalar) -> Option<Value> {
    let ty = g.ty(x).clone();
    let rows = Tensor::from_ints(TensorType::new(&[1, entries.len(), 1], element), entries.iter().copied());
    let first = Tensor::splat(TensorType::new(&[1, 1], Scalar::I32), Number::Int(ty.element.min_int()));
    let (rows, first, flat) = (g.constant(rows), g.constant(first), g.reshape(x, &[1, ty.count()])?);
    let wide = g.cast(flat, Scalar::I32)?;
    let indices = g.op(Op::Sub, &[wide, first], Scalar::I32)?;
    let picked = g.op(Op::Gather, &[rows, indices], element)?;
    g.reshape(picked, &ty.shape)
}
