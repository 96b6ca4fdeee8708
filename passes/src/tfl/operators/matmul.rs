//! Products of matrices.

use tosaka_ir::op::RoundingMode;
use tosaka_ir::{OpBuilder, Scalar, Shape, Value, shape_with_rank};

use super::window::expect_rank;
use super::{Operator, operator};
use crate::tfl::quantized::UNBOUNDED;
use crate::tfl::sums::{Product, Term, factors};
use crate::tfl::{Operand, Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("batch_matmul", "f32 i8 i16", "TFLite Micro multiplies the scales in `f32`.", batch_matmul),
    operator(
        "fully_connected",
        "f32 i8 u8 i16",
        "LiteRT scales the sums in `f64` and rounds once, TFLite Micro in fixed point. Shuffled and 16-bit weights are refused. \
         For an `i16` result LiteRT misreads `i8` as `u8`, which is not copied.",
        fully_connected,
    ),
];

fn fully_connected(g: &mut Writer) -> Result<Vec<Value>> {
    g.refuse_hybrid(0, 1)?;
    if g.word("weights_format", Some("DEFAULT"))? != "DEFAULT" {
        return Err("shuffled weights are not supported".into());
    }
    let (input, weights, bias) = (g.input(0)?, g.input(1)?, g.optional_input(2)?);
    expect_rank(&weights.ty.shape, 2, "the weights")?;
    let [units, depth] = weights.ty.dims();
    let rows = input.ty.count() / depth;
    let (shape, fits) = match input.ty.shape.split_last() {
        Some((&last, others)) if g.flag("keep_num_dims")? => ([others, &[units]].concat(), last == depth),
        _ => (vec![rows, units], input.ty.count() % depth == 0),
    };
    if !fits {
        return Err(format!("an input of {} does not fit weights of {}", input.ty, weights.ty).into());
    }
    let (mut x, kernel) = (g.term(&input)?, g.term(&weights)?);
    x.value = g.reshape(x.value, &[rows, depth])?;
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

fn batch_matmul(g: &mut Writer) -> Result<Vec<Value>> {
    g.refuse_hybrid(0, 1)?;
    let (left, right, output) = (g.input(0)?, g.input(1)?, g.output(0)?);
    let rank = left.ty.rank().max(right.ty.rank());
    let (mut a, mut b) = (matrices(g, &left, rank, "adj_x")?, matrices(g, &right, rank, "adj_y")?);
    let [of_a, of_b] = [a, b].map(|x| g.ty(x.value).shape.clone());
    let batches: Shape = of_a.iter().zip(&of_b).take(rank - 2).map(|(&a, &b)| a.max(b)).collect();
    let shape = [&batches[..], &[of_a[rank - 2], of_b[rank - 1]]].concat();
    if of_b[..rank - 2].iter().all(|&extent| extent == 1) {
        // One matrix serves every batch, so those are only more rows.
        a.value = g.reshape(a.value, &[1, left.ty.count() / of_a[rank - 1], of_a[rank - 1]])?;
        b.value = g.reshape(b.value, &shape_with_rank(&of_b[rank - 2..], 3))?;
    } else {
        (a.value, b.value) = (stacked(g, a.value, &batches)?, stacked(g, b.value, &batches)?);
    }
    let is_scaled = !left.ty.element.is_float() && output.element != Scalar::I32;
    if !is_scaled {
        (a.zero, b.zero) = (0, 0);
    }
    let mut result = g.matrix_sums(a, b)?;
    if is_scaled {
        let product = if g.runtime == Runtime::Micro { Product::F32 } else { Product::F64 };
        let factors = factors(&left, &right, None, &output, product)?;
        result = g.store_scaled(result.into(), &factors, &output, UNBOUNDED, RoundingMode::Double)?;
    }
    Ok(vec![g.reshape(result, &shape)?])
}

/// `x` with `rank` axes, transposed if the option `adjoint` is set.
fn matrices(g: &mut Writer, x: &Operand, rank: usize, adjoint: &str) -> Result<Term> {
    if x.ty.rank() < 2 {
        return Err(format!("an input must have a rank of at least 2, found {}", x.ty).into());
    }
    let mut order: Shape = (0..rank).collect();
    if g.flag(adjoint)? {
        order.swap(rank - 2, rank - 1);
    }
    let Term { value, zero } = g.term(x)?;
    let value = g.with_rank(value, rank)?;
    Ok(Term { value: g.transpose(value, &order)?, zero })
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
