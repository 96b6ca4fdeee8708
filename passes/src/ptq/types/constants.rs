//! Stores weights and other constant operands as integers.

use tosaka_ir::op::{Category, Encoding};
use tosaka_ir::{Interval, Node, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::Typer;
use crate::ptq::layer::Layer;
use crate::ptq::scales::{WEIGHT_STEPS, spanning, step_of};

const NOT_FINITE: &str = "a constant holds NaN or infinity, which no integer can stand for";

impl Typer<'_> {
    pub(super) fn weights(&mut self, node: &Node) -> Result<Value, String> {
        let layer = Layer::read(self.g.source, node);
        if !layer.weights.iter().chain(&layer.bias).all(|real| real.is_finite()) {
            return Err(NOT_FINITE.into());
        }
        let (scales, shape) = (self.scales.of_weights(&layer), &self.g.source.ty(node.operands[1]).shape);
        // MLIR has no type with scales along two axes, so these are joined until after the `dcast`.
        let (flat, axis) = match (layer.multiplier, &shape[..]) {
            (Some(2..), &[height, width, ..]) => (vec![height, width, scales.len()], 2),
            (Some(_), _) => (shape.to_vec(), 2),
            (None, _) => (shape.to_vec(), 0),
        };
        let encoding =
            Encoding::new(scales.iter().map(|&scale| (scale, 0)), Some(axis), (-WEIGHT_STEPS, WEIGHT_STEPS));
        let steps = layer
            .weights
            .iter()
            .enumerate()
            .map(|(index, &weight)| encoding.stored(index / layer.depth, weight.into()));
        let steps = layer.in_order(&steps.collect::<Vec<_>>());
        let stored = self.g.constant(Tensor::from_ints(TensorType::new(&flat, Scalar::I8), steps));
        let real = self.dequantize(stored, encoding);
        Ok(self.g.reshape(real, shape))
    }

    /// A constant factor of a contraction has 8 bits. Any other has 16, which cost nothing in a sum of 32.
    pub(super) fn operand(&mut self, node: &Node, index: usize) -> Result<Value, String> {
        let (value, category) = (node.operands[index], node.op.kind().category());
        let Some(constant) =
            self.g.source.constant(value).filter(|_| index < 2 && category != Category::Conversion)
        else {
            return Ok(self.g.twin(value));
        };
        let bounds = self.bounds_of_constant(node, index);
        let reals: Vec<f32> = constant
            .floats()
            .map(|real| if real.is_nan() { real } else { bounds.nearest(real) } as f32)
            .collect();
        if !reals.iter().all(|real| real.is_finite()) {
            return Err(NOT_FINITE.into());
        }
        let (element, encoding) = if category == Category::Contraction {
            let columns =
                if matches!(node.op, Op::Matmul(_)) && index == 1 { constant.shape()[2] } else { 1 };
            let least = step_of(&reals).max(f32::MIN_POSITIVE.into()) / 65536.0;
            let step = |column| {
                step_of(&reals[column..].iter().step_by(columns).copied().collect::<Vec<_>>()).max(least)
            };
            (
                Scalar::I8,
                Encoding::new(
                    (0..columns).map(|column| (step(column), 0)),
                    Some(2),
                    (-WEIGHT_STEPS, WEIGHT_STEPS),
                ),
            )
        } else {
            let range = Interval::around(reals.iter().copied().map(f64::from)).unwrap_or(Interval::ZERO);
            (Scalar::I16, spanning(range, Scalar::I16))
        };
        let steps = reals.iter().enumerate().map(|(position, &real)| encoding.stored(position, real.into()));
        let stored = self.g.constant(Tensor::from_ints(constant.ty().with_element(element), steps));
        Ok(self.dequantize(stored, encoding))
    }

    /// Bounds beyond which an addend or a threshold changes no result. Without them a mask of -1e9 would swamp its
    /// scores.
    fn bounds_of_constant(&self, node: &Node, index: usize) -> Interval {
        let reach = |value| {
            self.scales.of(value).map_or(0.0, |(encoding, _)| encoding.reach() as f64 * encoding.channel(0).0)
        };
        let reach = match node.op {
            Op::Add | Op::Sub | Op::Equal | Op::Greater | Op::GreaterEqual => {
                1.01 * (reach(node.operands[1 - index]) + reach(node.result()))
            }
            _ => f64::INFINITY,
        };
        Interval { low: -reach, high: reach }
    }
}
