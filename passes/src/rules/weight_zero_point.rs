//! Weights without their zero point. Less that, they need 9 bits, which doubles their size and halves a dot product.

use tosaka_ir::op::Conv;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType};

use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

pub(super) const RULES: &[Rule] = &[rule! {
    /// A zero point of the weights takes the same from every channel: a convolution of one channel whose weights all equal it.
    Optimization "weight-zero-point-apart": "(conv2d ?conv ?x ?weight ?bias)"
    => |g, conv: Conv, x: Value, weight: Value, bias: Value| apart(g, conv, x, weight, bias)
}];

fn apart(g: &mut Builder, conv: Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
    let ([channels, rows, columns, depth], element) = (g.ty(weight).dims(), g.ty(weight).element);
    if conv.weight_zp == 0 || channels == 1 || conv.acc_type != Scalar::I32 || !g.is_constant(weight) {
        return None;
    }
    let zero_points =
        Tensor::splat(TensorType::new(&[1, rows, columns, depth], element), Number::Int(conv.weight_zp));
    let (zero_points, no_bias) = (g.constant(zero_points), g.list_of(Scalar::I32, [0]));
    let conv = Conv { weight_zp: 0, ..conv };
    let (sums, excess) = (g.conv2d(conv.clone(), x, weight, bias)?, g.conv2d(conv, x, zero_points, no_bias)?);
    g.binary(Op::Sub, sums, excess)
}
