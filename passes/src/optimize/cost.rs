//! All that the optimizer knows of a target: which ops it has, and what they cost.

use std::collections::BTreeSet;

use smallvec::SmallVec;
use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, OpKind, TensorType};

/// Prices ops in any one unit. `None` means that the target cannot run the op.
pub trait CostModel {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64>;

    /// What rules go by. It differs from the cost for an op that is legal only inside a fused kernel.
    fn estimate(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        self.cost(op, operands, result)
    }

    /// Why an op has no cost, if there is more to say than that the target lacks it.
    fn objection(&self, _op: &Applied) -> Option<String> {
        None
    }

    /// Whether later ops can run inside the kernel of `op`. By default the target fuses nothing.
    fn starts_kernel(&self, _op: &Applied) -> bool {
        false
    }

    /// Whether `op` can run inside the kernel that computes its operand at `position`.
    fn joins_kernel(&self, _op: &Applied, _position: usize) -> bool {
        false
    }

    /// The cost of one kernel: an op that starts it, and then those that join it.
    fn fused_cost(&self, _ops: &[&Applied]) -> Option<u64> {
        None
    }

    /// Whether a constant that many ops rescale, each in its own way, is better stored once than folded into each.
    fn shares_constants(&self) -> bool {
        false
    }

    /// Whether the target has an op of [`Category::Control`]. These have no alternatives, and so no price.
    fn allows_control(&self, _kind: OpKind) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub ty: &'a TensorType,
    /// Whether its elements are known at compile time.
    pub is_constant: bool,
}

/// An op with all that its price depends on.
#[derive(Clone, Debug)]
pub struct Applied<'a> {
    pub op: &'a Op,
    pub operands: SmallVec<[Operand<'a>; 4]>,
    pub result: &'a TensorType,
}

impl<'a> Applied<'a> {
    /// A node that has one result.
    pub fn of(graph: &'a Graph, node: &'a Node) -> Self {
        let operand = |&value| Operand { ty: graph.ty(value), is_constant: graph.constant(value).is_some() };
        Self {
            op: &node.op,
            operands: node.operands.iter().map(operand).collect(),
            result: graph.ty(node.result()),
        }
    }
}

/// An op and the type of its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub op: Op,
    pub result: TensorType,
}

/// A cost model in cycles, made of a few rates. The default is a machine with 256-bit vectors and every op.
#[derive(Clone, Debug, PartialEq)]
pub struct CostTable {
    /// Multiply-adds per cycle in integer convolutions and matmuls.
    pub dense_int_macs_per_cycle: f64,
    pub dense_float_macs_per_cycle: f64,
    pub depthwise_int_macs_per_cycle: f64,
    pub depthwise_float_macs_per_cycle: f64,
    /// Output channels are computed this many at a time, so their number is rounded up.
    pub lanes: usize,
    /// Of an op that computes, for each element that it visits.
    pub cycles_per_element: f64,
    /// For each byte that a kernel reads or writes.
    pub cycles_per_byte: f64,
    /// The overhead of starting a kernel.
    pub cycles_per_kernel: f64,
    /// The ops that the target lacks.
    pub illegal: BTreeSet<OpKind>,
}

impl Default for CostTable {
    fn default() -> Self {
        Self {
            dense_int_macs_per_cycle: 32.0,
            dense_float_macs_per_cycle: 16.0,
            depthwise_int_macs_per_cycle: 8.0,
            depthwise_float_macs_per_cycle: 8.0,
            lanes: 8,
            cycles_per_element: 0.25,
            cycles_per_byte: 0.0625,
            cycles_per_kernel: 16.0,
            illegal: BTreeSet::new(),
        }
    }
}

impl CostModel for CostTable {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        let applied = Applied { op, operands: operands.into(), result };
        self.allows(op).then(|| self.in_kernel(&applied, true, read(operands) + bytes(result)))
    }

    fn starts_kernel(&self, op: &Applied) -> bool {
        op.op.kind().category() == Category::Contraction && op.op.kind() != OpKind::TransposeConv2d
    }

    fn joins_kernel(&self, op: &Applied, position: usize) -> bool {
        match op.op {
            Op::Rescale(_) => op.operands[0].ty.element.bits() >= 32,
            Op::Clamp(_) | Op::Table => position == 0,
            _ => false,
        }
    }

    fn fused_cost(&self, ops: &[&Applied]) -> Option<u64> {
        let (contraction, epilogue) =
            ops.split_first().filter(|_| ops.iter().all(|op| self.allows(op.op)))?;
        let result = epilogue.last()?.result;
        // A clamp only narrows the saturation that storing does anyway.
        let passes: f64 =
            epilogue.iter().filter(|step| step.op.kind() != OpKind::Clamp).map(|step| effort(step.op)).sum();
        let arithmetic = self.arithmetic(contraction.op, &contraction.operands, contraction.result)
            + passes * result.count() as f64 * self.cycles_per_element;
        let tables: f64 = epilogue.iter().map(|step| read(&step.operands[1..])).sum();
        Some(self.kernel(arithmetic, read(&contraction.operands) + tables + bytes(result)))
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        !self.illegal.contains(&kind)
    }
}

impl CostTable {
    /// The same table for a target that also lacks `kinds`.
    pub fn without(mut self, kinds: impl IntoIterator<Item = OpKind>) -> Self {
        self.illegal.extend(kinds);
        self
    }

    /// The cost of an op that moves so many bytes, and starts its kernel or joins one.
    pub(super) fn in_kernel(
        &self,
        Applied { op, operands, result }: &Applied,
        is_first: bool,
        moved: f64,
    ) -> u64 {
        let whole = match op {
            Op::Const(_) | Op::Reshape(_) | Op::Identity => return 0,
            Op::Slice(_) => self.kernel(0.0, 2.0 * bytes(result)),
            _ => self.kernel(self.arithmetic(op, operands, result), moved),
        };
        if is_first { whole } else { whole.saturating_sub(self.kernel(0.0, 0.0)) }
    }

    fn allows(&self, op: &Op) -> bool {
        !self.illegal.contains(&op.kind())
    }

    fn kernel(&self, arithmetic: f64, bytes_moved: f64) -> u64 {
        (self.cycles_per_kernel + arithmetic + bytes_moved * self.cycles_per_byte).ceil() as u64
    }

    fn arithmetic(&self, op: &Op, operands: &[Operand], result: &TensorType) -> f64 {
        let work = result.count() as f64 * terms_per_element(op, operands);
        match op.kind().category() {
            // The rates are those of tuned kernels, and this op is taken to have only a scalar loop.
            Category::Contraction if op.kind() == OpKind::TransposeConv2d => work,
            Category::Contraction => {
                let channels = result.shape.last().map_or(1, |&channels| channels.max(1));
                let rounded = channels.next_multiple_of(self.lanes.max(1));
                work / channels as f64 * rounded as f64 / self.macs_per_cycle(op, result)
            }
            Category::Layout => 0.0,
            _ => work * effort(op) * self.cycles_per_element,
        }
    }

    fn macs_per_cycle(&self, op: &Op, result: &TensorType) -> f64 {
        match (op, result.element.is_float()) {
            (Op::DepthwiseConv2d(_), false) => self.depthwise_int_macs_per_cycle,
            (Op::DepthwiseConv2d(_), true) => self.depthwise_float_macs_per_cycle,
            (_, false) => self.dense_int_macs_per_cycle,
            (_, true) => self.dense_float_macs_per_cycle,
        }
    }
}

/// How many products or elements the definition of `op` combines into each element of its result.
pub(crate) fn terms_per_element(op: &Op, operands: &[Operand]) -> f64 {
    let product = |extents: &[usize]| extents.iter().map(|&extent| extent as f64).product();
    let shape = |operand: usize| &operands[operand].ty.shape;
    match op {
        Op::Conv2d(_) | Op::Conv3d(_) | Op::TransposeConv2d(_) => product(&shape(1)[1..]),
        Op::DepthwiseConv2d(_) => product(&shape(1)[..2]),
        Op::Matmul(_) => shape(0)[2] as f64,
        Op::AvgPool2d(pool) => product(&pool.kernel),
        Op::MaxPool2d(pool) => product(&pool.kernel),
        Op::ArgMax(along) | Op::ReduceMax(along) | Op::ReduceMin(along) => shape(0)[along.axis] as f64,
        Op::ReduceAll(along) | Op::ReduceAny(along) | Op::ReduceProduct(along) | Op::ReduceSum(along) => {
            shape(0)[along.axis] as f64
        }
        _ => 1.0,
    }
}

/// How many simple elementwise ops take as long as `op`. Vectors have no quick lookup in 256 entries.
fn effort(op: &Op) -> f64 {
    if *op == Op::Table { 5.0 } else { 1.0 }
}

fn read(operands: &[Operand]) -> f64 {
    operands.iter().map(|operand| bytes(operand.ty)).sum()
}

fn bytes(ty: &TensorType) -> f64 {
    ty.bytes() as f64
}
