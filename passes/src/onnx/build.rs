//! The legalizer as an [`OpBuilder`], and the steps that many operators share.

use tosaka_ir::op::{Axis, AxisExtremum, Category, Encoding, NanMode};
use tosaka_ir::{Node, Number, Op, OpBuilder, Scalar, Shape, Tensor, TensorType, Value};

use super::{Result, Writer};

/// The most elements of a constant that an operator makes up, such as a range.
const MAX_LISTED: usize = 1 << 24;

impl OpBuilder for Writer<'_, '_, '_> {
    type Value = Value;
    type Built = Result<Value>;

    fn ty(&self, x: Value) -> &TensorType {
        self.site.ty(x)
    }

    /// Unsigned values that were computed as signed ones are moved as those, so that the changes of sign cancel.
    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Result<Value> {
        if op.kind().category() == Category::Layout
            && element.is_unsigned()
            && !matches!(op, Op::Pad(_))
            && let Some(signed) =
                operands.iter().map(|&x| self.site.before_change_of_sign(x)).collect::<Option<Vec<_>>>()
        {
            let moved = self.site.op(op, &signed, self.ty(signed[0]).element)?;
            return self.site.with_sign(moved, element);
        }
        self.site.op(op, operands, element)
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        self.site.constant(tensor)
    }
}

impl Writer<'_, '_, '_> {
    pub fn number(&mut self, element: Scalar, value: f64) -> Value {
        let number = if element.is_float() {
            Number::float(element.round(value))
        } else {
            Number::Int(element.wrap(value as i64))
        };
        self.scalar(element, number)
    }

    pub fn filled(&mut self, shape: &[usize], element: Scalar, value: i64) -> Result<Value> {
        let value = self.scalar(element, Number::of(element, value));
        self.broadcast(value, shape)
    }

    /// A constant with `element_at` each index of its elements.
    pub fn tabulate(
        &mut self,
        shape: &[usize],
        element: Scalar,
        element_at: impl Fn(usize) -> f64,
    ) -> Result<Value> {
        let count = listable(shape.iter().fold(1, |count: usize, &extent| count.saturating_mul(extent)))?;
        let number = |x: f64| if element.is_float() { Number::float(x) } else { Number::Int(x as i64) };
        Ok(self.constant(Tensor::from_numbers(
            TensorType::new(shape, element),
            (0..count).map(element_at).map(number),
        )))
    }

    /// Integers truncate. TOSA divides no floats, and the reciprocal could take a whole quotient of extents to just
    /// below itself, so constants are divided in `f64`.
    pub fn divide(&mut self, a: Value, b: Value) -> Result<Value> {
        let element = self.ty(a).element;
        let is_constant = [a, b].iter().all(|&x| self.site.graph().constant(x).is_some());
        let working = match element {
            Scalar::I64 => element,
            _ if !element.is_float() => Scalar::I32,
            _ if is_constant => Scalar::F64,
            Scalar::F16 => Scalar::F32,
            _ => element,
        };
        let (a, b) = (self.cast(a, working)?, self.cast(b, working)?);
        let quotient = if element.is_float() {
            self.unary(Op::Reciprocal, b).and_then(|inverse| self.binary(Op::MUL, a, inverse))?
        } else {
            self.binary(Op::IntDiv, a, b)?
        };
        self.cast(quotient, element)
    }

    /// In a type that TOSA computes on.
    pub fn widened(&mut self, x: Value) -> Result<Value> {
        let element = self.ty(x).element;
        if element.is_unsigned() || element == Scalar::Bool { self.cast(x, Scalar::I32) } else { Ok(x) }
    }

    /// `f16` as `f32`, for sums that it could not hold.
    pub fn in_single(&mut self, x: Value) -> Result<Value> {
        if self.ty(x).element == Scalar::F16 { self.cast(x, Scalar::F32) } else { Ok(x) }
    }

    /// Unsigned values, moved by half their range.
    pub fn signed(&mut self, x: Value) -> Result<Value> {
        self.site.with_sign(x, self.ty(x).element.signed())
    }

    /// The type of the integers that `x` was just dequantized from.
    pub fn stored_element(&self, x: Value) -> Option<Scalar> {
        let node = self.site.graph().producer(x)?;
        matches!(node.op, Op::Dequantize(_)).then(|| self.ty(node.operands[0]).element)
    }

    /// The `i32` steps from zero that `x` was just dequantized from, and their encoding, if that has one scale.
    /// Sums of those do not depend on their order, as sums of floats do.
    pub fn steps_behind(&mut self, x: Value) -> Result<Option<(Value, Encoding)>> {
        let graph = self.site.graph();
        let reshaped =
            graph.producer(x).filter(|node| matches!(node.op, Op::Reshape(_))).map(|node| node.operands[0]);
        let Some(Node { op: Op::Dequantize(encoding), operands, .. }) = graph.producer(reshaped.unwrap_or(x))
        else {
            return Ok(None);
        };
        let (stored, encoding) = (operands[0], encoding.clone());
        let Some((_, zero)) = encoding.single().filter(|_| self.ty(stored).element.bits() <= 16) else {
            return Ok(None);
        };
        let stored = self.reshape(stored, &self.shape(x))?;
        Ok(Some((self.formula([stored], |[stored]| stored.cast(Scalar::I32) - zero as f64)?, encoding)))
    }

    /// Floats round towards zero.
    pub fn convert(&mut self, mut x: Value, element: Scalar) -> Result<Value> {
        if self.ty(x).element.is_float() && !element.is_float() && element != Scalar::Bool {
            x = self.round_towards_zero(x)?;
        }
        self.cast(x, element)
    }

    pub fn plus(&mut self, x: Value, addend: Option<Value>) -> Result<Value> {
        addend.map_or(Ok(x), |addend| self.binary(Op::Add, x, addend))
    }

    pub fn times(&mut self, x: Value, factor: f64) -> Result<Value> {
        if factor == 1.0 { Ok(x) } else { self.formula([x], |[x]| x * factor) }
    }

    /// Along each of `axes`, which stay.
    pub fn reduce(&mut self, x: Value, axes: &[usize], op: fn(usize) -> Op) -> Result<Value> {
        axes.iter().rev().try_fold(x, |x, &axis| self.unary(op(axis), x))
    }

    pub fn sum(&mut self, x: Value, axes: &[usize]) -> Result<Value> {
        self.reduce(x, axes, |axis| Op::ReduceSum(Axis { axis }))
    }

    pub fn greatest(&mut self, x: Value, axes: &[usize]) -> Result<Value> {
        self.reduce(x, axes, |axis| Op::ReduceMax(AxisExtremum { axis, nan_mode: NanMode::Propagate }))
    }

    pub fn least(&mut self, x: Value, axes: &[usize]) -> Result<Value> {
        self.reduce(x, axes, |axis| Op::ReduceMin(AxisExtremum { axis, nan_mode: NanMode::Propagate }))
    }

    pub fn mean(&mut self, x: Value, axes: &[usize]) -> Result<Value> {
        let sums = self.sum(x, axes)?;
        let count = self.ty(x).count() / self.ty(sums).count();
        self.formula([sums], |[sums]| sums / count as f64)
    }

    /// The other axes keep their order.
    pub fn move_axis(&mut self, x: Value, from: usize, to: usize) -> Result<Value> {
        let mut order: Shape = (0..self.ty(x).rank()).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        self.transpose(x, &order)
    }

    /// Swaps the last two axes.
    pub fn transposed(&mut self, x: Value) -> Result<Value> {
        let rank = self.ranked(x, 2, "a matrix")?.len();
        self.move_axis(x, rank - 1, rank - 2)
    }

    /// Index `index` of an axis, without that axis.
    pub fn pick(&mut self, x: Value, axis: usize, index: usize) -> Result<Value> {
        let (part, mut shape) = (self.slice_axis(x, axis, index, 1)?, self.shape(x));
        shape.remove(axis);
        self.reshape(part, &shape)
    }

    /// Joins `parts` along a new axis.
    pub fn stack(&mut self, parts: &[Value], axis: usize) -> Result<Value> {
        let mut raised = Vec::new();
        for &part in parts {
            let mut shape = self.shape(part);
            let axis = super::read::axis(axis as i64, shape.len() + 1)?;
            shape.insert(axis, 1);
            raised.push(self.reshape(part, &shape)?);
        }
        self.concat(&raised, axis)
    }

    /// Pads with a tensor of one element, which need not be constant.
    pub fn pad_with(&mut self, mut x: Value, padding: &[[usize; 2]], fill: Value) -> Result<Value> {
        let fill = self.reshape(fill, &[])?;
        if let Some(known) = self.site.known(fill).filter(|known| known.element() == self.ty(x).element) {
            return self.pad(x, padding, known.get(0));
        }
        for (axis, sides) in padding.iter().enumerate() {
            let mut parts = vec![x];
            for (side, &amount) in sides.iter().enumerate().filter(|&(_, &amount)| amount > 0) {
                let mut shape = self.shape(x);
                shape[axis] = amount;
                parts.insert(side * parts.len(), self.broadcast(fill, &shape)?);
            }
            x = self.concat(&parts, axis)?;
        }
        Ok(x)
    }

    /// The shape of `x`, which must have at least `rank` axes.
    pub fn ranked(&self, x: Value, rank: usize, what: &str) -> Result<Shape> {
        if self.ty(x).rank() < rank {
            return Err(format!("{what} must have at least {rank} axes, found {}", self.ty(x)).into());
        }
        Ok(self.shape(x))
    }

    pub fn dims<const RANK: usize>(&self, x: Value, what: &str) -> Result<[usize; RANK]> {
        Ok(self.ty(x).shape[..]
            .try_into()
            .map_err(|_| format!("{what} must have {RANK} axes, found {}", self.ty(x)))?)
    }
}

pub(super) fn listable(count: usize) -> Result<usize> {
    if count > MAX_LISTED {
        return Err(
            format!("it needs a constant of {count} elements, above the limit of {MAX_LISTED}").into()
        );
    }
    Ok(count)
}

/// The shape that both broadcast to, if they do.
pub(super) fn common_shape(a: &[usize], b: &[usize]) -> Shape {
    let [a, b] = [a, b].map(|shape| tosaka_ir::shape_with_rank(shape, a.len().max(b.len())));
    a.iter().zip(&b).map(|(&a, &b)| a.max(b)).collect()
}
