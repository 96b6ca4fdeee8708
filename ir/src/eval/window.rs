//! Which input pixels each output pixel of a convolution or pool looks at.

use crate::op::TransposeConv;
use crate::{Op, row_major_strides};

/// An input pixel and the place in the kernel that meets it, both as row-major indices.
#[derive(Clone, Copy, Default)]
pub struct Tap {
    pub pixel: usize,
    pub kernel: usize,
}

/// The taps of every output pixel. Padding has no taps.
pub struct Windows {
    /// For each axis but the channels and each output index on it, that axis's share of every tap.
    axes: Vec<Vec<Vec<Tap>>>,
}

/// The shapes of the input and output, with batch and channels, and the kernel's spatial extents.
pub struct Extents<'a> {
    pub input: &'a [usize],
    pub kernel: &'a [usize],
    pub output: &'a [usize],
}

impl Windows {
    /// Those of any convolution, by the shapes of its input, weights and output.
    pub fn of_convolution(op: &Op, input: &[usize], weights: &[usize], output: &[usize]) -> Option<Self> {
        let first = usize::from(!matches!(op, Op::DepthwiseConv2d(_)));
        let extents =
            Extents { input, kernel: weights.get(first..first + output.len().checked_sub(2)?)?, output };
        match op {
            Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
                Some(Self::sliding(&extents, &conv.pad, &conv.stride, &conv.dilation))
            }
            Op::TransposeConv2d(conv) => Some(Self::transposed(&extents, conv)),
            _ => None,
        }
    }

    pub fn sliding(extents: &Extents, pad: &[usize], stride: &[usize], dilation: &[usize]) -> Self {
        Self::new(extents, |axis, output, kernel| {
            (output * stride[axis] + kernel * dilation[axis]).checked_sub(pad[2 * axis])
        })
    }

    pub fn transposed(extents: &Extents, conv: &TransposeConv) -> Self {
        Self::new(extents, |axis, output, kernel| {
            let spread = usize::try_from(output as i64 - conv.out_pad[2 * axis] - kernel as i64).ok()?;
            (spread % conv.stride[axis] == 0).then(|| spread / conv.stride[axis])
        })
    }

    /// `source` maps a spatial axis, and an output and a kernel index on it, to an input index.
    fn new(extents: &Extents, source: impl Fn(usize, usize, usize) -> Option<usize>) -> Self {
        let &Extents { input, kernel, output } = extents;
        let pixel_strides = row_major_strides(&input[..=kernel.len()]);
        let kernel_strides = row_major_strides(kernel);
        let batch =
            (0..output[0]).map(|image| vec![Tap { pixel: image * pixel_strides[0], kernel: 0 }]).collect();
        let taps = |axis: usize, at: usize| {
            let tap = |k| {
                let index = source(axis, at, k).filter(|&index| index < input[axis + 1])?;
                Some(Tap { pixel: index * pixel_strides[axis + 1], kernel: k * kernel_strides[axis] })
            };
            (0..kernel[axis]).filter_map(tap).collect()
        };
        let spatial = (0..kernel.len()).map(|axis| (0..output[axis + 1]).map(|at| taps(axis, at)).collect());
        Self { axes: std::iter::once(batch).chain(spatial).collect() }
    }

    /// One window for each output pixel, in row-major order.
    pub fn iter(&self) -> impl Iterator<Item = Vec<Tap>> {
        (0..self.axes.iter().map(Vec::len).product()).map(|pixel| self.window(pixel))
    }

    /// The window of the output pixel with this row-major index.
    pub fn window(&self, mut pixel: usize) -> Vec<Tap> {
        let mut taps = vec![Tap::default()];
        for axis in self.axes.iter().rev() {
            let combine = |outer: Tap| {
                taps.iter().map(move |inner| Tap {
                    pixel: outer.pixel + inner.pixel,
                    kernel: outer.kernel + inner.kernel,
                })
            };
            taps = axis[pixel % axis.len()].iter().copied().flat_map(combine).collect();
            pixel /= axis.len();
        }
        taps
    }
}
