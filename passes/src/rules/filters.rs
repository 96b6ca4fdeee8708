//! Quick tests of a class, for rules whose patterns would match most of a block.

use egg::Id;
use tosaka_ir::Scalar;

use crate::optimize::egraph::{Context, EGraph};

pub(super) fn is_partly_read(egraph: &EGraph, class: Id) -> bool {
    egraph[class].data.as_ref().is_some_and(|facts| facts.demand.is_some())
}

/// Whether the class or one of its operands is read only in part.
pub(super) fn is_near_part(egraph: &EGraph, class: Id) -> bool {
    let mut operands = egraph[class].nodes.iter().flat_map(|term| term.children.iter().skip(1));
    is_partly_read(egraph, class) || operands.any(|&operand| is_partly_read(egraph, operand))
}

pub(super) fn has_arrangement(egraph: &EGraph, class: Id) -> bool {
    Context::facts(egraph, class).arrangement.is_some()
}

pub(super) fn has_lookup(egraph: &EGraph, class: Id) -> bool {
    Context::facts(egraph, class).lookup.is_some()
}

pub(super) fn is_f32(egraph: &EGraph, class: Id) -> bool {
    Context::facts(egraph, class).ty.element == Scalar::F32
}

pub(super) fn has_four_axes(egraph: &EGraph, class: Id) -> bool {
    Context::facts(egraph, class).ty.rank() >= 4
}
