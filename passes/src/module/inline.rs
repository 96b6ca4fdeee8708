//! `inline`
//!
//! Only the functions that stay are expanded, each from the bodies as they were written. So a chain of calls
//! takes time in proportion to what it becomes.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use tosaka_ir::Diagnostic;
use tosaka_ir::limits::{MAX_NESTING, MAX_OPS, VALUES_PER_OP};
use tosaka_ir::module::{Attribute, Block, Module, Operation, Origin, ValueId, Values};

use super::canonicalize::canonicalize;
use super::options::{Kind, PassOption, Settings};
use super::substitution::Substitution;

const PIPELINE: &str = "default-pipeline";

pub(crate) const OPTIONS: &[PassOption] =
    &[PassOption(PIPELINE, Kind::OneOf(&["canonicalize", ""])), PassOption("max-iterations", Kind::Integer)];

/// Inlines the calls of a verified module.
pub(crate) fn inline(module: &mut Module, settings: &Settings) -> Vec<Diagnostic> {
    let mut inliner =
        Inliner { values: &mut module.values, returned: Substitution::default(), budget: MAX_OPS };
    if let Err(error) = inliner.module(&mut module.root) {
        return vec![error];
    }
    inliner.returned.apply_within(&mut module.root);
    if settings.words(PIPELINE) == [""] { Vec::new() } else { canonicalize(module) }
}

struct Inliner<'a> {
    values: &'a mut Values,
    /// From the results of calls to what their functions return.
    returned: Substitution,
    /// How many more ops may be copied.
    budget: usize,
}

/// The bodies that can be inlined, by their functions' names.
type Bodies = HashMap<String, Block>;

/// Where a call stands.
#[derive(Clone, Default)]
struct Site {
    /// The functions around it. A call to one of those stays.
    callers: Vec<String>,
    /// How many inlined calls and regions are around it.
    depth: usize,
}

impl Inliner<'_> {
    fn module(&mut self, module: &mut Operation) -> Result<(), Diagnostic> {
        let own = references(module, std::iter::empty());
        let Some(Block { operations, .. }) = module.blocks_mut().next() else { return Ok(()) };
        let bodies: Bodies =
            operations.iter().filter_map(|op| Some((name(op)?, body(op)?.clone()))).collect();
        let (mut unused, mut waiting) = (HashMap::new(), Vec::new());
        for (index, op) in operations.iter().enumerate().rev() {
            match name(op).filter(|name| is_removable(op) && !own.contains(name)) {
                Some(name) => _ = unused.insert(name, index),
                None => waiting.push(index),
            }
        }
        while let Some(index) = waiting.pop() {
            let op = &mut operations[index];
            self.regions(&bodies, op, &Site { callers: name(op).into_iter().collect(), depth: 0 })?;
            waiting.extend(references(op, op.descendants()).iter().filter_map(|name| unused.remove(name)));
        }
        operations.retain(|op| name(op).is_none_or(|name| !unused.contains_key(&name)));
        Ok(())
    }

    fn regions(&mut self, bodies: &Bodies, op: &mut Operation, site: &Site) -> Result<(), Diagnostic> {
        if op.name == "builtin.module" {
            return self.module(op);
        }
        for block in op.blocks_mut() {
            let inside = Site { depth: site.depth + 1, ..site.clone() };
            for op in take(&mut block.operations) {
                self.push(bodies, op, &inside, &mut block.operations)?;
            }
        }
        Ok(())
    }

    /// Appends `op`, or what it calls.
    fn push(
        &mut self,
        bodies: &Bodies,
        mut op: Operation,
        site: &Site,
        out: &mut Vec<Operation>,
    ) -> Result<(), Diagnostic> {
        let callee = callee(&op).filter(|callee| !site.callers.contains(callee));
        let Some((callee, body)) = callee.and_then(|callee| bodies.get_key_value(&callee)) else {
            self.regions(bodies, &mut op, site)?;
            out.push(op);
            return Ok(());
        };
        let refuse = |why| Diagnostic::error(op.location, format!("cannot inline @{callee}: {why}"));
        if site.depth > MAX_NESTING {
            return Err(refuse(format!("calls and regions are nested more than {MAX_NESTING} deep")));
        }
        self.budget = (self.budget.checked_sub(size(body)))
            .ok_or_else(|| refuse(format!("the module would grow by more than {MAX_OPS} ops")))?;

        let mut inside = Site { depth: site.depth + 1, ..site.clone() };
        inside.callers.push(callee.clone());
        let mut copies = body.arguments.iter().copied().zip(op.operands.iter().copied()).collect();
        for original in &body.operations {
            let copy = self.copy(original, &mut copies, op.origin.as_ref());
            if copy.name == "func.return" {
                op.results
                    .iter()
                    .zip(copy.operands)
                    .for_each(|(&old, new)| _ = self.returned.insert(old, new));
            } else {
                self.push(bodies, copy, &inside, out)?;
            }
        }
        Ok(())
    }

    /// The op with new values, as called from `caller`.
    fn copy(
        &mut self,
        op: &Operation,
        copies: &mut HashMap<ValueId, ValueId>,
        caller: Option<&Origin>,
    ) -> Operation {
        let mut copy = op.clone();
        let mut rename = |value: &mut ValueId| {
            *value = *copies.entry(*value).or_insert_with(|| {
                let new = self.values.add(self.values.ty(*value).clone());
                if let Some(origin) = self.values.origin(*value).cloned() {
                    self.values.set_origin(new, origin);
                }
                new
            });
        };
        copy.walk_mut(&mut |op| {
            op.operands.iter_mut().chain(&mut op.results).for_each(&mut rename);
            op.blocks_mut().flat_map(|block| &mut block.arguments).for_each(&mut rename);
            op.origin = match (op.origin.take(), caller) {
                (Some(own), Some(caller)) => Some(format!("callsite({own} at {caller})").into()),
                (own, caller) => own.or(caller.cloned()),
            };
        });
        copy
    }
}

fn name(op: &Operation) -> Option<String> {
    op.attribute("sym_name").filter(|_| op.name == "func.func")?.text()
}

fn callee(op: &Operation) -> Option<String> {
    op.attribute("callee").filter(|_| op.name == "func.call" && op.attribute("no_inline").is_none())?.text()
}

/// The only block of a function that may be inlined.
fn body(function: &Operation) -> Option<&Block> {
    let [block] = &function.regions.first()?.blocks[..] else { return None };
    let returns = block.operations.last()?.name == "func.return";
    (returns && function.attribute("no_inline").is_none() && !declares_variables(function)).then_some(block)
}

fn is_removable(function: &Operation) -> bool {
    let is_private =
        function.attribute("sym_visibility").and_then(Attribute::text).is_some_and(|word| word == "private");
    is_private && function.descendants().next().is_some() && !declares_variables(function)
}

/// A variable belongs to the whole module, and must be declared once.
fn declares_variables(function: &Operation) -> bool {
    function.descendants().any(|op| op.name == "tosa.variable")
}

fn size(body: &Block) -> usize {
    let ops = body.operations.iter().flat_map(|op| op.descendants().chain([op]));
    ops.map(|op| 1 + (op.operands.len() + op.results.len()) / VALUES_PER_OP).sum()
}

/// The symbols that the attributes of these ops may name.
fn references<'a>(op: &'a Operation, others: impl Iterator<Item = &'a Operation>) -> BTreeSet<String> {
    let ops = others.chain([op]);
    let mut waiting: Vec<_> =
        ops.flat_map(|op| op.attributes.values().chain(op.properties.as_deref())).collect();
    let mut names = BTreeSet::new();
    while let Some(attribute) = waiting.pop() {
        match attribute {
            Attribute::Symbol(name) => _ = names.insert(name.clone()),
            Attribute::List(items) => waiting.extend(items),
            Attribute::Dictionary(entries) => waiting.extend(entries.values()),
            Attribute::Other(text) => names.extend(text.split('@').skip(1).filter_map(leading_name)),
            _ => {}
        }
    }
    names
}

fn leading_name(text: &str) -> Option<String> {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text.split(|next: char| !next.is_alphanumeric() && !"_$.".contains(next)).next(),
    }
    .map(String::from)
}
