//! What becomes of each op.

use tosaka_ir::op::{Category, ResizeMode};
use tosaka_ir::{Graph, Node, Op, Scalar, Value};

use super::functions::{self, Function};
use super::idioms::Idiom;
use super::{STATED_MASK, is_activation, with_scalar};

#[derive(Clone, Debug)]
pub(super) enum Role {
    /// Has nothing to do with floats, or is a constant.
    Plain,
    /// Has no integer form.
    Float,
    /// Makes floats of integers.
    FromInteger,
    /// A convolution with constant weights and bias.
    Layer,
    /// Computes on its operands as they are stored.
    Arithmetic,
    /// A product with a positive scalar, which only changes what the stored values mean; or a change of precision.
    Scale(Value, f64),
    /// Picks among its operands' elements, so an element outside the result's range may be saturated beforehand.
    Pick,
    /// Averages neighbouring elements at their own scale.
    Blend,
    /// The last op of a table.
    Function(Function),
    /// Any other op of a table.
    InFunction,
    /// The last op of an idiom.
    Idiom(Idiom),
    /// Any other op of an idiom.
    InIdiom,
}

impl Role {
    /// The floats that the op takes as integers.
    pub fn inputs(&self, graph: &Graph, node: &Node) -> Vec<Value> {
        match self {
            Self::Plain | Self::Float | Self::FromInteger | Self::InFunction | Self::InIdiom => Vec::new(),
            Self::Function(Function { input, .. }) | Self::Idiom(Idiom { input, .. }) => vec![*input],
            _ => node.operands.iter().copied().filter(|&operand| is_activation(graph, operand)).collect(),
        }
    }
}

/// One for each node.
pub(super) fn roles(graph: &Graph, users: &[Vec<usize>]) -> Vec<Role> {
    let mut roles: Vec<Role> = graph.nodes().iter().map(|node| own_role(graph, node)).collect();
    let mut taken = vec![false; roles.len()];
    // From the end, so that the logarithm of a softmax is found before the softmax.
    for last in (0..roles.len()).rev() {
        if let Some(idiom) = Idiom::ending_at(graph, users, last).filter(|_| !taken[last]) {
            idiom.inner.iter().for_each(|&index| (roles[index], taken[index]) = (Role::InIdiom, true));
            (roles[last], taken[last]) = (Role::Idiom(idiom), true);
        }
    }
    for (last, function) in functions::find(graph, users, &taken) {
        let has_no_rescale = matches!(roles[last], Role::Float) || makes_mask(graph, &graph.nodes()[last]);
        if function.nodes.len() > 1 || has_no_rescale {
            function.nodes.iter().for_each(|&index| roles[index] = Role::InFunction);
            roles[last] = Role::Function(function);
        }
    }
    roles
}

fn own_role(graph: &Graph, node: &Node) -> Role {
    let element = |value: &Value| graph.ty(*value).element;
    if matches!(node.op, Op::Const(_))
        || !node.operands.iter().chain(&node.results).any(|value| element(value).is_float())
    {
        return Role::Plain;
    }
    let is_constant = |index: usize| graph.constant(node.operands[index]).is_some();
    match (&node.op, node.op.kind().category()) {
        (Op::Dequantize(_), _) => Role::FromInteger,
        (Op::Cast, _) => match element(&node.operands[0]) {
            Scalar::Bool | Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::U8 | Scalar::U16 => {
                Role::FromInteger
            }
            _ => Role::Float,
        },
        (Op::Identity, _) if !is_constant(0) => Role::Scale(node.operands[0], 1.0),
        (Op::Matmul(_), _) => Role::Arithmetic,
        (_, Category::Contraction) if is_constant(1) && is_constant(2) && !is_constant(0) => Role::Layer,
        (Op::Mul(_), _) => match with_scalar(graph, node) {
            Some((x, factor)) if factor > 0.0 && factor.is_finite() && is_activation(graph, x) => {
                Role::Scale(x, factor)
            }
            _ => Role::Arithmetic,
        },
        (Op::AvgPool2d(pool), _) if pool.pad.iter().any(|&amount| amount > 0) => Role::Blend,
        (Op::Resize(resize), _) if resize.mode == ResizeMode::Bilinear => Role::Blend,
        (_, Category::Contraction)
        | (Op::Add | Op::Sub | Op::Negate(_) | Op::Abs | Op::ReduceSum(_) | Op::AvgPool2d(_), _)
        | (Op::Equal | Op::Greater | Op::GreaterEqual | Op::ArgMax(_) | Op::Quantize(_), _) => {
            Role::Arithmetic
        }
        (_, Category::Layout | Category::Indexing | Category::Pool)
        | (
            Op::Clamp(_) | Op::Select | Op::Maximum(_) | Op::Minimum(_) | Op::ReduceMax(_) | Op::ReduceMin(_),
            _,
        ) => Role::Pick,
        _ => Role::Float,
    }
}

/// Whether the op makes a mask of a flag. No rescale has such a factor, but a table can saturate.
fn makes_mask(graph: &Graph, node: &Node) -> bool {
    matches!(node.op, Op::Mul(_))
        && with_scalar(graph, node).is_some_and(|(_, factor)| factor.abs() >= -STATED_MASK)
}
