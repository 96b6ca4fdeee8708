//! Grouped convolution. TOSA has none, so front ends slice the channels, convolve each slice and concatenate.

use tosaka_ir::op::{Conv, Rescale};
use tosaka_ir::{Op, OpBuilder, OpKind};

use crate::optimize::egraph::{Builder, Definition, LACKING, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Convolutions of adjacent single channels, with their rescales, clamps and concat, are one depthwise convolution.
        Optimization "groups-to-depthwise": "(concat ?concat ?branches)" => |g, concat: Step, branches: Vec<Value>| {
            regroup(g, &concat, &branches, Groups::depthwise)
        }
    },
    rule! {
        /// Integer convolutions of adjacent slices of channels, with their rescales, clamps and concat, are one block-diagonal convolution.
        Optimization "groups-to-conv": "(concat ?concat ?branches)" => |g, concat: Step, branches: Vec<Value>| {
            regroup(g, &concat, &branches, Groups::dense)
        }
    },
];

/// The most ops between a branch's convolution and its slice or the concat. Classes can form cycles.
const MAX_DEPTH: usize = 5;

/// Gives the concatenation of some values along an axis, if it can without making one.
type Merge<'a> = &'a dyn Fn(&mut Builder, &[Value], usize) -> Option<Value>;

fn regroup(
    g: &mut Builder,
    concat: &Step,
    branches: &[Value],
    kernel: fn(Groups, &mut Builder) -> Option<Value>,
) -> Option<Value> {
    let Op::Concat(along) = &concat.op else { return None };
    let convolutions: Merge = &|g, parts, axis| kernel(Groups::recognize(g, parts, axis)?, g);
    merge_through(g, branches, along.axis, convolutions, MAX_DEPTH)
}

/// Looks through the ops that all `parts` end in for values that `merge` can take, and applies those ops once.
fn merge_through(g: &mut Builder, parts: &[Value], axis: usize, merge: Merge, depth: usize) -> Option<Value> {
    merge(g, parts, axis).or_else(|| {
        let depth = depth.checked_sub(1)?;
        [OpKind::Rescale, OpKind::Clamp, OpKind::Table, OpKind::Transpose].into_iter().find_map(|kind| {
            let definitions = definitions(g, parts, kind)?;
            let (op, mut operands) = (merged_op(&definitions, axis)?, definitions[0].operands.clone());
            let axis = if let Op::Transpose(order) = &op { order.perms[axis] } else { axis };
            let inner: Vec<Value> = definitions.iter().map(|definition| definition.operands[0]).collect();
            let is_alike = |definition: &Definition| {
                definition.operands[1..] == operands[1..]
                    && g.ty(definition.operands[0]).element == g.ty(inner[0]).element
            };
            if !definitions.iter().all(is_alike) {
                return None;
            }
            operands[0] = merge_through(g, &inner, axis, merge, depth)?;
            g.op(op, &operands, definitions[0].step.result.element)
        })
    })
}

fn definitions(g: &Builder, parts: &[Value], kind: OpKind) -> Option<Vec<Definition>> {
    parts
        .iter()
        .map(|&part| g.definition(part, kind))
        .collect::<Option<Vec<_>>>()
        .filter(|definitions| definitions.len() > 1)
}

/// The op that does to a concatenation what each of `definitions` does to its part.
fn merged_op(definitions: &[Definition], axis: usize) -> Option<Op> {
    let Step { op: first, result } = &definitions[0].step;
    let is_per_channel = matches!(first, Op::Rescale(rescale) if rescale.per_channel);
    if !is_per_channel && definitions.iter().all(|definition| definition.step.op == *first) {
        return Some(first.clone());
    }
    let parts = definitions.iter().map(|Definition { step, .. }| match &step.op {
        Op::Rescale(rescale) if axis + 1 == result.rank() => Some((rescale, step.result.shape[axis])),
        _ => None,
    });
    Rescale::joined(&parts.collect::<Option<Vec<_>>>()?).map(Op::Rescale)
}

/// One slice for slices of the same tensor that follow each other along `axis`.
fn merge_slices(g: &mut Builder, parts: &[Value], axis: usize) -> Option<Value> {
    let definitions = definitions(g, parts, OpKind::Slice)?;
    let Op::Slice(first) = &definitions[0].step.op else { return None };
    let (source, mut next) = (definitions[0].operands[0], first.clone());
    for definition in &definitions {
        if definition.operands[0] != source
            || !matches!(&definition.step.op, Op::Slice(slice) if *slice == next)
        {
            return None;
        }
        next.start[axis] += definition.step.result.shape[axis];
    }
    let mut size = definitions[0].step.result.shape.clone();
    size[axis] *= parts.len();
    g.slice(source, &first.start, &size)
}

/// A grouped convolution.
struct Groups {
    conv: Conv,
    x: Value,
    /// Each group's convolution.
    definitions: Vec<Definition>,
}

impl Groups {
    fn recognize(g: &mut Builder, parts: &[Value], axis: usize) -> Option<Self> {
        let definitions = definitions(g, parts, OpKind::Conv2d).filter(|_| axis == 3)?;
        let Op::Conv2d(conv) = definitions[0].step.op.clone() else { return None };
        let is_alike = |definition: &Definition| {
            definition.step == definitions[0].step
                && g.ty(definition.operands[1]) == g.ty(definitions[0].operands[1])
        };
        if !definitions.iter().all(is_alike) {
            return None;
        }
        let inputs: Vec<Value> = definitions.iter().map(|definition| definition.operands[0]).collect();
        let x = merge_through(g, &inputs, axis, &merge_slices, MAX_DEPTH)?;
        Some(Self { conv, x, definitions })
    }

    fn depthwise(self, g: &mut Builder) -> Option<Value> {
        let [multiplier, kh, kw, 1] = g.ty(self.definitions[0].operands[1]).dims() else { return None };
        // Without the op, lowering would only split it into groups again.
        let groups = self.definitions.len();
        let [weight, bias] = [1, 2].map(|operand| g.outline(self.definitions[0].operands[operand]));
        let operands =
            [g.outline(self.x), weight.with_shape(&[kh, kw, groups, multiplier]), bias.with_shape(&[1])];
        let sums = self.definitions[0].step.result.element;
        (g.estimate(&Op::DepthwiseConv2d(self.conv.clone()), &operands, sums) != LACKING).then_some(())?;
        let filters = self.filters(g)?;
        let filters = g.reshape(filters, &[self.definitions.len(), multiplier, kh, kw])?;
        let weight = g.transpose(filters, &[2, 3, 0, 1])?;
        self.convolve(g, Op::DepthwiseConv2d, weight)
    }

    fn dense(self, g: &mut Builder) -> Option<Value> {
        // The zeros between the groups would carry a NaN from one to the others.
        if g.ty(self.x).element.is_float() {
            return None;
        }
        let filters = self.filters(g)?;
        let weight = block_diagonal(g, filters, self.definitions.len(), self.conv.weight_zp)?;
        self.convolve(g, Op::Conv2d, weight)
    }

    fn filters(&self, g: &mut Builder) -> Option<Value> {
        g.concat(&self.definitions.iter().map(|definition| definition.operands[1]).collect::<Vec<_>>(), 0)
    }

    fn convolve(self, g: &mut Builder, op: fn(Conv) -> Op, weight: Value) -> Option<Value> {
        // Constant kernels are packed at compile time, and must not give way to one too large to fold.
        if !g.is_constant(weight)
            && self.definitions.iter().all(|definition| g.is_constant(definition.operands[1]))
        {
            return None;
        }
        let sums = &self.definitions[0].step.result;
        let bias = |definition: &Definition| {
            g.tile(definition.operands[2], &[sums.shape[3] / g.ty(definition.operands[2]).count()])
        };
        let biases: Vec<Value> = self.definitions.iter().map(bias).collect::<Option<_>>()?;
        let bias = g.concat(&biases, 0)?;
        g.op(op(self.conv), &[self.x, weight, bias], sums.element)
    }
}

/// Widens the filters `[OC, KH, KW, IC]` of some groups to all input channels, with `zero_point` outside their own.
pub(super) fn block_diagonal(
    g: &mut Builder,
    filters: Value,
    groups: usize,
    zero_point: i64,
) -> Option<Value> {
    if groups == 1 {
        return Some(filters);
    }
    let [oc, kh, kw, ic] = g.ty(filters).dims();
    let rows = oc / groups * kh * kw;
    // With a gap of `groups` after each, the entries of a row fall on the diagonal of a square.
    let x = g.reshape(filters, &[groups, rows, 1, ic])?;
    let x = g.transpose(x, &[1, 0, 2, 3])?;
    let x = g.pad_with_int(x, &[[0, 0], [0, 0], [0, groups], [0, 0]], zero_point)?;
    let x = g.reshape(x, &[rows, groups * (groups + 1), ic])?;
    let x = g.slice(x, &[0; 3], &[rows, groups * groups, ic])?;
    let x = g.reshape(x, &[rows, groups, groups * ic])?;
    let x = g.transpose(x, &[1, 0, 2])?;
    g.reshape(x, &[oc, kh, kw, groups * ic])
}
