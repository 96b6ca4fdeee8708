//! Attention, and the rotations that tell it of positions.

use tosaka_ir::{Number, Op, OpBuilder, Scalar, Value};

use super::activations::softmax;
use super::{Operator, any, one};
use crate::foreign::iota;
use crate::onnx::formula::Operand;
use crate::onnx::{Result, Results, Writer, all, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    any(
        "Attention",
        "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision",
        attention,
    )
    .note("Without `nonpad_kv_seqlen`."),
    one("RotaryEmbedding", "interleaved num_heads rotary_embedding_dim", rotate),
];

/// `[batch, heads, length, width]`, also of a tensor whose last axis has as many heads as the attribute `count` says.
fn by_head(g: &mut Writer, x: Value, count: &str) -> Result<Value> {
    let [batch, length, hidden] = g.shape(x)[..] else { return Ok(x) };
    let heads = g.size(count, 0)?;
    require(hidden.is_multiple_of(heads), "the last axis must divide into heads")?;
    g.shuffle(x, &[batch, length, heads, hidden / heads], &[0, 2, 1, 3])
}

/// Undoes [`by_head`] for a tensor `like` this one.
fn joined(g: &mut Writer, x: Value, like: Value) -> Result<Value> {
    let [batch, heads, length, width] = g.dims(x, "the result")?;
    if g.ty(like).rank() == 4 {
        return Ok(x);
    }
    g.transpose(x, &[0, 2, 1, 3]).and_then(|x| g.reshape(x, &[batch, length, heads * width]))
}

fn attention(g: &mut Writer) -> Result<Results> {
    if g.optional(6)?.is_some() {
        return Err(unsupported("'nonpad_kv_seqlen'"));
    }
    let [input, keys, values] = g.inputs()?;
    let queries = by_head(g, input, "q_num_heads")?;
    let [batch, heads, length, width] = g.dims(queries, "the queries")?;
    let [keys, values] = [(keys, 4), (values, 5)].map(|(new, past)| {
        let parts = [g.optional(past)?, Some(by_head(g, new, "kv_num_heads")?)];
        g.concat(&Vec::from_iter(parts.into_iter().flatten()), 2)
    });
    let (keys, values) = (keys?, values?);
    let ([_, shared, total, _], [.., depth]) =
        (g.dims(keys, "the keys")?, g.dims::<4>(values, "the values")?);
    require(heads.is_multiple_of(shared), "the queries' heads must divide among those of the keys")?;

    // The heads that share their keys are only more rows.
    let rows = heads / shared * length;
    let scaled = g.times(queries, g.float("scale", 1.0 / (width as f64).sqrt())?)?;
    let (scaled, columns) = (g.reshape(scaled, &[batch, shared, rows, width])?, g.transposed(keys)?);
    let scores =
        g.matmul(scaled, columns).and_then(|scores| g.reshape(scores, &[batch, heads, length, total]))?;
    let cap = g.float("softcap", 0.0)?;
    let capped = if cap > 0.0 { g.formula([scores], |[x]| (x / cap).apply(Op::Tanh) * cap)? } else { scores };
    let bias = mask(g, g.ty(scores).element, length, total)?;
    let masked = g.plus(capped, bias)?;
    let mut shares = softmax(g, masked, 3)?;
    if let Some(bias) = bias.filter(|_| g.input_count() > 3) {
        // A query that may see no key gives zeros.
        let best = g.greatest(bias, &[g.ty(bias).rank() - 1])?;
        shares =
            g.formula([shares, best], |[shares, best]| best.above(f64::NEG_INFINITY).select(shares, 0.0))?;
    }
    let result =
        g.reshape(shares, &[batch, shared, rows, total]).and_then(|shares| g.matmul(shares, values))?;
    let result =
        g.reshape(result, &[batch, heads, length, depth]).and_then(|result| joined(g, result, input))?;
    let stage = [scores, capped, masked, shares].get(g.int("qk_matmul_output_mode", 0)? as usize).copied();
    Ok(all([result, keys, values, stage.ok_or("'qk_matmul_output_mode' must be from 0 to 3")?]))
}

/// What is added to the scores of `length` queries for `total` keys.
fn mask(g: &mut Writer, element: Scalar, length: usize, total: usize) -> Result<Option<Value>> {
    let zero = g.number(element, 0.0);
    let as_bias = |g: &mut Writer, allowed| {
        g.formula([allowed, zero], |[allowed, zero]| allowed.select(zero, f64::NEG_INFINITY.beside(zero)))
    };
    let mut bias = None;
    if let Some(given) = g.optional(3)? {
        let given =
            if g.ty(given).element == Scalar::Bool { as_bias(g, given)? } else { g.cast(given, element)? };
        let shape = g.ranked(given, 1, "the mask")?;
        // From opset 24 on, a short mask hides the keys after it.
        let missing = if g.opset()? < 24 { 0 } else { total.saturating_sub(shape[shape.len() - 1]) };
        bias = Some(g.pad_axis(given, shape.len() - 1, [0, missing], Number::float(f64::NEG_INFINITY))?);
    }
    if g.flag("is_causal", false)? {
        let past = g.optional(4)?.map_or(0, |keys| g.ty(keys).shape[2]);
        let places = [iota(g, length, 0, 2)?, iota(g, total, 1, 2)?];
        let causal = g
            .formula(places, |[query, key]| (query + past as f64).at_least(key))
            .and_then(|allowed| as_bias(g, allowed))?;
        bias = Some(g.plus(causal, bias)?);
    }
    Ok(bias)
}

fn rotate(g: &mut Writer) -> Result<Value> {
    let ([input, cosines, sines], positions) = (g.inputs()?, g.optional(3)?);
    let x = by_head(g, input, "num_heads")?;
    let [batch, heads, length, width] = g.dims(x, "the input")?;
    let turned =
        if g.int("rotary_embedding_dim", 0)? == 0 { width } else { g.size("rotary_embedding_dim", 0)? };
    require(turned.is_multiple_of(2) && turned <= width, "an even part of each head must be rotated")?;
    let [cosines, sines] = [cosines, sines].map(|mut cache| {
        if let Some(positions) = positions {
            let places = g.places(positions, g.ranked(cache, 2, "a cache")?[0])?;
            cache = g.take(cache, places, 0, 0)?;
        }
        g.dims::<3>(cache, "the angles")?;
        g.slice_axis(cache, 2, 0, turned / 2).and_then(|cache| g.stack(&[cache], 1))
    });
    let (pairs, axis) =
        if g.flag("interleaved", false)? { ([turned / 2, 2], 4) } else { ([2, turned / 2], 3) };
    let pairs = g
        .slice_axis(x, 3, 0, turned)
        .and_then(|part| g.reshape(part, &[batch, heads, length, pairs[0], pairs[1]]))?;
    let operands = [g.pick(pairs, axis, 0)?, g.pick(pairs, axis, 1)?, cosines?, sines?];
    let parts = [
        g.formula(operands, |[a, b, cos, sin]| a * cos - b * sin)?,
        g.formula(operands, |[a, b, cos, sin]| a * sin + b * cos)?,
    ];
    let mut parts =
        vec![g.stack(&parts, axis).and_then(|pairs| g.reshape(pairs, &[batch, heads, length, turned]))?];
    parts.extend((turned < width).then(|| g.slice_axis(x, 3, turned, width - turned)).transpose()?);
    g.concat(&parts, 3).and_then(|result| joined(g, result, input))
}
