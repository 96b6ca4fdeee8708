//! Replaces the uses of values.

use std::collections::HashMap;

use tosaka_ir::module::{Operation, ValueId};

#[derive(Default)]
pub(crate) struct Substitution(HashMap<ValueId, ValueId>);

impl Substitution {
    /// Refuses to replace a value by itself, which an op can ask for where order does not matter.
    pub fn insert(&mut self, old: ValueId, new: ValueId) -> bool {
        let new = self.resolve(new);
        if old != new {
            self.0.insert(old, new);
        }
        old != new
    }

    pub fn apply_to_operands(&mut self, op: &mut Operation) {
        op.operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
    }

    /// Also reaches the uses that come before their definition in the text.
    pub fn apply_within(&mut self, root: &mut Operation) {
        root.walk_mut(&mut |op| self.apply_to_operands(op));
    }

    /// Shortens the chain that it follows.
    fn resolve(&mut self, mut value: ValueId) -> ValueId {
        let mut last = value;
        while let Some(&next) = self.0.get(&last) {
            last = next;
        }
        while let Some(next) = self.0.get_mut(&value) {
            value = std::mem::replace(next, last);
        }
        last
    }
}
