//! What the optimizer as a whole makes of small programs.

use smallvec::smallvec;
use tosaka_ir::OpKind::*;
use tosaka_ir::op::{self, VariableAccess};
use tosaka_ir::{Location, Number, Op, Program, Scalar, Tensor, TensorType, Variable};

use super::sketch::{INT8, INT16, Sketch, Types};
use super::{kinds, optimize_checked};
use crate::{CostTable, Stop, optimize};

/// A transposed convolution at stride 2 whose phases together fill one vector, a rescale and a clamp.
fn upsampling([input, weight, result]: Types, kernel: usize, out_pad: [i64; 4]) -> (Program, Vec<Tensor>) {
    let mut s = Sketch::new(1);
    let operands = [
        s.input(&[1, 8, 8, 16], input),
        s.constant(&[2, kernel, kernel, 16], weight),
        s.constant(&[2], result),
    ];
    let sums = s.transpose_conv(operands, [2, 2], out_pad);
    let scaled = s.rescale(sums);
    let clamped = s.clamp(scaled, -100, 100);
    s.finish(&[clamped])
}

#[test]
fn the_epilogue_of_a_transposed_convolution_runs_before_the_shuffle() {
    for types in [INT8, INT16] {
        let (program, inputs) = upsampling(types, 4, [-1; 4]);
        let optimized = optimize_checked(&program, &inputs, &[TransposeConv2d]);
        assert_eq!(kinds(&optimized.program), [Conv2d, Rescale, Clamp, Reshape, Transpose, Reshape, Slice]);
    }
}

#[test]
fn phases_are_not_cropped_when_that_saves_no_taps() {
    let (program, inputs) = upsampling(INT8, 3, [-1, 0, -1, 0]);
    let optimized = optimize_checked(&program, &inputs, &[TransposeConv2d]);
    assert_eq!(kinds(&optimized.program), [Conv2d, Rescale, Clamp, Reshape, Transpose, Reshape]);
}

#[test]
fn another_form_wins_when_the_cheapest_is_illegal() {
    let (program, inputs) = upsampling(INT8, 2, [0; 4]);
    let optimized = optimize_checked(&program, &inputs, &[TransposeConv2d, Transpose, Concat]);
    assert_eq!(kinds(&optimized.program), [Reshape, Pad, Reshape, Conv2d, Rescale, Clamp]);
}

#[test]
fn every_op_without_a_legal_form_is_an_error_at_its_place() {
    let (program, _) = upsampling(INT8, 2, [0; 4]);
    let errors = optimize(&program, &CostTable::default().without([TransposeConv2d, Conv2d, Matmul, Clamp]))
        .unwrap_err();
    let nodes = program.graph.nodes();
    assert_eq!(errors.len(), 2);
    for (error, node) in errors.iter().zip([&nodes[2], &nodes[4]]) {
        assert_eq!(error.location, node.location);
        assert!(error.message.contains(node.op.kind().name()), "{}", error.message);
    }
}

#[test]
fn a_convolution_with_two_users_runs_once() {
    let mut s = Sketch::new(2);
    let x = s.input(&[1, 8, 8, 16], Scalar::I8);
    let sums = s.conv(x, false);
    let outputs = [(); 2].map(|()| {
        let scaled = s.rescale(sums);
        s.clamp(scaled, 0, 99)
    });
    let (program, inputs) = s.finish(&outputs);
    assert_eq!(kinds(&optimize_checked(&program, &inputs, &[]).program), kinds(&program));
}

#[test]
fn fused_ops_come_out_adjacent_with_their_own_locations() {
    let mut s = Sketch::new(3);
    let x = s.input(&[1, 4, 4, 8], Scalar::I8);
    let sums = s.conv(x, true);
    let other = s.unary(Op::BitwiseNot, x);
    let scaled = s.rescale(sums);
    let clamped = s.clamp(scaled, 0, 99);
    let (program, inputs) = s.finish(&[clamped, other]);
    let optimized = optimize_checked(&program, &inputs, &[]);
    assert_eq!(kinds(&optimized.program), [BitwiseNot, DepthwiseConv2d, Rescale, Clamp]);
    let tail = optimized.program.graph.nodes().iter().rev().take(3).map(|node| node.location);
    assert!(tail.eq([clamped, scaled, sums].map(|value| program.graph.producer(value).unwrap().location)));
}

#[test]
fn a_long_residual_chain_is_decomposed_throughout_and_repeatably() {
    const BLOCKS: usize = 1000;
    let mut s = Sketch::new(4);
    let input = s.input(&[1, 4, 4, 8], Scalar::I8);
    let output = (0..BLOCKS).fold(input, |x, _| {
        let (weight, bias) = (s.constant(&[8, 2, 2, 8], Scalar::I8), s.constant(&[8], Scalar::I32));
        let sums = s.transpose_conv([x, weight, bias], [2, 2], [-1; 4]);
        let scaled = s.rescale(sums);
        let clamped = s.clamp(scaled, -100, 100);
        let cropped =
            s.unary(Op::Slice(op::Slice { start: smallvec![0; 4], size: smallvec![1, 4, 4, 8] }), clamped);
        s.op(Op::BitwiseXor, &[x, cropped], Scalar::I8)
    });
    let (program, inputs) = s.finish(&[output]);
    let optimized = optimize_checked(&program, &inputs, &[TransposeConv2d]);
    assert_eq!(optimized.report.stop, Stop::Saturated);
    let chosen = kinds(&optimized.program);
    assert_eq!(chosen.windows(3).filter(|&ops| ops == [Conv2d, Rescale, Clamp]).count(), BLOCKS);
    assert_eq!(chosen.iter().filter(|&&kind| kind == Conv2d).count(), BLOCKS);
    assert!(optimize_checked(&program, &inputs, &[TransposeConv2d]).program == optimized.program);
}

#[test]
fn values_and_folded_constants_cross_the_cuts_in_a_long_block() {
    let mut s = Sketch::new(6);
    let (input, unfolded) = (s.input(&[5], Scalar::I8), s.constant(&[5], Scalar::I8));
    let (early, folded) =
        (s.unary(Op::Reverse(op::Axis { axis: 0 }), input), s.unary(Op::BitwiseNot, unfolded));
    let end = (0..4000).fold(input, |x, _| s.op(Op::BitwiseXor, &[x, early], Scalar::I8));
    let late = s.unary(Op::BitwiseNot, folded);
    let mixed = s.op(Op::BitwiseAnd, &[end, late], Scalar::I8);
    let (program, inputs) = s.finish(&[mixed, input, early, late]);
    assert!(!kinds(&optimize_checked(&program, &inputs, &[]).program).contains(&BitwiseNot));
}

#[test]
fn a_chain_that_exhausts_the_budget_still_keeps_its_answer() {
    let mut s = Sketch::new(5);
    let input = s.input(&[2, 3, 4, 5, 2, 3], Scalar::I8);
    let output = (0..2000).fold(input, |x, _| {
        let mut perms = [0, 1, 2, 3, 4, 5];
        s.rng.shuffle(&mut perms);
        s.transpose(x, &perms)
    });
    let (program, inputs) = s.finish(&[output]);
    let optimized = optimize_checked(&program, &inputs, &[]);
    assert_eq!(optimized.report.stop, Stop::SizeBudget);
    assert!(kinds(&optimized.program).len() < 1000);
}

#[test]
fn huge_splats_fold_without_being_expanded() {
    let mut s = Sketch::new(6);
    let ty = TensorType::new(&[1 << 14, 1 << 14], Scalar::I32);
    let splat = s.graph.add_constant(Tensor::splat(ty.clone(), Number::Int(21)), Location::Unknown);
    let sum = s.op(Op::Add, &[splat, splat], Scalar::I32);
    let turned = s.transpose(sum, &[1, 0]);
    let graph = optimize(&s.finish(&[turned]).0, &CostTable::default()).unwrap().program.graph;
    assert_eq!(graph.constant(graph.outputs[0]), Some(&Tensor::splat(ty, Number::Int(42))));
}

#[test]
fn folding_stops_before_a_constant_grows_large() {
    let mut s = Sketch::new(7);
    let small = s.constant(&[1024], Scalar::I8);
    let large = (0..10).fold(small, |x, _| s.op(Op::Concat(op::Axis { axis: 0 }), &[x, x], Scalar::I8));
    let (program, inputs) = s.finish(&[large]);
    assert_eq!(kinds(&optimize_checked(&program, &inputs, &[]).program), [Concat]);
}

#[test]
fn a_fault_is_not_folded_away() {
    let mut s = Sketch::new(8);
    let zero = Tensor::splat(TensorType::new(&[2], Scalar::I32), Number::Int(0));
    let zero = s.graph.add_constant(zero, Location::Unknown);
    let quotient = s.op(Op::IntDiv, &[zero, zero], Scalar::I32);
    let output = s.unary(Op::Abs, quotient);
    assert_eq!(
        kinds(&optimize(&s.finish(&[output]).0, &CostTable::default()).unwrap().program),
        [IntDiv, Abs]
    );
}

#[test]
fn variables_keep_their_order_and_regions_are_optimized() {
    let ty = TensorType::new(&[3], Scalar::I8);
    let branch = |op| {
        let mut s = Sketch::new(9);
        let x = s.input(&[3], Scalar::I8);
        let y = s.unary(op, x);
        s.finish(&[y]).0.graph
    };
    let access = VariableAccess { name: "state".into() };
    let mut s = Sketch::new(9);
    let (condition, x) = (s.input(&[1], Scalar::Bool), s.input(&[3], Scalar::I8));
    let read =
        |s: &mut Sketch| s.graph.add(Op::VariableRead(access.clone()), &[], ty.clone(), Location::Unknown);
    let before = read(&mut s);
    let regions = vec![branch(Op::Identity), branch(Op::BitwiseNot)];
    let picked =
        s.graph.add_node(Op::CondIf, &[condition, x], [ty.clone()], regions, Location::Unknown).result();
    let copy = s.unary(Op::Identity, picked);
    s.graph.add_node(Op::VariableWrite(access.clone()), &[copy], [], Vec::new(), Location::Unknown);
    let after = read(&mut s);
    let (mut program, inputs) = s.finish(&[before, after]);
    program.variables.push(Variable { name: access.name, ty, initial: None });

    let optimized = optimize_checked(&program, &inputs, &[]).program;
    assert_eq!(kinds(&optimized), [VariableRead, CondIf, VariableWrite, VariableRead]);
    assert!(optimized.graph.nodes()[1].regions[0].nodes().is_empty());
    assert_eq!(optimize(&program, &CostTable::default().without([CondIf])).unwrap_err().len(), 1);
}
