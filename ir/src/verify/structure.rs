//! The rules for functions, calls and terminators.

use super::names::canonical;
use super::symbols::{Function, Symbols, symbol_name};
use crate::Diagnostic;
use crate::module::{Block, Operation, Type, ValueId, Values};
use crate::words::joined;

/// Each terminator, and the ops whose blocks it ends.
const TERMINATORS: &[(&str, &[&str])] = &[
    ("func.return", &["func.func"]),
    ("tosa.yield", &["tosa.cond_if", "tosa.while_loop"]),
    ("quant.return", &["quant.region"]),
];

/// Whether the op's regions are closed to the values around it.
pub(super) fn is_isolated(operation: &Operation) -> bool {
    matches!(&*canonical(operation), "builtin.module" | "func.func" | "quant.region")
}

pub(super) fn check_terminators(parent: &Operation, block: &Block) -> Result<(), Diagnostic> {
    let terminator =
        |operation: &Operation| TERMINATORS.iter().find(|(name, _)| *name == canonical(operation));
    let parent_name = canonical(parent);
    let expected = TERMINATORS.iter().find(|(_, parents)| parents.contains(&&*parent_name));
    for (index, operation) in block.operations.iter().enumerate() {
        let Some((name, parents)) = terminator(operation) else { continue };
        if index + 1 < block.operations.len() {
            return Err(Diagnostic::error(
                operation.location,
                format!("{name} must be the last op of its block"),
            ));
        }
        let parent_is_known = expected.is_some() || parent.name == "builtin.module";
        if parent_is_known && !parents.contains(&&*parent_name) {
            let message =
                format!("{name} must be inside {}, found it in {}", parents.join(" or "), parent.name);
            return Err(Diagnostic::error(operation.location, message));
        }
    }
    // An op of a dialect that tosaka does not know may well be a terminator.
    let may_end = |last: &Operation| {
        terminator(last).is_some()
            || !["tosa.", "func.", "quant.", "arith."].iter().any(|d| canonical(last).starts_with(d))
    };
    match (expected, block.operations.last()) {
        (Some((name, _)), last) if !last.is_some_and(may_end) => {
            let location = last.unwrap_or(parent).location;
            Err(Diagnostic::error(location, format!("a block of {} must end with {name}", parent.name)))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_function(values: &Values, operation: &Operation) -> Result<(), Diagnostic> {
    let Some((function, name)) = Function::of(operation).zip(symbol_name(operation)) else {
        return Err(Diagnostic::error(
            operation.location,
            "func.func needs a 'sym_name' and a 'function_type'",
        ));
    };
    if let Some(entry) = function.blocks().first() {
        expect_types(
            values,
            operation,
            &format!("the arguments of @{name}"),
            &entry.arguments,
            &function.ty.inputs,
        )?;
    }
    let returns = function.blocks().iter().filter_map(|block| block.operations.last());
    for last in returns.filter(|last| last.name == "func.return") {
        expect_types(
            values,
            last,
            &format!("the values that @{name} returns"),
            &last.operands,
            &function.ty.results,
        )
        .map_err(|error| error.with_note(operation.location, "the function's type is declared here"))?;
    }
    Ok(())
}

pub(super) fn check_call(values: &Values, symbols: &Symbols, call: &Operation) -> Result<(), Diagnostic> {
    let callee = symbols.callee(call)?;
    let name = callee.name();
    expect_types(
        values,
        call,
        &format!("the operands of the call to @{name}"),
        &call.operands,
        &callee.ty.inputs,
    )
    .and_then(|()| {
        expect_types(
            values,
            call,
            &format!("the results of the call to @{name}"),
            &call.results,
            &callee.ty.results,
        )
    })
    .map_err(|error| error.with_note(callee.operation.location, "the function's type is declared here"))
}

fn expect_types(
    values: &Values,
    at: &Operation,
    what: &str,
    ids: &[ValueId],
    expected: &[Type],
) -> Result<(), Diagnostic> {
    let found = || ids.iter().map(|&id| values.ty(id));
    if found().eq(expected) {
        return Ok(());
    }
    let message =
        format!("{what} must have the types ({}), found ({})", joined(expected, ", "), joined(found(), ", "));
    Err(Diagnostic::error(at.location, message))
}
