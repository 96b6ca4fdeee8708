//! Computing only what is read.
//!
//! An op of whose result only a part is read gets a twin that computes that part, from the parts of its operands
//! that their own twins compute. So a slice passes a chain of any depth in one iteration, and extraction decides
//! where it stops.

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpBuilder, OpKind, Shape};

use super::filters::{is_near_part, is_partly_read};
use crate::optimize::egraph::{Builder, Definition, Value};
use crate::optimize::survey::part::{Part, Whole};
use crate::optimize::survey::{Indices, Region};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A convolution or matmul computes only the pixels and channels that are read, and reads no channel whose integer weights are all zero.
        Optimization "narrow-contraction":
        "(conv2d|conv3d|depthwise_conv2d|transpose_conv2d ?step ?x ?weight ?bias), (matmul ?step ?x ?weight)" if is_near_part
        => |g, step: Step| narrow(g, &step)
    },
    rule! {
        /// A pool, reduction or resize computes only what is read.
        Optimization "narrow-pool":
        "(avg_pool2d|max_pool2d|resize|argmax|reduce_all|reduce_any|reduce_max|reduce_min|reduce_product|reduce_sum ?step ?x)"
        if is_near_part => |g, step: Step| narrow(g, &step)
    },
    rule! {
        /// An elementwise op computes only what is read.
        Optimization "narrow-elementwise": "(unary ?step ?a), (binary ?step ?a ?b), (select ?step ?a ?b ?c)"
        if is_partly_read => |g, step: Step| narrow(g, &step)
    },
    rule! {
        /// A layout op moves only what is read.
        Optimization "narrow-layout": "(concat|identity|pad|reshape|reverse|slice|transpose ?step ?x)"
        if is_near_part => |g, step: Step| narrow(g, &step)
    },
];

/// The most ops that other rules have made through which a part is followed.
const MAX_DEPTH: usize = 4;

fn has_demand(g: &Builder, x: Value) -> bool {
    g.facts(x).demand.is_some()
}

/// Equates the part of the matched tensor that is read with its twins. There is no answer for the whole.
fn narrow(g: &mut Builder, step: &Step) -> Option<Value> {
    let root = g.root();
    for operands in g.matched_operands(step) {
        if !has_demand(g, root) && !operands.iter().any(|&operand| has_demand(g, operand)) {
            continue;
        }
        let region =
            g.facts(root).demand.as_deref().cloned().unwrap_or_else(|| Region::whole(&step.result.shape));
        for twin in twins(g, &Definition { step: step.clone(), operands }, &region, MAX_DEPTH) {
            let part = pick(g, root, &region)?;
            g.equate(part, twin);
            g.share_order(part);
        }
    }
    None
}

/// Forms of `region` of an op's result: for a first operand that is narrowed itself, and for one that is not.
fn twins(g: &mut Builder, definition: &Definition, region: &Region, depth: usize) -> Vec<Value> {
    let Definition { step: Step { op, result }, operands } = definition;
    let (types, weights) =
        (operands.iter().map(|&x| g.ty(x)).collect(), operands.get(1).and_then(|&x| g.literal(x)));
    let whole = Whole { op, operands: types, weights, result };
    let Some(least) = whole.part(region, None) else { return Vec::new() };
    let mut parts = vec![least];
    if matches!(op.kind().category(), Category::Contraction | Category::Pool) {
        let has_all =
            |demand: &&Region| parts[0].reads[0].as_ref().and_then(|read| read.among(demand)).is_some();
        let all = Region::whole(&g.ty(operands[0]).shape);
        let stored = g.facts(operands[0]).demand.as_deref().filter(has_all).into_iter().chain([&all]);
        parts = stored.filter_map(|stored| whole.part(region, Some(stored))).collect();
    }
    let is_narrower = |part: &Part| {
        let reads_less =
            |(read, &x): (&Option<Region>, &Value)| read.as_ref().is_none_or(|read| is_narrowed(g, x, read));
        !part.region.is_whole(&result.shape) || part.reads.iter().zip(operands).any(reads_less)
    };
    parts.retain(is_narrower);
    parts.into_iter().filter_map(|part| build(g, definition, part, region, depth)).collect()
}

fn build(
    g: &mut Builder,
    definition: &Definition,
    part: Part,
    region: &Region,
    depth: usize,
) -> Option<Value> {
    let reads =
        definition.operands.iter().zip(&part.reads).filter_map(|(&x, read)| Some((x, read.as_ref()?)));
    let operands: Vec<Value> = reads.map(|(x, read)| self::read(g, x, read, depth)).collect::<Option<_>>()?;
    let twin = match part.op {
        Op::Identity => operands[0],
        op => g.op(op, &operands, definition.step.result.element)?,
    };
    if depth == MAX_DEPTH {
        g.share_order(twin);
    }
    pick(g, twin, &region.among(&part.region)?)
}

/// Whether `region` of `x` can be had without the rest.
fn is_narrowed(g: &Builder, x: Value, region: &Region) -> bool {
    g.facts(x).demand.as_ref().is_some_and(|demand| region.among(demand).is_some())
}

/// `region` of `x`, by way of the part that its twin computes.
fn read(g: &mut Builder, x: Value, region: &Region, depth: usize) -> Option<Value> {
    if let Some(demand) = g.facts(x).demand.clone()
        && let Some(within) = region.among(&demand)
    {
        let part = pick(g, x, &demand)?;
        return pick(g, part, &within);
    }
    let part = pick(g, x, region)?;
    // The survey has not seen what rules have made. And a part of a pad's result may fold into a window.
    let is_followed = |step: &Step| match step.op.kind().category() {
        Category::Elementwise | Category::Contraction => !g.facts(x).in_source,
        _ => step.op.kind() == OpKind::Pad,
    };
    if depth > 0 && part != x && !g.is_constant(x) {
        let found = g.definitions(x).find(|(step, _)| is_followed(step));
        if let Some(definition) = found.map(|(step, operands)| Definition { step: step.clone(), operands }) {
            twins(g, &definition, region, depth - 1).into_iter().for_each(|twin| g.equate(part, twin));
        }
    }
    Some(part)
}

/// `region` of `x`, cut out of the whole. Equal regions give the same class.
fn pick(g: &mut Builder, x: Value, region: &Region) -> Option<Value> {
    let (mut start, mut size) = (Shape::from_elem(0, region.axes.len()), g.shape(x));
    for (axis, indices) in region.axes.iter().enumerate() {
        if let Indices::Run(run) = indices
            && run.step == 1
        {
            (start[axis], size[axis]) = (run.first, run.count);
        }
    }
    let cropped = g.slice(x, &start, &size)?;
    region.axes.iter().enumerate().try_fold(cropped, |x, (axis, indices)| match indices {
        Indices::Run(run) if run.step == 1 => Some(x),
        Indices::Run(run) => g.slice_strided(x, axis, run.first, run.step, run.count),
        Indices::List(list) => g.select_indices(x, axis, list),
    })
}
