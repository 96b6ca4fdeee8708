//! The functions and variables of one `builtin.module`.

use indexmap::IndexMap;

use super::names::nearest;
use crate::module::{Attribute, Block, FunctionType, Operation, Type};
use crate::{Diagnostic, Location};

/// The ops directly in a module that define a name, in their order.
#[derive(Default)]
pub(crate) struct Symbols<'a> {
    definitions: IndexMap<String, &'a Operation>,
    pub duplicates: Vec<Diagnostic>,
}

/// A `func.func` that has a name and a type.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub operation: &'a Operation,
    pub ty: &'a FunctionType,
}

impl<'a> Symbols<'a> {
    pub fn of(module: &'a Operation) -> Self {
        let mut symbols = Self::default();
        for operation in children(module) {
            let Some(name) = symbol_name(operation) else { continue };
            match symbols.definitions.get(&name) {
                // Variables can also clash across functions, which the verifier reports in one way.
                Some(first) if first.name == "tosa.variable" && operation.name == first.name => {}
                Some(first) => symbols.duplicates.push(
                    Diagnostic::error(operation.location, format!("redefinition of symbol @{name}"))
                        .with_note(first.location, "first defined here"),
                ),
                None => drop(symbols.definitions.insert(name, operation)),
            }
        }
        symbols
    }

    pub fn functions(&self) -> impl Iterator<Item = (&str, Function<'a>)> {
        self.definitions
            .iter()
            .filter_map(|(name, operation)| Some((name.as_str(), Function::of(operation)?)))
    }

    pub fn function(&self, name: &str, used_at: Location) -> Result<Function<'a>, Diagnostic> {
        self.definitions.get(name).and_then(|operation| Function::of(operation)).ok_or_else(|| {
            // Bounded, so that many faulty calls among many functions stay linear.
            let candidates = self.functions().map(|(name, _)| name).take(256);
            let error = Diagnostic::error(used_at, format!("there is no function @{name}"));
            match nearest(name, candidates) {
                Some(near) => error.with_help(format!("did you mean @{near}?")),
                None => error,
            }
        })
    }

    pub fn callee(&self, call: &Operation) -> Result<Function<'a>, Diagnostic> {
        let name = call.attributes.get("callee").and_then(Attribute::text);
        let name =
            name.ok_or_else(|| Diagnostic::error(call.location, "func.call: attribute 'callee' is missing"))?;
        self.function(&name, call.location)
    }
}

impl<'a> Function<'a> {
    pub fn of(operation: &'a Operation) -> Option<Self> {
        match operation.attributes.get("function_type")? {
            Attribute::Type(Type::Function(ty)) if operation.name == "func.func" => {
                Some(Self { operation, ty })
            }
            _ => None,
        }
    }

    pub fn name(self) -> String {
        symbol_name(self.operation).unwrap_or_default()
    }

    /// No blocks at all for a declaration.
    pub fn blocks(self) -> &'a [Block] {
        self.operation.regions.first().map_or(&[], |region| &region.blocks)
    }

    pub fn is_public(self) -> bool {
        self.operation
            .attributes
            .get("sym_visibility")
            .and_then(Attribute::text)
            .is_none_or(|word| word == "public")
    }
}

pub(crate) fn symbol_name(operation: &Operation) -> Option<String> {
    operation.attributes.get("sym_name")?.text()
}

pub(crate) fn blocks(operation: &Operation) -> impl Iterator<Item = &Block> {
    operation.regions.iter().flat_map(|region| &region.blocks)
}

pub(crate) fn children(operation: &Operation) -> impl Iterator<Item = &Operation> {
    blocks(operation).flat_map(|block| &block.operations)
}

/// The `tosa.variable` ops of a module. They may stand in its functions too.
pub(crate) fn variable_declarations(scope: &Operation) -> Vec<&Operation> {
    let mut found = Vec::new();
    for child in children(scope) {
        match child.name.as_str() {
            "tosa.variable" => found.push(child),
            "builtin.module" => {}
            _ => found.extend(variable_declarations(child)),
        }
    }
    found
}
