//! What a kernel is to compute, before any loop is chosen.

use tosaka_ir::op::Builtin;
use tosaka_ir::{Op, Scalar, TensorType};

use super::common::evaluator::suits_channels;
use crate::backend::formula::{Formula, Id};
use crate::backend::target::{Isa, OneLane};
use crate::backend::view::{Storage, View};

/// One pass over a tensor. Its anchor, if it has one, gives the formula its accumulator; only a reduction
/// works the other way round, and takes the formula's values as its input.
pub struct Kernel {
    pub anchor: Option<Anchor>,
    pub formula: Formula,
    pub root: Id,
    pub output: View,
}

/// The op that decides a kernel's loops.
#[derive(Clone)]
pub struct Anchor {
    pub op: Op,
    /// A reduction has none.
    pub operands: Vec<Operand>,
    /// The type of the elements that the formula is computed for: for a reduction, that of its input.
    pub result: TensorType,
    /// For a window whose band of rows may reach into the padding: two `i32`s, the rows of padding before the
    /// input and the rows of input. They stand in for those of `op` and of the operand's type.
    pub edges: Option<View>,
    /// For a contraction whose weights are one constant matrix.
    pub weights: Option<WeightBounds>,
    pub routine: Option<Routine>,
}

/// What an anchor has that writes all its results itself, and has no use for a formula.
#[derive(Clone)]
pub struct Routine {
    /// They lie inside the kernel's output.
    pub results: Vec<Operand>,
    /// The function, if the user supplies it.
    pub symbol: Option<String>,
}

/// What the choice of a method needs to know of constant weights, less their zero point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WeightBounds {
    /// The narrowest type that holds every one.
    pub element: Scalar,
    /// The greatest magnitude of an integer weight.
    pub greatest: i64,
    /// The greatest sum of the magnitudes of one channel's.
    pub greatest_total: i64,
    /// The greatest magnitude of the sum of two neighbours in one channel.
    pub greatest_pair: i64,
    pub narrow: Option<Narrow>,
}

/// How weights fit in half the bits of their `element`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Narrow {
    /// Floats of 16 bits.
    Halves,
    /// Integers of 4 bits, by their type or else only by their values.
    Nibbles { by_type: bool },
}

/// A tensor in memory whose axes each have a stride. The last stride is one.
#[derive(Clone)]
pub struct Operand {
    pub view: View,
    pub ty: TensorType,
}

impl Operand {
    pub fn strides<const RANK: usize>(&self) -> [i64; RANK] {
        let strides = self.all_strides();
        std::array::from_fn(|axis| strides[axis])
    }

    pub(super) fn all_strides(&self) -> Vec<i64> {
        self.view.strides(&self.ty.shape).expect("operands are strided").to_vec()
    }
}

impl Kernel {
    /// `isa` if its vectors can compute the formula, and else one lane.
    pub(super) fn lanes_on(&self, isa: &'static dyn Isa) -> &'static dyn Isa {
        if self.suits(isa) { isa } else { &OneLane }
    }

    pub(super) fn suits(&self, isa: &dyn Isa) -> bool {
        let is_contraction = |anchor: &Anchor| anchor.routine.is_none() && anchor.multiply_accumulates() > 0;
        let may_flush =
            || self.anchor.as_ref().is_some_and(is_contraction) && self.formula.only_limits_sums(self.root);
        (isa.has_float_lanes() || !self.formula.has_floats() || may_flush())
            && self.formula.suits_vectors(self.root)
    }

    /// The shapes that it works on, for people to read.
    pub fn sizes(&self) -> String {
        let Some(anchor) = &self.anchor else { return format!("{} elements", self.output.count()) };
        let operands = anchor.operands.iter().take(2).map(|operand| operand.ty.to_string());
        let shapes = operands.chain([anchor.result.to_string()]).collect::<Vec<_>>().join(" ");
        match anchor.multiply_accumulates() {
            0 => shapes,
            macs => format!("{shapes}; {macs} MACs"),
        }
    }

    /// What the formula reads, and the output.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.formula.views().chain([&self.output])
    }

    pub fn reads(&self) -> impl Iterator<Item = &View> {
        let operands = self.anchor.iter().flat_map(|anchor| &anchor.operands).map(|operand| &operand.view);
        self.formula.views().chain(self.formula.tables()).chain(operands)
    }

    /// Each use of a buffer that is not constant, with whether it writes.
    pub fn uses(&self) -> impl Iterator<Item = (&Storage, bool)> {
        let reads = self.reads().filter(|view| !view.is_constant()).map(|view| (&view.source, false));
        reads.chain([(&self.output.source, true)])
    }

    /// Whether its elements can be taken as rows of `length`, in vectors of `width`.
    pub(super) fn suits_rows(&self, length: usize, width: usize) -> bool {
        self.views().all(|view| suits_channels(view, length, width))
    }
}

impl Anchor {
    /// What its kernel is called.
    pub fn kind(&self) -> &'static str {
        let builtin = if let Op::Custom(op) = &self.op { op.builtin() } else { None };
        builtin.map_or(self.op.kind().name().trim_start_matches("tosa."), Builtin::name)
    }

    /// The extent of the result's last axis.
    pub fn channels(&self) -> usize {
        self.result.shape.last().copied().unwrap_or(1)
    }

    pub fn multiply_accumulates(&self) -> u64 {
        self.depth() as u64 * self.result.count() as u64
    }

    /// The products in each sum of a contraction.
    pub(super) fn depth(&self) -> usize {
        match self.op {
            Op::Conv2d(_) | Op::Conv3d(_) | Op::DepthwiseConv2d(_) => {
                self.operands[1].ty.count() / self.channels()
            }
            Op::Custom(ref op) if op.builtin() == Some(Builtin::BlockwiseMatmul) => {
                self.operands[1].ty.shape[1]
            }
            Op::Matmul(_) => self.operands[1].ty.shape[1],
            _ => 0,
        }
    }
}
