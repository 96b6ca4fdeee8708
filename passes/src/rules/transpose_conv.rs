//! Transposed convolution as ordinary convolution, in competing forms. More are in `phases`.
//!
//! Along each axis, input `i` times weight `k` is added to output `i*stride + out_pad_before + k`.
//! Whatever is padded is filled with its zero point, and so adds nothing.

use smallvec::smallvec;
use tosaka_ir::OpBuilder;
use tosaka_ir::op::{Conv, TransposeConv};

use super::window::MAX_PIECES;
use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// At stride 1, a transposed convolution is a convolution with the kernel reversed.
        Lowering "transpose-conv-reversed": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            let axes = Axis::both(g, &conv, x, weight).filter(|axes| !has_gaps(axes))?;
            let weight = g.reverse_axes(weight, &[1, 2])?;
            g.conv2d(unit_stride(&conv, axes.map(|axis| axis.reach)), x, weight, bias)
        }
    },
    rule! {
        /// A strided transposed convolution inserts zero points between pixels, then convolves with the kernel reversed.
        Lowering "transpose-conv-zero-insertion": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            let axes = Axis::both(g, &conv, x, weight).filter(has_gaps)?;
            let (x, pad) = insert_zero_points(g, x, axes, conv.input_zp)?;
            let weight = g.reverse_axes(weight, &[1, 2])?;
            g.conv2d(unit_stride(&conv, pad), x, weight, bias)
        }
    },
    rule! {
        /// Where the kernel is not constant, the input and the result can be reversed instead; TOSA cannot reverse `i4`.
        Lowering "transpose-conv-mirrored": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            let axes = Axis::both(g, &conv, x, weight).filter(|_| !g.is_constant(weight))?;
            let (x, pad) = insert_zero_points(g, x, axes, conv.input_zp)?;
            let x = g.reverse_axes(x, &[1, 2])?;
            let mirrored = g.conv2d(unit_stride(&conv, pad.map(|[before, after]| [after, before])), x, weight, bias)?;
            g.reverse_axes(mirrored, &[1, 2])
        }
    },
];

/// One spatial axis of a transposed convolution.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub input: usize,
    pub kernel: usize,
    /// 1 if there is only one pixel, since it then makes no difference.
    pub stride: usize,
    /// `kernel - 1 + out_pad`, before and after: the padding of the equal convolution at stride 1.
    pub reach: [usize; 2],
}

impl Axis {
    pub fn both(g: &Builder, conv: &TransposeConv, x: Value, weight: Value) -> Option<[Self; 2]> {
        let axis = |index: usize| {
            let (input, kernel) = (g.ty(x).shape[1 + index], g.ty(weight).shape[1 + index]);
            let reach = |side: usize| {
                kernel.checked_sub(1)?.checked_add_signed(conv.out_pad[2 * index + side] as isize)
            };
            let stride = if input == 1 { 1 } else { conv.stride[index] };
            Some(Self { input, kernel, stride, reach: [reach(0)?, reach(1)?] })
        };
        Some([axis(0)?, axis(1)?])
    }

    /// A lone pixel may have any stride, and the kernel's extent leaves each phase a single tap.
    pub fn phases(self) -> usize {
        if self.input == 1 { self.kernel } else { self.stride }
    }
}

fn has_gaps(axes: &[Axis; 2]) -> bool {
    axes.iter().any(|axis| axis.stride > 1)
}

pub(super) fn unit_stride(conv: &TransposeConv, pad: [[usize; 2]; 2]) -> Conv {
    let TransposeConv { input_zp, weight_zp, acc_type, .. } = *conv;
    let pad = pad.as_flattened().into();
    Conv { input_zp, weight_zp, pad, stride: smallvec![1, 1], dilation: smallvec![1, 1], acc_type }
}

/// Follows each pixel with `stride - 1` zero points, and gives the padding that is still needed.
fn insert_zero_points(
    g: &mut Builder,
    x: Value,
    axes: [Axis; 2],
    zp: i64,
) -> Option<(Value, [[usize; 2]; 2])> {
    if !has_gaps(&axes) {
        return Some((x, axes.map(|axis| axis.reach)));
    }
    // The zeros would carry a NaN among the weights to other phases, so floats are split where they can be.
    if g.ty(x).element.is_float() && axes[0].phases().saturating_mul(axes[1].phases()) <= MAX_PIECES {
        return None;
    }
    let ([n, h, w, c], [sy, sx]) = (g.ty(x).dims(), axes.map(|axis| axis.stride));
    let x = g.reshape(x, &[n, h, 1, w, 1, c])?;
    let x = g.pad_with_int(x, &[[0, 0], [0, 0], [0, sy - 1], [0, 0], [0, sx - 1], [0, 0]], zp)?;
    let x = g.reshape(x, &[n, h * sy, w * sx, c])?;
    // The zero points after the last pixel serve as padding, as far as any is wanted.
    let [ty, tx] = axes.map(|axis| axis.reach[1].min(axis.stride - 1));
    let x = g.slice(x, &[0; 4], &[n, (h - 1) * sy + 1 + ty, (w - 1) * sx + 1 + tx, c])?;
    let [[top, bottom], [left, right]] = axes.map(|axis| axis.reach);
    Some((x, [[top, bottom - ty], [left, right - tx]]))
}
