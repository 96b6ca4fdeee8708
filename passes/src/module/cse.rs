//! `cse`

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use tosaka_ir::OpKind;
use tosaka_ir::module::{Attribute, Block, Module, Operation, Type, ValueId, Values};

use super::edit::element;
use super::effects::remove_dead_ops;
use super::substitution::Substitution;

/// Replaces each `wanted` op by an equal one before it, and removes dead ops. Wanted ops must be pure.
pub(crate) fn merge_equal_ops(module: &mut Module, wanted: fn(&Operation) -> bool) {
    remove_dead_ops(module);
    let mut merger = Merger { values: &module.values, wanted, merged: Substitution::default() };
    module.root.blocks_mut().for_each(|block| merger.block(block, &[]));
    merger.merged.apply_within(&mut module.root);
}

/// The results of the ops so far in one block.
type Scope = HashMap<Key, Vec<ValueId>>;

struct Merger<'a> {
    values: &'a Values,
    wanted: fn(&Operation) -> bool,
    merged: Substitution,
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block, outer: &[&Scope]) {
        let mut scope = Scope::new();
        block.operations.retain_mut(|op| {
            self.merged.apply_to_operands(op);
            // A region that takes its values as arguments stays closed to those around it, as TOSA asks.
            let is_open = op.name == "tosa.cond_if" && op.operands.len() == 1;
            for inner in op.blocks_mut() {
                self.block(inner, &if is_open { [outer, &[&scope]].concat() } else { Vec::new() });
            }
            let Some(key) = (self.wanted)(op).then(|| Key::of(op, self.values)).flatten() else {
                return true;
            };
            let Some(earlier) = outer.iter().copied().chain([&scope]).find_map(|scope| scope.get(&key))
            else {
                scope.insert(key, op.results.to_vec());
                return true;
            };
            !op.results.iter().zip(earlier).all(|(&old, &new)| self.merged.insert(old, new))
        });
    }
}

/// All that tells one op from another. Its location does not.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    operands: Vec<ValueId>,
    /// The name, types and attributes. As text, 0.0 and -0.0 differ and a NaN equals itself.
    text: String,
    elements: Vec<Arc<Vec<u8>>>,
}

impl Key {
    /// `None` for an elided constant, which may hold anything.
    fn of(op: &Operation, values: &Values) -> Option<Self> {
        let mut key = Self { operands: op.operands.to_vec(), text: op.name.clone(), elements: Vec::new() };
        if commutes(op, values) {
            key.operands[..2].sort();
        }
        op.results.iter().try_for_each(|&result| write!(key.text, " {}", values.ty(result))).ok()?;
        let mut attributes: Vec<_> = op.attributes.iter().collect();
        attributes.sort_by_key(|&(name, _)| name);
        for (name, attribute) in attributes {
            match (attribute.as_dense(), attribute) {
                (Some(dense), _) => {
                    key.elements.push(dense.bytes.clone());
                    write!(key.text, " {name:?} dense {}", dense.ty).ok()?;
                }
                (_, Attribute::Resource(resource)) if resource.blob.is_none() => return None,
                _ => write!(key.text, " {name:?} = {attribute}").ok()?,
            }
        }
        op.properties.iter().try_for_each(|properties| write!(key.text, " <{properties}>")).ok()?;
        Some(key)
    }
}

/// Whether the first two operands can change places. The greater of 0.0 and -0.0 depends on their order.
pub(super) fn commutes(op: &Operation, values: &Values) -> bool {
    use OpKind::*;
    let &[a, _, ..] = &op.operands[..] else { return false };
    match OpKind::from_name(&op.name) {
        Some(
            Add | Mul | Equal | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr | LogicalXor,
        ) => true,
        Some(Maximum | Minimum) => matches!(element(values.ty(a)), Type::Integer { .. }),
        _ => false,
    }
}
