//! One operator as a `tfl` op.

use std::sync::Arc;

use tosaka_ir::Location;
use tosaka_ir::module::{Attribute, Dense, Operation, TFLITE_OPERATORS, Type, ValueId};

use super::graph::{Graph, OP_COST, each};
use super::schema::{operator, operator_code};
use super::{entry, options};
use crate::binary::{OperatorLabel, string};
use crate::flatbuffer::{Result, Table};

const LEFT_OUT: i32 = -1;

const LSTM_INTERMEDIATES: [&str; 5] = [
    "input_to_input_intermediate",
    "input_to_forget_intermediate",
    "input_to_cell_intermediate",
    "input_to_output_intermediate",
    "effective_hidden_scale_intermediate",
];

/// An entry of the file's list of the operators that it uses.
pub(super) struct Code {
    builtin: String,
    custom: Option<String>,
}

impl Code {
    pub fn read(table: Table) -> Result<Self> {
        // Old files have only the byte, and new ones hold 127 there for any larger code.
        let small = table.number(operator_code::SMALL_CODE, 0_i8)?;
        let code = table.number(operator_code::CODE, 0_i32)?.max(small.into());
        let builtin = match usize::try_from(code).map(|code| TFLITE_OPERATORS.get(code)) {
            Ok(Some(&name)) => name.into(),
            // It may be of a newer schema, so it is listed with the operators that are not supported.
            Ok(None) => format!("BUILTIN_{code}"),
            Err(_) => return Err(format!("the operator code {code} is negative")),
        };
        let custom = (builtin == "CUSTOM").then(|| table.string(operator_code::CUSTOM_CODE)).transpose()?;
        Ok(Self { builtin, custom })
    }
}

impl Graph<'_, '_> {
    pub fn operator(&mut self, table: Table, index: usize, labels: &mut Vec<OperatorLabel>) -> Result<()> {
        let shared = self.shared;
        let code = table
            .number(operator::CODE, 0_u32)
            .and_then(|code| entry(&shared.codes, code, "operator code"))
            .map_err(|why| format!("operator {index}: {why}"))?;
        let name = code.custom.as_ref().filter(|name| !name.is_empty()).unwrap_or(&code.builtin);
        table.file().spend(2 * name.len())?;
        self.location = Location::Operator(labels.len() as u32);
        let output = self.append(table, code).map_err(|why| format!("operator {index} ({name}): {why}"))?;
        labels.push(OperatorLabel { graph: self.index, index, name: name.clone(), output });
        Ok(())
    }

    /// Gives the name of the first output.
    fn append(&mut self, table: Table, code: &Code) -> Result<String> {
        let mut left_out = None;
        let operands = each(&table.numbers(operator::INPUTS)?, "input", |tensor| match (tensor, left_out) {
            (LEFT_OUT, Some(none)) => Ok(none),
            (LEFT_OUT, None) => Ok(*left_out.insert(self.no_value()?)),
            _ => self.read(tensor),
        })?;
        let outputs = table.numbers(operator::OUTPUTS)?;
        let results = each(&outputs, "output", |tensor| self.write(tensor))?;
        if matches!(code.builtin.as_str(), "WHILE" | "IF") {
            // Each operand may get a cast in both regions.
            table.file().spend((operands.len() + 2).saturating_mul(2 * OP_COST))?;
        }
        let mut op = self.operation(&format!("tfl.{}", code.builtin.to_lowercase()), &operands, &results);
        op.attributes = options::read(table, &code.builtin)?;
        if let Some(name) = &code.custom {
            op.attributes.insert("custom_code".into(), string(name));
            op.attributes.insert("custom_option".into(), options::custom(table)?);
        }
        match (code.builtin.as_str(), &results[..]) {
            ("RESHAPE", &[result]) => self.shape_as_operand(&mut op, result)?,
            ("QUANTIZE", &[result]) => {
                op.attributes.insert("qtype".into(), Attribute::Type(self.values.ty(result).clone()));
            }
            ("LSTM" | "UNIDIRECTIONAL_SEQUENCE_LSTM", _) => {
                let types = each(&table.numbers(operator::INTERMEDIATES)?, "intermediate", |tensor| {
                    table.file().spend(size_of::<Type>())?;
                    self.declared_type(tensor)
                })?;
                if ![0, LSTM_INTERMEDIATES.len()].contains(&types.len()) {
                    return Err(format!(
                        "it has {} intermediates, and only 0 or 5 are supported",
                        types.len()
                    ));
                }
                let keys = LSTM_INTERMEDIATES.map(String::from);
                op.attributes.extend(keys.into_iter().zip(types.into_iter().map(Attribute::Type)));
            }
            _ => {}
        }
        let names = each(&outputs, "output", |tensor| self.name(tensor))?;
        self.push(op, &names)?;
        Ok(names.into_iter().next().unwrap_or_default())
    }

    fn no_value(&mut self) -> Result<ValueId> {
        self.literal("tfl.no_value", Type::Other("none".into()), Attribute::Unit)
    }

    /// Unless its second input is a list of `i32`, a reshape follows its options, or else its output.
    fn shape_as_operand(&mut self, op: &mut Operation, result: ValueId) -> Result<()> {
        let option = op.attributes.shift_remove("new_shape");
        let is_list = |&shape: &ValueId| {
            self.values.ty(shape).as_tensor().is_some_and(|ty| {
                ty.element == Type::signless(32) && ty.shape.as_ref().is_none_or(|dims| dims.len() == 1)
            })
        };
        if !matches!(op.operands.len(), 1 | 2) || op.operands.get(1).is_some_and(is_list) {
            return Ok(());
        }
        let extent =
            |item: &Attribute| if let Attribute::Integer(extent, _) = item { *extent as i32 } else { -1 };
        let declared = self.values.dims(result).unwrap_or_default();
        let shape: Vec<i32> = match option {
            // Early converters wrote a scalar's shape as one zero.
            Some(Attribute::List(items)) if items.iter().map(extent).eq([0]) => Vec::new(),
            Some(Attribute::List(items)) if !items.is_empty() => items.iter().map(extent).collect(),
            _ => declared.iter().map(|dim| dim.map_or(-1, |extent| extent as i32)).collect(),
        };
        let ty = Type::tensor(Some(vec![Some(shape.len())]), Type::signless(32));
        let bytes = Arc::new(shape.into_iter().flat_map(i32::to_le_bytes).collect());
        op.operands.truncate(1);
        op.operands.push(self.literal(
            "tfl.pseudo_const",
            ty.clone(),
            Attribute::Dense(Dense { ty, bytes }),
        )?);
        Ok(())
    }

    /// An operand that is no tensor of the file.
    fn literal(&mut self, name: &str, ty: Type, value: Attribute) -> Result<ValueId> {
        let result = self.values.add(ty);
        let attributes = [("value".into(), value)].into();
        self.push(Operation { attributes, ..self.operation(name, &[], &[result]) }, &[])?;
        Ok(result)
    }
}
