//! Generators for the rules that merge layers and move work and data around them, and what those rules choose.

use smallvec::smallvec;
use tosaka_ir::op::{Axis, AxisExtremum, MaxPool, Mul, NanMode, Resize, ResizeMode, Slice};
use tosaka_ir::{Location, Op, OpKind, Scalar, Shape, Tensor, TensorType, Value};

use super::chains::any_rescale;
use super::narrowing::convolved;
use super::sketch::{Sketch, Window, any_clamp, any_image, dense, epilogue, finished};
use super::{kinds, optimize_checked};

fn concat(s: &mut Sketch, pieces: &[Value], axis: usize) -> Value {
    s.op(Op::Concat(Axis { axis }), pieces, s.graph.ty(pieces[0]).element)
}

fn shuffle(s: &mut Sketch, x: Value, split: &[usize], order: &[usize], merged: &[usize]) -> Value {
    let split = s.reshape(x, split);
    let moved = s.transpose(split, order);
    s.reshape(moved, merged)
}

/// A rescale with this zero point, where its type has one.
fn rescale_to(s: &mut Sketch, sums: Value, zero_point: i64) -> Value {
    if s.graph.ty(sums).element.is_float() {
        return sums;
    }
    let unused = s.rescale(sums);
    let (mut op, element) = (s.graph.producer(unused).unwrap().op.clone(), s.graph.ty(unused).element);
    if let (Op::Rescale(rescale), Scalar::I8) = (&mut op, element) {
        rescale.output_zp = zero_point;
    }
    s.op(op, &[sums], element)
}

/// Layers of one input whose epilogues are more or less alike.
pub(super) fn siblings(s: &mut Sketch) -> Value {
    let x = any_image(s, [4, 4, 4]);
    let ([n, h, w, c], window, is_dense) = (s.graph.ty(x).dims(), Window::any(s, x), s.rng.u8(..3) == 0);
    let (rows, clamps, adds) = (s.reshape(x, &[n, h * w, c]), s.rng.u8(..3), s.rng.bool());
    let pieces = [(); 3].map(|()| {
        let (channels, zero_point) = (s.rng.usize(1..=3), s.pick(&[5, 5, 5, -7]));
        let mut sums = if is_dense { dense(s, rows, channels) } else { window.conv2d(s, x, channels) };
        let ty = s.graph.ty(sums).clone();
        if is_dense && adds && ty.element != Scalar::I48 {
            let bias = s.constant(&[1, 1, channels], ty.element);
            sums = s.op(Op::Add, &[sums, bias], ty.element);
        }
        let scaled = rescale_to(s, sums, zero_point);
        if s.rng.u8(..2) < clamps { s.clamp(scaled, -2, 100) } else { scaled }
    });
    concat(s, &pieces, if is_dense { 2 } else { 3 })
}

pub(super) fn after_concat(s: &mut Sketch) -> Value {
    let (axis, is_wide) = (s.rng.usize(1..4), s.rng.bool());
    let pieces = [(); 2].map(|()| {
        let x = s.input(&[1, 2, 3, 2], Scalar::I8);
        let sums = s.conv(x, false);
        if is_wide { sums } else { s.rescale(sums) }
    });
    let joined = concat(s, &pieces, axis);
    match is_wide {
        true => epilogue(s, joined),
        false if s.rng.bool() => any_clamp(s, joined),
        false => table(s, joined, false),
    }
}

fn table(s: &mut Sketch, x: Value, rises: bool) -> Value {
    let mut entries = Vec::from_iter((0..256).map(|_| s.number(Scalar::I8)));
    if rises {
        entries.sort();
    }
    let entries = s
        .graph
        .add_constant(Tensor::from_ints(TensorType::new(&[256], Scalar::I8), entries), Location::Unknown);
    s.op(Op::Table, &[x, entries], Scalar::I8)
}

/// Ops that keep the order of values, or do not, and then a maximum.
pub(super) fn before_max(s: &mut Sketch) -> Value {
    let element = s.pick(&[Scalar::I8, Scalar::I8, Scalar::I16, Scalar::I32, Scalar::F32]);
    let x = s.input(&[1, 5, 4, 2], element);
    let x = (0..s.rng.u8(1..=2)).fold(x, |x, _| {
        let (from, to, rises) =
            (s.graph.ty(x).element, s.pick(&[Scalar::I8, Scalar::I16]), s.rng.u8(..4) > 0);
        match s.rng.u8(..5) {
            0 => any_clamp(s, x),
            1 => {
                let to = s.pick(&[to, Scalar::F32]);
                s.op(Op::Cast, &[x], to)
            }
            _ if from.is_float() => s.unary(if rises { Op::Sigmoid } else { Op::Abs }, x),
            2 | 3 if from == Scalar::I8 => table(s, x, rises),
            _ => any_rescale(s, x, to),
        }
    });
    let (axis, nan_mode) = (s.rng.usize(..4), s.pick(&[NanMode::Propagate, NanMode::Ignore]));
    if s.rng.bool() || s.graph.ty(x).element == Scalar::I32 {
        return s.unary(Op::ReduceMax(AxisExtremum { axis, nan_mode }), x);
    }
    s.unary(
        Op::MaxPool2d(MaxPool {
            kernel: smallvec![2, 2],
            stride: smallvec![2, 2],
            pad: smallvec![1, 0, 0, 0],
            nan_mode,
        }),
        x,
    )
}

fn upsample(s: &mut Sketch, x: Value, [down, across]: [i64; 2]) -> Value {
    let (offset, border) = (smallvec![1 - down, 1 - across], smallvec![down - 1, across - 1]);
    s.unary(
        Op::Resize(Resize {
            scale: smallvec![2 * down, 2, 2 * across, 2],
            offset,
            border,
            mode: ResizeMode::Nearest,
        }),
        x,
    )
}

/// A convolution whose weights lie this far above their zero point at most.
fn with_small_weights(s: &mut Sketch, mut window: Window, x: Value, channels: usize, most: i64) -> Value {
    let ty = TensorType::new(
        &[channels, window.kernel[0], window.kernel[1], s.graph.ty(x).shape[3]],
        window.weight_type(),
    );
    window.conv.weight_zp /= 2;
    let values = (0..ty.count()).map(|_| (window.conv.weight_zp + s.rng.i64(1..=most)) as f64);
    let weights = Tensor::from_floats(ty.clone(), values);
    let weights = s.graph.add_constant(weights, Location::Unknown);
    window.with_weight(s, Op::Conv2d, x, weights, channels)
}

pub(super) fn upsampled(s: &mut Sketch) -> Value {
    let (small, repeats) = (any_image(s, [3, 3, 3]), [s.rng.i64(1..=3), s.rng.i64(2..=3)]);
    let (mut x, ty) = (upsample(s, small, repeats), s.graph.ty(small).clone());
    if s.rng.u8(..3) == 0 {
        let (other, whole) = (s.input(&ty.shape, ty.element), s.graph.ty(x).shape.clone());
        let others = [
            upsample(s, other, repeats),
            s.constant(&[1, 1, 1, ty.shape[3]], ty.element),
            s.constant(&whole, ty.element),
        ];
        let other = s.pick(&others);
        x = s.op(Op::Sub, &[other, x], ty.element);
    }
    let (kernel, dilation) = (s.pick(&[[1, 1], [3, 3], [2, 3]]), s.pick(&[[1, 1], [1, 1], [1, 2]]));
    let (window, most) = (Window::fitted(s, x, kernel, [1, 1], dilation), s.pick(&[3, 20, 60]));
    let sums = if kernel == [1, 1] {
        window.any_convolution(s, x)
    } else {
        with_small_weights(s, window, x, 2, most)
    };
    epilogue(s, sums)
}

/// Channels that are shuffled, or an image that is transposed and flattened, between layers.
pub(super) fn shuffled(s: &mut Sketch) -> Value {
    let mut x = any_image(s, [3, 3, 2]);
    let factors = [2, s.rng.usize(1..=3), s.rng.usize(1..=2)];
    let sums = Window::any(s, x).conv2d(s, x, factors.iter().product());
    x = finished(s, sums);
    let [n, h, w, c] = s.graph.ty(x).dims();
    let (mut order, first) = ([0, 1, 2, 3, 4, 5], s.pick(&[1, 3, 3]));
    s.rng.shuffle(&mut order[first..]);
    let (split, merged) =
        ([n, h, w, factors[0], factors[1], factors[2]], s.pick(&[[n, h, w, c], [n, 1, 1, h * w * c]]));
    if s.rng.u8(..3) == 0 {
        let rows = shuffle(s, x, &split, &order, &[n, merged[1] * merged[2], merged[3]]);
        return dense(s, rows, 2);
    }
    x = shuffle(s, x, &split, &order, &merged);
    Window::any(s, x).any_convolution(s, x)
}

/// The pixels at one place in each block.
fn phase(s: &mut Sketch, x: Value, block: [usize; 2], place: [usize; 2]) -> Value {
    let [n, h, w, c] = s.graph.ty(x).dims();
    let blocks = s.reshape(x, &[n, h / block[0], block[0], w / block[1], block[1], c]);
    let size = [n, h / block[0], 1, w / block[1], 1, c].map(|extent| extent as i64);
    let picked = s.unary(
        Op::Slice(Slice { start: smallvec![0, 0, place[0], 0, place[1], 0], size: size[..].into() }),
        blocks,
    );
    s.reshape(picked, &[n, h / block[0], w / block[1], c])
}

pub(super) fn space_to_depth(s: &mut Sketch) -> Value {
    let [n, h, w, c, by, bx] = [2, 3, 3, 2, 3, 2].map(|most| s.rng.usize(1..=most));
    let element = s.pick(&[Scalar::I8, Scalar::F32]);
    let x = s.input(&[n, h * by, w * bx, c], element);
    let deep = if s.rng.bool() {
        let mut order = [0, 1, 3, 2, 4, 5];
        s.rng.shuffle(&mut order[3..]);
        shuffle(s, x, &[n, h, by, w, bx, c], &order, &[n, h, w, by * bx * c])
    } else {
        let mut places = Vec::from_iter((0..by * bx).map(|index| [index / bx, index % bx]));
        match s.rng.u8(..3) {
            0 => places.sort_by_key(|&[_, column]| column),
            1 => s.rng.shuffle(&mut places),
            _ => {}
        }
        let phases = Vec::from_iter(places.into_iter().map(|place| phase(s, x, [by, bx], place)));
        concat(s, &phases, 3)
    };
    Window::any(s, deep).conv2d(s, deep, 2)
}

pub(super) fn space_to_batch(s: &mut Sketch) -> Value {
    let [n, h, w, c, by, bx] = [2, 4, 4, 2, 3, 2].map(|most| s.rng.usize(1..=most));
    let element = s.pick(&[Scalar::I8, Scalar::F32]);
    let x = s.input(&[n, h * by, w * bx, c], element);
    let x = shuffle(s, x, &[n, h, by, w, bx, c], &[2, 4, 0, 1, 3, 5], &[by * bx * n, h, w, c]);
    let (stride, dilation) = (s.pick(&[[1, 1], [1, 1], [1, 1], [1, 2]]), s.pick(&[[1, 1], [2, 1]]));
    let sums = Window::fitted(s, x, [2, 3], stride, dilation).any_convolution(s, x);
    let y = finished(s, sums);
    let ([_, h, w, c], order) =
        (s.graph.ty(y).dims(), s.pick(&[[2, 3, 0, 4, 1, 5], [2, 3, 0, 4, 1, 5], [2, 3, 1, 4, 0, 5]]));
    let whole = shuffle(s, y, &[by, bx, n, h, w, c], &order, &[n, h * by, w * bx, c]);
    let cropped = [n, h * by, (w * bx - 1).max(1), c].map(|extent| extent as i64);
    s.unary(Op::Slice(Slice { start: smallvec![0; 4], size: cropped[..].into() }), whole)
}

/// Sums and products with a constant for each channel.
fn affine(s: &mut Sketch, x: Value) -> Value {
    let mut shape = Shape::from_elem(1, s.graph.ty(x).rank() - 1);
    shape.push(*s.graph.ty(x).shape.last().unwrap());
    (0..s.rng.u8(..4)).fold(x, |x, _| {
        let constant = s.constant(&shape, Scalar::F32);
        let (op, operands) = (s.rng.usize(..3), s.pick(&[[x, constant], [constant, x]]));
        s.op([Op::Add, Op::Sub, Op::Mul(Mul { shift: 0 })][op].clone(), &operands, Scalar::F32)
    })
}

pub(super) fn normalized(s: &mut Sketch) -> Value {
    let x = s.input(&[1, 3, 3, 2], Scalar::F32);
    let x = affine(s, x);
    let sums = if s.rng.u8(..4) == 0 {
        let rows = s.reshape(x, &[1, 9, 2]);
        dense(s, rows, 3)
    } else {
        Window::any(s, x).any_convolution(s, x)
    };
    affine(s, sums)
}

fn same_3x3(s: &mut Sketch, x: Value) -> Window {
    let mut window = Window::fitted(s, x, [3, 3], [1, 1], [1, 1]);
    window.conv.pad = smallvec![1; 4];
    window
}

fn chosen(s: Sketch, outputs: &[Value]) -> tosaka_ir::Program {
    let (program, inputs) = s.finish(outputs);
    optimize_checked(&program, &inputs, &[OpKind::TransposeConv2d]).program
}

#[test]
fn thin_heads_with_different_zero_points_share_one_convolution() {
    let mut s = Sketch::new(1);
    let x = s.input(&[1, 8, 8, 32], Scalar::I8);
    let window = same_3x3(&mut s, x);
    let heads = [(1, 3), (4, -9), (2, 3)].map(|(channels, zero_point)| {
        let sums = window.conv2d(&mut s, x, channels);
        rescale_to(&mut s, sums, zero_point)
    });
    assert_eq!(convolved(&chosen(s, &heads)), [[1, 8, 8, 7]]);
}

#[test]
fn strided_slices_of_a_stem_become_its_stride() {
    let mut s = Sketch::new(2);
    let x = s.input(&[1, 16, 16, 3], Scalar::I8);
    let phases = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|place| phase(&mut s, x, [2, 2], place));
    let deep = concat(&mut s, &phases, 3);
    let sums = same_3x3(&mut s, deep).conv2d(&mut s, deep, 8);
    assert_eq!(kinds(&chosen(s, &[sums])), [OpKind::Conv2d]);
}

#[test]
fn an_upsample_goes_into_a_convolution_only_if_the_sums_of_its_weights_fit() {
    for (most, keeps_resize) in [(15, false), (60, true)] {
        let mut s = Sketch::new(3);
        let x = s.input(&[1, 8, 8, 16], Scalar::I8);
        let large = upsample(&mut s, x, [2, 2]);
        let mut window = same_3x3(&mut s, large);
        window.conv.weight_zp = 0;
        let sums = with_small_weights(&mut s, window, large, 8, most);
        let output = s.rescale(sums);
        assert_eq!(kinds(&chosen(s, &[output])).contains(&OpKind::Resize), keeps_resize);
    }
}

#[test]
fn an_offset_that_cancels_its_input_stays_out_of_the_bias() {
    for (mean, expected) in [(0.5, &[OpKind::Conv2d][..]), (4096.0, &[OpKind::Sub, OpKind::Conv2d])] {
        let mut s = Sketch::new(4);
        let x = s.input(&[1, 4, 4, 8], Scalar::F32);
        let mean = Tensor::from_floats(TensorType::new(&[1; 4], Scalar::F32), [mean]);
        let mean = s.graph.add_constant(mean, Location::Unknown);
        let centred = s.op(Op::Sub, &[x, mean], Scalar::F32);
        let sums = Window::fitted(&mut s, centred, [1, 1], [1, 1], [1, 1]).conv2d(&mut s, centred, 8);
        assert_eq!(kinds(&chosen(s, &[sums])), expected);
    }
}
