//! `tosa-optional-decompositions`
//!
//! Each op is made a program of its own and optimised for a target that lacks it. So the rest of the module
//! stays as it was written, whatever functions, shapes and dialects it has.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::module::{
    Attribute, Attributes, Block, FunctionType, Module, Operation, Region, Type, ValueId, Values,
};
use tosaka_ir::{Diagnostic, ImportOptions, OpKind, Severity, export, import};

use super::edit::{Editor, edit, with_element};
use super::open_batch::{SAMPLE_BATCH, open_batch};
use crate::{CostTable, Options, insert_rescales, lacks_rescales, optimize_with};

const REMOVED: [OpKind; 2] = [OpKind::TransposeConv2d, OpKind::DepthwiseConv2d];

/// Replaces the transposed and the pointwise depthwise convolutions of a verified, upgraded module, or warns.
pub(crate) fn decompose(module: &mut Module) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    edit(module, &mut |editor: &mut Editor, op: Operation| {
        if !is_wanted(editor, &op) {
            return editor.push(op);
        }
        match cheapest_form(editor, &op, &mut warnings) {
            Ok(form) => splice(editor, &op, form),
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

/// A function from the operands that are not constant to the op's result.
fn cheapest_form(editor: &Editor, op: &Operation, warnings: &mut Vec<Diagnostic>) -> Result<Module, String> {
    // The first extent of the first operand is the batch.
    let is_known = |(index, &operand): (usize, &ValueId)| {
        let dims = editor.values.dims(operand);
        dims.is_some_and(|dims| dims.iter().skip(usize::from(index == 0)).all(Option::is_some))
    };
    if !op.operands.iter().enumerate().all(is_known) {
        return Err(
            "its operands need known shapes, apart from the batch: run tosa-infer-shapes first, with \
            --input-shape"
                .into(),
        );
    }
    let has_open_batch = matches!(editor.values.dims(op.operands[0]), Some([None, ..]));
    let first =
        |errors: Vec<Diagnostic>| errors.into_iter().next().map(|error| error.message).unwrap_or_default();
    let options = ImportOptions { batch: has_open_batch.then_some(SAMPLE_BATCH), ..Default::default() };
    let (mut program, _) = import(&outline(editor, op), &options).map_err(first)?;
    if lacks_rescales(&program) {
        let (lowered, more) = insert_rescales(&program).map_err(first)?;
        program = lowered.program;
        warnings.extend(more);
    }
    // The cheapest form may mix the samples of a batch where a plain lowering does not.
    for lowering_only in [false, true] {
        let (costs, options) =
            (CostTable::default().without(REMOVED), Options { lowering_only, ..Options::default() });
        let mut form = export(&optimize_with(&program, &costs, options).map_err(first)?.program);
        if !has_open_batch || open_batch(&mut form) {
            return Ok(form);
        }
    }
    Err("no form of it holds for every batch: give one with --batch, and run tosa-infer-shapes first".into())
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
    let result = values.add(editor.values.ty(op.results[0]).clone());
    // The result may state a batch that the input leaves open.
    if let (Some([batch, ..]), Some([_, rest @ ..])) = (values.dims(alone.operands[0]), values.dims(result)) {
        values.set_shape(result, Some([&[*batch], rest].concat()));
    }
    signature.results = vec![values.ty(result).clone()];
    alone.results = [result].into();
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
        let mut attributes = new.attributes.clone();
        if new.results[0] == answer {
            attributes.extend(op.foreign_attributes().into_iter().filter(|(key, _)| key != "local_bound"));
        }
        editor.define(value, &new.name, &operands, attributes);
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
