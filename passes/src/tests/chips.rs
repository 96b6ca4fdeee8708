//! Random ops on chips that lack nearly everything: each must get a legal form with the same answer.

use std::collections::HashMap;

use smallvec::smallvec;
use tosaka_ir::op::{
    AvgPool, Axis, AxisExtremum, MaxPool, NanMode, Rescale, Resize, ResizeMode, RoundingMode,
};
use tosaka_ir::{Interpreter, Location, Op, OpKind, Program, Scalar, Shape, Tensor, TensorType, Value};

use super::layouts::any_op;
use super::rules::{MIN_APPLICATIONS, check_every_form, with_one_not_finite};
use super::sketch::{Sketch, Window, sample};
use super::{kinds, same};
use crate::chip::{Chain, Limit, Unit};
use crate::optimize::block::Block;
use crate::optimize::saturate::Rewrites;
use crate::rules::limits;
use crate::{Chip, Options, Report, Stage, optimize, optimize_with, partition, rules};

const SEEDS: u64 = 120;

type Generator = fn(&mut Sketch, Scalar) -> Value;
const GENERATORS: [Generator; 7] = [convolution, transposed, pool, resize, gather, reduction, high_rank];

fn unit(limits: &[(Limit, usize)]) -> Unit {
    Unit { limits: [(Limit::Rank, 4)].iter().chain(limits).copied().collect(), ..Unit::default() }
}

/// The same as `tests/cases/tiny_npu.toml`.
pub(super) fn tiny() -> Chip {
    use OpKind::{
        Add, Clamp, Concat, Conv2d, DepthwiseConv2d, MaxPool2d, Pad, Rescale, Reshape, Slice, Table,
        Transpose,
    };
    let window =
        unit(&[(Limit::Kernel, 3), (Limit::Stride, 1), (Limit::Dilation, 1), (Limit::Multiplier, 1)]);
    let plain =
        [Add, Clamp, Concat, Pad, Rescale, Reshape, Slice, Table, Transpose].map(|kind| (kind, unit(&[])));
    let pool = (MaxPool2d, unit(&[(Limit::Kernel, 2), (Limit::Stride, 2)]));
    let ops = plain.into_iter().chain([(Conv2d, window.clone()), (DepthwiseConv2d, window), pool]).collect();
    Chip { ops, chains: Vec::new() }
}

/// Chips that can all run integer layers, each in its own way.
fn chips() -> [Chip; 3] {
    let mut strided = tiny().without(&[OpKind::Transpose, OpKind::Pad]);
    for kind in [OpKind::Conv2d, OpKind::DepthwiseConv2d] {
        strided.ops.insert(kind, unit(&[(Limit::Kernel, 2), (Limit::Stride, 2), (Limit::Multiplier, 1)]));
    }
    [tiny(), tiny().without(&[OpKind::DepthwiseConv2d]), strided]
}

fn image(s: &mut Sketch, element: Scalar) -> Value {
    let shape = [s.pick(&[1, 1, 2]), s.rng.usize(1..=9), s.rng.usize(1..=9), s.rng.usize(1..=3)];
    s.input(&shape, element)
}

fn rescaled(s: &mut Sketch, sums: Value) -> Value {
    if s.graph.ty(sums).element.is_float() { sums } else { s.rescale(sums) }
}

fn convolution(s: &mut Sketch, element: Scalar) -> Value {
    let x = if s.rng.u8(..2) == 0 { s.input(&[1, 2, 2, 35], element) } else { image(s, element) };
    let [kernel, stride, dilation] =
        [[1, 3, 4, 7], [1, 1, 2, 4], [1, 1, 2, 3]].map(|options| [s.pick(&options), s.pick(&options)]);
    let (window, times) = (Window::fitted(s, x, kernel, stride, dilation), s.pick(&[1, 2]));
    let sums = if s.rng.u8(..3) > 0 { window.depthwise(s, x, times) } else { window.conv2d(s, x, 2) };
    rescaled(s, sums)
}

fn transposed(s: &mut Sketch, element: Scalar) -> Value {
    let (x, [kh, kw, sy, sx]) =
        (s.input(&[1, 3, 2, 2], element), [8, 4, 3, 2].map(|most| s.rng.usize(2..=most)));
    let operands = [
        x,
        s.constant(&[2, kh, kw, 2], element),
        s.constant(&[2], if element.is_float() { element } else { Scalar::I32 }),
    ];
    let out_pad = [(); 4].map(|()| s.rng.i64(-1..=0));
    let sums = s.transpose_conv(operands, [sy, sx], out_pad);
    rescaled(s, sums)
}

fn pool(s: &mut Sketch, element: Scalar) -> Value {
    let x = image(s, element);
    let (kernel, conv) = loop {
        let [kernel, stride] =
            [[1, 2, 3, 4, 7], [1, 1, 2, 3, 4]].map(|options| [s.pick(&options), s.pick(&options)]);
        let conv = Window::fitted(s, x, kernel, stride, [1, 1]).conv;
        if (0..4).all(|side| conv.pad[side] < kernel[side / 2]) {
            break (Shape::from(&kernel[..]), conv);
        }
    };
    let (stride, pad, nan_mode) = (conv.stride, conv.pad, s.pick(&[NanMode::Propagate, NanMode::Ignore]));
    // A product with a reciprocal rounds otherwise than a quotient.
    if s.rng.bool() || element.is_float() {
        return s.unary(Op::MaxPool2d(MaxPool { kernel, stride, pad, nan_mode }), x);
    }
    let (input_zp, output_zp) = (conv.input_zp, conv.weight_zp);
    s.unary(Op::AvgPool2d(AvgPool { input_zp, output_zp, kernel, stride, pad, acc_type: Scalar::I32 }), x)
}

fn resize(s: &mut Sketch, element: Scalar) -> Value {
    let (x, [up, down]) = (image(s, element), s.pick(&[[4, 2], [6, 2], [3, 2], [2, 3]]));
    let offset = s.pick(&[0, 1 - up / 2]);
    let border =
        (1..3).map(|axis| (offset - (s.graph.ty(x).shape[axis] as i64 - 1) * up).rem_euclid(down) % up);
    let border: Vec<i64> = border.collect();
    let resize = Resize {
        scale: smallvec![up, down, up, down],
        offset: smallvec![offset; 2],
        border: border.into(),
        mode: ResizeMode::Nearest,
    };
    let is_valid = tosaka_ir::infer_shape(&Op::Resize(resize.clone()), &[s.graph.ty(x)]).is_ok();
    if is_valid { s.unary(Op::Resize(resize), x) } else { s.unary(Op::Reverse(Axis { axis: 1 }), x) }
}

fn gather(s: &mut Sketch, element: Scalar) -> Value {
    let (x, count) = (s.input(&[2, 4, 3], element), s.rng.usize(1..=5));
    let indices =
        Tensor::from_ints(TensorType::new(&[2, count], Scalar::I32), (0..2 * count).map(|_| s.rng.i64(0..4)));
    let indices = s.graph.add_constant(indices, Location::Unknown);
    s.op(Op::Gather, &[x, indices], element)
}

fn reduction(s: &mut Sketch, element: Scalar) -> Value {
    let (mut x, first) = (image(s, element), s.rng.usize(..4));
    if s.rng.u8(..3) == 0 {
        return s.unary(Op::ReduceMax(AxisExtremum { axis: first, nan_mode: NanMode::Propagate }), x);
    }
    if element == Scalar::I8 {
        let scale = Rescale {
            input_zp: s.number(element),
            ..Rescale::by(1 << 30, s.pick(&[30, 28, 31]), RoundingMode::Single)
        };
        let widen = if s.rng.bool() { Op::Cast } else { Op::Rescale(scale) };
        x = s.op(widen, &[x], Scalar::I32);
    }
    [first, s.rng.usize(..4)].into_iter().fold(x, |x, axis| s.unary(Op::ReduceSum(Axis { axis }), x))
}

/// A transpose and then any op of rank 6, between reshapes.
fn high_rank(s: &mut Sketch, element: Scalar) -> Value {
    let (shape, mut order) = ([(); 6].map(|()| s.pick(&[1, 2, 2, 3])), [0, 1, 2, 3, 4, 5]);
    let x = s.input(&[shape.iter().product()], element);
    let x = s.reshape(x, &shape);
    s.rng.shuffle(&mut order);
    let x = s.transpose(x, &order);
    let changed = any_op(s, x);
    let is_on_chip = |kind| matches!(kind, OpKind::Tile | OpKind::Reverse) || tiny().ops.contains_key(&kind);
    let x =
        if s.graph.producer(changed).is_some_and(|node| is_on_chip(node.op.kind())) { changed } else { x };
    s.reshape(x, &[s.graph.ty(x).count()])
}

fn generated(seed: u64, generate: Generator, element: Scalar) -> (Program, Vec<Tensor>) {
    let mut s = Sketch::new(seed);
    let output = generate(&mut s, element);
    let (program, inputs) = s.finish(&[output]);
    program.verify().unwrap();
    (program, inputs)
}

#[track_caller]
fn legalized(program: &Program, inputs: &[Tensor], chip: &Chip, options: Options) -> Program {
    let optimized = optimize_with(program, chip, options)
        .unwrap_or_else(|errors| panic!("{errors:?} in {:?}", program.graph))
        .program;
    let [expected, actual] =
        [program, &optimized].map(|program| Interpreter::new(program).run(inputs).unwrap());
    assert!(same(&expected[0], &actual[0]), "{:?}", program.graph);
    optimized
}

#[test]
fn every_way_around_a_limit_fires_and_keeps_the_answer() {
    let (chips, mut applied) = (chips(), HashMap::<_, usize>::new());
    let rewrites = chips.each_ref().map(|chip| Rewrites::new(rules(), chip));
    for (seed, generate) in (0..SEEDS).flat_map(|seed| GENERATORS.map(|generate| (seed, generate))) {
        let (program, inputs) =
            generated(seed, generate, if seed % 4 == 0 { Scalar::F32 } else { Scalar::I8 });
        let (mut block, mut report) = (Block::load(&program.graph, false), Report::default());
        rewrites[seed as usize % chips.len()].saturate(&mut block.egraph, Stage::Lowering, &mut report);
        report.applied.into_iter().for_each(|(rule, count)| *applied.entry(rule).or_default() += count);
        check_every_form(&block, &inputs, seed);
        with_one_not_finite(inputs, seed)
            .into_iter()
            .for_each(|spoiled| check_every_form(&block, &spoiled, seed));
    }
    for rule in rules().filter(|rule| limits::contains(rule)) {
        assert!(applied.get(rule.name) >= Some(&MIN_APPLICATIONS), "`{}` needs a generator", rule.name);
    }
}

#[test]
fn the_lowerings_compose_down_to_the_smallest_chips() {
    let chips = chips();
    for (seed, generate) in (0..SEEDS / 2 / fixtures::thinning() as u64)
        .flat_map(|seed| GENERATORS.map(|generate| (seed, generate)))
    {
        let (program, inputs) = generated(seed, generate, Scalar::I8);
        // The high ranks of operands that are inputs have no way around.
        if program.graph.inputs().iter().all(|&input| program.graph.ty(input).rank() <= 4) {
            let options = Options { lowering_only: seed % 5 == 0, ..Options::default() };
            legalized(&program, &inputs, &chips[seed as usize % chips.len()], options);
        }
    }
}

fn large_layer(s: &mut Sketch) -> Value {
    let x = s.input(&[1, 9, 9, 2], Scalar::I8);
    let sums = Window::fitted(s, x, [7, 7], [2, 2], [1, 1]).conv2d(s, x, 2);
    s.rescale(sums)
}

#[test]
fn a_chip_that_stores_no_sums_gets_one_convolution_and_its_rescale() {
    let mut chip = tiny();
    chip.ops.values_mut().for_each(|unit| unit.types = Some(vec![Scalar::I8]));
    chip.chains.push(Chain { ops: vec![OpKind::Conv2d, OpKind::Rescale, OpKind::Clamp], is_required: true });
    let (program, inputs) = sample(1, large_layer);
    let chosen = kinds(&legalized(&program, &inputs, &chip, Options::default()));
    assert!(
        chosen.ends_with(&[OpKind::Conv2d, OpKind::Rescale]) && !chosen.contains(&OpKind::Add),
        "{chosen:?}"
    );
}

#[test]
fn an_error_names_the_limit_and_what_blocked_the_other_forms() {
    let errors =
        optimize(&sample(1, large_layer).0, &tiny().without(&[OpKind::Add, OpKind::Concat])).unwrap_err();
    let [error] = &errors[..] else { panic!("{errors:?}") };
    assert!(error.message.contains("its kernel of 7 is over `max_kernel = 3`"), "{}", error.message);
    let notes = Vec::from_iter(error.notes.iter().map(|(_, note)| note.as_str())).join("\n");
    assert!(
        notes.contains("conv-by-parts, `tosa.add` is not allowed")
            && notes.contains("taps-into-channels, `tosa.concat`"),
        "{notes}"
    );
}

#[test]
fn independent_branches_share_their_hand_overs() {
    let mut s = Sketch::new(1);
    let x = s.input(&[4], Scalar::I32);
    let branches = [Op::Abs, Op::Clz].map(|host| {
        let before = s.op(Op::Add, &[x, x], Scalar::I32);
        let middle = s.unary(host, before);
        s.op(Op::Add, &[middle, x], Scalar::I32)
    });
    let end = s.unary(Op::BitwiseNot, branches[0]);
    let flat = s.reshape(end, &[2, 2]);
    assert_eq!(partition(&s.finish(&[flat, branches[1]]).0.graph, &tiny()), [1, 2, 3, 1, 2, 3, 4, 4]);
}
