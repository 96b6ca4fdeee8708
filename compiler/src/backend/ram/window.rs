//! The axis along which a core can be cut into bands, and the core for one band.

use tosaka_ir::{Op, Shape};

use crate::backend::kernels::Core;

/// How the rows of a result follow from those of an operand.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The operand's rows.
    pub rows: usize,
    pub stride: usize,
    /// The rows from a window's first tap to its last.
    pub window: usize,
    pub pad: usize,
}

impl Reach {
    /// Each row from the same row.
    pub fn plain(rows: usize) -> Self {
        Self { rows, stride: 1, window: 1, pad: 0 }
    }

    /// The rows, padding included, that so many rows of results need.
    pub fn of(self, results: usize) -> usize {
        (results - 1) * self.stride + self.window
    }

    /// For the band of `height` results from `first` on: the rows of padding above, its first row, and how many follow.
    pub fn band(self, first: usize, height: usize) -> [usize; 3] {
        let top = first * self.stride;
        let start = top.saturating_sub(self.pad);
        [self.pad.saturating_sub(top), start, (top + self.of(height) - self.pad).min(self.rows) - start]
    }
}

/// A core whose outermost axis with several indices is `axis`, in its first operand and its result.
pub struct Cut {
    core: Core,
    axis: usize,
    pub reach: Reach,
}

impl Cut {
    pub fn of(core: &Core) -> Option<Self> {
        let mut core = core.clone();
        let has_constant_weights = core.operands.get(1).is_none_or(|weights| weights.view.is_constant());
        let (input, result) = (core.operands.first()?.ty.shape.clone(), core.result.shape.clone());
        match core.op {
            _ if !has_constant_weights => return None,
            Op::Matmul(_) => {
                return (result[0] == 1).then(|| Self { core, axis: 1, reach: Reach::plain(input[1]) });
            }
            Op::Conv2d(_) | Op::DepthwiseConv2d(_) | Op::AvgPool2d(_) | Op::MaxPool2d(_) => {}
            _ => return None,
        }
        if result[0] > 1 {
            return Some(Self { core, axis: 0, reach: Reach::plain(input[0]) });
        }
        if input[1] == 1 && result[1] == 1 && vertical(&mut core).0.window == 1 {
            stand_up(&mut core);
        }
        let (reach, pad) = vertical(&mut core);
        // A window that lies wholly in the padding has no rows to name.
        (pad[0].max(pad[1]) < reach.window).then_some(())?;
        pad[..2].fill(0);
        Some(Self { core, axis: 1, reach })
    }

    /// Of the result.
    pub fn rows(&self) -> usize {
        self.core.result.shape[self.axis]
    }

    pub fn is_padded(&self) -> bool {
        self.reach.pad > 0 || self.reach.of(self.rows()) > self.reach.rows
    }

    /// Its operands' views are still those of the whole.
    pub fn band(&self, height: usize) -> Core {
        let mut core = self.core.clone();
        (core.result.shape[self.axis], core.operands[0].ty.shape[self.axis]) =
            (height, self.reach.of(height));
        core
    }
}

/// The window's reach down the rows, and its padding on all four sides.
fn vertical(core: &mut Core) -> (Reach, &mut Shape) {
    let weights = || &core.operands[1].ty.shape;
    let (window, stride, pad) = match &mut core.op {
        Op::Conv2d(conv) => ((weights()[1] - 1) * conv.dilation[0] + 1, conv.stride[0], &mut conv.pad),
        Op::DepthwiseConv2d(conv) => {
            ((weights()[0] - 1) * conv.dilation[0] + 1, conv.stride[0], &mut conv.pad)
        }
        Op::AvgPool2d(pool) => (pool.kernel[0], pool.stride[0], &mut pool.pad),
        Op::MaxPool2d(pool) => (pool.kernel[0], pool.stride[0], &mut pool.pad),
        op => unreachable!("{op:?} has no window"),
    };
    (Reach { rows: core.operands[0].ty.shape[1], stride, window, pad: pad[0] }, pad)
}

/// Turns an image of one row into one of one column, which moves no element.
fn stand_up(core: &mut Core) {
    let first_tap_axis = usize::from(matches!(core.op, Op::Conv2d(_)));
    let (pairs, pad) = match &mut core.op {
        Op::Conv2d(conv) | Op::DepthwiseConv2d(conv) => {
            core.operands[1].ty.shape.swap(first_tap_axis, first_tap_axis + 1);
            ([&mut conv.stride, &mut conv.dilation], &mut conv.pad)
        }
        Op::AvgPool2d(pool) => ([&mut pool.stride, &mut pool.kernel], &mut pool.pad),
        Op::MaxPool2d(pool) => ([&mut pool.stride, &mut pool.kernel], &mut pool.pad),
        op => unreachable!("{op:?} has no window"),
    };
    pairs.into_iter().for_each(|pair| pair.swap(0, 1));
    pad.rotate_left(2);
    core.operands[0].ty.shape.swap(1, 2);
    core.result.shape.swap(1, 2);
}
