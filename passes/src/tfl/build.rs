//! Appending checked TOSA ops. A layout op that would change nothing gives back its operand.

use tosaka_ir::op::{Axis, Category, Mul, Offsets, Pad, Reshape, Slice, Tile, Transpose};
use tosaka_ir::{Number, Op, Scalar, Shape, Tensor, TensorType, Value, check_node, evaluate, infer_shape};

use super::{Result, Writer};

/// Ops on constants of up to so many elements are computed at once, since other ops may need them as shapes.
const MAX_FOLDED: usize = 256;

/// The most operands of a concat at TOSA's level 8K.
const MAX_JOINED: usize = 64;

pub(super) const MUL: Op = Op::Mul(Mul { shift: 0 });

impl Writer<'_, '_, '_> {
    pub fn ty(&self, x: Value) -> &TensorType {
        self.site.graph().ty(x)
    }

    /// Any op, with elements of type `element`.
    pub fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Result<Value> {
        let types: Vec<_> = operands.iter().map(|&x| self.ty(x)).collect();
        let result = TensorType { shape: infer_shape(&op, &types)?, element };
        check_node(&op, &types, &result)?;
        let short =
            |&x: &Value| self.site.graph().constant(x).filter(|tensor| tensor.ty().count() <= MAX_FOLDED);
        if op.kind().category() != Category::Conversion
            && result.count() <= MAX_FOLDED
            && let Some(constants) = operands.iter().map(short).collect::<Option<Vec<_>>>()
            && let Ok(folded) = evaluate(&op, &constants, &result)
        {
            return Ok(self.constant(folded));
        }
        let location = self.site.operation().location;
        Ok(self.site.graph_mut().add(op, operands, result, location))
    }

    pub fn constant(&mut self, tensor: Tensor) -> Value {
        let location = self.site.operation().location;
        self.site.graph_mut().add_constant(tensor, location)
    }

    /// A constant of rank 0, which [`Self::binary`] broadcasts.
    pub fn scalar(&mut self, element: Scalar, number: Number) -> Value {
        self.constant(Tensor::splat(TensorType::new(&[], element), number))
    }

    /// An op that keeps the element type of its only operand.
    pub fn unary(&mut self, op: Op, x: Value) -> Result<Value> {
        self.op(op, &[x], self.ty(x).element)
    }

    /// An elementwise op that keeps the element type, and broadcasts as NumPy does.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Result<Value> {
        self.elementwise(op, &[a, b], self.ty(a).element)
    }

    /// `x`, then `op` with an integer.
    pub fn with_int(&mut self, op: Op, x: Value, value: i64) -> Result<Value> {
        let constant = self.like(x, value);
        self.binary(op, x, constant)
    }

    /// `x`, then `op` with a float.
    pub fn with_float(&mut self, op: Op, x: Value, value: f64) -> Result<Value> {
        let constant = self.scalar(self.ty(x).element, Number::float(value));
        self.binary(op, x, constant)
    }

    /// A scalar with the element type of `x`.
    pub fn like(&mut self, x: Value, value: i64) -> Value {
        let element = self.ty(x).element;
        self.scalar(element, Number::of(element, value))
    }

    pub fn subtract_from(&mut self, value: i64, x: Value) -> Result<Value> {
        let constant = self.like(x, value);
        self.binary(Op::Sub, constant, x)
    }

    /// `then` where `comparison` holds between the two that are `compared`.
    pub fn choose(
        &mut self,
        comparison: Op,
        compared: [Value; 2],
        then: Value,
        otherwise: Value,
    ) -> Result<Value> {
        let holds = self.elementwise(comparison, &compared, Scalar::Bool)?;
        self.elementwise(Op::Select, &[holds, then, otherwise], self.ty(then).element)
    }

    /// `x`, then `op` with a constant.
    pub fn with_tensor(&mut self, op: Op, x: Value, tensor: &Tensor) -> Result<Value> {
        let constant = self.constant(tensor.clone());
        self.binary(op, x, constant)
    }

    /// An elementwise op whose operands are first given one rank.
    pub fn elementwise(&mut self, op: Op, operands: &[Value], element: Scalar) -> Result<Value> {
        let rank = operands.iter().map(|&x| self.ty(x).rank()).max().unwrap_or(0);
        let operands = operands.iter().map(|&x| self.with_rank(x, rank)).collect::<Result<Vec<_>>>()?;
        self.op(op, &operands, element)
    }

    pub fn cast(&mut self, x: Value, element: Scalar) -> Result<Value> {
        if self.ty(x).element == element { Ok(x) } else { self.op(Op::Cast, &[x], element) }
    }

    /// Adds leading axes of 1.
    pub fn with_rank(&mut self, x: Value, rank: usize) -> Result<Value> {
        let shape = with_rank(&self.ty(x).shape, rank);
        self.reshape(x, &shape)
    }

    pub fn reshape(&mut self, x: Value, shape: &[usize]) -> Result<Value> {
        self.unless(self.ty(x).shape[..] == *shape, Op::Reshape(Reshape { shape: offsets(shape) }), x)
    }

    pub fn transpose(&mut self, x: Value, perms: &[usize]) -> Result<Value> {
        let keeps_order = perms.iter().copied().eq(0..self.ty(x).rank());
        self.unless(keeps_order, Op::Transpose(Transpose { perms: perms.into() }), x)
    }

    pub fn slice(&mut self, x: Value, start: &[usize], size: &[usize]) -> Result<Value> {
        let is_whole = self.ty(x).shape[..] == *size && start.iter().all(|&start| start == 0);
        self.unless(is_whole, Op::Slice(Slice { start: start.into(), size: offsets(size) }), x)
    }

    /// `count` indices of one axis, from `first` on.
    pub fn slice_axis(&mut self, x: Value, axis: usize, first: usize, count: usize) -> Result<Value> {
        let (mut start, mut size) = (Shape::from_elem(0, self.ty(x).rank()), self.ty(x).shape.clone());
        (start[axis], size[axis]) = (first, count);
        self.slice(x, &start, &size)
    }

    pub fn concat(&mut self, parts: &[Value], axis: usize) -> Result<Value> {
        match *parts {
            [] => Err("there is nothing to join".into()),
            [only] => Ok(only),
            _ if parts.len() > MAX_JOINED => {
                let groups = parts.chunks(MAX_JOINED).map(|group| self.concat(group, axis));
                let groups = groups.collect::<Result<Vec<_>>>()?;
                self.concat(&groups, axis)
            }
            [first, ..] => self.op(Op::Concat(Axis { axis }), parts, self.ty(first).element),
        }
    }

    /// `padding` is before and after for each axis.
    pub fn pad(&mut self, x: Value, padding: &[[usize; 2]], fill: Number) -> Result<Value> {
        let pad = Pad { padding: padding.as_flattened().into(), pad_const: fill };
        self.unless(pad.padding.iter().all(|&amount| amount == 0), Op::Pad(pad), x)
    }

    pub fn tile(&mut self, x: Value, multiples: &[usize]) -> Result<Value> {
        let is_once = multiples.len() == self.ty(x).rank() && multiples.iter().all(|&multiple| multiple == 1);
        self.unless(is_once, Op::Tile(Tile { multiples: offsets(multiples) }), x)
    }

    fn unless(&mut self, changes_nothing: bool, op: Op, x: Value) -> Result<Value> {
        if changes_nothing { Ok(x) } else { self.unary(op, x) }
    }
}

/// `shape` with leading axes of 1.
pub(super) fn with_rank(shape: &[usize], rank: usize) -> Shape {
    std::iter::repeat_n(1, rank.saturating_sub(shape.len())).chain(shape.iter().copied()).collect()
}

fn offsets(extents: &[usize]) -> Offsets {
    extents.iter().map(|&extent| i64::try_from(extent).unwrap_or(i64::MAX)).collect()
}
