//! What ops cost in this back end, in estimated cycles. The e-graph chooses between equal programs by them.

pub mod inputs;
pub mod peak;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpKind, Scalar, TensorType};
use tosaka_passes::{CostModel, Operand, Step};

use super::Target;
use super::code::Budget;
use super::kernels::{Contraction, KERNEL_CYCLES, Kernel, Rates, STORE_COST, Schedule, select};
use super::target::{Isa, OneLane};

pub struct TargetCosts {
    isa: &'static dyn Isa,
    rates: Rates,
    /// That of a kernel on one thread.
    pub(super) budget: Budget,
    without: Vec<OpKind>,
    /// Layers repeat, and the e-graph asks about each in several forms.
    schedules: RefCell<HashMap<(Contraction, Budget), Rc<Schedule>>>,
}

impl TargetCosts {
    pub fn new(target: Target, without: impl IntoIterator<Item = OpKind>) -> Self {
        Self {
            isa: target.isa(),
            rates: Rates::of(target.isa()),
            budget: Budget::one_task(target.memory_policy()),
            without: without.into_iter().chain([OpKind::TransposeConv2d]).collect(),
            schedules: RefCell::default(),
        }
    }

    /// How `kernel` is computed, if it is a contraction.
    pub(super) fn schedule_of(&self, kernel: &Kernel, budget: Budget) -> Option<Rc<Schedule>> {
        Some(self.schedule(Contraction::of(kernel, self.isa)?, budget))
    }

    fn schedule(&self, shape: Contraction, budget: Budget) -> Rc<Schedule> {
        let mut schedules = self.schedules.borrow_mut();
        schedules
            .entry((shape, budget))
            .or_insert_with_key(|(shape, _)| select(shape, self.isa, budget).into())
            .clone()
    }

    /// A kernel that only moves elements, in runs or else one by one.
    pub fn copy(&self, ty: &TensorType, in_runs: bool) -> u64 {
        (KERNEL_CYCLES + if in_runs { 2.0 * self.stored(ty) } else { self.transposing(ty) }).ceil() as u64
    }

    fn cycles(&self, op: &Op, operands: &[Operand], result: &TensorType) -> f64 {
        let (input, elements) =
            (operands.first().map_or(result, |operand| operand.ty), result.count() as f64);
        let each =
            |count: usize, instructions: f64| self.per_element(input, result, instructions) * count as f64;
        let window = |kernel: &[usize]| kernel.iter().product::<usize>() as f64;
        match (op, op.kind().category()) {
            (Op::Const(_) | Op::Reshape(_) | Op::Identity, _) => 0.0,
            (_, Category::Contraction) => self.contraction(op, operands, result, &[]),
            // A step joins its neighbours' kernel, so only what is narrow is likely to reach memory.
            (_, Category::Elementwise) => {
                let narrow = result.element.bytes() < 4;
                each(result.count(), self.instructions(op, input))
                    + if narrow { self.stored(result) } else { 0.0 }
            }
            (Op::AvgPool2d(pool), _) => {
                KERNEL_CYCLES + each(result.count(), 2.0 * window(&pool.kernel) + 12.0)
            }
            (Op::MaxPool2d(pool), _) => KERNEL_CYCLES + window(&pool.kernel) * self.stored(result),
            (Op::ArgMax(_), _) => KERNEL_CYCLES + each(input.count(), 4.0) + 4.0 * elements,
            (_, Category::Reduction) => KERNEL_CYCLES + each(input.count(), 2.0) + self.stored(result),
            (Op::Resize(_), _) => KERNEL_CYCLES + each(result.count(), 8.0) + self.stored(result),
            // These are views, which a kernel reads or writes in place, if less smoothly.
            (Op::Slice(_), _) => 1.0 + self.stored(result) / 4.0,
            (Op::Concat(concat), _) => {
                let runs = operands.len() * result.shape[..concat.axis].iter().product::<usize>();
                // Operands that are views themselves are copied. Without a cache to hide that, assume it.
                let passes = if self.rates.is_single_issue { 2.0 } else { 0.25 };
                1.0 + passes * self.stored(result) + self.rates.scalar_iteration * runs as f64
            }
            (Op::Transpose(transpose), _) if transpose.perms.last() == Some(&(result.rank() - 1)) => {
                1.0 + self.stored(result)
            }
            (Op::Reverse(reverse), _) if reverse.axis + 1 < result.rank() => 1.0 + self.stored(result),
            (Op::Transpose(_) | Op::Reverse(_), _) => KERNEL_CYCLES + self.transposing(result),
            _ => KERNEL_CYCLES + 2.0 * self.stored(result),
        }
    }

    /// `epilogue` has the elementwise steps that its kernel ends with.
    fn contraction(&self, op: &Op, operands: &[Operand], sums: &TensorType, epilogue: &[&Step]) -> f64 {
        let (mut instructions, mut value) = (STORE_COST as f64, sums);
        for Step { op, result } in epilogue {
            // A clamp only narrows the saturation that storing does anyway.
            instructions += if op.kind() == OpKind::Clamp { 0.0 } else { self.instructions(op, value) };
            value = result;
        }
        let shape =
            Contraction::expected((op, sums), operands, (instructions as usize, value.element), self.isa);
        self.schedule(shape, self.budget).cycles + self.repeating_channels(op, operands)
    }

    /// The copy with which the plan turns a depth multiplier into more channels.
    fn repeating_channels(&self, op: &Op, operands: &[Operand]) -> f64 {
        match (op, operands[1].ty.shape.last()) {
            (Op::DepthwiseConv2d(_), Some(&times @ 2..)) if operands[1].is_constant => {
                KERNEL_CYCLES + times as f64 * self.transposing(operands[0].ty)
            }
            _ => 0.0,
        }
    }

    fn stored(&self, ty: &TensorType) -> f64 {
        ty.bytes() as f64 * self.rates.byte
    }

    /// Moving elements that are not neighbours.
    fn transposing(&self, ty: &TensorType) -> f64 {
        if self.isa.width() == 1 {
            self.rates.scalar_iteration * ty.count() as f64
        } else {
            6.0 * self.stored(ty)
        }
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
        let instruction = if self.rates.is_single_issue { self.rates } else { Rates::of(isa) }.instruction;
        instructions * instruction / isa.width() as f64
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
        Some(self.contraction(&contraction.op, operands, &contraction.result, epilogue).ceil() as u64)
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        !self.without.contains(&kind)
    }
}
