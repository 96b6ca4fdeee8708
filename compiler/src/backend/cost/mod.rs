//! What ops cost in this back end, in estimated cycles. The e-graph chooses between equal programs by them.

pub mod inputs;
pub mod peak;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpKind, Scalar, TensorType};
use tosaka_passes::{CostModel, Operand, Step};

use super::Target;
use super::formula::lane_type;
use super::target::{Isa, OneLane};

/// Calling a kernel and setting up its loops.
const KERNEL: f64 = 30.0;
/// Reading or writing the second-level cache.
const PER_BYTE: f64 = 1.0 / 32.0;
/// An iteration of a loop that has no vectors.
const SCALAR: f64 = 1.2;

pub struct TargetCosts {
    isa: &'static dyn Isa,
    without: Vec<OpKind>,
}

impl TargetCosts {
    pub fn new(target: Target, without: impl IntoIterator<Item = OpKind>) -> Self {
        Self { isa: target.isa(), without: without.into_iter().chain([OpKind::TransposeConv2d]).collect() }
    }

    /// A kernel that only moves elements, in runs or else one by one.
    pub fn copy(&self, ty: &TensorType, in_runs: bool) -> u64 {
        (KERNEL + if in_runs { 2.0 * stored(ty) } else { self.transposing(ty) }).ceil() as u64
    }

    fn cycles(&self, op: &Op, operands: &[Operand], result: &TensorType) -> f64 {
        let (input, elements) =
            (operands.first().map_or(result, |operand| operand.ty), result.count() as f64);
        let each =
            |count: usize, instructions: f64| self.per_element(input, result, instructions) * count as f64;
        let window = |kernel: &[usize]| kernel.iter().product::<usize>() as f64;
        match (op, op.kind().category()) {
            (Op::Const(_) | Op::Reshape(_) | Op::Identity, _) => 0.0,
            (_, Category::Contraction) => self.contraction(op, operands, result) + stored(result),
            // A step joins its neighbours' kernel, so only what is narrow is likely to reach memory.
            (_, Category::Elementwise) => {
                let narrow = result.element.bytes() < 4;
                each(result.count(), self.instructions(op, input)) + if narrow { stored(result) } else { 0.0 }
            }
            (Op::AvgPool2d(pool), _) => KERNEL + each(result.count(), 2.0 * window(&pool.kernel) + 12.0),
            (Op::MaxPool2d(pool), _) => KERNEL + window(&pool.kernel) * stored(result),
            (Op::ArgMax(_), _) => KERNEL + each(input.count(), 4.0) + 4.0 * elements,
            (_, Category::Reduction) => KERNEL + each(input.count(), 2.0) + stored(result),
            (Op::Resize(_), _) => KERNEL + each(result.count(), 8.0) + stored(result),
            // These are views, which a kernel reads or writes in place, if less smoothly.
            (Op::Slice(_), _) => 1.0 + stored(result) / 4.0,
            (Op::Concat(concat), _) => {
                let runs = operands.len() * result.shape[..concat.axis].iter().product::<usize>();
                1.0 + stored(result) / 4.0 + SCALAR * runs as f64
            }
            (Op::Transpose(transpose), _) if transpose.perms.last() == Some(&(result.rank() - 1)) => {
                1.0 + stored(result)
            }
            (Op::Reverse(reverse), _) if reverse.axis + 1 < result.rank() => 1.0 + stored(result),
            (Op::Transpose(_) | Op::Reverse(_), _) => KERNEL + self.transposing(result),
            _ => KERNEL + 2.0 * stored(result),
        }
    }

    /// Without storing the sums.
    fn contraction(&self, op: &Op, operands: &[Operand], result: &TensorType) -> f64 {
        let (input, weight) = (operands[0].ty, operands[1]);
        let channels = result.shape[result.rank() - 1];
        let is_matmul = matches!(op, Op::Matmul(_));
        let depth = if is_matmul { weight.ty.shape[1] } else { weight.ty.count() / channels };
        if !is_matmul && (!weight.is_constant || matches!(op, Op::Conv3d(_))) {
            return KERNEL + SCALAR * result.count() as f64 * depth as f64;
        }
        let both_wide = input.element == Scalar::I16 && weight.ty.element == Scalar::I16;
        let isa = if both_wide { &OneLane } else { self.isa_for(input, input) };
        // Bytes that lose their zero point at run time need 16 bits.
        let widened = !weight.is_constant && !input.element.is_float();
        let weight_element = if widened { Scalar::I16 } else { weight.ty.element };
        let product = isa.product(input.element, weight_element, lane_type(input.element));
        // With one vector of channels, no two dot products share an input.
        let dense =
            product.timing.dot + if channels <= isa.width() { product.timing.load / 2.0 } else { 0.0 };
        let (run, per_dot) = match op {
            // Each dot product has inputs of its own to load.
            Op::DepthwiseConv2d(_) => (weight.ty.shape[0], product.timing.dot + product.timing.load),
            Op::Conv2d(_) => (weight.ty.shape[2] * weight.ty.shape[3], dense),
            _ => (depth, dense),
        };
        let vectors = (result.count() / channels * channels.div_ceil(isa.width())) as f64;
        let dots = vectors * (depth / run * run.div_ceil(product.depth)) as f64;
        let staging = if matches!(op, Op::DepthwiseConv2d(_)) { 2.0 * product.depth as f64 } else { 2.0 };
        let packing = if weight.is_constant { 1.0 } else { 4.0 };
        KERNEL + dots * per_dot + staging * stored(input) + packing * stored(weight.ty)
    }

    /// Moving elements that are not neighbours.
    fn transposing(&self, ty: &TensorType) -> f64 {
        if self.isa.width() == 1 { SCALAR * ty.count() as f64 } else { 6.0 * stored(ty) }
    }

    /// What one vector of an elementwise op takes.
    fn instructions(&self, op: &Op, input: &TensorType) -> f64 {
        match op {
            Op::Rescale(_) => 5.0,
            Op::Table if input.element == Scalar::I8 && self.isa.width() > 1 => {
                64.0 / self.isa.width() as f64
            }
            Op::Table if input.element == Scalar::I8 => 2.0,
            Op::Table | Op::Clz => 24.0,
            Op::Mul(mul) if mul.shift > 0 => 7.0,
            Op::Cast | Op::Reciprocal | Op::Rsqrt => 5.0,
            Op::Exp | Op::Sigmoid | Op::Tanh | Op::Erf => 30.0,
            Op::IntDiv | Op::Log | Op::Pow | Op::Sin | Op::Cos => 30.0 * self.isa.width() as f64,
            Op::Clamp(_) => 1.0,
            // With the loads of its operands.
            _ => 2.5,
        }
    }

    fn per_element(&self, input: &TensorType, result: &TensorType, instructions: f64) -> f64 {
        let isa = self.isa_for(input, result);
        instructions * isa.product(Scalar::I8, Scalar::I8, Scalar::I32).timing.simple / isa.width() as f64
    }

    /// Vectors hold no 64-bit lanes, and some no floats.
    fn isa_for(&self, input: &TensorType, result: &TensorType) -> &dyn Isa {
        let suits = |ty: &TensorType| {
            ty.element.bytes() <= 4 && (self.isa.has_float_lanes() || !ty.element.is_float())
        };
        if suits(input) && suits(result) { self.isa } else { &OneLane }
    }

    fn allows(&self, op: &Op) -> bool {
        !self.without.contains(&op.kind())
    }
}

impl CostModel for TargetCosts {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        self.allows(op).then(|| self.cycles(op, operands, result).ceil() as u64)
    }

    fn fused_cost(&self, contraction: &Step, operands: &[Operand], epilogue: &[&Step]) -> Option<u64> {
        if !self.allows(&contraction.op) || !epilogue.iter().all(|step| self.allows(&step.op)) {
            return None;
        }
        let (mut cycles, mut value) =
            (self.contraction(&contraction.op, operands, &contraction.result), &contraction.result);
        for Step { op, result } in epilogue {
            // A clamp only narrows the saturation that storing does anyway.
            let instructions = if op.kind() == OpKind::Clamp { 0.0 } else { self.instructions(op, value) };
            cycles += self.per_element(result, result, instructions) * result.count() as f64;
            value = result;
        }
        Some((cycles + stored(value)).ceil() as u64)
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        !self.without.contains(&kind)
    }
}

fn stored(ty: &TensorType) -> f64 {
    ty.bytes() as f64 * PER_BYTE
}
