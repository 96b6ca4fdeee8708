//! Where the window of a convolution or a pool goes.

use tosaka_ir::{Node, Op, OpBuilder, Shape, Value};

use crate::tfl::{Result, Writer};

/// An input without the pixels that no window reaches, which TOSA does not allow.
pub(super) struct Placed {
    pub input: Value,
    /// Before and after, for each spatial axis.
    pub pad: Shape,
}

impl Writer<'_, '_, '_> {
    /// Options that must be at least 1, such as strides.
    pub(super) fn steps(&self, names: &[&str], default: Option<i64>) -> Result<Shape> {
        let step = |name: &&str| match self.int(name, default)? {
            step @ 1.. => Ok(step as usize),
            step => Err(format!("'{name}' must be at least 1, found {step}").into()),
        };
        names.iter().map(step).collect()
    }

    /// How far the windows reach past `extent`, or short of it if negative.
    pub(super) fn overhang(&self, extent: usize, window: usize, stride: usize) -> Result<i64> {
        let last_start = match self.word("padding", None)? {
            "SAME" => Some(extent - 1),
            "VALID" => extent.checked_sub(window),
            other => return Err(format!("the padding must be SAME or VALID, found {other:?}").into()),
        };
        let last_start = last_start
            .ok_or_else(|| format!("the window of {window} is larger than the input of {extent}"))?;
        Ok((last_start / stride * stride + window) as i64 - extent as i64)
    }

    /// `windows` and `strides` are those of the axes between the first and the last.
    pub(super) fn place(&mut self, x: Value, windows: &[usize], strides: &[usize]) -> Result<Placed> {
        expect_rank(&self.ty(x).shape, windows.len() + 2, "the input")?;
        let (mut used, mut pad) = (self.ty(x).shape.clone(), Shape::new());
        for ((extent, &window), &stride) in used[1..].iter_mut().zip(windows).zip(strides) {
            let overhang = self.overhang(*extent, window, stride)?;
            let total = overhang.max(0) as usize;
            pad.extend([total / 2, total - total / 2]);
            *extent -= (-overhang).max(0) as usize;
        }
        Ok(Placed { input: self.trimmed(x, &used)?, pad })
    }

    /// The start of `x`. Padding is shortened and not cut, so that it can still merge with the window's own.
    fn trimmed(&mut self, x: Value, shape: &[usize]) -> Result<Value> {
        let whole = &self.ty(x).shape;
        if whole[..] != *shape
            && let Some(Node { op: Op::Pad(pad), operands, .. }) = self.site.graph().producer(x)
        {
            let sides = pad.padding.chunks(2).zip(whole.iter().zip(shape));
            let shorter =
                sides.map(|(side, (whole, used))| Some([side[0], side[1].checked_sub(whole - used)?]));
            if let Some(padding) = shorter.collect::<Option<Vec<_>>>() {
                return self.pad(operands[0], &padding, pad.pad_const);
            }
        }
        self.slice(x, &vec![0; shape.len()], shape)
    }
}

pub(super) fn expect_rank(shape: &[usize], rank: usize, what: &str) -> Result<()> {
    if shape.len() == rank {
        return Ok(());
    }
    Err(format!("{what} must have rank {rank}, found the shape {shape:?}").into())
}
