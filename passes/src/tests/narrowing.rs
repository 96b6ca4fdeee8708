//! Generators for the rules that compute only what is read, and what they make of deep networks.

use smallvec::smallvec;
use tosaka_ir::op::{AvgPool, Axis, MaxPool, NanMode, Resize, ResizeMode, Slice};
use tosaka_ir::{Location, Op, OpKind, Program, Scalar, Tensor, TensorType, Value};

use super::layouts::{any_op, any_slice};
use super::optimize_checked;
use super::sketch::{Sketch, Window, any_image, dense, finished};

/// A few layers of any kind, of whose result one or two parts are read.
pub(super) fn partly_read(s: &mut Sketch) -> Value {
    let x = any_image(s, [9, 9, 4]);
    let mut x = (0..s.rng.u8(1..=3)).fold(x, |x, _| any_layer(s, x));
    if s.rng.u8(..4) == 0 {
        let [n, h, w, c] = s.graph.ty(x).dims();
        let rows = s.reshape(x, &[n, h * w, c]);
        let sums = dense(s, rows, 4);
        x = finished(s, sums);
    }
    if s.graph.ty(x).element != Scalar::I16 {
        x = (0..s.rng.u8(..3)).fold(x, |x, _| any_op(s, x));
    }
    let parts = [(); 2].map(|()| {
        let part = any_slice(s, x);
        s.reshape(part, &[s.graph.ty(part).count()])
    });
    if s.rng.bool() {
        return parts[0];
    }
    s.op(Op::Concat(Axis { axis: 0 }), &parts, s.graph.ty(x).element)
}

fn any_layer(s: &mut Sketch, x: Value) -> Value {
    let (window, element) = (Window::any(s, x), s.graph.ty(x).element);
    let is_pool = window.conv.dilation[..] == [1, 1]
        && (0..4).all(|side| window.conv.pad[side] < window.kernel[side / 2]);
    let (kernel, stride, pad) =
        (window.kernel[..].into(), window.conv.stride.clone(), window.conv.pad.clone());
    match s.rng.u8(..8) {
        0 | 1 if is_pool => {
            s.unary(Op::MaxPool2d(MaxPool { kernel, stride, pad, nan_mode: NanMode::Propagate }), x)
        }
        2 if is_pool && !element.is_float() => {
            let (input_zp, output_zp) = (s.zero_point(element), s.zero_point(element));
            s.unary(
                Op::AvgPool2d(AvgPool { input_zp, output_zp, kernel, stride, pad, acc_type: Scalar::I32 }),
                x,
            )
        }
        3 => {
            let [up, down] = s.pick(&[[1, 2], [2, 1]]);
            let border = (1..3).map(|axis| -((s.graph.ty(x).shape[axis] as i64 - 1) % down)).collect();
            let (scale, offset) = (smallvec![up, down, up, down], smallvec![0; 2]);
            s.unary(Op::Resize(Resize { scale, offset, border, mode: ResizeMode::Nearest }), x)
        }
        4 if element == Scalar::I8 => {
            let (weight, bias) =
                (s.constant(&[3, 2, 2, s.graph.ty(x).shape[3]], element), s.constant(&[3], Scalar::I32));
            let sums = s.transpose_conv([x, weight, bias], [2, 1], [0; 4]);
            s.rescale(sums)
        }
        _ => {
            let sums = window.any_convolution(s, x);
            finished(s, sums)
        }
    }
}

/// A convolution whose weights are its zero point for some input channels.
fn pruned_layer(s: &mut Sketch, x: Value, window: &Window, is_dead: &[bool], outputs: usize) -> Value {
    let ty = TensorType::new(&[outputs, window.kernel[0], window.kernel[1], is_dead.len()], Scalar::I8);
    let weight = |index: usize| {
        if is_dead[index % is_dead.len()] { window.conv.weight_zp } else { s.number(Scalar::I8) }
    };
    let weights = Tensor::from_ints(ty.clone(), (0..ty.count()).map(weight));
    let weights = s.graph.add_constant(weights, Location::Unknown);
    let sums = window.with_weight(s, Op::Conv2d, x, weights, outputs);
    s.rescale(sums)
}

pub(super) fn pruned(s: &mut Sketch) -> Value {
    let x = s.input(&[1, 5, 4, 3], Scalar::I8);
    let sums = Window::any(s, x).conv2d(s, x, 8);
    let mut x = finished(s, sums);
    if s.rng.bool() {
        x = any_layer(s, x);
    }
    if s.rng.u8(..4) == 0 {
        x = s.reshape(x, &[1, 1, 1, s.graph.ty(x).count()]);
    }
    let (is_dead, window) =
        (Vec::from_iter((0..s.graph.ty(x).shape[3]).map(|_| s.rng.bool())), Window::any(s, x));
    pruned_layer(s, x, &window, &is_dead, 2)
}

/// The shapes of the results of a program's convolutions.
pub(super) fn convolved(program: &Program) -> Vec<[usize; 4]> {
    let convolutions = program
        .graph
        .nodes()
        .iter()
        .filter(|node| matches!(node.op.kind(), OpKind::Conv2d | OpKind::DepthwiseConv2d));
    convolutions.map(|node| program.graph.ty(node.result()).dims()).collect()
}

/// A window along the width that looks only backwards.
fn causal(s: &mut Sketch, x: Value, taps: usize, dilation: usize) -> Window {
    let mut window = Window::fitted(s, x, [1, taps], [1, 1], [1, dilation]);
    window.conv.pad = smallvec![0, 0, (taps - 1) * dilation, 0];
    window
}

fn step(s: &mut Sketch, x: Value, index: usize) -> Value {
    s.unary(Op::Slice(Slice { start: smallvec![0, 0, index, 0], size: smallvec![1, 1, 1, 8] }), x)
}

#[test]
fn two_steps_of_a_deep_residual_network_take_only_their_receptive_fields() {
    const BLOCKS: usize = 100;
    let mut s = Sketch::new(1);
    let input = s.input(&[1, 1, 1000, 8], Scalar::I8);
    let end = (0..BLOCKS).fold(input, |x, _| {
        let sums = causal(&mut s, x, 2, 1).conv2d(&mut s, x, 8);
        let scaled = s.rescale(sums);
        let clamped = s.clamp(scaled, -100, 100);
        s.op(Op::BitwiseXor, &[x, clamped], Scalar::I8)
    });
    let outputs = [998, 999].map(|index| step(&mut s, end, index));
    let (program, inputs) = s.finish(&outputs);
    let widths =
        convolved(&optimize_checked(&program, &inputs, &[]).program).into_iter().map(|shape| shape[2]);
    assert_eq!(Vec::from_iter(widths), Vec::from_iter((2..2 + BLOCKS).rev()));
}

#[test]
fn the_last_step_of_doubling_dilations_is_a_tree() {
    let mut s = Sketch::new(2);
    let input = s.input(&[1, 1, 500, 8], Scalar::I8);
    let end = (0..6).fold(input, |x, level| {
        let sums = causal(&mut s, x, 2, 1 << level).conv2d(&mut s, x, 8);
        s.rescale(sums)
    });
    let output = step(&mut s, end, 499);
    let (program, inputs) = s.finish(&[output]);
    let widths =
        convolved(&optimize_checked(&program, &inputs, &[]).program).into_iter().map(|shape| shape[2]);
    assert_eq!(Vec::from_iter(widths), [32, 16, 8, 4, 2, 1]);
}

#[test]
fn scattered_dead_channels_are_not_computed_through_a_depthwise_layer() {
    let mut s = Sketch::new(3);
    let x = s.input(&[1, 8, 8, 16], Scalar::I8);
    let pointwise = Window::fitted(&mut s, x, [1, 1], [1, 1], [1, 1]);
    let sums = pointwise.conv2d(&mut s, x, 40);
    let wide = s.rescale(sums);
    let sums = s.conv(wide, true);
    let filtered = s.rescale(sums);
    let is_dead = Vec::from_iter((0..40).map(|channel| ![0, 3].contains(&(channel % 5))));
    let output = pruned_layer(&mut s, filtered, &pointwise, &is_dead, 24);
    let (program, inputs) = s.finish(&[output]);
    let channels =
        convolved(&optimize_checked(&program, &inputs, &[]).program).into_iter().map(|shape| shape[3]);
    assert_eq!(Vec::from_iter(channels), [16, 16, 24]);
}
