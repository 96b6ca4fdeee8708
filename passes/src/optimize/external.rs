//! Rules from outside this crate. They look at the e-graph through a [`Match`], and answer with an ordinary graph.

use std::collections::HashMap;

use tosaka_ir::{Graph, OpBuilder, OpKind, Tensor, TensorType};

use super::egraph::{Builder, Definition, Value};
use crate::Step;

pub struct ExternalRule<'a> {
    pub name: &'static str,
    /// The ops that it is shown.
    pub kind: OpKind,
    pub apply: &'a dyn Fn(&Match, Producer) -> Option<Replacement>,
}

/// A tensor in the e-graph.
#[derive(Clone, Copy)]
pub struct Class(Value);

/// An op that computes a class.
pub struct Producer {
    pub step: Step,
    pub operands: Vec<Class>,
}

/// A graph without regions or effects, whose only output equals the matched op's result.
pub struct Replacement {
    pub graph: Graph,
    pub inputs: Vec<Class>,
}

pub struct Match<'a>(&'a Builder<'a>);

impl Match<'_> {
    pub fn ty(&self, x: Class) -> &TensorType {
        self.0.ty(x.0)
    }

    pub fn elements(&self, x: Class) -> Option<Tensor> {
        self.0.elements(x.0)
    }

    pub fn producer(&self, x: Class, kind: OpKind) -> Option<Producer> {
        self.0.definition(x.0, kind).map(Producer::of)
    }
}

impl Producer {
    fn of(Definition { step, operands }: Definition) -> Self {
        Self { step, operands: operands.into_iter().map(Class).collect() }
    }
}

impl ExternalRule<'_> {
    /// Matches every op of its kind, whose step is `?step`.
    pub(super) fn pattern(&self) -> String {
        let operands: String =
            self.kind.operand_names().iter().map(|name| format!(" ?operand_{name}")).collect();
        format!("({} ?step{operands})", self.kind.name().trim_start_matches("tosa."))
    }

    pub(super) fn offer(&self, g: &mut Builder, step: &Step) {
        if g.matched_a_constant() {
            return;
        }
        for operands in g.matched_operands(step) {
            let matched = Producer::of(Definition { step: step.clone(), operands });
            if let Some(equal) =
                (self.apply)(&Match(g), matched).and_then(|replacement| splice(g, &replacement))
            {
                g.equate(g.root(), equal);
            }
        }
    }
}

fn splice(g: &mut Builder, Replacement { graph, inputs }: &Replacement) -> Option<Value> {
    let mut values: HashMap<_, _> =
        graph.inputs().iter().copied().zip(inputs.iter().map(|class| class.0)).collect();
    for node in graph.nodes() {
        let operands: Vec<Value> =
            node.operands.iter().map(|operand| values.get(operand).copied()).collect::<Option<_>>()?;
        let result = *node.results.first()?;
        values.insert(result, g.op(node.op.clone(), &operands, graph.ty(result).element)?);
    }
    values.get(graph.outputs.first()?).copied().filter(|&equal| g.ty(equal) == g.result())
}
