//! The axis along which an anchor can be cut into bands, and the anchor for one band.

use tosaka_ir::{Op, Shape};

use crate::backend::kernels::Anchor;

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

    /// Whether each row comes from the same row alone.
    pub fn is_plain(self) -> bool {
        (self.stride, self.window, self.pad) == (1, 1, 0)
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

/// An anchor whose outermost axis with several indices is `axis`, in its first operand and its result.
pub struct Cut {
    anchor: Anchor,
    axis: usize,
    pub reach: Reach,
}

impl Cut {
    pub fn of(anchor: &Anchor) -> Option<Self> {
        let mut anchor = anchor.clone();
        let has_constant_weights = anchor.operands.get(1).is_none_or(|weights| weights.view.is_constant());
        let (input, result) = (anchor.operands.first()?.ty.shape.clone(), anchor.result.shape.clone());
        match anchor.op {
            Op::Matmul(_) if result[0] > 1 => {}
            _ if !has_constant_weights => return None,
            Op::Matmul(_) => return Some(Self { anchor, axis: 1, reach: Reach::plain(input[1]) }),
            Op::Conv2d(_) | Op::DepthwiseConv2d(_) | Op::AvgPool2d(_) | Op::MaxPool2d(_) => {}
            _ => return None,
        }
        if result[0] > 1 {
            return Some(Self { anchor, axis: 0, reach: Reach::plain(input[0]) });
        }
        if input[1] == 1 && result[1] == 1 && vertical(&mut anchor).0.window == 1 {
            stand_up(&mut anchor);
        }
        let (reach, pad) = vertical(&mut anchor);
        // A window that lies wholly in the padding has no rows to name.
        (pad[0].max(pad[1]) < reach.window).then_some(())?;
        pad[..2].fill(0);
        Some(Self { anchor, axis: 1, reach })
    }

    /// The result's rows.
    pub fn rows(&self) -> usize {
        self.anchor.result.shape[self.axis]
    }

    /// How many of its operands are cut: in a batch of matrix products, both sides are.
    pub fn operands(&self) -> usize {
        if self.axis == 0 && matches!(self.anchor.op, Op::Matmul(_)) { 2 } else { 1 }
    }

    pub fn is_padded(&self) -> bool {
        self.reach.pad > 0 || self.reach.of(self.rows()) > self.reach.rows
    }

    /// The anchor for a band of `height` rows. Its operands' views still cover the whole tensors.
    pub fn band(&self, height: usize) -> Anchor {
        let mut anchor = self.anchor.clone();
        anchor.result.shape[self.axis] = height;
        for operand in &mut anchor.operands[..self.operands()] {
            operand.ty.shape[self.axis] = self.reach.of(height);
        }
        anchor
    }
}

/// The window's reach down the rows, and its padding on all four sides.
fn vertical(anchor: &mut Anchor) -> (Reach, &mut Shape) {
    let weights = || &anchor.operands[1].ty.shape;
    let (window, stride, pad) = match &mut anchor.op {
        Op::Conv2d(conv) => ((weights()[1] - 1) * conv.dilation[0] + 1, conv.stride[0], &mut conv.pad),
        Op::DepthwiseConv2d(conv) => {
            ((weights()[0] - 1) * conv.dilation[0] + 1, conv.stride[0], &mut conv.pad)
        }
        Op::AvgPool2d(pool) => (pool.kernel[0], pool.stride[0], &mut pool.pad),
        Op::MaxPool2d(pool) => (pool.kernel[0], pool.stride[0], &mut pool.pad),
        op => unreachable!("{op:?} has no window"),
    };
    (Reach { rows: anchor.operands[0].ty.shape[1], stride, window, pad: pad[0] }, pad)
}

/// Turns an image of one row into one of one column, which moves no element.
fn stand_up(anchor: &mut Anchor) {
    let first_tap_axis = usize::from(matches!(anchor.op, Op::Conv2d(_)));
    let (pairs, pad) = match &mut anchor.op {
        Op::Conv2d(conv) | Op::DepthwiseConv2d(conv) => {
            anchor.operands[1].ty.shape.swap(first_tap_axis, first_tap_axis + 1);
            ([&mut conv.stride, &mut conv.dilation], &mut conv.pad)
        }
        Op::AvgPool2d(pool) => ([&mut pool.stride, &mut pool.kernel], &mut pool.pad),
        Op::MaxPool2d(pool) => ([&mut pool.stride, &mut pool.kernel], &mut pool.pad),
        op => unreachable!("{op:?} has no window"),
    };
    pairs.into_iter().for_each(|pair| pair.swap(0, 1));
    pad.rotate_left(2);
    anchor.operands[0].ty.shape.swap(1, 2);
    anchor.result.shape.swap(1, 2);
}
