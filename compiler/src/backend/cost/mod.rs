//! What ops cost in this back end, in estimated cycles. The e-graph chooses between equal programs by them.

pub mod inputs;
pub mod peak;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpKind, Scalar, TensorType};
use tosaka_passes::{Applied, CostModel, Operand};

use super::code::{Budget, MemoryPolicy};
use super::fusion::{Role, is_read_repeatedly, needs_one_lane};
use super::kernels::{Contraction, KERNEL_CYCLES, Kernel, Rates, STORE_COST, Schedule, select};
use super::target::{Isa, OneLane};
use super::{Goal, Target};

/// Shorter runs are copied about as slowly as single elements.
const SHORTEST_RUN: usize = 8;
/// The cycles that it is worth spending to store a byte less: where memory is the goal, and where it is only scarce.
const CYCLES_PER_BYTE_SAVED: f64 = 16.0;
const CYCLES_PER_SCARCE_BYTE: f64 = 2.0;
/// A copy counts for more, since it is live together with its original.
const CYCLES_PER_SCARCE_COPY: f64 = 6.0;
/// The cycles that it is worth spending to store a byte less of weights, where those count.
const CYCLES_PER_WEIGHT_BYTE: f64 = 16.0;

pub struct TargetCosts {
    isa: &'static dyn Isa,
    rates: Rates,
    /// That of a kernel on one thread.
    pub(super) budget: Budget,
    without: Vec<OpKind>,
    goal: Goal,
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
            goal: Goal::Speed,
            schedules: RefCell::default(),
        }
    }

    pub fn for_goal(self, goal: Goal) -> Self {
        let is_lavish = goal == Goal::Size && self.budget.has_ample_memory();
        Self {
            goal,
            budget: if is_lavish { Budget::one_task(MemoryPolicy::Modest) } else { self.budget },
            ..self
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
                each(result.count(), self.instructions(op, input))
                    + if is_narrow(result) { self.stored(result) } else { 0.0 }
            }
            (Op::AvgPool2d(pool), _) => {
                KERNEL_CYCLES + each(result.count(), 2.0 * window(&pool.kernel) + 12.0)
            }
            (Op::MaxPool2d(pool), _) => KERNEL_CYCLES + window(&pool.kernel) * self.stored(result),
            (Op::ArgMax(_), _) => KERNEL_CYCLES + each(input.count(), 4.0) + 4.0 * elements,
            (_, Category::Reduction) => KERNEL_CYCLES + each(input.count(), 2.0) + self.stored(result),
            (Op::Resize(_), _) if Role::of(op, input, result) == Role::Layout => {
                self.copy(result, result.shape[3] >= SHORTEST_RUN) as f64
            }
            (Op::Resize(_), _) => KERNEL_CYCLES + each(result.count(), 8.0) + self.stored(result),
            // These are views, which a kernel reads or writes in place, if less smoothly.
            (Op::Slice(_), _) => 1.0 + self.stored(result) / 4.0,
            (Op::Concat(concat), _) => {
                let runs = operands.len() * result.shape[..concat.axis].iter().product::<usize>();
                // Operands that are views themselves are copied. Without a cache to hide that, assume it.
                let passes = if self.rates.is_single_issue { 2.0 } else { 0.25 };
                1.0 + passes * self.stored(result) + self.rates.scalar_iteration * runs as f64
            }
            // An image is written inside its border, and a kernel fills each side.
            (Op::Pad(pad), _)
                if self.budget.has_ample_memory() && matches!(pad.padding[..], [0, 0, _, _, _, _, 0, 0]) =>
            {
                let (sides, rows) =
                    (pad.padding.iter().filter(|&&side| side > 0).count(), result.shape[0] * result.shape[1]);
                let border = self.stored(result) - self.stored(input);
                sides as f64 * (KERNEL_CYCLES + rows as f64 * self.rates.scalar_iteration)
                    + 4.0 * border
                    + self.stored(input) / 2.0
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
    fn contraction(&self, op: &Op, operands: &[Operand], sums: &TensorType, epilogue: &[&Applied]) -> f64 {
        let instructions = (STORE_COST as f64 + self.epilogue_instructions(epilogue)) as usize;
        let output = epilogue.last().map_or(sums, |step| step.result).element;
        let shape = Contraction::expected((op, sums), operands, (instructions, output), self.isa);
        self.schedule(shape, self.budget).cycles
            + self.repeating_channels(op, operands)
            + self.flash(op, operands)
    }

    /// What it adds to a price that a contraction's weights are stored.
    fn flash(&self, op: &Op, operands: &[Operand]) -> f64 {
        let is_widened =
            matches!(op, Op::Conv2d(conv) if conv.weight_zp != 0) && !self.budget.has_ample_memory();
        let copies = usize::from(self.goal == Goal::Size) + usize::from(is_widened);
        if operands[1].is_constant {
            CYCLES_PER_WEIGHT_BYTE * (copies * operands[1].ty.bytes()) as f64
        } else {
            0.0
        }
    }

    /// The price of an anchor and the steps that join it.
    fn kernel(&self, ops: &[&Applied]) -> u64 {
        let (Applied { op, operands, result: first }, epilogue) = (ops[0], &ops[1..]);
        let last = ops[epilogue.len()].result;
        let cycles = if op.kind().category() == Category::Contraction {
            self.contraction(op, operands, first, epilogue)
        } else {
            let finishing = self.per_element(first, last, self.epilogue_instructions(epilogue));
            self.cycles(op, operands, first) + finishing * last.count() as f64
        };
        (cycles + self.footprint(op, last)).ceil() as u64
    }

    fn epilogue_instructions(&self, epilogue: &[&Applied]) -> f64 {
        let instructions = |step: &&Applied| match step.op {
            Op::Reshape(_) | Op::Identity => 0.0,
            // It only narrows the saturation that storing does anyway.
            Op::Clamp(_) => 0.0,
            op => self.instructions(op, step.operands[0].ty),
        };
        epilogue.iter().map(instructions).sum()
    }

    /// What it adds to a price that the kernel of `op` stores a tensor.
    fn footprint(&self, op: &Op, ty: &TensorType) -> f64 {
        let per_byte = match self.goal {
            Goal::Memory => CYCLES_PER_BYTE_SAVED,
            _ if self.budget.has_ample_memory() => 0.0,
            _ if op.kind().category() == Category::Layout => CYCLES_PER_SCARCE_COPY,
            _ => CYCLES_PER_SCARCE_BYTE,
        };
        per_byte * ty.bytes() as f64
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

fn role(op: &Applied) -> Role {
    Role::of(op.op, op.operands[0].ty, op.result)
}

fn is_narrow(ty: &TensorType) -> bool {
    ty.element.bytes() < 4
}

/// Whether the result of an op that is priced alone is likely to take memory of its own.
fn takes_memory(op: &Op, result: &TensorType) -> bool {
    match op {
        Op::Const(_) | Op::Reshape(_) | Op::Identity | Op::Slice(_) | Op::Concat(_) => false,
        _ => op.kind().category() != Category::Elementwise || is_narrow(result),
    }
}

impl CostModel for TargetCosts {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        let footprint = if takes_memory(op, result) { self.footprint(op, result) } else { 0.0 };
        self.allows(op).then(|| (self.cycles(op, operands, result) + footprint).ceil() as u64)
    }

    fn starts_kernel(&self, op: &Applied) -> bool {
        role(op) == Role::Anchor && self.allows(op.op)
    }

    fn joins_kernel(&self, op: &Applied, position: usize) -> bool {
        let is_repeated = is_read_repeatedly(op.op, position, op.operands[position].ty, op.result);
        let fuses = match role(op) {
            Role::Alias => true,
            Role::Step => !is_repeated && !needs_one_lane(op.op, op.result),
            _ => false,
        };
        fuses && self.allows(op.op)
    }

    fn fused_cost(&self, ops: &[&Applied]) -> Option<u64> {
        ops.last().filter(|last| role(last) == Role::Step)?;
        // The plan fuses whatever it can, so a kernel must never look cheaper with its last steps apart.
        let extended = |before: u64, length: usize| {
            let Applied { op, operands, result } = ops[length - 1];
            Some(before.saturating_add(self.cost(op, operands, result)?).min(self.kernel(&ops[..length])))
        };
        (1..=ops.len()).try_fold(0, extended)
    }

    fn shares_constants(&self) -> bool {
        !self.budget.has_ample_memory()
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        !self.without.contains(&kind)
    }
}
