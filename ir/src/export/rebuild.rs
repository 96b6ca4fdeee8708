//! A module with some of its functions replaced by programs, and all else about it kept.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::outline::outline;
use super::{function, region, variable};
use crate::import::{innermost_module, names};
use crate::module::{Attribute, Attributes, Block, Module, Operation, Origin, Values};
use crate::op::Category;
use crate::verify::symbols::children;
use crate::{Location, OpKind, Program};

pub struct Rebuilt<'a> {
    source: Option<&'a Module>,
    /// The source's ops that have something to pass on.
    annotated: HashMap<Location, &'a Operation>,
    values: Values,
    variables: IndexMap<String, Operation>,
    /// For each function, its new form and any that were outlined from it.
    functions: IndexMap<String, Vec<Operation>>,
}

/// The name and op of each function that has a body.
pub fn defined_functions(module: &Module) -> Vec<(String, &Operation)> {
    let functions = children(innermost_module(module)).filter(|op| is_defined_function(op));
    functions.filter_map(|function| Some((symbol(function)?, function))).collect()
}

/// The function that `op` calls, if it is a call.
pub fn callee(op: &Operation) -> Option<&str> {
    match op.attribute("callee") {
        Some(Attribute::Symbol(name)) if op.name == "func.call" => Some(name),
        _ => None,
    }
}

impl<'a> Rebuilt<'a> {
    /// Without a `source`, the module will hold only the programs.
    pub fn new(source: Option<&'a Module>) -> Self {
        let ops = source.into_iter().flat_map(|module| module.root.descendants());
        let has_more =
            |op: &&Operation| op.origin.is_some() || op.attributes.keys().any(|key| is_foreign(key));
        let annotated =
            ops.filter(has_more).filter(|op| op.location != Location::Unknown).map(|op| (op.location, op));
        let values = source.map(|module| module.values.clone()).unwrap_or_default();
        Self {
            source,
            annotated: annotated.collect(),
            values,
            variables: IndexMap::new(),
            functions: IndexMap::new(),
        }
    }

    /// Puts `program` in the place of the function of its name. With `phases`, one for each node that is no
    /// constant, the nodes of each odd phase become a function of their own.
    pub fn replace(&mut self, program: &Program, phases: Option<&[usize]>) {
        self.variables
            .extend(program.variables.iter().map(|declared| (declared.name.clone(), variable(declared))));
        let mut new = function(&mut self.values, program);
        self.annotate(&mut new);
        let symbols = || self.source.into_iter().flat_map(|module| children(innermost_module(module)));
        if let Some(old) =
            symbols().find(|op| is_defined_function(op) && symbol(op).as_ref() == Some(&program.name))
        {
            inherit_signature(&mut new, old, &mut self.values);
        }
        let mut functions = Vec::new();
        if let Some(phases) = phases {
            let taken: HashSet<String> = symbols().filter_map(symbol).collect();
            let names = (0..)
                .map(|index| format!("{}_chip_{index}", program.name))
                .filter(|name| !taken.contains(name));
            functions = outline(&mut new, phases, names, &mut self.values);
        }
        functions.insert(0, new);
        self.functions.insert(program.name.clone(), functions);
    }

    /// Of the functions that were not replaced, only those that are `kept` stay, and all that they call.
    pub fn finish(mut self, kept: &[String]) -> Module {
        let Some(source) = self.source else {
            let operations =
                self.variables.into_values().chain(self.functions.into_values().flatten()).collect();
            let body = region(Block { operations, ..Default::default() });
            let root = Operation { name: "builtin.module".into(), regions: vec![body], ..Default::default() };
            return Module { root, values: self.values, ..Default::default() };
        };
        let bodies: HashMap<String, &Operation> = defined_functions(source).into_iter().collect();
        let (mut needed, mut pending) = (HashSet::new(), Vec::from_iter(kept.iter().map(String::as_str)));
        while let Some(name) = pending.pop() {
            if !self.functions.contains_key(name) && needed.insert(name) {
                pending.extend(
                    bodies.get(name).into_iter().flat_map(|body| body.descendants()).filter_map(callee),
                );
            }
        }
        let scope = innermost_module(source);
        let mut operations: Vec<Operation> = self.variables.values().cloned().collect();
        for op in children(scope) {
            match symbol(op) {
                Some(name) if is_defined_function(op) && !needed.contains(name.as_str()) => {
                    operations.extend(self.functions.swap_remove(&name).into_iter().flatten());
                }
                _ if op.name == "tosa.variable" => {}
                _ => operations.push(op.clone()),
            }
        }
        let root = around(&source.root, scope, operations);
        Module { root, values: self.values, foreign_resources: source.foreign_resources.clone() }
    }

    /// Gives the ops in `parent` the locations and foreign attributes of those that they come from.
    fn annotate(&self, parent: &mut Operation) {
        for op in parent
            .regions
            .iter_mut()
            .flat_map(|region| &mut region.blocks)
            .flat_map(|block| &mut block.operations)
        {
            self.annotate(op);
            let Some(old) = self.annotated.get(&op.location) else { continue };
            if op.name.starts_with("tosa.const") && op.name != old.name {
                continue;
            }
            op.origin = old.origin.as_ref().map(|origin| inherited(origin, op)).or(op.origin.take());
            // The custom syntax of control flow and variables has no place for more attributes.
            if OpKind::from_name(&op.name).is_some_and(|kind| kind.category() != Category::Control) {
                let foreign = old.attributes.iter().filter(|(key, _)| is_foreign(key));
                op.attributes.extend(foreign.map(|(key, value)| (key.clone(), value.clone())));
            }
        }
    }
}

/// The location for an op that comes from one at `origin`. A name in it stands for a tensor's elements, so an op that
/// gives others has it only as metadata.
fn inherited(origin: &Origin, op: &Operation) -> Origin {
    let (old, own) = (names(origin), op.origin.as_deref().map(names).unwrap_or_default());
    match &op.origin {
        _ if old.first() == own.first() || op.name.starts_with("tosa.const") => origin.clone(),
        Some(name) => name.clone(),
        None => format!("fused<loc({origin})>[unknown]").into(),
    }
}

fn inherit_signature(new: &mut Operation, old: &Operation, values: &mut Values) {
    for (key, value) in &old.attributes {
        match (new.attributes.get_mut(key), value) {
            (Some(Attribute::List(own)), Attribute::List(inherited)) => {
                own.iter_mut().zip(inherited).for_each(merge)
            }
            (Some(_), _) => {}
            (None, _) => drop(new.attributes.insert(key.clone(), value.clone())),
        }
    }
    new.attributes.sort_keys();
    (new.origin, new.location) = (old.origin.clone(), old.location);
    for (&argument, &before) in
        new.regions[0].blocks[0].arguments.iter().zip(&old.regions[0].blocks[0].arguments)
    {
        if let Some(origin) = values.origin(before).cloned() {
            values.set_origin(argument, origin);
        }
    }
}

/// Adds to the attributes of one argument or result those that it had and lacks.
fn merge(pair: (&mut Attribute, &Attribute)) {
    if let (Attribute::Dictionary(own), Attribute::Dictionary(inherited)) = pair {
        let mut all: Attributes = inherited.clone();
        all.extend(own.drain(..));
        all.sort_keys();
        *own = all;
    }
}

/// `module`, in which `scope` holds these `operations`.
fn around(module: &Operation, scope: &Operation, operations: Vec<Operation>) -> Operation {
    let operations = match children(module).next().filter(|_| !std::ptr::eq(module, scope)) {
        Some(inner) => vec![around(inner, scope, operations)],
        None => operations,
    };
    Operation {
        name: module.name.clone(),
        attributes: module.attributes.clone(),
        regions: vec![region(Block { operations, ..Default::default() })],
        location: module.location,
        origin: module.origin.clone(),
        ..Default::default()
    }
}

/// Whether an op's attribute belongs to some other dialect or tool.
fn is_foreign(key: &str) -> bool {
    key.contains('.') && !key.starts_with("tosaka.")
}

fn is_defined_function(op: &Operation) -> bool {
    op.name == "func.func" && op.regions.iter().any(|body| !body.blocks.is_empty())
}

fn symbol(op: &Operation) -> Option<String> {
    op.attribute("sym_name")?.text()
}
