//! The operators of TOSA 1.0, with the fields of their attribute tables.

use super::attributes::Kind::{self, *};
use super::schema;
use crate::flatbuffer::{Result, Table};

/// In the order of the table's fields, under MLIR's names.
pub(super) type Fields = &'static [(&'static str, Kind)];

const AXIS: (&str, Kind) = ("axis", Integer);
const KERNEL: (&str, Kind) = ("kernel", Extents);
const STRIDE: (&str, Kind) = ("stride", Extents);
const PAD: (&str, Kind) = ("pad", Extents);
const LOCAL_BOUND: (&str, Kind) = ("local_bound", Hint);
const ACCUMULATOR: (&str, Kind) = ("acc_type", ElementType);
const NAN_MODE: (&str, Kind) = ("nan_mode", Enum(&["PROPAGATE", "IGNORE"]));
const CONVOLUTION: Fields = &[PAD, STRIDE, ("dilation", Extents), LOCAL_BOUND, ACCUMULATOR];
const RESCALE: Fields = &[
    ("scale32", Flag),
    ("rounding_mode", Enum(&["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"])),
    ("per_channel", Flag),
    ("input_unsigned", Flag),
    ("output_unsigned", Flag),
];

/// By code, from 1.
const NAMES: &str = "ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FFT2D MATMUL MAX_POOL2D RFFT2D \
    TRANSPOSE_CONV2D CLAMP ERF SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR BITWISE_XOR INTDIV \
    LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR LOGICAL_XOR MAXIMUM MINIMUM MUL POW SUB TABLE \
    ABS BITWISE_NOT CEIL CLZ COS EXP FLOOR LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT SIN SELECT EQUAL GREATER \
    GREATER_EQUAL REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE \
    REVERSE SLICE TILE TRANSPOSE GATHER SCATTER RESIZE CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP \
    VARIABLE VARIABLE_WRITE VARIABLE_READ CONST_SHAPE";

fn name_of(code: u32) -> Option<&'static str> {
    NAMES.split(' ').nth((code as usize).checked_sub(1)?)
}

pub(super) fn code_of(name: &str) -> Option<u8> {
    NAMES.split(' ').position(|known| known == name).map(|index| index as u8 + 1)
}

pub(super) fn fields_of(name: &str) -> Fields {
    match name {
        "ARGMAX" | "REDUCE_MAX" | "REDUCE_MIN" => &[AXIS, NAN_MODE],
        "REDUCE_ALL" | "REDUCE_ANY" | "REDUCE_PRODUCT" | "REDUCE_SUM" | "CONCAT" | "REVERSE" => &[AXIS],
        "CONV2D" | "CONV3D" | "DEPTHWISE_CONV2D" => CONVOLUTION,
        "TRANSPOSE_CONV2D" => &[("out_pad", Extents), STRIDE, LOCAL_BOUND, ACCUMULATOR],
        "AVG_POOL2D" => &[KERNEL, STRIDE, PAD, ACCUMULATOR],
        "MAX_POOL2D" => &[KERNEL, STRIDE, PAD, NAN_MODE],
        "FFT2D" => &[("inverse", Flag), LOCAL_BOUND],
        "RFFT2D" => &[LOCAL_BOUND],
        "CLAMP" => &[("min_val", Element), ("max_val", Element), NAN_MODE],
        "ARITHMETIC_RIGHT_SHIFT" => &[("round", Flag)],
        "MAXIMUM" | "MINIMUM" => &[NAN_MODE],
        "TRANSPOSE" => &[("perms", Axes)],
        "RESIZE" => &[("mode", Enum(&["NEAREST_NEIGHBOR", "BILINEAR"]))],
        "CAST" => &[("input_unsigned", Later)],
        "RESCALE" => RESCALE,
        "CUSTOM" => &[("operator_name", Text), ("domain_name", Text), ("implementation_attrs", Text)],
        "COND_IF" => &[("then_graph", Graph), ("else_graph", Graph)],
        "WHILE_LOOP" => &[("cond_graph", Graph), ("body_graph", Graph)],
        _ => &[],
    }
}

pub(super) struct Operator<'a> {
    /// As the schema spells it.
    pub name: &'static str,
    pub fields: Fields,
    pub attributes: Option<Table<'a>>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl<'a> Operator<'a> {
    pub fn read(table: Table<'a>) -> Result<Self> {
        let code = table.number(schema::operator::OP, 0u32)?;
        let name =
            name_of(code).ok_or_else(|| format!("its code {code} is not that of a TOSA 1.0 operator"))?;
        let fields = fields_of(name);
        // The union's tags run as the codes do.
        let attributes = match table.number(schema::operator::ATTRIBUTE_TYPE, 0u8)? {
            tag if tag == 0 || fields.is_empty() => None,
            tag if name_of(tag.into()).map(fields_of) == Some(fields) => {
                table.table(schema::operator::ATTRIBUTE)?
            }
            _ => return Err(format!("it is {name}, but has the attributes of another operator")),
        };
        let (inputs, outputs) =
            (table.strings(schema::operator::INPUTS)?, table.strings(schema::operator::OUTPUTS)?);
        Ok(Self { name, fields, attributes, inputs, outputs })
    }

    /// A variable is a tensor in the file, and reading or writing it is a copy from or to that tensor.
    pub fn mlir_name(&self) -> String {
        match self.name {
            "VARIABLE_READ" | "VARIABLE_WRITE" => "tosa.identity".into(),
            name => format!("tosa.{}", name.to_lowercase()),
        }
    }
}
