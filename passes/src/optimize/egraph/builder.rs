//! What rules are written against: typed views of a match, and ops that infer their own types.

use egg::Id;
use tosaka_ir::op::{
    Axis, Clamp, Conv, Encoding, Matmul, Negate, Pad, Quantize, Rescale, Slice, Transpose, TransposeConv,
};
use tosaka_ir::{Op, OpBuilder, OpKind, Scalar, Tensor, TensorType, check_node, infer_shape};

use super::{Context, EGraph, Facts, Head, Term};
use crate::optimize::survey::Arrangement;
use crate::optimize::survey::axes::moves_elements;
use crate::{CostModel, Step};

/// A class of tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value(pub Id);

/// Adds ops to an e-graph. An op that cannot exist gives `None`, with which a rule gives up.
pub(crate) struct Builder<'a> {
    pub(super) egraph: &'a mut EGraph,
    pub(super) costs: &'a dyn CostModel,
    pub(super) root: Id,
    /// Whether two classes have been found equal.
    pub has_equated: bool,
}

impl<'a> Builder<'a> {
    pub fn new(egraph: &'a mut EGraph, costs: &'a dyn CostModel, root: Id) -> Self {
        Self { egraph, costs, root, has_equated: false }
    }

    /// The type of the matched tensor, which the rule's answer must have too.
    pub fn result(&self) -> &TensorType {
        self.ty(Value(self.root))
    }

    /// The matched tensor.
    pub fn root(&self) -> Value {
        Value(self.root)
    }

    pub fn is_same(&self, a: Value, b: Value) -> bool {
        self.egraph.find(a.0) == self.egraph.find(b.0)
    }

    /// States an equality beside the rule's answer.
    pub fn equate(&mut self, a: Value, b: Value) {
        self.has_equated |= self.egraph.union(a.0, b.0);
    }

    /// Offers a part of the matched tensor the other order of axes that the whole is offered.
    pub fn share_order(&mut self, part: Value) {
        let (whole, shape) = (self.facts(self.root()).arrangement.clone(), &self.ty(part).shape);
        if let Some(Arrangement::Transposed(order)) = whole.as_deref()
            && order.len() == shape.len()
            && moves_elements(shape, order)
            && let Some(facts) = &mut self.egraph[part.0].data
        {
            facts.arrangement = facts.arrangement.take().or(whole);
        }
    }

    pub fn facts(&self, x: Value) -> &Facts {
        Context::facts(self.egraph, x.0)
    }

    /// Each op of this kind that gives `x`, with its first operand. Patterns cannot look inside a list.
    pub fn producers(&self, x: Value, kind: OpKind) -> impl Iterator<Item = (&Op, Value)> {
        let terms = self.egraph[x.0].nodes.iter().filter(move |term| term.head == Head::Op(kind));
        terms
            .map(|term| Context::parts(self.egraph, term))
            .filter_map(|parts| Some((&parts.step?.op, Value(parts.operands[0]))))
    }

    pub fn is_constant(&self, x: Value) -> bool {
        Context::facts(self.egraph, x.0).constant.is_some()
    }

    pub fn matched_a_constant(&self) -> bool {
        self.is_constant(Value(self.root))
    }

    /// Each op that is known to compute `x`, with its operands.
    pub fn definitions(&self, x: Value) -> impl Iterator<Item = (&Step, Vec<Value>)> {
        self.egraph[x.0].nodes.iter().filter_map(|term| {
            let parts = Context::parts(self.egraph, term);
            Some((parts.step?, parts.operands.into_iter().map(Value).collect()))
        })
    }

    /// Gives up, with an error at the place of the matched tensor.
    pub fn refuse<T>(&mut self, why: String) -> Option<T> {
        let context = &mut self.egraph.analysis;
        context.refusals.entry(context.origin.location).or_insert(why);
        None
    }

    /// As [`Self::op`], but only if TOSA allows these types and parameters.
    pub fn standard_op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Option<Value> {
        let types: Vec<_> = operands.iter().map(|&x| self.ty(x)).collect();
        check_node(&op, &types, &TensorType { shape: infer_shape(&op, &types).ok()?, element }).ok()?;
        self.op(op, operands, element)
    }

    /// An op whose type is already known.
    pub fn add(egraph: &mut EGraph, step: Step, operands: impl Iterator<Item = Id>) -> Id {
        let kind = step.op.kind();
        let mut term = Term::new(Head::Op(kind), [Self::leaf(egraph, step)]);
        if kind == OpKind::Concat {
            term.children.push(egraph.add(Term::new(Head::List, operands)));
        } else {
            term.children.extend(operands);
        }
        egraph.add(term)
    }

    /// A convolution whose elements have the type of the matched tensor's.
    pub fn conv2d(&mut self, conv: Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
        self.op(Op::Conv2d(conv), &[x, weight, bias], self.result().element)
    }

    fn leaf(egraph: &mut EGraph, step: Step) -> Id {
        let head = egraph.analysis.intern(step);
        egraph.add(Term::new(head, []))
    }
}

impl OpBuilder for Builder<'_> {
    type Value = Value;
    type Built = Option<Value>;

    fn ty(&self, x: Value) -> &TensorType {
        &Context::facts(self.egraph, x.0).ty
    }

    /// The op is added even if it does nothing.
    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Option<Value> {
        let types: Vec<_> = operands.iter().map(|&x| self.ty(x)).collect();
        let shape = infer_shape(&op, &types).ok()?;
        let step = Step { op, result: TensorType { shape, element } };
        Some(Value(Self::add(self.egraph, step, operands.iter().map(|x| x.0))))
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        let step = Step { result: tensor.ty().clone(), op: Op::constant(tensor) };
        Value(Self::add(self.egraph, step, std::iter::empty()))
    }
}

/// A type that a pattern's variable can be read as.
pub(crate) trait Bind: Sized {
    fn bind(g: &Builder, class: Id) -> Option<Self>;
}

impl Bind for Value {
    fn bind(_: &Builder, class: Id) -> Option<Self> {
        Some(Self(class))
    }
}

/// The operands of a concat.
impl Bind for Vec<Value> {
    fn bind(g: &Builder, class: Id) -> Option<Self> {
        let list = g.egraph[class].nodes.iter().find(|term| term.head == Head::List)?;
        Some(list.children.iter().copied().map(Value).collect())
    }
}

impl Bind for Step {
    fn bind(g: &Builder, class: Id) -> Option<Self> {
        Context::step(g.egraph, class).cloned()
    }
}

macro_rules! bind_parameters {
    ($($parameters:ident: $($variant:ident)|+;)*) => {$(
        impl Bind for $parameters {
            fn bind(g: &Builder, class: Id) -> Option<Self> {
                match &Context::step(g.egraph, class)?.op {
                    $(Op::$variant(parameters))|+ => Some(parameters.clone()),
                    _ => None,
                }
            }
        }
    )*};
}

bind_parameters! {
    Axis: Concat | Reverse;
    Clamp: Clamp;
    Conv: Conv2d | Conv3d | DepthwiseConv2d;
    Encoding: Dequantize;
    Matmul: Matmul;
    Negate: Negate;
    Pad: Pad;
    Quantize: Quantize;
    Rescale: Rescale;
    Slice: Slice;
    Transpose: Transpose;
    TransposeConv: TransposeConv2d;
}
