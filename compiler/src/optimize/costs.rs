//! The ops and costs of a caller's own hardware.

use std::fmt;

use tosaka_ir::{self as ir, Op, OpKind};
use tosaka_passes::{CostModel, Operand};

use super::short_name;
use crate::program::signature::storage_type;
use crate::{Attributes, TensorType};

/// Says which ops are legal and what they cost. Any `Fn(&OpInfo) -> Option<u64>` will do.
///
/// It is not asked about constants, ops that are computed at compile time, control flow or variables.
/// It is called on a thread of the library's, while the caller's waits.
pub trait Costs: Send + Sync {
    /// The price in any one unit, or `None` if the op is illegal. Equal ops must get equal answers.
    fn cost(&self, op: &OpInfo) -> Option<u64>;
}

impl<F: Fn(&OpInfo) -> Option<u64> + Send + Sync> Costs for F {
    fn cost(&self, op: &OpInfo) -> Option<u64> {
        self(op)
    }
}

impl fmt::Debug for dyn Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Costs")
    }
}

/// An op that the optimiser might use. One that it has used is a [`Node`](crate::Node).
pub struct OpInfo<'a> {
    op: &'a Op,
    operands: &'a [Operand<'a>],
    result: &'a ir::TensorType,
    default_cost: Option<u64>,
}

/// One operand of an [`OpInfo`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OperandInfo {
    /// Its shape, and how its elements are stored.
    pub ty: TensorType,
    /// As [`ValueInfo::bits`](crate::ValueInfo::bits).
    pub bits: u32,
    /// Whether its elements are known at compile time.
    pub is_constant: bool,
}

impl OpInfo<'_> {
    /// The name without `tosa.`, such as `conv2d`.
    pub fn name(&self) -> &'static str {
        short_name(self.op.kind())
    }

    /// In TOSA's order, without those that are [`attributes`](Self::attributes) here.
    pub fn operands(&self) -> Vec<OperandInfo> {
        let info = |operand: &Operand| OperandInfo {
            ty: storage_type(operand.ty),
            bits: operand.ty.element.bits(),
            is_constant: operand.is_constant,
        };
        self.operands.iter().map(info).collect()
    }

    /// The type of the result.
    pub fn result(&self) -> TensorType {
        storage_type(self.result)
    }

    /// All of the op's parameters. They are gathered anew at each call.
    pub fn attributes(&self) -> Attributes {
        Attributes::of(self.op, self.operands.iter().map(|operand| operand.ty), [self.result])
    }

    /// The stride of a convolution or a pool along each spatial axis. It is empty for other ops.
    pub fn stride(&self) -> &[usize] {
        match self.op {
            Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => &conv.stride,
            Op::TransposeConv2d(conv) => &conv.stride,
            Op::AvgPool2d(pool) => &pool.stride,
            Op::MaxPool2d(pool) => &pool.stride,
            _ => &[],
        }
    }

    /// The dilation of a convolution along each spatial axis. It is empty for ops that have none.
    pub fn dilation(&self) -> &[usize] {
        match self.op {
            Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => &conv.dilation,
            _ => &[],
        }
    }

    /// tosaka's own answer for the options' [chip](crate::OptimizeOptions::chip) or [target](crate::OptimizeOptions::target), in estimated cycles.
    pub fn default_cost(&self) -> Option<u64> {
        self.default_cost
    }
}

impl fmt::Debug for OpInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.name())
            .field("operands", &self.operands())
            .field("attributes", &self.attributes())
            .field("result", &self.result())
            .finish()
    }
}

/// A caller's costs as the optimiser asks for them.
pub(crate) struct UserCosts<'a> {
    pub costs: &'a dyn Costs,
    pub defaults: Box<dyn CostModel>,
    pub without: Vec<OpKind>,
}

impl CostModel for UserCosts<'_> {
    fn cost(&self, op: &Op, operands: &[Operand], result: &ir::TensorType) -> Option<u64> {
        if self.without.contains(&op.kind()) {
            return None;
        }
        self.costs.cost(&OpInfo {
            op,
            operands,
            result,
            default_cost: self.defaults.cost(op, operands, result),
        })
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        !self.without.contains(&kind)
    }
}
