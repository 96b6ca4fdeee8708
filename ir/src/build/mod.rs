//! One op builder for importers, passes and rewrite rules. It knows TOSA's ops, and no framework's semantics.

mod outcome;

pub use outcome::Outcome;
use outcome::attempt;

use crate::op::{Axis, Clamp, Extremum, NanMode, Offsets, Pad, Reshape, Slice, Tile, Transpose};
use crate::{Number, Op, Scalar, Shape, Tensor, TensorType};

/// The most operands of a concat at TOSA's level 8K.
pub const MAX_CONCAT_OPERANDS: usize = 64;

/// Adds ops to a graph or an e-graph, and infers their shapes.
///
/// A builder supplies [`Self::ty`], [`Self::op`] and [`Self::constant`], and gets every other method from those.
/// A cast or layout method that would change nothing returns its operand.
pub trait OpBuilder {
    type Value: Copy;
    /// A `Result` of a value, an `Option` of one, or just the value if the builder cannot fail.
    type Built: Outcome<Self::Value>;

    fn ty(&self, x: Self::Value) -> &TensorType;

    /// Any op, with elements of type `element`.
    fn op(&mut self, op: Op, operands: &[Self::Value], element: Scalar) -> Self::Built;

    fn constant(&mut self, tensor: Tensor) -> Self::Value;

    fn shape(&self, x: Self::Value) -> Shape {
        self.ty(x).shape.clone()
    }

    /// A constant of rank 0, which [`Self::binary`] broadcasts.
    fn scalar(&mut self, element: Scalar, number: Number) -> Self::Value {
        self.constant(Tensor::splat(TensorType::new(&[], element), number))
    }

    /// A constant with the element type of `x`, which [`Self::binary`] can combine with `x`.
    fn like(&mut self, x: Self::Value, value: i64) -> Self::Value {
        let element = self.ty(x).element;
        self.scalar(element, Number::of(element, value))
    }

    fn list_of(&mut self, element: Scalar, values: impl IntoIterator<Item = i64>) -> Self::Value {
        let values: Vec<_> = values.into_iter().collect();
        self.constant(Tensor::from_ints(TensorType::new(&[values.len()], element), values))
    }

    /// An op that keeps the element type of its only operand.
    fn unary(&mut self, op: Op, x: Self::Value) -> Self::Built {
        self.op(op, &[x], self.ty(x).element)
    }

    /// An elementwise op that keeps the element type, and broadcasts as NumPy does.
    fn binary(&mut self, op: Op, a: Self::Value, b: Self::Value) -> Self::Built {
        self.elementwise(op, &[a, b], self.ty(a).element)
    }

    /// An elementwise op whose operands are first given one rank.
    fn elementwise(&mut self, op: Op, operands: &[Self::Value], element: Scalar) -> Self::Built {
        let rank = operands.iter().map(|&x| self.ty(x).rank()).max().unwrap_or(0);
        let mut ranked = Vec::with_capacity(operands.len());
        for &x in operands {
            ranked.push(attempt!(self.with_rank(x, rank)));
        }
        self.op(op, &ranked, element)
    }

    /// `x`, then `op` with an integer.
    fn with_int(&mut self, op: Op, x: Self::Value, value: i64) -> Self::Built {
        let constant = self.like(x, value);
        self.binary(op, x, constant)
    }

    /// `x`, then `op` with a float.
    fn with_float(&mut self, op: Op, x: Self::Value, value: f64) -> Self::Built {
        let constant = self.scalar(self.ty(x).element, Number::float(value));
        self.binary(op, x, constant)
    }

    /// `x`, then `op` with a constant.
    fn with_tensor(&mut self, op: Op, x: Self::Value, tensor: &Tensor) -> Self::Built {
        let constant = self.constant(tensor.clone());
        self.binary(op, x, constant)
    }

    fn subtract_from(&mut self, value: i64, x: Self::Value) -> Self::Built {
        let constant = self.like(x, value);
        self.binary(Op::Sub, constant, x)
    }

    /// Selects `then` where `comparison` holds between the two `compared` values, and `otherwise` elsewhere.
    fn choose(
        &mut self,
        comparison: Op,
        compared: [Self::Value; 2],
        then: Self::Value,
        otherwise: Self::Value,
    ) -> Self::Built {
        let holds = attempt!(self.elementwise(comparison, &compared, Scalar::Bool));
        self.elementwise(Op::Select, &[holds, then, otherwise], self.ty(then).element)
    }

    /// Clamps signed integers.
    fn clamp(&mut self, x: Self::Value, (least, greatest): (i64, i64)) -> Self::Built {
        let (element, nan_mode) = (self.ty(x).element, NanMode::Propagate);
        let (least, greatest) = (least.max(element.min_int()), greatest.min(element.max_int()));
        if (least, greatest) == (element.min_int(), element.max_int()) {
            return Outcome::success(x);
        }
        if element.bits() <= 16 {
            let (min_val, max_val) = (Number::Int(least), Number::Int(greatest));
            return self.unary(Op::Clamp(Clamp { min_val, max_val, nan_mode }), x);
        }
        let raised = attempt!(self.with_int(Op::Maximum(Extremum { nan_mode }), x, least));
        self.with_int(Op::Minimum(Extremum { nan_mode }), raised, greatest)
    }

    /// TOSA has no square root, but this power is computed as one, and so is correctly rounded.
    fn square_root(&mut self, x: Self::Value) -> Self::Built {
        self.with_float(Op::Pow, x, 0.5)
    }

    fn round_towards_zero(&mut self, x: Self::Value) -> Self::Built {
        let element = self.ty(x).element;
        let zero = self.scalar(element, Number::float(0.0));
        let is_positive = attempt!(self.elementwise(Op::Greater, &[x, zero], Scalar::Bool));
        let down = attempt!(self.unary(Op::Floor, x));
        let up = attempt!(self.unary(Op::Ceil, x));
        self.op(Op::Select, &[is_positive, down, up], element)
    }

    /// To the nearest whole number, with halves away from zero. Every step is exact.
    fn round_away(&mut self, x: Self::Value) -> Self::Built {
        let whole = attempt!(self.round_towards_zero(x));
        let fraction = attempt!(self.binary(Op::Sub, x, whole));
        let twice = attempt!(self.binary(Op::Add, fraction, fraction));
        let carry = attempt!(self.round_towards_zero(twice));
        self.binary(Op::Add, whole, carry)
    }

    fn cast(&mut self, x: Self::Value, element: Scalar) -> Self::Built {
        if self.ty(x).element == element { Outcome::success(x) } else { self.op(Op::Cast, &[x], element) }
    }

    /// Adds leading axes of 1.
    fn with_rank(&mut self, x: Self::Value, rank: usize) -> Self::Built {
        let shape = shape_with_rank(&self.ty(x).shape, rank);
        self.reshape(x, &shape)
    }

    fn reshape(&mut self, x: Self::Value, shape: &[usize]) -> Self::Built {
        unless(self, self.ty(x).shape[..] == *shape, Op::Reshape(Reshape { shape: offsets(shape) }), x)
    }

    /// Lays a vector along one axis, for broadcasting.
    fn along(&mut self, vector: Self::Value, axis: usize, rank: usize) -> Self::Built {
        let mut shape = Shape::from_elem(1, rank);
        shape[axis] = self.ty(vector).count();
        self.reshape(vector, &shape)
    }

    fn transpose(&mut self, x: Self::Value, perms: &[usize]) -> Self::Built {
        let keeps_order = perms.iter().copied().eq(0..self.ty(x).rank());
        unless(self, keeps_order, Op::Transpose(Transpose { perms: perms.into() }), x)
    }

    /// A reshape, then a transpose.
    fn shuffle(&mut self, x: Self::Value, shape: &[usize], perms: &[usize]) -> Self::Built {
        let split = attempt!(self.reshape(x, shape));
        self.transpose(split, perms)
    }

    fn slice(&mut self, x: Self::Value, start: &[usize], size: &[usize]) -> Self::Built {
        let is_whole = self.ty(x).shape[..] == *size && start.iter().all(|&start| start == 0);
        unless(self, is_whole, Op::Slice(Slice { start: start.into(), size: offsets(size) }), x)
    }

    /// `count` indices of one axis, from `first` on.
    fn slice_axis(&mut self, x: Self::Value, axis: usize, first: usize, count: usize) -> Self::Built {
        let (mut start, mut size) = (Shape::from_elem(0, self.ty(x).rank()), self.ty(x).shape.clone());
        (start[axis], size[axis]) = (first, count);
        self.slice(x, &start, &size)
    }

    /// `count` indices of one axis, `step` apart. TOSA has no strided slice, so the axis is cut into blocks.
    fn slice_strided(
        &mut self,
        x: Self::Value,
        axis: usize,
        first: usize,
        step: usize,
        count: usize,
    ) -> Self::Built {
        if step == 1 || count == 1 {
            return self.slice_axis(x, axis, first, count);
        }
        let (mut shape, span, zero) = (self.shape(x), count * step, Number::of(self.ty(x).element, 0));
        let padded = attempt!(self.pad_axis(x, axis, [0, span.saturating_sub(shape[axis])], zero));
        let start = first.min(shape[axis].saturating_sub(span));
        let window = attempt!(self.slice_axis(padded, axis, start, span));
        let (outer, inner) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
        let blocks = attempt!(self.reshape(window, &[outer, count, step, inner]));
        let picked = attempt!(self.slice_axis(blocks, 2, first - start, 1));
        shape[axis] = count;
        self.reshape(picked, &shape)
    }

    /// The constant `indices` of one axis, in their order.
    fn select_indices(&mut self, x: Self::Value, axis: usize, indices: &[usize]) -> Self::Built {
        let indices = self.list_of(Scalar::I32, indices.iter().map(|&index| index as i64));
        self.take(x, indices, axis, 0)
    }

    /// A concat, or a tree of them if there are many parts, or none if there is one part.
    fn concat(&mut self, parts: &[Self::Value], axis: usize) -> Self::Built {
        match *parts {
            [] => Outcome::failure("there is nothing to join".into()),
            [only] => Outcome::success(only),
            _ if parts.len() > MAX_CONCAT_OPERANDS => {
                let mut groups = Vec::new();
                for group in parts.chunks(MAX_CONCAT_OPERANDS) {
                    groups.push(attempt!(self.concat(group, axis)));
                }
                self.concat(&groups, axis)
            }
            [first, ..] => self.op(Op::Concat(Axis { axis }), parts, self.ty(first).element),
        }
    }

    /// `padding` has the amounts before and after each axis.
    fn pad(&mut self, x: Self::Value, padding: &[[usize; 2]], fill: Number) -> Self::Built {
        let pad = Pad { padding: padding.as_flattened().into(), pad_const: fill };
        unless(self, pad.padding.iter().all(|&amount| amount == 0), Op::Pad(pad), x)
    }

    /// [`Self::pad`] with an integer, such as a zero point, converted to the element type of `x`.
    fn pad_with_int(&mut self, x: Self::Value, padding: &[[usize; 2]], fill: i64) -> Self::Built {
        self.pad(x, padding, Number::of(self.ty(x).element, fill))
    }

    fn pad_axis(&mut self, x: Self::Value, axis: usize, amounts: [usize; 2], fill: Number) -> Self::Built {
        let mut padding = vec![[0, 0]; self.ty(x).rank()];
        padding[axis] = amounts;
        self.pad(x, &padding, fill)
    }

    /// `x` with `step - 1` elements of `fill` between its own along an axis.
    fn dilate(&mut self, x: Self::Value, axis: usize, step: usize, fill: Number) -> Self::Built {
        let mut shape = self.shape(x);
        if step == 1 || shape[axis] == 1 {
            return Outcome::success(x);
        }
        let inner: usize = shape[axis + 1..].iter().product();
        let lines = attempt!(self.reshape(x, &[self.ty(x).count() / inner, 1, inner]));
        let spaced = attempt!(self.pad_axis(lines, 1, [0, step - 1], fill));
        shape[axis] *= step;
        let joined = attempt!(self.reshape(spaced, &shape));
        self.slice_axis(joined, axis, 0, shape[axis] - (step - 1))
    }

    /// `count` indices of an axis from `first` on, with zeros where `x` has none.
    fn window_of(&mut self, x: Self::Value, axis: usize, first: i64, count: usize) -> Self::Built {
        let (before, zero) = ((-first).max(0) as usize, Number::of(self.ty(x).element, 0));
        let after = (first + count as i64 - self.ty(x).shape[axis] as i64).max(0) as usize;
        let padded = attempt!(self.pad_axis(x, axis, [before, after], zero));
        self.slice_axis(padded, axis, first.max(0) as usize, count)
    }

    fn reverse(&mut self, x: Self::Value, axis: usize) -> Self::Built {
        if self.ty(x).shape[axis] == 1 {
            Outcome::success(x)
        } else {
            self.unary(Op::Reverse(Axis { axis }), x)
        }
    }

    fn reverse_axes(&mut self, mut x: Self::Value, axes: &[usize]) -> Self::Built {
        for &axis in axes {
            x = attempt!(self.reverse(x, axis));
        }
        Outcome::success(x)
    }

    fn tile(&mut self, x: Self::Value, multiples: &[usize]) -> Self::Built {
        let is_once = multiples.len() == self.ty(x).rank() && multiples.iter().all(|&multiple| multiple == 1);
        unless(self, is_once, Op::Tile(Tile { multiples: offsets(multiples) }), x)
    }

    fn broadcast(&mut self, x: Self::Value, shape: &[usize]) -> Self::Built {
        let x = attempt!(self.with_rank(x, shape.len()));
        let from = self.shape(x);
        if from.len() != shape.len() || from.iter().zip(shape).any(|(&from, &to)| from != 1 && from != to) {
            return Outcome::failure(format!("{} cannot be broadcast to {shape:?}", self.ty(x)));
        }
        self.tile(x, &from.iter().zip(shape).map(|(from, to)| to / from).collect::<Shape>())
    }

    /// Gathers along `axis`, which the axes of `indices` replace. The first `batch` axes belong to both operands.
    fn take(&mut self, x: Self::Value, indices: Self::Value, axis: usize, batch: usize) -> Self::Built {
        let (shape, picks, element) = (self.shape(x), self.shape(indices), self.ty(x).element);
        if batch > axis || picks.get(..batch) != Some(&shape[..batch]) {
            return Outcome::failure(format!(
                "{batch} batch axes do not fit {shape:?}, indices {picks:?} and axis {axis}"
            ));
        }
        let [batches, outer, inner, count]: [usize; 4] =
            [&shape[..batch], &shape[batch..axis], &shape[axis + 1..], &picks[batch..]]
                .map(|extents| extents.iter().product());
        // TOSA gathers no bools.
        let x = attempt!(self.cast(x, if element == Scalar::Bool { Scalar::I8 } else { element }));
        let rows = attempt!(swap_middle(self, x, [batches, outer, shape[axis], inner]));
        let rows = attempt!(self.reshape(rows, &[batches, shape[axis], outer * inner]));
        let indices = attempt!(self.reshape(indices, &[batches, count]));
        let picked = attempt!(self.op(Op::Gather, &[rows, indices], self.ty(x).element));
        let picked = attempt!(swap_middle(self, picked, [batches, count, outer, inner]));
        let picked =
            attempt!(self.reshape(picked, &[&shape[..axis], &picks[batch..], &shape[axis + 1..]].concat()));
        self.cast(picked, element)
    }
}

/// `shape` with leading axes of 1.
pub fn shape_with_rank(shape: &[usize], rank: usize) -> Shape {
    std::iter::repeat_n(1, rank.saturating_sub(shape.len())).chain(shape.iter().copied()).collect()
}

fn unless<B: OpBuilder + ?Sized>(g: &mut B, changes_nothing: bool, op: Op, x: B::Value) -> B::Built {
    if changes_nothing { Outcome::success(x) } else { g.unary(op, x) }
}

/// Orders the elements as if `x` had this shape and its two middle axes changed places.
fn swap_middle<B: OpBuilder + ?Sized>(g: &mut B, x: B::Value, shape: [usize; 4]) -> B::Built {
    if shape[1] == 1 || shape[2] == 1 { Outcome::success(x) } else { g.shuffle(x, &shape, &[0, 2, 1, 3]) }
}

fn offsets(extents: &[usize]) -> Offsets {
    extents.iter().map(|&extent| i64::try_from(extent).unwrap_or(i64::MAX)).collect()
}
