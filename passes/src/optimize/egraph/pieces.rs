//! For rules that make or match any number of ops, which no pattern can name.

use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar, Tensor, TensorType};

use super::{Builder, Context, Head, Term, Value};
use crate::Step;
use crate::optimize::fold::fold;

/// The most ops that are run to learn a constant's elements. Classes can form cycles.
const MOST_FOLDS: usize = 128;

/// One op that computes a class, with its operands.
#[derive(Clone)]
pub(crate) struct Definition {
    pub step: Step,
    pub operands: Vec<Value>,
}

impl Builder<'_> {
    /// An op of this kind that computes `x`. If there are several, a rule must be correct for any of them.
    pub fn definition(&self, x: Value, kind: OpKind) -> Option<Definition> {
        self.defined_by(self.egraph[x.0].nodes.iter().find(|term| term.head == Head::Op(kind))?)
    }

    /// The operands of each op of the matched class that has this step, however many they are.
    pub fn matched_operands(&self, step: &Step) -> Vec<Vec<Value>> {
        self.definitions(self.root()).filter(|(own, _)| *own == step).map(|(_, operands)| operands).collect()
    }

    /// The source's ops that read `x`, in its order, each with its result.
    pub fn source_users(&self, x: Value) -> Vec<(Value, Definition)> {
        let egraph = &*self.egraph;
        let mut users: Vec<_> =
            egraph[x.0].parents().filter(|&user| egraph.analysis.maker(user).is_none()).collect();
        users.sort();
        users.dedup();
        // A concat reads its operands through a list.
        let op = |user| if egraph[user].data.is_some() { Some(user) } else { egraph[user].parents().next() };
        let with_result = |user| Some((Value(egraph.find(user)), self.defined_by(egraph.id_to_node(user))?));
        users.into_iter().filter_map(op).filter_map(with_result).collect()
    }

    /// The elements of a constant. Unless it is written out, that takes as long as folding it.
    pub fn elements(&self, x: Value) -> Option<Tensor> {
        self.folded(x, &mut { MOST_FOLDS })
    }

    /// The elements of a constant that is written out.
    pub fn literal(&self, x: Value) -> Option<&Tensor> {
        self.definitions(x).find_map(|(step, _)| match &step.op {
            Op::Const(literal) => Some(&literal.values),
            _ => None,
        })
    }

    /// The value of every element, if `x` is a constant whose elements are all alike.
    pub fn splat_number(&self, x: Value) -> Option<Number> {
        self.facts(x).constant.filter(|constant| constant.is_splat)?;
        self.elements(x)?.as_splat()
    }

    pub fn splat_value(&self, x: Value) -> Option<f64> {
        self.splat_number(x).map(Number::to_f64)
    }

    pub fn splat(&mut self, shape: &[usize], element: Scalar, value: i64) -> Option<Value> {
        let values = Tensor::splat(TensorType::new(shape, element), Number::of(element, value));
        self.op(Op::constant(values), &[], element)
    }

    fn folded(&self, x: Value, budget: &mut usize) -> Option<Tensor> {
        self.facts(x).constant?;
        if let Some(literal) = self.literal(x) {
            return Some(literal.clone());
        }
        *budget = budget.checked_sub(1)?;
        let parts = self.egraph[x.0].nodes.iter().map(|term| Context::parts(self.egraph, term));
        // Older operands lead away from cycles.
        let foldable = parts.filter(|parts| parts.constant(self.egraph).is_some());
        let parts = foldable.min_by_key(|parts| parts.operands.iter().max().copied())?;
        let operands: Vec<Tensor> = parts
            .operands
            .iter()
            .map(|&operand| self.folded(Value(operand), budget))
            .collect::<Option<_>>()?;
        fold(parts.step?, &Vec::from_iter(&operands))
    }

    fn defined_by(&self, term: &Term) -> Option<Definition> {
        let parts = Context::parts(self.egraph, term);
        Some(Definition {
            step: parts.step?.clone(),
            operands: parts.operands.into_iter().map(Value).collect(),
        })
    }
}
