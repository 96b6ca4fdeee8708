//! Every rule against the interpreter. Each e-node of a saturated graph is evaluated, so a form
//! is checked whether or not it would win.

use std::collections::HashMap;

use egg::Id;
use tosaka_ir::op::{Category, Matmul};
use tosaka_ir::{Op, OpKind, Scalar, Tensor, Value, evaluate};

use super::sketch::{INT8, INT16, Sketch, Types, any_clamp, epilogue, sample};
use super::{algebra, chains, decompose, kinds, layers, layouts, narrowing, optimize_checked, same};
use crate::optimize::block::Block;
use crate::optimize::egraph::Context;
use crate::optimize::saturate::Rewrites;
use crate::{CostTable, Report, Stage, Stop, rules};

const SEEDS: u64 = 400;
/// A rule that fires less often than this has hardly been tested.
pub(super) const MIN_APPLICATIONS: usize = 10;

/// Between them these must give every rule something to match.
const GENERATORS: &[fn(&mut Sketch) -> Value] = &[
    transposed_convolution,
    convolution,
    reshaped_matmul,
    layout_chain,
    decompose::any_convolution,
    decompose::any_matmul,
    decompose::groups,
    decompose::upsampling,
    layouts::rearranged,
    layouts::sliced,
    layouts::padded_window,
    layouts::written_image,
    chains::rescales,
    chains::eight_bit_function,
    algebra::with_constants,
    algebra::repeated,
    algebra::selects,
    algebra::idle_layout,
    narrowing::partly_read,
    narrowing::pruned,
    layers::siblings,
    layers::after_concat,
    layers::before_max,
    layers::upsampled,
    layers::shuffled,
    layers::space_to_depth,
    layers::space_to_batch,
    layers::normalized,
];

#[test]
fn every_rule_fires_and_keeps_the_answer() {
    // Some rules only fire where they may win, so the targets take turns.
    let targets = decompose::LACKED.map(|kinds| CostTable::default().without(kinds.iter().copied()));
    let rewrites = targets.each_ref().map(|costs| Rewrites::new(rules(), costs));
    let mut applied = HashMap::<_, usize>::new();
    for (seed, generate) in
        (0..SEEDS).flat_map(|seed| GENERATORS.iter().map(move |&generate| (seed, generate)))
    {
        let (program, inputs) = sample(seed, generate);
        program.verify().unwrap();
        let mut block = Block::load(&program.graph, false);
        let mut report = Report::default();
        rewrites[seed as usize % targets.len()].saturate(&mut block.egraph, Stage::Optimization, &mut report);
        assert_eq!(report.stop, Stop::Saturated, "seed {seed}: {report:?} for {:?}", kinds(&program));
        report.applied.into_iter().for_each(|(rule, count)| *applied.entry(rule).or_default() += count);
        check_every_form(&block, &inputs, seed);
        if let Some(spoiled) = with_one_not_finite(inputs, seed) {
            check_every_form(&block, &spoiled, seed);
        }
    }
    // Those that need a chip have generators of their own.
    for rule in rules().filter(|rule| !rules::limits::contains(rule)) {
        assert!(applied.get(rule.name) >= Some(&MIN_APPLICATIONS), "`{}` needs a generator", rule.name);
    }
}

#[test]
fn random_programs_keep_their_answers_in_standard_ops_without_transposed_convolution() {
    for (seed, generate) in (0..SEEDS / fixtures::thinning() as u64)
        .flat_map(|seed| GENERATORS.iter().map(move |&generate| (seed, generate)))
    {
        let (program, inputs) = sample(seed, generate);
        let graph = optimize_checked(&program, &inputs, &[OpKind::TransposeConv2d]).program.graph;
        for node in graph.nodes().iter().filter(|node| node.op.kind().category() == Category::Layout) {
            assert!(!matches!(graph.ty(node.result()).element, Scalar::I4 | Scalar::I48), "seed {seed}");
        }
    }
}

/// With a NaN or an infinity in the first input, if that holds floats. No form may carry it to more outputs.
pub(super) fn with_one_not_finite(mut inputs: Vec<Tensor>, seed: u64) -> Option<Vec<Tensor>> {
    let first = inputs.first_mut().filter(|first| first.element().is_float())?;
    let (mut values, mut random) = (Vec::from_iter(first.floats()), fastrand::Rng::with_seed(seed));
    values[random.usize(..first.ty().count())] = if random.bool() { f64::NAN } else { f64::INFINITY };
    *first = Tensor::from_floats(first.ty().clone(), values);
    Some(inputs)
}

pub(super) fn check_every_form(block: &Block, inputs: &[Tensor], seed: u64) {
    let egraph = &block.egraph;
    let classes = block.source.inputs().iter().map(|&input| block.class(input));
    let mut values: HashMap<Id, Tensor> = classes.zip(inputs.iter().cloned()).collect();
    // In order of creation, so operands come first, and the source's form before any other.
    for (index, term) in egraph.nodes().iter().enumerate() {
        let (id, parts) = (Id::from(index), Context::parts(egraph, term));
        let Some(step) = parts.step else { continue };
        let operands: Vec<&Tensor> = parts.operands.iter().map(|operand| &values[operand]).collect();
        let actual = evaluate(&step.op, &operands, &step.result).unwrap();
        let expected = values.entry(egraph.find(id)).or_insert_with(|| actual.clone());
        let (rule, source) = (egraph.analysis.maker(id), block.source.nodes());
        assert!(
            same(expected, &actual),
            "seed {seed}: {rule:?} made {actual:?} of {expected:?} in {source:?}"
        );
    }
}

fn transposed_convolution(s: &mut Sketch) -> Value {
    const INT4: Types = [Scalar::I8, Scalar::I4, Scalar::I32];
    let [input, weight, result] = s.pick(&[INT8, INT8, INT4, INT16, [Scalar::F16; 3], [Scalar::F32; 3]]);
    let [n, ic, oc] = [2, 3, 3].map(|most| s.rng.usize(1..=most));
    let [(h, kh, sy, top, bottom), (w, kw, sx, left, right)] = [(); 2].map(|()| {
        loop {
            let [extent, kernel, stride] = [4, 5, 4].map(|most| s.rng.usize(1..=most));
            let [before, after] = [(); 2].map(|()| s.rng.i64(1 - kernel as i64..=4));
            if ((extent - 1) * stride + kernel) as i64 + before + after > 0 {
                break (extent, kernel, stride, before, after);
            }
        }
    });
    let biases = s.pick(&[1, oc, oc]);
    let x = s.input(&[n, h, w, ic], input);
    let (weight, bias) =
        (s.constant_or_input(&[oc, kh, kw, ic], weight), s.constant_or_input(&[biases], result));
    let sums = s.transpose_conv([x, weight, bias], [sy, sx], [top, bottom, left, right]);
    epilogue(s, sums)
}

fn convolution(s: &mut Sketch) -> Value {
    let (x, depthwise) = (s.input(&[1, 3, 4, 3], Scalar::I8), s.rng.bool());
    let sums = s.conv(x, depthwise);
    epilogue(s, sums)
}

fn reshaped_matmul(s: &mut Sketch) -> Value {
    let operands = [s.input(&[2, 3, 5], Scalar::I8), s.constant_or_input(&[2, 5, 4], Scalar::I8)];
    let matmul = Matmul { a_zp: s.number(Scalar::I8), b_zp: s.number(Scalar::I8) };
    let sums = s.op(Op::Matmul(matmul), &operands, Scalar::I32);
    let shape = s.pick(&[[6, 4], [4, 6], [3, 8]]);
    let reshaped = s.reshape(sums, &shape);
    epilogue(s, reshaped)
}

fn layout_chain(s: &mut Sketch) -> Value {
    let shape: Vec<usize> = (0..s.rng.usize(1..=4)).map(|_| s.rng.usize(1..=3)).collect();
    let element = s.pick(&[Scalar::I8, Scalar::I16, Scalar::F32]);
    let start = s.constant_or_input(&shape, element);
    (0..s.rng.usize(1..=6)).fold(start, |x, _| {
        let mut shape = s.graph.ty(x).shape.clone();
        let mut perms: Vec<usize> = (0..shape.len()).collect();
        s.rng.shuffle(&mut shape);
        s.rng.shuffle(&mut perms);
        match s.rng.u8(..6) {
            0 => s.unary(Op::Identity, x),
            1 => any_clamp(s, x),
            2 | 3 => s.reshape(x, &shape),
            _ => s.transpose(x, &perms),
        }
    })
}
