//! Products of matrices.

use tosaka_ir::op::RoundingMode;
use tosaka_ir::{OpBuilder, Scalar, Shape, Value, shape_with_rank};

use super::window::expect_rank;
use super::{Operator, operator};
use crate::tfl::dynamic_range::{ASYMMETRIC, Scaled};
use crate::tfl::quantized::UNBOUNDED;
use crate::tfl::sums::{Product, Term, factors};
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "batch_matmul",
        "f32 i8 i16 hybrid",
        "Each column of the right side may have its own scale. LiteRT's hybrid kernel mixes up the rows' scales under several axes of batches, which is not copied. TFLite Micro multiplies the scales in `f32`.",
        batch_matmul,
    ),
    operator(
        "fully_connected",
        "f32 i8 u8 i16 hybrid",
        "LiteRT scales the sums in `f64` and rounds once, TFLite Micro in fixed point. Shuffled and 16-bit weights are refused. \
         For an `i16` result LiteRT misreads `i8` as `u8`, which is not copied.",
        fully_connected,
    ),
];

fn fully_connected(g: &mut Writer) -> Result<Vec<Value>> {
    if g.word("weights_format", Some("DEFAULT"))? != "DEFAULT" {
        return Err("shuffled weights are not supported".into());
    }
    let (input, bias) = (g.input(0)?, g.optional_input(2)?);
    if let Some(weights) = g.blockwise_weights(1)? {
        let (rows, shape) = rows_and_result(g, input.value, weights.values)?;
        let sums = g.blockwise_product(rows, &weights)?;
        let result = g.finish_floats(sums, bias.map(|bias| bias.value))?;
        return Ok(vec![g.reshape(result, &shape)?]);
    }
    let weights = g.input(1)?;
    if weights.is_hybrid_with(&input) {
        let ((rows, shape), weights) =
            (rows_and_result(g, input.value, weights.value)?, g.scaled_weights(&weights)?);
        let sums = g.hybrid_product(rows, &weights, g.flag(ASYMMETRIC)?)?;
        let result = g.finish_floats(sums, bias.map(|bias| bias.value))?;
        return Ok(vec![g.reshape(result, &shape)?]);
    }
    let (x, kernel) = (g.term(&input)?, g.weight_term(&weights, input.ty.element)?);
    let (value, shape) = rows_and_result(g, x.value, kernel.value)?;
    let x = Term { value, ..x };
    let (output, bounds) = (g.output(0)?, g.activation()?);
    let is_narrow = g.sums_in_32_bits(bias.as_ref())?;
    let sums = g.dense_sums(x, kernel, bias.map(|bias| bias.value))?;
    let result = if input.ty.element.is_float() {
        g.limit(sums, bounds)?
    } else if g.runtime == Runtime::LiteRt {
        let factors = factors(&input, &weights, Some(0), &output, Product::F64)?;
        g.store_nearest(sums, &factors, &output, bounds)?
    } else {
        let is_per_channel = weights.encoding.as_ref().is_some_and(|encoding| encoding.axis().is_some());
        let product = if is_per_channel { Product::F64 } else { Product::F32 };
        let factors = factors(&input, &weights, Some(0), &output, product)?;
        let sums = if is_narrow { g.narrow_sums(sums)? } else { sums };
        g.store_scaled(sums.into(), &factors, &output, bounds, RoundingMode::Double)?
    };
    Ok(vec![g.reshape(result, &shape)?])
}

/// The input of a fully connected layer as a matrix, and the shape of the result.
fn rows_and_result(g: &mut Writer, x: Value, weights: Value) -> Result<(Value, Vec<usize>)> {
    let (input, weights) = (g.ty(x).clone(), g.ty(weights));
    expect_rank(&weights.shape, 2, "the weights")?;
    let [units, depth] = weights.dims();
    let rows = input.count() / depth;
    let (shape, fits) = match input.shape.split_last() {
        Some((&last, others)) if g.flag("keep_num_dims")? => ([others, &[units]].concat(), last == depth),
        _ => (vec![rows, units], input.count() % depth == 0),
    };
    if !fits {
        return Err(format!("an input of {input} does not fit weights of {weights}").into());
    }
    Ok((g.reshape(x, &[rows, depth])?, shape))
}

fn batch_matmul(g: &mut Writer) -> Result<Vec<Value>> {
    let (left, right, output) = (g.input(0)?, g.input(1)?, g.output(0)?);
    let rank = left.ty.rank().max(right.ty.rank());
    let (a, mut b) = (g.term(&left)?, g.term(&right)?);
    let scaled = right.is_hybrid_with(&left).then(|| g.scaled_weights(&right)).transpose()?;
    if let Some(weights) = scaled.as_ref().filter(|_| right.ty.element == Scalar::U8) {
        b.value = weights.values;
    }
    let a = Term { value: matrices(g, a.value, rank, "adj_x")?, ..a };
    b.value = matrices(g, b.value, rank, "adj_y")?;
    if let Some(Scaled { scales, .. }) = scaled {
        let scales = g.constant(scales);
        let scales = matrices(g, scales, rank, "adj_y")?;
        if g.ty(scales).shape[rank - 2] > 1 {
            return Err("the weights cannot have a scale for each term of a sum".into());
        }
        let rows = g.row_scales(a.value, rank - 1, g.flag(ASYMMETRIC)?)?;
        let bytes = g.quantize_rows(a.value, rows)?;
        let (sums, shape) = batched_sums(g, bytes.into(), b.value.into())?;
        let sums = g.reshape(sums, &shape)?;
        return Ok(vec![g.real_sums(sums, rows, scales, |g| g.weight_totals(b.value, rank - 2))?]);
    }
    let is_scaled = !left.ty.element.is_float() && output.element != Scalar::I32;
    let [a, b] = [a, b].map(|x| if is_scaled { x } else { x.value.into() });
    let (mut result, shape) = batched_sums(g, a, b)?;
    if is_scaled {
        let product = if g.runtime == Runtime::Micro { Product::F32 } else { Product::F64 };
        let columns = right.ty.rank() - 1 - usize::from(g.flag("adj_y")?);
        let factors = factors(&left, &right, Some(columns), &output, product)?;
        result = g.store_scaled(result.into(), &factors, &output, UNBOUNDED, RoundingMode::Double)?;
    }
    Ok(vec![g.reshape(result, &shape)?])
}

/// The sums with one axis of batches, and the shape that they stand for.
fn batched_sums(g: &mut Writer, mut a: Term, mut b: Term) -> Result<(Value, Vec<usize>)> {
    let rank = g.ty(a.value).rank();
    let [of_a, of_b] = [a, b].map(|x| g.ty(x.value).shape.clone());
    let batches: Shape = of_a.iter().zip(&of_b).take(rank - 2).map(|(&a, &b)| a.max(b)).collect();
    let shape = [&batches[..], &[of_a[rank - 2], of_b[rank - 1]]].concat();
    if of_b[..rank - 2].iter().all(|&extent| extent == 1) {
        // One matrix serves every batch, so those are only more rows.
        a.value = g.reshape(a.value, &[1, g.ty(a.value).count() / of_a[rank - 1], of_a[rank - 1]])?;
        b.value = g.reshape(b.value, &shape_with_rank(&of_b[rank - 2..], 3))?;
    } else {
        (a.value, b.value) = (stacked(g, a.value, &batches)?, stacked(g, b.value, &batches)?);
    }
    Ok((g.matrix_sums(a, b)?, shape))
}

/// `x` with `rank` axes, transposed if the option `adjoint` is set.
fn matrices(g: &mut Writer, x: Value, rank: usize, adjoint: &str) -> Result<Value> {
    if g.ty(x).rank() < 2 {
        return Err(format!("an input must have a rank of at least 2, found {}", g.ty(x)).into());
    }
    let mut order: Shape = (0..rank).collect();
    if g.flag(adjoint)? {
        order.swap(rank - 2, rank - 1);
    }
    let x = g.with_rank(x, rank)?;
    g.transpose(x, &order)
}

/// The matrices of `x`, repeated to fill `batches`, along one axis.
fn stacked(g: &mut Writer, x: Value, batches: &[usize]) -> Result<Value> {
    let shape = g.ty(x).shape.clone();
    let (own, matrix) = shape.split_at(batches.len());
    if own.iter().zip(batches).any(|(&own, &all)| own != all && own != 1) {
        return Err(format!("the batches {own:?} do not broadcast to {batches:?}").into());
    }
    let multiples: Shape = batches.iter().zip(own).map(|(all, own)| all / own).chain([1, 1]).collect();
    let repeated = g.tile(x, &multiples)?;
    let count = g.ty(repeated).count() / (matrix[0] * matrix[1]);
    g.reshape(repeated, &[count, matrix[0], matrix[1]])
}
