//! Products of floats by weights that have a scale for each block of a row, and stay as they are stored.

use tosaka_ir::op::Builtin;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::quantized::Scaling;
use super::{Operator, one};
use crate::onnx::read::axis;
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[one("com.microsoft.MatMulNBits", "K N accuracy_level bits block_size", packed_matmul)
    .note("2, 4 or 8 bits, without `g_idx`. At `accuracy_level` 4 the input is quantized to 8 bits, and otherwise to 16.")];

/// The `accuracy_level` at which the input may become bytes.
const BYTE_ACCURACY: i64 = 4;

#[derive(Clone)]
pub(in crate::onnx) struct Blocked {
    /// `[units, depth]` of `i4` or `i8`, filled up to whole blocks.
    weights: Tensor,
    /// The depth before that.
    depth: usize,
    /// `[units, blocks]`
    scales: Tensor,
    /// `[blocks, units]`: what the zero points add for each unit of a block's inputs, unless that is nothing.
    offsets: Option<Tensor>,
}

impl Blocked {
    /// `stored` gives a weight by its unit and its place, and `scaling` a scale and a zero point by unit and block.
    fn new(
        [units, depth, block]: [usize; 3],
        (least, greatest): (i64, i64),
        stored: impl Fn(usize, usize) -> i64,
        scaling: impl Fn(usize, usize) -> (f64, f64),
    ) -> Self {
        let (blocks, middle) = (depth.div_ceil(block), (least + greatest + 1) / 2);
        let ty = TensorType::new(
            &[units, blocks * block],
            if greatest - least < 16 { Scalar::I4 } else { Scalar::I8 },
        );
        let weight = |index: usize| match (index / ty.shape[1], index % ty.shape[1]) {
            (unit, place) if place < depth => stored(unit, place) - middle,
            _ => 0,
        };
        let floats = |shape: [usize; 2], at: &dyn Fn(usize, usize) -> f64| {
            let values = (0..shape[0] * shape[1]).map(|index| at(index / shape[1], index % shape[1]));
            Tensor::from_floats(TensorType::new(&shape, Scalar::F32), values)
        };
        let offsets = floats([blocks, units], &|block, unit| {
            let (scale, zero) = scaling(unit, block);
            scale * (middle as f64 - zero)
        });
        Self {
            weights: Tensor::from_ints(ty.clone(), (0..ty.count()).map(weight)),
            depth,
            scales: floats([units, blocks], &|unit, block| scaling(unit, block).0),
            offsets: Some(offsets).filter(|offsets| offsets.floats().any(|offset| offset != 0.0)),
        }
    }

    /// Each row of `x` becomes bytes. Unless `is_coarse`, what their rounding leaves becomes a second row of bytes.
    pub(super) fn multiply(&self, g: &mut Writer, x: Value, is_coarse: bool) -> Result<Value> {
        let (mut result, [units, blocks], padded) =
            (g.ty(x).clone(), self.scales.ty().dims(), self.weights.shape()[1]);
        if result.shape.pop() != Some(self.depth) || !result.element.is_float() {
            return Err(
                format!("the input must be floats in rows of {}, found {}", self.depth, g.ty(x)).into()
            );
        }
        let count = result.count();
        let rows = g.cast(x, Scalar::F32).and_then(|x| g.reshape(x, &[count, self.depth]))?;
        let rows = g.pad_axis(rows, 1, [0, padded - self.depth], Number::float(0.0))?;
        let scale = g.formula([rows], |[rows]| {
            rows.abs().then(|g, sizes| g.greatest(sizes, &[1])).max(1e-35) * (1.0 / 127.0)
        })?;
        let steps = g.divide(rows, scale)?;
        let mut bytes = vec![g.cast(steps, Scalar::I8)?];
        if !is_coarse {
            bytes.push(g.formula([steps, bytes[0]], |[steps, whole]| {
                ((steps - whole.cast(Scalar::F32)) * 254.0).cast(Scalar::I8)
            })?);
        }
        let operands =
            [g.concat(&bytes, 0)?, g.constant(self.weights.clone()), g.constant(self.scales.clone())];
        let ty = TensorType::new(&[bytes.len() * count, units], Scalar::F32);
        let mut sums = g.site.node(Builtin::BlockwiseMatmul.op(), &operands, &[ty])?[0];
        if !is_coarse {
            let parts = [g.slice_axis(sums, 0, 0, count)?, g.slice_axis(sums, 0, count, count)?];
            sums = g.formula(parts, |[whole, rest]| whole + rest * (1.0 / 254.0))?;
        }
        sums = g.binary(Op::MUL, sums, scale)?;
        if let Some(offsets) = &self.offsets {
            let totals =
                g.reshape(rows, &[count, blocks, padded / blocks]).and_then(|parts| g.sum(parts, &[2]))?;
            let (totals, offsets) = (g.reshape(totals, &[count, blocks])?, g.constant(offsets.clone()));
            sums = g.matmul(totals, offsets).and_then(|added| g.binary(Op::Add, sums, added))?;
        }
        result.shape.push(units);
        g.reshape(sums, &result.shape).and_then(|sums| g.cast(sums, result.element))
    }
}

impl Writer<'_, '_, '_> {
    pub(super) fn blocked_input(&self, index: usize) -> Option<Blocked> {
        self.blocked.borrow().get(self.site.operation().operands.get(index)?).cloned()
    }
}

/// Notes the result of this `DequantizeLinear`, if it is a constant right side of a product with blocks along the sums.
pub(super) fn remember_blocks(g: &Writer, x: Value, scaling: Scaling) {
    let blocked = || {
        let ([depth, units], block) = (g.dims(x, "").ok()?, scaling.block);
        (block > 0 && g.ty(x).element.bits() == 8 && axis(scaling.axis, 2).ok()? == 0).then_some(())?;
        let (stored, scales) = (g.site.known(x)?, g.site.known(scaling.scale)?);
        let zeros = scaling.zero.map_or(Some(None), |zero| g.site.known(zero).map(Some))?;
        let fits = |each: &Tensor| each.shape() == [depth.div_ceil(block), units];
        (fits(&scales) && zeros.as_ref().is_none_or(fits)).then_some(())?;
        let ranges = [(-8, 7), (0, 15), (-128, 127), (0, 255)];
        let range = ranges
            .into_iter()
            .find(|range| stored.ints().all(|weight| (range.0..=range.1).contains(&weight)))?;
        let of_block = |unit, block| {
            let at = |each: &Tensor| each.get(block * units + unit).to_f64();
            (at(&scales), zeros.as_ref().map_or(0.0, at))
        };
        Some(Blocked::new(
            [units, depth, block.min(depth)],
            range,
            |unit, place| stored.get(place * units + unit).to_i64(),
            of_block,
        ))
    };
    if let Some((&result, blocked)) = g.site.operation().results.first().zip(blocked()) {
        g.blocked.borrow_mut().insert(result, blocked);
    }
}

fn packed_matmul(g: &mut Writer) -> Result<Value> {
    let (depth, units, block, bits) =
        (g.size("K", 0)?, g.size("N", 0)?, g.size("block_size", 0)?, g.size("bits", 4)?);
    if g.optional(4)?.is_some() || !matches!(bits, 2 | 4 | 8) {
        return Err(unsupported("'g_idx', or a width other than 2, 4 or 8 bits,"));
    }
    let (packed, scales) = g
        .fixed(1, "the weights")?
        .zip(g.fixed(2, "the scales")?)
        .ok_or("the weights or the scales are missing")?;
    let (blocks, zeros) = (depth.div_ceil(block), g.fixed(3, "the zero points")?);
    let (row_bytes, zero_bytes) = (blocks * (block * bits).div_ceil(8), (blocks * bits).div_ceil(8));
    let fits = |each: &Tensor, per_unit: usize| units.checked_mul(per_unit) == Some(each.ty().count());
    let zeros_fit = zeros
        .as_ref()
        .is_none_or(|zeros| fits(zeros, if zeros.element().is_float() { blocks } else { zero_bytes }));
    let all_fit = block.is_multiple_of(8)
        && packed.element() == Scalar::U8
        && fits(&packed, row_bytes)
        && fits(&scales, blocks)
        && zeros_fit;
    require(all_fit, "the weights, scales and zero points do not fit K, N and the blocks")?;
    let unpack = |all: &Tensor, row: usize, place: usize| {
        all.get(row + place * bits / 8).to_i64() >> (place * bits % 8) & ((1 << bits) - 1)
    };
    let of_block = |unit: usize, block: usize| {
        let zero = match &zeros {
            Some(zeros) if zeros.element().is_float() => zeros.get(unit * blocks + block).to_f64(),
            Some(zeros) => unpack(zeros, unit * zero_bytes, block) as f64,
            None => f64::from(1 << (bits - 1)),
        };
        (scales.get(unit * blocks + block).to_f64(), zero)
    };
    let weights = Blocked::new(
        [units, depth, block],
        (0, (1 << bits) - 1),
        |unit, place| unpack(&packed, unit * row_bytes, place),
        of_block,
    );
    let (x, bias) = (g.input(0)?, g.optional(5)?);
    weights.multiply(g, x, g.int("accuracy_level", 0)? == BYTE_ACCURACY).and_then(|sums| g.plus(sums, bias))
}
