//! A contraction with its epilogue: the elementwise ops after it that treat each channel by itself.

use tosaka_ir::op::{Category, Rescale};
use tosaka_ir::{Op, OpBuilder, Scalar};

use crate::optimize::egraph::{Builder, Definition, Value};

/// The most ops between a contraction and the end of its layer. Classes can form cycles.
pub(super) const MAX_DEPTH: usize = 5;

#[derive(Clone)]
pub(super) struct Layer {
    pub contraction: Definition,
    pub epilogue: Vec<Link>,
}

/// One op of an epilogue.
#[derive(Clone)]
pub(super) struct Link {
    op: Op,
    element: Scalar,
    /// A table's entries, or a constant with one element or one for each channel.
    constant: Option<Value>,
}

impl Layer {
    /// The layer that has the elements of `x`, with the same channels.
    pub fn ending_at(g: &Builder, x: Value) -> Option<Self> {
        Self::within(g, x, MAX_DEPTH)
    }

    pub fn bare(contraction: Definition) -> Self {
        Self { contraction, epilogue: Vec::new() }
    }

    /// Appends the op that reads the layer's result first, if it may be part of an epilogue. A reshape that keeps
    /// the channels may, and is left out.
    pub fn append(&mut self, g: &Builder, next: &Definition) -> Option<()> {
        Self::is_in_epilogue(g, next).then_some(())?;
        if !matches!(next.step.op, Op::Reshape(_)) {
            let (op, element) = (next.step.op.clone(), next.step.result.element);
            self.epilogue.push(Link { op, element, constant: next.operands.get(1).copied() });
        }
        Some(())
    }

    pub fn channels(&self) -> usize {
        self.contraction.step.result.shape.last().copied().unwrap_or(1)
    }

    /// The axis of the weights that has the output channels, unless those go with the input channels.
    pub fn output_axis(&self) -> Option<usize> {
        match self.contraction.step.op {
            Op::Conv2d(_) | Op::Conv3d(_) => Some(0),
            Op::Matmul(_) => Some(2),
            _ => None,
        }
    }

    /// The epilogue, on other sums with the same channels.
    pub fn finish(&self, g: &mut Builder, sums: Value) -> Option<Value> {
        self.epilogue.iter().try_fold(sums, |x, link| link.apply(g, x))
    }

    /// The result with its channels in this order.
    pub fn reordered(&self, g: &mut Builder, channels: &[usize]) -> Option<Value> {
        let reorder = |g: &mut Builder, vector: Value| match g.ty(vector).count() {
            1 => Some(vector),
            _ => g.select_indices(vector, g.ty(vector).rank() - 1, channels),
        };
        let Definition { step, mut operands } = self.contraction.clone();
        operands[1] = g.select_indices(operands[1], self.output_axis()?, channels)?;
        if let Some(bias) = operands.get_mut(2) {
            *bias = reorder(g, *bias)?;
        }
        let sums = g.op(step.op, &operands, step.result.element)?;
        self.epilogue.iter().cloned().try_fold(sums, |x, mut link| {
            match (&mut link.op, &mut link.constant) {
                (Op::Rescale(rescale), _) => *rescale = rescale.for_channels(channels.iter().copied()),
                (Op::Table, _) | (_, None) => {}
                (_, Some(constant)) => *constant = reorder(g, *constant)?,
            }
            link.apply(g, x)
        })
    }

    /// Whether the contractions differ only in their constant weights and biases, so that they can be one.
    pub fn has_input_of(&self, g: &Builder, other: &Self) -> bool {
        let (a, b) = (&self.contraction, &other.contraction);
        let filter = |contraction: &Definition| {
            let mut ty = g.ty(contraction.operands[1]).clone();
            ty.shape[self.output_axis()?] = 1;
            contraction.operands[1..].iter().all(|&x| g.is_constant(x)).then_some(ty)
        };
        a.step.op == b.step.op
            && a.step.result.element == b.step.result.element
            && g.is_same(a.operands[0], b.operands[0])
            && filter(a).is_some_and(|ty| filter(b) == Some(ty))
    }

    /// Whether the first `links` ops of both epilogues can be one each.
    pub fn finishes_like(&self, g: &Builder, other: &Self, links: usize) -> bool {
        (0..links).all(|index| match (self.epilogue.get(index), other.epilogue.get(index)) {
            (Some(a), Some(b)) => a.is_like(g, b),
            _ => false,
        })
    }

    /// The results of `layers` after `links` ops of their epilogues, side by side. They must be alike that far.
    pub fn joined(g: &mut Builder, layers: &[&Self], links: usize) -> Option<Value> {
        let side_by_side = |g: &mut Builder, vector: &dyn Fn(&Self) -> Option<Value>| {
            let one_for_each = |layer: &&Self| {
                let flat = g.reshape(vector(layer)?, &[g.ty(vector(layer)?).count()])?;
                g.broadcast(flat, &[layer.channels()])
            };
            let vectors: Vec<Value> = layers.iter().map(one_for_each).collect::<Option<_>>()?;
            g.concat(&vectors, 0)
        };
        let Definition { step, mut operands } = layers[0].contraction.clone();
        let weights: Vec<Value> = layers.iter().map(|layer| layer.contraction.operands[1]).collect();
        operands[1] = g.concat(&weights, layers[0].output_axis()?).filter(|&all| g.is_constant(all))?;
        if let Some(bias) = operands.get_mut(2) {
            *bias = side_by_side(g, &|layer| Some(layer.contraction.operands[2]))?;
        }
        let sums = g.op(step.op, &operands, step.result.element)?;
        (0..links).try_fold(sums, |x, index| {
            let mut link = layers[0].epilogue[index].clone();
            let rescales = layers.iter().filter_map(|layer| match &layer.epilogue[index].op {
                Op::Rescale(rescale) => Some((rescale, layer.channels())),
                _ => None,
            });
            match (&mut link.op, &mut link.constant) {
                (Op::Rescale(rescale), _) => *rescale = Rescale::joined(&Vec::from_iter(rescales))?,
                (Op::Table, _) | (_, None) => {}
                (_, Some(constant)) => *constant = side_by_side(g, &|layer| layer.epilogue[index].constant)?,
            }
            link.apply(g, x)
        })
    }

    fn within(g: &Builder, x: Value, depth: usize) -> Option<Self> {
        let mut definitions: Vec<_> =
            g.definitions(x).map(|(step, operands)| Definition { step: step.clone(), operands }).collect();
        let is_contraction = |found: &Definition| found.step.op.kind().category() == Category::Contraction;
        if let Some(contraction) = definitions.iter().position(is_contraction) {
            return Some(Self::bare(definitions.swap_remove(contraction)));
        }
        let depth = depth.checked_sub(1)?;
        definitions.retain(|last| Self::is_in_epilogue(g, last) && !g.is_same(last.operands[0], x));
        definitions.iter().find_map(|last| {
            let mut layer = Self::within(g, last.operands[0], depth)?;
            layer.append(g, last).map(|()| layer)
        })
    }

    fn is_in_epilogue(g: &Builder, Definition { step, operands }: &Definition) -> bool {
        let (shape, is_elementwise) =
            (&step.result.shape, step.op.kind().category() == Category::Elementwise);
        match (&step.op, &operands[..]) {
            (Op::Reshape(_), &[x]) => g.ty(x).shape.last() == shape.last(),
            (Op::Table, _) => true,
            (_, [_]) => is_elementwise,
            (_, &[x, constant]) => {
                let varies_by_channel = g.ty(constant).shape.iter().rev().skip(1).all(|&extent| extent == 1);
                is_elementwise && g.ty(x).shape == *shape && g.is_constant(constant) && varies_by_channel
            }
            _ => false,
        }
    }
}

impl Link {
    fn apply(&self, g: &mut Builder, x: Value) -> Option<Value> {
        let constant = match self.constant {
            Some(vector) if self.op != Op::Table => {
                Some(g.along(vector, g.ty(x).rank() - 1, g.ty(x).rank())?)
            }
            other => other,
        };
        g.op(self.op.clone(), &Vec::from_iter([x].into_iter().chain(constant)), self.element)
    }

    fn is_like(&self, g: &Builder, other: &Self) -> bool {
        self.element == other.element
            && match (&self.op, &other.op, self.constant.zip(other.constant)) {
                (Op::Rescale(a), Op::Rescale(b), _) => a.is_like(b),
                (Op::Table, Op::Table, Some((a, b))) => g.is_same(a, b),
                (a, b, _) => a == b,
            }
    }
}
