//! Sums and products with constants that vary along one axis at most, seen through reshapes and transposes.

use tosaka_ir::{Op, OpBuilder, Scalar, Shape};

use crate::Step;
use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::axes::axis_after_reshape;

/// Batch normalisation between two changes of layout takes eight.
const MAX_LINKS: usize = 16;

/// To add more and take it away again is a way to round.
const MAX_TERM: f64 = (1 << 22) as f64;

/// A value as `base * scale + offset`, and then moved.
pub(super) struct AffineChain {
    pub base: Value,
    /// The axis of `base` along which the constants may vary. Without one they are scalars.
    pub axis: Option<usize>,
    /// Both lists have the last op first.
    links: Vec<Link>,
    moves: Vec<Step>,
}

/// An op between the chain's value and a constant.
struct Link {
    op: Op,
    constant: Value,
    constant_is_first: bool,
}

/// Constants of rank 1.
pub(super) struct Affine {
    pub scale: Value,
    pub offset: Value,
}

impl AffineChain {
    /// The longest chain that ends at the float `x`, with constants that vary along no other axis than `axis`.
    pub fn ending_at(g: &Builder, x: Value, axis: Option<usize>) -> Option<Self> {
        let mut chain = Self { base: x, axis, links: Vec::new(), moves: Vec::new() };
        if g.is_constant(x) || g.ty(x).element != Scalar::F32 {
            return None;
        }
        for _ in 0..MAX_LINKS {
            if chain.convolution(g).is_some() {
                break;
            }
            // A move comes first: where there is both, it leads to the ops that a rule has folded already.
            let mut definitions: Vec<_> = g.definitions(chain.base).collect();
            definitions.sort_by_key(|(_, operands)| operands.len());
            if !definitions.iter().any(|(step, operands)| chain.extend(g, step, operands).is_some()) {
                break;
            }
        }
        Some(chain)
    }

    fn extend(&mut self, g: &Builder, step: &Step, operands: &[Value]) -> Option<()> {
        let (&first, shape) = (operands.first()?, &step.result.shape);
        let moved = |after: &dyn Fn(usize) -> Option<usize>| {
            self.axis.map_or(Some(None), |axis| after(axis).map(Some))
        };
        self.axis = match &step.op {
            Op::Add | Op::Sub | Op::Mul(_) => return self.link(g, step, operands),
            Op::Transpose(transpose) => moved(&|axis| Some(transpose.perms[axis]))?,
            Op::Reshape(_) => moved(&|axis| axis_after_reshape(shape, axis, &g.ty(first).shape))?,
            Op::Slice(_) => moved(&|axis| (shape[axis] == g.ty(first).shape[axis]).then_some(axis))?,
            _ => return None,
        };
        self.moves.push(step.clone());
        self.base = first;
        Some(())
    }

    fn link(&mut self, g: &Builder, step: &Step, operands: &[Value]) -> Option<()> {
        let constant_is_first = g.is_constant(operands[0]);
        let (constant, x) =
            if constant_is_first { (operands[0], operands[1]) } else { (operands[1], operands[0]) };
        (g.is_constant(constant) && *g.ty(x) == step.result).then_some(())?;
        let shape = &g.ty(constant).shape;
        let varying: Shape = (0..shape.len()).filter(|&axis| shape[axis] > 1).collect();
        self.axis = match varying[..] {
            [] => self.axis,
            [axis] if self.axis.is_none_or(|own| own == axis) => Some(axis),
            _ => return None,
        };
        self.links.push(Link { op: step.op.clone(), constant, constant_is_first });
        self.base = x;
        Some(())
    }

    /// A convolution with constant weights and bias that gives the base, and its operands.
    pub fn convolution(&self, g: &Builder) -> Option<(Step, [Value; 3])> {
        g.definitions(self.base).find_map(|(step, operands)| {
            let is_convolution = matches!(
                step.op,
                Op::Conv2d(_) | Op::Conv3d(_) | Op::DepthwiseConv2d(_) | Op::TransposeConv2d(_)
            );
            (is_convolution && operands[1..].iter().all(|&operand| g.is_constant(operand)))
                .then(|| (step.clone(), [operands[0], operands[1], operands[2]]))
        })
    }

    /// How many products there are, and how many sums and differences.
    pub fn counts(&self) -> (usize, usize) {
        let products = self.links.iter().filter(|link| link.op == Op::MUL).count();
        (products, self.links.len() - products)
    }

    /// Whether the chain means what its real numbers say. An infinity in a weight would meet inputs that are zero.
    pub fn has_ordinary_constants(&self, g: &Builder) -> bool {
        self.links.iter().all(|link| {
            let limit = if link.op == Op::MUL { f64::INFINITY } else { MAX_TERM };
            g.elements(link.constant)
                .is_some_and(|constant| constant.floats().all(|value| value.abs() < limit))
        })
    }

    pub fn affine(&self, g: &mut Builder) -> Option<Affine> {
        let (mut scale, mut offset) = (g.splat(&[1], Scalar::F32, 1)?, g.splat(&[1], Scalar::F32, 0)?);
        for Link { op, constant, constant_is_first } in self.links.iter().rev() {
            let constant = g.reshape(*constant, &[g.ty(*constant).count()])?;
            if *op == Op::MUL {
                scale = g.op(Op::MUL, &[scale, constant], Scalar::F32)?;
            } else if *op == Op::Sub && *constant_is_first {
                let zero = g.splat(&[1], Scalar::F32, 0)?;
                scale = g.op(Op::Sub, &[zero, scale], Scalar::F32)?;
            }
            let operands = if *constant_is_first { [constant, offset] } else { [offset, constant] };
            offset = g.op(op.clone(), &operands, Scalar::F32)?;
        }
        Some(Affine { scale, offset })
    }

    /// The chain's moves, on `x` in place of its base.
    pub fn moved(&self, g: &mut Builder, x: Value) -> Option<Value> {
        self.moves.iter().rev().try_fold(x, |x, step| g.unary(step.op.clone(), x))
    }
}

/// `x`, then `op` with a constant of rank 1 that is laid along `axis`.
pub(super) fn along(g: &mut Builder, op: Op, x: Value, constant: Value, axis: usize) -> Option<Value> {
    let mut shape = Shape::from_elem(1, g.ty(x).rank());
    shape.get_mut(axis).into_iter().for_each(|extent| *extent = g.ty(constant).count());
    let constant = g.reshape(constant, &shape)?;
    g.op(op, &[x, constant], Scalar::F32)
}
