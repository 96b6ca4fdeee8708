//! Checks a module: its structure, the names in it, and what its TOSA ops mean.
//!
//! What is sound but cannot be compiled passes here, and is refused by [`crate::import`].

mod names;
mod program;
mod quant;
mod structure;
pub(crate) mod symbols;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

pub(crate) use names::canonical;
pub use names::{nearest, nearest_op};
pub(crate) use program::{Variables, verify_node};
use symbols::{Symbols, blocks, variable_declarations};

use crate::infer::check_op;
use crate::infer::control::{self, Boundary};
use crate::module::{Block, Module, Operation, Region, ValueId, Values};
use crate::op::storage::partial_of;
use crate::op::{Category, Constant, Refusal, read_constant, read_op_with_stand_ins, read_variable};
use crate::{Diagnostic, Op, OpKind, Severity, TensorType};

#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// Lets ops of dialects that tosaka does not know pass unchecked.
    pub allow_unregistered_dialect: bool,
}

/// Every error and warning in the module, in the order of the text.
pub fn verify(module: &Module, options: &VerifyOptions) -> Vec<Diagnostic> {
    let mut verifier = Verifier {
        values: &module.values,
        options,
        visible_in: vec![None; module.values.count()],
        constants: HashMap::new(),
        errors: Vec::new(),
    };
    verifier.module(&module.root, 0);
    verifier.errors.sort_by_key(|error| error.location);
    verifier.errors
}

struct Verifier<'a> {
    values: &'a Values,
    options: &'a VerifyOptions,
    /// For each value now in scope, how many isolated ops are around it.
    visible_in: Vec<Option<usize>>,
    constants: HashMap<ValueId, Constant>,
    errors: Vec<Diagnostic>,
}

/// The names that the ops of one `builtin.module` can refer to.
struct Scope<'a> {
    symbols: Symbols<'a>,
    /// `None` for a variable whose declaration cannot be read.
    variables: HashMap<String, Option<TensorType>>,
}

impl Verifier<'_> {
    fn module(&mut self, module: &Operation, isolation: usize) {
        let mut scope = Scope { symbols: Symbols::of(module), variables: HashMap::new() };
        self.errors.append(&mut scope.symbols.duplicates);
        for declaration in variable_declarations(module) {
            self.declare_variable(&mut scope, declaration);
        }
        self.regions(&scope, module, isolation);
    }

    fn declare_variable(&mut self, scope: &mut Scope, declaration: &Operation) {
        let (name, ty) = match read_variable(declaration) {
            Ok(variable) => (variable.name, Some(variable.ty)),
            Err(refusal) => {
                self.report(declaration, Err(refusal));
                (symbols::symbol_name(declaration).unwrap_or_default(), None)
            }
        };
        match scope.variables.entry(name) {
            Entry::Vacant(entry) => drop(entry.insert(ty)),
            Entry::Occupied(entry) => {
                self.report(declaration, Err(format!("variable @{} is declared twice", entry.key()).into()));
            }
        }
    }

    fn regions(&mut self, scope: &Scope, parent: &Operation, isolation: usize) {
        let isolation = isolation + usize::from(structure::is_isolated(parent));
        for region in &parent.regions {
            // Order is only known to matter in a single block of an op that tosaka knows.
            let is_ordered =
                region.blocks.len() == 1 && (parent.name == "func.func" || parent.name.starts_with("tosa."));
            if !is_ordered {
                self.set_visible(definitions(region), Some(isolation));
            }
            for block in &region.blocks {
                self.block(scope, parent, block, isolation);
            }
            self.set_visible(definitions(region), None);
        }
    }

    fn block(&mut self, scope: &Scope, parent: &Operation, block: &Block, isolation: usize) {
        self.errors.extend(structure::check_terminators(parent, block).err());
        self.set_visible(block.arguments.iter(), Some(isolation));
        for operation in &block.operations {
            self.check_visibility(operation, isolation);
            let checked = self.operation(scope, operation);
            self.errors.extend(checked.err());
            match operation.name.as_str() {
                "builtin.module" => self.module(operation, isolation),
                _ => self.regions(scope, operation, isolation),
            }
            self.set_visible(operation.results.iter(), Some(isolation));
        }
    }

    fn set_visible<'v>(&mut self, values: impl Iterator<Item = &'v ValueId>, isolation: Option<usize>) {
        values.for_each(|value| self.visible_in[value.index()] = isolation);
    }

    fn check_visibility(&mut self, operation: &Operation, isolation: usize) {
        for (index, operand) in operation.operands.iter().enumerate() {
            let why = match self.visible_in[operand.index()] {
                Some(found) if found == isolation => continue,
                Some(_) => "is defined outside the isolated region that uses it",
                None => "is not defined before this use",
            };
            return self.report(operation, Err(format!("operand {index} {why}").into()));
        }
    }

    fn operation(&mut self, scope: &Scope, operation: &Operation) -> Result<(), Diagnostic> {
        let checked = match (OpKind::from_name(&operation.name), operation.name.as_str()) {
            (Some(kind), _) => {
                let strangers = names::check_attribute_names(kind, operation);
                let is_misspelled = strangers.iter().any(|found| found.severity == Severity::Error);
                self.errors.extend(strangers);
                if is_misspelled {
                    return Ok(());
                }
                self.tosa_op(scope, kind, operation)
            }
            (_, "tosa.const_shape" | "arith.constant") => {
                read_constant(operation, self.values).map(|constant| {
                    self.constants.insert(operation.results[0], constant);
                })
            }
            (_, "func.func") => return structure::check_function(self.values, operation),
            (_, "func.call") => return structure::check_call(self.values, &scope.symbols, operation),
            _ => {
                names::check_op_name(operation, self.options)?;
                match names::canonical(operation).strip_prefix("quant.") {
                    Some(name) => quant::check(name, operation, self.values).map_err(Refusal::from),
                    None => Ok(()),
                }
            }
        };
        self.report(operation, checked);
        Ok(())
    }

    fn tosa_op(&mut self, scope: &Scope, kind: OpKind, operation: &Operation) -> Result<(), Refusal> {
        let read =
            read_op_with_stand_ins(kind, operation, self.values, |id| self.constants.get(&id).cloned())?;
        if kind.category() == Category::Control {
            let outer = Boundary { inputs: read.operands, outputs: read.results };
            return self.control_op(scope, &read.op, operation, &outer);
        }
        if read.is_real {
            // Its storage types say nothing, so the import checks it as an op on floats.
            return Ok(());
        }
        check_op(&read.op, &read.operands, &read.results[0])?;
        if let Op::Const(constant) = read.op {
            self.constants.insert(operation.results[0], Constant::Tensor(constant.values));
        }
        Ok(())
    }

    fn control_op(
        &self,
        scope: &Scope,
        op: &Op,
        operation: &Operation,
        outer: &Boundary,
    ) -> Result<(), Refusal> {
        if let Op::VariableRead(access) | Op::VariableWrite(access) = op
            && scope.variables.get(&access.name) == Some(&None)
        {
            return Ok(());
        }
        if operation.regions.iter().any(|region| region.blocks.len() != 1) {
            return Err(Refusal::Invalid("each region must have exactly one block".into()));
        }
        let types =
            |ids: &[ValueId]| ids.iter().map(|&id| partial_of(self.values.ty(id))).collect::<Result<_, _>>();
        let mut regions = Vec::new();
        for block in blocks(operation) {
            let last = block.operations.last().filter(|last| last.name == "tosa.yield");
            let last = last.ok_or_else(|| "each region must end with tosa.yield".to_owned())?;
            regions.push(Boundary { inputs: types(&block.arguments)?, outputs: types(&last.operands)? });
        }
        Ok(control::check(op, outer, &regions, |name| scope.variables.get(name)?.as_ref())?)
    }

    fn report(&mut self, operation: &Operation, checked: Result<(), Refusal>) {
        if let Err(Refusal::Invalid(why)) = checked {
            self.errors.push(Diagnostic::error(operation.location, format!("{}: {why}", operation.name)));
        }
    }
}

fn definitions(region: &Region) -> impl Iterator<Item = &ValueId> {
    region.blocks.iter().flat_map(|block| {
        block.arguments.iter().chain(block.operations.iter().flat_map(|operation| &operation.results))
    })
}
