//! SVDF: each filter's feature joins a memory of its latest values, and a unit weighs the memories of a few filters.

use tosaka_ir::op::Axis;
use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, Value};

use super::sequence::Sequence;
use super::weights::{self, Weights};
use super::{activate, state};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::operators::unary::narrow;
use crate::tfl::quantized::Affine;
use crate::tfl::{Result, Runtime, Writer};

const STATE: usize = 4;

pub(super) fn lower(g: &mut Writer) -> Result<Vec<Value>> {
    let Sequence { rows, batches, depth, .. } = Sequence::step(g)?;
    let ([filters, length], rank) = (weights::matrix(g, 2)?, g.int("rank", None)?);
    let rank = usize::try_from(rank).ok().filter(|&rank| rank > 0 && filters % rank == 0);
    let units = filters / rank.ok_or_else(|| format!("'rank' must divide the {filters} filters"))?;
    let element = g.ty(rows).element;
    let remembered = if element == Scalar::F32 { element } else { g.input(2)?.ty.element };
    let total = match (element, remembered) {
        (Scalar::F32, Scalar::F32) => Scalar::F32,
        (Scalar::I8, Scalar::I8 | Scalar::I16) => Scalar::I32,
        _ => return Err(format!("{element} with time weights of {remembered} is not supported").into()),
    };
    let feature = Weights::read(g, 1, &[filters, depth], element)?;
    let time = Weights::read(g, 2, &[filters, length], remembered)?;
    let bias = Weights::optional(g, 3, &[units], total)?;
    let state = state(g, STATE, TensorType::new(&[batches, filters, length], remembered))?;

    let remember = |g: &mut Writer, features| -> Result<Value> {
        let mut memory = g.reshape(features, &[batches, filters, 1])?;
        if length > 1 {
            let older = g.slice_axis(state.first, 2, 1, length - 1)?;
            memory = g.concat(&[older, memory], 2)?;
        }
        state.keep(g, memory)?;
        g.cast(memory, total)
    };
    let weigh = |g: &mut Writer, memory| {
        let gains = g.constant(time.real());
        let products = g.cast(gains, total).and_then(|gains| g.binary(Op::MUL, memory, gains))?;
        let by_unit = g.reshape(products, &[batches, units, filters / units * length])?;
        let sums = g.unary(Op::ReduceSum(Axis { axis: 2 }), by_unit)?;
        let sums = g.reshape(sums, &[batches, units])?;
        bias.as_ref().map_or(Ok(sums), |bias| g.with_tensor(Op::Add, sums, &bias.values))
    };
    if element.is_float() {
        let features = weights::float_sums(g, rows, &[&feature], None)?;
        let sums = remember(g, features).and_then(|memory| weigh(g, memory))?;
        return Ok(vec![activate(g, sums)?]);
    }

    let input = Affine::of(&g.input(0)?.encoding, "the input")?;
    let held = Affine::of(&g.input(STATE)?.encoding, "the state")?;
    let output = Affine::of(&g.output(0)?.encoding, "the output")?;
    // Only TFLite Micro has a state of 8 bits.
    let runtime = if remembered == Scalar::I8 { Runtime::Micro } else { g.runtime };
    let factor = |a: f32, b: f32, result: f32| match runtime {
        Runtime::LiteRt => Multiplier::of(f64::from(a) * f64::from(b) / f64::from(result)),
        Runtime::Micro => Multiplier::of((a * b / result).into()),
    };
    let sums = weights::sums(g, rows, input.zero, &feature.values, None)?;
    let features = narrow(g, sums, factor(input.scale, feature.scale, held.scale)?, 0, remembered)?;
    // The zero point is added after saturation, and the sum wraps.
    let moved = g.cast(features, total).and_then(|features| g.with_int(Op::Add, features, held.zero))?;
    let memory = g.cast(moved, remembered).and_then(|features| remember(g, features))?;
    let sums = g.with_int(Op::Sub, memory, held.zero).and_then(|memory| weigh(g, memory))?;
    // Neither runtime applies the activation to integers.
    Ok(vec![narrow(g, sums, factor(held.scale, time.scale, output.scale)?, output.zero, element)?])
}
