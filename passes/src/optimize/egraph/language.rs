//! E-nodes. They are small and cheap to compare, because ops, types and constants are interned.

use egg::{FromOp, Id, Language};
use smallvec::SmallVec;
use tosaka_ir::OpKind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term {
    pub head: Head,
    pub children: SmallVec<[Id; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Head {
    /// A TOSA op. Its children are its step, then its operands; those of a concat are one list.
    Op(OpKind),
    /// An interned [`crate::Step`]. It is a leaf of its own so that patterns can bind it.
    Step(u32),
    /// Any number of operands, so that patterns can bind them all.
    List,
    /// A value that rules cannot see into: an input of the block, or a result of its skeleton.
    Opaque(u32),
}

impl Term {
    pub fn new(head: Head, children: impl IntoIterator<Item = Id>) -> Self {
        Self { head, children: children.into_iter().collect() }
    }
}

impl Language for Term {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// Patterns name ops as TOSA does, without the dialect.
impl FromOp for Term {
    type Error = String;

    fn from_op(name: &str, children: Vec<Id>) -> Result<Self, String> {
        let is_named = |kind: &&OpKind| kind.name().split_once('.').is_some_and(|(_, own)| own == name);
        let kind = *OpKind::ALL.iter().find(is_named).ok_or_else(|| format!("no op `{name}`"))?;
        if children.len() != 1 + kind.operand_names().len() {
            return Err(format!("`{name}` takes its step, then {:?}", kind.operand_names()));
        }
        Ok(Self::new(Head::Op(kind), children))
    }
}
