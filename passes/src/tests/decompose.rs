//! Generators for the rules that turn one contraction into others, and what is chosen among their forms.

use tosaka_ir::OpKind::{self, *};
use tosaka_ir::op::{self, Conv};
use tosaka_ir::{Op, Scalar, Shape, Value};

use super::sketch::{INT8, INT16, Sketch, Types, epilogue, sample};
use super::{kinds, optimize_checked};
use crate::{CostTable, optimize};

/// What each of the targets lacks on which rules are tried.
pub(super) const LACKED: [&[OpKind]; 5] = [&[], &[DepthwiseConv2d], &[Conv2d], &[Matmul], &[Slice]];

const INT4: Types = [Scalar::I8, Scalar::I4, Scalar::I32];
const TYPES: [Types; 6] = [INT8, INT8, INT4, INT16, [Scalar::F16; 3], [Scalar::F32; 3]];

pub(super) fn any_convolution(s: &mut Sketch) -> Value {
    let (types, depthwise) = (s.pick(&TYPES), s.rng.bool());
    convolution(s, types, depthwise)
}

pub(super) fn any_matmul(s: &mut Sketch) -> Value {
    use Scalar::{F16, F32, I8, I32};
    let (factor, result) = s.pick(&[(I8, I32), (I8, I32), (F16, F16), (F16, F32), (F32, F32)]);
    let [n, rows, depth, columns] = [3, 3, 4, 3].map(|most| s.rng.usize(1..=most));
    let operands = [s.input(&[n, rows, depth], factor), s.constant_or_input(&[n, depth, columns], factor)];
    let matmul = op::Matmul { a_zp: s.zero_point(factor), b_zp: s.zero_point(factor) };
    s.op(Op::Matmul(matmul), &operands, result)
}

/// Sliced convolutions and a concat, which now and then just fail to be a grouped convolution.
pub(super) fn groups(s: &mut Sketch) -> Value {
    let (types, count, width) = (s.pick(&TYPES), s.rng.usize(2..=3), s.rng.usize(1..=2));
    let (channels_first, flaw) = (s.rng.bool(), s.rng.u8(..8));
    grouped(s, types, [count, width], channels_first, flaw)
}

/// Wide enough for the forms that save work to be built.
pub(super) fn upsampling(s: &mut Sketch) -> Value {
    let [input, weight, result] = s.pick(&TYPES);
    let [(h, kh, sy, top, bottom), (w, kw, sx, left, right)] = [(); 2].map(|()| {
        let (kernel, stride) = (s.rng.usize(1..=4), s.rng.usize(1..=3));
        let [before, after] = [(); 2].map(|()| s.rng.i64(-(kernel as i64 / 2)..=1));
        (s.rng.usize(2..=3), kernel, stride, before, after)
    });
    let operands =
        [s.input(&[1, h, w, 8], input), s.constant(&[8, kh, kw, 8], weight), s.constant(&[8], result)];
    let sums = s.transpose_conv(operands, [sy, sx], [top, bottom, left, right]);
    epilogue(s, sums)
}

/// Any window, as the parameters and the extents of the kernel and the input.
fn window(s: &mut Sketch, [input, weight, result]: Types) -> (Conv, [usize; 2], [usize; 2]) {
    let [y, x] = [(); 2].map(|()| {
        loop {
            let [outputs, kernel, stride, dilation] = [3; 4].map(|most| s.rng.usize(1..=most));
            let [before, after] = [(); 2].map(|()| s.rng.usize(..3));
            let padded = (outputs - 1) * stride + (kernel - 1) * dilation + 1;
            if padded > before + after {
                break [before, after, stride, dilation, kernel, padded - before - after];
            }
        }
    });
    let conv = Conv {
        input_zp: s.zero_point(input),
        weight_zp: s.zero_point(weight),
        pad: Shape::from_slice(&[y[0], y[1], x[0], x[1]]),
        stride: Shape::from_slice(&[y[2], x[2]]),
        dilation: Shape::from_slice(&[y[3], x[3]]),
        acc_type: if result == Scalar::F16 { s.pick(&[Scalar::F16, Scalar::F32]) } else { result },
    };
    (conv, [y[4], x[4]], [y[5], x[5]])
}

fn convolution(s: &mut Sketch, types @ [input, weight, result]: Types, depthwise: bool) -> Value {
    let (conv, [kh, kw], [h, w]) = window(s, types);
    let [n, c, m] = [2, 3, 3].map(|most| s.rng.usize(1..=most));
    let (op, shape, channels) = if depthwise {
        (Op::DepthwiseConv2d(conv), [kh, kw, c, m], c * m)
    } else {
        (Op::Conv2d(conv), [m, kh, kw, c], m)
    };
    let biases = s.pick(&[1, channels, channels]);
    let operands = [
        s.input(&[n, h, w, c], input),
        s.constant_or_input(&shape, weight),
        s.constant_or_input(&[biases], result),
    ];
    s.op(op, &operands, result)
}

/// A `flaw` of 0 reverses the slices, 1 gives each branch its own zero point, and 2 its own epilogue.
fn grouped(
    s: &mut Sketch,
    types: Types,
    [count, width]: [usize; 2],
    channels_first: bool,
    flaw: u8,
) -> Value {
    let ((mut conv, [kh, kw], [h, w]), [input, weight, result]) = (window(s, types), types);
    let (filters, skipped, epilogue_seed) = (s.rng.usize(1..=2), s.rng.usize(..2), s.rng.u64(..));
    let (axis, mut size) = if channels_first { (1, [2, 0, h, w]) } else { (3, [2, h, w, 0]) };
    size[axis] = skipped + count * width;
    let x = s.input(&size, input);
    size[axis] = width;
    let branch = |group: usize| {
        let mut start = Shape::from_elem(0, 4);
        start[axis] = skipped + width * if flaw == 0 { count - 1 - group } else { group };
        let mut x =
            s.unary(Op::Slice(op::Slice { start, size: size.iter().map(|&n| n as i64).collect() }), x);
        if channels_first {
            x = s.transpose(x, &[0, 2, 3, 1]);
        }
        if flaw == 1 {
            conv.input_zp = s.zero_point(input);
        }
        let biases = s.pick(&[1, filters]);
        let operands = [x, s.constant(&[filters, kh, kw, width], weight), s.constant(&[biases], result)];
        x = s.op(Op::Conv2d(conv.clone()), &operands, result);
        if flaw == 2 && result.is_float() {
            x = epilogue(s, x);
        } else if !result.is_float() {
            x = branch_rescale(s, x, (flaw != 2).then_some(epilogue_seed));
            x = s.clamp(x, -100, 120);
        }
        if channels_first { s.transpose(x, &[0, 3, 1, 2]) } else { x }
    };
    let branches: Vec<Value> = (0..count).map(branch).collect();
    s.op(Op::Concat(op::Axis { axis }), &branches, s.graph.ty(branches[0]).element)
}

/// Rescales with the same `seed` differ only in their multipliers and shifts.
fn branch_rescale(s: &mut Sketch, x: Value, seed: Option<u64>) -> Value {
    let own = s.rescale(x);
    let Op::Rescale(mut rescale) = s.graph.producer(own).unwrap().op.clone() else { unreachable!() };
    let Some(seed) = seed else { return own };
    rescale.rounding_mode = op::RoundingMode::Single;
    rescale.output_zp = if rescale.scale32 { i64::from(seed as i8) } else { 0 };
    s.op(Op::Rescale(rescale), &[x], s.graph.ty(own).element)
}

#[test]
fn every_depthwise_convolution_has_a_way_out() {
    for seed in 0..300 {
        let (program, inputs) = sample(seed, |s| {
            let types = s.pick(&TYPES);
            convolution(s, types, true)
        });
        optimize_checked(&program, &inputs, &[DepthwiseConv2d]);
    }
}

#[test]
fn convolutions_and_matmuls_stand_in_for_each_other() {
    for seed in 0..100 {
        let (program, inputs) = sample(seed, |s| {
            let (types, depthwise) = (s.pick(&[INT8, [Scalar::F16; 3], [Scalar::F32; 3]]), s.rng.bool());
            convolution(s, types, depthwise)
        });
        optimize_checked(&program, &inputs, &[Conv2d, DepthwiseConv2d]);
        let (program, inputs) = sample(seed, any_matmul);
        optimize_checked(&program, &inputs, &[Matmul]);
    }
}

#[test]
fn a_target_without_either_gets_an_error_that_names_the_source_op() {
    let convolution: fn(&mut Sketch) -> Value = |s| convolution(s, INT8, false);
    for (generate, kind) in [(convolution, Conv2d), (any_matmul, Matmul)] {
        let errors =
            optimize(&sample(0, generate).0, &CostTable::default().without([Conv2d, Matmul])).unwrap_err();
        assert!(errors.len() == 1 && errors[0].message.contains(kind.name()), "{errors:?}");
    }
}

#[test]
fn a_depthwise_convolution_that_the_target_runs_well_is_not_taken_apart() {
    let mut s = Sketch::new(0);
    let x = s.input(&[1, 8, 8, 32], Scalar::I8);
    let sums = s.conv(x, true);
    assert!(optimize(&s.finish(&[sums]).0, &CostTable::default()).unwrap().report.applied.is_empty());
}

#[test]
fn groups_become_one_kernel_in_either_layout() {
    for (width, channels_first, kernel) in
        [(1, false, DepthwiseConv2d), (1, true, DepthwiseConv2d), (2, true, Conv2d)]
    {
        let mut s = Sketch::new(1);
        let output = grouped(&mut s, INT8, [8 / width, width], channels_first, u8::MAX);
        let (program, inputs) = s.finish(&[output]);
        let mut kinds = kinds(&optimize_checked(&program, &inputs, &[]).program);
        kinds.retain(|kind| ![Slice, Transpose, Reshape].contains(kind));
        assert_eq!(kinds, [kernel, Rescale, Clamp]);
    }
}

#[test]
fn small_wide_images_are_upsampled_by_one_convolution_for_each_phase() {
    let mut s = Sketch::new(2);
    let operands = [
        s.input(&[1, 4, 4, 32], Scalar::I8),
        s.constant(&[16, 4, 4, 32], Scalar::I8),
        s.constant(&[16], Scalar::I32),
    ];
    let sums = s.transpose_conv(operands, [2, 2], [-1; 4]);
    let scaled = s.rescale(sums);
    let (program, inputs) = s.finish(&[scaled]);
    let row = [Conv2d, Rescale, Conv2d, Rescale, Concat];
    let optimized = optimize_checked(&program, &inputs, &[TransposeConv2d]);
    assert_eq!(kinds(&optimized.program), [&row[..], &row, &[Concat, Reshape]].concat());
}
