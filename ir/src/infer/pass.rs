//! Writes inferred shapes into a module.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use super::module::{CASTS, ShapeInference, common, refine, yielded};
use crate::module::{Attribute, Dim, Module, Operation, Type, Values};
use crate::op::read_variable;
use crate::verify::symbols::{blocks, symbol_name, variable_declarations};

/// Attempts to infer a loop's carried shapes before falling back on its declared types. Two suffice for nearly any
/// loop.
const LOOP_GUESSES: usize = 4;

/// Loops nested deeper keep their written types, since each level multiplies the guesses.
const GUESSED_DEPTH: usize = 3;

/// Makes every type as precise as the ops allow.
///
/// A function that nothing calls gets the inferred result types. Wherever else a type must stay, as at a call
/// or an op of another dialect, a `tensor.cast` restores it.
pub fn infer_shapes(module: &mut Module) {
    let written = module.values.clone();
    let variables = variable_declarations(&module.root).into_iter().filter_map(|op| read_variable(op).ok());
    let variables =
        variables.map(|variable| (variable.name, variable.ty.shape.into_iter().map(Some).collect()));
    let mut walk = Walk { written: &written, variables: variables.collect(), inference: Default::default() };
    walk.operation(&module.root, &mut module.values, 0);

    let attributes = module.root.descendants().flat_map(|op| op.attributes.values());
    let called = attributes
        .filter(|attribute| matches!(attribute, Attribute::Symbol(_)))
        .filter_map(Attribute::text)
        .collect();
    reconcile(&mut module.root, &mut module.values, &written, &called);
}

struct Walk<'a> {
    written: &'a Values,
    variables: HashMap<String, Vec<Dim>>,
    inference: ShapeInference,
}

impl Walk<'_> {
    fn operation(&mut self, op: &Operation, values: &mut Values, loops: usize) {
        // The body of a loop is visited again after a wrong guess, whose traces must go.
        for &value in op.results.iter().chain(blocks(op).flat_map(|block| &block.arguments)) {
            values.set_type(value, self.written.ty(value).clone());
        }
        self.inference.enter(op, values);
        match (op.name.as_str(), &op.results[..]) {
            ("tosa.while_loop", _) => self.while_loop(op, values, loops + 1),
            ("tosa.variable_read", &[result]) => {
                let name = op.attributes.get("name").and_then(Attribute::text).unwrap_or_default();
                refine(values, result, self.variables.get(&name).cloned());
            }
            _ => self.regions(op, values, loops),
        }
        self.inference.leave(op, values);
    }

    fn regions(&mut self, op: &Operation, values: &mut Values, loops: usize) {
        blocks(op).flat_map(|block| &block.operations).for_each(|child| self.operation(child, values, loops));
    }

    /// Starts from the operands' shapes, and forgets each extent that the body changes.
    fn while_loop(&mut self, op: &Operation, values: &mut Values, loops: usize) {
        let mut guess: Vec<_> =
            op.operands.iter().map(|&operand| values.dims(operand).map(Vec::from)).collect();
        for _ in 0..if loops <= GUESSED_DEPTH { LOOP_GUESSES } else { 0 } {
            self.assume(op, values, &guess, loops);
            let outputs = blocks(op).nth(1).map_or(&[][..], yielded);
            let kept = guess
                .iter()
                .zip(outputs)
                .map(|(shape, &output)| common(shape.as_deref(), values.dims(output)));
            let kept: Vec<_> = kept.collect();
            if kept == guess {
                return;
            }
            guess = kept;
        }
        self.assume(op, values, &[], loops);
    }

    fn assume(&mut self, op: &Operation, values: &mut Values, shapes: &[Option<Vec<Dim>>], loops: usize) {
        for (index, &argument) in blocks(op).flat_map(|block| block.arguments.iter().enumerate()) {
            values.set_type(argument, self.written.ty(argument).clone());
            refine(values, argument, shapes.get(index).cloned().flatten());
        }
        self.regions(op, values, loops);
    }
}

/// Makes the users of refined values agree with them.
fn reconcile(parent: &mut Operation, values: &mut Values, written: &Values, called: &HashSet<String>) {
    let owns_signature = parent.name == "func.func"
        && blocks(parent).count() == 1
        && symbol_name(parent).is_some_and(|name| !called.contains(&name));
    let mut results: Option<Vec<Type>> = None;
    let declared = parent.function_type().map(|ty| ty.results.clone());
    for block in parent.regions.iter_mut().flat_map(|region| &mut region.blocks) {
        for mut op in take(&mut block.operations) {
            reconcile(&mut op, values, written, called);
            let was_sound = || {
                declared.as_ref().is_some_and(|types| op.operands.iter().map(|&id| written.ty(id)).eq(types))
            };
            if op.name == "func.return" && owns_signature && was_sound() {
                results = Some(op.operands.iter().map(|&operand| values.ty(operand).clone()).collect());
            } else if !op.name.starts_with("tosa.") && !CASTS.contains(&op.name.as_str()) {
                block.operations.extend(restore_operands(&mut op, values, written));
            }
            block.operations.push(op);
        }
    }
    if let Some((results, ty)) = results.zip(parent.function_type_mut()) {
        ty.results = results;
    }
}

/// The casts that give an op's operands the types that they were written with.
fn restore_operands(op: &mut Operation, values: &mut Values, written: &Values) -> Vec<Operation> {
    let mut casts = Vec::new();
    for operand in &mut op.operands {
        if values.ty(*operand) != written.ty(*operand) {
            let result = values.add(written.ty(*operand).clone());
            let (operands, results) = ([*operand].into_iter().collect(), [result].into());
            let name = "tensor.cast".into();
            casts.push(Operation { name, operands, results, location: op.location, ..Default::default() });
            *operand = result;
        }
    }
    casts
}
