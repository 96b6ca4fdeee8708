//! Constants that go into weights, and the layers of convolutional networks.

use tosaka::Model;

use super::net::{Net, X};
use super::{check, check_prepared};

fn batch_norm(n: &mut Net, x: &X, shape: &[usize]) -> X {
    let x = n.by_each("sub", x, shape, 0.0);
    let x = n.by_each("mul", &x, shape, 1.0);
    let x = n.by_each("mul", &x, shape, 1.0);
    n.by_each("add", &x, shape, 0.0)
}

/// Every kind of convolution, a residual sum and a concat.
pub fn mixed_network() -> Model {
    let mut n = Net::new();
    let x = n.input(&[1, 6, 6, 3]);
    let first = n.conv("conv2d", &x, [4, 3, 3, 3], 1);
    let first = n.relu(&first);
    let spread = n.conv("depthwise_conv2d", &first, [3, 3, 4, 2], 1);
    let spread = n.clamp(&spread, 0.0, 2.0);
    let branch = n.conv("conv2d", &spread, [4, 1, 1, 8], 0);
    let sum = n.op("add", &[&first, &branch]);
    let joined = n.along("concat", &[&sum, &spread], 3);
    let y = n.conv("transpose_conv2d", &joined, [2, 3, 3, 12], 0);
    n.finish(&y)
}

#[test]
fn every_kind_of_convolution() {
    check(&mixed_network(), [32.0, 40.0]);
}

#[test]
fn batch_norm_and_relu6_as_torch_writes_them() {
    for (op, shape, pad) in [
        ("conv2d", [4, 3, 3, 2], 1),
        ("depthwise_conv2d", [3, 3, 2, 2], 1),
        ("transpose_conv2d", [4, 2, 2, 2], 0),
    ] {
        let mut n = Net::new();
        let x = n.input(&[1, 5, 5, 2]);
        let x = n.conv(op, &x, shape, pad);
        let x = n.transpose(&x, "0, 3, 1, 2");
        let x = batch_norm(&mut n, &x, &[1, 4, 1, 1]);
        let x = n.by("maximum", &x, 4, 0.0);
        let x = n.by("minimum", &x, 4, 6.0);
        let y = n.transpose(&x, "0, 2, 3, 1");
        check_prepared(&n.finish(&y), &format!("{op} clamp"));
        check(&n.finish(&y), [36.0, 42.0]);
    }
}

#[test]
fn a_linear_layer_takes_the_constants_on_both_sides() {
    let mut n = Net::new();
    let x = n.input(&[1, 5, 8]);
    let x = n.by_each("mul", &x, &[1, 1, 8], 1.0);
    let x = n.by_each("add", &x, &[1, 1, 8], 0.0);
    let weights = n.weights(&[1, 8, 6], 8);
    let x = n.op("matmul", &[&x, &weights]);
    let x = n.reshape(&x, &[5, 6]);
    let minuend = n.weights(&[1, 6], 1);
    let x = n.op("sub", &[&minuend, &x]);
    let y = n.reshape(&x, &[1, 5, 6]);
    check_prepared(&n.finish(&y), "conv2d");
    check(&n.finish(&y), [36.0, 42.0]);
}

#[test]
fn an_offset_is_folded_only_where_no_padding_would_miss_it() {
    for (op, shape) in [("conv2d", [4, 3, 3, 2]), ("depthwise_conv2d", [3, 3, 2, 2])] {
        for (pad, expected) in [(0, op.to_owned()), (1, format!("mul add {op}"))] {
            let mut n = Net::new();
            let x = n.input(&[1, 5, 5, 2]);
            let x = batch_norm(&mut n, &x, &[1, 1, 1, 2]);
            let y = n.conv(op, &x, shape, pad);
            check_prepared(&n.finish(&y), &expected);
            check(&n.finish(&y), [32.0, 42.0]);
        }
    }
}

#[test]
fn a_convolution_with_two_users_is_not_done_twice() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 2]);
    let x = n.conv("conv2d", &x, [3, 1, 1, 2], 0);
    let scaled = n.by_each("mul", &x, &[1, 1, 1, 3], 1.0);
    let y = n.op("maximum", &[&x, &scaled]);
    check_prepared(&n.finish(&y), "conv2d mul maximum");
}

#[test]
fn constants_along_another_axis_stay() {
    let mut n = Net::new();
    let x = n.input(&[1, 3, 3, 3]);
    let x = n.conv("conv2d", &x, [3, 1, 1, 3], 0);
    let y = n.by_each("mul", &x, &[1, 3, 1, 1], 1.0);
    check_prepared(&n.finish(&y), "conv2d mul");
    check(&n.finish(&y), [32.0, 42.0]);
}

#[test]
fn squeeze_and_excite() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 3]);
    let x = n.conv("conv2d", &x, [6, 3, 3, 3], 1);
    let x = n.relu(&x);
    let sums = n.along("reduce_sum", &[&x], 1);
    let sums = n.along("reduce_sum", &[&sums], 2);
    let means = n.by("mul", &sums, 4, 1.0 / 16.0);
    let gate = n.conv("conv2d", &means, [6, 1, 1, 6], 0);
    let gate = n.op("sigmoid", &[&gate]);
    let x = n.op("mul", &[&x, &gate]);
    let y = n.conv("conv2d", &x, [2, 1, 1, 6], 0);
    check(&n.finish(&y), [32.0, 40.0]);
}
