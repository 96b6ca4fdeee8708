//! `tosa-optional-decompositions`
//!
//! Each op is made a program of its own and optimised for a target that lacks it. So the rest of the module
//! stays as it was written, whatever functions, shapes and dialects it has.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::module::{
    Attribute, Attributes, Block, FunctionType, Module, Operation, Region, Type, ValueId, Values,
};
use tosaka_ir::{Diagnostic, ImportOptions, OpKind, Program, Severity, export, import};

use super::edit::{Editor, edit, with_element};
use crate::{CostTable, insert_rescales, lacks_rescales, optimize};

const REMOVED: [OpKind; 2] = [OpKind::TransposeConv2d, OpKind::DepthwiseConv2d];

/// Replaces the transposed and the pointwise depthwise convolutions of a verified, upgraded module, or warns.
pub(crate) fn decompose(module: &mut Module) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    edit(module, &mut |editor: &mut Editor, op: Operation| {
        if !is_wanted(editor, &op) {
            return editor.push(op);
        }
        match cheapest_form(editor, &op, &mut warnings) {
            Ok(form) => splice(editor, &op, export(&form)),
            Err(why) => {
                let warning =
                    Diagnostic::new(Severity::Warning, op.location, format!("{} is left as it is", op.name));
                warnings.push(warning.with_help(why));
                editor.push(op);
            }
        }
    });
    warnings
}

/// As in MLIR, a depthwise convolution goes only if it has a 1x1 kernel and no stride.
fn is_wanted(editor: &Editor, op: &Operation) -> bool {
    let is_pointwise = || {
        let weight = op.operands.get(1).and_then(|&weight| editor.values.dims(weight));
        matches!(weight, Some([Some(1), Some(1), ..]))
            && matches!(op.attributes.get("stride"), Some(Attribute::Array(_, strides)) if strides.iter().all(|stride| stride.to_i64() == 1))
    };
    match OpKind::from_name(&op.name) {
        Some(OpKind::TransposeConv2d) => true,
        Some(OpKind::DepthwiseConv2d) => is_pointwise(),
        _ => false,
    }
}

/// A program from the operands that are not constant to the op's result.
fn cheapest_form(editor: &Editor, op: &Operation, warnings: &mut Vec<Diagnostic>) -> Result<Program, String> {
    let is_static =
        |&operand: &ValueId| editor.values.dims(operand).is_some_and(|dims| !dims.contains(&None));
    if !op.operands.iter().all(is_static) {
        return Err(
            "its operands need known shapes: run tosa-infer-shapes first, with --batch or --input-shape"
                .into(),
        );
    }
    let first =
        |errors: Vec<Diagnostic>| errors.into_iter().next().map(|error| error.message).unwrap_or_default();
    let (mut program, _) = import(&outline(editor, op), &ImportOptions::default()).map_err(first)?;
    if lacks_rescales(&program) {
        let (lowered, more) = insert_rescales(&program).map_err(first)?;
        program = lowered.program;
        warnings.extend(more);
    }
    Ok(optimize(&program, &CostTable::default().without(REMOVED)).map_err(first)?.program)
}

/// A module with one function, which holds `op` and its constants.
fn outline(editor: &Editor, op: &Operation) -> Module {
    let (mut values, mut body, mut alone) = (Values::default(), Block::default(), op.clone());
    let mut signature = FunctionType::default();
    for operand in &mut alone.operands {
        let (ty, constant) = (editor.values.ty(*operand), editor.constant(*operand));
        *operand = values.add(ty.clone());
        match constant {
            Some(constant) => {
                body.operations.push(Operation { results: [*operand].into(), ..constant.clone() })
            }
            None => {
                body.arguments.push(*operand);
                signature.inputs.push(ty.clone());
            }
        }
    }
    signature.results = op.results.iter().map(|&result| editor.values.ty(result).clone()).collect();
    alone.results = signature.results.iter().map(|ty| values.add(ty.clone())).collect();
    let terminator =
        Operation { name: "func.return".into(), operands: alone.results[..].into(), ..Default::default() };
    body.operations.extend([alone, terminator]);

    let around = |name: &str, block| Operation {
        name: name.into(),
        regions: vec![Region { blocks: vec![block] }],
        ..Default::default()
    };
    let mut function = around("func.func", body);
    function.attributes.insert("function_type".into(), Attribute::Type(Type::Function(Arc::new(signature))));
    function.attributes.insert("sym_name".into(), Attribute::String("main".into()));
    let root = around("builtin.module", Block { operations: vec![function], ..Default::default() });
    Module { root, values, ..Default::default() }
}

/// Pushes the body of the only function of `form` in the place of `op`.
fn splice(editor: &mut Editor, op: &Operation, form: Module) {
    let function = form.root.descendants().next().expect("a program is exported as one function");
    let body = &function.regions[0].blocks[0];
    let (constants, inputs): (Vec<ValueId>, Vec<ValueId>) =
        op.operands.iter().partition(|&&operand| editor.constant(operand).is_some());
    constants.into_iter().for_each(|constant| editor.remove_constant_if_unused(constant));

    let mut spliced = HashMap::new();
    for (&argument, mut input) in body.arguments.iter().zip(inputs) {
        if matches!(editor.element(input), Type::Quant(_)) {
            input = editor.emit("quant.scast", &[input], Attributes::new(), form.values.ty(argument).clone());
        }
        spliced.insert(argument, input);
    }
    let (terminator, operations) = body.operations.split_last().expect("a function ends with a return");
    let (result, answer) = (op.results[0], terminator.operands[0]);
    let has_declared_type = form.values.ty(answer) == editor.values.ty(result);
    for new in operations {
        let operands: Vec<_> = new.operands.iter().map(|operand| spliced[operand]).collect();
        let value = match new.results[0] {
            last if last == answer && has_declared_type => result,
            other => editor.values.add(form.values.ty(other).clone()),
        };
        editor.define(value, &new.name, &operands, new.attributes.clone());
        spliced.insert(new.results[0], value);
    }
    if spliced[&answer] != result {
        cast(editor, spliced[&answer], result);
    }
}

/// Defines `result` as `value`, whose type may have more of a shape and lack the quantization.
fn cast(editor: &mut Editor, mut value: ValueId, result: ValueId) {
    if !matches!(editor.element(result), Type::Quant(_)) {
        return editor.define(result, "tensor.cast", &[value], Attributes::new());
    }
    let stored = with_element(editor.values.ty(result), editor.element(value).clone());
    if stored != *editor.values.ty(value) {
        value = editor.emit("tensor.cast", &[value], Attributes::new(), stored);
    }
    editor.define(result, "quant.scast", &[value], Attributes::new());
}
