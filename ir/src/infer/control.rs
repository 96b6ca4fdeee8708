//! The types of ops that have regions, effects or several results.

use super::{PartialType, check_operand_count, routines};
use crate::words::joined;
use crate::{Op, OpKind, Scalar, TensorType};

/// What a region, or the op around it, takes and gives.
pub(crate) struct Boundary {
    pub inputs: Vec<PartialType>,
    pub outputs: Vec<PartialType>,
}

/// Checks a control op. `variable` finds the type of a variable by its name.
pub(crate) fn check<'a>(
    op: &Op,
    outer: &Boundary,
    regions: &[Boundary],
    variable: impl Fn(&str) -> Option<&'a TensorType>,
) -> Result<(), String> {
    check_operand_count(op.kind(), outer.inputs.len(), std::iter::empty())?;
    match (op, regions) {
        (Op::CondIf, [then, otherwise]) => {
            condition("the condition", &outer.inputs[..1])?;
            for (name, region) in [("then", then), ("else", otherwise)] {
                same_list(
                    &format!("the {name} region's inputs"),
                    &region.inputs,
                    "input_list",
                    &outer.inputs[1..],
                )?;
                same_list(
                    &format!("the {name} region's outputs"),
                    &region.outputs,
                    "the results",
                    &outer.outputs,
                )?;
            }
            same_list("the else region's outputs", &otherwise.outputs, "the then region's", &then.outputs)
        }
        (Op::WhileLoop, [test, body]) => {
            same_list("the results", &outer.outputs, "input_list", &outer.inputs)?;
            same_list("the condition region's inputs", &test.inputs, "input_list", &outer.inputs)?;
            same_list("the body's inputs", &body.inputs, "input_list", &outer.inputs)?;
            same_list("the body's outputs", &body.outputs, "input_list", &outer.inputs)?;
            condition("the condition region's output", &test.outputs)
        }
        (Op::VariableRead(access) | Op::VariableWrite(access), []) => {
            let declared =
                variable(&access.name).ok_or_else(|| format!("variable @{} is not declared", access.name))?;
            let value = if op.kind() == OpKind::VariableRead { &outer.outputs } else { &outer.inputs };
            same_list("the value", value, &format!("variable @{}", access.name), &[declared.into()])
        }
        (Op::Fft2d(_) | Op::Rfft2d, []) => routines::fourier(*op == Op::Rfft2d, outer),
        (Op::Custom(custom), []) => routines::custom(custom, outer),
        _ => Err(format!("cannot have {} regions", regions.len())),
    }
}

fn condition(name: &str, types: &[PartialType]) -> Result<(), String> {
    match types {
        [ty] if ty.element != Scalar::Bool => Err(format!("{name} must have element type i1, found {ty}")),
        [ty] if ty.shape.iter().flatten().flatten().all(|&extent| extent == 1) => Ok(()),
        _ => Err(format!("{name} must be a tensor of one element, found {}", list(types))),
    }
}

fn same_list(name: &str, found: &[PartialType], other: &str, expected: &[PartialType]) -> Result<(), String> {
    if found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.refined(b).is_some()) {
        return Ok(());
    }
    Err(format!("{name} must match {other}: expected {}, found {}", list(expected), list(found)))
}

fn list(types: &[PartialType]) -> String {
    format!("({})", joined(types, ", "))
}
