//! What an op knows at compile time: its attributes, and the operands that TOSA requires to be constant.

use std::sync::Arc;

use smallvec::SmallVec;

use super::attributes::{DefaultsTo, Keyword, Permutation, Required};
use super::codec::{Codec, Constant, Field, Parameters, Reader, Refusal, Site};
use super::operands::{Element, Like, PerChannel, ShapeOperand, ZeroPoint};
use crate::module::Attributes;
use crate::{Number, Scalar, Shape, Tensor};

/// A short list of signed numbers, such as offsets.
pub type Offsets = SmallVec<[i64; 4]>;

/// Declares enums with the word that text has for each case.
macro_rules! keywords {
    ($($(#[$meta:meta])* $name:ident $attribute:literal { $($(#[$case_meta:meta])* $case:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$case_meta])* $case,)*
        }

        impl Keyword for $name {
            const ATTRIBUTE: &str = $attribute;
            const CASES: &[(Self, &str)] = &[$((Self::$case, $word)),*];
        }
    )*};
}

/// Declares structs with the [`Codec`] that says how text holds each field.
/// The fields that are operands come in the order of those operands.
macro_rules! parameters {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $ty:ty = $codec:expr,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl Parameters for $name {
            const FIELDS: &[Field] = &[$(Field::new::<$ty, _>(stringify!($field), &$codec)),*];

            fn read(reader: &mut Reader) -> Result<Self, Refusal> {
                Ok(Self { $($field: $codec.read(stringify!($field), reader)?,)* })
            }

            fn attributes(&self, site: &Site) -> Attributes {
                let fields = [$((stringify!($field), $codec.attribute(&self.$field, site))),*];
                fields.into_iter().filter_map(|(name, attribute)| Some((name.to_owned(), attribute?))).collect()
            }

            fn operands(&self, site: &Site) -> Vec<Constant> {
                [$($codec.operand(&self.$field, site)),*].into_iter().flatten().collect()
            }
        }
    )*};
}

keywords! {
    #[derive(Default)]
    NanMode "tosa.nan_mode" { #[default] Propagate "PROPAGATE", Ignore "IGNORE" }
    RoundingMode "tosa.rounding_mode" { Single "SINGLE_ROUND", Double "DOUBLE_ROUND" }
    ResizeMode "tosa.resize_mode" { Nearest "NEAREST_NEIGHBOR", Bilinear "BILINEAR" }
}

parameters! {
    /// Of `conv2d`, `conv3d` and `depthwise_conv2d`. `pad` is before and after for each spatial axis.
    Conv {
        input_zp: i64 = Element(Like::Operand(0)),
        weight_zp: i64 = Element(Like::Operand(1)),
        pad: Shape = Required,
        stride: Shape = Required,
        dilation: Shape = Required,
        acc_type: Scalar = Required,
    }

    TransposeConv {
        input_zp: i64 = Element(Like::Operand(0)),
        weight_zp: i64 = Element(Like::Operand(1)),
        out_pad: Offsets = Required,
        stride: Shape = Required,
        acc_type: Scalar = Required,
    }

    Matmul {
        a_zp: i64 = Element(Like::Operand(0)),
        b_zp: i64 = Element(Like::Operand(1)),
    }

    AvgPool {
        input_zp: i64 = Element(Like::Operand(0)),
        output_zp: i64 = Element(Like::Result),
        kernel: Shape = Required,
        stride: Shape = Required,
        pad: Shape = Required,
        acc_type: Scalar = Required,
    }

    MaxPool {
        kernel: Shape = Required,
        stride: Shape = Required,
        pad: Shape = Required,
        nan_mode: NanMode = DefaultsTo(NanMode::Propagate),
    }

    Axis {
        axis: usize = Required,
    }

    /// Of the ops that look for the least or greatest element along an axis.
    AxisExtremum {
        axis: usize = Required,
        nan_mode: NanMode = DefaultsTo(NanMode::Propagate),
    }

    Extremum {
        nan_mode: NanMode = DefaultsTo(NanMode::Propagate),
    }

    Clamp {
        min_val: Number = Required,
        max_val: Number = Required,
        nan_mode: NanMode = DefaultsTo(NanMode::Propagate),
    }

    RightShift {
        round: bool = Required,
    }

    Mul {
        shift: i64 = Element(Like::Shift),
    }

    Negate {
        input1_zp: i64 = Element(Like::Operand(0)),
        output_zp: i64 = Element(Like::Result),
    }

    /// The zero points are true values: 140, not -116, on an unsigned side.
    Rescale {
        multiplier: Arc<[i64]> = PerChannel(Like::Multiplier),
        shift: Arc<[i64]> = PerChannel(Like::Shift),
        input_zp: i64 = ZeroPoint(Like::Operand(0), "input_unsigned"),
        output_zp: i64 = ZeroPoint(Like::Result, "output_unsigned"),
        scale32: bool = Required,
        rounding_mode: RoundingMode = Required,
        per_channel: bool = Required,
        input_unsigned: bool = Required,
        output_unsigned: bool = Required,
    }

    /// `padding` is before and after for each axis.
    Pad {
        padding: Shape = ShapeOperand,
        pad_const: Number = Element(Like::Operand(0)),
    }

    /// In a [`crate::Graph`] `shape` is the result's. Only a module's op may have a -1 in it.
    Reshape {
        shape: Offsets = ShapeOperand,
    }

    /// In a [`crate::Graph`] `size` is the result's shape. Only a module's op may have a -1 in it.
    Slice {
        start: Shape = ShapeOperand,
        size: Offsets = ShapeOperand,
    }

    Tile {
        multiples: Offsets = ShapeOperand,
    }

    Transpose {
        perms: Shape = Permutation,
    }

    Resize {
        scale: Offsets = ShapeOperand,
        offset: Offsets = ShapeOperand,
        border: Offsets = ShapeOperand,
        mode: ResizeMode = Required,
    }

    Const {
        values: Tensor = Required,
    }

    /// Names one of [`crate::Program::variables`].
    VariableAccess {
        name: String = Required,
    }

    Fft {
        inverse: bool = Required,
    }

    Custom {
        operator_name: String = Required,
        domain_name: String = Required,
        implementation_attrs: Vec<u8> = Required,
    }
}

impl Rescale {
    /// By `multiplier / 2^shift`, between signed types with no zero points.
    pub fn by(multiplier: i64, shift: i64, rounding_mode: RoundingMode) -> Self {
        Self {
            multiplier: [multiplier].into(),
            shift: [shift].into(),
            input_zp: 0,
            output_zp: 0,
            scale32: true,
            rounding_mode,
            per_channel: false,
            input_unsigned: false,
            output_unsigned: false,
        }
    }

    /// The rescale of these channels, in this order.
    pub fn for_channels(&self, channels: impl Iterator<Item = usize>) -> Self {
        if !self.per_channel {
            return self.clone();
        }
        let (multiplier, shift): (Vec<_>, Vec<_>) =
            channels.map(|channel| (self.multiplier[channel], self.shift[channel])).unzip();
        Self { multiplier: multiplier.into(), shift: shift.into(), ..self.clone() }
    }

    /// Whether the two differ in nothing but their scales.
    pub fn is_like(&self, other: &Self) -> bool {
        let Self { multiplier, shift, per_channel, .. } = other.clone();
        Self { multiplier, shift, per_channel, ..*self } == *other
    }

    /// One rescale for tensors side by side along the last axis, given each one's rescale and number of channels.
    pub fn joined(parts: &[(&Self, usize)]) -> Option<Self> {
        let &(first, _) =
            parts.first().filter(|(first, _)| parts.iter().all(|(part, _)| part.is_like(first)))?;
        if !first.per_channel && parts.iter().all(|&(part, _)| part == first) {
            return Some(first.clone());
        }
        let all = |field: fn(&Self) -> &[i64]| {
            parts
                .iter()
                .flat_map(|&(part, channels)| field(part).iter().copied().cycle().take(channels))
                .collect()
        };
        let (multiplier, shift) = (all(|part| &part.multiplier), all(|part| &part.shift));
        Some(Self { multiplier, shift, per_channel: true, ..*first })
    }

    /// Moves values of the other sign into the range of `element`.
    pub fn of_sign(element: Scalar) -> Self {
        let (half, output_unsigned) = (1 << (element.bits() - 1), element.is_unsigned());
        let (input_zp, output_zp) = if output_unsigned { (0, half) } else { (half, 0) };
        let unit = Self::by(1 << 30, 30, RoundingMode::Single);
        Self { input_zp, output_zp, input_unsigned: !output_unsigned, output_unsigned, ..unit }
    }
}
