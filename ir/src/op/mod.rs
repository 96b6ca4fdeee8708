//! The ops of TOSA 1.0, each declared once.

mod attributes;
mod builtin;
mod codec;
mod declare;
mod encoding;
mod operands;
mod parameters;
mod quantized;
mod read;
pub(crate) mod storage;
mod table;

pub use builtin::{Builtin, Combiner};
pub use codec::Field;
pub(crate) use codec::{Constant, Refusal};
pub use encoding::{Encoding, Quantize, Rounding};
pub use parameters::*;
pub(crate) use read::{expect_count, read_constant, read_op, read_op_with_stand_ins, read_variable};
pub use storage::{element_type, tensor_type};
pub use table::{Category, Op, OpKind};

use crate::Tensor;

impl Op {
    pub const MUL: Self = Self::Mul(Mul { shift: 0 });
    pub const MAXIMUM: Self = Self::Maximum(Extremum { nan_mode: NanMode::Propagate });
    pub const MINIMUM: Self = Self::Minimum(Extremum { nan_mode: NanMode::Propagate });

    pub fn constant(values: Tensor) -> Self {
        Self::Const(Const { values })
    }

    /// The one axis that the op works along, if it has one.
    pub fn axis_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::ArgMax(AxisExtremum { axis, .. })
            | Self::ReduceMax(AxisExtremum { axis, .. })
            | Self::ReduceMin(AxisExtremum { axis, .. })
            | Self::ReduceAll(Axis { axis })
            | Self::ReduceAny(Axis { axis })
            | Self::ReduceProduct(Axis { axis })
            | Self::ReduceSum(Axis { axis })
            | Self::Concat(Axis { axis })
            | Self::Reverse(Axis { axis }) => Some(axis),
            _ => None,
        }
    }

    /// Replaces each -1 in a reshape or slice with the extent that it stands for.
    pub(crate) fn resolve_sizes(&mut self, result: &[usize]) {
        if let Self::Reshape(Reshape { shape: sizes }) | Self::Slice(Slice { size: sizes, .. }) = self {
            *sizes = result.iter().map(|&extent| extent as i64).collect();
        }
    }
}

impl OpKind {
    /// Whether the last of [`Self::operand_names`] stands for any number of operands.
    pub fn is_variadic(self) -> bool {
        matches!(self, Self::Concat | Self::Custom) || self.has_regions()
    }

    pub fn has_regions(self) -> bool {
        matches!(self, Self::CondIf | Self::WhileLoop)
    }

    /// `None` where there may be any number.
    pub fn result_count(self) -> Option<usize> {
        match self {
            Self::CondIf | Self::WhileLoop | Self::Custom => None,
            Self::VariableWrite => Some(0),
            Self::Fft2d | Self::Rfft2d => Some(2),
            _ => Some(1),
        }
    }

    /// The names of the operands that must be constant, which follow [`Self::operand_names`] in text.
    pub fn constant_operand_names(self) -> impl Iterator<Item = &'static str> {
        self.fields().iter().filter(|field| field.is_operand).map(|field| field.name)
    }

    pub fn attribute_names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.fields().iter().filter(|field| !field.is_operand).map(|field| field.name)
    }
}
